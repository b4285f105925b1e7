package compose

import (
	"cmp"
	"errors"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/limit"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/transform"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// gatherDetails takes the current entry's connection details from its resource.
func (r *run) gatherDetails() error {
	details := r.entry.Details
	r.wantsDetails = r.wantsDetails || len(details) > 0
	for i := 0; i < len(details) && (r.res.exists() || r.trace != nil); i++ {
		d := &details[i]
		if !r.res.exists() {
			r.traceDetail(d, false, gap{})
			continue
		}
		r.place = d.Place
		v, lack, err := r.readDetail(d)
		if err != nil {
			return err
		}
		v, lack, failure := r.refine(v, lack, refinement{transforms: d.Transforms})
		switch {
		case failure != nil:
			return r.failTransform(d.Place, failure, true)
		case r.retired && (!v.Exists() || r.details.Field(d.Name).Exists()):
		case v.Exists():
			err = r.addDetail(d.Name, v)
		case lack.isUnknown():
			err = r.arena.Set(&r.unknownDetails, value.Fields(d.Name), value.NewString(lack.String()))
		}
		if err != nil {
			return r.fail(d.Place, concealIf(true, err))
		}
		r.traceDetail(d, v.Exists(), lack)
	}
	return nil
}

// readDetail gives an absent value for what cannot be read.
func (r *run) readDetail(d *plan.Detail) (v value.Value, lack gap, err error) {
	if err := r.budget.Spend(patchCost + len(r.res.source.Rest)); err != nil {
		return v, lack, r.fail(d.Place, err)
	}
	switch d.Type {
	case v1beta1.DetailFromValue:
		v = value.NewString(d.Text)
	case v1beta1.DetailFromConnectionSecretKey:
		for key, text := range r.res.source.Details() {
			if key == d.Text {
				v = value.NewString(text)
			}
		}
	case v1beta1.DetailFromFieldPath:
		if v, err = r.read(r.res.observed, d.Path); errors.Is(err, limit.ErrExceeded) {
			return v, lack, r.fail(d.Place, err)
		}
		if len(d.Path.Segments) == 0 {
			v = value.Value{}
		}
	case v1beta1.DetailFromExpression:
		return r.evalSource(d.Expression)
	}
	return v, lack, nil
}

func (r *run) addDetail(name string, v value.Value) error {
	if err := r.chargeFor(v); err != nil {
		return err
	}
	text, err := transform.TextOrJSON(v)
	if err = cmp.Or(err, r.budget.Spend(len(name)+heldByteCost*len(text))); err != nil {
		return err
	}
	return r.arena.Set(&r.details, value.Path{{Field: name}}, value.NewString(text))
}
