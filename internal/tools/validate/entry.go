package validate

import (
	"slices"
	"strings"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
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

// asWritten returns an entry's base or template with its expressions as strings, if it is an Object, and else nothing.
func (s *step) asWritten(e *program.Entry) (object value.Value) {
	if e.Base.Field("kind").Str() == "Object" {
		object, _ = value.FromInterface(jsondiff.At(s.source.Input, e.BasePlace.Path())) // It has been compiled.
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
	sc.checkReadinessPaths()
}

// baseType returns the type that an entry's base or template names. The parts that are expressions are empty.
func baseType(e *program.Entry) kschema.GroupVersionKind {
	return kschema.FromAPIVersionAndKind(strings.Clone(e.Base.Field("apiVersion").Str()), strings.Clone(e.Base.Field("kind").Str()))
}
