package validate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

const (
	failsWhenUsed = "the step fails as soon as this is used"
	neverSet      = ", so it never has a value"
)

// typeAt returns the type of a location, or nil if it has no schema.
func (sc *scope) typeAt(l program.Location) *objectType {
	switch l {
	case program.XR:
		return sc.xr
	case program.Resource:
		return sc.self
	default:
		return nil
	}
}

// checkRead checks the field path at a place, and returns what it may find in a location.
func (sc *scope) checkRead(from program.Location, path *program.Path, place program.Place) valueSet {
	source := sc.typeAt(from)
	if !sc.checkSyntax(path, source, place) {
		return anyValue
	}
	sc.checkPathToExternalName(from, path, place)
	if source == nil {
		sc.logRead(program.Field{In: from, Path: path.Segments}, place, nil)
		return anyValue
	}
	field, bad := follow(source.root, path.Segments)
	// A set for several kinds of resource may read what only some of them have.
	if bad != nil && (bad.wrongType || from == program.XR || sc.via == nil || !sc.sets[sc.via.Set].severalKinds) {
		sc.reportBadPath(sc.at(place), bad, source, neverSet, false)
	}
	if slices.ContainsFunc(path.Segments, func(s value.Segment) bool { return s.Type == value.SegmentWildcard }) {
		field = listOf(field)
	}
	return sc.valuesOf(field, sc.isNarrowed(from, path.Segments))
}

// isNarrowed reports whether a condition may rule out some values of a field.
func (sc *scope) isNarrowed(from program.Location, path value.Path) bool {
	return slices.ContainsFunc(sc.conditions(), func(condition *program.Expression) bool {
		return slices.ContainsFunc(condition.Reads(), func(r expr.Read) bool {
			return from != program.XR || r.Variable != expr.XR || path.PlainPrefix().Overlaps(r.Path)
		})
	})
}

// reportBadPath reports a path that a type does not have, as an error if it is always written. It looks for a suggestion
// only once for each position.
func (sc *scope) reportBadPath(at diagnostic.Position, bad *badPath, in *objectType, consequence string, written bool) {
	certain := written && in.rejects(bad.path, UnknownField)
	first := cmp.Or(sc.reported[keyOf(at, UnknownField)], sc.reported[keyOf(at, WrongType)])
	if (first == nil || certain && first.Severity != diagnostic.Error) && sc.spend(suggestionCost) {
		sc.addForUse(at, certainIf(certain, bad.finding(in, consequence)))
	}
}

var placeholder = regexp.MustCompile(`\$\{|(?:^|[^\w-])each\.|\beach\.(?:key|value|index)\b`)

// checkSyntax warns of a path that has a placeholder, cannot be parsed, or is missing the brackets around a label's key. It
// reports whether the path passed.
func (sc *scope) checkSyntax(path *program.Path, in *objectType, place program.Place) bool {
	if (strings.Contains(path.Text, "${") || strings.Contains(path.Text, "each.")) && placeholder.MatchString(path.Text) { // The expression is slow.
		sc.report(sc.at(place), LiteralPath, "a field path is literal: each and ${...} are not evaluated in it",
			"read with an expression; for a computed key, merge a map such as {each.key: ...} into its parent")
		return false
	}
	if path.Err != nil {
		sc.report(sc.at(place), MalformedPath, path.Err.Error(), failsWhenUsed)
		return false
	}
	at := dottedKey(path.Segments)
	if at < 0 {
		return true
	}
	if in != nil {
		if field, _ := follow(in.root, path.Segments); field != nil {
			return true // The schema gives these names another meaning.
		}
	}
	sc.report(sc.at(place), DottedKey,
		fmt.Sprintf("a key of %s that has dots needs brackets, or each dot starts another field", path.Segments[at-1].Field),
		didYouMean(joinKey(path.Segments, at).String()))
	return false
}

// dottedKey returns the segment at which a label's or annotation's key starts if more segments follow it, and else -1.
func dottedKey(path value.Path) int {
	for i := 0; i+2 < len(path); i++ {
		inMetadata := i > 0 && path[i-1].Field == "metadata"
		if name := path[i].Field; (name == "matchLabels" || inMetadata && (name == "labels" || name == "annotations")) && joinKey(path, i+1) != nil {
			return i + 1
		}
	}
	return -1
}

// joinKey returns a path with the segments from an index on joined into one key, or nil if they are not all fields.
func joinKey(path value.Path, from int) value.Path {
	var parts []string
	for _, s := range path[from:] {
		if s.Type != value.SegmentField {
			return nil
		}
		parts = append(parts, s.Field)
	}
	return append(slices.Clone(path[:from]), value.Segment{Field: strings.Join(parts, ".")})
}
