package expr

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// A loop is a comprehension: TARGET.NAME(VARIABLES, FILTER, BODY). Without a body, it gives its first variable.
type loop struct {
	target, filter, body evaluator
	// keep is the filter's answer for the items that count.
	keep types.Bool
	// slot is the first variable's. With two, they are an index and an item, or a key and a value.
	slot, variables int
	// cost is that of one iteration.
	cost int
	at   int32
}

func (c *compiler) loop(e ast.Expr, args []ast.Expr, variables int, hasBody bool) *loop {
	l := &loop{keep: true, variables: variables, at: c.at(e)}
	target := c.expect(args[0], typeList|typeMap, "a list or a map")
	l.target = target.checked(typeList|typeMap, l.at, "expected a list or a map, not %s")
	l.slot = c.declare(args[1], typeDyn)
	if variables == 2 {
		if c.declare(args[2], typeDyn); args[1].AsIdent() == args[2].AsIdent() {
			c.reportError(args[2], "the two variables need different names")
		}
	}
	if target.isRead {
		c.locals[len(c.locals)-1].itemOf = len(c.reads)
	}
	before, rest := c.nodes, args[1+variables:]
	if len(rest) == 2 || !hasBody {
		l.filter = c.test(rest[0])
	}
	if hasBody {
		l.body = c.compile(rest[len(rest)-1]).eval
	}
	l.cost = 2*itemCost + (c.nodes-before)*nodeCost
	c.locals = c.locals[:l.slot]
	return l
}

// run calls visit with the first variable and the result of each iteration that passes the filter, until visit returns
// false. A failure is collected and does not end the loop, because a later item may decide the answer or fail with an error.
func (l *loop) run(f *frame, visit func(first, result ref.Val) bool) (failed failures) {
	target := l.target(f)
	failed.add(target)
	for i := range length(target) {
		f.spend(l.cost)
		held, first := f.held, l.bind(f, target, i)
		if l.filter != nil {
			if v := l.filter(f); failed.add(v) || v != l.keep {
				f.held = held
				continue
			}
		}
		result := first
		if l.body != nil {
			result = l.body(f)
		}
		if failed.add(result) || typeOf(result)&(typeBool|typeNumber) != 0 {
			f.held = held // Nothing that this iteration made is reachable.
		}
		if !isFailure(result) && !visit(first, result) {
			break
		}
	}
	clear(f.stack[l.slot : l.slot+l.variables])
	return failed
}

// bind sets the variables for one iteration, and returns the first.
func (l *loop) bind(f *frame, target ref.Val, i int) ref.Val {
	var first, second ref.Val
	switch t := target.(type) {
	case *listVal:
		if first = t.at(f, i); l.variables == 2 {
			first, second = types.Int(i), first
		}
	case *mapVal:
		if first = t.keyAt(i); l.variables == 2 {
			second = t.at(f, i)
		}
	}
	if f.stack[l.slot] = first; second != nil {
		f.stack[l.slot+1] = second
	}
	return first
}

// quantifier compiles all and exists, which are && and || over the items.
func quantifier(decisive types.Bool) macroCompiler {
	return func(c *compiler, e ast.Expr, args []ast.Expr) operand {
		l := c.loop(e, args, len(args)-2, false)
		l.keep = decisive
		return operand{types: typeBool, eval: func(f *frame) ref.Val {
			decided := false
			if failed := l.run(f, func(_, _ ref.Val) bool { decided = true; return false }); !decided {
				return failed.or(!decisive)
			}
			return decisive
		}}
	}
}

func (c *compiler) existsOne(e ast.Expr, args []ast.Expr) operand {
	l := c.loop(e, args, len(args)-2, false)
	return operand{types: typeBool, eval: func(f *frame) ref.Val {
		count, held := 0, f.held
		failed := l.run(f, func(_, _ ref.Val) bool { count, f.held = count+1, held; return true })
		return failed.or(types.Bool(count == 1))
	}}
}

// toList compiles filter, map and transformList.
func toList(variables int, hasBody bool) macroCompiler {
	return func(c *compiler, e ast.Expr, args []ast.Expr) operand {
		l := c.loop(e, args, variables, hasBody)
		return operand{types: typeList, eval: func(f *frame) ref.Val {
			var items []ref.Val
			failed := l.run(f, func(_, v ref.Val) bool { items = f.push(items, v); return true })
			return failed.or(f.newList(items))
		}}
	}
}

// pairs runs a loop, and hands each first variable with its body's value to finish.
func (l *loop) pairs(k typeSet, finish func(*frame, []entry) ref.Val) operand {
	return operand{types: k, eval: func(f *frame) ref.Val {
		var pairs []entry
		failed := l.run(f, func(first, v ref.Val) bool {
			if typeOf(first)&(typeList|typeMap) != 0 {
				f.hold(containerBytes) // The item outlives its iteration.
			}
			f.reserveItems(len(pairs), 1)
			f.hold(itemBytes)
			pairs = append(pairs, entry{first, v})
			return true
		})
		return failed.or(locate(finish(f, pairs), l.at))
	}}
}

func (c *compiler) sortBy(e ast.Expr, args []ast.Expr) operand {
	return c.loop(e, args, 1, true).pairs(typeList, (*frame).sortByValue)
}

func (c *compiler) transformMap(e ast.Expr, args []ast.Expr) operand {
	return c.loop(e, args, 2, true).pairs(typeMap, (*frame).newMap)
}

func (c *compiler) transformMapEntry(e ast.Expr, args []ast.Expr) operand {
	return c.loop(e, args, 2, true).pairs(typeMap, func(f *frame, pairs []entry) ref.Val {
		var entries []entry
		for _, pair := range pairs {
			d, ok := pair.value.(*mapVal)
			if !ok {
				return f.errorf("expected a map for each entry, not %s", typeOf(pair.value))
			}
			entries = f.pushEntries(entries, d)
		}
		made := f.newMap(entries)
		if !isFailure(made) && length(made) < len(entries) {
			return f.errorf("two entries have the same key")
		}
		return made
	})
}
