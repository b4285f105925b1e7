package validate

import (
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// staysTrue reports whether an outage cannot make a condition false: the operands of && that it affects are true when all
// that they have a fallback for is missing.
func (l outages) staysTrue(f *flow.Flow) bool {
	if f.Role != program.RoleCondition {
		return false
	}
	var affected []int
	for _, from := range f.From {
		if l.ofSource(f, from).effect != unaffected {
			affected = append(affected, from.Field.Read.Offset)
		}
	}
	var kept []string
	start, uses := 0, f.Expression.Uses()
	for operand := range strings.SplitSeq(f.Expression.Text(), "&&") {
		end := start + len(operand)
		// One that does not compile is split inside parentheses or a string.
		if _, err := expr.Compile(operand, uses); err != nil || slices.ContainsFunc(affected, func(at int) bool { return start <= at && at < end }) {
			kept = append(kept, operand)
		}
		start = end + len("&&")
	}
	rest, err := expr.Compile(strings.Join(kept, "&&"), uses)
	return err == nil && l.evaluate(f, rest).Bool()
}

// variables are those of an expression during an outage.
type variables map[expr.Variable]value.Value

func (vars variables) Variable(v expr.Variable) (value.Value, *expr.Marks) { return vars[v], nil }

// setDefault sets a part of a variable, unless it has a value.
func (vars variables) setDefault(name expr.Variable, path value.Path, to value.Value) {
	v := vars[name]
	if there, _ := v.Get(path); to.Exists() && !there.Exists() && (*value.Arena)(nil).Set(&v, path, to) == nil {
		vars[name] = v
	}
}

// evaluate returns what an expression of a flow gives when its optional fields are missing, or no value.
func (l outages) evaluate(f *flow.Flow, e *expr.Program) value.Value {
	vars := variables{}
	for _, from := range f.From {
		r := from.Field.Read
		if r == nil {
			continue
		}
		if by := l.providersOf(f, from); len(by) == 1 && slices.Equal(by[0].To, from.Address) {
			vars.setDefault(r.Variable, r.Path, l.fallbackOf(by[0]))
		}
		if r.Variable == expr.Each { // So a computed name is its prefix.
			vars.setDefault(r.Variable, r.Path, value.NewString(""))
		}
		path, needs := r.Path, r.Needs
		if hasComputedName(from) {
			path, needs = slices.Concat(value.Fields(r.KeyPrefix), r.PastKey.Path[1:]), r.PastKey.Needs
		}
		if (needs < len(path) || r.Tests != "") && (r.Variable != expr.Vars || needs > 0) {
			vars.setDefault(r.Variable, path[:needs], value.NewObject())
		}
	}
	result, _ := e.Eval(vars, &l.budgetStep.budget) // An error gives no value.
	return result.Value
}

// fallbackOf returns what a variable or a patch gives during an outage, or no value.
func (l outages) fallbackOf(f *flow.Flow) value.Value {
	v, seen := l.fallbacks[f]
	if seen || f.Patch != nil && len(f.Patch.Transforms) > 0 {
		return v
	}
	l.fallbacks[f] = v // Values may pass through the status in a cycle.
	if e := onlyExpression(f.Node); e != nil {
		v = l.evaluate(f, e.Program)
	}
	if !v.Exists() && f.Patch != nil && f.Patch.Default != nil {
		v = *f.Patch.Default
	}
	l.fallbacks[f] = v
	return v
}
