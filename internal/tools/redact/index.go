package redact

import (
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
)

// An index has the secret data of a reconcile. It finds that in two ways, because each alone misses some. Following the
// flows finds what transforms have changed. Searching for literals finds what providers and other functions have copied.
type index struct {
	result *cluster.Result
	flows  *flow.Secrecy
	// all says that the flows were too many to follow, so that everything counts as secret.
	all bool
	// data masks the data of Secrets, credentials and connection details, and derived all that is made of them too.
	data, derived masker
	reasons       *strings.Replacer
	// known has the literals of derived.
	known literals
}

func newIndex(result *cluster.Result, shared literals) *index {
	graph, xr := result.Flows(), result.Input.Object
	x := &index{result: result, flows: flow.NewSecrecy(graph)}
	known, public := x.literals(), xr.GetNamespace()+"/"+xr.GetName()
	maps.Copy(known, shared)
	x.known, x.data = known, known.masker(public)
	for _, step := range result.Composition.Steps {
		for _, q := range step.Requirements.RequiredResources {
			if q.Kind == secretKind {
				x.flows.Add(flow.At(program.Required, value.Fields(q.RequirementName)))
			}
		}
	}
	if len(known) > 0 { // Else no Secret in sight has any data.
		x.searchDocuments()
	}
	for f, p := range result.Patches() {
		if len(known) > 0 && f != nil && slices.ContainsFunc(valuesOf(p), x.holds) {
			x.flows.Taint(f)
		}
	}
	x.all = x.flows.Spread() != nil

	for _, name := range graph.Names() {
		if loop := graph.Group(name); loop != name && x.flows.HasSecretKeys(loop) {
			known.add(strings.TrimPrefix(name, loop+"-"))
		}
	}
	x.data = known.masker(public)
	for f, p := range result.Patches() {
		if x.all || x.flows.IsTainted(f) {
			known.addValues(valuesOf(p))
		}
	}
	x.addLiveValues(known)
	x.derived, x.reasons = known.masker(public), x.withheldReasons()
	return x
}

// addLiveValues adds what secret flows have left in resources before, although they may have no value this time.
func (x *index) addLiveValues(known literals) {
	graph := x.result.Flows()
	for _, f := range graph.Flows {
		if f.Writes.In != program.Resource || !x.flows.IsTainted(f) {
			continue
		}
		for name, u := range x.result.Observed() {
			if graph.Group(name) == f.Resource {
				v, _ := value.FromInterface(jsondiff.At(u.Object, f.Writes.Path.PlainPrefix())) // It is decoded JSON.
				known.addValues([]value.Value{v})
			}
		}
	}
}

// literals returns the data of every Secret, credential and connection detail in sight.
func (x *index) literals() literals {
	l := literals{}
	for u := range x.result.Cluster.Objects() {
		l.addSecrets(u.Object)
	}
	l.addSecrets(x.result.Input.Context)
	for _, step := range x.result.Composition.Steps {
		l.addSecrets(step.Input)
	}
	l.addSecrets(x.result.Input.Object.Object)
	for _, step := range x.result.Steps {
		// The cluster may have changed since, so what the step was sent counts too.
		l.addState(step.Request.GetObserved())
		for _, answer := range step.Request.GetRequiredResources() {
			l.addResources(answer.GetItems()...)
		}
		l.addState(step.Response.GetDesired())
		l.addSecretsOf(structpb.NewStructValue(step.Response.GetContext()))
	}
	return l
}

// searchDocuments looks for Secrets and their literals in all that patches could read.
func (x *index) searchDocuments() {
	graph := x.result.Flows()
	search := func(at flow.Address, doc value.Value) {
		x.flows.AddSecretsIn(at, doc)
		eachText(doc, slices.Clip(at), func(at flow.Address, text string) {
			if x.data.matches(text) {
				x.flows.Add(at)
			}
		})
	}
	for i, step := range x.result.Steps {
		req := step.Request
		if req != nil && slices.IndexFunc(x.result.Steps, func(step *cluster.StepRun) bool { return !step.Skipped() }) == i { // It is the same for every step.
			search(flow.At(program.XR, nil), valueOf(req.GetObserved().GetComposite().GetResource()))
			for name, r := range req.GetObserved().GetResources() {
				doc := valueOf(r.GetResource())
				if search(graph.Resource(name, nil), doc); kinds.IsSecret(doc) {
					x.flows.AddSecretResource(name)
				}
			}
		}
		search(flow.At(program.Context, nil), valueOf(req.GetContext()))
		for name, r := range step.Response.GetDesired().GetResources() {
			if kinds.IsSecret(valueOf(r.GetResource())) {
				x.flows.AddSecretResource(name)
			}
		}
		x.searchRequired(req.GetRequiredResources())
	}
	for _, f := range graph.Flows {
		if f.Role == program.RoleBase {
			search(graph.Resource(f.Resource, nil), f.Entry.Base)
		}
	}
}

func (x *index) searchRequired(answers map[string]*fnv1.Resources) {
	for name, answer := range answers {
		if slices.ContainsFunc(answer.GetItems(), func(r *fnv1.Resource) bool { return x.holds(valueOf(r.GetResource())) }) {
			x.flows.Add(flow.At(program.Required, value.Fields(name)))
			// The input's own requirements are answered as NAME-HASH.
			x.flows.Add(flow.At(program.Required, value.Fields(name[:max(strings.LastIndexByte(name, '-'), 0)])))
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
	for _, s := range p.Strings {
		values = append(values, s.Input)
	}
	return values
}

func (x *index) holds(v value.Value) bool {
	if v.IsContainer() {
		return slices.ContainsFunc(v.Members(), func(m value.Member) bool { return x.data.matches(m.Key) || x.holds(m.Value) })
	}
	return !v.IsNil() && v.Kind() != value.Bool && x.data.matches(v.Text())
}

func (x *index) covers(f Field) bool {
	if f.In == program.Resources {
		return x.all || x.flows.Covers(x.result.Flows().Resource(f.Resource, f.Path))
	}
	return x.all || x.flows.Covers(flow.At(f.In, f.Path))
}

// withheldReasons replaces the messages that could quote secret data in a form that no literal matches.
func (x *index) withheldReasons() *strings.Replacer {
	const withheld = "the reason is withheld because it could quote secret data"

	var pairs []string
	// The function itself withholds only the secrets that it has seen in its own step.
	if step, message := x.result.Fatal(); step != nil && step.Trace != nil && step.Trace.Failure != nil {
		place := step.Trace.Failure.Place
		// Beside what failed, a result may quote the messages of the validations that are false.
		quoted := func(f *flow.Flow) bool {
			return f.Template != nil && slices.ContainsFunc(step.Trace.Program.Validations, func(v program.Validation) bool {
				return v.Message == f.Template && slices.Contains(step.Trace.Invalid, v.Rule)
			})
		}
		if slices.ContainsFunc(x.result.Flows().Flows, func(f *flow.Flow) bool {
			return f.Step == len(x.result.Steps)-1 && (x.all || x.flows.IsTainted(f)) && (place.Within(f.Place) || quoted(f))
		}) {
			pairs = append(pairs, message, string(place)+": "+withheld)
		}
	}
	for _, f := range x.result.Findings {
		at := Field{In: program.XR, Resource: f.Resource, Path: f.Path}
		if f.Resource != "" {
			at.In = program.Resources
		}
		if !f.QuotesNoValue && x.covers(at) {
			message := f.String()
			f.Message = withheld
			pairs = append(pairs, message, f.String())
		}
	}
	return strings.NewReplacer(pairs...)
}
