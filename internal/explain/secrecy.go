package explain

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/kinds"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// secretData are the parts of a Secret, or of an Object that wraps one, that hold its data.
var secretData = []spot{
	{"data"}, {"stringData"},
	{"spec", "forProvider", "manifest", "data"}, {"spec", "forProvider", "manifest", "stringData"},
}

// secrecy knows what must not be shown.
//
// Secret data is found in two ways, as each alone misses some. Following the flows finds what transforms have changed
// past recognition. Looking for the literals finds what providers and other functions have copied.
type secrecy struct {
	spots spotSet
	flows map[*flow]bool
	// values masks the data of Secrets, credentials and connection details, and messages all that is made of them too.
	values, messages *strings.Replacer
}

func newSecrecy(e *Explanation) *secrecy {
	s := &secrecy{flows: map[*flow]bool{}}
	known, public := e.literals(), e.in.XR.GetNamespace()+"/"+e.in.XR.GetName()
	s.values = known.replacer(public)

	sinks := &spotSet{}
	sinks.add(spot{rootDetails})
	e.eachDocument(func(at spot, doc value.Value) {
		for _, part := range secretData {
			if kinds.IsSecret(doc) {
				s.add(slices.Concat(at, part))
				sinks.add(slices.Concat(at, part))
			}
		}
		eachText(doc, slices.Clip(at), func(at spot, text string) {
			if s.values.Replace(text) != text {
				s.add(at)
			}
		})
	})
	for _, st := range e.steps {
		s.addRequired(st)
	}
	for _, r := range e.runs {
		if slices.ContainsFunc(r.values(), s.holds) {
			s.taint(r.flow)
		}
	}
	s.followBack(e.flows.all, sinks)
	s.followOn(e.flows.all)

	s.addItemKeys(known, e.flows)
	s.values = known.replacer(public)
	for _, r := range e.runs {
		if s.flows[r.flow] {
			known.addValues(r.values())
		}
	}
	s.messages = known.replacer(public)
	return s
}

// addRequired marks the requirements that ask for Secrets, whether or not any is found this time.
func (s *secrecy) addRequired(st *step) {
	for _, q := range st.Requirements.RequiredResources {
		if q.Kind == secretKind {
			s.add(spot{rootRequired, q.RequirementName})
		}
	}
	if st.plan == nil {
		return
	}
	for _, q := range st.plan.Requirements {
		if q.Kind == secretKind {
			s.add(spot{rootRequired, q.Name})
		}
	}
}

// literals returns the data of every Secret, credential and connection detail in sight.
func (e *Explanation) literals() literals {
	l := literals{}
	for _, u := range slices.Concat(e.in.Observed, e.in.Required) {
		l.addSecrets(u.Object)
	}
	l.addSecrets(e.in.Context)
	l.addSecrets(e.in.XR.Object)
	for _, s := range e.steps {
		l.addSecrets(s.Input)
	}
	for _, s := range e.result.Steps {
		call := s.Last()
		l.addState(call.Request.GetObserved())
		l.addState(call.Response.GetDesired())
		l.addSecrets(call.Response.GetContext().AsMap())
	}
	return l
}

// eachDocument visits all that patches could read, and the resources that they write to.
func (e *Explanation) eachDocument(visit func(spot, value.Value)) {
	message := func(at spot, s *structpb.Struct) { visit(at, valueOf(s.AsMap())) }
	for _, s := range e.steps {
		for _, entry := range s.entries {
			visit(e.flows.resource(entry.Name), entry.Base)
		}
	}
	observed := false
	for _, s := range e.result.Steps {
		req := s.Last().Request
		if req != nil && !observed {
			observed = true // It is the same for every step.
			message(spot{rootXR}, req.GetObserved().GetComposite().GetResource())
			for name, r := range req.GetObserved().GetResources() {
				message(e.flows.resource(name), r.GetResource())
			}
		}
		message(spot{rootContext}, req.GetContext())
		for name, r := range s.Last().Response.GetDesired().GetResources() {
			if doc := valueOf(r.GetResource().AsMap()); kinds.IsSecret(doc) {
				visit(e.flows.resource(name), doc)
			}
		}
		for name, answer := range req.GetRequiredResources() {
			for _, r := range answer.GetItems() {
				message(spot{rootRequired, name}, r.GetResource())
				// The input's own requirements are answered as NAME-HASH.
				message(spot{rootRequired, name[:max(strings.LastIndexByte(name, '-'), 0)]}, r.GetResource())
			}
		}
	}
}

func valueOf(object map[string]any) value.Value {
	v, _ := value.FromInterface(object) // It is decoded JSON.
	return v
}

// values returns all the values that a run went through.
func (r *run) values() []value.Value {
	values := append(slices.Clone(r.Variables), r.Input)
	for _, t := range r.Transforms {
		values = append(values, t.Result)
	}
	for _, w := range r.Writes {
		values = append(values, w.Value)
	}
	return values
}

// holds reports whether a value has a secret literal in it, as a key too.
func (s *secrecy) holds(v value.Value) bool {
	if v.IsContainer() {
		return slices.ContainsFunc(v.Members(), func(m value.Member) bool { return s.values.Replace(m.Key) != m.Key || s.holds(m.Value) })
	}
	return !v.IsNil() && v.Kind() != value.Bool && s.values.Replace(v.Text()) != v.Text()
}

func (s *secrecy) add(at spot) {
	s.spots.add(at)
	s.spots.add(at.asDeclared())
}

func (s *secrecy) covers(at spot) bool { return s.spots.meets(at) || s.spots.meets(at.asDeclared()) }

func (s *secrecy) taint(f *flow) {
	if s.flows[f] = true; f.to != nil && f.role == "" {
		s.add(f.to)
	}
}

// followBack marks what goes into a sink as secret, back through the environment and the XR's status.
func (s *secrecy) followBack(flows []*flow, sinks *spotSet) {
	feeding := map[*flow]bool{}
	for before := -1; before < len(feeding); {
		before = len(feeding)
		for _, f := range slices.Backward(flows) {
			if feeding[f] || f.to == nil || f.role != "" || !sinks.meets(f.to) {
				continue
			}
			feeding[f] = true
			s.taint(f)
			for _, r := range f.reads {
				if r.spot.isIdentity() {
					continue
				}
				if s.add(r.spot); !r.spot.under(rootResources) {
					sinks.add(r.spot)
				}
			}
		}
	}
}

// followOn marks all that is made of secret data. Order does not count, as a patch may read what a later one wrote in
// the reconcile before.
func (s *secrecy) followOn(flows []*flow) {
	for before := -1; before < len(s.flows); {
		before = len(s.flows)
		for _, f := range flows {
			if !s.flows[f] && s.feeds(f) {
				s.taint(f)
			}
		}
	}
}

func (s *secrecy) feeds(f *flow) bool {
	return slices.ContainsFunc(f.reads, func(r read) bool { return s.covers(r.spot) })
}

// hides reports whether a run's values are secret. One that was skipped may have written its target's live value.
func (s *secrecy) hides(r *run) bool {
	return r.Sensitive || s.flows[r.flow] || s.feeds(r.flow) || r.Skipped != "" && r.flow.to != nil && s.covers(r.flow.to)
}

// addItemKeys adds the keys of the loops that read secret data, as those are part of resources' names.
func (s *secrecy) addItemKeys(l literals, fs *flows) {
	loops := map[string]bool{}
	for f := range s.flows {
		loops[f.node] = loops[f.node] || f.role == roleForEach
	}
	for name, node := range fs.nodes {
		if loops[node] && name != node {
			l.add(strings.TrimPrefix(name, node+"-"))
		}
	}
}
