package validate

import (
	"iter"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A writer is a patch or a string of a template that gives a field of an entry's resource.
type writer struct {
	*scope

	// certain says that the field has a value whenever the resource is sent.
	certain bool
}

// logWriter adds the node to the writers of its entry's resource, if it is one.
func (sc *scope) logWriter(certain bool) {
	if sc.Entry == nil || sc.Writes.In != program.Resource {
		return
	}
	writers, path := &sc.entries[sc.Entry.Index].writers, sc.Writes.Path
	others, _ := writers.Below(path.PlainPrefix()).Root()
	writers.Put(path, append(others, writer{sc, certain && path.IsPlain()}))
}

// onlyExpression returns the expression that gives the node's value, if there is one.
func (sc *scope) onlyExpression() *program.Expression {
	if sc.Patch != nil {
		return sc.Patch.Expression
	}
	if e := sc.Template.Whole(); e != nil && !e.InKey {
		return e
	}
	return nil
}

// maySet reports whether an entry's base, template or patches may give its resource a field.
func (s *step) maySet(e *program.Entry, path value.Path) bool {
	v, _ := e.Base.Get(path)
	return v.Exists() || s.entries[e.Index].writers.Overlaps(path)
}

// leaves iterates over the scalars of a value, with their paths. It passes over the containers that enter refuses. A path
// is valid until the next one.
func leaves(v value.Value, enter func(value.Value) bool) iter.Seq2[value.Path, value.Value] {
	return func(yield func(value.Path, value.Value) bool) {
		var walk func(value.Path, value.Value) bool
		walk = func(path value.Path, v value.Value) bool {
			if !v.IsContainer() {
				return !v.Exists() || yield(path, v)
			}
			if !enter(v) {
				return true
			}
			for i, m := range v.Members() {
				if !walk(append(path, v.Step(i, m)), m.Value) {
					return false
				}
			}
			return true
		}
		walk(nil, v)
	}
}

// below returns the place of a part of the value at a place.
func below(place program.Place, path value.Path) program.Place {
	for _, s := range path {
		if s.Type == value.SegmentIndex {
			place = place.Item(int(s.Index))
		} else {
			place = place.Field(s.Field)
		}
	}
	return place
}

func child(path value.Path, fields ...string) value.Path {
	return slices.Concat(path, value.Fields(fields...))
}
