package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// checkOptionalFields warns of expressions that need an optional field of the XR's spec or of an item, themselves or
// through vars. For an XR that leaves the field out, they are unknown for good. A test for the field may be in any of
// them, in a condition, or in one of the others.
func (sc *scope) checkOptionalFields(list, others []*program.Expression) {
	// tested has the fields under has() or an optional step, and whole what is read whole, whose fields "in" may test.
	// keys has what "in" looks for, because a macro's item that is read whole is not a read.
	tested, whole, keys := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, condition := range sc.throughVars(slices.Concat(sc.conditions(), list, others)) {
		if !sc.spend(len(condition.Reads()) * valueCost) {
			return
		}
		for _, m := range keyTest.FindAllStringSubmatch(condition.Text(), -1) {
			keys[m[1]] = true
		}
		for _, r := range sc.readsOf(condition) {
			path := sc.specPath(r)
			whole[path.String()] = whole[path.String()] || r.Needs == len(r.Path)
			for i := range min(len(r.Path)-r.Needs, len(path)) {
				tested[path[:len(path)-i].String()] = true
			}
		}
	}
	for _, e := range sc.throughVars(list) {
		sc.checkReversedTests(e)
		for _, r := range sc.readsOf(e) {
			sc.checkOptionalRead(r, e, func(path value.Path) bool {
				return tested[path.String()] || whole[path[:len(path)-1].String()] || keys[path[len(path)-1].Field]
			})
		}
	}
}

// keyTest matches the likes of 'key' in item.
var keyTest = regexp.MustCompile(`['"](\w+)['"]\s+in\s+\w+\s*(?:[^\w.\[]|$)`)

// readIfAbsent matches a test for a field, and the field that is read just when the test finds it absent.
var readIfAbsent = regexp.MustCompile(`!has\(([\w.]+)\)\s*(?:\?|&&)\s*([\w.]+)|(?:^|[^!])has\(([\w.]+)\)\s*\|\|\s*([\w.]+)`)

// checkReversedTests warns of the likes of !has(x) ? x : y.
func (sc *scope) checkReversedTests(e *program.Expression) {
	if !strings.Contains(e.Text(), "has(") {
		return
	}
	for _, m := range readIfAbsent.FindAllStringSubmatch(e.Text(), -1) {
		if tested := m[1] + m[3]; strings.HasPrefix(m[2]+m[4]+".", tested+".") {
			sc.report(sc.expressionAt(e), MayBeAbsent, fmt.Sprintf("this reads %.300s only when it is absent, so the result is unknown", tested), "reverse the test")
		}
	}
}

// checkPatchExpressions is checkOptionalFields for a patch that does not say what an absence means, and so would hold its
// resource back or mark its target.
func (sc *scope) checkPatchExpressions() {
	p := sc.Patch
	if p.To == program.XR || p.Default != nil || p.Required || p.Optional && !isInContext(sc.Writes) || len(sc.problems) > 0 {
		return
	}
	if p.Expression != nil {
		sc.checkOptionalFields([]*program.Expression{p.Expression}, sc.loopSources())
	}
}

// checkOptionalRead warns of the first optional field that a read needs and nothing tests for.
func (sc *scope) checkOptionalRead(r expr.Read, e *program.Expression, isTested func(value.Path) bool) {
	path := sc.specPath(r)
	if len(path) == 0 || sc.variesByUse(r) {
		return
	}
	field := sc.item
	if r.Variable != expr.Each {
		field = sc.xr.root.fields["spec"]
	}
	skipped := len(r.Path) - len(path)
	for i := 1; i < r.Needs-skipped && field != nil; i++ {
		if path[i].Type == value.SegmentIndex {
			field = field.item()
			continue
		}
		if field = field.fields[path[i].Field]; !sc.mayBeOmitted(field, r.Conditional) || isTested(path[:i+1]) {
			continue
		}
		sc.addForUse(sc.readAt(r, e), finding(MayBeAbsent,
			fmt.Sprintf("the schema neither requires nor defaults %.300s, and without it this is unknown, not false or empty", celPath(r.Variable, r.Path[:skipped+i+1])),
			fmt.Sprintf("use .?%.100s with orValue(...), or give the field a default", path[i].Field)))
		return
	}
}

// specPath returns a read's path if it is in each.value, or in the part of the XR's spec that users write. Else it is nil.
func (sc *scope) specPath(r expr.Read) value.Path {
	if r.Variable != expr.XR && r.Variable != expr.Observed && r.Variable != expr.Each {
		return nil
	}
	_, path, _ := sc.resolve(r)
	switch {
	case len(path) == 0:
	case r.Variable == expr.Each && path[0].Field == "value":
		return path
	case isUsersSpec(path):
		return path
	}
	return nil
}

// isUsersSpec reports whether a path is in the part of the XR's spec that users write.
func isUsersSpec(path value.Path) bool {
	return path[0].Field == "spec" && (len(path) == 1 || path[1].Field != "crossplane" && !isCrossplaneRef(path[1].Field))
}

// mayBeOmitted reports whether an XR may omit a field when the node runs. A condition, or a branch that the read is in,
// may select the case in which the schema requires it.
func (sc *scope) mayBeOmitted(field *schema, inBranch bool) bool {
	return field != nil && field.optional && (!field.sometimesRequired || !inBranch && len(sc.conditions()) == 0)
}
