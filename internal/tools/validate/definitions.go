package validate

import (
	"cmp"
	"maps"
	"slices"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// An objectType is what paths select from: the XR's type, a resource's, or that of a variable.
type objectType struct {
	// name is what messages call it.
	name string
	root *schema
	// definition is nil if no XRD or CRD defines it. Then root is a built-in kind's, or says only what all objects have.
	definition *manifest.Definition
	// statusSeemsOpen says that its XRD sets x-kubernetes-preserve-unknown-fields on status, where Crossplane drops it.
	statusSeemsOpen bool
	// isUntyped says that its own kind has no schema.
	isUntyped bool
}

var untypedResource = &objectType{name: "the resource", root: anyObject, isUntyped: true}

type typeKey struct {
	definition *manifest.Definition
	gvk        kschema.GroupVersionKind
}

// resourceType is typeOf for a composed or required resource.
func (p *pipeline) resourceType(apiVersion, kind string, place ...program.Place) *objectType {
	gvk := kschema.FromAPIVersionAndKind(apiVersion, kind)
	return cmp.Or(p.typeOf(gvk, place...), p.definitions.builtIn(gvk), untypedResource)
}

// builtIn returns one of Kubernetes' own types, or nil.
func (defs *definitions) builtIn(gvk kschema.GroupVersionKind) *objectType {
	b := apiserver.NewBuiltIn(gvk)
	if b == nil {
		return nil
	}
	t, _ := defs.builtIns.Get(gvk, func() (*objectType, error) {
		return &objectType{name: gvk.Kind, root: newSchema(b.Schema(), false)}, nil
	})
	return t
}

// A loaded definition is one with its file.
type loaded struct {
	definition *manifest.Definition
	file       *definitionFile
	declared   *manifest.Declared
}

// definitionsOf returns the nearest definitions of a kind that serve a version, or else the last that does not. A
// pipeline gets the same ones each time.
func (p *pipeline) definitionsOf(gvk kschema.GroupVersionKind) []loaded {
	all, ok := p.loaded[gvk]
	if ok {
		return all
	}
	for _, d := range p.definitions.Nearest(gvk.GroupKind(), p.doc.File.Name) {
		if def, file := p.definitions.load(d); def != nil {
			all = append(all, loaded{def, file, d})
		}
	}
	if len(all) > 1 {
		last := all[len(all)-1]
		if all = slices.DeleteFunc(all, func(l loaded) bool { return unserved(l.definition, gvk.Version) != nil }); len(all) == 0 {
			all = append(all, last)
		}
	}
	p.loaded[gvk] = all
	return all
}

// definitionOf returns the last of definitionsOf, or nil.
func (p *pipeline) definitionOf(gvk kschema.GroupVersionKind) *manifest.Definition {
	if all := p.definitionsOf(gvk); len(all) > 0 {
		return all[len(all)-1].definition
	}
	return nil
}

// A tie identifies some equally near definitions of a type.
type tie struct {
	gvk      kschema.GroupVersionKind
	declared [manifest.MostTied]*manifest.Declared
}

// typeOf returns a type that the Composition names at a place, or nil if it has no usable definition. It takes what any
// of the nearest definitions takes.
func (p *pipeline) typeOf(gvk kschema.GroupVersionKind, place ...program.Place) (t *objectType) {
	if isPlaceholder(gvk.Version) {
		return nil
	}
	key := tie{gvk: gvk}
	for i, l := range p.definitionsOf(gvk) {
		next, err := l.file.objectType(l.definition, gvk)
		if err != nil {
			p.add(p.doc.At(append(place, "apiVersion")...), cmp.Or(unserved(l.definition, gvk.Version), unusable(gvk.Kind, err)))
			return nil
		}
		if key.declared[i] = l.declared; t != nil {
			next, _ = p.definitions.ties.Get(key, func() (*objectType, error) {
				both := *next
				both.root = either(t.root, next.root)
				return &both, nil
			})
		}
		t = next
	}
	return t
}

func (f *definitionFile) objectType(def *manifest.Definition, gvk kschema.GroupVersionKind) (*objectType, error) {
	return f.types.Get(typeKey{def, gvk}, func() (*objectType, error) {
		t, err := def.Type(gvk)
		if err != nil {
			return nil, err
		}
		root := newSchema(t.Schema(), false)
		maps.Copy(root.fields, objectFields)
		if def.Scope == manifest.ScopeLegacyCluster {
			addCrossplaneV1(root)
		}
		return &objectType{name: gvk.Kind, root: root, definition: def, statusSeemsOpen: opensStatus(def, gvk.Version)}, nil
	})
}

func opensStatus(def *manifest.Definition, version string) bool {
	for i := 0; ; i++ {
		place := program.Place("spec.versions").Item(i)
		if _, name, ok := def.Find(place, "name"); !ok || name.Value == version {
			_, open, ok := def.Find(place, "schema.openAPIV3Schema.properties.status.x-kubernetes-preserve-unknown-fields")
			return ok && open.Value == "true"
		}
	}
}

// addCrossplaneV1 adds the fields that Crossplane gave to XRs and claims before v2, where the same XRD may be used.
func addCrossplaneV1(root *schema) {
	spec := root.fields["spec"]
	for _, name := range manifest.V1SpecFields {
		if spec != nil && spec.fields[name] == nil {
			spec.fields[name] = &schema{open: true}
		}
	}
}

func unusable(kind string, err error) *diagnostic.Diagnostic {
	f := finding(Unchecked, "the fields of "+kind+" are not checked because its definition cannot be used", "")
	f.Notes = []string{err.Error()}
	return f
}
