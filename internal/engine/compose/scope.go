package compose

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A scope is where in the input a run is. A method that goes on in another scope takes it by value, so none changes
// its caller's. The others take a pointer, which saves a copy.
type scope struct {
	*run
	entry *program.Entry
	res   *resource
	item  *item
	// locals are the entry's vars. sees is set while a variable is evaluated, to the vars that it is one of.
	locals, sees *vars
	// patch is the patch at work, and via the place of the PatchSet patch that led to it.
	patch *program.Patch
	via   program.Place
	// doubt is why it is not known whether this part of the input applies, or nil if it does.
	doubt *unknown
	mode  mode
}

// A mode says which of an entry's patches and connection details take effect.
type mode uint8

const (
	// composing runs them all. In doubt, each is unknown.
	composing mode = iota
	// keeping is for a resource that is kept in doubt. Whatever reads it works as usual.
	keeping
	// keepingItem and keepingItems are keeping for the one item or the several that exist of a loop that is not known.
	// What they write together is unknown: some may be missing, and their order is not known.
	keepingItem
	keepingItems
	// retaining is for a resource that is no longer wanted, but must not be deleted. Whatever reads it runs, but
	// replaces nothing, so that it yields to whatever has taken its place.
	retaining
)

func (m mode) keeps() bool { return m >= keeping && m <= keepingItems }

// inDoubt returns the scope under one more unknown condition, if why is not nil.
func (s scope) inDoubt(why *unknown) scope {
	if why != nil && s.mode.keeps() {
		s.doubt, s.mode = why, composing
	}
	s.doubt = cmp.Or(s.doubt, why)
	return s
}

// begin moves the run to a place, and charges for the work there.
func (s *scope) begin(place program.Place, cost int) error {
	s.at = s.siteAt(place)
	if err := s.budget.Spend(cost); err != nil {
		return s.fail(place, err)
	}
	return nil
}

// eval returns an expression's value, or else why it has none.
func (s *scope) eval(e *program.Expression) (value.Value, absence, error) {
	v, why, err := s.evalOn(e, value.Value{})
	switch {
	case err == nil:
		return v, why, nil
	case s.doubt != nil && !errors.Is(err, limit.ErrExceeded):
		// The condition that is in doubt may be what guards against this error.
		return value.Value{}, absence{unknown: s.doubt}, nil
	}
	return v, why, s.failOnValues(e.Place, s.nodeOf(e.Place), err)
}

// evalOn is eval with the input of a cel transform. Its error has no place yet, and may quote values.
func (s *scope) evalOn(e *program.Expression, input value.Value) (value.Value, absence, error) {
	vs := &s.variables
	if e.Uses().Has(expr.Vars) {
		vars, marks, err := s.varsFor(e)
		if err != nil {
			return value.Value{}, absence{}, err
		}
		vs.vars, vs.varsMarks = vars, marks
	}
	vs.scope, vs.input = *s, input
	result, err := e.Eval(vs, &s.budget)
	if result.Missing != nil {
		why, err := s.unknownReads(e, result.Missing)
		return value.Value{}, absence{unknown: why}, err
	}
	return result.Value, absence{kind: emptyOptional, expression: e}, err
}

// nodeOf returns the place of the program's node that the expression at a place belongs to.
func (s *scope) nodeOf(place program.Place) program.Place {
	if p := s.patch; p != nil && (p.Condition == nil || p.Condition.Place != place) {
		return p.Place
	}
	return place
}

// test evaluates a boolean expression. If it has no answer, why is not nil.
func (s *scope) test(e *program.Expression) (answer bool, why *unknown, err error) {
	v, absent, err := s.eval(e)
	switch {
	case err != nil:
		return false, nil, err
	case !v.Exists():
		return false, s.unknownAbsence(e.Place, absent), nil
	case v.Kind() != value.Bool:
		return false, nil, s.fail(e.Place, fmt.Errorf("must give a boolean, not %s", v.Kind()))
	}
	return v.Bool(), nil, nil
}

// decide evaluates a condition, where nil counts as true. Unless that is false, it returns the scope of what the
// condition guards, which is in doubt if the condition is unknown.
func (s scope) decide(condition *program.Expression) (guarded scope, wanted bool, err error) {
	if condition == nil {
		return s, true, nil
	}
	answer, why, err := s.test(condition)
	return s.inDoubt(why), answer || why != nil, err
}
