package transform

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// What a piece of a format costs, and a scalar that Go's fmt package prints.
const (
	pieceCost = 40
	verbCost  = 450
)

// One is the format as a transform.
func (f *Format) One(in value.Value, budget *limit.Budget) (value.Value, error) {
	return f.Print([]value.Value{in}, budget)
}

// Print formats values as Go does, but gives each verb the type of number that it needs, ignores unused values, and
// fails where Go would print its complaint into the text.
func (f *Format) Print(values []value.Value, budget *limit.Budget) (value.Value, error) {
	if err := f.Err(len(values)); err != nil {
		return value.Value{}, err
	}
	var scratch [192]byte
	out := scratch[:0]
	for i := range f.pieces {
		p := &f.pieces[i]
		if err := cmp.Or(budget.Fits(len(out)+len(p.literal)), budget.Spend(pieceCost+madeByteCost*len(p.literal))); err != nil {
			return value.Value{}, f.failure(err)
		}
		out = append(out, p.literal...)
		switch p.verb {
		case 0:
		case '%':
			out = append(out, '%')
		default:
			text, err := p.print(values, budget)
			if err = cmp.Or(err, budget.Fits(len(out)+len(text)), budget.Spend(2*madeByteCost*len(text))); err != nil {
				return value.Value{}, f.failure(err)
			}
			out = append(out, text...)
		}
	}
	return value.NewString(string(out)), nil
}

func (f *Format) failure(err error) error {
	return fmt.Errorf("cannot use the format %.200q: %w", f.text, err)
}

func (p *piece) print(values []value.Value, budget *limit.Budget) (string, error) {
	v := values[p.value]
	if (p.verb == 's' || p.verb == 'v') && p.flags == "" && !p.width.set && !p.precision.set && !v.IsContainer() {
		if v.Kind() == value.Number {
			return v.Text(), budget.Spend(verbCost)
		}
		return v.Text(), nil
	}
	s, err := p.resolve(values)
	if err != nil {
		return "", err
	}
	var out []byte
	switch goSyntax := s.verb == 'v' && strings.Contains(s.flags, "#"); {
	case s.verb == 'T' || goSyntax && v.IsContainer():
		// Go prints these whole, so the padding of each member has to be reckoned with first.
		if err = cmp.Or(budget.Fits((s.width.n+s.precision.n)*v.Size()/4), budget.Spend(verbCost*v.Size())); err == nil {
			out = fmt.Appendf(nil, s.String(), v.Interface())
		}
	case v.IsContainer():
		out, err = v.AppendMembers(nil, func(b []byte, scalar value.Value) ([]byte, error) {
			return s.appendScalar(b, scalar, budget)
		}, budget.Fits)
	default:
		out, err = s.appendScalar(nil, v, budget)
	}
	return wire.UnsafeString(out), err
}

// resolve returns the piece with numbers in place of its stars.
func (p *piece) resolve(values []value.Value) (piece, error) {
	s := *p
	for _, n := range []*number{&s.width, &s.precision} {
		if !n.star {
			continue
		}
		i, ok := values[n.n].Int()
		switch {
		case !ok || i < 0 && n == &s.precision:
			return s, fmt.Errorf("%s cannot be the width or precision for a *", values[n.n])
		case i > maxWidth || i < -maxWidth:
			return s, errWidth
		case i < 0:
			s.flags, i = s.flags+"-", -i
		}
		n.n = int(i)
	}
	return s, nil
}

// String returns the verb as Go's fmt package takes it.
func (p *piece) String() string {
	spec := append([]byte{'%'}, p.flags...)
	if p.width.n > 0 {
		spec = strconv.AppendInt(spec, int64(p.width.n), 10)
	}
	if p.precision.set {
		spec = strconv.AppendInt(append(spec, '.'), int64(p.precision.n), 10)
	}
	return string(spec) + string(p.verb)
}

func (p *piece) appendScalar(b []byte, v value.Value, budget *limit.Budget) ([]byte, error) {
	_, exponent := math.Frexp(v.Float()) // Go works through all the digits that it stands for.
	if err := budget.Spend(verbCost + p.width.n + 8*p.precision.n + exponent*exponent/16); err != nil {
		return nil, err
	}
	whole, isWhole := v.Int()
	takes := func(verbs string) bool { return strings.ContainsRune(verbs, p.verb) }
	switch kind := v.Kind(); {
	case kind == value.Null && takes("v"), kind == value.Bool && takes("vt"), kind == value.String && takes("vxX"):
		return fmt.Appendf(b, p.String(), v.Interface()), nil
	case kind != value.Null && takes("sq"):
		return fmt.Appendf(b, p.String(), v.Text()), nil
	case isWhole && (takes("bcdoOxXU") || takes("v") && !p.precision.set):
		return fmt.Appendf(b, p.String(), whole), nil
	case kind == value.Number && (takes("eEfFgG") || takes("v") && p.precision.set):
		return fmt.Appendf(b, p.String(), v.Float()), nil
	case kind == value.Number && (takes("v") || takes("d") && !strings.ContainsAny(v.Text(), ".IN")):
		// As %f with just the digits that it has, because %v would use an exponent.
		_, fraction, _ := strings.Cut(v.Text(), ".")
		plain := piece{flags: p.flags, width: p.width, precision: number{n: len(fraction), set: true}, verb: 'f'}
		if takes("v") {
			plain.flags = strings.Replace(strings.Replace(p.flags, "+", "", 1), "#", "", 1)
		}
		return fmt.Appendf(b, plain.String(), v.Float()), nil
	}
	return nil, fmt.Errorf("%%%c cannot print %s, which is %s", p.verb, v, v.Kind())
}
