package transform

import (
	"cmp"
	"fmt"
	"math"
	"math/big"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

func onNumber(f func(value.Value) (value.Value, error)) Func {
	return func(in value.Value, _ *limit.Budget) (value.Value, error) {
		if in.Kind() != value.Number {
			return value.Value{}, fmt.Errorf("cannot do math with %s, which is %s; convert it to a number first", in, in.Kind())
		}
		return f(in)
	}
}

// Multiply multiplies a number. The product of integers is exact within int64. Past that it is a float64's, unless
// the input itself needs an int64.
func Multiply(factor float64) Func {
	wholeFactor, factorIsWhole := value.NewFloat(factor).Int()
	return onNumber(func(in value.Value) (value.Value, error) {
		whole, isWhole := in.Int()
		if !isWhole || !factorIsWhole {
			return value.NewFloat(in.Float() * factor), nil
		}
		product := new(big.Int).Mul(big.NewInt(whole), big.NewInt(wholeFactor))
		if product.IsInt64() {
			return value.NewInt(product.Int64()), nil
		}
		if asFloat := value.NewFloat(in.Float()); value.Equal(in, asFloat) {
			return value.NewFloat(in.Float() * factor), nil
		}
		return value.Value{}, fmt.Errorf("%s times %d is too large for an int64, and a float64 would round it", in, wholeFactor)
	})
}

// Clamp keeps a number within bounds, which may be infinite.
func Clamp(lowest, highest float64) Func {
	low, high := value.NewFloat(lowest), value.NewFloat(highest)
	return onNumber(func(in value.Value) (value.Value, error) {
		switch {
		case math.IsNaN(in.Float()):
		case compare(in, low) < 0:
			return low, nil
		case compare(in, high) > 0:
			return high, nil
		}
		return in, nil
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
