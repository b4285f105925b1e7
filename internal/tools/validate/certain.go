package validate

import (
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// refuses reports whether a write that breaks a rule at a path is refused, where it might be dropped in silence.
func (t *objectType) refuses(path value.Path, rule diagnostic.Code) bool {
	// Crossplane replaces labels and annotations that it cannot read.
	if len(path) > 1 && path[0].Field == "metadata" && (path[1].Field == "labels" || path[1].Field == "annotations") {
		return false
	}
	// An object that declares no fields is emptied.
	_, bad := follow(t.root, path)
	return rule != UnknownField || bad == nil || len(bad.parent.fields) > 0
}

// alwaysWrites reports whether the node's patch writes to its target whenever its entry or step runs.
func (sc *scope) alwaysWrites(values valueSet) bool {
	p := sc.Patch
	isUnused := sc.via == nil && p.Place.Within("patchSets")
	return !isUnused && p.Condition == nil && (sc.via == nil || sc.via.Condition == nil) && !values.mayBeMissing && sc.hasValue(p) &&
		!slices.ContainsFunc(p.Target.Segments, func(s value.Segment) bool { return s.Type == value.SegmentWildcard || s.Filter != nil })
}

// alwaysBreaks reports whether the node's patch leaves a value that its target does not take, whichever it writes.
func (sc *scope) alwaysBreaks(in *objectType, values valueSet, field *schema) bool {
	p := sc.Patch
	if !sc.alwaysWrites(values) || !in.refuses(p.Target.Segments, WrongType) || slices.ContainsFunc(values.kinds, field.allows) {
		return false
	}
	fits := func(v value.Value) bool {
		return in.checkValue(v, p.Target.Segments, field, func(path value.Path, f *diagnostic.Diagnostic) bool { return !in.refuses(path, f.Code) })
	}
	if slices.ContainsFunc(values.values, fits) || sc.Entry == nil || sc.resources.isPatchedAfter(sc.step, sc.Entry) {
		return false
	}
	return !sc.sharesTarget(sc.Entry.Patches)
}

// sharesTarget reports whether another of some patches writes where the node's does, and so may mend its value.
func (sc *scope) sharesTarget(patches []program.Patch) bool {
	return !sc.spend(len(patches)*valueCost) || slices.ContainsFunc(patches, func(p program.Patch) bool {
		if p.Set != nil {
			return sc.sharesTarget(p.Set.Patches)
		}
		return p.Place != sc.Patch.Place && p.To == sc.Patch.To && p.Target != nil && p.Target.Segments.PlainPrefix().Overlaps(sc.Patch.Target.Segments)
	})
}

// mayBeLeftOut reports whether a part of a template is a string with an expression that may give an empty optional.
func mayBeLeftOut(t *program.Template) bool {
	return slices.ContainsFunc(t.Parts, func(p program.Part) bool { return p.Expression != nil && mayBeEmpty(p.Expression) })
}

// mayBeEmpty reports whether an expression may give an empty optional. The result of orValue has any type, so where the
// types allow an optional, the text decides.
func mayBeEmpty(e *program.Expression) bool {
	has := func(part string) bool { return strings.Contains(e.Text(), part) }
	return e.IsOptional() || e.Gives(value.Absent) && (has("omit(") || has("optional.") || (has(".?") || has("[?")) && !has(".orValue("))
}
