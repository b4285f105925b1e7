package cluster

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// The codes of a reconcile's diagnostics.
const (
	// CodeFatal is a step's fatal result. Crossplane applies nothing after one.
	CodeFatal diagnostic.Code = "fatal"
	// CodeRefused is a write that the API server rejects, with all else that is written to that object.
	CodeRefused diagnostic.Code = "refused"
	// CodeDropped is a field that is not stored, with no error.
	CodeDropped diagnostic.Code = "dropped"
	// CodeInvalidXR is a fault in the XR as it was given.
	CodeInvalidXR diagnostic.Code = "invalid-xr"
)

// A Result is what a reconcile did. Whole numbers in its objects are int64s. Any of it may hold secret data.
type Result struct {
	Cluster     *Cluster
	Composition *Composition
	// Input is the XR that it started from.
	Input XR
	// Prefix is empty but for a nested XR, where it starts the names of its resources: "network/".
	Prefix string
	// Nested are the reconciles of nested XRs that followed, at any depth, each before those of its own. Only the
	// outermost Result has them.
	Nested []*Result

	// Steps are in the pipeline's order, and end at one that failed.
	Steps []*StepRun
	// Events are those that Crossplane would record, steps' results among them.
	Events []Event
	// Findings are the writes that would be dropped or rejected, as far as the cluster's definitions tell.
	Findings []Finding
	// Gaps are what the starting state lacks of the XR's resources. The reconcile takes those to be absent.
	Gaps []Gap
	// Published says that storing the outcome changed the XR's connection Secret.
	Published bool
	// Err is why the reconcile failed, if it did. Then Output is empty. It is a *state.Gap if the starting state lacks
	// what a step asks for.
	Err error

	Output

	// observed are the composed resources that the pipeline was sent.
	observed Resources
	// failed is the XR after a fatal result.
	failed *unstructured.Unstructured
	// refsRejected says that the XR's new resourceRefs cannot be stored. Crossplane has deleted by then, but applied nothing.
	refsRejected bool
	// stopped is why storing the outcome, or following nested XRs, did not get to its end.
	stopped error
	// status is what the pipeline has made of the XR's.
	status map[string]any
	flows  *flow.Graph
}

// Output is what a reconcile that does not fail produces.
type Output struct {
	// Admitted is the XR as it was given, with defaults. Written is what Crossplane writes to it, and XR is the whole of
	// it afterwards.
	Admitted, Written, XR *unstructured.Unstructured
	// StatusKept says that a rejection keeps the pipeline's status and connection details from being stored.
	StatusKept bool
	// Composed are the resources to apply, sorted by Name.
	Composed []Composed
	// Deleted names the observed resources to delete, sorted. It is empty if the outcome is unknown, as is Removals.
	Deleted []string
	// Removals are all the objects that are deleted or orphaned, those that go with a deleted one included.
	Removals []Removal
	// ConnectionDetails are the XR's: all that its Secret holds afterwards, if it has one.
	ConnectionDetails map[string][]byte
	// Context is the last step's context, or nil if it returned none.
	Context map[string]any
}

// A Composed is a desired composed resource.
type Composed struct {
	// Name is its name in the Composition.
	Name string
	// Resource is what Crossplane applies, less a status that its CRD drops.
	Resource *unstructured.Unstructured
	Ready    bool
	// Named says that the pipeline gives it a name.
	Named bool
	// Defined says that the cluster has the definition of its kind.
	Defined bool
}

// An Event is a Kubernetes event on the XR.
type Event struct {
	// Type is Normal or Warning.
	Type    string
	Reason  string
	Message string
}

// A StepRun is one step's part in a reconcile.
type StepRun struct {
	*Step
	// Call is the last one, and empty if there was none. A step that asks for resources is called more than once.
	Call

	// Runner is nil if the step is skipped.
	Runner FunctionRunner
	// LeftOut says that it is skipped because SkipSteps names it.
	LeftOut bool
}

// Skipped reports whether the step was not run.
func (s *StepRun) Skipped() bool { return s.Runner == nil }

// Composes reports whether the pipeline ran to its end: the reconcile did not fail, and the XR is not paused or being deleted.
func (r *Result) Composes() bool { return r.Err == nil && len(r.Steps) > 0 }

// Fatal returns the step that ended the reconcile with a fatal result, and that result's message. Without one it returns nil.
func (r *Result) Fatal() (step *StepRun, message string) {
	if r.Err == nil || diagnostic.Of(r.Err)[0].Code != CodeFatal {
		return nil, ""
	}
	step = r.Steps[len(r.Steps)-1]
	return step, Fatal(step.Response).GetMessage()
}

// Warnings returns the events that are warnings, which may be why a resource is missing.
func (r *Result) Warnings() (warnings diagnostic.List) {
	for _, e := range r.Events {
		if e.Type == corev1.EventTypeWarning {
			warnings = append(warnings, &diagnostic.Diagnostic{Severity: diagnostic.Warning, Message: e.Message})
		}
	}
	return warnings
}

// SkippedSteps returns a warning for each step that could not be run.
func (r *Result) SkippedSteps() (warnings diagnostic.List) {
	for _, s := range r.Steps {
		if s.Skipped() && !s.LeftOut {
			at := r.Composition.KeyAt(s.Place)
			at.Source = ""
			warnings = append(warnings, &diagnostic.Diagnostic{
				Position: at,
				Severity: diagnostic.Warning,
				Message:  fmt.Sprintf("step %q is skipped%s; to run it, pass --function %s=ADDRESS", s.Name, r.WhyNotRun(s), s.Function),
			})
		}
	}
	return warnings
}
