package validate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// An order is where an entry is in the whole pipeline.
type order struct{ step, entry int }

func (o order) before(p order) bool { return o.step < p.step || o.step == p.step && o.entry < p.entry }

// A producer is the first entry with a base that has some name.
type producer struct {
	order

	entry *program.Entry
	typ   *objectType
}

// A resourceIndex has the resources that a pipeline can compose.
type resourceIndex struct {
	// single and loops have the producers without and with a forEach, by name.
	single, loops map[string]*producer
	// computed has those whose resourceName has expressions, in place of either.
	computed []*producer
	// firstUnknown is the first step that may compose any resource, if there is one.
	firstUnknown *order
	// lastPatched has the last entry with no base for each name, and lastPatchedAny the last that may patch any resource.
	lastPatched    map[string]order
	lastPatchedAny order
	// lastSelected has the last entry that selects each kind, and under "" the last of them all.
	lastSelected map[string]order
}

func newResourceIndex() resourceIndex {
	return resourceIndex{single: map[string]*producer{}, loops: map[string]*producer{}, lastPatched: map[string]order{}, lastSelected: map[string]order{}}
}

func (r *resourceIndex) add(s *step) {
	if s.composes {
		r.lastPatchedAny, r.firstUnknown = order{step: s.index}, cmp.Or(r.firstUnknown, &order{step: s.index})
	}
	if s.composes || s.program == nil {
		return
	}
	for i := range s.program.Entries {
		e, here := &s.program.Entries[i], order{s.index, i}
		producers := r.single
		if e.ForEach != nil && e.ResourceName == nil {
			producers = r.loops
		}
		name, fixed := fixedName(e)
		switch first := producers[name]; {
		case e.Select != nil && e.Select.Kind != "":
			r.lastSelected[e.Select.Kind], r.lastSelected[""] = here, here
		case e.Select != nil, !fixed && !e.Base.Exists():
			r.lastPatchedAny = here
		case !e.Base.Exists():
			r.lastPatched[name] = here
		case !fixed:
			r.computed = append(r.computed, &producer{here, e, s.typeOfEntry(e)})
		case first == nil:
			producers[name] = &producer{here, e, s.typeOfEntry(e)}
		case first.typ != s.typeOfEntry(e):
			first.typ = untypedResource
		}
	}
}

// fixedName returns an entry's resourceName, or else its name. It reports false if the resourceName has expressions.
func fixedName(e *program.Entry) (string, bool) {
	if e.ResourceName == nil {
		return e.Name, true
	}
	return e.ResourceName.Constant.Str(), e.ResourceName.Constant.Exists()
}

// producerOf returns the entry that composes a resource, or nil. If several may, the producer has no entry.
func (r *resourceIndex) producerOf(name string) *producer {
	if p := r.single[name]; p != nil {
		return p
	}
	candidates := slices.Clip(r.computed)
	for i, c := range name {
		if c == '-' && r.loops[name[:i]] != nil {
			candidates = append(candidates, r.loops[name[:i]])
		}
	}
	var found *producer
	for _, p := range candidates {
		if !p.entry.CouldName(name) {
			continue
		}
		// Either entry may give the name. The name of another function's resource may match by chance.
		if found != nil || r.firstUnknown != nil {
			return &producer{typ: untypedResource}
		}
		found = p
	}
	return found
}

func (r *resourceIndex) mayHave(name string) bool {
	return r.firstUnknown != nil || r.producerOf(name) != nil
}

func (r *resourceIndex) typeOf(name string) *objectType {
	if p := r.producerOf(name); p != nil {
		return p.typ
	}
	return untypedResource
}

// isPatchedAfter reports whether a later entry or function may patch an entry's resource.
func (r *resourceIndex) isPatchedAfter(s *step, e *program.Entry) bool {
	here := order{s.index, e.Index}
	if here.before(r.lastSelected[""]) && (here.before(r.lastSelected[e.Base.Field("kind").Str()]) || s.changesType(e.Patches)) {
		return true
	}
	if e.ResourceName != nil || e.ForEach != nil {
		for name, last := range r.lastPatched {
			if here.before(last) && e.CouldName(name) {
				return true
			}
		}
	}
	return here.before(r.lastPatchedAny) || here.before(r.lastPatched[e.Name])
}

// unknownResource returns a finding if nothing in the pipeline can compose a name.
func (s *step) unknownResource(name string) *diagnostic.Diagnostic {
	if s.resources.mayHave(name) || !s.spend((len(s.resources.single)+len(s.program.Entries))*valueCost) {
		return nil
	}
	suggestion := didYouMean(spelling.Nearest(name, slices.Sorted(maps.Keys(s.resources.single))))
	if s.resources.loops[name] != nil {
		suggestion = "that entry has a forEach, so its resources are named " + name + "-KEY"
	}
	if slices.ContainsFunc(s.program.Named(name), func(e *program.Entry) bool { return e.ResourceName != nil && e.Base.Exists() }) {
		suggestion = "that entry has a resourceName, which is the name to use here"
	}
	return finding(UnknownName, fmt.Sprintf("no step composes a resource named %.253q", name), suggestion)
}

func (sc *scope) checkDependency() {
	if len(sc.program.Named(sc.Name)) > 0 {
		return
	}
	if f := sc.unknownResource(sc.Name); f != nil {
		sc.report(sc.at(sc.Place), f.Code, f.Message+", so this one waits forever", cmp.Or(didYouMean(spelling.Nearest(sc.Name, sc.program.Names())), f.Label))
	}
}

// checkComposedEarlier warns of an entry with no base that has no resource to patch.
func (sc *scope) checkComposedEarlier() {
	e, here, unknown := sc.Entry, order{sc.index, sc.Entry.Index}, sc.resources.firstUnknown
	name, fixed := fixedName(e)
	if !fixed || e.Base.Exists() || e.Select != nil || e.ForEach != nil || unknown != nil && !here.before(*unknown) {
		return
	}
	if p := sc.resources.producerOf(name); p != nil && !here.before(p.order) {
		return
	}
	suggestion := "give it a base, or move it after what composes the resource"
	if f := sc.unknownResource(name); f != nil {
		suggestion = cmp.Or(f.Label, suggestion)
	}
	sc.add(sc.at(e.Place.Field("name")), certainIf(e.Condition == nil && len(sc.problems) == 0, finding(UnknownName,
		fmt.Sprintf("the entry has no base, and no earlier step or entry composes %.253q, so the step fails", name), suggestion)))
}
