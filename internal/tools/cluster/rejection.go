package cluster

import (
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
)

// mistyped returns the name of the first resource whose rejection ends the reconcile, or "". Crossplane skips one
// that is only invalid. It applies in random order and tries again, so in both cases the others get applied.
func (r *Result) mistyped() string {
	for _, f := range r.Findings {
		if f.Code == CodeRefused && f.Resource != "" && f.Malformed {
			return f.Resource
		}
	}
	return ""
}

// synced returns the Synced condition of a reconcile that gets to its end.
func (r *reconcile) synced() xpv2.Condition {
	var unsynced []string
	refused := r.Refused()
	for _, c := range r.Composed {
		if refused[c.Name] {
			unsynced = append(unsynced, c.Name)
			r.event(corev1.EventTypeNormal, reasonCompose, "Composed resource %q is not yet valid", c.Name)
		}
	}
	if len(unsynced) == 0 {
		return r.unlessUnknown(xpv2.ReconcileSuccess())
	}
	return xpv2.ReconcileError(fmt.Errorf("Unsynced resources: %s", firstThree(unsynced))) //nolint:staticcheck // These are Crossplane's words.
}

// failedXR returns the XR after a reconcile that an error has ended. Of the functions' conditions, only those that
// these steps have set are still known.
func (r *reconcile) failedXR(cause error, steps []*StepRun) *composite.Unstructured {
	xr := r.xr.DeepCopy()
	setConditions(xr, xpv2.ReconcileError(fmt.Errorf("cannot compose resources: %w", cause)))
	var set []*fnv1.Condition
	for _, s := range steps {
		set = append(set, s.Response.GetConditions()...)
	}
	setFunctionConditions(xr, set)
	for _, c := range xr.GetConditions() {
		if !isSystemCondition(c.Type) && !slices.ContainsFunc(set, func(s *fnv1.Condition) bool { return s.GetType() == string(c.Type) }) {
			c.Status, c.Reason, c.Message = corev1.ConditionUnknown, "FatalError", "A fatal error occurred before the status of this condition could be determined."
			setConditions(xr, c)
		}
	}
	return xr
}

func isSystemCondition(t xpv2.ConditionType) bool {
	return xpv1.IsSystemConditionType(t) || t == "UpToDate" // Reserved since Crossplane v2.4.
}
