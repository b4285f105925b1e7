// Package cluster reconciles one XR once, as Crossplane would, with no cluster.
// This function's steps run in process, and others over gRPC.
package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// Inputs are what a reconcile starts from. Only XR and Composition are needed.
// Run changes none of them.
type Inputs struct {
	// XR is the composite resource, or a claim if Definitions has its XRD.
	XR *unstructured.Unstructured
	// XRSource is the document that XR was read from. With one, the XR itself is checked against its XRD.
	XRSource    *manifest.Document
	Composition *manifest.Composition
	// Definitions has the XRD, and the CRDs and XRDs of composed kinds.
	Definitions *manifest.Definitions

	// Observed are the composed resources that exist.
	Observed []*unstructured.Unstructured
	// Required is all else in the cluster: what steps may ask for, their
	// credentials, and connection Secrets.
	Required []*unstructured.Unstructured
	// Context is the first step's context.
	Context map[string]any

	// Functions has addresses by Function name. They win over running in process.
	Functions map[string]string
	// Targets has addresses too, but only for steps that are not this function's.
	Targets map[string]string
	// Timeout bounds the pipeline, unless it is zero.
	Timeout time.Duration
}

// A Result is what a reconcile did. Whole numbers in its objects are int64s.
type Result struct {
	// XR is the whole XR afterwards: as given, with defaults, its UID, what
	// Crossplane sets, and the new status. It can be the next reconcile's XR.
	XR *unstructured.Unstructured
	// Composed are the resources that were applied, sorted by Name.
	Composed []Composed
	// Deleted names the observed resources that Crossplane would delete, sorted.
	Deleted []string
	// ConnectionDetails are the XR's.
	ConnectionDetails map[string][]byte
	// Context is the last step's context, or nil if it returned none.
	Context map[string]any
	// Events are those that Crossplane would record, steps' results among them.
	Events []Event
	// Steps are in the pipeline's order, and end at one that failed.
	Steps []*StepRun
	// Findings are what the API server would drop or refuse, as far as
	// Definitions tell.
	Findings []Finding

	// given is the XR as given, with defaults. written is what Crossplane wrote to it.
	given, written *unstructured.Unstructured
	composition    *manifest.Composition
	flows          *flow.Graph
}

// A Composed is a composed resource.
type Composed struct {
	// Name is its name in the Composition.
	Name string
	// Resource is what Crossplane applies, less a status that its CRD drops.
	Resource *unstructured.Unstructured
	Ready    bool

	// judged says that its kind has a definition.
	judged bool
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
	manifest.Step

	// Skipped says that the step is another function's and had no address. It has no calls.
	Skipped bool
	// Address is where it ran. It is empty if that was in process.
	Address string
	// Calls has more than one if the step asked for resources. The last counts.
	Calls []Call
	// Trace is of the last call, if that ran in process.
	Trace *compose.Trace
}

// A Call is one request to a function, and its response.
type Call struct {
	Request  *fnv1.RunFunctionRequest
	Response *fnv1.RunFunctionResponse
}

// Last returns the call that counts, or an empty one if there was none.
func (s *StepRun) Last() Call {
	if len(s.Calls) == 0 {
		return Call{}
	}
	return s.Calls[len(s.Calls)-1]
}

// A FatalError is a step's fatal result. Crossplane applies nothing after one.
type FatalError struct {
	// Position is the part of the input that failed, or else the step.
	Position diagnostic.Position
	Step     string
	Message  string
}

func (e *FatalError) Error() string {
	return fmt.Sprintf("%s: step %q failed: %s", e.Position, e.Step, e.Message)
}

// A reconcile is the state of one Run.
type reconcile struct {
	*Inputs

	result    *Result
	endpoints map[schema.GroupVersionKind]*apiserver.Endpoint
	// xr is the XR as the pipeline observes it, and stored as it was before.
	xr       *composite.Unstructured
	stored   *unstructured.Unstructured
	cluster  cluster
	observed map[string]*unstructured.Unstructured
}

// Run reconciles the XR once. The Result is never nil: with an error it has
// the Steps, Events and Findings so far, and nothing else. A fatal result is a *FatalError.
func Run(ctx context.Context, in *Inputs) (*Result, error) {
	if in.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, in.Timeout)
		defer cancel()
	}
	r := &reconcile{Inputs: in, result: &Result{composition: in.Composition}, endpoints: map[schema.GroupVersionKind]*apiserver.Endpoint{}}
	if err := r.run(ctx); err != nil {
		return &Result{Steps: r.result.Steps, Events: r.result.Events, Findings: r.result.Findings, composition: in.Composition}, err
	}
	return r.result, nil
}

func (r *reconcile) run(ctx context.Context) error {
	if r.Composition.Native {
		return r.Composition.Errorf("spec.resources", `this is a native Composition, which has no pipeline; "patchwork migrate" turns it into one`)
	}
	if len(r.Composition.Steps) == 0 {
		return r.Composition.Errorf("spec.pipeline", "the Composition has no steps in spec.pipeline")
	}
	if err := r.admitXR(); err != nil {
		return err
	}
	if err := r.judgeGiven(ctx); err != nil {
		return err
	}
	mark(r.xr, xpv1.WatchCircuitClosed())
	if r.idle() {
		r.result.XR, r.result.written = &r.xr.Unstructured, &r.xr.Unstructured
		return nil
	}
	r.configureXR()

	observed, err := r.observe()
	if err != nil {
		return err
	}
	desired, err := r.runPipeline(ctx, observed)
	if err != nil {
		return err
	}
	if err := r.composeResources(desired); err != nil {
		return err
	}
	applied := r.appliedXR(desired)
	r.finishXR(applied, desired)
	return r.judge(ctx, applied)
}

// idle handles an XR that is paused or being deleted, for which no step runs.
func (r *reconcile) idle() bool {
	if meta.IsPaused(r.xr) {
		r.event(corev1.EventTypeNormal, "ReconciliationPaused", "Reconciliation is paused via the pause annotation")
		mark(r.xr, xpv2.ReconcilePaused().WithMessage("Reconciliation (including deletion) is paused via the pause annotation"))
		return true
	}
	if meta.WasDeleted(r.xr) {
		mark(r.xr, xpv2.Deleting(), xpv2.ReconcileSuccess())
		return true
	}
	return false
}

func (r *reconcile) event(severity, reason, format string, args ...any) {
	r.result.Events = append(r.result.Events, Event{Type: severity, Reason: reason, Message: fmt.Sprintf(format, args...)})
}

func (r *reconcile) definition(gk schema.GroupKind) *manifest.Definition {
	if r.Definitions == nil {
		return nil
	}
	return r.Definitions.Definition(gk)
}

// endpoint returns nil for a kind that nothing defines.
func (r *reconcile) endpoint(gvk schema.GroupVersionKind) (*apiserver.Endpoint, error) {
	if e, ok := r.endpoints[gvk]; ok || r.definition(gvk.GroupKind()) == nil {
		return e, nil
	}
	t, err := r.Definitions.Type(gvk)
	if err != nil {
		return nil, err
	}
	e, err := apiserver.NewEndpoint(t)
	if err != nil {
		return nil, err
	}
	r.endpoints[gvk] = e
	return e, nil
}
