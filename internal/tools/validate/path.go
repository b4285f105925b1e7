package validate

import (
	"fmt"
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

	// suggestionCost is what it may cost to search a schema for what was meant.
	suggestionCost = 100_000
)

// subjectAt returns what a location holds, or nil if it has no schema.
func (sc scope) subjectAt(l program.Location) *subject {
	switch l {
	case program.XR:
		return sc.xr
	case program.Resource:
		return sc.self
	default:
		return nil
	}
}

// read checks the path at a place, and returns what it finds in a location.
func (sc scope) read(from program.Location, path *program.Path, place program.Place) domain {
	source := sc.subjectAt(from)
	if !sc.isWellFormed(path, source, place) {
		return anything
	}
	if source == nil {
		sc.flow.read(access{step: sc.step, place: place, offset: -1, location: from, path: path.Segments})
		return anything
	}
	field, m := follow(source.root, path.Segments)
	// A set for several kinds of resource may read what only some of them have.
	if m != nil && (m.misfit || from == program.XR || sc.via == nil || len(sc.sets[sc.via.Set].on) == 1) {
		sc.missed(m, source, neverSet, sc.at(place))
	}
	if slices.ContainsFunc(path.Segments, func(s value.Segment) bool { return s.Type == value.SegmentWildcard }) {
		field = listOf(field)
	}
	return sc.domainOf(field, sc.isGuarded(from, path.Segments))
}

// isGuarded reports whether a condition may keep some values of a field from getting here.
func (sc scope) isGuarded(from program.Location, path value.Path) bool {
	var field pathSet
	for _, guard := range sc.guards {
		field.add(path, 0)
		for _, r := range guard.Reads() {
			if _, same := field.overlapping(r.Path); same || r.Variable != expr.XR || from != program.XR {
				return true
			}
		}
	}
	return false
}

// missed warns of a path that leaves its subject's schema.
func (sc scope) missed(m *miss, in *subject, consequence string, at diagnostic.Position) {
	if sc.said[keyOf(at, UnknownField)] || sc.said[keyOf(at, WrongType)] || !sc.afford(suggestionCost) {
		return
	}
	f := m.finding(in, consequence)
	f.Position = at
	sc.warn(f)
}

// isWellFormed warns of a path that cannot be parsed, has a placeholder, or has a label's key in pieces.
func (sc scope) isWellFormed(path *program.Path, in *subject, place program.Place) bool {
	if sc.hasPlaceholder(path, place) {
		return false
	}
	if path.Err != nil {
		sc.add(Finding{Position: sc.at(place), Rule: MalformedPath, Message: path.Err.Error(), Suggestion: failsWhenUsed})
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
	sc.add(Finding{
		Position: sc.at(place), Rule: DottedKey,
		Message:    fmt.Sprintf("a key of %s that has dots needs brackets, or each dot starts another field", path.Segments[at-1].Field),
		Suggestion: didYouMean(joinKey(path.Segments, at).String()),
	})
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

// joinKey returns a path with its fields from a segment on made one key, or nil if they are not all fields.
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
