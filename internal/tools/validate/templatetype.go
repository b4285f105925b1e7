package validate

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A templateCheck checks a template against a type, once its strings are checked. A base is a template that is constant.
type templateCheck struct {
	*scope

	in *objectType
	// skips reports whether a rule does not apply to the field at a path. It may be nil.
	skips func(value.Path, diagnostic.Code) bool
}

// part checks the part of the template that gives the field at a path.
func (c templateCheck) part(t *program.Template, path value.Path, field *schema) {
	switch {
	case field == nil || !c.spend(0):
	case t.Constant.Exists():
		c.in.checkValue(t.Constant, path, field, func(below value.Path, f *diagnostic.Diagnostic) bool {
			return c.found(below, certainIf(true, f), t.Place, program.Place(below[len(path):].String()))
		})
	case t.Parts != nil:
		c.checkExpressions(t, path, field)
	case !field.allows(t.Kind):
		c.found(path, certainIf(true, c.in.wrongKind(path, field, t.Kind.String(), t.Kind)), t.Place)
	default:
		for i, m := range t.Members {
			segment := value.Segment{Field: m.Key}
			if t.Kind == value.List {
				segment = value.Segment{Type: value.SegmentIndex, Index: uint32(i)}
			} else if m.ComputedKey != nil {
				segment = value.Segment{Type: value.SegmentWildcard}
			}
			below := append(slices.Clip(path), segment)
			if member, bad := followLast(field, below); bad == nil {
				c.part(m.Value, below, member)
			} else if !c.found(below, certainIf(!mayOmit(m.Value), bad.finding(c.in, "")), m.Value.Place) {
				return
			}
		}
	}
}

var celConversions = map[string]string{"string": "string", "integer": "int", "number": "double", "boolean": "bool"}

// checkExpressions is part for a string with expressions.
func (c templateCheck) checkExpressions(t *program.Template, path value.Path, field *schema) {
	f := c.in.checkValues(c.given[t], path, field)
	if f == nil || c.skips != nil && c.skips(path, f.Code) {
		return
	}
	switch {
	case t.Whole() == nil:
		f.Label = "only an expression with no text around it keeps its type"
	case f.Code == WrongType && f.Label != "" && celConversions[field.typ] != "":
		f.Label = "convert it with " + celConversions[field.typ] + "(...)"
	}
	noKindFits := !slices.ContainsFunc(c.given[t].possibleKinds(), field.allows)
	c.add(c.expressionAt(expressionsOf(t)[0]), certainIf(noKindFits && !mayOmit(t) && c.in.rejects(path, f.Code), f))
}

// found adds a finding for the field at a path, which is at a place in the input. It reports whether to go on.
func (c templateCheck) found(path value.Path, f *diagnostic.Diagnostic, place ...program.Place) bool {
	if c.skips == nil || !c.skips(path, f.Code) {
		locate := c.doc.At
		if f.Code == UnknownField {
			locate = c.doc.KeyAt
		}
		c.add(locate(slices.Insert(place, 0, c.source.InputPlace())...), certainIf(f.Severity == diagnostic.Error && c.in.rejects(path, f.Code), f))
	}
	return c.spend(suggestionCost)
}
