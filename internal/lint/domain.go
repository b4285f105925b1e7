package lint

import (
	"fmt"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/function-patchwork/function-patchwork/internal/spelling"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A domain is what a value may be at some point of a patch.
type domain struct {
	// values are each known to occur, so each must be handled: those of an enum, a default, the results of a map.
	values []value.Value
	// kinds are those of any other value. Not all need occur, so it is enough that one is handled.
	kinds []value.Kind
	// schema says more of the other values, if they are as they were read.
	schema *schema
	// leaky says that a transform may have turned a value into a missing source.
	leaky bool
}

// anything is the domain of a value of which nothing is known.
var anything = domain{kinds: allKinds}

// domainOf returns the domain of a field. If a condition may rule out some of its values, none is known to occur.
func domainOf(s *schema, guarded bool) domain {
	d := domain{kinds: kindsOf(s), schema: s}
	switch {
	case s == nil || guarded:
	case len(s.Enum) > 0:
		d.values, d.kinds = decode(s.Enum...), nil
	case s.Type == "boolean":
		d.values, d.kinds = []value.Value{value.NewBool(true), value.NewBool(false)}, nil
	case s.Default != nil && s.Type != "object" && s.Type != "array":
		d.values = decode(*s.Default)
	}
	return d
}

func decode(literals ...extv1.JSON) []value.Value {
	var values []value.Value
	for _, literal := range literals {
		var decoded any
		if json.Unmarshal(literal.Raw, &decoded) != nil {
			continue // It is null.
		}
		if v, err := value.FromInterface(decoded); err == nil {
			values = append(values, v)
		}
	}
	return values
}

// with adds a default, if there is one.
func (d domain) with(fallback *value.Value) domain {
	if fallback != nil {
		d.values = append(slices.Clip(d.values), *fallback)
	}
	return d
}

// possibleKinds returns the kinds of all that the domain holds, null aside.
func (d domain) possibleKinds() []value.Kind {
	return slices.DeleteFunc(slices.Clone(allKinds), func(k value.Kind) bool {
		return !slices.Contains(d.kinds, k) && !slices.ContainsFunc(d.values, func(v value.Value) bool { return v.Kind() == k })
	})
}

// A misfit is a part of a value that a schema does not allow.
type misfit struct {
	// path leads to the part from the root of the subject.
	path value.Path
	Finding
}

// fit returns why values of the domain cannot be written to a field of a subject, or nil if they can.
func (d domain) fit(in *subject, path value.Path, field *schema) *Finding {
	if field == nil {
		return nil
	}
	kinds := d.possibleKinds()
	if len(kinds) > 0 && !slices.ContainsFunc(kinds, func(k value.Kind) bool { return allows(field, k) }) {
		return wrongKind(in, path, field, value.AnyOf(kinds), kinds[0])
	}
	for _, v := range d.values {
		var first *Finding
		conform(v, in, path, field, func(m misfit) bool { first = &m.Finding; return false })
		if first != nil {
			return first
		}
	}
	if item := itemOf(d.schema); item != nil && d.schema.Type == field.Type {
		return domain{kinds: kindsOf(item), schema: item}.fit(in, append(slices.Clip(path), value.Segment{Type: value.SegmentWildcard}), itemOf(field))
	}
	return nil
}

var convertTo = map[string]string{"string": "string", "integer": "int64", "number": "float64", "boolean": "bool"}

func wrongKind(in *subject, path value.Path, field *schema, got string, kind value.Kind) *Finding {
	f := &Finding{Rule: WrongType, Message: fmt.Sprintf("%.300s of %s takes %s, not %s", path, in.name, value.AnyOf(kindsOf(field)), got)}
	if to := convertTo[field.Type]; to != "" && kind != value.Object && kind != value.List && path.IsPlain() {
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
	case !allows(field, v.Kind()) && v.IsContainer():
		return wrongKind(in, path, field, v.Kind().String(), v.Kind())
	case !allows(field, v.Kind()):
		f := wrongKind(in, path, field, v.String(), v.Kind())
		if f.Suggestion = ""; field.Type == "string" {
			f.Suggestion = "put the value in quotes"
		}
		return f
	}
	if _, whole := v.Int(); field.Type == "integer" && !whole {
		return &Finding{Rule: WrongType, Message: fmt.Sprintf("%.300s of %s takes a whole number, not %s", path, in.name, v)}
	}
	choices := decode(field.Enum...)
	if len(choices) == 0 || slices.ContainsFunc(choices, func(choice value.Value) bool { return value.Equal(choice, v) }) {
		return nil
	}
	return &Finding{
		Rule: WrongValue, Message: fmt.Sprintf("%.300s of %s does not take %s", path, in.name, v),
		Suggestion: "the choices are " + listValues(choices),
	}
}

func listValues(values []value.Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.String()
	}
	return spelling.List(texts)
}
