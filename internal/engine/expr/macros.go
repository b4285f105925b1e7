package expr

import (
	"math"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// A macro is a call that compiles its own arguments, to bind names or evaluate lazily. A member's first argument is its
// target.
type macro struct {
	usage            string
	member           bool
	minArgs, maxArgs int
	compile          macroCompiler
}

type macroCompiler func(c *compiler, e ast.Expr, args []ast.Expr) operand

func macros() map[string]macro {
	return map[string]macro{
		"has":               {"has(a.field)", false, 1, 1, (*compiler).has},
		"omit":              {"omit()", false, 0, 0, (*compiler).omit},
		"cel.bind":          {"cel.bind(name, value, expression)", false, 3, 3, (*compiler).bind},
		"math.least":        {"math.least(a, b, ...) or math.least(list)", false, 1, math.MaxInt, minMax(-1)},
		"math.greatest":     {"math.greatest(a, b, ...) or math.greatest(list)", false, 1, math.MaxInt, minMax(1)},
		"or":                {"optional.or(optional)", true, 2, 2, (*compiler).or},
		"orValue":           {"optional.orValue(value)", true, 2, 2, (*compiler).orValue},
		"optMap":            {"optional.optMap(name, expression)", true, 3, 3, mapOptional(true)},
		"optFlatMap":        {"optional.optFlatMap(name, optional)", true, 3, 3, mapOptional(false)},
		"all":               {"list.all(item, test) or map.all(key, value, test)", true, 3, 4, quantifier(false)},
		"exists":            {"list.exists(item, test) or map.exists(key, value, test)", true, 3, 4, quantifier(true)},
		"exists_one":        {"list.exists_one(item, test)", true, 3, 4, (*compiler).existsOne},
		"existsOne":         {"list.existsOne(item, test)", true, 3, 4, (*compiler).existsOne},
		"filter":            {"list.filter(item, test)", true, 3, 3, toList(1, false)},
		"map":               {"list.map(item, expression) or list.map(item, test, expression)", true, 3, 4, toList(1, true)},
		"sortBy":            {"list.sortBy(item, key)", true, 3, 3, (*compiler).sortBy},
		"transformList":     {"list.transformList(index, item, expression)", true, 4, 5, toList(2, true)},
		"transformMap":      {"map.transformMap(key, value, expression)", true, 4, 5, (*compiler).transformMap},
		"transformMapEntry": {"map.transformMapEntry(key, value, {newKey: newValue})", true, 4, 5, (*compiler).transformMapEntry},
	}
}

func (c *compiler) has(e ast.Expr, args []ast.Expr) operand {
	if args[0].Kind() != ast.SelectKind {
		return c.reportError(e, "has needs a field, as in has(a.b); for a key, write 'b' in a")
	}
	return c.selection(args[0], true)
}

func (*compiler) omit(ast.Expr, []ast.Expr) operand {
	return operand{types: typeOptional, omits: true, eval: constant(types.OptionalNone).eval}
}

// bind compiles cel.bind. A value that fails matters only if the body reads it.
func (c *compiler) bind(_ ast.Expr, args []ast.Expr) operand {
	bound := c.compile(args[1])
	slot := c.declare(args[0], bound.types)
	body := c.compile(args[2])
	c.locals = c.locals[:slot]
	first, then := bound.eval, body.eval
	return operand{types: body.types, eval: func(f *frame) ref.Val { return f.with(slot, first(f), then) }}
}

// optional compiles an expression that must give an optional.
func (c *compiler) optional(e ast.Expr) operand {
	o := c.expect(e, typeOptional, "an optional, such as a.?b")
	o.eval = o.checked(typeOptional, c.at(e), notOptional)
	return o
}

const notOptional = "expected an optional, not %s"

func (c *compiler) or(_ ast.Expr, args []ast.Expr) operand {
	return operand{types: typeOptional, eval: orElse(c.optional(args[0]).eval, c.optional(args[1]).eval, false)}
}

func (c *compiler) orValue(_ ast.Expr, args []ast.Expr) operand {
	target := c.optional(args[0])
	isEmpty := args[1].Kind() == ast.ListKind && args[1].AsList().Size() == 0 || args[1].Kind() == ast.MapKind && args[1].AsMap().Size() == 0
	return operand{types: typeDyn, isRead: target.isRead && isEmpty, eval: orElse(target.eval, c.compile(args[1]).eval, true)}
}

// orElse evaluates an optional, and the fallback only if that is empty.
func orElse(optional, fallback evaluator, unwraps bool) evaluator {
	return func(f *frame) ref.Val {
		v := optional(f)
		switch o, ok := v.(*types.Optional); {
		case ok && !o.HasValue():
			return fallback(f)
		case ok && unwraps:
			return o.GetValue()
		}
		return v
	}
}

// mapOptional compiles optMap, which wraps what its body gives, and optFlatMap, which does not.
func mapOptional(wraps bool) macroCompiler {
	return func(c *compiler, e ast.Expr, args []ast.Expr) operand {
		target, slot := c.optional(args[0]).eval, c.declare(args[1], typeDyn)
		var body evaluator
		if wraps {
			body = strict([]operand{c.compile(args[2])}, c.at(e), func(_ *frame, v []ref.Val) ref.Val { return types.OptionalOf(v[0]) })
		} else {
			body = c.optional(args[2]).eval
		}
		c.locals = c.locals[:slot]
		return operand{types: typeOptional, eval: func(f *frame) ref.Val {
			v := target(f)
			if o, ok := v.(*types.Optional); ok && o.HasValue() {
				return f.with(slot, o.GetValue(), body)
			}
			return v
		}}
	}
}

// minMax compiles math.least for the sign -1, and math.greatest for 1.
func minMax(sign int) macroCompiler {
	pick := func(f *frame, numbers []ref.Val) ref.Val {
		if l, ok := numbers[0].(*listVal); ok && len(numbers) == 1 {
			if numbers = f.itemsOf(l); len(numbers) == 0 {
				return f.errorf("expected at least one number")
			}
		}
		best := numbers[0]
		for _, n := range numbers {
			order, ok := f.compare(n, best)
			if !ok || typeOf(n)&typeNumber == 0 {
				return f.errorf("expected numbers that can be compared, not %s", typeOf(n))
			}
			if order == sign {
				best = n
			}
		}
		return best
	}
	return func(c *compiler, e ast.Expr, args []ast.Expr) operand {
		operands := make([]operand, len(args))
		for i, arg := range args {
			operands[i] = c.expect(arg, typeNumber|typeList, "a number or a list")
		}
		return operand{types: typeNumber, eval: strict(operands, c.at(e), pick)}
	}
}
