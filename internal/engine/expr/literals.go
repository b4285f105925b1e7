package expr

import (
	"context"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// An element is an item of a list literal, or a key or value of a map literal.
type element struct {
	operand
	at int32
	// optional is the ? that leaves the element out if it is an empty optional.
	optional bool
}

func (c *compiler) element(e ast.Expr, optional bool) element {
	if optional {
		return element{c.expect(e, kindOptional, "an optional"), c.at(e), true}
	}
	return element{operand: c.compile(e)}
}

// run gives nil for an element that is left out.
func (e *element) run(f *frame) ref.Val {
	v := e.eval(f)
	if !e.optional || isFailure(v) {
		return v
	}
	switch o, ok := v.(*types.Optional); {
	case !ok:
		return locate(f.errorf("expected an optional, not %s", kindOf(v)), e.at)
	case o.HasValue():
		return o.GetValue()
	}
	return nil
}

func (c *compiler) listLiteral(e ast.Expr) operand {
	literal := e.AsList()
	elements := make([]element, literal.Size())
	for i, item := range literal.Elements() {
		elements[i] = c.element(item, literal.IsOptional(int32(i)))
	}
	return c.fold(e, elements, operand{kinds: kindList, eval: func(f *frame) ref.Val {
		f.reserveItems(0, len(elements))
		items := make([]ref.Val, 0, len(elements))
		var failed failures
		for i := range elements {
			if v := elements[i].run(f); v != nil && !failed.add(v) {
				items = append(items, v)
			}
		}
		return failed.or(f.newList(items))
	}})
}

func (c *compiler) mapLiteral(e ast.Expr) operand {
	var elements []element
	for _, pair := range e.AsMap().Entries() {
		m := pair.AsMapEntry()
		key := c.expect(m.Key(), keyKinds, "a string, an int or a bool as a key")
		elements = append(elements, element{operand: key}, c.element(m.Value(), m.IsOptional()))
	}
	at := c.at(e)
	return c.fold(e, elements, operand{kinds: kindMap, eval: func(f *frame) ref.Val {
		f.reserveItems(0, len(elements)/2)
		entries := make([]entry, 0, len(elements)/2)
		var failed failures
		for pair := range slices.Chunk(elements, 2) {
			key, v := pair[0].run(f), pair[1].run(f)
			keyFailed := failed.add(key)
			if !failed.add(v) && !keyFailed && v != nil {
				entries = append(entries, entry{key, v})
			}
		}
		made := locate(f.newDict(entries), at)
		failed.add(made)
		return failed.or(made)
	}})
}

// fold builds a literal once, if all its elements are constants.
func (c *compiler) fold(e ast.Expr, elements []element, literal operand) operand {
	if c.err != nil || slices.ContainsFunc(elements, func(e element) bool { return e.constant == nil }) {
		return literal
	}
	budget := limit.NewBudget(context.Background(), 0) // Far more than a literal within maxLength can take.
	v := literal.eval(&frame{budget: &budget})
	if failed, ok := v.(*failure); ok {
		return c.refuse(e, "%s", failed.message)
	}
	return constant(v)
}
