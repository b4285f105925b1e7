package expr

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// A loop is what the comprehensions share: TARGET.NAME(VARIABLES, FILTER, BODY), where the filter may be left out.
type loop struct {
	target func(*frame) ref.Val
	filter *test
	body   func(*frame) ref.Val
	// slot is the first variable's. With two, they are an index and an item, or a key and a value.
	slot, variables int
	// cost is that of one turn.
	cost int
	at   int32
}

// loop compiles a comprehension, whose body is a test if isTest.
func (c *compiler) loop(e ast.Expr, args []ast.Expr, variables int, isTest bool) *loop {
	l := &loop{target: c.expect(args[0], kindList|kindMap, "a list or a map").eval, variables: variables, at: c.at(e)}
	l.slot = c.declare(args[1], kindAny)
	if variables == 2 {
		if c.declare(args[2], kindAny); args[1].AsIdent() == args[2].AsIdent() {
			c.refuse(args[2], "the two variables need different names")
		}
	}
	before, rest := c.nodes, args[1+variables:]
	if len(rest) == 2 {
		l.filter = new(c.test(rest[0]))
	}
	if isTest {
		l.body = c.test(rest[len(rest)-1]).run
	} else {
		l.body = c.compile(rest[len(rest)-1]).eval
	}
	l.cost = 2*itemCost + (c.nodes-before)*nodeCost
	c.locals = c.locals[:l.slot]
	return l
}

// run calls visit with the first variable and the body's value, for each item that passes the filter and does not
// fail, until visit returns false. A failure does not end the loop, as an error or a decisive item may be yet to come.
func (l *loop) run(f *frame, visit func(first, result ref.Val) bool) (failed failures) {
	target := l.target(f)
	var length int
	switch t := target.(type) {
	case *list:
		length = t.len()
	case *dict:
		length = t.len()
	case *failure:
		return failures{t}
	default:
		failed.add(locate(f.errorf("expected a list or a map, not %s", kindOf(target)), l.at))
	}
	for i := range length {
		f.spend(l.cost)
		held := f.held
		first := l.bind(f, target, i)
		var v ref.Val = types.True
		if l.filter != nil {
			v = l.filter.run(f)
		}
		passed := v == types.True
		if passed {
			v = l.body(f)
		}
		if failed.add(v) || kindOf(v)&(kindBool|kindNumber) != 0 {
			f.held = held // Nothing that this turn made is left.
		}
		if passed && !isFailure(v) && !visit(first, v) {
			break
		}
	}
	clear(f.stack[l.slot : l.slot+l.variables])
	return failed
}

// bind sets the variables for one turn, and returns the first.
func (l *loop) bind(f *frame, target ref.Val, i int) ref.Val {
	var first, second ref.Val
	switch t := target.(type) {
	case *list:
		if first = t.at(f, i); l.variables == 2 {
			first, second = types.Int(i), first
		}
	case *dict:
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
func quantifier(decisive types.Bool) func(*compiler, ast.Expr, []ast.Expr) operand {
	return func(c *compiler, e ast.Expr, args []ast.Expr) operand {
		l := c.loop(e, args, len(args)-2, true)
		return operand{kinds: kindBool, eval: func(f *frame) ref.Val {
			decided := false
			failed := l.run(f, func(_, v ref.Val) bool {
				decided = v == decisive
				return !decided
			})
			if decided {
				return decisive
			}
			return failed.or(!decisive)
		}}
	}
}

func (c *compiler) existsOne(e ast.Expr, args []ast.Expr) operand {
	l := c.loop(e, args, len(args)-2, true)
	return operand{kinds: kindBool, eval: func(f *frame) ref.Val {
		count := 0
		failed := l.run(f, func(_, v ref.Val) bool {
			if v == types.True {
				count++
			}
			return true
		})
		return failed.or(types.Bool(count == 1))
	}}
}

func (c *compiler) filter(e ast.Expr, args []ast.Expr) operand {
	l := c.loop(e, args, 1, true)
	return operand{kinds: kindList, eval: func(f *frame) ref.Val {
		var items []ref.Val
		failed := l.run(f, func(item, v ref.Val) bool {
			if v == types.True {
				f.keep(item)
				items = f.push(items, item)
			}
			return true
		})
		return failed.or(f.newList(items))
	}}
}

// keep accounts for a loop's item that outlives its turn.
func (f *frame) keep(item ref.Val) {
	if kindOf(item)&(kindList|kindMap) != 0 {
		f.hold(containerBytes)
	}
}

// toList compiles map and transformList.
func toList(variables int) func(*compiler, ast.Expr, []ast.Expr) operand {
	return func(c *compiler, e ast.Expr, args []ast.Expr) operand {
		l := c.loop(e, args, variables, false)
		return operand{kinds: kindList, eval: func(f *frame) ref.Val {
			var items []ref.Val
			failed := l.run(f, func(_, v ref.Val) bool {
				items = f.push(items, v)
				return true
			})
			return failed.or(f.newList(items))
		}}
	}
}

// pairs runs a loop, and hands each first variable with its body's value to finish.
func (l *loop) pairs(k kinds, finish func(*frame, []entry) ref.Val) operand {
	return operand{kinds: k, eval: func(f *frame) ref.Val {
		var pairs []entry
		failed := l.run(f, func(first, v ref.Val) bool {
			f.keep(first)
			f.reserveItems(len(pairs), 1)
			f.hold(itemBytes)
			pairs = append(pairs, entry{first, v})
			return true
		})
		made := locate(finish(f, pairs), l.at)
		failed.add(made)
		return failed.or(made)
	}}
}

func (c *compiler) sortBy(e ast.Expr, args []ast.Expr) operand {
	return c.loop(e, args, 1, false).pairs(kindList, (*frame).sortByValue)
}

func (c *compiler) transformMap(e ast.Expr, args []ast.Expr) operand {
	return c.loop(e, args, 2, false).pairs(kindMap, (*frame).newDict)
}

func (c *compiler) transformMapEntry(e ast.Expr, args []ast.Expr) operand {
	return c.loop(e, args, 2, false).pairs(kindMap, func(f *frame, pairs []entry) ref.Val {
		var entries []entry
		for _, pair := range pairs {
			d, ok := pair.value.(*dict)
			if !ok {
				return f.errorf("expected a map for each entry, not %s", kindOf(pair.value))
			}
			f.reserveItems(len(entries), d.len())
			for i := range d.len() {
				entries = append(entries, entry{d.keyAt(i), d.at(f, i)})
			}
		}
		made := f.newDict(entries)
		if d, ok := made.(*dict); ok && d.len() < len(entries) {
			return f.errorf("two entries have the same key")
		}
		return made
	})
}
