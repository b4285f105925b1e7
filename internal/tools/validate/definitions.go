package validate

import (
	"cmp"
	"maps"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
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
}

var untypedResource = &objectType{name: "the resource", root: anyObject}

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
}

// definitionOf returns the last of the nearest definitions of a kind, or nil. A pipeline gets the same one each time.
func (p *pipeline) definitionOf(gk kschema.GroupKind) (*manifest.Definition, *definitionFile) {
	l, ok := p.loaded[gk]
	if !ok {
		if nearest := p.definitions.nearest(gk, p.doc.File.Name); len(nearest) > 0 {
			l.definition, l.file = p.definitions.load(nearest[len(nearest)-1])
		}
		p.loaded[gk] = l
	}
	return l.definition, l.file
}

// typeOf returns a type that the Composition names at a place, or nil if it has no usable definition.
func (p *pipeline) typeOf(gvk kschema.GroupVersionKind, place ...program.Place) *objectType {
	def, file := p.definitionOf(gvk.GroupKind())
	if def == nil {
		return nil
	}
	t, err := file.objectType(def, gvk)
	if err != nil {
		p.add(p.doc.At(append(place, "apiVersion")...), cmp.Or(unserved(def, gvk.Version), unusable(gvk.Kind, err)))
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
