package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
)

// A need is a resource without which a flow has no value.
type need struct {
	resource string
	// reader and field are the flow and what it reads for that. A dependsOn has no field.
	reader *flow.Flow
	field  program.Field
	// writer is the patch that brings the value to the status or the context, if it comes that way.
	writer *flow.Flow
	// awaited says that the reader knows which resource it waits for. A patch does not hold back the one that it awaits.
	awaited bool
}

// A waitGraph has what each resource has to wait for before it is created.
type waitGraph struct {
	*dataflow

	needs map[*flow.Flow][]need
	edges map[string][]need
	// trail is the search's current path, and visits has each resource's position on it, or -1 once it is finished.
	trail  []need
	visits map[string]int
}

// checkWaits warns of resources that are held back until they exist, themselves or by way of others.
func (d *dataflow) checkWaits() {
	producers := d.producers()
	g := &waitGraph{dataflow: d, needs: map[*flow.Flow][]need{}, edges: map[string][]need{}, visits: map[string]int{}}
	ofStep := map[int][]need{}
	for _, f := range d.Flows {
		switch {
		case f.Entry == nil && f.Role == program.RoleCondition && f.Patch == nil:
			ofStep[f.Step] = g.needsOf(f)
		case f.Entry == nil || !f.Entry.Base.Exists() || len(producers[f.Resource]) != 1:
		case f.Role == program.RoleBase:
			g.edges[f.Resource] = append(g.edges[f.Resource], ofStep[f.Step]...)
		default:
			g.edges[f.Resource] = append(g.edges[f.Resource], g.holdsBackFor(f)...)
		}
	}
	for _, f := range d.Flows {
		if f.Role == program.RoleBase {
			g.visit(f.Resource)
		}
	}
}

// holdsBackFor returns the resources for which a flow is certain to hold back its own.
func (g *waitGraph) holdsBackFor(f *flow.Flow) []need {
	switch p := f.Patch; {
	case f.Role != program.RoleDependency && !slices.ContainsFunc(f.Reads, func(r program.Field) bool { return r.In != program.XR || isStatus(r) }):
		return nil
	case f.Role == program.RoleDependency && len(g.steps[f.Step].program.Named(f.Name)) > 0:
		return []need{{resource: g.Group(f.Name), reader: f}}
	case f.Role == program.RoleDependency:
		return g.needNamed(f.Name, need{reader: f})
	case f.Role == program.RoleTemplate, f.Role == program.RoleForEach, f.Role == program.RoleCondition && p == nil:
		return g.needsOf(f)
	case f.Role != program.RolePatch || p.To != program.Resource || p.Optional || p.Condition != nil || g.isInConditionalSet(f):
		return nil
	}
	needs := slices.Clone(g.needsOf(f))
	if len(needs) == 0 {
		return nil
	}
	own := g.Resource(f.Resource, nil)
	if slices.ContainsFunc(needs, func(n need) bool { return n.awaited && n.resource == f.Resource }) ||
		slices.ContainsFunc(g.Origins(f), func(from flow.Source) bool { return from.HasPrefix(own) }) {
		return nil
	}
	if f.Patch.ReadsFieldPaths() && !f.Patch.Required { // It is skipped, unless it reads a marked path.
		return slices.DeleteFunc(needs, func(n need) bool { return !n.awaited })
	}
	return needs
}

func (g *waitGraph) isInConditionalSet(f *flow.Flow) bool {
	return f.Via != "" && g.Find(flow.Key{Step: f.Step, Place: f.Via, Resource: f.Resource}).Patch.Condition != nil
}

// needsOf returns the resources without which a flow has no value. For values in a cycle, the list may be incomplete.
func (g *waitGraph) needsOf(f *flow.Flow) []need {
	needs, seen := g.needs[f]
	if seen {
		return needs
	}
	g.needs[f] = nil
	for _, from := range f.From {
		read := from.Field.Read
		// A default does not help a patch that cannot run because its resource does not exist.
		if read != nil && read.Conditional || f.Role == program.RolePatch && from.Field.In != program.Resource && hasDefault(f.Patch, from.Field) {
			continue
		}
		for _, n := range g.needsOfSource(f, from) {
			if g.budgetStep.spend(valueCost+10*len(needs)) && !slices.ContainsFunc(needs, func(m need) bool { return m.resource == n.resource && m.awaited == n.awaited }) {
				n.reader, n.field = f, from.Field
				needs = append(needs, n)
			}
		}
	}
	g.needs[f] = needs
	return needs
}

func (g *waitGraph) needsOfSource(f *flow.Flow, from flow.Source) (needs []need) {
	if hasComputedName(from) {
		return g.needPastKey(f, from)
	}
	read, needed := from.Field.Read, from.Field.Path
	if read != nil {
		needed = needed[:max(len(needed)-(len(read.Path)-read.Needs), 0)]
	}
	switch from.Field.In {
	case program.Resource:
		return []need{{resource: f.Resource, awaited: read != nil}}
	case program.Resources, program.Secrets:
		if len(needed) == 0 || read.Variable == expr.Desired {
			return nil
		}
		if read.Variable == expr.Items {
			return []need{{resource: needed[0].Field, awaited: true}}
		}
		return g.needNamed(needed[0].Field, need{awaited: true})
	case program.Variables:
		for _, definition := range g.Definitions(from) {
			needs = append(needs, g.needsOf(definition)...)
		}
		return needs
	default:
	}
	at := flow.At(from.Field.In, needed)
	if !isShared(at) || g.othersMayWrite(at, f) {
		return nil
	}
	writers := g.writersOf(at, f)
	if len(writers) != 1 {
		return nil
	}
	w := writers[0]
	// An empty optional writes nothing, and the reader needs a value.
	if e := onlyExpression(w.Node); e != nil && e.IsOptional() && w.Patch.Default == nil {
		if r, ok := e.OnlyRead(); ok && r.Variable == expr.Resources && len(r.Path) > 0 && r.Needs == 0 {
			return g.needNamed(r.Path[0].Field, need{writer: w})
		}
	}
	for _, n := range g.needsOf(w) {
		// The status has no marks, and a Required field path sets one only for expressions.
		marks := isInContext(w.Writes) && (n.awaited || w.Patch.Required && read != nil)
		needs = append(needs, need{resource: n.resource, writer: w, awaited: marks})
	}
	return needs
}

// needNamed returns a need for the entry that composes a name, if that is certain.
func (g *waitGraph) needNamed(name string, n need) []need {
	p := g.resources.producerOf(name)
	if p == nil || p.entry == nil {
		return nil
	}
	n.resource = g.Group(p.entry.Name)
	return []need{n}
}

// needPastKey returns the need of a read with a computed name, if only one entry can give that name.
func (g *waitGraph) needPastKey(f *flow.Flow, from flow.Source) []need {
	read := from.Field.Read
	isAmbiguous := g.resources.firstUnknown != nil || len(g.resources.computed) > 0 || !g.budgetStep.spend(10*len(f.From)) ||
		slices.ContainsFunc(f.From, func(other flow.Source) bool {
			return other.Field.Read == read && !slices.Equal(other.Address, from.Address)
		})
	if isAmbiguous || read.PastKey.Needs == 0 {
		return nil
	}
	return []need{{resource: g.pastKey(from).Field.Path[0].Field, awaited: true}}
}

func (g *waitGraph) visit(resource string) {
	if _, seen := g.visits[resource]; seen {
		return
	}
	g.visits[resource] = len(g.trail)
	for _, n := range g.edges[resource] {
		g.trail = append(g.trail, n)
		if start, seen := g.visits[n.resource]; seen && start >= 0 && g.budgetStep.spend(len(g.trail)*valueCost) {
			g.reportCycle(g.trail[start:])
		}
		g.visit(n.resource)
		g.trail = g.trail[:len(g.trail)-1]
	}
	g.visits[resource] = -1
}

// reportCycle reports the last read of a cycle, or else its last dependsOn.
func (g *waitGraph) reportCycle(cycle []need) {
	last := len(cycle) - 1
	for last > 0 && cycle[last].reader.Role == program.RoleDependency {
		last--
	}
	// The resource that waits at one point of the cycle is the one that is needed at the point before.
	n, before, names := cycle[last], (last+len(cycle)-1)%len(cycle), []string{}
	for _, next := range slices.Concat(cycle[before:], cycle[:before]) {
		names = append(names, next.resource)
	}
	f := finding(WaitsForever, fmt.Sprintf("%.253q is held back for a value that comes from itself, so it is never created", n.resource), "")
	if len(cycle) > 1 {
		f.Message = "these wait for each other in a cycle, so none is ever created: " + spelling.List(names)
	}
	switch n.reader.Role {
	case program.RolePatch:
		f.Label = "give the patch policy: {fromFieldPath: Optional}, which sets the field later"
	case program.RoleTemplate:
		f.Label = "set this field with a patch that has policy: {fromFieldPath: Optional}"
	default:
		f.Label = "use a value that exists before the resource does"
	}
	if n.writer != nil {
		f.Notes = []string{fmt.Sprintf("the value is written on line %d", g.lineOf(n.writer))}
	}
	g.add(g.sourceAt(n.reader, n.field), f)
}
