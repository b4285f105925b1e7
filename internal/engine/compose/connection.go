package compose

import (
	"errors"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// connection has the XR's connection details.
type connection struct {
	// details are those that this step has read.
	details value.Value
	// kept has the keys that cannot be read now, and so keep their live values.
	kept map[string]keptKey
	// incomplete says that some detail cannot be read now.
	incomplete bool
	// live is the answer of liveDetails.
	live value.Value
}

// A keptKey is a connection detail that cannot be read now. One from an earlier step has no place.
type keptKey struct {
	at     site
	absent absence
	// overrides says that it is unknown, not just missing, so that an earlier value of the key is no answer.
	overrides bool
}

func (c *connection) keep(key string, k keptKey) {
	if c.kept == nil {
		c.kept = map[string]keptKey{}
	}
	if k.overrides || !c.kept[key].overrides {
		c.kept[key] = k
	}
}

// readDetails takes the entry's connection details from its resource.
func (s scope) readDetails() error {
	for i := range s.entry.Details {
		d := &s.entry.Details[i]
		if err := s.begin(d.Place, patchCost); err != nil {
			return err
		}
		v, absent, err := s.readDetail(d)
		if err != nil {
			return err
		}
		s.tracer.detail(&s, d, v.Exists(), absent)
		switch {
		case s.mode == retaining && s.connection.details.Field(d.Name).Exists():
			continue
		case v.Exists():
			if err := s.addDetail(d.Name, v); err != nil {
				return s.fail(d.Place, conceal(err))
			}
			if s.mode != keepingItems {
				continue
			}
			absent = absence{unknown: s.doubt}
		case absent.unknown == nil && absent.kind == emptyOptional:
			continue
		}
		if s.hasLiveDetail(d.Name) {
			s.connection.keep(d.Name, keptKey{s.siteAt(d.Place), absent, absent.unknown != nil && s.mode != retaining})
		}
		s.connection.incomplete = true
	}
	return nil
}

// readDetail returns a connection detail, or else why it has no value.
func (s scope) readDetail(d *program.Detail) (v value.Value, absent absence, err error) {
	res := s.res
	switch {
	case s.doubt != nil && res.exists() && (!s.mode.keeps() || res.isProtected() && s.connection.details.Field(d.Name).Exists()):
		return v, absence{unknown: s.doubt}, nil
	case (!res.exists() || res.heldBack != nil) && d.Expression != nil:
		return v, absence{unknown: s.unknownBecause(d.Place, notYet)}, nil
	case !res.exists() || res.heldBack != nil:
		return v, absence{kind: noResource}, nil
	}
	s.charge(len(res.source.Rest))
	switch d.Type {
	case v1beta1.DetailFromValue:
		v = value.NewString(d.Text)
	case v1beta1.DetailFromConnectionSecretKey:
		absent = absence{kind: missingDetail, source: d.Text}
		for key, text := range res.source.Details() {
			if key == d.Text {
				v = value.NewString(text)
			}
		}
	case v1beta1.DetailFromFieldPath:
		absent = absence{source: d.Path.Text}
		if v, err = s.read(res.observed, d.Path, false); errors.Is(err, limit.ErrExceeded) {
			return v, absent, s.fail(d.Place, err)
		}
		if len(d.Path.Segments) == 0 {
			v = value.Value{}
		}
	case v1beta1.DetailFromExpression:
		if v, absent, err = s.eval(d.Expression); err != nil {
			return v, absent, err
		}
	}
	v, absent, failed := s.refine(v, absent, refinement{transforms: d.Transforms})
	if failed != nil {
		return v, absent, s.fail(failed.place(d.Place), conceal(failed.err))
	}
	return v, absent, nil
}

func (r *run) addDetail(key string, v value.Value) error {
	text, err := r.textOf(v)
	if err != nil {
		return err
	}
	if err := r.budget.Spend(len(key) + heldByteCost*len(text)); err != nil {
		return err
	}
	delete(r.connection.kept, key)
	return r.arena.Set(&r.connection.details, value.Path{{Field: key}}, value.NewString(text))
}
