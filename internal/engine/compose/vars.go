package compose

import (
	"errors"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// vars has the values of the input's variables, or of an entry's for one resource, as far as they have been read.
type vars struct {
	// context and marks are what the variables see of the context, which patches may have changed since.
	context value.Value
	marks   *expr.Marks
	values  map[*program.Template]varValue
}

// A varValue is the value of a field of vars that stands alone. It is absent if the field is left out or unknown.
type varValue struct {
	value value.Value
	why   *unknown
	// learned is the run's count of the same name. An unknown holds only until that changes.
	learned int
}

// newVars returns the place for the values of some variables, which see the context as it is now.
func (s *scope) newVars(declared *program.Vars) *vars {
	if declared == nil {
		return nil
	}
	vs := &vars{values: map[*program.Template]varValue{}}
	if uses := declared.Uses(); uses.Has(expr.Environment) || uses.Has(expr.Context) {
		vs.context, vs.marks = s.context.Freeze(), new(expr.Marks)
		for path, mark := range s.marks.forExpressions.All() {
			s.charge(markCost * len(path))
			vs.marks.Put(path, mark)
		}
	}
	return vs
}

// varsFor evaluates as much of vars as an expression reads. An error becomes a mark, which is fatal only if the
// expression gets to it.
func (s *scope) varsFor(e *program.Expression) (all value.Value, marks *expr.Marks, err error) {
	all = s.arena.NewContainer(value.Object, 1)
	var ofEntry *program.Vars
	if s.locals != nil {
		ofEntry = s.entry.Vars
	}
	var set func(path value.Path, t *program.Template, isLocal bool)
	set = func(path value.Path, t *program.Template, isLocal bool) {
		var v varValue
		switch {
		case err != nil:
			return
		case t == nil:
		case t.Splits():
			err = s.arena.Set(&all, path, s.arena.NewContainer(value.Object, len(t.Members)))
			for _, m := range t.Members {
				set(append(path[:len(path):len(path)], value.Segment{Field: m.Key}), m.Value, isLocal)
			}
			return
		default:
			v, err = s.valueOfVar(t, isLocal)
		}
		s.charge(segmentCost * len(path))
		if v.why != nil {
			if marks == nil {
				marks = new(expr.Marks)
			}
			marks.Put(path, v.why)
		}
		// Nothing is in the way of these paths, as templates that split are objects.
		if v.value.Exists() {
			_ = s.arena.Set(&all, path, v.value)
		} else if parent, _ := s.arena.Slot(&all, path[:len(path)-1]); !parent.Exists() {
			*parent = s.arena.NewContainer(value.Object, 0)
		}
	}
	for read := range e.VarsReads() {
		program.VarsOf(read, s.program.Vars, ofEntry, set)
	}
	return all, marks, err
}

// valueOfVar evaluates a field of vars that stands alone. It fails only on a limit.
func (s *scope) valueOfVar(t *program.Template, isLocal bool) (varValue, error) {
	inner := scope{run: s.run, sees: s.globals}
	if isLocal {
		inner.entry, inner.res, inner.item, inner.locals, inner.sees = s.entry, s.res, s.item, s.locals, s.locals
	}
	v, ok := inner.sees.values[t]
	if ok && (v.why == nil || v.learned == s.learned) {
		return v, nil
	}
	s.charge(patchCost)
	rendered, why, err := inner.render(t)
	if failed, ok := errors.AsType[*failure](err); ok && !errors.Is(err, limit.ErrExceeded) {
		why, err = &unknown{failed: failed}, nil
	}
	if v = (varValue{why: why, learned: s.learned}); why == nil {
		v.value = rendered.Freeze()
	}
	inner.sees.values[t] = v
	return v, err
}
