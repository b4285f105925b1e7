package migrate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// original is the function that the output has to run on too.
const original = "function-patch-and-transform"

// checkWayBack reports what the original would reject in a patch, or do differently, and no other spelling fixes.
func (m *migration) checkWayBack(p *program.Patch) {
	if p.Place.Within("environment.patches") && (p.Type == v1beta1.CombineFromEnvironment || p.Type == v1beta1.CombineToEnvironment) {
		m.report(m.keyOf(p.Place.Field("type")), OneWay, original+" rejects this type in the environment's patches", "Write CombineToComposite or CombineFromComposite.")
	}
	m.checkPaths(p)

	// The original has only floats, until a transform converts one to an integer.
	isFloat := func(source *program.Path) bool {
		return source != nil && source.Plain && p.From == program.XR && m.xr.sampleAt(source.Segments) == any(int64(0))
	}
	in := operand{float: isFloat(p.Source)}
	if p.Combine != nil {
		operands := make([]operand, len(p.Combine.Variables))
		for i, v := range p.Combine.Variables {
			operands[i].float = isFloat(v.Source)
		}
		m.checkFormat(p.Place.Field("combine").Field("string").Field("fmt"), p.Combine.Format, operands...)
	}
	for i, t := range p.Transforms {
		in = m.checkTransform(p.Place.Field("transforms").Item(i).Field(string(t.Kind)), t, in)
	}
}

func (m *migration) checkPaths(p *program.Patch) {
	scans := func(path *program.Path) bool { return path != nil && !path.Segments.IsPlain() }
	filters := slices.ContainsFunc(p.Target.Segments, func(s value.Segment) bool { return s.Filter != nil })
	if filters || scans(p.Source) || p.Combine != nil && (scans(p.Target) || slices.ContainsFunc(p.Combine.Variables, func(v program.Variable) bool { return scans(v.Source) })) {
		m.report(m.keyOf(p.Place), OneWay, "this patch has a wildcard or a filter where native mode and "+original+" treat it as a key")
	}
}

// An operand is what is known of a value in the original.
type operand struct{ float, integer bool }

// checkTransform checks the settings at a place, and returns what is known of the transform's result.
func (m *migration) checkTransform(place program.Place, t program.Transform, in operand) operand {
	_, settings := m.find(place)
	switch {
	case t.Kind == v1beta1.TransformConvert:
		to := textOf(settings, "toType")
		return operand{integer: to == "int" || to == "int64"}
	case t.Kind == v1beta1.TransformMath:
		for _, f := range manifest.Fields(settings) {
			if n, err := strconv.ParseFloat(resolved(f.Value).Value, 64); err == nil && n != math.Trunc(n) {
				m.report(f.Key, OneWay, original+" rejects a fraction here")
			}
		}
		return in
	case t.Format != nil:
		m.checkFormat(place.Field("fmt"), t.Format, in)
	case t.Type == "string Join" && len(textOf(under(settings, "join"), "separator")) > 1:
		m.report(m.keyOf(place.Field("join")), OneWay, original+" leaves part of a separator of several bytes at the end of the string")
	}
	return operand{}
}

func (m *migration) checkFormat(place program.Place, format *transform.Format, operands ...operand) {
	key, text := m.find(place)
	if format.Err(len(operands)) != nil {
		m.report(key, Changed, "this format is malformed or has too few values; native mode and "+original+" write %!s(MISSING) or the like, and this function fails the step",
			"Fix the format before you apply this.")
		return
	}
	verbs := format.Verbs(len(operands))
	if verbs[len(verbs)-1] == "" && !strings.Contains(text.Value, "%[") {
		m.report(key, Changed, "this format does not use its last value; native mode and "+original+" add %!(EXTRA ...) to the string, and this function does not")
	}
	for i, in := range operands {
		switch {
		case strings.ContainsAny(verbs[i], "dboc") && !in.integer, strings.ContainsAny(verbs[i], "xX") && in.float:
			m.report(key, OneWay, fmt.Sprintf("%s reads each number as a float, which %%%c does not print as native mode and this function do", original, verbs[i][0]),
				"Instead of %d, write %.0f, which both functions print alike.")
		case strings.Contains(verbs[i], "s") && (in.float || in.integer):
			m.report(key, Changed, "native mode and "+original+" print a number under %s as %!s(...), and this function prints its digits")
		case strings.Contains(verbs[i], "v") && in.float:
			m.report(key, Info, original+" prints a number from a million up with an exponent under %v")
		}
	}
}
