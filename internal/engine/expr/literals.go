package expr

import (
	"context"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types/ref"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// element compiles an item of a list literal, or a value of a map literal. With a ? before it, it is an optional to
// unwrap, and evaluates to nil if that is empty.
func (c *compiler) element(e ast.Expr, optional bool) operand {
	if !optional {
		return c.compile(e)
	}
	eval := c.expect(e, typeOptional, "an optional").checked(typeOptional, c.at(e), notOptional)
	return operand{eval: orElse(eval, func(*frame) ref.Val { return nil }, true)}
}

func (c *compiler) listLiteral(e ast.Expr) operand {
	elements := make([]operand, e.AsList().Size())
	for i, item := range e.AsList().Elements() {
		elements[i] = c.element(item, e.AsList().IsOptional(int32(i)))
	}
	return c.fold(e, elements, operand{types: typeList, eval: strict(elements, c.at(e), func(f *frame, items []ref.Val) ref.Val {
		f.reserveItems(0, len(items))
		return f.newList(slices.DeleteFunc(slices.Clone(items), func(item ref.Val) bool { return item == nil }))
	})})
}

func (c *compiler) mapLiteral(e ast.Expr) operand {
	var elements []operand
	for _, pair := range e.AsMap().Entries() {
		m := pair.AsMapEntry()
		key := c.expect(m.Key(), keyTypes, "a string, an int or a bool as a key")
		elements = append(elements, key, c.element(m.Value(), m.IsOptional()))
	}
	at := c.at(e)
	return c.fold(e, elements, operand{types: typeMap, eval: func(f *frame) ref.Val {
		f.reserveItems(0, len(elements)/2)
		entries := make([]entry, 0, len(elements)/2)
		var failed failures
		for pair := range slices.Chunk(elements, 2) {
			key, v := pair[0].eval(f), pair[1].eval(f)
			keyFailed := failed.add(key)
			if !failed.add(v) && !keyFailed && v != nil {
				entries = append(entries, entry{key, v})
			}
		}
		return failed.or(locate(f.newMap(entries), at))
	}})
}

// fold builds a literal once, if all its elements are constants.
func (c *compiler) fold(e ast.Expr, elements []operand, literal operand) operand {
	if c.err != nil || slices.ContainsFunc(elements, func(e operand) bool { return e.constant == nil }) {
		return literal
	}
	budget := limit.NewBudget(context.Background(), 0) // Far more than a literal within maxLength can take.
	v := literal.eval(&frame{budget: &budget})
	if failed, ok := v.(*failure); ok {
		return c.reportError(e, "%s", failed.message)
	}
	return constant(v)
}
