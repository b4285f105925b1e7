package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	corev1 "k8s.io/api/core/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

const (
	reasonCompose = "ComposeResources"

	// maxCalls is how often Crossplane calls a step whose requirements keep changing.
	maxCalls = 6
)

// capabilities are those of Crossplane v2.4.
var capabilities = []fnv1.Capability{
	fnv1.Capability_CAPABILITY_CAPABILITIES,
	fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES,
	fnv1.Capability_CAPABILITY_CREDENTIALS,
	fnv1.Capability_CAPABILITY_CONDITIONS,
	fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS,
}

// runPipeline runs each step, and returns the last one's desired state.
func (r *reconcile) runPipeline(ctx context.Context, observed *fnv1.State) (*fnv1.State, error) {
	desired := &fnv1.State{}
	fnContext, err := structpb.NewStruct(r.Context)
	if err != nil {
		return nil, fmt.Errorf("cannot encode context: %w", err)
	}
	for _, step := range r.Composition.Steps {
		s := &StepRun{Step: step, Address: r.Functions[step.Function]}
		r.result.Steps = append(r.result.Steps, s)
		if s.Address == "" && !step.Ours() {
			s.Address = r.Targets[step.Function]
			if s.Skipped = s.Address == ""; s.Skipped {
				continue
			}
		}
		if err := r.runStep(ctx, s, &fnv1.RunFunctionRequest{Observed: observed, Desired: desired, Context: fnContext}); err != nil {
			return nil, r.Composition.Errorf(step.Place, "cannot run step %q: %v", step.Name, err)
		}
		if err := r.recordResults(s); err != nil {
			return nil, err
		}
		desired, fnContext = s.Last().Response.GetDesired(), s.Last().Response.GetContext()
	}
	if fnContext != nil {
		r.result.Context = object(fnContext)
	}
	return desired, nil
}

// runStep calls a step until it has all that it asks for.
func (r *reconcile) runStep(ctx context.Context, s *StepRun, first *fnv1.RunFunctionRequest) error {
	if err := r.prepare(first, s.Step); err != nil {
		return err
	}
	var asked *fnv1.Requirements
	for req := first; len(s.Calls) < maxCalls; {
		rsp, err := s.call(ctx, req)
		if err != nil {
			return err
		}
		s.Calls = append(s.Calls, Call{req, rsp})
		if Fatal(rsp) != nil || proto.Equal(rsp.GetRequirements(), asked) {
			return nil
		}
		asked = rsp.GetRequirements()

		next := proto.CloneOf(first)
		if err := r.answer(next, asked); err != nil {
			return err
		}
		if req == first && proto.Equal(next, first) {
			return nil // The step's own requirements had it all.
		}
		next.Context = rsp.GetContext()
		req = next
	}
	return errors.New("its requirements keep changing")
}

func (s *StepRun) call(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	if s.Address != "" {
		return Send(ctx, s.Address, req)
	}
	s.Trace = &compose.Trace{}
	return compose.RunMessage(ctx, req, compose.Options{Trace: s.Trace})
}

// prepare adds what a request takes from its step.
func (r *reconcile) prepare(req *fnv1.RunFunctionRequest, step manifest.Step) error {
	var err error
	if step.Input != nil {
		if req.Input, err = structpb.NewStruct(step.Input); err != nil {
			return fmt.Errorf("cannot encode input: %w", err)
		}
	}
	if req.Credentials, err = r.credentials(step); err != nil {
		return err
	}
	if err := r.answer(req, requirements(step)); err != nil {
		return err
	}
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(req)
	if err != nil {
		return fmt.Errorf("cannot encode request: %w", err)
	}
	req.Meta = &fnv1.RequestMeta{Tag: fmt.Sprintf("%x", sha256.Sum256(encoded)), Capabilities: capabilities}
	return nil
}

func (r *reconcile) credentials(step manifest.Step) (map[string]*fnv1.Credentials, error) {
	credentials := map[string]*fnv1.Credentials{}
	for _, c := range step.Credentials {
		if c.Source != xpv1.FunctionCredentialsSourceSecret || c.SecretRef == nil {
			continue
		}
		data, found, err := r.cluster.secret(c.SecretRef.Namespace, c.SecretRef.Name)
		if err != nil {
			return nil, err
		}
		if !found {
			return nil, fmt.Errorf("its credentials %q need the Secret %s/%s; give it with --function-credentials", c.Name, c.SecretRef.Namespace, c.SecretRef.Name)
		}
		credentials[c.Name] = &fnv1.Credentials{Source: &fnv1.Credentials_CredentialData{CredentialData: &fnv1.CredentialData{Data: data}}}
	}
	return credentials, nil
}

// requirements returns what the Composition asks for on a step's behalf.
func requirements(step manifest.Step) *fnv1.Requirements {
	asked := &fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{}, Schemas: map[string]*fnv1.SchemaSelector{}}
	for _, s := range step.Requirements.RequiredResources {
		selector := &fnv1.ResourceSelector{ApiVersion: s.APIVersion, Kind: s.Kind, Namespace: s.Namespace}
		if s.Name != nil {
			selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: *s.Name}
		} else {
			selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: s.MatchLabels}}
		}
		asked.Resources[s.RequirementName] = selector
	}
	for _, s := range step.Requirements.RequiredSchemas {
		asked.Schemas[s.RequirementName] = &fnv1.SchemaSelector{ApiVersion: s.APIVersion, Kind: s.Kind}
	}
	return asked
}

// answer adds to a request what was asked for. No schema is ever found.
func (r *reconcile) answer(req *fnv1.RunFunctionRequest, asked *fnv1.Requirements) error {
	var err error
	if req.RequiredResources, err = r.fetch(req.GetRequiredResources(), asked.GetResources()); err != nil {
		return err
	}
	if req.ExtraResources, err = r.fetch(nil, asked.GetExtraResources()); err != nil { //nolint:staticcheck // Older functions still use it.
		return err
	}
	schemas := map[string]*fnv1.Schema{}
	maps.Copy(schemas, req.GetRequiredSchemas())
	for name := range asked.GetSchemas() {
		schemas[name] = &fnv1.Schema{}
	}
	req.RequiredSchemas = schemas
	return nil
}

func (r *reconcile) fetch(have map[string]*fnv1.Resources, selectors map[string]*fnv1.ResourceSelector) (map[string]*fnv1.Resources, error) {
	answers := map[string]*fnv1.Resources{}
	maps.Copy(answers, have)
	for name, s := range selectors {
		var err error
		if answers[name], err = r.cluster.fetch(s); err != nil {
			return nil, err
		}
	}
	return answers, nil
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
	for _, result := range s.Last().Response.GetResults() {
		reason := cmp.Or(result.GetReason(), reasonCompose)
		switch result.GetSeverity() {
		case fnv1.Severity_SEVERITY_FATAL:
			return &FatalError{Position: r.failedAt(s), Step: s.Name, Message: result.GetMessage()}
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

func (r *reconcile) failedAt(s *StepRun) diagnostic.Position {
	switch {
	case s.Trace == nil || s.Trace.Failure == nil:
	case s.Trace.Failure.Patch != nil:
		return r.Composition.KeyAt(s.InputPlace(), s.Trace.Failure.Patch.Patch.Place)
	default:
		return r.Composition.KeyAt(s.InputPlace(), s.Trace.Failure.Place)
	}
	return r.Composition.KeyAt(s.Place)
}
