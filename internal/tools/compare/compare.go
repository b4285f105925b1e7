// Package compare sends another function the requests that this one gets, and finds where their answers differ.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// maxReconciles bounds a Composition that never settles.
const maxReconciles = 20

// A Stage says which composed resources a reconcile observes.
type Stage string

// The stages.
const (
	StageGiven   Stage = "with the given resources"
	StageStored  Stage = "with the resources that it has"
	StageNothing Stage = "with nothing composed yet"
	StageCreated Stage = "with what was composed"
	StageReady   Stage = "with what was composed, ready"
)

// The codes of a Report's notes.
const (
	// CodeWarning is this function's warning from a step that had a new difference, which it may explain.
	CodeWarning diagnostic.Code = "warning"
	// CodeBothFail is a step at which both functions fail. It ended the comparison.
	CodeBothFail diagnostic.Code = "both-fail"
	// CodeUnsettled says that the limit on reconciles ended it.
	CodeUnsettled diagnostic.Code = "unsettled"
	// CodeNotCompared lists the patches that never wrote a value.
	CodeNotCompared diagnostic.Code = "not-compared"
)

// A Report is what a comparison found. It holds no secret data.
type Report struct {
	// Stages has one for each reconcile.
	Stages []Stage
	// Differences are in the order of reconciles and steps. One that recurs is there once.
	Differences []Difference
	// Skipped warns of the steps of other functions that did not run.
	Skipped diagnostic.List
	// Unknown is a clause that says why the comparison cannot show that the functions agree, or empty if it can.
	Unknown string
	// Notes say what may explain a difference, and what was not compared.
	Notes diagnostic.List
}

// A comparison is the state of one Run.
type comparison struct {
	Report

	other cluster.FunctionRunner
	seen  map[identity]bool
	// result and secrets are those of the current reconcile.
	result  *cluster.Result
	secrets *redact.Secrets
	// wrote says of each patch that ran whether it ever wrote.
	wrote map[patchPlace]bool
}

type patchPlace struct {
	composition  *cluster.Composition
	input, patch program.Place
}

// errStepFailed ends a comparison at a step of this function that failed and has been compared.
var errStepFailed = errors.New("the step failed")

// Run reconciles the XR, and sends other each request that a step of this function gets. It does so once if the XR has
// composed resources. If not, it lets the cluster create them, makes them ready, and goes on until nothing changes. With
// an error the Report has what was found before it.
func Run(ctx context.Context, in *cluster.Cluster, xr *cluster.XR, other cluster.FunctionRunner) (*Report, error) {
	if steps := xr.Composition.Steps; len(steps) > 0 && !callsUs(xr.Composition) {
		return &Report{}, xr.Composition.Errorf("spec.pipeline", "no step calls this function or function-patch-and-transform, so there is nothing to compare")
	}
	c := newComparison(other)
	if err := c.run(ctx, in, xr); err != nil && !errors.Is(err, errStepFailed) {
		return &c.Report, c.secrets.Error(err)
	}
	c.Notes = append(c.Notes, uncomparedPatches(c.wrote, "; to compare them, use an XR and --observed-resources that have their sources")...)
	return &c.Report, nil
}

func callsUs(c *cluster.Composition) bool { return slices.ContainsFunc(c.Steps, (*cluster.Step).Ours) }

func newComparison(other cluster.FunctionRunner) *comparison {
	return &comparison{other: other, seen: map[identity]bool{}, wrote: map[patchPlace]bool{}}
}

func (c *comparison) run(ctx context.Context, in *cluster.Cluster, xr *cluster.XR) error {
	if len(in.Resources(xr)) > 0 {
		return c.compareAll(ctx, in.ReconcileAll(ctx, xr), StageGiven)
	}
	settle := func(stage Stage, limit int) (cluster.Changes, error) {
		return in.Settle(ctx, xr, limit, func(r *cluster.Result) error {
			if stage != StageNothing {
				in.MakeReady(xr) // For the next reconcile.
			}
			return c.compareAll(ctx, r, stage)
		})
	}
	for _, stage := range []Stage{StageNothing, StageCreated} {
		if _, err := settle(stage, 1); err != nil {
			return err
		}
	}
	changes, err := settle(StageReady, maxReconciles-len(c.Stages))
	if !changes.None() {
		c.note(diagnostic.Diagnostic{Code: CodeUnsettled, Severity: diagnostic.Warning, Message: fmt.Sprintf("the resources were still changing after %d reconciles", maxReconciles)})
	}
	return err
}

// compareAll compares a reconcile, and those of the nested XRs that followed it.
func (c *comparison) compareAll(ctx context.Context, result *cluster.Result, stage Stage) error {
	c.Stages, c.secrets = append(c.Stages, stage), redact.New(result)
	for _, r := range result.All() {
		if err := c.compareReconcile(ctx, r); err != nil {
			return err
		}
	}
	if result.Err == nil && len(result.Steps) == 0 {
		return errors.New("the XR is paused or being deleted, so no step runs and there is nothing to compare")
	}
	return result.Failure()
}

func (c *comparison) compareReconcile(ctx context.Context, result *cluster.Result) error {
	c.result, c.secrets, c.Skipped = result, c.secrets.For(result), union(c.Skipped, result.SkippedSteps())
	if why := unknown(result); why != "" && c.Unknown == "" {
		c.Unknown = c.secrets.Text(why)
	}
	failed, message := result.Fatal()
	for i, s := range result.Steps {
		if !s.Ours() || s.Response == nil {
			continue
		}
		theirs, err := c.callOther(ctx, s)
		if err != nil {
			return err
		}
		known := len(c.Differences)
		if c.compareStep(i, theirs.Response); len(c.Differences) > known {
			c.noteWarnings(s)
		}
		if s == failed {
			if cluster.Fatal(theirs.Response) != nil {
				c.Unknown = cmp.Or(c.Unknown, fmt.Sprintf("both functions fail step %q", s.Name))
				c.note(diagnostic.Diagnostic{
					Position: diagnostic.Of(result.Err)[0].Position, Code: CodeBothFail, Severity: diagnostic.Warning,
					Message: fmt.Sprintf("both functions fail step %q, so its resources were not compared: %s", s.Name, message),
				})
			}
			return errStepFailed
		}
		for t := range s.Trace.Patches() {
			p := patchPlace{result.Composition, s.InputPlace(), t.Patch.Place}
			c.wrote[p] = c.wrote[p] || !t.WasSkipped()
		}
	}
	return nil
}

// unknown returns why the requests of a reconcile, or their effect, may not be those of a cluster, or "".
func unknown(r *cluster.Result) string {
	for _, gap := range r.Needs() {
		if gap.Ref != nil || gap.Details { // The others are about where a response is applied.
			return gap.Message
		}
	}
	return r.Unknown()
}

// union adds the diagnostics that a list does not have yet.
func union(list, more diagnostic.List) diagnostic.List {
	for _, d := range more {
		if !slices.ContainsFunc(list, func(other *diagnostic.Diagnostic) bool { return other.Error() == d.Error() }) {
			list = append(list, d)
		}
	}
	return list
}

func (c *comparison) callOther(ctx context.Context, s *cluster.StepRun) (cluster.Call, error) {
	ctx, cancel := c.result.Cluster.Functions.WithTimeout(ctx)
	defer cancel()
	return c.other.RunFunction(ctx, s.Step, s.Request)
}

// note masks a note and adds it, unless it has that one.
func (c *comparison) note(d diagnostic.Diagnostic) {
	masked := c.secrets.Diagnostics(&d)[0]
	if !slices.ContainsFunc(c.Notes, func(other *diagnostic.Diagnostic) bool { return other.Message == masked.Message }) {
		c.Notes = append(c.Notes, masked)
	}
}

func (c *comparison) noteWarnings(s *cluster.StepRun) {
	for _, r := range s.Response.GetResults() {
		if r.GetSeverity() == fnv1.Severity_SEVERITY_WARNING {
			c.note(diagnostic.Diagnostic{Code: CodeWarning, Severity: diagnostic.Note, Message: "patchwork warned: " + r.GetMessage()})
		}
	}
}

// uncomparedPatches returns a note of the patches that never wrote, if there are any. It has only positions, so it needs
// no masking.
func uncomparedPatches(patches map[patchPlace]bool, advice string) diagnostic.List {
	const maxPatches = 5

	var positions []diagnostic.Position
	for p, wrote := range patches {
		if !wrote {
			positions = append(positions, p.composition.KeyAt(p.input, p.patch))
		}
	}
	slices.SortFunc(positions, diagnostic.Position.Compare)
	if positions = slices.Compact(positions); len(positions) == 0 {
		return nil
	}
	d := &diagnostic.Diagnostic{Code: CodeNotCompared, Severity: diagnostic.Note, Message: "these patches had nothing to write" + advice}
	for _, at := range positions[:min(len(positions), maxPatches)] {
		d.Notes = append(d.Notes, at.String())
	}
	if more := len(positions) - maxPatches; more > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("and %d more", more))
	}
	return diagnostic.List{d}
}
