package validate

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster/companions"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// checkWhole runs the checks that need all of a pipeline's steps to have been walked.
func (p *pipeline) checkWhole(steps []*step) {
	// What is missing from an input that is rejected, or checked only in part, could make any of it right.
	if slices.ContainsFunc(steps, func(s *step) bool { return len(s.problems) > 0 || !s.spend(0) }) {
		return
	}
	for i, s := range steps {
		for j := range s.entries {
			if e := &s.program.Entries[j]; e.Base.Exists() {
				s.checkReadiness(e, steps[i+1:])
				s.checkRequiredFields(e, steps[i+1:])
				s.checkSelectors(e, steps)
			}
		}
	}
	if d := p.newDataflow(steps); d != nil {
		d.checkWaits()
		d.checkDeletions()
		d.checkUnwritten()
	}
}

// isFunction reports whether the step calls one of the functions that have a stand-in.
func (s *step) isFunction(name string) bool {
	f, _ := companions.Find(s.source.Function, "", s.source.Input)
	return f != nil && f.Name == name
}

// A dataflow is a pipeline's graph, with the writers of the values that pass between its entries.
type dataflow struct {
	*flow.Graph
	*pipeline

	steps []*step
	// payer is the step whose budget the checks spend.
	payer *step
	// writers has the flows that write to the XR's status or the context, by their addresses.
	writers value.Tree[[]*flow.Flow]
	// position has where each flow is in the order in which they run.
	position map[*flow.Flow]int
}

// passesOn reports whether a node may take a value from another entry, or wait for one.
func passesOn(n program.Node) bool {
	return slices.ContainsFunc(n.Reads, func(f program.Field) bool {
		return f.In == program.Resources || isInContext(f) || isStatus(f) || f.In == program.Resource && n.Role != program.RolePatch && n.Role != program.RoleDetail
	}) || n.Expression != nil && n.Expression.Uses().Has(expr.Desired)
}

func isStatus(f program.Field) bool {
	return f.In == program.XR && f.Path.HasPrefix(conditionsPath[:1])
}

// newDataflow returns nil if nothing passes between entries, or if the graph is past the limit.
func (p *pipeline) newDataflow(steps []*step) *dataflow {
	first := slices.IndexFunc(steps, func(s *step) bool { return s.passesOn })
	if first < 0 {
		return nil
	}
	programs := make([]*program.Program, len(steps))
	for i, s := range steps {
		programs[i] = s.program
	}
	// An entry with select works on a resource of no name, so that its writes count.
	selected := func(e *program.Entry) []string {
		if e.Select != nil {
			return []string{""}
		}
		return nil
	}
	d := &dataflow{Graph: flow.New(programs, nil, selected, &steps[first].budget), pipeline: p, steps: steps, payer: steps[first]}
	d.position = make(map[*flow.Flow]int, len(d.Flows))
	for i, f := range d.Flows {
		if d.position[f] = i; f.Role == program.RolePatch && (isInContext(f.Writes) || isStatus(f.Writes)) {
			others, _ := d.writers.Below(f.To).Root()
			d.writers.Put(f.To, append(others, f))
		}
	}
	if !d.payer.spend(0) {
		return nil
	}
	return d
}

// isShared reports whether an address is that of a field of the XR's status or of the context, but for those that others keep.
func isShared(at flow.Address) bool {
	switch in, path := flow.LocationOf(at); in {
	case program.XR:
		return len(path) > 1 && path[0].Field == "status" && !slices.Contains(crossplaneStatus, path[1].Field)
	case program.Environment, program.Context:
		return len(path) > 0
	default:
		return false
	}
}

var crossplaneStatus = []string{"claimConditionTypes", "conditions", "connectionDetails", "crossplane"}

// writersOf returns the flows that may give a reader some of the value at an address.
func (d *dataflow) writersOf(at flow.Address, reader *flow.Flow) (flows []*flow.Flow) {
	tree := &d.writers
	for _, segment := range at {
		above, _ := tree.Root()
		flows, tree = append(flows, above...), tree.Child(segment)
	}
	for _, below := range tree.All() {
		flows = append(flows, below...)
	}
	d.payer.spend(len(flows) * valueCost / 10)
	// The context is made anew in each reconcile, in which only a loop runs a later patch first.
	return slices.DeleteFunc(flows, func(w *flow.Flow) bool {
		return isInContext(w.Writes) && d.position[w] >= d.position[reader] && (w.Entry == nil || w.Entry != reader.Entry || w.Entry.ForEach == nil)
	})
}

// othersMayWrite reports whether something but the pipeline's own patches may give a reader a value at an address.
func (d *dataflow) othersMayWrite(at flow.Address, reader *flow.Flow) bool {
	in, path := flow.LocationOf(at)
	if in == program.XR {
		field, _ := follow(d.xr.root, path)
		return d.resources.firstUnknown != nil || field != nil && field.defaults != nil
	}
	_, _, native := d.doc.Find("spec.environment")
	return native || slices.ContainsFunc(d.steps[:reader.Step], func(s *step) bool { return s.writesContext })
}

// sourceExpressions returns those that give a flow its value, before any transform.
func sourceExpressions(f *flow.Flow) []*program.Expression {
	t, e := f.Template, f.Expression
	if f.Role == program.RolePatch {
		t, e = f.Patch.Template, f.Patch.Expression
	}
	if e != nil {
		return []*program.Expression{e}
	}
	return expressionsOf(t)
}

// sourceAt returns where a flow reads a field.
func (d *dataflow) sourceAt(f *flow.Flow, field program.Field) diagnostic.Position {
	s, p := d.steps[f.Step], f.Patch
	for _, e := range sourceExpressions(f) {
		for i := range e.Reads() {
			if &e.Reads()[i] == field.Read {
				return s.readAt(*field.Read, e)
			}
		}
	}
	switch {
	case f.Role != program.RolePatch || field.Read != nil:
		return s.at(f.Place)
	case p.Combine != nil:
		i := slices.IndexFunc(p.Combine.Variables, func(v program.Variable) bool { return slices.Equal(v.Source.Segments, field.Path) })
		return s.at(p.Place.Field("combine").Field("variables").Item(i).Field("fromFieldPath"))
	}
	return s.at(p.Place.Field("fromFieldPath"))
}

func (d *dataflow) lineOf(f *flow.Flow) int { return d.steps[f.Step].keyAt(f.Place).Line }

// hasDefault reports whether a patch has a default for one of its sources.
func hasDefault(p *program.Patch, source program.Field) bool {
	return p.Default != nil || p.Combine != nil && slices.ContainsFunc(p.Combine.Variables, func(v program.Variable) bool {
		return v.Default != nil && slices.Equal(v.Source.Segments, source.Path)
	})
}
