package cluster

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// Flows returns where data goes in the Composition, in the steps that the reconcile did not get to as well.
func (r *Result) Flows() *flow.Graph {
	if r.flows != nil {
		return r.flows
	}
	programs := make([]*program.Program, len(r.Composition.Steps))
	var names []string
	selected := map[*program.Entry][]string{}
	for i, step := range r.Composition.Steps {
		if i >= len(r.Steps) || r.Steps[i].Trace == nil {
			programs[i] = step.Program()
			continue
		}
		programs[i] = r.Steps[i].Trace.Program
		names = slices.AppendSeq(names, maps.Keys(r.Steps[i].Request.GetObserved().GetResources()))
		for _, section := range r.Steps[i].Trace.Sections {
			if section.Entry != nil {
				names, selected[section.Entry] = append(names, section.Resource), append(selected[section.Entry], section.Resource)
			}
		}
	}
	budget := limit.NewBudget(context.Background(), 0)
	r.flows = flow.New(programs, names, func(e *program.Entry) []string { return selected[e] }, &budget)
	return r.flows
}

// FlowOf returns the flow of a patch that ran in a step. It is nil if the Composition has too many flows to follow.
func (r *Result) FlowOf(step int, p *compose.PatchTrace) *flow.Flow {
	key := flow.Key{Step: step, Place: p.Patch.Place, Via: p.Via, Resource: p.Section.Resource}
	if e := p.Section.Entry; e != nil && e.ResourceName != nil { // Another entry may give the same name.
		key.Resource = e.Name
	}
	return r.Flows().Find(key)
}

// Patches iterates over the patches that ran in process, each with its flow.
func (r *Result) Patches() iter.Seq2[*flow.Flow, *compose.PatchTrace] {
	return func(yield func(*flow.Flow, *compose.PatchTrace) bool) {
		for i, step := range r.Steps {
			for p := range step.Trace.Patches() {
				if !yield(r.FlowOf(i, p), p) {
					return
				}
			}
		}
	}
}
