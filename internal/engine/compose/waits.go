package compose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
)

// maxWaitGroups bounds the reasons that the result about waiting lists.
const maxWaitGroups = 10

// wait reports that something is held back.
func (s scope) wait(place program.Place, text string, why *unknown) {
	if !why.ordinary {
		s.warnOf(CodeHeldBack, place, text, why)
		return
	}
	s.charge(resultCost)
	why.reported = true
	s.results.waits = append(s.results.waits, result{at: s.siteAt(place), why: why})
}

// reportWaits adds the one result that says which resources wait for which others. Waiting is ordinary, so it is a
// warning only if that may never end.
func (r *run) reportWaits() {
	if len(r.results.waits) == 0 {
		return
	}
	type group struct {
		names  []string
		reason string
		stuck  bool
	}
	var stuck, ordinary []*group
	groups, graph := map[string]*group{}, r.waitGraph()
	for _, w := range r.results.waits {
		if w.at.res != nil && w.at.res.heldBack != w.why {
			continue // A later entry has made it.
		}
		reason := r.explain(w.why)
		inCycle := slices.ContainsFunc(w.why.waitsFor, graph.leadsToCycle)
		if inCycle {
			reason += ", and the resources wait for each other in a cycle"
		}
		g := groups[reason]
		if g == nil {
			g = &group{reason: reason, stuck: inCycle || slices.ContainsFunc(w.why.reads, func(read missingRead) bool { return r.whyStuck(w.why, read) != "" })}
			if groups[reason] = g; g.stuck {
				stuck = append(stuck, g)
			} else {
				ordinary = append(ordinary, g)
			}
		}
		g.names = append(g.names, r.nameAt(w.at))
	}
	var parts []string
	for _, g := range slices.Concat(stuck, ordinary)[:min(len(groups), maxWaitGroups)] {
		names, verb := slices.Compact(g.names), "is"
		if len(names) > 1 {
			verb = "are"
		}
		parts = append(parts, fmt.Sprintf("%s %s held back because %s", spelling.List(names), verb, g.reason))
	}
	if more := len(groups) - len(parts); more > 0 {
		parts = append(parts, "others wait for "+spelling.Count(more, "more value"))
	}
	code := CodeHeldBack
	if len(stuck) > 0 { // It tells more than the resources' own reasons.
		code = CodeUnknown
	}
	if len(parts) > 0 {
		r.results.list = slices.Insert(r.results.list, 0, result{warning: len(stuck) > 0, code: code, text: strings.Join(parts, "; ")})
	}
}

// A waitGraph has what each resource or loop that is held back waits for.
type waitGraph struct {
	edges map[awaited][]awaited
	// cyclic has the answers of leadsToCycle, and true for a node that is being visited.
	cyclic map[awaited]bool
}

func (r *run) waitGraph() waitGraph {
	g := waitGraph{map[awaited][]awaited{}, map[awaited]bool{}}
	for name, why := range r.loops.unknown {
		g.edges[awaited{name, true}] = slices.Clip(why.waitsFor)
	}
	for _, res := range r.resources.all {
		if res.heldBack == nil {
			continue
		}
		node := awaited{Name: res.Name}
		g.edges[node] = res.heldBack.waitsFor
		if e := cmp.Or(res.maker, res.loop); e != nil {
			loop := awaited{e.Name, true}
			g.edges[loop] = append(g.edges[loop], node)
		}
	}
	return g
}

func (g waitGraph) leadsToCycle(from awaited) bool {
	if _, seen := g.cyclic[from]; !seen {
		g.cyclic[from] = true
		g.cyclic[from] = slices.ContainsFunc(g.edges[from], g.leadsToCycle)
	}
	return g.cyclic[from]
}
