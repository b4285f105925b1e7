package compose

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// marks has the paths in the context that are not known, whatever they hold. The context has no live values to fall
// back on, so whatever reads such a path has to keep its own.
type marks struct {
	// forExpressions has them all. forPaths lacks those of Required field paths, where field paths go on reading what is
	// there, as in function-patch-and-transform.
	forExpressions, forPaths expr.Marks
}

func asUnknown(mark fmt.Stringer) *unknown { return mark.(*unknown) }

// marksIn returns the marks of the environment or the context.
func marksIn(all *expr.Marks, l program.Location) *expr.Marks {
	if _, whole := all.Root(); whole || l == program.Context {
		return all
	}
	return all.Child(program.EnvironmentPath[0])
}

func inContext(l program.Location, path value.Path) value.Path {
	return program.Field{In: l, Path: path}.InContext().Path
}

func (m *marks) put(path value.Path, why *unknown, forPaths bool) {
	if m.forExpressions.Put(path, why); forPaths {
		m.forPaths.Put(path, why)
	}
}

// clear takes the marks off a path that a patch has replaced.
func (m *marks) clear(l program.Location, path value.Path) {
	if !m.forExpressions.IsEmpty() {
		path = inContext(l, path)
		m.forExpressions.Delete(path)
		m.forPaths.Delete(path)
	}
}

// mark marks the patch's targets.
func (s scope) mark(why *unknown) error {
	p := s.patch
	var one [1]value.Path
	paths, err := s.dormantPaths(&one)
	if err != nil {
		return err
	}
	if len(paths) == 0 && !p.Target.Plain && p.Target.Err == nil { // There may be items by the time that it is known.
		paths = []value.Path{p.Target.Segments.PlainPrefix()}
	}
	for _, path := range paths {
		if err := s.budget.Spend(markCost * (1 + len(path))); err != nil {
			return s.failToWrite(err)
		}
		// A filter that matches nothing would add an item, and it is open where.
		for i := slices.IndexFunc(path, func(step value.Segment) bool { return step.Filter != nil }); i >= 0 && i < len(path); i++ {
			if item, _ := s.document().Get(path[:i+1]); path[i].Filter != nil && !item.Exists() {
				path = path[:i]
			}
		}
		if !s.yields(path) {
			s.marks.put(inContext(p.To, path), why, !why.required || !p.ReadsFieldPaths())
		}
	}
	return nil
}
