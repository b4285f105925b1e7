package validate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// valueCost is what it costs to put a value through a transform.
const valueCost = 500

// probes stand for the values of each kind. Unless a transform is picky, it takes no value of a kind if it takes none of
// these, and what it makes of them shows the kind of its results. So no table here repeats what the transforms know.
var probes = map[value.Kind][]value.Value{
	value.Bool:   {value.NewBool(true)},
	value.Number: {value.NewInt(1)},
	value.String: {value.NewString("1"), value.NewString("{}"), value.NewString("[]")},
	value.Object: {value.Encoded("")},
	value.List:   {value.Decode(value.NewList().Message())},
}

// transforms checks the transforms at a place, and returns what they make of a domain.
func (sc scope) transforms(d domain, compiled []program.Transform, in []v1beta1.Transform, parent program.Place) domain {
	for i := range compiled {
		t, place := &compiled[i], parent.Field("transforms").Item(i)
		leaky := d.leaky || slices.ContainsFunc(d.values, value.Value.IsNil)
		switch {
		case t.Type == "string Format" && in[i].String != nil && in[i].String.Format != nil && !sc.format(transform.ParseFormat(*in[i].String.Format), 1, place):
			d = anything
		case t.Expression != nil:
			sc.input = d.schema
			d, leaky = sc.expression(t.Expression), true
		case len(sc.faulty) > 0: // Then the transform may be half made.
			d, leaky = anything, true
		default:
			d = sc.transform(d, t, &in[i], place)
		}
		d.leaky = leaky
	}
	return d
}

// format reports whether the format of the transform or combine at a place can print so many values.
func (sc scope) format(f *transform.Format, values int, place program.Place) bool {
	err := f.Err(values)
	if err != nil {
		sc.add(Finding{Position: sc.at(place + ".string.fmt"), Rule: MalformedFormat, Message: err.Error(), Suggestion: failsWhenUsed})
	}
	return err == nil
}

func (sc scope) transform(d domain, t *program.Transform, in *v1beta1.Transform, place program.Place) domain {
	out, takesAny := sc.probe(d.kinds, t, in)
	results, failed, err := sc.run(t.Run, d.values)
	out.values = append(out.values, results...)

	f := Finding{Position: sc.keyAt(place), Rule: WrongValue}
	switch _, takesKind := sc.probe(d.possibleKinds(), t, in); {
	case len(failed) == 0 && (takesAny || len(d.kinds) == 0):
		return out
	case len(d.kinds) > 0 && !takesAny || !takesKind:
		f.Rule, f.Message = WrongType, fmt.Sprintf("this %s transform cannot take %s", t.Type, value.AnyOf(d.possibleKinds()))
		if len(d.kinds) == len(allKinds) {
			f.Message = fmt.Sprintf("this %s transform fails on every value", t.Type)
		}
		f.Suggestion = hintFor(d.possibleKinds(), in)
	case in.Type == v1beta1.TransformMap:
		f.Position, f.Message = sc.keyAt(place+".map"), "the map has no key for "+listValues(failed)
		f.Suggestion = "its source can have that value, and then the step fails"
		if len(failed) > 1 {
			f.Suggestion = "its source can have those values, and then the step fails"
		}
	default:
		f.Message = fmt.Sprintf("this %s transform fails on %s, which its source can be: %v", t.Type, failed[0], err)
	}
	sc.warn(f)
	if len(out.values) == 0 && len(out.kinds) == 0 {
		return anything
	}
	return out
}

func hintFor(kinds []value.Kind, in *v1beta1.Transform) string {
	switch {
	case !slices.Contains(kinds, value.String):
		return ""
	case in.Type == v1beta1.TransformMath:
		return "convert it to a number first"
	case in.Type == v1beta1.TransformString && in.String.Format != nil:
		return "print it with %s, or convert it first"
	case in.Type == v1beta1.TransformConvert:
		return "check that its format suits its toType"
	}
	return ""
}

// run puts values through a transform, and returns its results, the values that it fails on, and its first error.
func (sc scope) run(f transform.Func, values []value.Value) (results, failed []value.Value, first error) {
	for _, v := range values {
		if v.IsNil() || !sc.afford(valueCost+v.Size()) {
			continue
		}
		switch result, err := f(v, &sc.budget); {
		case err == nil && sc.budget.Fits(result.Size()) == nil:
			results = append(results, result)
		case err != nil && !errors.Is(err, limit.ErrExceeded):
			if failed = append(failed, v); first == nil {
				first = err
			}
		}
	}
	return results, failed, first
}

// probe returns what a transform makes of any value of some kinds, and whether it takes one of them at all.
func (sc scope) probe(kinds []value.Kind, t *program.Transform, in *v1beta1.Transform) (out domain, takesAny bool) {
	switch {
	case len(kinds) == 0:
		return out, false
	case in.Type == v1beta1.TransformMap || in.Type == v1beta1.TransformMatch:
		scalars := slices.DeleteFunc(slices.Clone(kinds), func(k value.Kind) bool { return k == value.Object || k == value.List })
		return lookupResults(in, scalars), len(scalars) > 0
	case t.Type == "string Regexp" || t.Type == "string FromBase64": // These are picky about their text.
		return domain{kinds: []value.Kind{value.String}}, true
	}
	for _, k := range kinds {
		results, failed, _ := sc.run(t.Run, probes[k])
		takesAny = takesAny || len(failed) < len(probes[k])
		out.values = append(out.values, results...)
	}
	return domain{kinds: out.possibleKinds()}, takesAny
}

// lookupResults returns all that a map or a match can give for values of some kinds.
func lookupResults(in *v1beta1.Transform, kinds []value.Kind) (out domain) {
	add := func(result *v1beta1.JSON) {
		if result == nil {
			out.values = append(out.values, value.NewNull())
		} else {
			out.values = append(out.values, value.Decode(result.Message))
		}
	}
	if in.Type == v1beta1.TransformMap {
		for _, key := range slices.Sorted(maps.Keys(in.Map)) {
			add(new(in.Map[key]))
		}
		return out
	}
	for _, pattern := range in.Match.Patterns {
		add(pattern.Result)
	}
	if in.Match.FallbackTo != v1beta1.FallbackInput {
		add(in.Match.FallbackValue)
		return out
	}
	out.kinds = kinds
	return out
}

// combine checks a combine's variables against its format, and returns its domain.
func (sc scope) combine(p patch) domain {
	place, variables := p.Place+".combine", p.Combine.Variables
	wellFormed := sc.format(p.Combine.Format, len(variables), place)
	verbs := p.Combine.Format.Verbs(len(variables))
	out := domain{kinds: []value.Kind{value.String}}
	for i, v := range variables {
		at := place.Field("variables").Item(i)
		d := sc.read(p.From, v.Source, at+".fromFieldPath").with(v.Default)
		d = sc.transforms(d, v.Transforms, p.in.Combine.Variables[i].Transforms, at)
		out.leaky = out.leaky || d.leaky || slices.ContainsFunc(d.values, value.Value.IsNil)
		for _, verb := range verbs[i] {
			if kinds := d.possibleKinds(); wellFormed && !sc.prints(verb, kinds) {
				sc.warn(Finding{
					Position: sc.at(at + ".fromFieldPath"), Rule: WrongType,
					Message:    fmt.Sprintf("the format prints this variable with %%%c, which cannot print %s", verb, value.AnyOf(kinds)),
					Suggestion: "print it with %s",
				})
			}
		}
	}
	return out
}

func (sc scope) prints(verb rune, kinds []value.Kind) bool {
	format := transform.ParseFormat("%" + string(verb))
	return len(kinds) == 0 || slices.ContainsFunc(kinds, func(k value.Kind) bool {
		_, failed, _ := sc.run(format.One, probes[k][:1])
		return len(failed) == 0
	})
}
