package expr

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// An implementation is the body of a function. No argument is a failure. It may modify args, but must not retain it.
type implementation func(f *frame, args []ref.Val) ref.Val

// An overload is one signature of a function. A member's first parameter is its target.
type overload struct {
	member bool
	params []typeSet
	result typeSet
	run    implementation
}

// function compiles a call of an operator or a function.
func (c *compiler) function(e ast.Expr, name string, member bool, args []ast.Expr) operand {
	overloads, ok := c.library.functions[name]
	if !ok {
		return c.reportUndeclaredFunction(e, name, member, args)
	}
	operands, given := make([]operand, len(args)), make([]typeSet, len(args))
	for i, arg := range args {
		operands[i] = c.compile(arg)
		given[i] = operands[i].types
	}
	var candidates []overload
	var result typeSet
	for _, o := range overloads {
		if o.member == member && o.mayMatch(given) {
			candidates, result = append(candidates, o), result|o.result
		}
	}
	if len(candidates) == 0 || neverEqual(name, given) {
		return c.reportError(e, "%s%s", noOverloadMessage(name, member, given), signatures(name, overloads))
	}
	if operate, ok := c.library.operators[name]; ok {
		return operand{types: result, eval: binary(name, operands[0].eval, operands[1].eval, c.at(e), operate)}
	}
	if search, ok := searches[name]; ok {
		run := c.search(args[1], operands[1].constant, search)
		for i := range candidates {
			candidates[i].run = run
		}
	}
	c.bytes += cap(candidates) * 48
	return operand{types: result, eval: strict(operands, c.at(e), func(f *frame, args []ref.Val) ref.Val {
		return dispatch(f, name, candidates, args)
	})}
}

// mayMatch reports whether arguments of these types could fit.
func (o *overload) mayMatch(given []typeSet) bool {
	return slices.EqualFunc(given, o.params, func(arg, param typeSet) bool { return arg.widenNumbers()&param != 0 })
}

// neverEqual reports whether a comparison is false for all values, such as that of an optional with a plain value.
func neverEqual(name string, given []typeSet) bool {
	switch name {
	case operators.In:
		return given[0] == typeOptional
	case operators.Equals, operators.NotEquals:
		a, b := given[0], given[1]
		return (a == typeOptional) != (b == typeOptional) ||
			a.isSingle() && b.isSingle() && a != b && (a|b)&typeNull == 0 && (a|b)&^typeNumber != 0
	}
	return false
}

// strict returns an evaluator that evaluates all operands, and calls run if none failed.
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

// dispatch calls the overload that matches the arguments. If none does, it tries again with ints and doubles converted:
// JSON does not tell them apart, so math.ceil has to take 2 as well as 2.5.
func dispatch(f *frame, name string, overloads []overload, args []ref.Val) ref.Val {
	f.spend(itemCost)
	for _, convert := range [...]bool{false, true} {
		for i := range overloads {
			if o := &overloads[i]; o.matches(args, convert) {
				return o.run(f, args)
			}
		}
	}
	return f.noSuchOverload(name, overloads[0].member, args...)
}

// matches reports whether the arguments fit the parameters. With convert, it converts numbers in place to make them fit.
func (o *overload) matches(args []ref.Val, convert bool) bool {
	for i, arg := range args {
		if typeOf(arg)&o.params[i] == 0 && (!convert || convertNumber(arg, o.params[i]) == nil) {
			return false
		}
	}
	for i := 0; convert && i < len(args); i++ {
		if v := convertNumber(args[i], o.params[i]); v != nil {
			args[i] = v
		}
	}
	return true
}

// convertNumber converts between an int and a whole double, and else gives nil.
func convertNumber(v ref.Val, want typeSet) ref.Val {
	switch n, ok := wholeNumber(v); {
	case ok && want == typeDouble && typeOf(v) == typeInt:
		return types.Double(n)
	case ok && want == typeInt && typeOf(v) == typeDouble:
		return n
	}
	return nil
}

func (f *frame) noSuchOverload(name string, member bool, args ...ref.Val) ref.Val {
	given := make([]typeSet, len(args))
	for i, arg := range args {
		given[i] = typeOf(arg)
	}
	return f.errorf("%s", noOverloadMessage(name, member, given))
}

func noOverloadMessage(name string, member bool, given []typeSet) string {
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
	case (given[0] == typeOptional) != (given[1] == typeOptional):
		message += "; unwrap the optional with orValue(...)"
	case name == operators.Add && (given[0] == typeString) != (given[1] == typeString):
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

func signature(name string, member bool, params []typeSet) string {
	names := make([]string, len(params))
	for i, k := range params {
		names[i] = k.String()
	}
	if member {
		name, names = names[0]+"."+name, names[1:]
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}
