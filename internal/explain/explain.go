// Package explain tells what a reconcile did and why, as text or as a graph.
// Nothing that an Explanation gives out holds secret data.
package explain

import (
	"context"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/compose"
	"github.com/function-patchwork/function-patchwork/internal/manifest"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/render"
)

// An Explanation is one reconcile, with what is known of its causes.
type Explanation struct {
	in     *render.Inputs
	result *render.Result
	err    error

	steps []*step
	// runs are those of all steps, in order.
	runs    []*run
	flows   *flows
	secrecy *secrecy
	// focus is nil unless the explanation is narrowed.
	focus *focus
}

// A step is one step of the pipeline, whether or not the reconcile got to it.
type step struct {
	manifest.Step

	// ran is nil for a step after one that failed.
	ran *render.StepRun
	// plan is nil for another function's step, and for an input that is refused.
	plan     *plan.Plan
	entries  map[string]*plan.Entry
	sections []*section
}

// A section is one entry's work on one resource, or a list of patches that belongs to no entry.
type section struct {
	place string
	// name is the resource's. It is empty for a list with no entry.
	name string
	// outcome is nil for such a list too, and for an entry that failed.
	outcome *compose.ResourceTrace
	runs    []*run
}

// A run is one run of one patch.
type run struct {
	*compose.PatchTrace

	step *step
	flow *flow
	// leaves counts the values that it wrote, and losses has those that did not last.
	leaves int
	losses []loss
}

// Run reconciles an XR once. A reconcile that fails is explained as far as it got, and Err says why it failed.
func Run(ctx context.Context, in *render.Inputs) *Explanation {
	e := &Explanation{in: in}
	e.result, e.err = render.Run(ctx, in)
	for i, declared := range in.Composition.Steps {
		s := &step{Step: declared, plan: render.PlanOf(declared), entries: map[string]*plan.Entry{}}
		if i < len(e.result.Steps) {
			s.ran = e.result.Steps[i]
		}
		if s.plan != nil {
			for j := range s.plan.Entries {
				s.entries[s.plan.Entries[j].Place] = &s.plan.Entries[j]
			}
		}
		s.divide()
		e.steps = append(e.steps, s)
	}
	e.flows = newFlows(e.steps)
	for _, s := range e.steps {
		for _, sec := range s.sections {
			for _, r := range sec.runs {
				r.flow = e.flows.of(r)
			}
			e.runs = append(e.runs, sec.runs...)
		}
	}
	e.findLosses()
	e.secrecy = newSecrecy(e)
	return e
}

// trace is never nil.
func (s *step) trace() *compose.Trace {
	if s.ran == nil || s.ran.Trace == nil {
		return &compose.Trace{}
	}
	return s.ran.Trace
}

// divide sorts the trace's patches under its resources. Both are in the order of the run.
func (s *step) divide() {
	patches := s.trace().Patches
	take := func(sec *section) {
		for len(patches) > 0 && patches[0].Resource == sec.name && listOf(patches[0]) == sec.place {
			sec.runs, patches = append(sec.runs, &run{PatchTrace: patches[0], step: s}), patches[1:]
		}
		if sec.outcome != nil || len(sec.runs) > 0 {
			s.sections = append(s.sections, sec)
		}
	}
	take(&section{place: "environment"})
	for _, t := range s.trace().Resources {
		take(&section{place: t.Place, name: t.Name, outcome: t})
	}
	for len(patches) > 0 {
		take(&section{place: listOf(patches[0]), name: patches[0].Resource})
	}
}

// listOf returns the place of the entry, or whatever else, that a patch ran for.
func listOf(p *compose.PatchTrace) string {
	place := p.Place
	if p.Via != "" {
		place = p.Via
	}
	owner, _, _ := strings.Cut(place, ".")
	return owner
}

// line returns the line of a place in a step's input.
func (e *Explanation) line(s *step, place ...string) int {
	return e.in.Composition.KeyAt(append([]string{s.InputPlace()}, place...)...).Line
}

// Steps returns the steps that the reconcile got to, with no requests, responses or traces.
func (e *Explanation) Steps() []*render.StepRun {
	steps := make([]*render.StepRun, len(e.result.Steps))
	for i, s := range e.result.Steps {
		steps[i] = &render.StepRun{Step: s.Step, Skipped: s.Skipped, Address: s.Address}
	}
	return steps
}
