package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// An access is a read or a write of the environment or the context.
type access struct {
	step  *step
	place program.Place
	// offset is where a read stands in its expression, or -1 if it is a field path.
	offset   int
	location program.Location
	path     value.Path
	// after is how many writes come before a read, and unaided says that no other function can have.
	after   int
	unaided bool
}

// inContext returns the path from the root of the context, which holds the environment.
func (a access) inContext() value.Path {
	if a.location == program.Environment {
		return slices.Concat(value.Fields(program.EnvironmentKey), a.path)
	}
	return a.path
}

// A flow is a pipeline's accesses in the order in which they run.
type flow struct {
	reads, writes []access
	// written has the number of the first write to each path.
	written pathSet
	// open says that something else may have filled the context by now.
	open bool
}

func (f *flow) read(a access) {
	a.after, a.unaided = len(f.writes), !f.open && len(a.step.faulty) == 0
	f.reads = append(f.reads, a)
}

// write notes a patch's write, if it is to the context. Its own reads begin at a number.
func (f *flow) write(s *step, p *program.Patch, ownReads int) {
	if p.To != program.Environment && p.To != program.Context || len(p.Target.Segments) == 0 {
		return
	}
	a := access{step: s, place: p.Place, location: p.To, path: p.Target.Segments}
	f.written.add(a.inContext(), len(f.writes))
	f.writes = append(f.writes, a)
	// A patch may read what it writes, to keep a value if there is one.
	for i := ownReads; i < len(f.reads); i++ {
		f.reads[i].after++
	}
}

// noteLoopWrites notes an entry's writes before its reads, as each of its resources sees those for the ones before.
func (s *step) noteLoopWrites(patches []program.Patch) {
	for i := range patches {
		if p := &patches[i]; p.Set == nil {
			s.flow.write(s, p, len(s.flow.reads))
		} else if s.afford(len(p.Set.Patches) * patchCost / 2) {
			s.noteLoopWrites(p.Set.Patches)
		}
	}
}

// earlyReads warns of each read whose first write comes after it. A patch in a set has to be early wherever it is used.
func (p *pipeline) earlyReads() {
	type site struct {
		step   *step
		place  program.Place
		offset int
	}
	served := map[site]bool{}
	for _, r := range p.flow.reads {
		if first, ok := p.flow.written.overlapping(r.inContext()); !ok || first < r.after || !r.unaided || len(r.path) == 0 {
			served[site{r.step, r.place, r.offset}] = true
		}
	}
	for _, r := range p.flow.reads {
		if served[site{r.step, r.place, r.offset}] {
			continue
		}
		served[site{r.step, r.place, r.offset}] = true
		first, _ := p.flow.written.overlapping(r.inContext())
		write := p.flow.writes[first]
		f := Finding{
			Position: r.step.at(r.place), Rule: ReadTooEarly,
			Message: fmt.Sprintf("%.300s is read from the %s before the patch on line %d writes it, so it never has a value here",
				r.path, r.location, write.step.keyAt(write.place).Line),
			Suggestion: "move that patch before this: nothing is kept from one reconcile to the next",
		}
		if r.offset >= 0 {
			f.Position = r.step.within(r.place, func(string) int { return r.offset })
		}
		p.add(f)
	}
}
