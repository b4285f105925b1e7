package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A misfit is a part of a value that a schema does not allow.
type misfit struct {
	// path leads to the part from the root of the subject.
	path value.Path
	Finding
}

// fit returns why values of a domain cannot be written to a field of a subject, or nil if they can.
func fit(d domain, in *subject, path value.Path, field *schema) *Finding {
	if field == nil {
		return nil
	}
	kinds := d.possibleKinds()
	if len(kinds) > 0 && !slices.ContainsFunc(kinds, func(k value.Kind) bool { return field.allows(k) }) {
		return wrongKind(in, path, field, value.AnyOf(kinds), kinds[0])
	}
	for _, v := range d.values {
		var first *Finding
		conform(v, in, path, field, func(m misfit) bool { first = &m.Finding; return false })
		if first != nil {
			return first
		}
	}
	if item := d.schema.item(); item != nil && d.schema.typ == field.typ {
		return fit(domain{kinds: item.kinds(), schema: item}, in, append(slices.Clip(path), value.Segment{Type: value.SegmentWildcard}), field.item())
	}
	return nil
}

var convertTo = map[string]string{"string": "string", "integer": "int64", "number": "float64", "boolean": "bool"}

func wrongKind(in *subject, path value.Path, field *schema, got string, kind value.Kind) *Finding {
	f := &Finding{Rule: WrongType, Message: fmt.Sprintf("%.300s of %s takes %s, not %s", path, in.name, value.AnyOf(field.kinds()), got)}
	if to := convertTo[field.typ]; to != "" && kind != value.Object && kind != value.List && path.IsPlain() {
		f.Suggestion = "add a convert transform with toType: " + to
	}
	return f
}

// conform yields each part of a value that a field's schema does not allow, and reports whether to go on.
func conform(v value.Value, in *subject, path value.Path, field *schema, yield func(misfit) bool) bool {
	if field == nil || v.IsNil() {
		return true
	}
	if f := judge(v, in, path, field); f != nil {
		return yield(misfit{path, *f})
	}
	for i, m := range v.Members() {
		segment := value.Segment{Field: m.Key}
		if v.Kind() == value.List {
			segment = value.Segment{Type: value.SegmentIndex, Index: uint32(i)}
		}
		below := append(slices.Clip(path), segment)
		member, missed := follow(field, below[len(path):])
		if missed != nil {
			missed.path, missed.at = below, len(path)
			if !yield(misfit{below, missed.finding(in, "")}) {
				return false
			}
		} else if !conform(m.Value, in, below, member, yield) {
			return false
		}
	}
	return true
}

// judge returns why a schema does not allow a value, leaving its members aside.
func judge(v value.Value, in *subject, path value.Path, field *schema) *Finding {
	switch {
	case !field.allows(v.Kind()) && v.IsContainer():
		return wrongKind(in, path, field, v.Kind().String(), v.Kind())
	case !field.allows(v.Kind()):
		f := wrongKind(in, path, field, v.String(), v.Kind())
		if f.Suggestion = ""; field.typ == "string" {
			f.Suggestion = "put the value in quotes"
		}
		return f
	}
	if _, whole := v.Int(); field.typ == "integer" && !whole {
		return &Finding{Rule: WrongType, Message: fmt.Sprintf("%.300s of %s takes a whole number, not %s", path, in.name, v)}
	}
	if len(field.enum) == 0 || field.inEnum[v.Message()] {
		return nil
	}
	return &Finding{
		Rule: WrongValue, Message: fmt.Sprintf("%.300s of %s does not take %s", path, in.name, v),
		Suggestion: "the choices are " + listValues(field.enum),
	}
}

func listValues(values []value.Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.String()
	}
	return spelling.List(texts)
}
