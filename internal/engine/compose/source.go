package compose

import (
	"fmt"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// produce returns the value that the patch is to write, or else why it has none.
func (s *scope) produce() (v value.Value, absent absence, err error) {
	p := s.patch
	switch {
	case p.Source != nil:
		if v, absent, err = s.readSource(p.Source); err != nil {
			err = s.fail(p.Place, err)
		}
	case p.Expression != nil:
		v, absent, err = s.eval(p.Expression)
	case p.Template != nil:
		if v, absent.unknown, err = s.render(p.Template); absent.unknown != nil {
			v = value.Value{}
		}
	case p.Value != nil:
		v = s.arena.Adopt(*p.Value)
	default:
		v, absent, err = s.combine()
	}
	if err != nil || len(p.Transforms) == 0 && p.Default == nil && p.Expression == nil && s.tracer == nil {
		return v, absent, err
	}
	last := p.Expression
	if n := len(p.Transforms); n > 0 {
		last = p.Transforms[n-1].Expression
	}
	v, absent, failed := s.refine(v, absent, refinement{p.Default, p.Transforms, p.Required && last != nil, s.tracer.patchTrace()})
	if failed != nil {
		err = s.failOnValues(failed.place(p.Place), p.Place, failed.err)
	}
	return v, absent, err
}

// readSource reads one of the patch's field paths.
func (s *scope) readSource(path *program.Path) (value.Value, absence, error) {
	p, from := s.patch, s.context
	switch p.From {
	case program.XR:
		from = s.xr.observed
	case program.Resource:
		from = s.res.observed
	default:
		if mark, ok := marksIn(&s.marks.forPaths, p.From).Overlapping(path.Segments); ok && path.Err == nil {
			return value.Value{}, absence{unknown: s.unknownPath(path, asUnknown(mark))}, nil
		}
		if p.From == program.Environment {
			from = from.Field(program.EnvironmentKey)
		}
	}
	v, err := s.read(from, path, p.Required)
	return v, absence{source: path.Text}, err
}

// read follows a field path. With needsAll, a wildcard gives nothing unless each item has the rest of the path.
func (r *run) read(from value.Value, path *program.Path, needsAll bool) (v value.Value, err error) {
	cost := segmentCost * len(path.Segments)
	if !path.Plain {
		cost += from.ScanCost(path.Segments)
	}
	switch err = r.budget.Spend(cost); {
	case err != nil:
	case path.Err != nil:
		err = path.Err
	case needsAll && !path.Plain:
		v, err = from.GetAll(path.Segments)
	default:
		v, err = from.Get(path.Segments)
	}
	if err != nil {
		return value.Value{}, fmt.Errorf("cannot read %.300s: %w", path.Text, err)
	}
	return v, nil
}

func (s *scope) combine() (value.Value, absence, error) {
	p := s.patch
	var scratch [8]value.Value
	values := scratch[:0]
	// A missing variable is an answer only if no other is unknown.
	var missing *absence
	for i := range p.Combine.Variables {
		variable := &p.Combine.Variables[i]
		place := func() program.Place { return p.Place.Field("combine").Field("variables").Item(i) }
		s.charge(patchCost)
		v, absent, err := s.readSource(variable.Source)
		if missing != nil && absent.unknown == nil {
			continue
		}
		if err != nil {
			return v, absent, s.fail(place(), err)
		}
		v, absent, failed := s.refine(v, absent, refinement{variable.Default, variable.Transforms, variable.Printed, nil})
		switch {
		case failed != nil:
			return v, absent, s.failOnValues(failed.place(place()), p.Place, failed.err)
		case absent.unknown != nil, !v.Exists() && s.marks.forPaths.IsEmpty():
			return v, absent, nil
		case !v.Exists():
			missing = new(absent)
			continue
		}
		if err := s.chargeFor(v); err != nil {
			return v, absent, s.fail(place(), err)
		}
		values = append(values, v)
		if t := s.tracer.patchTrace(); t != nil {
			t.Variables = append(t.Variables, v.Freeze())
		}
	}
	if missing != nil {
		return value.Value{}, *missing, nil
	}
	v, err := p.Combine.Format.Print(values, &s.budget)
	if err != nil {
		err = s.failOnValues(p.Place.Field("combine").Field("string").Field("fmt"), p.Place, err)
	}
	return v, absence{}, err
}

// A refinement is what happens to a source's value before it is used.
type refinement struct {
	fallback   *value.Value
	transforms []program.Transform
	// rejectsNull makes a null result a missing source.
	rejectsNull bool
	trace       *PatchTrace
}

// A transformFailure is an error, which may quote a value, and the position of the transform that had it.
type transformFailure struct {
	index int
	err   error
}

func (f *transformFailure) place(in program.Place) program.Place {
	return in.Field("transforms").Item(f.index)
}

// refine transforms a source's value, which is absent for the given reason. The default stands in for that, unless it
// is a mark, and for a null that turns out to be a missing source.
func (s *scope) refine(v value.Value, absent absence, how refinement) (value.Value, absence, *transformFailure) {
	if v.Exists() {
		out, why, failed := s.transform(v, how)
		if out.Exists() || failed != nil || why.kind != nullValue {
			return out, why, failed
		}
		absent.kind = nullValue
	}
	if how.fallback == nil || absent.unknown != nil && (absent.unknown.marked || absent.unknown == s.doubt) {
		return value.Value{}, absent, nil
	}
	if how.trace != nil {
		how.trace.Defaulted = true
	}
	return s.transform(s.arena.Adopt(*how.fallback), how)
}

func (s *scope) transform(v value.Value, how refinement) (value.Value, absence, *transformFailure) {
	if how.trace != nil {
		how.trace.Input, how.trace.Transformed = v.Freeze(), nil
	}
	for i := range how.transforms {
		t := &how.transforms[i]
		if v.IsNil() && !t.TakesNull {
			return value.Value{}, absence{kind: nullValue}, nil
		}
		out, absent, err := s.runTransform(t, v)
		if err != nil {
			return value.Value{}, absent, &transformFailure{i, err}
		}
		if !out.Exists() {
			return out, absent, nil
		}
		if v = s.arena.Adopt(out); how.trace != nil {
			how.trace.Transformed = append(how.trace.Transformed, v.Freeze())
		}
	}
	if v.IsNil() && how.rejectsNull {
		return value.Value{}, absence{kind: nullValue}, nil
	}
	return v, absence{}, nil
}

func (s *scope) runTransform(t *program.Transform, in value.Value) (out value.Value, absent absence, err error) {
	if t.Expression != nil {
		return s.evalOn(t.Expression, in)
	}
	if err = s.chargeFor(in); err == nil {
		out, err = t.Run(in, &s.budget)
	}
	if err == nil {
		err = s.budget.Fits(out.Size())
	}
	return out, absence{}, err
}
