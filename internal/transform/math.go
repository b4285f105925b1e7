package transform

import (
	"cmp"
	"fmt"
	"math"

	"github.com/function-patchwork/function-patchwork/internal/limit"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

func onNumber(f func(value.Value) value.Value) Func {
	return func(in value.Value, _ *limit.Budget) (value.Value, error) {
		if in.Kind() != value.Number {
			return value.Value{}, fmt.Errorf("cannot do math with %s, which is %s; convert it to a number first", in, in.Kind())
		}
		return f(in), nil
	}
}

// Multiply multiplies a number. The product of integers is exact as long as it is within int64.
func Multiply(factor float64) Func {
	wholeFactor, factorIsWhole := value.NewFloat(factor).Int()
	return onNumber(func(in value.Value) value.Value {
		product := in.Float() * factor
		if whole, ok := in.Int(); ok && factorIsWhole && math.Abs(product) <= 1<<63 {
			if exact := whole * wholeFactor; (exact < 0) == (product < 0) {
				return value.NewInt(exact)
			}
		}
		return value.NewFloat(product)
	})
}

// Clamp keeps a number within bounds, which may be infinite.
func Clamp(lowest, highest float64) Func {
	low, high := value.NewFloat(lowest), value.NewFloat(highest)
	return onNumber(func(in value.Value) value.Value {
		switch {
		case math.IsNaN(in.Float()):
		case compare(in, low) < 0:
			return low
		case compare(in, high) > 0:
			return high
		}
		return in
	})
}

// compare is exact for integers that round to the same float64.
func compare(a, b value.Value) int {
	i, aIsInt := a.Int()
	if j, bIsInt := b.Int(); aIsInt && bIsInt {
		return cmp.Compare(i, j)
	}
	return cmp.Compare(a.Float(), b.Float())
}
