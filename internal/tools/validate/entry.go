package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
)

// An entry is what the checks learn of one of the program's.
type entry struct {
	// self is the type of its resource, and item the schema of its forEach's items.
	self *objectType
	item *schema
	// patches are those that it runs, with patch sets in place.
	patches []patchUse
	// base is its base, which is decoded at most once.
	base value.Value
	// writers has those of its patches and its template's strings that write to its resource, by their paths.
	writers value.Tree[[]writer]
}

// typeOfEntry returns the type of the resources that an entry composes or patches.
func (s *step) typeOfEntry(e *program.Entry) *objectType {
	switch {
	case s.changesType(e.Patches):
		return untypedResource
	case e.Select != nil:
		return s.resourceType(e.Select.APIVersion, e.Select.Kind, s.source.InputPlace(), e.Place, "select")
	case e.Template != nil && !e.Base.Field("apiVersion").Exists(): // An expression gives its group.
		return untypedResource
	case e.Base.Exists():
		return s.withManifest(e, s.resourceType(e.Base.Field("apiVersion").Str(), e.Base.Field("kind").Str(), s.source.InputPlace(), e.BasePlace))
	}
	if name, ok := fixedName(e); ok {
		return s.resources.typeOf(name)
	}
	return untypedResource
}

// matrixItem returns the schema of a matrix's items, whose parts have no types yet. It is nil for any other loop.
func matrixItem(loop *program.ForEach) *schema {
	if loop == nil || loop.Matrix == nil {
		return nil
	}
	item := &schema{typ: "object", fields: map[string]*schema{}}
	for _, part := range loop.Matrix {
		item.fields[part.Key] = nil
	}
	return item
}

// checkMatrixPart gives a part of the items its type, if the node is that whole part.
func (sc *scope) checkMatrixPart() {
	path, whole, values := sc.Writes.Path, sc.Template.Whole(), sc.given[sc.Template]
	if len(path) != 2 || whole == nil || whole.InKey || sc.hasProblem(sc.Entry.Place.Field("forEach")) {
		return
	}
	sc.item.fields[path[1].Field] = values.schema.item()
	if kinds := values.possibleKinds(); len(kinds) > 0 && !slices.Contains(kinds, value.List) {
		sc.report(sc.expressionAt(whole), WrongType, fmt.Sprintf("a part of a matrix must be a list, not %s", value.AnyOf(kinds)), "")
	}
}

func (s *step) changesType(patches []program.Patch) bool {
	return s.writesAny(patches, func(to *program.Path) bool { return to.Text == "apiVersion" || to.Text == "kind" })
}

// writesAny reports whether one of some patches has a target in its resource that matches.
func (s *step) writesAny(patches []program.Patch, match func(*program.Path) bool) bool {
	return slices.ContainsFunc(patches, func(p program.Patch) bool {
		if p.Set != nil {
			return s.spend(len(p.Set.Patches)*patchCost/100) && s.writesAny(p.Set.Patches, match)
		}
		return p.To == program.Resource && match(p.Target)
	})
}

// asWritten returns an entry's base or template with its expressions as text, if it is an Object, and else nothing.
func (s *step) asWritten(e *program.Entry) (object value.Value) {
	if e.Base.Field("kind").Str() == "Object" {
		written, _ := valueAt(s.source.Input, e.BasePlace.Path())
		object, _ = value.FromInterface(written) // It has been compiled.
	}
	return object
}

// withManifest gives the type of a provider-kubernetes Object that of the manifest which it applies, if that is known.
func (s *step) withManifest(e *program.Entry, outer *objectType) *objectType {
	object := s.asWritten(e)
	inner := kinds.ManifestOf(object)
	changesType := func(to *program.Path) bool {
		return to.Segments.Overlaps(child(kinds.ManifestPath, "apiVersion")) || to.Segments.Overlaps(child(kinds.ManifestPath, "kind"))
	}
	if inner.Kind() != value.Object || !cluster.WritesManifest(object) || s.writesAny(e.Patches, changesType) {
		return outer
	}
	t := s.resourceType(inner.Field("apiVersion").Str(), inner.Field("kind").Str(), s.source.InputPlace(), below(e.BasePlace, kinds.ManifestPath))
	if t.isUntyped {
		return outer
	}
	both, root := *outer, *t.root
	root.needed = nil // The provider fills in fields.
	both.name, both.root = "Object ("+t.name+")", outer.root.with(kinds.ManifestPath, &root)
	return &both
}

// checkEntry checks what is left of an entry once its nodes are checked.
func (sc *scope) checkEntry() {
	sc.checkComposedEarlier()
	sc.checkBase()
	for i, check := range sc.Entry.Checks {
		place := sc.Entry.Place.Field("readinessChecks").Item(i)
		if check.Path == nil || sc.hasProblem(place) {
			continue
		}
		kinds := sc.checkRead(program.Resource, check.Path, place.Field("fieldPath")).possibleKinds()
		if check.Want.Exists() && len(kinds) > 0 && !slices.Contains(kinds, check.Want.Kind()) {
			sc.report(sc.at(place.Field("fieldPath")), WrongType,
				fmt.Sprintf("%s needs %s, and this field is %s, so the resource is never ready", check.Type, check.Want.Kind(), value.AnyOf(kinds)), "")
		}
	}
}

func (sc *scope) checkDetail() {
	d, values := sc.Detail, anyString
	switch {
	case sc.hasProblem(d.Place):
		return
	case d.Path != nil:
		values = sc.checkRead(program.Resource, d.Path, d.Place.Field("fromFieldPath"))
	case d.Expression != nil:
		values = sc.checkExpression(d.Expression)
	default:
		if _, n, ok := sc.doc.Find(sc.source.InputPlace(), d.Place.Field("value")); ok {
			sc.checkLiteralText(n.Value, d.Place.Field("value"), useExpression)
		}
	}
	sc.checkTransforms(values, d.Transforms, d.Place)
	sc.checkDetailName()
}
