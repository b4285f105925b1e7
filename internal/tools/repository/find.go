package repository

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// FindXR returns the one XR or claim for a Composition among the documents of a path. xrdSetting is how the user gives
// an XRD, for messages.
func FindXR(path string, docs []*manifest.Document, c *manifest.Composition, defs *manifest.Definitions, xrdSetting string) (*manifest.Document, error) {
	xr := c.CompositeType
	if xr.Kind == "" {
		return nil, c.Errorf("spec.compositeTypeRef", "the Composition has no spec.compositeTypeRef.kind")
	}
	claim, want := xr, "an XR of kind "+xr.Kind
	if def := defs.Definition(xr.GroupKind()); def == nil {
		want += " (or a claim, with " + xrdSetting + ")"
	} else if def.ClaimKind != "" {
		claim.Kind = def.ClaimKind
		want += " or a claim of kind " + claim.Kind
	}
	d, err := manifest.OneOf(path, docs, want, func(d *manifest.Document) bool { return d.Kind() == xr.Kind || d.Kind() == claim.Kind })
	if err != nil {
		return nil, err
	}
	if got := d.GroupVersionKind().GroupVersion(); got != xr.GroupVersion() {
		return nil, d.Errorf("apiVersion", "the Composition is for apiVersion %q, not %q", xr.GroupVersion(), got)
	}
	if d.Name() == "" {
		if _, err := d.Resource(); err != nil {
			return nil, err
		}
		return nil, d.Errorf("metadata", "the %s has no metadata.name", d.Kind())
	}
	return d, nil
}

// HasDefinition reports whether there is an XRD or a CRD among documents.
func HasDefinition(docs []*manifest.Document) bool {
	return slices.ContainsFunc(docs, func(d *manifest.Document) bool { return d.Definition() != nil })
}

// Resources returns what a manifest.Reader has read as Kubernetes objects.
func Resources(docs []*manifest.Document, err error) ([]*unstructured.Unstructured, error) {
	resources := make([]*unstructured.Unstructured, len(docs))
	for i := 0; i < len(docs) && err == nil; i++ {
		resources[i], err = docs[i].Resource()
	}
	return resources, err
}
