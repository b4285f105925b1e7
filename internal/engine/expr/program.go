// Package expr compiles and evaluates CEL expressions over lazy values.
//
// The parser, the scalar types and the function libraries are cel-go's. The interpreter is this package's own, because
// cel-go's cannot tell a missing key from an error, cannot be charged before it spends, and iterates maps in random order.
// The tests compare it with cel-go and with cel-spec's conformance suite.
package expr

import (
	"errors"
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Program is a compiled expression. It is immutable, and may be evaluated concurrently.
type Program struct {
	text  string
	root  operand
	reads []Read
	uses  Scope
	// slots is how many local variables can be in scope at once.
	slots       int
	cost        int
	bytes       int
	patternWork int
}

// A Read is a longest chain of constant fields, keys and indexes that starts at a variable.
type Read struct {
	Variable Variable
	Path     value.Path
	// Needs is how many steps of the path must be there. The rest are under has(), .? or [?].
	Needs int
	// Offset is where the variable stands in the text, in bytes.
	Offset int
	// KeyPrefix is the constant start of a computed key that follows the path, as in resources['subnet-' + each.key].
	KeyPrefix string
	// PastKey goes on past a key that has a KeyPrefix. Its Path has a wildcard for the key.
	PastKey *Read
	// Conditional says that the expression may have a result without it: it is in a branch, in an operand of && or ||, or
	// in the argument of a macro.
	Conditional bool
	// Tests is the constant key that it is searched for, as in 'db' in resources.
	Tests string
	// OfItems has what a macro that goes through it reads of each item, with paths that start at the item.
	OfItems []Read
}

// A Result is what an expression gave. If both fields are zero, that is an empty optional.
type Result struct {
	Value value.Value
	// Missing has the reads that make the result unknown, or the first few of many. One that met a mark comes first.
	Missing []Missing
}

// Compile compiles an expression that may read the allowed variables. A mistake in the text is an *Error.
func Compile(text string, allowed Scope) (*Program, error) {
	if p := programs.get(text); p != nil && p.uses&^allowed == 0 {
		return p, nil
	}
	p, err := compile(strings.Clone(text), allowed)
	if err == nil {
		programs.put(p)
	}
	return p, err
}

// Text returns the expression as it was written.
func (p *Program) Text() string { return p.text }

// Uses returns the variables that the expression names.
func (p *Program) Uses() Scope { return p.uses }

// Reads returns what the expression reads, in the order of the text. The caller must not change it.
func (p *Program) Reads() []Read { return p.reads }

// OnlyRead returns the read that the expression is, if it has nothing else but an empty list or map as a fallback.
func (p *Program) OnlyRead() (Read, bool) {
	if !p.root.isRead || len(p.reads) != 1 {
		return Read{}, false
	}
	return p.reads[0], true
}

// IsOptional reports whether the result is always an optional, so that it is no value if that is empty.
func (p *Program) IsOptional() bool { return p.root.types == typeOptional }

// Gives reports whether the result could be of this kind. Absent stands for an empty optional.
func (p *Program) Gives(k value.Kind) bool { return p.root.types&(jsonTypes[k]|typeOptional) != 0 }

// Bytes estimates the memory that the program holds.
func (p *Program) Bytes() int { return p.bytes }

// PatternWork returns what the expression's constant regular expressions cost to compile, in limit.Budget's units. The
// rest of compiling is in step with the text's length.
func (p *Program) PatternWork() int { return p.patternWork }

// Eval evaluates the program and charges the budget for it. An error that is not a limit's may quote values.
func (p *Program) Eval(vars Variables, budget *limit.Budget) (Result, error) {
	return p.eval(vars, budget, false)
}

// EvalStrict is Eval for an expression that decides what exists. There it is an error to compare "3" with 3 or "true" with
// true, because the usual answer, false, would delete a resource.
func (p *Program) EvalStrict(vars Variables, budget *limit.Budget) (Result, error) {
	return p.eval(vars, budget, true)
}

func (p *Program) eval(vars Variables, budget *limit.Budget, strict bool) (result Result, err error) {
	defer value.Catch(&err)
	if v := p.lookUp(vars); v.Exists() {
		return Result{Value: v}, budget.Spend(p.cost + len(p.text))
	}
	f := newFrame(vars, budget, p.slots)
	f.strict = strict
	defer f.finish(&err)
	f.spend(p.cost)
	v := p.root.eval(f)
	if failed, ok := v.(*failure); ok {
		if failed.isUnknown() {
			return Result{Missing: failed.missing}, nil
		}
		return Result{}, errorAt(p.text, failed.at, errors.New(failed.message))
	}
	if v = unwrap(v); v == types.OptionalNone {
		return Result{}, nil
	}
	result.Value, err = f.export(v)
	return result, err
}

// lookUp is a short cut for the usual expression, a path to a value that is there. For any other it returns no value.
func (p *Program) lookUp(vars Variables) value.Value {
	if !p.root.isPath || len(p.reads) != 1 {
		return value.Value{}
	}
	v, marks := vars.Variable(p.reads[0].Variable)
	if !marks.IsEmpty() {
		return value.Value{}
	}
	for _, step := range p.reads[0].Path {
		if !v.IsAdopted() { // Decoding it has to be charged.
			return value.Value{}
		}
		v = v.Field(step.Field)
	}
	if v.IsContainer() && !v.IsAdopted() {
		return value.Value{}
	}
	return v
}
