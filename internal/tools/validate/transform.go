package validate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// samples stand for all values of their kinds. Unless a transform parses strings, it takes a kind only if it takes one of its
// samples, and its results show the kinds that it gives. So no table here repeats what the transforms know.
var samples = map[value.Kind][]value.Value{
	value.Bool:   {value.NewBool(true)},
	value.Number: {value.NewInt(1)},
	value.String: {value.NewString("1"), value.NewString("{}"), value.NewString("[]")},
	value.Object: {value.Encoded("")},
	value.List:   {value.Decode(value.NewList().Message())},
}

// checkTransforms checks the transforms of what is at a place, and returns their results for some values.
func (sc *scope) checkTransforms(set valueSet, transforms []program.Transform, parent program.Place) valueSet {
	for i := range transforms {
		t, place := &transforms[i], parent.Field("transforms").Item(i)
		mayBeMissing := set.mayBeNull()
		switch {
		case t.Format != nil && !sc.checkFormat(t.Format, 1, place):
			set = anyValue
		case t.Regexp != nil && t.Group > t.Regexp.NumSubexp():
			sc.report(sc.at(place.Field("string").Field("regexp").Field("group")), UnknownGroup,
				fmt.Sprintf("the regular expression has %s, so %s", spelling.Count(t.Regexp.NumSubexp(), "group"), failsWhenUsed),
				"groups are the parts in ( ), counted from 1; 0 is the whole match")
			set = anyString
		case t.Expression != nil:
			sc.input = set.schema
			set, mayBeMissing = sc.checkExpression(t.Expression), true
		case len(sc.problems) > 0: // The transform may be incomplete.
			set, mayBeMissing = anyValue, true
		default:
			set = sc.checkTransform(set, t, place)
		}
		set.mayBeMissing = mayBeMissing
	}
	return set
}

// checkFormat reports whether the format of the transform or combine at a place can print so many values.
func (sc *scope) checkFormat(f *transform.Format, values int, place program.Place) bool {
	err, place := f.Err(values), place.Field("string").Field("fmt")
	if err != nil {
		sc.report(sc.at(place), MalformedFormat, err.Error(), failsWhenUsed)
	}
	if _, n, ok := sc.doc.Find(sc.source.InputPlace(), place); ok && strings.Contains(n.Value, "{") {
		sc.checkLiteralText(n.Value, place, "print the value with %s, as a variable of a combine")
	}
	return err == nil
}

func (sc *scope) checkTransform(in valueSet, t *program.Transform, place program.Place) valueSet {
	out, takesAny := sc.sample(in.kinds, t)
	results, failed, err := sc.run(t.Run, in.values)
	out.values = append(out.values, results...)
	if len(failed) == 0 && (takesAny || len(in.kinds) == 0) {
		return out
	}

	kinds, f := in.possibleKinds(), finding(WrongValue, "", "")
	switch _, takesKind := sc.sample(kinds, t); {
	case len(in.kinds) > 0 && !takesAny || !takesKind:
		f = finding(WrongType, fmt.Sprintf("this %s transform cannot take %s", t.Type, value.AnyOf(kinds)), suggestionFor(kinds, t))
		if len(in.kinds) == len(allKinds) {
			f.Message = fmt.Sprintf("this %s transform fails on every value", t.Type)
		}
	case t.Kind == v1beta1.TransformMap:
		place, f.Message = place.Field("map"), "the map has no key for "+listValues(failed)
		f.Label = "its source can have that value, and then the step fails"
		if len(failed) > 1 {
			f.Label = "its source can have those values, and then the step fails"
		}
	default:
		f.Message = fmt.Sprintf("this %s transform fails on %s, which its source can be: %v", t.Type, failed[0], err)
	}
	sc.addForUse(sc.keyAt(place), f)
	if len(out.values) == 0 && len(out.kinds) == 0 {
		return anyValue
	}
	return out
}

// suggestionFor says what to do about a transform that takes none of some kinds.
func suggestionFor(kinds []value.Kind, t *program.Transform) string {
	switch {
	case !slices.Contains(kinds, value.String):
	case t.Kind == v1beta1.TransformMath:
		return "convert it to a number first"
	case t.Format != nil:
		return "print it with %s, or convert it first"
	case t.Kind == v1beta1.TransformConvert:
		return "check that its format matches its toType"
	}
	return ""
}

// run puts values through a transform, and returns its results, the values that it fails on, and its first error.
func (sc *scope) run(f transform.Func, values []value.Value) (results, failed []value.Value, first error) {
	for _, v := range values {
		if v.IsNil() || !sc.spend(valueCost+v.Size()) {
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

// sample returns a transform's results for any value of some kinds, and whether it takes one of them at all.
func (sc *scope) sample(kinds []value.Kind, t *program.Transform) (out valueSet, takesAny bool) {
	switch {
	case len(kinds) == 0:
		return out, false
	case t.ParsesText:
		return anyString, true
	case t.Lookup != nil:
		scalars := slices.DeleteFunc(slices.Clone(kinds), func(k value.Kind) bool { return !isScalar(k) })
		if out.values = slices.Clip(t.Lookup.Results); t.Lookup.KeepsInput {
			out.kinds = scalars
		}
		return out, len(scalars) > 0
	}
	for _, k := range kinds {
		results, failed, _ := sc.run(t.Run, samples[k])
		takesAny = takesAny || len(failed) < len(samples[k])
		out.values = append(out.values, results...)
	}
	return valueSet{kinds: out.possibleKinds()}, takesAny
}

// checkCombine checks a combine's variables against its format, and returns what it may give.
func (sc *scope) checkCombine(p *program.Patch) valueSet {
	variables, out := p.Combine.Variables, anyString
	wellFormed := sc.checkFormat(p.Combine.Format, len(variables), p.Place.Field("combine"))
	verbs := p.Combine.Format.Verbs(len(variables))
	for i, v := range variables {
		place := p.Place.Field("combine").Field("variables").Item(i)
		set := sc.checkRead(p.From, v.Source, place.Field("fromFieldPath")).withDefault(v.Default)
		set = sc.checkTransforms(set, v.Transforms, place)
		out.mayBeMissing = out.mayBeMissing || set.mayBeNull()
		for _, verb := range verbs[i] {
			if kinds := set.possibleKinds(); wellFormed && !sc.canPrint(verb, kinds) {
				sc.addForUse(sc.at(place.Field("fromFieldPath")), finding(WrongType,
					fmt.Sprintf("the format prints this variable with %%%c, which cannot print %s", verb, value.AnyOf(kinds)), "print it with %s"))
			}
		}
	}
	return out
}

func (sc *scope) canPrint(verb rune, kinds []value.Kind) bool {
	format := transform.ParseFormat("%" + string(verb))
	return len(kinds) == 0 || slices.ContainsFunc(kinds, func(k value.Kind) bool {
		_, failed, _ := sc.run(format.One, samples[k][:1])
		return len(failed) == 0
	})
}
