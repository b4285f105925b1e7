package validate

import (
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// rejects reports whether a write that breaks a rule at a path is rejected, where it might be dropped in silence.
func (t *objectType) rejects(path value.Path, rule diagnostic.Code) bool {
	// Crossplane replaces labels and annotations that it cannot read.
	if len(path) > 1 && path[0].Field == "metadata" && (path[1].Field == "labels" || path[1].Field == "annotations") {
		return false
	}
	// The API server empties a map whose schema declares no fields.
	_, bad := follow(t.root, path)
	return rule != UnknownField || bad == nil || len(bad.parent.fields) > 0
}

// isUnconditional reports whether no condition and no transform keeps the node's patch from writing once it has a value.
func (sc *scope) isUnconditional(values valueSet) bool {
	return sc.Patch.Condition == nil && (sc.via == nil || sc.via.Condition == nil) && !values.mayBeMissing
}

// alwaysWrites reports whether the node's patch writes to its target whenever its entry or step runs.
func (sc *scope) alwaysWrites(values valueSet) bool {
	p := sc.Patch
	isUnused := sc.via == nil && p.Place.Within("patchSets")
	return !isUnused && sc.isUnconditional(values) && sc.hasValue(p) &&
		p.Target.Segments.IsPlain()
}

// alwaysBreaks reports whether the node's patch always results in a value that its target does not allow.
func (sc *scope) alwaysBreaks(in *objectType, values valueSet, field *schema) bool {
	p := sc.Patch
	if !sc.alwaysWrites(values) || !in.rejects(p.Target.Segments, WrongType) || slices.ContainsFunc(values.kinds, field.allows) {
		return false
	}
	fits := func(v value.Value) bool {
		return in.checkValue(v, p.Target.Segments, field, func(path value.Path, f *diagnostic.Diagnostic) bool { return !in.rejects(path, f.Code) })
	}
	if slices.ContainsFunc(values.values, fits) || sc.Entry == nil || sc.resources.isPatchedAfter(sc.step, sc.Entry) {
		return false
	}
	return !sc.sharesTarget(sc.Entry.Patches)
}

// sharesTarget reports whether another of some patches writes where the node's does, and so may fix its value.
func (sc *scope) sharesTarget(patches []program.Patch) bool {
	return !sc.spend(len(patches)*valueCost) || slices.ContainsFunc(patches, func(p program.Patch) bool {
		if p.Set != nil {
			return sc.sharesTarget(p.Set.Patches)
		}
		return p.Place != sc.Patch.Place && p.To == sc.Patch.To && p.Target != nil && p.Target.Segments.PlainPrefix().Overlaps(sc.Patch.Target.Segments)
	})
}

// mayOmit reports whether a part of a template is a string with an expression that may give an empty optional.
func mayOmit(t *program.Template) bool {
	return slices.ContainsFunc(t.Parts, func(p program.Part) bool { return p.Expression != nil && mayBeEmpty(p.Expression) })
}

// mayBeEmpty reports whether an expression may give an empty optional. The result of orValue can have any type, so that
// counts as a value, unless it may be only one branch of a conditional.
func mayBeEmpty(e *program.Expression) bool {
	return e.IsOptional() || e.Gives(value.Absent) && (!strings.Contains(e.Text(), ".orValue(") || strings.Contains(e.Text(), ":"))
}

// hasValue reports whether a patch has something to write whenever it runs.
func (sc *scope) hasValue(p *program.Patch) bool {
	isSet := func(path value.Path) bool {
		return isAlwaysSet(sc.xr.root, path) || slices.Contains(setOnEveryXR, path.String())
	}
	isPresent := func(source *program.Path) bool { return p.From == program.XR && source.Plain && isSet(source.Segments) }
	switch {
	case p.Value != nil || p.Default != nil:
		return true
	case p.Source != nil:
		return isPresent(p.Source)
	case p.Expression != nil:
		return !mayBeEmpty(p.Expression) && !slices.ContainsFunc(p.Expression.Reads(), func(r expr.Read) bool {
			return r.Variable != expr.XR || !isSet(r.Path[:r.Needs]) || r.Needs == len(r.Path) && !sc.isScalarOfXR(r.Path)
		})
	case p.Combine != nil:
		return !slices.ContainsFunc(p.Combine.Variables, func(v program.Variable) bool { return v.Default == nil && !isPresent(v.Source) })
	}
	return false
}

// isScalarOfXR reports whether a field is a scalar. An expression may select a missing member from any other.
func (sc *scope) isScalarOfXR(path value.Path) bool {
	field, _ := follow(sc.xr.root, path)
	return !field.allows(value.Object) && !field.allows(value.List)
}

var setOnEveryXR = []string{"apiVersion", "kind", "metadata", "metadata.name", "metadata.uid"}
