package testrunner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
)

// A verdict holds what one step did against what it expects.
type verdict struct {
	sources

	cluster *world
	names   knownNames
	// at is the step's place.
	at  value.Path
	out *Outcome

	// result and fatal are of the step's last reconcile, and changes of them all.
	result  *cluster.Result
	fatal   *cluster.FatalError
	changes changes
}

// knownNames has the names of the resources that a test has come across, and for each forEach its NAME-*.
type knownNames map[string]bool

func (k knownNames) learn(programs []*program.Program, resources map[string]resource) {
	for name := range resources {
		k[name] = true
	}
	for _, p := range programs {
		for i := range p.Entries {
			if e := &p.Entries[i]; e.ForEach != nil {
				k[e.Name+"-*"] = true
			} else if e.Select == nil {
				k[e.Name] = true
			}
		}
	}
}

func (k knownNames) has(name string) bool {
	for i, c := range name {
		if c == '-' && k[name[:i]+"-*"] {
			return !strings.Contains(name, "*")
		}
	}
	return k[name]
}

func (v *verdict) failf(at value.Path, format string, args ...any) {
	v.out.Failures = append(v.out.Failures, Failure{Position: v.doc.KeyAtPath(at), Message: fmt.Sprintf(format, args...)})
}

func (v *verdict) check(e Expect) {
	at, c := under(v.at, "expect"), v.cluster
	if !v.checkFatal(e.Fatal, under(at, "fatal")) {
		return // All else would follow from that.
	}
	v.checkRefusals(e.Refused, under(at, "refused"))
	v.checkResults(e, at)
	v.checkNames("exist", e.ResourceNames, slices.Sorted(maps.Keys(c.resources)), under(at, "resourceNames"))
	v.checkNames("are created", e.Created, v.changes.created, under(at, "created"))
	v.checkNames("are updated", e.Updated, v.changes.updated, under(at, "updated"))
	v.checkNames("are deleted", e.Deleted, v.changes.deleted, under(at, "deleted"))
	for _, name := range slices.Sorted(maps.Keys(e.Resources)) {
		v.checkResource(name, e.Resources[name], under(at, "resources", name))
	}
	if e.XR != nil {
		v.checkXR(e.XR, under(at, "xr"))
	}
	context := valueOf(v.result.Context)
	v.checkFields("the context", context, e.Context, under(at, "context"))
	v.checkFields("the environment", context.Field(program.EnvironmentKey), e.Environment, under(at, "environment"))
	if e.ConnectionDetails != nil {
		v.checkValue("the set of connection details", texts(e.ConnectionDetails), texts(c.details), under(at, "connectionDetails"))
	}
}

func (v *verdict) checkFatal(want string, at value.Path) bool {
	switch {
	case v.fatal != nil && want == "":
		v.out.Failures = append(v.out.Failures, Failure{Position: v.fatal.Position, Message: fmt.Sprintf("pipeline step %q failed: %s", v.fatal.Step, v.fatal.Message)})
	case v.fatal == nil && want != "":
		v.failf(at, "there is no fatal result")
	case v.fatal != nil && !strings.Contains(v.fatal.Message, want):
		v.failf(at, "the fatal result does not contain %q: %s", want, v.fatal.Message)
	default:
		return true
	}
	return false
}

func (v *verdict) checkRefusals(want string, at value.Path) {
	refused := false
	for _, f := range v.result.Findings {
		if refused = refused || f.Refused; f.Refused && (want == "" || !strings.Contains(f.Message(), want)) {
			v.out.Failures = append(v.out.Failures, Failure{Position: f.Origins[0].Position, Message: f.Message()})
		}
	}
	if want != "" && !refused {
		v.failf(at, "the API server refuses nothing; it judges only the kinds that definitions has")
	}
}

func (v *verdict) checkResults(e Expect, at value.Path) {
	events := slices.Clone(v.result.Events)
	for _, f := range v.result.Findings {
		if !f.Refused {
			events = append(events, cluster.Event{Type: corev1.EventTypeWarning, Message: f.Message()})
		}
	}
	matches := func(r Result, e cluster.Event) bool {
		return e.Type == r.Severity && strings.Contains(e.Message, r.Contains)
	}
	for i, r := range e.Results {
		if !slices.ContainsFunc(events, func(e cluster.Event) bool { return matches(r, e) }) {
			var all strings.Builder
			for _, e := range events {
				fmt.Fprintf(&all, "\n%s: %s", e.Type, e.Message)
			}
			v.failf(item(under(at, "results"), i), "no %s result contains %q; there are %d results%s", r.Severity, r.Contains, len(events), &all)
		}
	}
	for _, event := range events {
		if e.NoOtherWarnings && event.Type == corev1.EventTypeWarning && !slices.ContainsFunc(e.Results, func(r Result) bool { return matches(r, event) }) {
			v.failf(under(at, "noOtherWarnings"), "there is another warning: %s", event.Message)
		}
	}
}

// checkNames compares two sets of names, of which got is sorted. With a nil want there is no check.
func (v *verdict) checkNames(verb string, want, got []string, at value.Path) {
	if want == nil {
		return
	}
	want = slices.Sorted(slices.Values(want))
	if lacking := without(want, got); len(lacking) > 0 {
		v.failf(at, "these are not among the resources that %s: %s%s", verb, spelling.List(lacking), v.why(lacking[0]))
	}
	if extra := without(got, want); len(extra) > 0 {
		v.failf(at, "these resources %s, and are not listed: %s", verb, spelling.List(extra))
	}
}

func without(names, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}

// trace returns what the last entry for a resource did with it, or nil.
func (v *verdict) trace(name string) *compose.Section {
	for _, s := range slices.Backward(v.result.Steps) {
		if s.Trace == nil {
			continue
		}
		for _, t := range slices.Backward(s.Trace.Sections) {
			if t.Resource == name && t.Outcome != "" && t.Outcome != compose.OutcomeUntouched {
				return t
			}
		}
	}
	return nil
}

// why returns a clause on what became of a resource, if there is anything to say.
func (v *verdict) why(name string) string {
	if t := v.trace(name); t != nil && t.Reason.Code != "" {
		return fmt.Sprintf("; %s is %s, as %s", name, t.Outcome, t.Reason.Text)
	}
	if !v.names.has(name) {
		return fmt.Sprintf("; nothing makes %q; %s", name, spelling.Suggest(name, slices.Sorted(maps.Keys(v.names))))
	}
	return ""
}

func (v *verdict) checkResource(name string, want ResourceChecks, at value.Path) {
	r, exists := v.cluster.resources[name]
	what := fmt.Sprintf("resource %q", name)
	switch wanted := want.Exists == nil || *want.Exists; {
	case wanted && !exists:
		v.failf(at, "%s does not exist%s", what, v.why(name))
	case !wanted && exists:
		v.failf(at, "%s exists%s", what, v.why(name))
	case !wanted && !v.names.has(name):
		v.failf(at, "this check cannot fail%s", v.why(name))
	case exists:
		if want.Ready != nil && *want.Ready != r.ready {
			v.failReady(what, r.ready, v.whyNotReady(name), at)
		}
		v.checkFields(what, valueOf(r.object.Object), &want.FieldChecks, at)
	}
}

func (v *verdict) whyNotReady(name string) string {
	if slices.Contains(v.changes.created, name) {
		return ", as this step has only just created it"
	}
	if t := v.trace(name); t != nil && t.NotReady.Code != "" {
		return ", as " + t.NotReady.Text
	}
	return ""
}

var readyPath, _ = value.ParsePath("status.conditions[?(@.type=='Ready')]")

func (v *verdict) checkXR(want *XRChecks, at value.Path) {
	xr := valueOf(v.cluster.xr.Object)
	ready, _ := xr.Get(readyPath) // What cannot be reached is not True.
	reason := ready.Field("message").Str()
	if reason != "" {
		reason = ": " + reason
	}
	if got := ready.Field("status").Str() == "True"; want.Ready != nil && *want.Ready != got {
		v.failReady("the XR", got, reason, at)
	}
	v.checkFields("the XR", xr, &want.FieldChecks, at)
}

func (v *verdict) failReady(what string, got bool, reason string, at value.Path) {
	if got {
		v.failf(under(at, "ready"), "%s is ready", what)
	} else {
		v.failf(under(at, "ready"), "%s is not ready%s", what, reason)
	}
}

func (v *verdict) checkFields(what string, object value.Value, want *FieldChecks, at value.Path) {
	if want == nil {
		return
	}
	check := func(field string, wanted value.Value, at value.Path) {
		path, _ := value.ParsePath(field) // Decoding has checked it.
		got, err := object.Get(path)
		if !wanted.Exists() && got.Kind() == value.List && got.IsEmpty() && slices.ContainsFunc(path, isWildcard) {
			return
		}
		if err != nil {
			v.failf(at, "cannot read %s of %s: %v", field, what, err)
			return
		}
		v.checkValue(field+" of "+what, wanted, got, at)
	}
	for _, field := range slices.Sorted(maps.Keys(want.Fields)) {
		check(field, valueOf(want.Fields[field]), under(at, "fields", field))
	}
	for i, field := range want.Absent {
		check(field, value.Value{}, item(under(at, "absent"), i))
	}
}

func isWildcard(s value.Segment) bool { return s.Type == value.SegmentWildcard }

func (v *verdict) checkValue(what string, want, got value.Value, at value.Path) {
	switch {
	case want.Exists() == got.Exists() && (!want.Exists() || value.Equal(want, got)):
	case !want.Exists():
		v.failf(at, "%s is %s, want it absent", what, got)
	case !got.Exists():
		v.failf(at, "%s is absent, want %s", what, want)
	case isShort(want) && isShort(got):
		v.failf(at, "%s is %s, want %s", what, got, want)
	default:
		v.failf(at, "%s differs", what)
		v.out.Failures[len(v.out.Failures)-1].Diff = unified("want", asYAML(want.Interface()), "got", asYAML(got.Interface()))
	}
}

// isShort reports whether a value reads better in a sentence than in a diff.
func isShort(v value.Value) bool {
	const longest = 50
	return !v.IsContainer() && len(v.Text()) <= longest
}

func valueOf(decoded any) value.Value {
	v, _ := value.FromInterface(decoded) // It is decoded JSON.
	return v
}

func texts[T string | []byte](entries map[string]T) value.Value {
	var members []value.Member
	for key, text := range entries {
		members = append(members, value.Member{Key: key, Value: value.NewString(string(text))})
	}
	return value.NewObject(members...)
}
