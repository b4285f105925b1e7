package validate

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A valueSet is what a value may be at some point of a patch.
type valueSet struct {
	// values are each known to occur, so each must be handled: those of an enum, a default, the results of a map.
	values []value.Value
	// kinds are those of any other value. Not all need occur, so it is enough that one is handled.
	kinds []value.Kind
	// schema describes the other values, if no transform has changed them.
	schema *schema
	// mayBeMissing says that a transform may have turned a value into a missing source.
	mayBeMissing bool
}

var (
	anyValue  = valueSet{kinds: allKinds}
	anyString = valueSet{kinds: []value.Kind{value.String}}
)

// valuesOf returns what a field may hold. If a condition narrows that, no value is known to occur.
func (s *step) valuesOf(field *schema, narrowed bool) valueSet {
	set := valueSet{kinds: field.kinds(), schema: field}
	switch {
	case field == nil || narrowed:
	case len(field.enum) > 0:
		set.values, set.kinds = field.enum, nil
		s.spend(len(field.enum) * valueCost)
	case field.typ == "boolean":
		set.values, set.kinds = []value.Value{value.NewBool(true), value.NewBool(false)}, nil
	case field.typ != "object" && field.typ != "array":
		set.values = field.defaults
	}
	return set
}

// withDefault adds a default, which may be nil.
func (s valueSet) withDefault(v *value.Value) valueSet {
	if v != nil {
		s.values = append(slices.Clip(s.values), *v)
	}
	return s
}

// mayBeNull reports whether a transform or a format could find its source missing.
func (s valueSet) mayBeNull() bool {
	return s.mayBeMissing || slices.ContainsFunc(s.values, value.Value.IsNil)
}

// possibleKinds returns the kinds of all that the set holds, except null.
func (s valueSet) possibleKinds() []value.Kind {
	return slices.DeleteFunc(slices.Clone(allKinds), func(k value.Kind) bool {
		return !slices.Contains(s.kinds, k) && !slices.ContainsFunc(s.values, func(v value.Value) bool { return v.Kind() == k })
	})
}

func isScalar(k value.Kind) bool { return k != value.Object && k != value.List }
