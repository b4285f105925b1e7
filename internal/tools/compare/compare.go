// Package compare sends another function the requests that this one gets, and finds where their answers differ.
package compare

import (
	"context"
	"errors"
	"reflect"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// MaxReconciles bounds a Composition that never settles.
const MaxReconciles = 20

// A Function answers a request.
type Function func(context.Context, *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error)

// A Stage says which composed resources a reconcile observes.
type Stage string

// The stages.
const (
	StageGiven   Stage = "with the given resources"
	StageNothing Stage = "with nothing composed yet"
	StageCreated Stage = "with what was composed"
	StageReady   Stage = "with what was composed, ready"
)

// A Report is what a comparison found.
type Report struct {
	// Stages has one for each reconcile.
	Stages []Stage
	// Differences are in the order of reconciles and steps. One that recurs is there once.
	Differences []Difference
	// Warnings are this function's, from the steps that had a new difference, which they may explain.
	Warnings []string
	// Skipped are the steps of other functions that did not run.
	Skipped []*cluster.StepRun
	// Failure is this function's fatal result, if the other gave one too. It ended the comparison.
	Failure *cluster.FatalError
	// Unsettled says that MaxReconciles ended it.
	Unsettled bool
	// Idle are the patches that never wrote a value, so were not compared, in the order of their lines.
	Idle []diagnostic.Position
}

// A comparison is the state of one Run.
type comparison struct {
	Report

	other       Function
	composition *manifest.Composition
	seen        map[identity]bool
	// result and mask are those of the current reconcile.
	result *cluster.Result
	mask   *redact.Secrets
	// wrote says of each patch that ran whether it ever wrote.
	wrote map[patchPlace]bool
}

type patchPlace struct{ input, patch program.Place }

// Run reconciles the XR, and sends other each request that a step of this function gets. It does so once if there are
// observed resources. If not, it feeds what this function composed back as observed, then as ready, until nothing
// changes. With an error the Report has what was found before it.
func Run(ctx context.Context, in *cluster.Inputs, other Function) (*Report, error) {
	c := &comparison{other: other, composition: in.Composition, seen: map[identity]bool{}, wrote: map[patchPlace]bool{}}
	err := c.run(ctx, *in)
	for p, wrote := range c.wrote {
		if !wrote {
			c.Idle = append(c.Idle, in.Composition.KeyAt(p.input, p.patch))
		}
	}
	slices.SortFunc(c.Idle, diagnostic.Position.Compare)
	c.Idle = slices.Compact(c.Idle)
	return &c.Report, err
}

func (c *comparison) run(ctx context.Context, in cluster.Inputs) error {
	if len(c.composition.Steps) > 0 && !slices.ContainsFunc(c.composition.Steps, manifest.Step.Ours) {
		return c.composition.Errorf("spec.pipeline", "no step calls this function or function-patch-and-transform, so there is nothing to compare")
	}
	if len(in.Observed) > 0 {
		_, err := c.reconcile(ctx, &in, StageGiven)
		return err
	}
	for stage := StageNothing; len(c.Stages) < MaxReconciles; {
		result, err := c.reconcile(ctx, &in, stage)
		if result == nil {
			return err
		}
		next := StageReady
		if stage == StageNothing {
			next = StageCreated
		}
		observed := observe(result.Composed, next == StageReady)
		if stage == StageReady && reflect.DeepEqual(observed, in.Observed) && reflect.DeepEqual(result.XR, in.XR) {
			return nil
		}
		stage, in.XR, in.Observed = next, result.XR, observed
	}
	c.Unsettled = true
	return nil
}

// reconcile compares one reconcile. It returns no result if no other can follow.
func (c *comparison) reconcile(ctx context.Context, in *cluster.Inputs, stage Stage) (*cluster.Result, error) {
	result, runErr := cluster.Run(ctx, in)
	c.Stages, c.result, c.mask = append(c.Stages, stage), result, redact.Find(in, result)
	c.Skipped = slices.DeleteFunc(slices.Clone(result.Steps), func(s *cluster.StepRun) bool { return !s.Skipped })

	fatal, failed := errors.AsType[*cluster.FatalError](runErr)
	for i, s := range result.Steps {
		if !s.Ours() || len(s.Calls) == 0 {
			continue
		}
		theirs, err := c.other(ctx, s.Last().Request)
		if err != nil {
			return nil, err
		}
		known := len(c.Differences)
		if c.compareStep(s, theirs, i == len(c.composition.Steps)-1); len(c.Differences) > known {
			c.noteWarnings(s)
		}
		if failed && i == len(result.Steps)-1 {
			if cluster.Fatal(theirs) != nil {
				c.Failure = c.redacted(fatal)
			}
			return nil, nil
		}
		c.notePatches(s)
	}
	switch {
	case failed:
		return nil, c.redacted(fatal)
	case runErr != nil:
		return nil, runErr
	case len(result.Steps) == 0:
		return nil, errors.New("the XR is paused or being deleted, so no step runs and there is nothing to compare")
	}
	return result, nil
}

func (c *comparison) redacted(fatal *cluster.FatalError) *cluster.FatalError {
	return &cluster.FatalError{Position: fatal.Position, Step: fatal.Step, Message: c.mask.Text(fatal.Message)}
}

func (c *comparison) noteWarnings(s *cluster.StepRun) {
	for _, r := range s.Last().Response.GetResults() {
		if message := c.mask.Text(r.GetMessage()); r.GetSeverity() == fnv1.Severity_SEVERITY_WARNING && !slices.Contains(c.Warnings, message) {
			c.Warnings = append(c.Warnings, message)
		}
	}
}

func (c *comparison) notePatches(s *cluster.StepRun) {
	for t := range s.Trace.Patches() {
		p := patchPlace{s.InputPlace(), t.Patch.Place}
		c.wrote[p] = c.wrote[p] || !t.WasSkipped()
	}
}

// observe returns composed resources as the next reconcile finds them.
func observe(composed []cluster.Composed, ready bool) []*unstructured.Unstructured {
	var observed []*unstructured.Unstructured
	for _, c := range composed {
		u := c.Resource.DeepCopy()
		if ready {
			// This fails only on a status that is no object, which then stays as it was composed.
			_ = unstructured.SetNestedSlice(u.Object, []any{map[string]any{"type": "Ready", "status": "True"}}, "status", "conditions")
		}
		observed = append(observed, u)
	}
	return observed
}
