package validate

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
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
func (sc scope) domainOf(s *schema, guarded bool) domain {
	d := domain{kinds: s.kinds(), schema: s}
	switch {
	case s == nil || guarded:
	case len(s.enum) > 0:
		d.values, d.kinds = s.enum, nil
		sc.afford(len(s.enum) * valueCost)
	case s.typ == "boolean":
		d.values, d.kinds = []value.Value{value.NewBool(true), value.NewBool(false)}, nil
	case s.typ != "object" && s.typ != "array":
		d.values = s.fallback
	}
	return d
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
