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
// through vars. For an XR that omits the field, they stay unknown. A test for the field may be in any of them, in a
// condition, or in one of the others.
func (sc *scope) checkOptionalFields(list, others []*program.Expression) {
	tests := presenceTests{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, e := range sc.throughVars(slices.Concat(sc.conditions(), list, others)) {
		if !sc.spend(len(e.Reads()) * valueCost) {
			return
		}
		tests.add(sc, e)
	}
	for _, e := range sc.throughVars(list) {
		sc.checkReversedTests(e)
		for _, r := range sc.readsOf(e) {
			aliased := sc.unalias(r)
			// What the variable itself needs is reported there.
			sc.checkOptionalRead(aliased, len(aliased.Path)-len(r.Path)+1, e, tests)
		}
	}
}

// presenceTests are the tests for fields in some expressions.
type presenceTests struct {
	// fields has the paths under has(), "in" or an optional step, and maps those that are used whole in a way that may test any key.
	fields, maps map[string]bool
	// itemKeys has what "in" looks for in a macro's item, which is not a read.
	itemKeys map[string]bool
}

func (t presenceTests) add(sc *scope, e *program.Expression) {
	for _, m := range keyTest.FindAllStringSubmatch(e.Text(), -1) {
		t.itemKeys[m[1]] = true
	}
	_, isOnlyRead := e.OnlyRead()
	for _, r := range sc.readsOf(e) {
		r = sc.unalias(r)
		path := sc.specPath(r)
		if r.Tests != "" {
			t.addField(child(path, r.Tests))
		} else if !isOnlyRead && r.Needs == len(r.Path) {
			t.maps[path.String()] = true
		}
		for i := range min(len(r.Path)-r.Needs, len(path)) {
			t.addField(path[:len(path)-i])
		}
	}
}

// addField adds a test for a field. One for a field of a list's items counts for each.value too.
func (t presenceTests) addField(path value.Path) {
	t.fields[path.String()] = true
	if i := slices.IndexFunc(path, func(s value.Segment) bool { return s.Type == value.SegmentIndex }); i >= 0 {
		t.fields[slices.Concat(value.Fields("value"), path[i+1:]).String()] = true
	}
}

func (t presenceTests) covers(path value.Path) bool {
	return t.fields[path.String()] || t.maps[path[:len(path)-1].String()] || t.itemKeys[path[len(path)-1].Field]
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

// checkOptionalRead warns of the first optional field that a read needs and nothing tests for, from a segment on.
func (sc *scope) checkOptionalRead(r expr.Read, from int, e *program.Expression, tests presenceTests) {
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
		if field = field.fields[path[i].Field]; skipped+i < from || !sc.mayBeOmitted(field, r.Conditional) || tests.covers(path[:i+1]) {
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
