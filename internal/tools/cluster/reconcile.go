package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// A reconcile is a Result in the making.
type reconcile struct {
	*Result

	server *apiserver.Server
	// xr is the XR as the pipeline observes it, and stored as it was before.
	xr     *composite.Unstructured
	stored *unstructured.Unstructured
	// existing are the resources of Input.refs.
	existing []*unstructured.Unstructured
}

// Reconcile runs an XR's pipeline once, as Crossplane does, and says what is to be written. It stores only the XR as
// the pipeline observes it, for steps to ask for. Settle stores the rest.
func (c *Cluster) Reconcile(ctx context.Context, xr *XR) *Result {
	ctx, cancel := c.Functions.WithTimeout(ctx)
	defer cancel()
	r := &reconcile{Result: &Result{Cluster: c, Composition: xr.Composition, Input: *xr}, server: c.server, existing: c.lookUp(xr.refs)}
	r.Gaps = slices.Clone(c.Gaps(xr))
	if r.Err = r.run(ctx); r.Err != nil {
		r.Output = Output{}
	}
	if step, message := r.Fatal(); step != nil {
		r.failed = &r.failedXR(fmt.Errorf("pipeline step %q returned a fatal result: %s", step.Name, message), r.Steps).Unstructured
	}
	return r.Result
}

func (r *reconcile) run(ctx context.Context) error {
	if r.Composition.Native && r.Cluster.start != nil {
		return &state.Gap{Message: fmt.Sprintf(`Composition %q is native; "patchwork migrate" converts it to a pipeline`, r.Composition.Name())}
	}
	if r.Composition.Native {
		return r.Composition.Errorf("spec.resources", `this is a native Composition, which has no pipeline; "patchwork migrate" converts it to one`)
	}
	if len(r.Composition.Steps) == 0 {
		return r.Composition.Errorf("spec.pipeline", "the Composition has no steps in spec.pipeline")
	}
	if err := r.admitXR(); err != nil {
		return err
	}
	if err := r.validateInput(ctx); err != nil {
		return err
	}
	setConditions(r.xr, xpv1.WatchCircuitClosed())
	if r.handlePausedOrDeleted() {
		r.XR, r.Written = &r.xr.Unstructured, &r.xr.Unstructured
		return nil
	}
	r.configureXR()
	if r.Cluster.start == nil {
		r.Cluster.Add(&r.xr.Unstructured)
	}

	observed, err := r.observe(ctx)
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
	if err := r.findRemovals(ctx); err != nil {
		return err
	}
	applied := r.appliedXR(desired)
	if err := r.validateWrites(ctx, applied); err != nil {
		return err
	}
	r.finishXR(applied, desired)
	if !r.StatusKept {
		r.ConnectionDetails = r.connectionDetails(observed, desired)
	}
	return nil
}

// handlePausedOrDeleted reports whether the XR is either, in which case no step runs.
func (r *reconcile) handlePausedOrDeleted() bool {
	if meta.IsPaused(r.xr) {
		r.event(corev1.EventTypeNormal, "ReconciliationPaused", "Reconciliation is paused via the pause annotation")
		setConditions(r.xr, xpv2.ReconcilePaused().WithMessage("Reconciliation (including deletion) is paused via the pause annotation"))
		return true
	}
	if meta.WasDeleted(r.xr) {
		setConditions(r.xr, xpv2.Deleting(), xpv2.ReconcileSuccess())
		return true
	}
	return false
}

func (r *reconcile) event(severity, reason, format string, args ...any) {
	r.Events = append(r.Events, Event{Type: severity, Reason: reason, Message: fmt.Sprintf(format, args...)})
}
