package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// checkString checks the expressions of a template's string or key, and notes what it may give.
func (sc *scope) checkString(t *program.Template) {
	own := expressionsOf(t)
	sc.keys = slices.DeleteFunc(sc.keys, func(key *program.Template) bool { return !t.Place.Within(key.Place) })
	sc.guards = expressionsOf(sc.keys...)
	if own[0].InKey {
		sc.keys = append(sc.keys, t)
	}

	joins := t.Whole() == nil || own[0].InKey
	sc.given[t] = valueSet{kinds: stringSchema.kinds(), schema: stringSchema}
	for _, e := range own {
		values := sc.checkExpression(e)
		if kinds := values.possibleKinds(); !joins {
			sc.given[t] = values
		} else if len(kinds) > 0 && !slices.ContainsFunc(kinds, isScalar) {
			sc.report(sc.expressionAt(e), WrongType, fmt.Sprintf("this gives %s, which cannot be part of a string", value.AnyOf(kinds)), failsWhenUsed)
		}
	}
	// A variable is checked for those who read it, under their conditions. A message may be unknown. In a rejected input,
	// the test for a field may be what did not compile.
	if sc.Role != program.RoleVariable && sc.Role != program.RoleValidation && len(sc.problems) == 0 {
		sc.checkOptionalFields(own, sc.loopSources())
	}
}

// expressionsOf returns all expressions of some templates.
func expressionsOf(templates ...*program.Template) (list []*program.Expression) {
	for _, t := range templates {
		for _, s := range t.Strings() {
			for _, part := range s.Parts {
				if part.Expression != nil {
					list = append(list, part.Expression)
				}
			}
		}
	}
	return list
}

// checkStatus checks the node's field of the status template.
func (sc *scope) checkStatus() {
	t, path := sc.Patch.Template, sc.Patch.Target.Segments
	for _, s := range t.Strings() {
		sc.checkString(s)
	}
	field, bad := follow(sc.xr.root, path)
	if bad == nil {
		templateCheck{scope: sc, in: sc.xr}.part(t, path, field)
		return
	}
	// The template is at status in the input, so a field has the same path in both.
	sc.reportBadPath(sc.keyAt(program.Place(path[:bad.at+1].String())), bad, sc.xr, rejectsStatus, !mayOmit(t))
}
