package expr

import (
	"math/bits"
	"sync"

	"github.com/google/cel-go/common/types/ref"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// What work costs, in limit.Budget's units. BenchmarkBudget shows how long a unit takes on each kind of work.
const (
	evalCost = 100
	// nodeCost is charged for each node of the tree, whether it runs or not: once, and again on each iteration of a loop.
	nodeCost = 20
	itemCost = 40
	callCost = 200
	// computedKeyCost allows for cache misses: unlike a constant, such a key may lead anywhere in a large container.
	computedKeyCost = 200
	// runeCost is for each byte of a text that a library decodes, parses or quotes.
	runeCost = 12
	// bytesPerUnit is how many bytes are compared or hashed for one unit.
	bytesPerUnit = 8
)

// What values take in memory, in bytes.
const (
	// maxHeld is the most that one evaluation may hold.
	maxHeld        = 100 << 20
	itemBytes      = 48
	containerBytes = 96
	// encodedItemBytes is the least that an item takes in a response.
	encodedItemBytes = 4
)

// A frame is the state of one evaluation.
type frame struct {
	vars   Variables
	budget *limit.Budget
	// loaded has the variables whose values and marks are cached here.
	loaded Scope
	values [variableCount]value.Value
	marks  [variableCount]*Marks
	// strict makes it an error to compare "3" with 3 or "true" with true. textMismatch records such a comparison.
	strict, textMismatch bool
	// stack holds the local variables, and above them the arguments of the calls under way. What goes out of scope
	// is cleared, as held no longer counts it.
	stack []ref.Val
	// held is an upper bound on the memory of the reachable values that this evaluation built.
	held int
	// pattern is the regular expression last made from a value, which a loop is likely to use again.
	pattern *pattern
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func newFrame(vars Variables, budget *limit.Budget, slots int) *frame {
	f := frames.Get().(*frame)
	f.vars, f.budget = vars, budget
	f.stack = append(f.stack, make([]ref.Val, slots)...)
	return f
}

// An abort is the panic that ends an evaluation at a limit. Unlike a failure, no operator can ignore it.
type abort struct{ err error }

// finish must be deferred. It turns an abort into an error, and clears and recycles the frame.
func (f *frame) finish(err *error) {
	clear(f.stack)
	for ; f.loaded != 0; f.loaded &= f.loaded - 1 {
		v := bits.TrailingZeros16(uint16(f.loaded))
		f.values[v], f.marks[v] = value.Value{}, nil
	}
	f.vars, f.budget, f.stack, f.held, f.pattern = nil, nil, f.stack[:0], 0, nil
	frames.Put(f)
	switch r := recover().(type) {
	case nil:
	case abort:
		*err = r.err
	default:
		panic(r)
	}
}

// abortOn ends the evaluation with a limit's error, unless that is nil.
func abortOn(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func (f *frame) variable(v Variable) (document, *Marks) {
	if !f.loaded.Has(v) {
		f.loaded |= 1 << v
		f.values[v], f.marks[v] = f.vars.Variable(v)
		f.values[v] = f.cacheDecoded(f.values[v])
	}
	return document{value: f.values[v], shape: variables[v].shape, origin: origin{variable: v}}, f.marks[v]
}

// cacheDecoded returns a container that is decoded once, not on each access. One from an arena is returned as it is.
func (f *frame) cacheDecoded(v value.Value) value.Value {
	var heap *value.Arena
	adopted := heap.Adopt(v)
	if adopted != v {
		f.hold(adopted.Len() * (itemBytes + containerBytes))
		f.spend(callCost + adopted.Len()*callCost)
	}
	return adopted
}

// with evaluates a body with a local variable set.
func (f *frame) with(slot int, v ref.Val, body evaluator) ref.Val {
	f.stack[slot] = v
	result := body(f)
	f.stack[slot] = nil
	return result
}

func (f *frame) spend(units int) { abortOn(f.budget.Spend(units)) }

var errTooMuchMemory = limit.Errorf("an expression may hold %d MiB of values at once", maxHeld>>20)

// hold accounts for memory that is about to be taken.
func (f *frame) hold(bytes int) {
	if f.held += bytes; f.held > maxHeld {
		abortOn(errTooMuchMemory)
	}
}

// reserveText accounts for a string or bytes that is about to be made.
func (f *frame) reserveText(bytes int) {
	abortOn(f.budget.Fits(bytes))
	f.hold(bytes)
	f.spend(itemCost + bytes)
}

// reserveItems accounts for adding items to a list or map that has some already.
func (f *frame) reserveItems(have, more int) {
	abortOn(f.budget.Fits((have + more) * encodedItemBytes))
	f.hold(more * itemBytes)
	f.spend(more * itemCost)
}
