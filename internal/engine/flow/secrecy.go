package flow

import (
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// Secrecy knows which data of a graph comes from a Secret or a connection detail, or goes into one.
type Secrecy struct {
	graph *Graph
	// sinks has the secret addresses that make secret whatever is written to them.
	secret, sinks value.Tree[bool]
	flows         map[*Flow]bool
	// resources has the resources and loops that are Secrets, and secretKeys the loops whose items' keys are secret.
	resources, secretKeys map[string]bool
}

// NewSecrecy returns the secrecy of a graph, with the Secrets that its programs compose or ask for. Add any others, and
// then call Spread.
func NewSecrecy(g *Graph) *Secrecy {
	s := &Secrecy{graph: g, flows: map[*Flow]bool{}, resources: map[string]bool{}, secretKeys: map[string]bool{}}
	s.Add(At(program.Secrets, nil))
	s.addSink(At(program.Details, nil))
	for _, p := range g.programs {
		for i := 0; p != nil && i < len(p.Entries); i++ {
			if e := &p.Entries[i]; e.IsSecret {
				s.AddSecretResource(e.Name)
			}
		}
		for i := 0; p != nil && i < len(p.Requirements); i++ {
			if q := &p.Requirements[i]; q.APIVersion == "v1" && q.Kind == "Secret" {
				s.Add(At(program.Required, value.Fields(q.Name)))
			}
		}
	}
	return s
}

// Add says that an address holds secret data.
func (s *Secrecy) Add(at Address) {
	s.secret.Put(at, true)
	s.secret.Put(asDeclared(at), true)
}

func (s *Secrecy) addSink(at Address) {
	s.Add(at)
	s.sinks.Put(at, true)
	s.sinks.Put(asDeclared(at), true)
}

// secretData are the parts of a Secret, or of an Object that wraps one, that hold its data. kubectl repeats the data in
// an annotation.
var secretData = []value.Path{
	value.Fields("data"), value.Fields("stringData"), value.Fields("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"),
}

// AddSecretResource says that a composed resource is a Secret, or an Object that wraps one.
func (s *Secrecy) AddSecretResource(name string) {
	s.resources[s.graph.Group(name)] = true
	s.addSecret(s.graph.Resource(name, nil))
}

func (s *Secrecy) addSecret(at Address) {
	for _, part := range secretData {
		s.addSink(slices.Concat(at, part))
		s.addSink(slices.Concat(at, kinds.ManifestPath, part))
	}
}

// AddSecretsIn looks for Secrets at any depth of a document.
func (s *Secrecy) AddSecretsIn(at Address, doc value.Value) {
	switch {
	case kinds.IsSecret(doc):
		s.addSecret(at)
	case doc.Kind() == value.Object:
		for _, m := range doc.Members() {
			s.AddSecretsIn(append(at, value.Segment{Field: m.Key}), m.Value)
		}
	case holdsSecret(value.Member{Value: doc}):
		s.addSink(at)
	}
}

func holdsSecret(m value.Member) bool {
	return kinds.IsSecret(m.Value) || slices.ContainsFunc(m.Value.Members(), holdsSecret)
}

// Spread follows secret data through the graph. It fails only if the budget runs out.
func (s *Secrecy) Spread() error {
	s.followOn()
	madeOfSecrets := maps.Clone(s.flows)
	feeding := s.followBack()
	s.followOn()
	for _, f := range s.graph.Flows {
		// That one field of a loop's items goes into a Secret says nothing of their keys.
		if f.Role == program.RoleForEach && (madeOfSecrets[f] || s.flows[f] && !feeding[f]) {
			s.secretKeys[f.Resource] = true
		}
		if f.Role == program.RoleResourceName && s.flows[f] {
			s.secretKeys[f.Resource] = true
		}
	}
	return s.graph.budget.Spend(0)
}

// repeat visits all flows until no visit reports a change. Order does not count, because a patch may read what a later one
// wrote in the reconcile before.
func (s *Secrecy) repeat(visit func(*Flow) bool) {
	// Each pass goes the other way, so that a chain in either direction takes few.
	flows := slices.Clone(s.graph.Flows)
	for changed := true; changed; slices.Reverse(flows) {
		changed = false
		for _, f := range flows {
			if s.graph.budget.Spend(addressCost*(1+len(f.From))) != nil {
				return
			}
			changed = visit(f) || changed
		}
	}
}

// followOn marks all that is made of secret data.
func (s *Secrecy) followOn() {
	s.repeat(func(f *Flow) bool {
		if s.flows[f] || !slices.ContainsFunc(f.From, func(from Source) bool { return s.Covers(from.Address) }) {
			return false
		}
		s.Taint(f)
		return true
	})
}

// followBack marks what goes into a sink, by any route, and returns the flows that take it there.
func (s *Secrecy) followBack() map[*Flow]bool {
	feeding := map[*Flow]bool{}
	s.repeat(func(f *Flow) bool {
		if feeding[f] || f.To == nil || !s.sinks.Overlaps(f.To) {
			return false
		}
		feeding[f], s.flows[f] = true, true
		for _, from := range f.From {
			if !isIdentity(from.Address) {
				s.addSink(from.Address)
			}
		}
		return true
	})
	return feeding
}

// Taint says that a flow carries secret data.
func (s *Secrecy) Taint(f *Flow) {
	if s.flows[f] = true; f.To != nil {
		s.Add(f.To)
	}
}

// Covers reports whether an address is secret, lies within one that is, or holds one that is.
func (s *Secrecy) Covers(at Address) bool {
	return s.secret.Overlaps(at) || s.secret.Overlaps(asDeclared(at))
}

// Carries reports whether a flow's values are secret. Those of a template or a patch for any part of a Secret are, and so are
// those of a flow that is not known, nil.
func (s *Secrecy) Carries(f *Flow) bool {
	return f == nil || s.flows[f] || s.resources[f.Resource] &&
		(f.Role == program.RoleTemplate || f.Role == program.RolePatch && (f.Patch.To == program.Resource || f.Entry.ReadsResource(f.Patch)))
}

// IsTainted is Carries for the flows that secret data is known to pass through.
func (s *Secrecy) IsTainted(f *Flow) bool { return s.flows[f] }

// HasSecretKeys reports whether the keys of a loop's items, and so their resources' names, are secret.
func (s *Secrecy) HasSecretKeys(loop string) bool {
	return s.secretKeys[loop] || s.sinks.Overlaps(At(program.Item, value.Fields("key"), loop)) ||
		s.sinks.Overlaps(At(program.Item, value.Fields("value", "name"), loop))
}

var (
	xrRoot        = At(program.XR, nil)
	resourcesRoot = At(program.Resources, nil)
	atProvider    = value.Fields("status", "atProvider")
	forProvider   = value.Fields("spec", "forProvider")
)

// isIdentity reports whether an address is the name or namespace of the XR or a resource, which anybody may see.
func isIdentity(at Address) bool {
	fields := len(at) == 3 && at.HasPrefix(xrRoot) || len(at) == 4 && at.HasPrefix(resourcesRoot)
	return fields && at[len(at)-2].Field == "metadata" && (at[len(at)-1].Field == "name" || at[len(at)-1].Field == "namespace")
}

// asDeclared gives the address that a provider copies to this one, if it is under status.atProvider.
func asDeclared(at Address) Address {
	if len(at) >= 4 && at.HasPrefix(resourcesRoot) && at[2:].HasPrefix(atProvider) {
		return slices.Concat(at[:2], forProvider, at[4:])
	}
	return at
}
