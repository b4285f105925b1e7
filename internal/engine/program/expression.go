package program

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// An Expression is a compiled CEL expression.
type Expression struct {
	*expr.Program
	Place Place
	// Source is the string at that place, or with InKey its key. Offset is where the expression starts in it.
	Source string
	Offset int
	InKey  bool
	// Decides says that it is a condition or a part of a forEach.
	Decides bool
}

// Eval evaluates the expression, strictly if it decides what exists.
func (e *Expression) Eval(vars expr.Variables, budget *limit.Budget) (result expr.Result, err error) {
	if e.Decides {
		result, err = e.EvalStrict(vars, budget)
	} else {
		result, err = e.Program.Eval(vars, budget)
	}
	if err != nil {
		err = e.inSource(err)
	}
	return result, err
}

// inSource makes the place of an error one in the expression's Source.
func (e *Expression) inSource(err error) error {
	if inText, ok := errors.AsType[*expr.Error](err); ok {
		return expr.NewError(e.Source, expr.Span{Start: e.Offset + inText.Span.Start, End: e.Offset + inText.Span.End}, inText.Err)
	}
	return err
}

// SpanOf returns where the variable of a read stands in the expression's Source.
func (e *Expression) SpanOf(read expr.Read) expr.Span {
	start := e.Offset + read.Offset
	return expr.Span{Start: start, End: start + len(read.Variable.String())}
}

func (e *Expression) errorAt(read expr.Read, err error) *expr.Error {
	return expr.NewError(e.Source, e.SpanOf(read), err)
}

// VarsReads iterates over the expression's reads of vars.
func (e *Expression) VarsReads() iter.Seq[expr.Read] {
	return func(yield func(expr.Read) bool) {
		for _, read := range e.Reads() {
			if read.Variable == expr.Vars && !yield(read) {
				return
			}
		}
	}
}

type programKey struct {
	text  string
	scope expr.Scope
}

// expression compiles a field that may be empty. If kinds are given, the expression must be able to give one of them.
func (c *compiler) expression(text string, scope expr.Scope, parent *cursor, key string, kinds ...value.Kind) *Expression {
	if text == "" {
		return nil
	}
	at := parent.field(key)
	e := &Expression{Place: at.place(), Source: text, Decides: c.deciding || key == "condition"}
	if err := c.compileExpression(e, text, scope, at); err != nil {
		c.reject(at, false, err)
	}
	if e.Program == nil {
		return nil
	}
	if len(kinds) > 0 && !slices.ContainsFunc(kinds, e.Gives) {
		c.errorf(at, "must give %s", value.AnyOf(kinds))
	}
	return e
}

// compileExpression gives an expression its Program, unless it has a problem. It returns that if the text does not compile.
func (c *compiler) compileExpression(e *Expression, text string, scope expr.Scope, at *cursor) error {
	id := programKey{text, scope}
	if e.Program = c.programs[id]; e.Program == nil {
		if !c.spend(at, expressionCost+expressionCharCost*len(text)) {
			return nil
		}
		compiled, err := expr.Compile(text, scope)
		if err != nil {
			return e.inSource(err)
		}
		if c.programs == nil {
			c.programs = map[programKey]*expr.Program{}
		}
		e.Program, c.programs[id] = compiled, compiled
		c.program.bytes += compiled.Bytes()
		c.spend(at, compiled.PatternWork())
	}
	const expressionBytes = 64
	c.program.bytes += expressionBytes
	c.used |= e.Uses()
	if i := slices.IndexFunc(e.Reads(), func(read expr.Read) bool { return c.limitation.variables.Has(read.Variable) }); i >= 0 {
		read := e.Reads()[i]
		c.reject(at, e.InKey, e.errorAt(read, fmt.Errorf("cannot read %s %s", read.Variable, c.limitation.why)))
	}
	switch read := (varsRead{e, scope &^ c.limitation.variables}); {
	case !e.Uses().Has(expr.Vars):
	case c.deferred != nil:
		*c.deferred = append(*c.deferred, read)
	default:
		c.checkVars(read)
	}
	return nil
}

// limited runs a function that compiles a part of the input that may not read some variables.
func (c *compiler) limited(l limitation, compile func()) {
	c.limitation = l
	compile()
	c.limitation = limitation{}
}

// requiredExpression compiles a field named expression.
func (c *compiler) requiredExpression(text string, scope expr.Scope, parent *cursor, kinds ...value.Kind) *Expression {
	c.require(text != "", parent, "expression")
	return c.expression(text, scope, parent, "expression", kinds...)
}

func (c *compiler) condition(text string, scope expr.Scope, parent *cursor) *Expression {
	return c.expression(text, scope|inCondition, parent, "condition", value.Bool)
}
