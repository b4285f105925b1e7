package validate

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A dataflow is a pipeline's graph, with the writers of the values that pass between its entries.
type dataflow struct {
	*flow.Graph
	*pipeline

	// budgetStep is the step whose budget the checks spend.
	budgetStep *step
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
	return f.In == program.XR && f.Path.HasPrefix(statusPath)
}

// newDataflow returns nil if nothing passes between entries, or if the graph is past the limit.
func (p *pipeline) newDataflow() *dataflow {
	first := slices.IndexFunc(p.steps, func(s *step) bool { return s.passesOn })
	if first < 0 {
		return nil
	}
	programs := make([]*program.Program, len(p.steps))
	for i, s := range p.steps {
		programs[i] = s.program
	}
	// An entry with select works on a resource of no name, so that its writes count.
	selected := func(e *program.Entry) []string {
		if e.Select != nil {
			return []string{""}
		}
		if name, fixed := fixedName(e); fixed {
			return []string{name}
		}
		return nil
	}
	d := &dataflow{Graph: flow.New(programs, nil, selected, &p.steps[first].budget), pipeline: p, budgetStep: p.steps[first]}
	d.position = make(map[*flow.Flow]int, len(d.Flows))
	for i, f := range d.Flows {
		if d.position[f] = i; f.Role == program.RolePatch && (isInContext(f.Writes) || isStatus(f.Writes)) {
			others, _ := d.writers.Below(f.To).Root()
			d.writers.Put(f.To, append(others, f))
		}
	}
	if !d.budgetStep.spend(0) {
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
	d.budgetStep.spend(len(flows) * valueCost / 10)
	// The context starts empty in each reconcile, in which only a loop runs a later patch first.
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

// hasComputedName reports whether a source is one such as resources['a-' + each.key].status.
func hasComputedName(from flow.Source) bool {
	r := from.Field.Read
	return r != nil && r.Variable == expr.Resources && r.PastKey != nil && len(r.Path) == 0
}

// pastKey returns a source with a computed name as if the name were constant, and any other as it is.
func (d *dataflow) pastKey(from flow.Source) flow.Source {
	if !hasComputedName(from) {
		return from
	}
	_, group := flow.LocationOf(from.Address)
	read := *from.Field.Read
	read.Path, read.Needs = slices.Concat(group, read.PastKey.Path[1:]), read.PastKey.Needs
	return d.sourceOf(&read)
}

// sourceOf returns the source of a read of one of the resources.
func (d *dataflow) sourceOf(r *expr.Read) flow.Source {
	return flow.Source{Address: d.Resource(r.Path[0].Field, r.Path[1:]), Field: program.Field{In: program.Resources, Path: r.Path, Read: r}}
}

// onlyExpression returns the expression that gives a node its whole value, if there is one.
func onlyExpression(n program.Node) *program.Expression {
	t := n.Template
	if n.Patch != nil {
		if t = n.Patch.Template; t == nil {
			return n.Patch.Expression
		}
	}
	if t != nil && t.Whole() != nil && !t.Whole().InKey {
		return t.Whole()
	}
	return nil
}

// producers returns the entries that have a base, by resource.
func (d *dataflow) producers() map[string][]*program.Entry {
	entries := map[string][]*program.Entry{}
	for _, f := range d.Flows {
		if f.Role == program.RoleBase {
			entries[f.Resource] = append(entries[f.Resource], f.Entry)
		}
	}
	return entries
}

// providersOf returns the variables or patches that give a flow the value at a source.
func (d *dataflow) providersOf(f *flow.Flow, from flow.Source) []*flow.Flow {
	switch {
	case from.Field.In == program.Variables:
		return d.Definitions(from)
	case isShared(from.Address):
		return d.writersOf(from.Address, f)
	}
	return nil
}

// asPresenceTest returns the source of 'key' in a as that of has(a.key), and any other as it is.
func (d *dataflow) asPresenceTest(from flow.Source) flow.Source {
	if from.Field.Read == nil || from.Field.Read.Tests == "" {
		return from
	}
	read, key := *from.Field.Read, from.Field.Read.Tests
	read.Path, read.Tests = child(read.Path, key), ""
	from.Field.Read, from.Field.Path = &read, child(from.Field.Path, key)
	if from.Address = child(from.Address, key); from.Field.In == program.Resources {
		from.Address = d.Resource(from.Field.Path[0].Field, from.Field.Path[1:])
	}
	return from
}
