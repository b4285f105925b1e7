package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// checkValues returns why a set of values cannot be written to the field at a path, or nil if they can.
func (t *objectType) checkValues(set valueSet, path value.Path, field *schema) (first *diagnostic.Diagnostic) {
	if field == nil {
		return nil
	}
	if kinds := set.possibleKinds(); len(kinds) > 0 && !slices.ContainsFunc(kinds, field.allows) {
		return t.wrongKind(path, field, value.AnyOf(kinds), kinds[0])
	}
	for _, v := range set.values {
		if !t.checkValue(v, path, field, func(_ value.Path, f *diagnostic.Diagnostic) bool { first = f; return false }) {
			if set.schema != nil && set.schema.inEnum[v.Message()] && !set.schema.allows(v.Kind()) {
				first.Label = "the enum of the source's schema has this value; quote it there because YAML reads words such as OFF as false"
			}
			return first
		}
	}
	if item := set.schema.item(); item != nil && set.schema.typ == field.typ {
		return t.checkValues(valueSet{kinds: item.kinds(), schema: item}, append(slices.Clip(path), value.Segment{Type: value.SegmentWildcard}), field.item())
	}
	return nil
}

var convertTo = map[string]string{"string": "string", "integer": "int64", "number": "float64", "boolean": "bool"}

func (t *objectType) wrongKind(path value.Path, field *schema, got string, kind value.Kind) *diagnostic.Diagnostic {
	f := finding(WrongType, fmt.Sprintf("%.300s of %s takes %s, not %s", path, t.name, value.AnyOf(field.kinds()), got), "")
	if to := convertTo[field.typ]; to != "" && isScalar(kind) && path.IsPlain() {
		f.Label = "add a convert transform with toType: " + to
	}
	return f
}

// checkValue yields each part of a value that the field at a path does not allow. It returns false once yield has.
func (t *objectType) checkValue(v value.Value, path value.Path, field *schema, yield func(value.Path, *diagnostic.Diagnostic) bool) bool {
	if field == nil || v.IsNil() {
		return true
	}
	if f := t.checkShallow(v, path, field); f != nil && !isPlaceholder(v.Str()) {
		return yield(path, f)
	}
	for i, m := range v.Members() {
		below := append(slices.Clip(path), v.Step(i, m))
		member, bad := followLast(field, below)
		if bad != nil {
			if !yield(below, bad.finding(t, "")) {
				return false
			}
		} else if !t.checkValue(m.Value, below, member, yield) {
			return false
		}
	}
	return true
}

// checkShallow returns why a field does not allow a value, or nil. It does not look at the value's members.
func (t *objectType) checkShallow(v value.Value, path value.Path, field *schema) *diagnostic.Diagnostic {
	switch _, whole := v.Int(); {
	case !field.allows(v.Kind()) && v.IsContainer():
		return t.wrongKind(path, field, v.Kind().String(), v.Kind())
	case !field.allows(v.Kind()):
		got := v.String()
		if strings.Contains(t.name, "Secret") || isSecret(path) {
			got = v.Kind().String()
		}
		f := t.wrongKind(path, field, got, v.Kind())
		if f.Label = ""; field.typ == "string" {
			f.Label = "put the value in quotes"
		}
		return f
	case field.typ == "integer" && !whole:
		return finding(WrongType, fmt.Sprintf("%.300s of %s takes a whole number, not %s", path, t.name, v), "")
	case len(field.enum) > 0 && !field.inEnum[v.Message()]:
		return finding(WrongValue, fmt.Sprintf("%.300s of %s does not take %s", path, t.name, v), "the choices are "+listValues(field.enum))
	}
	return nil
}

func listValues(values []value.Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.String()
	}
	return spelling.List(texts)
}
