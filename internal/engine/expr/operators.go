package expr

import (
	"math"
	"slices"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// An operator gives nil for operands that it is not defined on.
type operator func(f *frame, a, b ref.Val) ref.Val

func binaryOperators() map[string]operator {
	return map[string]operator{
		operators.Equals:        equality(true, (*frame).equal),
		operators.NotEquals:     equality(false, (*frame).equal),
		operators.Less:          ordering(-1, -1),
		operators.LessEquals:    ordering(-1, 0),
		operators.Greater:       ordering(1, 1),
		operators.GreaterEquals: ordering(0, 1),
		operators.In:            in,
		operators.Add:           add,
		operators.Subtract:      arithmetic(traits.Subtractor.Subtract),
		operators.Multiply:      arithmetic(traits.Multiplier.Multiply),
		operators.Divide:        arithmetic(traits.Divider.Divide),
		operators.Modulo:        modulo,
	}
}

func binary(name string, left, right evaluator, at int32, operate operator) evaluator {
	return func(f *frame) ref.Val {
		a, b := left(f), right(f)
		var failed failures
		failed.add(a)
		if failed.add(b); failed.result != nil {
			return failed.result
		}
		v := operate(f, a, b)
		if v == nil {
			v = f.noSuchOverload(name, false, a, b)
		}
		return locate(v, at)
	}
}

// equality makes an operator of a search for equal values. Its result is onMatch if the search succeeds.
func equality(onMatch bool, test func(f *frame, a, b ref.Val) bool) operator {
	return func(f *frame, a, b ref.Val) ref.Val {
		f.textMismatch = false
		matched := test(f, a, b)
		if !matched && f.textMismatch {
			return f.errorf("a string is compared with the boolean or number that it spells, and they are never equal; convert one side with string(...), bool(...) or int(...)")
		}
		return types.Bool(matched == onMatch)
	}
}

var inList = equality(true, func(f *frame, item, l ref.Val) bool { return f.indexOf(asList(l), item) >= 0 })

func ordering(lowest, highest int) operator {
	return func(f *frame, a, b ref.Val) ref.Val {
		if order, ok := f.compare(a, b); ok {
			return types.Bool(lowest <= order && order <= highest)
		}
		return nil
	}
}

// promote makes an int a double if the other operand is one.
func promote(a, b ref.Val) (ref.Val, ref.Val) {
	if typeOf(a)|typeOf(b) == typeInt|typeDouble {
		return a.ConvertToType(types.DoubleType), b.ConvertToType(types.DoubleType)
	}
	return a, b
}

func arithmetic[T any](method func(T, ref.Val) ref.Val) operator {
	return func(f *frame, a, b ref.Val) ref.Val {
		f.spend(nodeCost)
		a, b = promote(a, b)
		receiver, ok := a.(T)
		if ka, kb := typeOf(a), typeOf(b); !ok || ka != kb && ka|kb != typeTimestamp|typeDuration {
			return nil
		}
		return f.fromCELGo(method(receiver, b))
	}
}

var addScalars, remainder = arithmetic(traits.Adder.Add), arithmetic(traits.Modder.Modulo)

func add(f *frame, a, b ref.Val) ref.Val {
	switch typeOf(a) | typeOf(b) {
	case typeString:
		f.reserveText(len(textOf(a)) + len(textOf(b)))
		return types.String(textOf(a) + textOf(b))
	case typeBytes: // cel-go appends in place, which could write to the request.
		f.reserveText(len(textOf(a)) + len(textOf(b)))
		return types.Bytes(textOf(a) + textOf(b))
	case typeList:
		f.reserveItems(0, length(a)+length(b))
		return f.newList(slices.Concat(f.itemsOf(asList(a)), f.itemsOf(asList(b))))
	}
	return addScalars(f, a, b)
}

func modulo(f *frame, a, b ref.Val) ref.Val {
	a, b = promote(a, b)
	x, ok := a.(types.Double)
	y, both := b.(types.Double)
	switch {
	case !ok || !both:
		return remainder(f, a, b)
	case y == 0:
		return f.errorf("modulus by zero")
	}
	// math.Mod takes a step for each bit that the quotient has.
	_, high := math.Frexp(float64(x))
	_, low := math.Frexp(float64(y))
	f.spend(nodeCost * max(high-low, 1))
	return types.Double(math.Mod(float64(x), float64(y)))
}

func in(f *frame, item, container ref.Val) ref.Val {
	switch c := container.(type) {
	case *listVal:
		return inList(f, item, c)
	case *mapVal:
		return types.Bool(c.has(f, item))
	}
	return nil
}
