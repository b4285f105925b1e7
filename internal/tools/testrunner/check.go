package testrunner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

func (t *testRun) check(e *Expect) {
	at, resources := under(t.at, "expect"), t.resources
	if !t.checkFatal(e.Fatal, under(at, "fatal")) {
		return // All else would follow from that.
	}
	t.checkRejections(e.Refused, under(at, "refused"))
	t.checkResults(e, at)
	t.checkNames("exist", e.ResourceNames, slices.Sorted(maps.Keys(resources)), under(at, "resourceNames"))
	t.checkNames("are created", e.Created, t.changes.Created, under(at, "created"))
	t.checkNames("are updated", e.Updated, t.changes.Updated, under(at, "updated"))
	t.checkNames("are deleted", e.Deleted, t.changes.Deleted, under(at, "deleted"))
	t.checkNames("are orphaned", e.Orphaned, t.changes.Orphaned, under(at, "orphaned"))
	for _, name := range slices.Sorted(maps.Keys(e.Resources)) {
		t.checkResource(name, resources[name], e.Resources[name], under(at, "resources", name))
	}
	if e.XR != nil {
		t.checkXR(e.XR, under(at, "xr"))
	}
	context := valueOf(t.Result.Context)
	t.checkFields("the context", redact.Field{In: program.Context}, context, e.Context, under(at, "context"))
	t.checkFields("the environment", redact.Field{In: program.Environment}, context.Field(program.EnvironmentKey), e.Environment, under(at, "environment"))
	if e.ConnectionDetails != nil {
		t.checkValue("the set of connection details", redact.Field{In: program.Details}, texts(e.ConnectionDetails), texts(t.details), under(at, "connectionDetails"))
	}
}

func (t *testRun) checkFatal(want string, at value.Path) bool {
	known := len(t.Failures)
	for _, r := range t.Result.All() {
		switch step, message := r.Fatal(); {
		case step == nil:
		case want == "":
			t.Failures = append(t.Failures, r.Within(diagnostic.Errorf(diagnostic.Of(r.Err)[0].Position, "pipeline step %q failed: %s", step.Name, message))...)
		case !strings.Contains(message, want):
			t.Failures = append(t.Failures, r.Within(errorAt(t.doc, at, "the fatal result does not contain %q: %s", want, message))...)
		}
	}
	if want != "" && t.Result.Failed() == nil {
		t.failf(at, "there is no fatal result")
	}
	return len(t.Failures) == known
}

func (t *testRun) checkRejections(want string, at value.Path) {
	refusals := 0
	for _, r := range t.Result.All() {
		for _, f := range r.Findings {
			if !f.IsRejection() {
				continue
			}
			if refusals++; want == "" || !strings.Contains(f.String(), want) {
				t.Failures = append(t.Failures, r.Within(diagnostic.Errorf(f.Diagnostic().Position, "%s", f))...)
			}
		}
	}
	if want != "" && refusals == 0 {
		t.failf(at, "the API server rejects nothing; it checks only the kinds in definitions")
	}
}

// events returns those of the XR and of nested ones, with a warning for each write that is dropped.
func (t *testRun) events() (events []cluster.Event) {
	for _, r := range t.Result.All() {
		events = append(events, r.Events...)
		for _, f := range r.Findings {
			if !f.IsRejection() {
				events = append(events, cluster.Event{Type: corev1.EventTypeWarning, Message: f.String()})
			}
		}
	}
	return events
}

func (t *testRun) checkResults(e *Expect, at value.Path) {
	events := t.events()
	matches := func(r Result, e cluster.Event) bool {
		return e.Type == r.Severity && strings.Contains(e.Message, r.Contains)
	}
	for i, r := range e.Results {
		if !slices.ContainsFunc(events, func(e cluster.Event) bool { return matches(r, e) }) {
			var all strings.Builder
			for _, e := range events {
				fmt.Fprintf(&all, "\n%s: %s", e.Type, e.Message)
			}
			t.failf(item(under(at, "results"), i), "no %s result contains %q; there are %d results%s", r.Severity, r.Contains, len(events), &all)
		}
	}
	for _, event := range events {
		if e.NoOtherWarnings && event.Type == corev1.EventTypeWarning && !slices.ContainsFunc(e.Results, func(r Result) bool { return matches(r, event) }) {
			t.failf(under(at, "noOtherWarnings"), "there is another warning: %s", event.Message)
		}
	}
}

// checkNames compares two sets of names, of which got is sorted. With a nil want there is no check.
func (t *testRun) checkNames(verb string, want, got []string, at value.Path) {
	if want == nil {
		return
	}
	want = slices.Sorted(slices.Values(want))
	if lacking := without(want, got); len(lacking) > 0 {
		t.failf(at, "these are not among the resources that %s: %s%s", verb, spelling.List(lacking), t.why(lacking[0]))
	}
	if extra := without(got, want); len(extra) > 0 {
		t.failf(at, "these resources %s, and are not listed: %s", verb, spelling.List(extra))
	}
}

func without(names, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}

// section returns what the last entry for a resource did with it, or nil.
func (t *testRun) section(name string) *compose.Section {
	owner, name := t.Result.Owner(name)
	for _, s := range slices.Backward(owner.Steps) {
		for _, section := range slices.Backward(s.Sections()) {
			if section.Resource == name && section.Outcome != "" && section.Outcome != compose.OutcomeUntouched {
				return section
			}
		}
	}
	return nil
}

// why returns a clause on what became of a resource, if there is anything to say.
func (t *testRun) why(name string) string {
	if s := t.section(name); s != nil && s.Reason.Code != "" {
		return fmt.Sprintf("; %s is %s because %s", name, s.Outcome, s.Reason.Text)
	}
	if !t.names.has(name) {
		return fmt.Sprintf("; nothing composes %q; %s", name, spelling.Suggest(name, t.names.sorted()))
	}
	return ""
}

func (t *testRun) checkResource(name string, u *unstructured.Unstructured, want ResourceChecks, at value.Path) {
	what, exists := fmt.Sprintf("resource %q", name), u != nil
	switch wanted := want.Exists == nil || *want.Exists; {
	case wanted && !exists:
		t.failf(at, "%s does not exist%s", what, t.why(name))
	case !wanted && exists:
		t.failf(at, "%s exists%s", what, t.why(name))
	case !wanted && !t.names.has(name):
		t.failf(at, "this check cannot fail%s", t.why(name))
	case exists:
		if want.Ready != nil && *want.Ready != t.ready[name] {
			t.failReady(what, t.ready[name], t.whyNotReady(name), at)
		}
		t.checkFields(what, redact.Field{In: program.Resources, Resource: name}, valueOf(u.Object), &want.FieldChecks, at)
	}
}

func (t *testRun) whyNotReady(name string) string {
	if slices.Contains(t.changes.Created, name) {
		return " because this step has only just created it"
	}
	if s := t.section(name); s != nil && s.NotReady.Code != "" {
		return " because " + s.NotReady.Text
	}
	return ""
}

var readyPath, _ = value.ParsePath("status.conditions[?(@.type=='Ready')]")

func (t *testRun) checkXR(want *XRChecks, at value.Path) {
	xr := valueOf(t.xr.Object.Object)
	ready, _ := xr.Get(readyPath) // What cannot be reached is not True.
	reason := ready.Field("message").Str()
	if reason != "" {
		reason = ": " + reason
	}
	if got := ready.Field("status").Str() == "True"; want.Ready != nil && *want.Ready != got {
		t.failReady("the XR", got, reason, at)
	}
	t.checkFields("the XR", redact.Field{In: program.XR}, xr, &want.FieldChecks, at)
}

func (t *testRun) failReady(what string, got bool, reason string, at value.Path) {
	if got {
		t.failf(under(at, "ready"), "%s is ready", what)
	} else {
		t.failf(under(at, "ready"), "%s is not ready%s", what, reason)
	}
}
