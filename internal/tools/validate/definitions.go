package validate

import (
	"cmp"
	"maps"
	"slices"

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

// definitions are the XRDs and CRDs among the files.
type definitions struct {
	byKind map[kschema.GroupKind][]*manifest.Definition
	types  map[typeKey]*objectType
	// uncomposed has the kinds of the XRDs that no Composition is for.
	uncomposed []kschema.GroupKind
}

type typeKey struct {
	definition *manifest.Definition
	gvk        kschema.GroupVersionKind
}

func newDefinitions(docs []*manifest.Document) *definitions {
	defs := &definitions{byKind: map[kschema.GroupKind][]*manifest.Definition{}, types: map[typeKey]*objectType{}}
	composed := map[kschema.GroupKind]bool{}
	for _, d := range docs {
		if d.IsComposition() {
			composed[kschema.FromAPIVersionAndKind(d.Text("spec", "compositeTypeRef", "apiVersion"), d.Text("spec", "compositeTypeRef", "kind")).GroupKind()] = true
		}
		def := d.Definition()
		if def == nil {
			continue
		}
		if d.IsXRD() {
			defs.uncomposed = append(defs.uncomposed, def.Defines)
		}
		for _, kind := range []string{def.Defines.Kind, def.ClaimKind} {
			if gk := (kschema.GroupKind{Group: def.Defines.Group, Kind: kind}); kind != "" {
				defs.byKind[gk] = append(defs.byKind[gk], def)
			}
		}
	}
	defs.uncomposed = slices.DeleteFunc(defs.uncomposed, func(gk kschema.GroupKind) bool { return composed[gk] })
	return defs
}

// resourceType is typeOf for a composed or required resource.
func (p *pipeline) resourceType(apiVersion, kind string, place ...program.Place) *objectType {
	gvk := kschema.FromAPIVersionAndKind(apiVersion, kind)
	return cmp.Or(p.typeOf(gvk, place...), p.definitions.builtIn(gvk), untypedResource)
}

// builtIn returns one of Kubernetes' own types, or nil.
func (defs *definitions) builtIn(gvk kschema.GroupVersionKind) *objectType {
	key := typeKey{gvk: gvk}
	if b := apiserver.NewBuiltIn(gvk); b != nil && defs.types[key] == nil {
		defs.types[key] = &objectType{name: gvk.Kind, root: newSchema(b.Schema(), false)}
	}
	return defs.types[key]
}

// typeOf returns a type that the Composition names at a place, or nil if it has no usable definition.
func (p *pipeline) typeOf(gvk kschema.GroupVersionKind, place ...program.Place) *objectType {
	key := typeKey{manifest.Nearest(p.definitions.byKind[gvk.GroupKind()], p.doc.File.Name), gvk}
	if key.definition == nil {
		return nil
	}
	if known := p.definitions.types[key]; known != nil {
		return known
	}
	t, err := key.definition.Type(gvk)
	if err != nil {
		f := finding(Unchecked, "the fields of "+gvk.Kind+" are not checked, as its definition cannot be used", "")
		f.Notes = []string{err.Error()}
		p.add(p.doc.At(append(place, "apiVersion")...), f)
		return nil
	}
	root := newSchema(t.Schema(), false)
	maps.Copy(root.fields, objectFields)
	if key.definition.Scope == manifest.ScopeLegacyCluster {
		addCrossplaneV1(root)
	}
	p.definitions.types[key] = &objectType{name: gvk.Kind, root: root, definition: key.definition, statusSeemsOpen: opensStatus(key.definition, gvk.Version)}
	return p.definitions.types[key]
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
