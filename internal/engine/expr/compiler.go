package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

const (
	// maxLength is how many bytes an expression may have.
	maxLength = 20_000
	// maxNesting is how deep an expression's tree may be.
	maxNesting = 250
	// maxProgramBytes bounds the regular expressions of one program, which are all that can make it large.
	maxProgramBytes = 8 << 20
	// programBytes and nodeBytes estimate a program's memory. TestBytes checks them against the heap.
	programBytes, nodeBytes = 200, 110
)

// An evaluator gives a value or a *failure.
type evaluator func(*frame) ref.Val

// An operand is a compiled part of an expression.
type operand struct {
	eval evaluator
	// constant is the value, if it is known already.
	constant ref.Val
	types    typeSet
	// omits is set on omit(), and on a conditional that has it as a branch.
	omits bool
	// isPath is set on a chain of constant fields of a JSON variable.
	isPath bool
	// isRead is set on what gives the value of its one Read, or else nothing or an empty container.
	isRead bool
}

func constant(v ref.Val) operand {
	return operand{eval: func(*frame) ref.Val { return v }, constant: v, types: typeOf(v)}
}

// checked returns an evaluator that gives an error for a value of an unwanted type. The format's %s is that type.
func (o operand) checked(want typeSet, at int32, format string) evaluator {
	eval := o.eval
	if o.types&^want == 0 {
		return eval
	}
	return func(f *frame) ref.Val {
		v := eval(f)
		if isFailure(v) || typeOf(v)&want != 0 {
			return v
		}
		return locate(f.errorf(format, typeOf(v)), at)
	}
}

// asOptional wraps a value that is not an optional already.
func (o operand) asOptional() operand {
	eval := o.eval
	return operand{types: typeOptional, eval: func(f *frame) ref.Val {
		v := eval(f)
		if isFailure(v) || typeOf(v) == typeOptional {
			return v
		}
		return types.OptionalOf(v)
	}}
}

// A compiler turns a parsed tree, whose macros are still calls, into operands.
type compiler struct {
	*Program
	library *library
	source  *ast.SourceInfo
	allowed Scope
	// locals has the variables of the enclosing macros, each at its slot.
	locals []local
	nodes  int
	// err is the first error. Compilation goes on after it, and its result is dropped.
	err error
}

type local struct {
	name  string
	types typeSet
	// itemOf is the position, from 1, of the read whose items it stands for, if any.
	itemOf int
}

func compile(text string, allowed Scope) (*Program, error) {
	switch {
	case len(text) > maxLength:
		return nil, limit.Errorf("an expression may have %d bytes", maxLength)
	case strings.TrimSpace(text) == "":
		return nil, errors.New("the expression is empty")
	}
	lib, err := loadLibrary()
	if err != nil {
		return nil, fmt.Errorf("cannot load the CEL libraries: %w", err)
	}
	source := common.NewTextSource(text)
	tree, issues := lib.parser.Parse(source)
	if all := issues.GetErrors(); len(all) > 0 {
		return nil, syntaxError(source, all[0])
	}
	c := compiler{Program: &Program{text: text}, library: lib, source: tree.SourceInfo(), allowed: allowed}
	if c.root = c.compile(tree.Expr()); c.err != nil {
		return nil, c.err
	}
	slices.SortFunc(c.reads, func(a, b Read) int { return a.Offset - b.Offset })
	c.cost = evalCost + c.nodes*nodeCost
	c.bytes += programBytes + 2*len(text) + c.nodes*nodeBytes
	return c.Program, nil
}

func (c *compiler) at(e ast.Expr) int32 {
	r, _ := c.source.GetOffsetRange(e.ID())
	return r.Start
}

func (c *compiler) compile(e ast.Expr) operand {
	c.nodes++
	switch e.Kind() {
	case ast.LiteralKind:
		return constant(e.AsLiteral())
	case ast.IdentKind, ast.SelectKind:
		return c.selection(e, false)
	case ast.ListKind:
		return c.listLiteral(e)
	case ast.MapKind:
		return c.mapLiteral(e)
	case ast.CallKind:
		return c.call(e)
	default:
		return c.reportError(e, "cannot create a protobuf message; write a map, such as {'name': 1}")
	}
}

// expect compiles an expression, and reports an error if it cannot have any of the wanted types.
func (c *compiler) expect(e ast.Expr, want typeSet, what string) operand {
	o := c.compile(e)
	if o.types&want == 0 {
		return c.reportError(e, "expected %s, not %s", what, o.types)
	}
	return o
}

func (c *compiler) call(e ast.Expr) operand {
	call := e.AsCall()
	name, args, member := call.FunctionName(), call.Args(), call.IsMemberFunction()
	if member {
		if target := call.Target(); target.Kind() == ast.IdentKind && slices.Contains(c.library.names, target.AsIdent()+"."+name) {
			name, member = target.AsIdent()+"."+name, false
		} else {
			args = append([]ast.Expr{target}, args...)
		}
	}
	switch name {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		return c.selection(e, false)
	case operators.LogicalAnd, operators.LogicalOr:
		defer c.markConditional(len(c.reads), -1)
		return c.logic(args, name == operators.LogicalOr)
	case operators.Conditional:
		defer c.markConditional(len(c.reads), c.at(e))
		return c.conditional(args)
	case operators.In:
		defer c.markTested(len(c.reads), args[0], args[1])
	}
	name = strings.TrimPrefix(name, ".")
	if m, ok := c.library.macros[name]; ok {
		if m.member != member || len(args) < m.minArgs || len(args) > m.maxArgs {
			return c.reportError(e, "%s is written %s", name, m.usage)
		}
		if name != "has" {
			defer c.markConditional(len(c.reads), c.at(e))
		}
		return m.compile(c, e, args)
	}
	return c.function(e, name, member, args)
}

// markTested notes a constant key on the read at an index, if that read is all that is searched for it.
func (c *compiler) markTested(index int, key, in ast.Expr) {
	steps := 0
	for step, ok := parseStep(in); ok; step, ok = parseStep(in) {
		steps, in = steps+1, step.from
	}
	if key.Kind() == ast.LiteralKind && in.Kind() == ast.IdentKind && len(c.reads) == index+1 && len(c.reads[index].Path) == steps {
		c.reads[index].Tests = textOf(key.AsLiteral())
	}
}

// markConditional marks the reads from an index on that stand after a place in the text.
func (c *compiler) markConditional(from int, after int32) {
	offset := byteOffset(c.text, after)
	for i := from; i < len(c.reads); i++ {
		c.reads[i].Conditional = c.reads[i].Conditional || c.reads[i].Offset >= offset
	}
}

// name compiles an identifier that names a local variable or a constant.
func (c *compiler) name(e ast.Expr) operand {
	name := e.AsIdent()
	if slot := c.slotOf(name); slot >= 0 {
		return operand{eval: func(f *frame) ref.Val { return f.stack[slot] }, types: c.locals[slot].types}
	}
	if v, ok := c.library.constants[strings.TrimPrefix(name, ".")]; ok {
		return constant(v)
	}
	return c.reportUndeclaredVariable(e)
}

func (c *compiler) slotOf(name string) int {
	for slot, l := range slices.Backward(c.locals) {
		if l.name == name {
			return slot
		}
	}
	return -1
}

// declare brings a local variable into scope, and returns its slot.
func (c *compiler) declare(e ast.Expr, k typeSet) int {
	if e.Kind() != ast.IdentKind {
		c.reportError(e, "expected a name for the variable")
	}
	c.locals = append(c.locals, local{name: e.AsIdent(), types: k})
	c.slots = max(c.slots, len(c.locals))
	return len(c.locals) - 1
}

// test compiles a boolean expression. Whatever that allocates is garbage once it has given its answer.
func (c *compiler) test(e ast.Expr) evaluator {
	eval := c.expect(e, typeBool, "a bool").checked(typeBool, c.at(e), "expected a bool, not %s")
	return func(f *frame) ref.Val {
		held := f.held
		v := eval(f)
		f.held = held
		return v
	}
}

// logic compiles && or ||. An operand with the decisive value is the result, even if others fail.
func (c *compiler) logic(args []ast.Expr, decisive types.Bool) operand {
	tests := make([]evaluator, len(args))
	for i, arg := range args {
		tests[i] = c.test(arg)
	}
	return operand{types: typeBool, eval: func(f *frame) ref.Val {
		var failed failures
		for _, t := range tests {
			if v := t(f); !failed.add(v) && v == decisive {
				return v
			}
		}
		return failed.or(!decisive)
	}}
}

func (c *compiler) conditional(args []ast.Expr) operand {
	condition, yes, no := c.test(args[0]), c.compile(args[1]), c.compile(args[2])
	omits := yes.omits || no.omits
	if omits { // Both branches must be optionals for {?key: ...} and orValue to take the result.
		yes, no = yes.asOptional(), no.asOptional()
	}
	then, otherwise := yes.eval, no.eval
	return operand{omits: omits, types: yes.types | no.types, eval: func(f *frame) ref.Val {
		switch v := condition(f); v {
		case types.True:
			return then(f)
		case types.False:
			return otherwise(f)
		default:
			return v
		}
	}}
}
