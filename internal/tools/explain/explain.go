// Package explain tells what a reconcile did and why, as text or as a graph. It writes no secret data.
package explain

import (
	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// An Explanation is one reconcile, with what is known of its causes.
type Explanation struct {
	result  *cluster.Result
	secrets *redact.Secrets
	flows   *flow.Graph

	// patches are those of all steps, in order.
	patches []*patch
	byTrace map[*compose.PatchTrace]*patch
	// focus is nil unless the explanation is narrowed.
	focus *focus
}

// A patch is one run of one patch, or of one string or key of a template.
type patch struct {
	*compose.PatchTrace
	step int
	// flow may be nil.
	flow *flow.Flow
	// leaves counts the values that it wrote, and losses has those that did not last.
	leaves int
	losses []loss
}

// New explains a reconcile. One that failed is explained as far as it got.
func New(result *cluster.Result, secrets *redact.Secrets) *Explanation {
	e := &Explanation{result: result, secrets: secrets, flows: result.Flows(), byTrace: map[*compose.PatchTrace]*patch{}}
	for i, step := range result.Steps {
		for trace := range step.Trace.Patches() {
			p := &patch{PatchTrace: trace, step: i, flow: result.FlowOf(i, trace)}
			e.patches, e.byTrace[trace] = append(e.patches, p), p
		}
	}
	e.findOverwrites()
	return e
}

// Failure returns the reconcile's error with no secret in it, at the very transform or expression that failed.
func (e *Explanation) Failure() error {
	if step, _ := e.result.Fatal(); step != nil && step.Trace != nil && step.Trace.Failure != nil {
		d := *diagnostic.Of(e.result.Err)[0]
		if _, exact := e.result.FailedInTemplate(step); !exact {
			d.Position = e.result.Composition.InInput(step.Step, step.Trace.Failure.Place)
		}
		return e.secrets.Error(&d)
	}
	return e.secrets.Error(e.result.Err)
}

func (e *Explanation) failed() bool { return e.result.Err != nil }

// sections returns those of a step that ran in process.
func (e *Explanation) sections(step int) []*compose.Section {
	if step >= len(e.result.Steps) {
		return nil
	}
	return e.result.Steps[step].Sections()
}

// line returns the line of a place in a step's input, or of a path below it.
func (e *Explanation) line(step int, place program.Place, below ...value.Segment) int {
	return e.result.Composition.InInput(e.result.Composition.Steps[step], place, below...).Line
}
