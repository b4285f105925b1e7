package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// An access is a read or a write of the environment or the context.
type access struct {
	program.Field

	step  *step
	place program.Place
	patch *program.Patch
	// expression is the one that has the field's Read, if any.
	expression *program.Expression
	// runsFirst says that it comes before every patch of its step.
	runsFirst bool
	// loop is the entry that repeats it for several resources, if any.
	loop *program.Entry
	// mayHaveValue says of a read that something may have been written there before it.
	mayHaveValue bool
}

// A contextLog has a pipeline's accesses in the order in which they run.
type contextLog struct {
	reads, writes []access
	// written has the paths of the writes, from the root of the context.
	written value.Tree[struct{}]
	// unknownWrites says that something else may have written to the context by now.
	unknownWrites bool
}

func isInContext(f program.Field) bool { return f.In == program.Environment || f.In == program.Context }

func (sc *scope) access(f program.Field, place program.Place) access {
	a := access{Field: f, step: sc.step, place: place, patch: sc.Patch}
	if e := sc.Entry; e != nil && sc.Role != program.RoleForEach && (e.ForEach != nil || e.Select != nil) {
		a.loop = e
	}
	return a
}

func (sc *scope) logRead(f program.Field, place program.Place, e *program.Expression) {
	a := sc.access(f, place)
	a.expression, a.runsFirst = e, sc.Entry == nil && (sc.Role == program.RoleVariable || sc.Role == program.RoleValidation)
	a.mayHaveValue = len(f.Path) == 0 || sc.context.unknownWrites || len(sc.problems) > 0 || sc.context.written.Overlaps(f.InContext().Path)
	sc.context.reads = append(sc.context.reads, a)
}

func (sc *scope) logWrite() {
	if isInContext(sc.Writes) {
		a := sc.access(sc.Writes.InContext(), sc.Place)
		sc.context.written.Put(a.Path, struct{}{})
		sc.context.writes = append(sc.context.writes, a)
	}
}

// reportEarlyReads warns of each read that comes before the first write to its path.
func (p *pipeline) reportEarlyReads() {
	type site struct {
		step  *step
		place program.Place
		in    *program.Expression
		read  *expr.Read
	}
	seen := map[site]bool{}
	// A read in a patch set is reported only if even its last use is too early.
	for _, r := range slices.Backward(p.context.reads) {
		path, key := r.InContext().Path.PlainPrefix(), site{r.step, r.place, r.expression, r.Read}
		if seen[key] {
			continue
		}
		if seen[key] = true; r.mayHaveValue || !p.context.written.Overlaps(path) || !r.step.spend(10*len(p.context.writes)) {
			continue
		}
		w := p.context.writes[slices.IndexFunc(p.context.writes, func(w access) bool { return w.Path.PlainPrefix().Overlaps(path) })]
		// A patch may read its own target, to keep a value if there is one. An item sees the writes of those before it.
		if w.patch == r.patch || w.loop != nil && w.loop == r.loop {
			continue
		}
		at := r.step.at(r.place)
		if r.Read != nil {
			at = r.step.readAt(*r.Read, r.expression)
		}
		suggestion := "move that patch before this: nothing is kept from one reconcile to the next"
		if r.runsFirst {
			suggestion = "the input's vars and validations see only what earlier steps wrote"
		}
		p.report(at, ReadTooEarly,
			fmt.Sprintf("%.300s is read from the %s before the patch on line %d writes it, so it never has a value here", r.Path, r.In, w.step.keyAt(w.place).Line),
			suggestion)
	}
}

// onlyWriter returns the patch that writes a field of the environment or the context, or nil if anything else may.
func (s *step) onlyWriter(f program.Field) (only *program.Patch) {
	if !isInContext(f) || s.context.unknownWrites || !s.spend(10*len(s.context.writes)) {
		return nil
	}
	path := f.InContext().Path
	for _, w := range s.context.writes {
		if !w.Path.PlainPrefix().Overlaps(path.PlainPrefix()) {
			continue
		}
		if only != nil || !slices.Equal(w.Path, path) {
			return nil
		}
		only = w.patch
	}
	return only
}
