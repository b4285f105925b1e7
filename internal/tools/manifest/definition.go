package manifest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/once"
)

// A Scope says where the objects of a kind live.
type Scope string

// The scopes. Only an XRD has LegacyCluster, and only such a one offers claims.
const (
	ScopeNamespaced    Scope = "Namespaced"
	ScopeCluster       Scope = "Cluster"
	ScopeLegacyCluster Scope = "LegacyCluster"
)

// A Definition is an XRD or a CRD. Its own fields and methods are safe for concurrent use. Those of its Document are
// once Complete has returned, which writes to an indexed CRD.
type Definition struct {
	*Document

	// Defines is the kind that it defines.
	Defines schema.GroupKind
	// ClaimKind is the kind of its claims, if it offers any.
	ClaimKind string
	Scope     Scope

	// These are kept apart from the Document, to be read while it is completed.
	xrd               bool
	name, description string
	// types are those that have been decoded, for all the Definitions that it is in.
	types once.Map[schema.GroupVersionKind, *Type]
}

// IsXRD reports whether it is a CompositeResourceDefinition.
func (d *Definition) IsXRD() bool { return d.xrd }

// Name returns its metadata.name.
func (d *Definition) Name() string { return d.name }

// Describe says what it is, for a message.
func (d *Definition) Describe() string { return d.description }

// A Type is one version of a defined kind, as the API server would serve it.
type Type struct {
	schema.GroupVersionKind

	Definition *Definition
	// CRD has this version alone. For an XRD it is the one that Crossplane makes.
	CRD *extv1.CustomResourceDefinition
}

// Schema returns the type's schema, with Crossplane's own fields for an XR or a claim.
func (t *Type) Schema() *extv1.JSONSchemaProps {
	return t.CRD.Spec.Versions[0].Schema.OpenAPIV3Schema
}

// Namespaced reports whether objects of the type have a namespace.
func (t *Type) Namespaced() bool { return t.CRD.Spec.Scope == extv1.NamespaceScoped }

// StatusSubresource reports whether status is written apart from the rest.
func (t *Type) StatusSubresource() bool {
	s := t.CRD.Spec.Versions[0].Subresources
	return s != nil && s.Status != nil
}

// IsXRD reports whether the document is a CompositeResourceDefinition.
func (d *Document) IsXRD() bool {
	return d.GroupVersionKind().GroupKind() == xpv1.CompositeResourceDefinitionGroupVersionKind.GroupKind()
}

// IsCRD reports whether the document is a CustomResourceDefinition. "crossplane xpkg get-crds" writes no
// apiVersion and no kind for those that it derives from XRDs.
func (d *Document) IsCRD() bool {
	if obj := d.Object(); obj["kind"] == nil && obj["apiVersion"] == nil {
		return d.Text("spec", "names", "kind") != "" && d.Name() == d.Text("spec", "names", "plural")+"."+d.Text("spec", "group")
	}
	return d.GroupVersionKind().GroupKind() == extv1.Kind("CustomResourceDefinition")
}

// definitionMu guards the definition of every Document.
var definitionMu sync.Mutex

// Definition returns the document as a Definition, or nil if it is neither an
// XRD nor a CRD. That is cheap: only Type decodes a schema.
func (d *Document) Definition() *Definition {
	definitionMu.Lock()
	defer definitionMu.Unlock()
	if d.definition != nil || !d.IsXRD() && !d.IsCRD() {
		return d.definition
	}
	def := &Definition{
		Document:  d,
		Defines:   schema.GroupKind{Group: d.Text("spec", "group"), Kind: d.Text("spec", "names", "kind")},
		ClaimKind: d.Text("spec", "claimNames", "kind"),
		Scope:     Scope(d.Text("spec", "scope")),

		xrd:         d.IsXRD(),
		name:        d.Name(),
		description: d.Describe(),
	}
	if def.Scope == "" {
		def.Scope = ScopeNamespaced
		if d.IsXRD() && d.GroupVersionKind().Version == xpv1.Version {
			def.Scope = ScopeLegacyCluster
		}
	}
	d.definition = def
	return def
}

// HasDefinition reports whether there is an XRD or a CRD among documents.
func HasDefinition(docs []*Document) bool {
	return slices.ContainsFunc(docs, func(d *Document) bool { return d.Definition() != nil })
}

// Type decodes one version of the defined kind, or of its claim, once for all callers. Its error is a *diagnostic.Diagnostic.
func (d *Definition) Type(gvk schema.GroupVersionKind) (*Type, error) {
	return d.types.Get(gvk, func() (*Type, error) { return d.decodeType(gvk) })
}

func (d *Definition) decodeType(gvk schema.GroupVersionKind) (*Type, error) {
	if err := d.Complete(); err != nil {
		return nil, err
	}
	obj, err := d.withVersion(gvk.Version)
	if err != nil {
		return nil, err
	}
	t := &Type{GroupVersionKind: gvk, Definition: d, CRD: &extv1.CustomResourceDefinition{}}
	if d.IsXRD() {
		t.CRD, err = d.deriveCRD(obj, gvk.Kind == d.ClaimKind)
	} else {
		err = d.Decode("", obj, t.CRD)
	}
	if err != nil {
		return nil, err
	}
	if s := t.CRD.Spec.Versions[0].Schema; s == nil || s.OpenAPIV3Schema == nil {
		return nil, d.Errorf("spec.versions", "version %s of %s has no schema.openAPIV3Schema", gvk.Version, d.Describe())
	}
	return t, nil
}

// ServedVersions returns the names of the versions that the API server would serve.
func (d *Definition) ServedVersions() []string {
	var names []string
	for name, fields := range d.versions {
		if fields["served"] != false {
			names = append(names, name)
		}
	}
	return names
}

func (d *Definition) versions(yield func(name string, fields map[string]any) bool) {
	if d.Complete() != nil { // Type reports it.
		return
	}
	spec, _ := d.Object()["spec"].(map[string]any)
	versions, _ := spec["versions"].([]any)
	for _, v := range versions {
		fields, _ := v.(map[string]any)
		if name, ok := fields["name"].(string); ok && !yield(name, fields) {
			return
		}
	}
}

// withVersion returns the definition less its other versions, whose schemas
// would be decoded for nothing.
func (d *Definition) withVersion(name string) (map[string]any, error) {
	var names []string
	for n, fields := range d.versions {
		if n == name {
			spec, _ := d.Object()["spec"].(map[string]any)
			spec = maps.Clone(spec)
			spec["versions"] = []any{fields}
			return map[string]any{"metadata": map[string]any{"name": d.Name()}, "spec": spec}, nil
		}
		names = append(names, n)
	}
	return nil, d.Errorf("spec.versions", "%s has no version %s, only [%s]", d.Describe(), name, strings.Join(names, ", "))
}

func (d *Definition) deriveCRD(obj map[string]any, claim bool) (*extv1.CustomResourceDefinition, error) {
	xrd := &xpv1.CompositeResourceDefinition{}
	if err := d.Decode("", obj, xrd); err != nil {
		return nil, err
	}
	xrd.Spec.Scope = new(xpv1.CompositeResourceScope(d.Scope))
	if xrd.Spec.DefaultCompositionUpdatePolicy == nil { // The API server gives an XRD this default.
		xrd.Spec.DefaultCompositionUpdatePolicy = new(xpv2.UpdateAutomatic)
	}
	derive := xcrd.ForCompositeResource
	if claim {
		derive = xcrd.ForCompositeResourceClaim
	}
	crd, err := derive(xrd)
	if err != nil {
		return nil, d.Errorf("spec.versions", "%v", err)
	}
	return crd, nil
}

// Definitions finds types among XRDs and CRDs, and decodes each when it is
// first asked for. It is safe for concurrent use.
type Definitions struct {
	kinds map[schema.GroupKind]*Definition
	// find, which may be nil, is asked for any other kind.
	find func(schema.GroupKind) *Definition
}

// NewDefinitions indexes the XRDs and CRDs among docs. Of two for one kind, the last wins, but no CRD over
// an XRD, from which it would have been made.
func NewDefinitions(docs ...*Document) *Definitions {
	defs := &Definitions{kinds: map[schema.GroupKind]*Definition{}}
	for _, d := range docs {
		def := d.Definition()
		if def == nil {
			continue
		}
		if known := defs.kinds[def.Defines]; known != nil && known.IsXRD() && !def.IsXRD() {
			continue
		}
		defs.kinds[def.Defines] = def
		if def.ClaimKind != "" {
			defs.kinds[schema.GroupKind{Group: def.Defines.Group, Kind: def.ClaimKind}] = def
		}
	}
	return defs
}

// Lookup returns the same definitions, but a kind that they lack is asked of find, once. find may block, which holds up
// only those who want that kind, and may return nil.
func (defs *Definitions) Lookup(find func(schema.GroupKind) *Document) *Definitions {
	var found once.Map[schema.GroupKind, *Definition]
	return &Definitions{kinds: defs.kinds, find: func(gk schema.GroupKind) *Definition {
		def, _ := found.Get(gk, func() (*Definition, error) {
			if def := defs.Definition(gk); def != nil {
				return def, nil
			}
			if d := find(gk); d != nil {
				return d.Definition(), nil
			}
			return nil, nil
		})
		return def
	}}
}

// All returns each definition once, sorted by kind and then group, less those that Lookup finds. It completes none.
func (defs *Definitions) All() []*Definition {
	return slices.Compact(slices.SortedFunc(maps.Values(defs.kinds), func(a, b *Definition) int {
		return cmp.Or(cmp.Compare(a.Defines.Kind, b.Defines.Kind), cmp.Compare(a.Defines.Group, b.Defines.Group), cmp.Compare(a.ClaimKind, b.ClaimKind))
	}))
}

// Definition returns what defines a kind or offers it as a claim, or nil.
func (defs *Definitions) Definition(gk schema.GroupKind) *Definition {
	if def := defs.kinds[gk]; def != nil || defs.find == nil {
		return def
	}
	return defs.find(gk)
}

// Type returns a type, or nil if nothing defines its kind. It is a *diagnostic.Diagnostic if
// the definition lacks the version or cannot be decoded.
func (defs *Definitions) Type(gvk schema.GroupVersionKind) (*Type, error) {
	def := defs.Definition(gvk.GroupKind())
	if def == nil {
		return nil, nil
	}
	return def.Type(gvk)
}
