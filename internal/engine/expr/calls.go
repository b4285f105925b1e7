package expr

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// An implementation is given no failures. It may change its arguments' slice, and must not keep it.
type implementation func(f *frame, args []ref.Val) ref.Val

// An overload is one signature of a function. A member's first parameter is its target.
type overload struct {
	member bool
	params []kinds
	result kinds
	run    implementation
}

// function compiles a call of an operator or a function.
func (c *compiler) function(e ast.Expr, name string, member bool, args []ast.Expr) operand {
	overloads, ok := c.library.functions[name]
	if !ok {
		return c.refuseFunction(e, name, member, args)
	}
	operands, given := make([]operand, len(args)), make([]kinds, len(args))
	for i, arg := range args {
		operands[i] = c.compile(arg)
		given[i] = operands[i].kinds
	}
	var fitting []overload
	var result kinds
	for _, o := range overloads {
		if o.member == member && o.admits(given) {
			fitting, result = append(fitting, o), result|o.result
		}
	}
	if len(fitting) == 0 || neverEqual(name, given) {
		return c.refuse(e, "%s%s", cannotApply(name, member, given), signatures(name, overloads))
	}
	if operate, ok := c.library.operators[name]; ok {
		return operand{kinds: result, eval: binary(name, operands[0].eval, operands[1].eval, c.at(e), operate)}
	}
	if search, ok := searches[name]; ok {
		run := c.search(args[1], operands[1].constant, search)
		for i := range fitting {
			fitting[i].run = run
		}
	}
	c.bytes += cap(fitting) * 48
	return operand{kinds: result, eval: strict(operands, c.at(e), func(f *frame, args []ref.Val) ref.Val {
		return dispatch(f, name, fitting, args)
	})}
}

// admits reports whether arguments of these types could fit.
func (o *overload) admits(given []kinds) bool {
	return slices.EqualFunc(given, o.params, func(arg, param kinds) bool { return arg.loosely()&param != 0 })
}

// neverEqual reports a comparison that would be a clean false by mistake, such as of an optional with a plain value.
func neverEqual(name string, given []kinds) bool {
	switch name {
	case operators.In:
		return given[0] == kindOptional
	case operators.Equals, operators.NotEquals:
		a, b := given[0], given[1]
		return (a == kindOptional) != (b == kindOptional) ||
			a.isSingle() && b.isSingle() && a != b && (a|b)&kindNull == 0 && (a|b)&^kindNumber != 0
	}
	return false
}

// strict returns a node that evaluates all operands, and calls run unless one fails.
func strict(operands []operand, at int32, run implementation) evaluator {
	return func(f *frame) ref.Val {
		base := len(f.stack)
		var failed failures
		for i := range operands {
			v := operands[i].eval(f)
			failed.add(v)
			f.stack = append(f.stack, v)
		}
		result := failed.or(nil)
		if result == nil {
			result = locate(run(f, f.stack[base:]), at)
		}
		clear(f.stack[base:])
		f.stack = f.stack[:base]
		return result
	}
}

// dispatch calls the overload that fits the arguments, or else one that does once ints and doubles change places: JSON
// does not tell them apart, so math.ceil has to take 2 as well as 2.5.
func dispatch(f *frame, name string, overloads []overload, args []ref.Val) ref.Val {
	f.spend(itemCost)
	for _, convert := range [...]bool{false, true} {
		for i := range overloads {
			if o := &overloads[i]; o.takes(args, convert) {
				return o.run(f, args)
			}
		}
	}
	return f.misapplied(name, overloads[0].member, args...)
}

// takes reports whether the arguments fit. If they do only once converted, and convert is set, it converts them.
func (o *overload) takes(args []ref.Val, convert bool) bool {
	for i, arg := range args {
		if kindOf(arg)&o.params[i] == 0 && (!convert || asKind(arg, o.params[i]) == nil) {
			return false
		}
	}
	for i := 0; convert && i < len(args); i++ {
		if v := asKind(args[i], o.params[i]); v != nil {
			args[i] = v
		}
	}
	return true
}

// asKind converts between an int and a whole double, and else gives nil.
func asKind(v ref.Val, want kinds) ref.Val {
	switch n, ok := whole(v); {
	case ok && want == kindDouble && kindOf(v) == kindInt:
		return types.Double(n)
	case ok && want == kindInt && kindOf(v) == kindDouble:
		return n
	}
	return nil
}

func (f *frame) misapplied(name string, member bool, args ...ref.Val) ref.Val {
	given := make([]kinds, len(args))
	for i, arg := range args {
		given[i] = kindOf(arg)
	}
	return f.errorf("%s", cannotApply(name, member, given))
}

func cannotApply(name string, member bool, given []kinds) string {
	symbol, isOperator := operators.FindReverse(name)
	if !isOperator {
		return "cannot call " + signature(name, member, given)
	}
	message := "cannot apply " + symbol + " to " + given[0].String()
	if len(given) == 1 {
		return message
	}
	message += " and " + given[1].String()
	switch {
	case (given[0] == kindOptional) != (given[1] == kindOptional):
		message += "; unwrap the optional with orValue(...)"
	case name == operators.Add && (given[0] == kindString) != (given[1] == kindString):
		message += "; convert with string(...)"
	}
	return message
}

// signatures lists how a function can be called, if that is short.
func signatures(name string, overloads []overload) string {
	if _, isOperator := operators.FindReverse(name); isOperator || len(overloads) > 4 {
		return ""
	}
	all := make([]string, len(overloads))
	for i, o := range overloads {
		all[i] = signature(name, o.member, o.params)
	}
	return "; write " + strings.Join(all, " or ")
}

func signature(name string, member bool, params []kinds) string {
	names := make([]string, len(params))
	for i, k := range params {
		names[i] = k.String()
	}
	if member {
		name, names = names[0]+"."+name, names[1:]
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}
