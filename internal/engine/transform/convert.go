package transform

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

const quantityCost = 5000

// Convert changes a value's type. The format says how text is read.
func Convert(to v1beta1.ConvertType, format v1beta1.ConvertFormat) Func {
	if to == v1beta1.TypeInt {
		to = v1beta1.TypeInt64
	}
	return func(in value.Value, budget *limit.Budget) (out value.Value, err error) {
		switch in.Kind() {
		case value.String:
			out, err = convertText(in.Str(), to, format, budget)
		case value.Number, value.Bool:
			out = convertScalar(in, to)
		default:
			out = containerAs(in, to)
		}
		switch {
		case err != nil:
			return value.Value{}, fmt.Errorf("cannot convert %s to %s: %w", in, to, err)
		case !out.Exists():
			return value.Value{}, fmt.Errorf("cannot convert %s to %s", in, to)
		}
		return out, nil
	}
}

// containerAs returns v if it has the type. Here and below, an absent result means that there is no such conversion.
func containerAs(v value.Value, to v1beta1.ConvertType) value.Value {
	if v.Kind() == value.Object && to == v1beta1.TypeObject || v.Kind() == value.List && to == v1beta1.TypeArray {
		return v
	}
	return value.Value{}
}

func convertScalar(in value.Value, to v1beta1.ConvertType) value.Value {
	number := in.Float()
	if in.Bool() {
		number = 1
	}
	switch to {
	case v1beta1.TypeString:
		return value.NewString(in.Text())
	case v1beta1.TypeBool:
		return value.NewBool(number == 1)
	case v1beta1.TypeFloat64:
		return value.NewFloat(number)
	case v1beta1.TypeInt64:
		if whole, ok := in.Int(); ok {
			return value.NewInt(whole)
		}
		if whole, ok := value.NewFloat(math.Trunc(number)).Int(); ok {
			return value.NewInt(whole)
		}
	default:
	}
	return value.Value{}
}

func convertText(text string, to v1beta1.ConvertType, format v1beta1.ConvertFormat, budget *limit.Budget) (value.Value, error) {
	toContainer := to == v1beta1.TypeObject || to == v1beta1.TypeArray
	switch {
	case to == v1beta1.TypeString:
		return value.NewString(text), nil
	case toContainer && (format == v1beta1.FormatJSON || format == v1beta1.FormatYAML):
		return parseContainer(text, to, format, budget)
	case toContainer:
		return value.Value{}, fmt.Errorf("that needs the format json or yaml, not %s", format)
	case format == v1beta1.FormatQuantity && to != v1beta1.TypeBool:
		return parseQuantity(text, to, budget)
	case format != v1beta1.FormatNone:
		return value.Value{}, fmt.Errorf("the format %s does not give that type", format)
	}
	if err := budget.Spend(numberCost(text)); err != nil {
		return value.Value{}, err
	}
	return parseScalar(text, to)
}

// numberCost is what reading a number may take beyond its bytes. Go is a thousand times slower than usual with some that
// are very small or very large.
func numberCost(text string) int {
	const slow = 30_000
	at := strings.IndexAny(text, "eE")
	extreme := len(text) > 32 || at >= 0 && len(strings.TrimLeft(text[at+1:], "+-")) > 2
	if extreme && strings.TrimLeft(text, "0123456789+-._eE") == "" {
		return slow
	}
	return 0
}

func parseScalar(text string, to v1beta1.ConvertType) (value.Value, error) {
	switch to {
	case v1beta1.TypeBool:
		b, err := strconv.ParseBool(text)
		return value.NewBool(b), errors.Unwrap(err)
	case v1beta1.TypeInt64:
		i, err := strconv.ParseInt(text, 10, 64)
		return value.NewInt(i), errors.Unwrap(err)
	default:
		f, err := strconv.ParseFloat(text, 64)
		return value.NewFloat(f), errors.Unwrap(err)
	}
}

func parseContainer(text string, to v1beta1.ConvertType, format v1beta1.ConvertFormat, budget *limit.Budget) (value.Value, error) {
	parse := ParseJSON
	if format == v1beta1.FormatYAML {
		parse = ParseYAML
	}
	v, err := parse(text, budget)
	if err == nil && !v.IsNil() && !containerAs(v, to).Exists() {
		err = fmt.Errorf("the string contains %s", v.Kind())
	}
	return v, err
}

// parseQuantity goes by way of decimal digits, as Kubernetes' own float64 of 700m is 0.7000000000000001.
func parseQuantity(text string, to v1beta1.ConvertType, budget *limit.Budget) (value.Value, error) {
	if err := cmp.Or(limit.CheckQuantity(text), budget.Spend(quantityCost+numberCost(text))); err != nil {
		return value.Value{}, err
	}
	q, err := resource.ParseQuantity(text)
	if err != nil {
		return value.Value{}, err
	}
	if q.Format == resource.BinarySI && (q.CmpInt64(math.MaxInt64) >= 0 || q.CmpInt64(-math.MaxInt64) <= 0) {
		return value.Value{}, strconv.ErrRange // Kubernetes has capped it.
	}
	digits := q.AsDec().String()
	if to == v1beta1.TypeInt64 {
		digits, _, _ = strings.Cut(digits, ".")
	}
	return parseScalar(digits, to)
}
