package explain

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/expr"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A flow is a part of an input that reads data: what it reads, and where that goes. Flows come from the plans, so they
// include patches that did not run this time, whose earlier results may still be in the XR or a resource.
type flow struct {
	flowKey

	reads []read
	// to is what it writes. For a flow with a role it is what it decides on, or nil.
	to     spot
	toText string
	// role names a flow that writes nothing, such as "condition".
	role string
}

// A flowKey tells apart the uses of one patch. Its node is a resource's name, or for an item that of its forEach.
type flowKey struct {
	step             *step
	place, via, node string
}

// A read is a spot, and its path as the user would write it.
type read struct {
	spot spot
	text string
}

const roleForEach = "forEach"

type flows struct {
	all   []*flow
	byKey map[flowKey]*flow
	// nodes has the node of each resource that is known by name, and loops the names of forEach entries.
	nodes map[string]string
	loops map[string]bool
}

func newFlows(steps []*step) *flows {
	fs := &flows{byKey: map[flowKey]*flow{}, nodes: map[string]string{}, loops: map[string]bool{}}
	for _, s := range steps {
		fs.learnNames(s)
	}
	for _, s := range steps {
		if s.plan != nil {
			fs.addStep(s)
		}
	}
	return fs
}

func (fs *flows) learnNames(s *step) {
	for _, e := range s.entries {
		if e.ForEach != nil {
			fs.loops[e.Name] = true
		} else if e.Base.Exists() {
			fs.nodes[e.Name] = e.Name
		}
	}
	for _, sec := range s.sections {
		if e := s.entries[sec.place]; e != nil && e.ForEach != nil {
			fs.nodes[sec.name] = e.Name
		}
	}
	if s.ran != nil {
		for name := range s.ran.Last().Request.GetObserved().GetResources() {
			fs.nodes[name] = fs.node(name)
		}
	}
}

// node returns the name that stands for a resource: its own, or that of the forEach that makes it.
func (fs *flows) node(name string) string {
	if node, ok := fs.nodes[name]; ok {
		return node
	}
	for i := len(name) - 1; i > 0 && !fs.loops[name]; i-- {
		if name[i] == '-' && fs.loops[name[:i]] {
			return name[:i]
		}
	}
	return name
}

func (fs *flows) resource(name string) spot { return spot{rootResources, fs.node(name)} }

// of returns the flow of a run. One with none is taken to read everything.
func (fs *flows) of(r *run) *flow {
	key := flowKey{r.step, r.Place, r.Via, fs.node(r.Resource)}
	if f := fs.byKey[key]; f != nil {
		return f
	}
	return &flow{flowKey: key, reads: []read{{}}}
}

// A scope is where in a plan flows are being gathered.
type scope struct {
	*flows

	step      *step
	via, node string
	// each is what the entry's forEach reads.
	each []read
}

func (fs *flows) addStep(s *step) {
	top := scope{flows: fs, step: s}
	top.control("condition", nil, s.plan.Condition)
	for _, q := range s.plan.Requirements {
		top.control("selector", spot{rootRequired, q.Name}, q.MatchName, q.MatchLabels, q.Namespace)
	}
	top.patches(s.plan.Environment)

	selected := map[string][]string{}
	for _, sec := range s.sections {
		selected[sec.place] = append(selected[sec.place], fs.node(sec.name))
	}
	for i := range s.plan.Entries {
		e := &s.plan.Entries[i]
		nodes := selected[e.Place]
		if e.Select == nil {
			nodes = append(nodes, fs.node(e.Name))
		}
		slices.Sort(nodes)
		for _, node := range slices.Compact(nodes) {
			scope{flows: fs, step: s, node: node}.entry(e)
		}
	}

	if s.plan.Secret != nil {
		top.patches(s.plan.Secret.Patches)
	}
	for _, c := range s.plan.StatusConditions {
		top.control("status condition "+c.Type, spot{rootXR}, c.Status)
		if c.Message != nil {
			top.add(c.Message.Place, &flow{reads: top.reads(c.Message), to: spot{rootXR, "status", "conditions"}, toText: "status.conditions"})
		}
	}
}

func (sc scope) add(place string, f *flow) {
	f.flowKey = flowKey{sc.step, place, sc.via, sc.node}
	sc.all, sc.byKey[f.flowKey] = append(sc.all, f), f
}

// control adds expressions that decide something, and whose values are written nowhere.
func (sc scope) control(role string, on spot, expressions ...*plan.Expression) {
	for _, e := range expressions {
		if e != nil {
			sc.add(e.Place, &flow{reads: sc.reads(e), to: on, role: role})
		}
	}
}

func (sc scope) entry(e *plan.Entry) {
	self := sc.root(plan.Resource)
	if e.ForEach != nil {
		sc.each = sc.reads(e.ForEach.In)
		sc.add(e.Place+".forEach", &flow{reads: slices.Concat(sc.each, sc.reads(e.ForEach.Key)), to: self, role: roleForEach})
	}
	sc.control("condition", self, e.Condition)
	for i, name := range e.DependsOn {
		// It reads readiness alone, which stands at no field.
		ready := read{spot: append(sc.resource(name), "")}
		sc.add(fmt.Sprintf("%s.dependsOn[%d]", e.Place, i), &flow{reads: []read{ready}, to: self, role: "dependsOn"})
	}
	sc.patches(e.Patches)
	for _, c := range e.Checks {
		sc.control("readiness", self, c.Expression)
	}
	for _, d := range e.Details {
		reads := slices.Concat(sc.path(plan.Resource, d.Path), sc.reads(d.Expression), sc.transforms(d.Transforms))
		if d.Path == nil && d.Expression == nil {
			reads = append(reads, detailsOf(self))
		}
		sc.add(d.Place, &flow{reads: reads, to: spot{rootDetails}, toText: d.Name})
	}
}

func detailsOf(resource spot) read {
	return read{spot: slices.Concat(resource, spot{"connection details"})}
}

func (sc scope) patches(patches []plan.Patch) {
	for i := range patches {
		p := &patches[i]
		sc.control("condition", nil, p.Condition)
		if p.Set != nil {
			sc.add(p.Place, &flow{})
			inner := sc
			inner.via = p.Place
			inner.patches(p.Set.Patches)
			continue
		}
		reads := slices.Concat(sc.path(p.From, p.Source), sc.reads(p.Expression), sc.transforms(p.Transforms))
		if p.Combine != nil {
			for _, v := range p.Combine.Variables {
				reads = slices.Concat(reads, sc.path(p.From, v.Source), sc.transforms(v.Transforms))
			}
		}
		f := &flow{reads: reads, toText: p.Target.Text}
		if len(p.Target.Segments) > 0 {
			f.to = sc.root(p.To).at(p.Target.Segments)
		}
		sc.add(p.Place, f)
	}
}

func (sc scope) root(l plan.Location) spot {
	switch l {
	case plan.XR:
		return spot{rootXR}
	case plan.Resource:
		return spot{rootResources, sc.node}
	case plan.Environment:
		return environmentSpot
	case plan.SecretRef:
		return spot{rootSecretRef}
	default:
		return spot{rootContext}
	}
}

func (sc scope) path(from plan.Location, p *plan.Path) []read {
	if p == nil {
		return nil
	}
	return []read{{sc.root(from).at(p.Segments), p.Text}}
}

func (sc scope) transforms(transforms []plan.Transform) (reads []read) {
	for _, t := range transforms {
		reads = append(reads, sc.reads(t.Expression)...)
	}
	return reads
}

var locations = map[expr.Variable]plan.Location{
	expr.XR: plan.XR, expr.Self: plan.Resource, expr.Environment: plan.Environment, expr.Context: plan.Context,
}

func (sc scope) reads(e *plan.Expression) (reads []read) {
	if e == nil {
		return nil
	}
	for _, r := range e.Reads() {
		switch r.Variable {
		case expr.XR, expr.Self, expr.Environment, expr.Context:
			reads = append(reads, read{sc.root(locations[r.Variable]).at(r.Path), r.Path.String()})
		case expr.Resources, expr.Items, expr.Secrets:
			reads = append(reads, sc.resourceReads(r, e.Text()[r.Offset:])...)
		case expr.Required:
			reads = append(reads, read{spot: spot{rootRequired}.at(r.Path)})
		case expr.Each:
			reads = append(reads, sc.each...)
		case expr.Observed, expr.Desired:
			reads = append(reads, read{})
		default: // A transform's value is what its patch has read.
		}
	}
	return reads
}

// siblingItem is how one loop's item reads that of another.
var siblingItem = regexp.MustCompile(`^resources\[\s*["']([\w.-]+)["']\s*\+\s*each(?:\.\w+)+\s*\]`)

// resourceReads resolves a read of a variable that holds resources by name. The text starts at that variable.
func (sc scope) resourceReads(r expr.Read, text string) []read {
	if len(r.Path) > 0 && r.Path[0].Type == value.SegmentField {
		resource := sc.resource(r.Path[0].Field)
		if r.Variable == expr.Secrets {
			return []read{detailsOf(resource)}
		}
		return []read{{resource.at(r.Path[1:]), r.Path[1:].String()}}
	}
	match := siblingItem.FindStringSubmatch(text)
	if match == nil {
		return []read{{spot: spot{rootResources}}}
	}
	nodes := map[string]bool{}
	for name, node := range sc.nodes {
		if strings.HasPrefix(name, match[1]) {
			nodes[node] = true
		}
	}
	if loop := sc.flows.node(match[1]); sc.loops[loop] {
		nodes[loop] = true
	}
	var reads []read
	for _, node := range slices.Sorted(maps.Keys(nodes)) {
		reads = append(reads, read{spot: spot{rootResources, node}})
	}
	return reads
}
