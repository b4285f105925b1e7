package compose

import (
	"cmp"
	"fmt"

	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// What a transform costs by itself, and for a byte of text and of a container.
const (
	transformCost     = 200
	textByteCost      = 4
	containerByteCost = 30
)

// readable returns what a location holds for patches to read.
func (r *run) readable(l plan.Location) value.Value {
	switch l {
	case plan.XR:
		return r.xr
	case plan.Resource:
		return r.res.observed
	case plan.Environment:
		return r.context.Field(EnvironmentKey)
	default:
		return r.context
	}
}

func (r *run) read(from value.Value, path *plan.Path) (value.Value, error) {
	var v value.Value
	cost := segmentCost * len(path.Segments)
	if !path.Plain {
		cost += from.ScanCost(path.Segments)
	}
	err := r.budget.Spend(cost)
	if err == nil {
		v, err = path.Read(from)
	}
	if err != nil {
		return value.Value{}, fmt.Errorf("cannot read %.300s: %w", path.Text, err)
	}
	return v, nil
}

// readSource reads a patch's field, and says what it means if that has no value.
func (r *run) readSource(from plan.Location, path *plan.Path) (value.Value, gap, error) {
	v, err := r.read(r.readable(from), path)
	if !v.Exists() && r.unknown.Exists() && r.isUnknown(from, path.Segments) {
		return v, gap{kind: unknownValue, detail: brief(path.Text) + " comes from an expression that is not known yet"}, err
	}
	return v, gap{detail: path.Text}, err
}

// produce returns the value that a patch is to write, or else why it has none.
func (r *run) produce(p *plan.Patch) (v value.Value, lack gap, err error) {
	switch {
	case p.Source != nil:
		if v, lack, err = r.readSource(p.From, p.Source); err != nil {
			err = r.fail(p.Place, err)
		}
	case p.Expression != nil:
		v, lack, err = r.evalSource(p.Expression)
	case p.Value != nil:
		v = r.arena.Adopt(*p.Value)
	default:
		v, lack, err = r.combine(p)
	}
	if err != nil {
		return v, lack, err
	}
	if len(p.Transforms) == 0 && p.Default == nil && r.patchTrace == nil {
		return v, lack, nil
	}
	v, lack, failure := r.refine(v, lack, refinement{fallback: p.Default, transforms: p.Transforms, trace: r.patchTrace})
	if failure != nil {
		err = r.failTransform(p.Place, failure, r.patchReadsSecret(p))
	}
	return v, lack, err
}

func (r *run) combine(p *plan.Patch) (value.Value, gap, error) {
	var scratch [8]value.Value
	values := scratch[:0]
	for i := range p.Combine.Variables {
		variable := &p.Combine.Variables[i]
		place := func() string { return fmt.Sprintf("%s.combine.variables[%d]", p.Place, i) }
		v, lack, err := r.readSource(p.From, variable.Source)
		if err = cmp.Or(err, r.budget.Spend(patchCost)); err != nil {
			return v, gap{}, r.fail(place(), err)
		}
		v, lack, failure := r.refine(v, lack, refinement{variable.Default, variable.Transforms, variable.Printed, nil})
		if failure != nil {
			return v, lack, r.failTransform(place(), failure, r.patchReadsSecret(p))
		}
		if !v.Exists() {
			return v, lack, nil
		}
		if err := r.chargeFor(v); err != nil {
			return v, lack, r.fail(place(), err)
		}
		if values = append(values, v); r.patchTrace != nil {
			r.patchTrace.Variables = append(r.patchTrace.Variables, v.Freeze())
		}
	}
	v, err := p.Combine.Format.Print(values, &r.budget)
	if err != nil {
		err = r.fail(p.Place+".combine.string.fmt", concealIf(r.patchReadsSecret(p), err))
	}
	return v, gap{}, err
}

// A refinement is what happens to a source's value before it is used.
type refinement struct {
	fallback   *value.Value
	transforms []plan.Transform
	// refusesNull makes a null result a missing source.
	refusesNull bool
	trace       *PatchTrace
}

// A transformFailure is an error, which may quote a value, and the position of the transform that had it.
type transformFailure struct {
	index int
	err   error
}

func (r *run) failTransform(place string, failure *transformFailure, secret bool) error {
	return r.fail(fmt.Sprintf("%s.transforms[%d]", place, failure.index), concealIf(secret, failure.err))
}

// refine transforms a source's value, which is absent for the given reason. The default stands in for that, and for a
// null that turns out to be a missing source.
func (r *run) refine(v value.Value, lack gap, how refinement) (value.Value, gap, *transformFailure) {
	if v.Exists() {
		out, why, failure := r.transform(v, how)
		if out.Exists() || failure != nil || why.kind != nullValue {
			return out, why, failure
		}
		lack.kind = nullValue
	}
	if how.fallback == nil {
		return value.Value{}, lack, nil
	}
	if how.trace != nil {
		how.trace.Defaulted = true
	}
	return r.transform(r.arena.Adopt(*how.fallback), how)
}

func (r *run) transform(v value.Value, how refinement) (value.Value, gap, *transformFailure) {
	if how.trace != nil {
		how.trace.Input, how.trace.Transforms = v.Freeze(), nil
	}
	for i := range how.transforms {
		t := &how.transforms[i]
		if v.IsNil() && !t.TakesNull {
			return value.Value{}, gap{kind: nullValue}, nil
		}
		out, lack, err := r.runTransform(t, v)
		if err != nil {
			return value.Value{}, lack, &transformFailure{i, err}
		}
		if !out.Exists() {
			return out, lack, nil
		}
		if v = r.arena.Adopt(out); how.trace != nil {
			how.trace.Transforms = append(how.trace.Transforms, TransformTrace{Type: t.Type, Result: v.Freeze()})
		}
	}
	if v.IsNil() && how.refusesNull {
		return value.Value{}, gap{kind: nullValue}, nil
	}
	return v, gap{}, nil
}

func (r *run) runTransform(t *plan.Transform, in value.Value) (out value.Value, lack gap, err error) {
	if t.Expression != nil {
		r.input = in
		result, err := t.Expression.Eval(r.variables, &r.budget)
		return result.Value, gapOf(t.Expression, result), err
	}
	if err = r.chargeFor(in); err == nil {
		out, err = t.Run(in, &r.budget)
	}
	if err == nil {
		err = r.budget.Fits(out.Size())
	}
	return out, gap{}, err
}

// chargeFor pays for one pass over a value, and refuses one that is past the limits.
func (r *run) chargeFor(v value.Value) error {
	size, rate := v.Size(), textByteCost
	if v.IsContainer() {
		rate = containerByteCost
	}
	if err := r.budget.Fits(size); err != nil {
		return err
	}
	return r.budget.Spend(transformCost + rate*size)
}
