// Package flow follows data through programs: what each part reads, where that goes, and which of it is secret.
package flow

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// What it costs to make a flow, to resolve or look up an address, and to keep one segment of it.
const (
	flowCost    = 1000
	addressCost = 400
	segmentCost = 200
)

// An Address is a part of all the data that a pipeline sees: a location, for some the name of a resource, and then
// fields. It ends at a list, whose items move.
type Address = value.Path

// At returns the address of a path in a location, after the names that the location goes by.
func At(l program.Location, path value.Path, names ...string) Address {
	field := program.Field{In: l, Path: path}.InContext()
	end := slices.IndexFunc(field.Path, func(s value.Segment) bool { return s.Type != value.SegmentField })
	if end >= 0 {
		field.Path = field.Path[:end]
	}
	return slices.Concat(value.Path{{Type: value.SegmentIndex, Index: uint32(field.In)}}, value.Fields(names...), field.Path)
}

// LocationOf returns the location that an address is in, and the rest of the address.
func LocationOf(at Address) (program.Location, value.Path) {
	if environment := At(program.Environment, nil); at.HasPrefix(environment) {
		return program.Environment, at[len(environment):]
	}
	return program.Location(at[0].Index), at[1:]
}

// A Flow is a node of a program, at work on one resource or on the items of one loop.
type Flow struct {
	program.Node
	// Step is the position of its program among the graph's.
	Step int
	// Resource is the name of the resource or the loop, if it is in an entry.
	Resource string
	From     []Source
	// To is nil if it writes nothing.
	To Address
}

// A Source is an address that a flow reads, and the field of the program that says so.
type Source struct {
	Address
	Field program.Field
}

// A Key tells apart the uses of one node.
type Key struct {
	Step       int
	Place, Via program.Place
	Resource   string
}

// A Graph has the flows of some programs. They include those that did not run this time, whose earlier results may still
// be in the XR or a resource.
type Graph struct {
	Flows    []*Flow
	programs []*program.Program
	byKey    map[Key]*Flow
	// groups has, by a resource's name, that name or the name of its loop. names has its keys in order.
	groups map[string]string
	names  []string
	loops  map[string]bool
	// renaming has the entries with a resourceName.
	renaming []*program.Entry
	// definitions has the flows of loops and vars, by what they write.
	definitions value.Tree[[]*Flow]
	budget      *limit.Budget
}

// New returns the graph of a pipeline, whose steps of other functions have no program. It is told the names of the resources
// that exist, and which an entry with select or resourceName stands for. If the budget runs out, it lacks some flows.
func New(programs []*program.Program, existing []string, selected func(*program.Entry) []string, budget *limit.Budget) *Graph {
	g := &Graph{programs: programs, byKey: map[Key]*Flow{}, groups: map[string]string{}, loops: map[string]bool{}, budget: budget}
	g.learnNames(programs, existing, selected)
	for step, p := range programs {
		if p == nil {
			continue
		}
		var entry *program.Entry
		var resources []string
		for node := range p.Nodes() {
			if resources == nil || node.Entry != entry {
				entry, resources = node.Entry, g.resourcesOf(node.Entry, selected)
			}
			for _, resource := range resources {
				g.add(&Flow{Node: node, Step: step, Resource: resource})
			}
			if budget.Spend(flowCost*(1+len(resources))) != nil {
				return g
			}
		}
	}
	return g
}

func (g *Graph) learnNames(programs []*program.Program, existing []string, selected func(*program.Entry) []string) {
	for _, p := range programs {
		for i := 0; p != nil && i < len(p.Entries); i++ {
			e := &p.Entries[i]
			if e.ForEach != nil {
				g.loops[e.Name] = true
			} else if e.Base.Exists() {
				g.groups[e.Name] = e.Name
			}
			if e.ResourceName == nil {
				continue
			}
			g.renaming = append(g.renaming, e)
			for _, name := range selected(e) {
				if _, taken := g.groups[name]; !taken {
					g.groups[name] = e.Name
				}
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

func (g *Graph) resourcesOf(e *program.Entry, selected func(*program.Entry) []string) []string {
	switch {
	case e == nil:
		return []string{""}
	case e.Select == nil:
		return []string{g.Group(e.Name)}
	}
	groups := []string{}
	for _, name := range selected(e) {
		groups = append(groups, g.Group(name))
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// Group returns the name that stands for a resource: its own, or that of the entry that names it otherwise.
func (g *Graph) Group(name string) string {
	if group, ok := g.groups[name]; ok || name == "" {
		return group
	}
	for i := len(name) - 1; i > 0 && !g.loops[name]; i-- {
		if name[i] == '-' && g.loops[name[:i]] {
			return name[:i]
		}
	}
	for _, e := range g.renaming {
		if g.budget.Spend(addressCost/8) == nil && !g.loops[name] && e.CouldName(name) {
			return e.Name
		}
	}
	return name
}

// IsLoop reports whether a name is that of an entry with a forEach.
func (g *Graph) IsLoop(name string) bool { return g.loops[name] }

// Names returns the names of all resources and loops, in order.
func (g *Graph) Names() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(g.names), maps.Keys(g.loops)))))
}

// Resource returns the address of a path in a composed resource.
func (g *Graph) Resource(name string, path value.Path) Address {
	return At(program.Resources, path, g.Group(name))
}

// Definitions returns the flows of the loop or the vars that give a source its value, if it is an item or a variable.
func (g *Graph) Definitions(from Source) (flows []*Flow) {
	if covering, ok := g.definitions.Covering(from.Address); ok {
		flows = append(flows, covering...)
	}
	for path, below := range g.definitions.Below(from.Address).All() {
		if len(path) > 0 {
			flows = append(flows, below...)
		}
	}
	return flows
}

// Origins returns a flow's sources, with what loops and vars read in place of items and variables.
func (g *Graph) Origins(f *Flow) (origins []Source) {
	seen := map[*Flow]bool{f: true}
	for open := []*Flow{f}; len(open) > 0; open = open[1:] {
		for _, from := range open[0].From {
			if from.Field.In != program.Item && from.Field.In != program.Variables {
				origins = append(origins, from)
			}
			for _, definition := range g.Definitions(from) {
				if !seen[definition] {
					seen[definition], open = true, append(open, definition)
				}
			}
		}
	}
	return origins
}

// Find returns a flow, or nil. The key may name a loop or one of its items.
func (g *Graph) Find(key Key) *Flow {
	key.Resource = g.Group(key.Resource)
	return g.byKey[key]
}

func (g *Graph) add(f *Flow) {
	cost := segmentCost * len(f.Writes.Path)
	for _, field := range f.Reads {
		cost += addressCost + segmentCost*len(field.Path)
	}
	if g.budget.Spend(cost) != nil {
		return
	}
	for _, field := range f.Reads {
		for _, address := range g.resolve(field, f) {
			f.From = append(f.From, Source{address, field})
		}
	}
	if f.Writes.In != program.Nowhere {
		f.To = g.resolve(f.Writes, f)[0]
	}
	key := Key{f.Step, f.Place, f.Via, f.Resource}
	if computedKey := g.byKey[key]; computedKey != nil && f.Template != nil { // A key has the place of its value.
		computedKey.From = append(computedKey.From, f.From...)
		f.From = computedKey.From
	}
	g.Flows, g.byKey[key] = append(g.Flows, f), f
	if f.Role == program.RoleForEach || f.Role == program.RoleVariable {
		flows, _ := g.definitions.Below(f.To).Root()
		g.definitions.Put(f.To, append(flows, f))
	}
}

// resolve returns the addresses that a field could stand for in a flow.
func (g *Graph) resolve(field program.Field, f *Flow) []Address {
	self := f.Resource
	switch field.In {
	case program.Variables: // The input's go by no name, and an entry's by its own.
		step := strconv.Itoa(f.Step)
		switch {
		case f.Entry != nil && len(field.Path) == 0:
			return []Address{At(field.In, nil, step, ""), At(field.In, nil, step, self)}
		case f.Entry != nil && f.Entry.Vars.Var(field.Path[0].Field) != nil:
			return []Address{At(field.In, field.Path, step, self)}
		}
		return []Address{At(field.In, field.Path, step, "")}
	case program.Resource:
		return []Address{At(program.Resources, field.Path, self)}
	case program.ResourceDetails:
		return []Address{At(program.Secrets, field.Path, self)}
	case program.Item:
		if f.Entry != nil && f.Entry.ForEach != nil && f.Entry.ForEach.Matrix != nil && field.Path.HasPrefix(value.Fields("key")) {
			return []Address{At(program.Item, field.Path, self), At(program.Item, value.Fields("value"), self)} // The parts make the key.
		}
		return []Address{At(program.Item, field.Path, self)}
	case program.Resources, program.Secrets:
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
func (g *Graph) startingWith(prefix string, in program.Location) (addresses []Address) {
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
