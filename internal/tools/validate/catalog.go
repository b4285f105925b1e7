package validate

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A subject is something that paths lead into: the XR, or a kind of resource.
type subject struct {
	// name is what messages call it.
	name string
	root *schema
	// definition is nil if no XRD or CRD defines it, and then root says only what all objects have.
	definition *manifest.Definition
	// statusSeemsOpen says that its XRD asks in vain for a status that takes any field.
	statusSeemsOpen bool
}

func untyped(name string) *subject { return &subject{name: name, root: anyObject} }

// A catalog has the XRDs and CRDs among the files.
type catalog struct {
	kinds    map[kschema.GroupKind][]*manifest.Definition
	subjects map[typeKey]*subject
	// idle has the kinds of the XRDs that no Composition is for.
	idle []kschema.GroupKind
}

type typeKey struct {
	definition *manifest.Definition
	gvk        kschema.GroupVersionKind
}

func newCatalog(docs []*manifest.Document) *catalog {
	c := &catalog{kinds: map[kschema.GroupKind][]*manifest.Definition{}, subjects: map[typeKey]*subject{}}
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
			c.idle = append(c.idle, def.Defines)
		}
		for _, kind := range []string{def.Defines.Kind, def.ClaimKind} {
			if gk := (kschema.GroupKind{Group: def.Defines.Group, Kind: kind}); kind != "" {
				c.kinds[gk] = append(c.kinds[gk], def)
			}
		}
	}
	c.idle = slices.DeleteFunc(c.idle, func(gk kschema.GroupKind) bool { return composed[gk] })
	return c
}

// nearest returns the definition of a kind that is nearest to a file, as a repository may have one for each of its
// folders. Of equally near ones the last wins.
func (c *catalog) nearest(gk kschema.GroupKind, file string) *manifest.Definition {
	var nearest *manifest.Definition
	most := 0
	own := strings.Split(file, string(filepath.Separator))
	for _, def := range c.kinds[gk] {
		shared := 0
		for part := range strings.SplitSeq(def.File.Name, string(filepath.Separator)) {
			if shared == len(own) || part != own[shared] {
				break
			}
			shared++
		}
		// A file in the shared folder itself is nearer than one in another folder below it.
		if nearness := 2*shared + 1 - min(strings.Count(def.File.Name, string(filepath.Separator))-shared, 1); nearness >= most {
			nearest, most = def, nearness
		}
	}
	return nearest
}

// subject returns a type that the Composition names at a place. If nothing defines it, it goes by the fallback name.
func (p *pipeline) subject(gvk kschema.GroupVersionKind, fallback string, place ...program.Place) *subject {
	key := typeKey{p.catalog.nearest(gvk.GroupKind(), p.doc.File.Name), gvk}
	if key.definition == nil {
		return untyped(fallback)
	}
	if known := p.catalog.subjects[key]; known != nil {
		return known
	}
	t, err := key.definition.Type(gvk)
	if err != nil {
		p.add(Finding{
			Position: p.doc.At(append(place, "apiVersion")...), Rule: Unchecked,
			Message: "the fields of " + gvk.Kind + " are not checked, as its definition cannot be used",
			Notes:   []string{err.Error()},
		})
		return untyped(fallback)
	}
	root := newSchema(t.Schema(), false)
	maps.Copy(root.fields, objectFields)
	if key.definition.Scope == manifest.ScopeLegacyCluster {
		addCrossplaneV1(root)
	}
	p.catalog.subjects[key] = &subject{name: gvk.Kind, root: root, definition: key.definition, statusSeemsOpen: opensStatus(key.definition, gvk.Version)}
	return p.catalog.subjects[key]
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
	for _, name := range []string{"environmentConfigRefs", "publishConnectionDetailsTo"} {
		if spec != nil && spec.fields[name] == nil {
			spec.fields[name] = &schema{open: true}
		}
	}
}
