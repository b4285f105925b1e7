// Package flow follows data through plans: what each part reads, where that goes, and which of it is secret.
package flow

import (
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/limit"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// What it costs to make a flow, and to resolve or look up an address.
const (
	flowCost    = 1000
	addressCost = 400
)

// An Address is a part of all the data that a pipeline sees: a location, for some the name of a resource, and then
// fields. It ends at a list, whose items move.
type Address = value.Path

// At returns the address of a path in a location, after the names that the location goes by.
func At(l plan.Location, path value.Path, names ...string) Address {
	field := plan.Field{In: l, Path: path}.InContext()
	end := slices.IndexFunc(field.Path, func(s value.Segment) bool { return s.Type != value.SegmentField })
	if end >= 0 {
		field.Path = field.Path[:end]
	}
	return slices.Concat(value.Fields(field.In.String()), value.Fields(names...), field.Path)
}

// A Flow is a node of a plan, at work on one resource or on the items of one loop.
type Flow struct {
	plan.Node
	// Step is the position of its plan among the graph's.
	Step int
	// Resource is the name of the resource or the loop, if it is in an entry.
	Resource string
	From     []Source
	// To is nil if it writes nothing.
	To Address
}

// A Source is an address that a flow reads, and the field of the plan that says so.
type Source struct {
	Address
	Field plan.Field
}

// A Key tells apart the uses of one node.
type Key struct {
	Step                 int
	Place, Via, Resource string
}

// A Graph has the flows of some plans. They include those that did not run this time, whose earlier results may still
// be in the XR or a resource.
type Graph struct {
	Flows []*Flow
	byKey map[Key]*Flow
	// groups has, by a resource's name, that name or the name of its loop. names has its keys in order.
	groups map[string]string
	names  []string
	loops  map[string]bool
	budget *limit.Budget
}

// New returns the graph of a pipeline, whose steps of other functions have no plan. It is told the names of the resources
// that exist, and which an entry with select patches. It fails only if the budget runs out.
func New(plans []*plan.Plan, existing []string, selected func(step int, e *plan.Entry) []string, budget *limit.Budget) (*Graph, error) {
	g := &Graph{byKey: map[Key]*Flow{}, groups: map[string]string{}, loops: map[string]bool{}, budget: budget}
	g.learnNames(plans, existing)
	for step, p := range plans {
		if p == nil {
			continue
		}
		var entry *plan.Entry
		var resources []string
		for node := range p.Nodes() {
			if resources == nil || node.Entry != entry {
				entry, resources = node.Entry, g.resourcesOf(step, node.Entry, selected)
			}
			for _, resource := range resources {
				g.add(&Flow{Node: node, Step: step, Resource: resource})
			}
			if err := budget.Spend(flowCost * (1 + len(resources))); err != nil {
				return nil, err
			}
		}
	}
	return g, nil
}

func (g *Graph) learnNames(plans []*plan.Plan, existing []string) {
	for _, p := range plans {
		for i := 0; p != nil && i < len(p.Entries); i++ {
			if e := &p.Entries[i]; e.ForEach != nil {
				g.loops[e.Name] = true
			} else if e.Base.Exists() {
				g.groups[e.Name] = e.Name
			}
		}
	}
	for _, name := range existing {
		g.groups[name] = g.Group(name)
	}
	for name := range g.groups {
		g.names = append(g.names, name)
	}
	slices.Sort(g.names)
}

func (g *Graph) resourcesOf(step int, e *plan.Entry, selected func(int, *plan.Entry) []string) []string {
	switch {
	case e == nil:
		return []string{""}
	case e.Select == nil:
		return []string{g.Group(e.Name)}
	}
	groups := []string{}
	for _, name := range selected(step, e) {
		groups = append(groups, g.Group(name))
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// Group returns the name that stands for a resource: its own, or that of the loop that makes it.
func (g *Graph) Group(name string) string {
	if group, ok := g.groups[name]; ok {
		return group
	}
	for i := len(name) - 1; i > 0 && !g.loops[name]; i-- {
		if name[i] == '-' && g.loops[name[:i]] {
			return name[:i]
		}
	}
	return name
}

// Resource returns the address of a path in a composed resource.
func (g *Graph) Resource(name string, path value.Path) Address {
	return At(plan.Resources, path, g.Group(name))
}

// Find returns a flow, or nil. The key may name a loop or one of its items.
func (g *Graph) Find(key Key) *Flow {
	key.Resource = g.Group(key.Resource)
	return g.byKey[key]
}

func (g *Graph) add(f *Flow) {
	if g.budget.Spend(addressCost*len(f.Reads)) != nil {
		return
	}
	for _, field := range f.Reads {
		for _, address := range g.resolve(field, f.Resource) {
			f.From = append(f.From, Source{address, field})
		}
	}
	if f.Writes.In != plan.Nowhere {
		f.To = g.resolve(f.Writes, f.Resource)[0]
	}
	g.Flows, g.byKey[Key{f.Step, f.Place, f.Via, f.Resource}] = append(g.Flows, f), f
}

// resolve returns the addresses that a field could stand for in the entry of a resource.
func (g *Graph) resolve(field plan.Field, self string) []Address {
	switch field.In {
	case plan.Resource:
		return []Address{At(plan.Resources, field.Path, self)}
	case plan.ResourceDetails:
		return []Address{At(plan.Secrets, field.Path, self)}
	case plan.Item:
		return []Address{At(plan.Item, field.Path, self)}
	case plan.Resources, plan.Secrets:
		if len(field.Path) > 0 {
			return []Address{At(field.In, field.Path[1:], g.Group(field.Path[0].Field))}
		}
		if field.Read.KeyPrefix != "" {
			return g.startingWith(field.Read.KeyPrefix, field.In)
		}
	default:
	}
	return []Address{At(field.In, field.Path)}
}

// startingWith returns the addresses of the resources whose names could start with a text.
func (g *Graph) startingWith(prefix string, in plan.Location) (addresses []Address) {
	if g.budget.Spend(addressCost*(len(g.names)+len(g.loops))/8) != nil {
		return nil
	}
	var groups []string
	for loop := range g.loops {
		if strings.HasPrefix(loop, prefix) || strings.HasPrefix(prefix, loop+"-") {
			groups = append(groups, loop)
		}
	}
	for _, name := range g.names {
		if strings.HasPrefix(name, prefix) {
			groups = append(groups, g.groups[name])
		}
	}
	slices.Sort(groups)
	for _, group := range slices.Compact(groups) {
		addresses = append(addresses, At(in, nil, group))
	}
	return addresses
}
