package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	corev1 "k8s.io/api/core/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

const (
	reasonCompose = "ComposeResources"

	// maxCalls is how often Crossplane calls a step whose requirements keep changing.
	maxCalls = 6
)

// runPipeline runs each step, and returns the last one's desired state.
func (r *reconcile) runPipeline(ctx context.Context, observed *fnv1.State) (*fnv1.State, error) {
	desired := &fnv1.State{}
	fnContext, err := structpb.NewStruct(r.Input.Context)
	if err != nil {
		return nil, fmt.Errorf("cannot encode context: %w", err)
	}
	for _, step := range r.Composition.Steps {
		s := &StepRun{Step: step, LeftOut: slices.Contains(r.Cluster.SkipSteps, step.Name)}
		if !s.LeftOut {
			s.Runner = r.Cluster.Functions.runner(step)
		}
		if r.Steps = append(r.Steps, s); s.Skipped() {
			continue
		}
		if err := r.runStep(ctx, s, &fnv1.RunFunctionRequest{Observed: observed, Desired: desired, Context: fnContext}); err != nil {
			if _, ok := errors.AsType[*state.Gap](err); ok {
				return nil, err
			}
			return nil, r.Composition.Errorf(step.Place, "cannot run step %q: %v", step.Name, err)
		}
		if err := r.recordResults(s); err != nil {
			return nil, err
		}
		desired, fnContext = s.Response.GetDesired(), s.Response.GetContext()
	}
	if fnContext != nil {
		r.Context = decodeObject(fnContext)
	}
	return desired, nil
}

// runStep calls a step until it has all that it asks for.
func (r *reconcile) runStep(ctx context.Context, s *StepRun, first *fnv1.RunFunctionRequest) (err error) {
	if _, err := s.input(); err != nil {
		return err
	}
	if first.Credentials, err = r.credentials(ctx, s.Step); err != nil {
		return err
	}
	if err := r.addRequired(ctx, first, requirements(s.Step)); err != nil {
		return err
	}
	req, asked := first, (*fnv1.Requirements)(nil)
	for range maxCalls {
		call, err := s.Runner.RunFunction(ctx, s.Step, req)
		if err != nil {
			return err
		}
		if s.Call = call; Fatal(s.Response) != nil || proto.Equal(s.Response.GetRequirements(), asked) {
			return nil
		}
		asked = s.Response.GetRequirements()

		next := shallowCopy(first)
		if err := r.addRequired(ctx, next, asked); err != nil {
			return err
		}
		if req == first && proto.Equal(next, first) {
			return nil // The step's own requirements had it all.
		}
		next.Context = s.Response.GetContext()
		req = next
	}
	return errors.New("its requirements keep changing")
}

// Fatal returns a response's first fatal result, or nil.
func Fatal(rsp *fnv1.RunFunctionResponse) *fnv1.Result {
	for _, result := range rsp.GetResults() {
		if result.GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
			return result
		}
	}
	return nil
}

// recordResults turns a step's results into events, up to a fatal one.
func (r *reconcile) recordResults(s *StepRun) error {
	for _, result := range s.Response.GetResults() {
		reason := cmp.Or(result.GetReason(), reasonCompose)
		switch result.GetSeverity() {
		case fnv1.Severity_SEVERITY_FATAL:
			return &diagnostic.Diagnostic{Position: r.failedAt(s), Code: CodeFatal, Message: fmt.Sprintf("step %q failed: %s", s.Name, result.GetMessage())}
		case fnv1.Severity_SEVERITY_NORMAL:
			r.event(corev1.EventTypeNormal, reason, "Pipeline step %q: %s", s.Name, result.GetMessage())
		case fnv1.Severity_SEVERITY_WARNING:
			r.event(corev1.EventTypeWarning, reason, "Pipeline step %q: %s", s.Name, result.GetMessage())
		default:
			r.event(corev1.EventTypeWarning, reason, "Pipeline step %q returned a result of unknown severity (assuming warning): %s", s.Name, result.GetMessage())
		}
	}
	return nil
}

// FailedInTemplate returns where a step failed, if that is in a string or a key of a template.
func (r *Result) FailedInTemplate(s *StepRun) (at diagnostic.Position, ok bool) {
	if s.Trace == nil || s.Trace.Failure == nil {
		return at, false
	}
	failure := s.Trace.Failure
	for node, t := range s.Strings() {
		if t.Place != failure.Place {
			continue
		}
		// A key has the place of its value, and comes first.
		if _, isKey := t.Source(); isKey || failure.Span.End == 0 {
			at = r.Composition.InInput(s.Step, t.Place)
		} else {
			at = r.Composition.SpanAt(failure.Span, s.InputPlace(), t.Place)
		}
		if node.Role == program.RoleTemplate && node.Entry.IsSecret { // No masking would know one line of a long string.
			at.Source = ""
		}
		return at, true
	}
	return at, false
}

// failedAt returns the expression of a template that failed, or else the patch, the part of the input or the step that did.
func (r *reconcile) failedAt(s *StepRun) diagnostic.Position {
	if at, ok := r.FailedInTemplate(s); ok {
		return at
	}
	switch {
	case s.Trace == nil || s.Trace.Failure == nil:
	case s.Trace.Failure.Patch != nil:
		return r.Composition.KeyAt(s.InputPlace(), s.Trace.Failure.Patch.Patch.Place)
	default:
		return r.Composition.KeyAt(s.InputPlace(), s.Trace.Failure.Place)
	}
	return r.Composition.KeyAt(s.Place)
}
