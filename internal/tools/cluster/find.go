package cluster

import "github.com/function-patchwork/function-patchwork/internal/tools/manifest"

// XRAmong returns the one document, of those that were read from a path, that
// the Composition composes or that is a claim for such an XR. Its errors call
// the way to give an XRD xrdSetting.
func XRAmong(path string, docs []*manifest.Document, c *manifest.Composition, defs *manifest.Definitions, xrdSetting string) (*manifest.Document, error) {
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
