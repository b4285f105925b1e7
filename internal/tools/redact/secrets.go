// Package redact keeps secret data out of what commands print.
//
// Secret data is found in two ways, as each alone misses some. Following the flows finds what transforms have changed
// past recognition. Looking for the literals finds what providers and other functions have copied.
package redact

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
)

// Masked stands in for what is not shown.
const Masked = "<secret>"

// Secrets knows the secret data of one reconcile.
type Secrets struct {
	in     *cluster.Inputs
	result *cluster.Result
	flows  *flow.Secrecy
	// all says that the flows were too many to follow, so that everything counts as secret.
	all bool
	// values masks the data of Secrets, credentials and connection details, and messages all that is made of them too.
	values, messages *strings.Replacer
}

// Find works out the secrets of a reconcile, which may have failed.
func Find(in *cluster.Inputs, result *cluster.Result) *Secrets {
	graph := result.Flows()
	s := &Secrets{in: in, result: result, flows: flow.NewSecrecy(graph)}
	known, public := s.literals(), in.XR.GetNamespace()+"/"+in.XR.GetName()
	s.values = known.replacer(public)
	for _, step := range in.Composition.Steps {
		for _, q := range step.Requirements.RequiredResources {
			if q.Kind == secretKind {
				s.flows.Add(flow.At(program.Required, value.Fields(q.RequirementName)))
			}
		}
	}
	s.searchDocuments()
	for f, p := range result.Patches() {
		if f != nil && slices.ContainsFunc(valuesOf(p), s.Holds) {
			s.flows.Taint(f)
		}
	}
	s.all = s.flows.Spread() != nil

	for _, name := range graph.Names() {
		if loop := graph.Group(name); loop != name && s.flows.HasSecretKeys(loop) {
			known.add(strings.TrimPrefix(name, loop+"-"))
		}
	}
	s.values = known.replacer(public)
	for f, p := range result.Patches() {
		if s.all || s.flows.IsTainted(f) {
			known.addValues(valuesOf(p))
		}
	}
	s.messages = known.replacer(public)
	return s
}

// literals returns the data of every Secret, credential and connection detail in sight.
func (s *Secrets) literals() literals {
	l := literals{}
	for _, u := range slices.Concat(s.in.Observed, s.in.Required) {
		l.addSecrets(u.Object)
	}
	l.addSecrets(s.in.Context)
	l.addSecrets(s.in.XR.Object)
	for _, step := range s.in.Composition.Steps {
		l.addSecrets(step.Input)
	}
	for _, step := range s.result.Steps {
		call := step.Last()
		l.addState(call.Request.GetObserved())
		l.addState(call.Response.GetDesired())
		l.addSecrets(call.Response.GetContext().AsMap())
	}
	return l
}

// searchDocuments looks for Secrets and their literals in all that patches could read.
func (s *Secrets) searchDocuments() {
	graph := s.result.Flows()
	search := func(at flow.Address, doc value.Value) {
		s.flows.AddSecretsIn(at, doc)
		eachText(doc, slices.Clip(at), func(at flow.Address, text string) {
			if s.values.Replace(text) != text {
				s.flows.Add(at)
			}
		})
	}
	for i, step := range s.result.Steps {
		req := step.Last().Request
		if req != nil && slices.IndexFunc(s.result.Steps, func(s *cluster.StepRun) bool { return !s.Skipped }) == i { // It is the same for every step.
			search(flow.At(program.XR, nil), valueOf(req.GetObserved().GetComposite().GetResource()))
			for name, r := range req.GetObserved().GetResources() {
				doc := valueOf(r.GetResource())
				if search(graph.Resource(name, nil), doc); kinds.IsSecret(doc) {
					s.flows.AddSecretResource(name)
				}
			}
		}
		search(flow.At(program.Context, nil), valueOf(req.GetContext()))
		for name, r := range step.Last().Response.GetDesired().GetResources() {
			if kinds.IsSecret(valueOf(r.GetResource())) {
				s.flows.AddSecretResource(name)
			}
		}
		for name, answer := range req.GetRequiredResources() {
			for _, r := range answer.GetItems() {
				// The input's own requirements are answered as NAME-HASH.
				for _, name := range []string{name, name[:max(strings.LastIndexByte(name, '-'), 0)]} {
					eachText(valueOf(r.GetResource()), nil, func(_ flow.Address, text string) {
						if s.values.Replace(text) != text {
							s.flows.Add(flow.At(program.Required, value.Fields(name)))
						}
					})
				}
			}
		}
	}
	for _, f := range graph.Flows {
		if f.Role == program.RoleBase {
			search(graph.Resource(f.Resource, nil), f.Entry.Base)
		}
	}
}

func valueOf(message *structpb.Struct) value.Value {
	v, _ := value.FromInterface(message.AsMap()) // It is decoded JSON.
	return v
}

// valuesOf returns all the values that a patch went through.
func valuesOf(p *compose.PatchTrace) []value.Value {
	values := slices.Concat(p.Variables, []value.Value{p.Input}, p.Transformed)
	for _, w := range p.Writes {
		values = append(values, w.Value)
	}
	return values
}

// Text masks the secret data in a message, and all that patches have made of it.
func (s *Secrets) Text(message string) string { return s.messages.Replace(message) }

// Literal masks only the secret data itself, in a text such as an expression.
func (s *Secrets) Literal(text string) string { return s.values.Replace(text) }

// Holds reports whether a value has secret data in it, as a key too.
func (s *Secrets) Holds(v value.Value) bool {
	if v.IsContainer() {
		return slices.ContainsFunc(v.Members(), func(m value.Member) bool { return s.Literal(m.Key) != m.Key || s.Holds(m.Value) })
	}
	return !v.IsNil() && v.Kind() != value.Bool && s.Literal(v.Text()) != v.Text()
}

// Covers reports whether an address is secret, lies within one that is, or holds one that is.
func (s *Secrets) Covers(at flow.Address) bool { return s.all || s.flows.Covers(at) }

// Hides reports whether a patch's values are secret. One that was skipped may have written its target's live value.
func (s *Secrets) Hides(f *flow.Flow, p *compose.PatchTrace) bool {
	return s.all || s.flows.Carries(f) || p.WasSkipped() && f.To != nil && s.Covers(f.To)
}
