package compose

import (
	"errors"
	"fmt"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A rendering evaluates one template. It goes on past an unknown, so that an error elsewhere is not hidden.
type rendering struct {
	scope
	// why is nil unless something in the template is unknown.
	why *unknown
	// depth is that of the part at work. path leads to it, but only in a run with a trace.
	depth int
	path  value.Path
}

// render returns a template's value, which is absent if it is left out. If why is not nil, the value lacks the parts that
// are unknown.
func (s *scope) render(t *program.Template) (v value.Value, why *unknown, err error) {
	r := rendering{scope: *s}
	v, err = r.value(t)
	return v, r.why, err
}

func (r *rendering) value(t *program.Template) (value.Value, error) {
	switch {
	case t.Constant.Exists():
		return r.arena.Adopt(t.Constant), nil
	case t.Parts != nil:
		return r.text(t, false)
	}
	container := r.arena.NewContainer(t.Kind, len(t.Members))
	for i := range t.Members {
		m := &t.Members[i]
		key, known := m.Key, true
		if m.ComputedKey != nil {
			before := r.why
			r.why = nil
			computed, err := r.text(m.ComputedKey, true)
			key, known = computed.Str(), r.why == nil
			if r.why = r.join(before, r.why); err != nil {
				return container, err
			}
			if !computed.Exists() && known {
				continue
			}
		}
		if r.tracer != nil {
			r.path = append(r.path[:r.depth], container.Step(container.Len(), value.Member{Key: key}))
		}
		r.depth++
		v, err := r.value(m.Value)
		r.depth--
		switch {
		case err != nil:
			return container, err
		case !v.Exists() || !known:
		case t.ComputesKeys && container.Field(key).Exists():
			return container, r.failOnValues(t.Place, r.nodeOfKey(t), fmt.Errorf("two keys are both %.253q", key))
		default:
			container.Append(key, v)
		}
	}
	return container, nil
}

// nodeOfKey returns the node to ask whether an object's computed keys are secret. With several, none will do.
func (r *rendering) nodeOfKey(t *program.Template) (node program.Place) {
	for _, m := range t.Members {
		switch {
		case m.ComputedKey == nil:
		case node != "":
			return t.Place
		default:
			node = r.nodeOf(m.ComputedKey.Place)
		}
	}
	return node
}

// text evaluates a string or a key that has expressions.
func (r *rendering) text(t *program.Template, isKey bool) (v value.Value, err error) {
	r.at.place = t.Place
	var absent absence
	if whole := t.Whole(); whole != nil && !isKey {
		if v, absent, err = r.eval(whole); v.Kind() == value.String && len(t.Parts) > 1 {
			v = value.NewString(v.Str() + "\n")
		}
	} else {
		v, absent, err = r.joined(t)
	}
	if err != nil {
		return v, err
	}
	if v.Exists() {
		v = v.Freeze()
		if err = r.budget.Spend(heldByteCost * v.Size()); err == nil {
			err = r.admit(v, r.depth)
		}
		if err != nil {
			return v, r.fail(t.Place, err)
		}
	}
	r.why = r.join(r.why, absent.unknown)
	r.tracer.evaluated(&r.scope, t, r.path[:min(r.depth, len(r.path))], v, absent)
	return v, nil
}

// joined joins the parts of a string. It is absent if one is. An empty optional settles that, even beside an unknown.
func (r *rendering) joined(t *program.Template) (value.Value, absence, error) {
	var scratch [128]byte
	b := scratch[:0]
	var unknown *unknown
	var omitted absence
	for _, part := range t.Parts {
		text := part.Text
		if part.Expression != nil {
			v, absent, err := r.eval(part.Expression)
			switch {
			case err != nil:
				return v, absent, err
			case absent.unknown != nil:
				unknown = r.join(unknown, absent.unknown)
			case !v.Exists():
				omitted = absent
			case v.IsNil() || v.IsContainer():
				return v, absent, r.fail(t.Place, fmt.Errorf("%s gives %s, which cannot be part of a string", quote(part.Expression), v.Kind()))
			default:
				text = v.Text()
			}
		}
		if err := r.budget.Fits(len(b) + len(text)); err != nil {
			return value.Value{}, omitted, r.fail(t.Place, err)
		}
		b = append(b, text...)
	}
	if omitted.expression != nil {
		return value.Value{}, omitted, nil
	}
	if unknown != nil {
		return value.Value{}, absence{unknown: unknown}, nil
	}
	return value.NewString(string(b)), absence{}, nil
}

// renderBase returns what the entry starts from. If why is not nil, that lacks the parts that are unknown.
func (s *scope) renderBase() (base value.Value, why *unknown, err error) {
	e := s.entry
	if e.Template == nil {
		return s.arena.Adopt(e.Base), nil, nil
	}
	if base, why, err = s.render(e.Template); err == nil && why == nil && base.Field("kind").Str() == "" {
		err = s.fail(e.Template.Place.Field("kind"), errors.New("must give a string that is not empty"))
	}
	return base, why, err
}

// sketchBase is renderBase for a resource that is held back anyway, so that only a limit is an error.
func (s *scope) sketchBase() error {
	e, res := s.entry, s.res
	tracer := s.tracer
	s.tracer = tracer.onlyVars(s)
	base, why, err := s.renderBase()
	if s.tracer = tracer; err != nil {
		base = s.arena.Adopt(e.Base)
	}
	res.Object = base
	res.nameIsUnknown = (why != nil || err != nil) && s.lacksName()
	return onlyLimit(err)
}

// lacksName reports whether the entry's template may give a metadata.name that the resource has not got.
func (s *scope) lacksName() bool {
	t, _ := s.entry.Template.Descend(namePath)
	return t != nil && !t.Constant.Exists() && s.res.Object.Field("metadata").Field("name").Str() == ""
}
