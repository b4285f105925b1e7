package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// reasonNotRun marks the conditions of an XR whose outcome is unknown. Crossplane has no such reason.
const reasonNotRun xpv2.ConditionReason = "StepNotRun"

// Unknown returns why it is not known what a cluster would do, as a clause, or "" if it is known. A step that was not
// run could add, keep or ready any resource, and the pipeline could act on whatever a nested XR reports.
func (r *Result) Unknown() string {
	if gap, ok := errors.AsType[*state.Gap](r.Err); ok {
		return gap.Message
	}
	if s := r.notRun(); s != nil {
		return fmt.Sprintf("step %q was not run", s.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(r.observed)) {
		if u := r.observed[name]; r.Cluster.Follows(u) && (&composite.Unstructured{Unstructured: *u}).GetCondition(xpv2.TypeReady).Reason == reasonNotRun {
			return fmt.Sprintf("a step of the nested XR %q was not run", name)
		}
	}
	return ""
}

// notRun returns the first step that could not be run, of this XR or else of one above it, or nil.
func (r *Result) notRun() *StepRun {
	for _, s := range r.Steps {
		if s.Skipped() && !s.LeftOut {
			return s
		}
	}
	return r.Input.notRun
}

// WhyNotRun returns " because" and why a function's emulation does not run a step, or "" if the function has none.
func (r *Result) WhyNotRun(s *StepRun) string {
	if reason := r.Cluster.Functions.NotRunReason(s.Step); reason != "" {
		return " because " + reason
	}
	return ""
}

// unlessUnknown returns a condition as it is, or as Unknown if the outcome is.
func (r *reconcile) unlessUnknown(c xpv2.Condition) xpv2.Condition {
	why := r.Unknown()
	if why == "" {
		return c
	}
	message := "Unknown because " + why
	if c.Message != "" {
		message += ". " + c.Message
	}
	return xpv2.Condition{Type: c.Type, Status: corev1.ConditionUnknown, Reason: reasonNotRun, Message: message}
}
