package explain

import (
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/compose"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A loss is a value that a patch wrote, and that did not last.
type loss struct {
	path value.Path
	// by is the place of the patch or base that overwrote it. It is the zero place if a merge left the target as it was.
	by place
}

// A place is a part of a step's input.
type place struct {
	step *step
	path string
}

// A ledger is a tree in the shape of a document, which says whose values stand in it.
type ledger struct {
	claims []claim
	below  map[ledgerKey]*ledger
}

type ledgerKey struct {
	field string
	index uint32
}

// A claim is a leaf of a value that a run wrote.
type claim struct {
	run   *run
	path  value.Path
	value value.Value
}

// findLosses plays the writes again, to see which of them later ones undo.
func (e *Explanation) findLosses() {
	var all ledger
	for _, s := range e.steps {
		for _, sec := range s.sections {
			if sec.outcome != nil && sec.outcome.FromBase {
				all.at(value.Fields(rootResources, sec.name)).clear(place{s, sec.place + ".base"})
			}
			for _, r := range sec.runs {
				for _, w := range r.Writes {
					all.at(documentOf(r)).at(w.Path).write(r, w)
				}
			}
		}
	}
}

func documentOf(r *run) value.Path {
	if r.To == plan.Resource {
		return value.Fields(rootResources, r.Resource)
	}
	return value.Fields(scope{}.root(r.To)...)
}

func (l *ledger) at(path value.Path) *ledger {
	for _, s := range path {
		key := ledgerKey{s.Field, s.Index}
		if l.below[key] == nil {
			if l.below == nil {
				l.below = map[ledgerKey]*ledger{}
			}
			l.below[key] = &ledger{}
		}
		l = l.below[key]
	}
	return l
}

func (l *ledger) clear(by place) {
	for _, c := range l.claims {
		c.run.losses = append(c.run.losses, loss{c.path, by})
	}
	for below := range maps.Values(l.below) {
		below.clear(by)
	}
	*l = ledger{}
}

// write records a write at this ledger's path.
func (l *ledger) write(r *run, w compose.Write) {
	if !r.Merged {
		l.clear(place{r.step, r.Place})
	}
	if !w.Value.IsEmpty() && (w.Value.Kind() == value.Object || w.Value.Kind() == value.List && !r.Merged) {
		for i, m := range w.Value.Members() {
			down := value.Fields(m.Key)
			if w.Value.Kind() == value.List {
				down[0] = value.Segment{Type: value.SegmentIndex, Index: uint32(i)}
			}
			result, _ := w.Result.Get(down) // A merge may have left a value of another type.
			l.at(down).write(r, compose.Write{Path: slices.Concat(w.Path, down), Value: m.Value, Result: result})
		}
		return
	}

	r.leaves++
	switch {
	case !r.Merged, w.Value.IsContainer() && w.Value.IsEmpty():
	case value.Equal(w.Value, w.Result):
		if len(l.claims) == 0 || !value.Equal(l.claims[len(l.claims)-1].value, w.Value) {
			l.clear(place{r.step, r.Place})
		}
	case !wasAppended(w):
		r.losses = append(r.losses, loss{path: w.Path})
		return
	}
	l.claims = append(l.claims, claim{r, w.Path, w.Value})
}

// wasAppended reports whether a merge left a list that has all of the value.
func wasAppended(w compose.Write) bool {
	items := []value.Member{{Value: w.Value}}
	if w.Value.Kind() == value.List {
		items = w.Value.Members()
	}
	if w.Result.Kind() != value.List {
		return false
	}
	have := map[string]bool{}
	for _, m := range w.Result.Members() {
		have[jsonOf(m.Value)] = true
	}
	return !slices.ContainsFunc(items, func(m value.Member) bool { return !have[jsonOf(m.Value)] })
}
