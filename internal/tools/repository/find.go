package repository

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A Source is a path and the documents that it gave.
type Source struct {
	Path      string
	Documents []*manifest.Document
}

// Sources are where an XR, its Composition and the definitions are.
type Sources struct {
	XR, Composition Source
	// Others may hold more Compositions and definitions.
	Others []*manifest.Document
	// Definitions were given as such, so they win over those that are found elsewhere.
	Definitions []*manifest.Document
	// XRDSetting is how the user gives an XRD, for messages.
	XRDSetting string
}

// A Pairing is an XR with all that Crossplane would find for it.
type Pairing struct {
	// XR may be a claim. It has the version that its Composition is for.
	XR          *unstructured.Unstructured
	Source      *manifest.Document
	Composition *manifest.Composition
	// Compositions are all that were found.
	Compositions []*manifest.Composition
	Definitions  *manifest.Definitions
}

// Pair finds the one XR or claim for which there is a Composition, and picks that Composition.
func (s Sources) Pair(r *manifest.Reader) (*Pairing, error) {
	candidates, err := s.Composition.Compositions()
	if err != nil {
		return nil, err
	}
	configured, err := ConfiguredDefinitions(r)
	if err != nil {
		return nil, err
	}
	found := slices.Concat(s.XR.Documents, s.Others, s.Composition.Documents)
	p := &Pairing{Definitions: manifest.NewDefinitions(slices.Concat(configured, found, s.Definitions)...)}
	if p.Source, err = s.findXR(candidates, p.Definitions); err != nil {
		return nil, err
	}
	if p.XR, err = p.Source.Resource(); err != nil {
		return nil, err
	}
	if p.XR.GetName() == "" {
		return nil, p.Source.Errorf("metadata", "the %s has no metadata.name", p.Source.Kind())
	}
	xrd := p.Definitions.Definition(p.XR.GroupVersionKind().GroupKind())
	if xrd != nil && !slices.Contains(s.Definitions, xrd.Document) {
		if err := checkOnlyXRD(xrd, found, s.XRDSetting); err != nil {
			return nil, err
		}
	}

	p.Composition, err = manifest.PickComposition(p.XR, p.Definitions, candidates)
	switch {
	case errors.Is(err, manifest.ErrNoDefault) && len(candidates) == 1 && !manifest.IsFolder(s.Composition.Path):
		p.Composition = candidates[0] // The XR leaves the choice open, and the user has made it.
	case err != nil && len(candidates) == 1 && xrd == nil && candidates[0].CompositeType != p.XR.GroupVersionKind():
		return nil, p.Source.Errorf("apiVersion", "the Composition is for apiVersion %q, not %q", candidates[0].CompositeType.GroupVersion(), p.XR.GetAPIVersion())
	case err != nil:
		return nil, p.Source.Errorf("kind", "%v", err)
	}
	if err := p.convert(); err != nil {
		return nil, err
	}
	// Of two with one name, that of the Composition's own path counts.
	others, err := compositions(slices.DeleteFunc(slices.Concat(s.XR.Documents, s.Others, s.Definitions), func(d *manifest.Document) bool {
		return !d.IsComposition() || slices.ContainsFunc(candidates, func(c *manifest.Composition) bool { return c.Name() == d.Name() })
	}))
	p.Compositions = slices.Concat(candidates, others)
	return p, err
}

// Compositions returns those of the source, and an error if it has none.
func (s Source) Compositions() ([]*manifest.Composition, error) {
	all, err := compositions(s.Documents)
	if err == nil && len(all) == 0 {
		err = manifest.NotFound(s.Path, "a Composition", s.Documents)
	}
	return all, err
}

// compositions counts exact copies as one.
func compositions(docs []*manifest.Document) ([]*manifest.Composition, error) {
	var all []*manifest.Composition
	for _, d := range docs {
		if !d.IsComposition() || slices.ContainsFunc(all, func(c *manifest.Composition) bool { return isCopy(c.Document, d) }) {
			continue
		}
		c, err := d.Composition()
		if err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	return all, nil
}

func isCopy(a, b *manifest.Document) bool {
	return a.Name() == b.Name() && reflect.DeepEqual(a.Value, b.Value)
}

func (s Sources) findXR(candidates []*manifest.Composition, defs *manifest.Definitions) (*manifest.Document, error) {
	var kinds []schema.GroupKind
	for _, c := range candidates {
		gk := c.CompositeType.GroupKind()
		kinds = append(kinds, gk)
		if def := defs.Definition(gk); def != nil && def.ClaimKind != "" {
			kinds = append(kinds, schema.GroupKind{Group: gk.Group, Kind: def.ClaimKind})
		}
	}
	if len(candidates) == 1 && kinds[0].Kind == "" {
		return nil, candidates[0].Errorf("spec.compositeTypeRef", "the Composition has no spec.compositeTypeRef.kind")
	}

	// Each test narrows the documents, if it leaves any. One of the wrong group stays, for the error that says so.
	xrs := slices.DeleteFunc(slices.Clone(s.XR.Documents), func(d *manifest.Document) bool {
		return d.Kind() == "" || !slices.ContainsFunc(kinds, func(gk schema.GroupKind) bool { return gk.Kind == d.Kind() })
	})
	for _, unlikely := range []func(*manifest.Document) bool{
		func(d *manifest.Document) bool { return !slices.Contains(kinds, d.GroupVersionKind().GroupKind()) },
		func(d *manifest.Document) bool { return resourceName(d) != "" },
	} {
		if rest := slices.DeleteFunc(slices.Clone(xrs), unlikely); len(rest) > 0 {
			xrs = rest
		}
	}
	switch len(xrs) {
	case 0:
		return nil, manifest.NotFound(s.XR.Path, s.describeXR(candidates, defs), s.XR.Documents)
	case 1:
		return xrs[0], nil
	}
	return nil, xrs[1].Errorf("", "expected one XR or claim, and found %d: %s", len(xrs), listDocuments(xrs))
}

func (s Sources) describeXR(candidates []*manifest.Composition, defs *manifest.Definitions) string {
	var kinds, claims []string
	hint := ""
	for _, c := range candidates {
		kinds = append(kinds, c.CompositeType.Kind)
		if def := defs.Definition(c.CompositeType.GroupKind()); def == nil {
			hint = " (or a claim, with " + s.XRDSetting + ")"
		} else if def.ClaimKind != "" {
			claims = append(claims, def.ClaimKind)
		}
	}
	list := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	}
	if len(claims) > 0 {
		hint = " or a claim of kind " + list(claims)
	}
	return "an XR of kind " + list(kinds) + hint
}

// checkOnlyXRD rejects different XRDs for one kind, because it is unknown which one the cluster has.
func checkOnlyXRD(xrd *manifest.Definition, docs []*manifest.Document, setting string) error {
	for _, d := range docs {
		if d.IsXRD() && d.Definition().Defines == xrd.Defines && !reflect.DeepEqual(d.Object()["spec"], xrd.Object()["spec"]) {
			return d.Errorf("", "%s has different XRDs: %s; choose with %s", xrd.Defines, listDocuments([]*manifest.Document{d, xrd.Document}), setting)
		}
	}
	return nil
}

// CheckXRDs rejects different XRDs for one kind among documents.
func CheckXRDs(docs []*manifest.Document) error {
	xrds := slices.DeleteFunc(slices.Clone(docs), func(d *manifest.Document) bool { return !d.IsXRD() })
	for _, xrd := range manifest.NewDefinitions(xrds...).All() {
		if err := checkOnlyXRD(xrd, xrds, "paths that have one of them"); err != nil {
			return err
		}
	}
	return nil
}

// ConfiguredDefinitions returns the documents of the crds of the settings.
func ConfiguredDefinitions(r *manifest.Reader) ([]*manifest.Document, error) {
	paths, err := r.ConfiguredCRDs()
	if err != nil {
		return nil, err
	}
	return r.Read(paths...)
}

// convert gives the XR the version in which Crossplane reads it, after the defaults of the one that it was written in.
func (p *Pairing) convert() error {
	from, to := p.XR.GroupVersionKind(), p.Composition.CompositeType.GroupVersion()
	if from.GroupVersion() == to {
		return nil
	}
	xrd := p.Definitions.Definition(from.GroupKind()) // Without it, no Composition of another version is picked.
	if served := xrd.ServedVersions(); !slices.Contains(served, from.Version) {
		return p.Source.Errorf("apiVersion", "%s serves only [%s], not %s", xrd.Describe(), strings.Join(served, ", "), from.Version)
	}
	if xrd.HasWebhook() {
		return p.Source.Errorf("apiVersion", "a webhook converts %s from %s to %s, and its result is unknown; give it as %s", from.Kind, from.Version, to.Version, to)
	}
	endpoint, err := apiserver.New(p.Definitions).Endpoint(from)
	if err != nil {
		return err
	}
	endpoint.Default(p.XR)
	p.XR.SetAPIVersion(to.String())
	return nil
}

func resourceName(d *manifest.Document) string {
	return d.Text("metadata", "annotations", xcrd.AnnotationKeyCompositionResourceName)
}

func listDocuments(docs []*manifest.Document) string {
	return spelling.Describe(docs, func(d *manifest.Document) string { return fmt.Sprintf("%s at %s", d.Describe(), d.At()) })
}

// ReadDefinitions returns the documents of the paths that a flag gives for CRDs and XRDs. Each must have one.
func ReadDefinitions(r *manifest.Reader, flag string, paths ...string) ([]*manifest.Document, error) {
	var all []*manifest.Document
	for _, path := range paths {
		docs, err := r.Read(path)
		if err != nil {
			return nil, err
		}
		if !manifest.HasDefinition(docs) {
			err := diagnostic.Errorf(diagnostic.Position{File: path}, "%s found no CRD and no XRD here", flag)
			if slices.ContainsFunc(docs, func(d *manifest.Document) bool { return d.Text("$schema") != "" }) {
				err.Message += `, only JSON Schemas; run "crossplane xpkg get-crds" without --json-schema`
			}
			return nil, err
		}
		all = append(all, docs...)
	}
	return all, nil
}

// Resources returns a source's documents as Kubernetes objects. In a folder, those that have no type are skipped.
func (s Source) Resources() ([]*unstructured.Unstructured, error) {
	var resources []*unstructured.Unstructured
	folder := manifest.IsFolder(s.Path)
	for _, d := range s.Documents {
		if folder && (d.Kind() == "" || d.Text("apiVersion") == "") {
			continue
		}
		u, err := d.Resource()
		if err != nil {
			return nil, err
		}
		resources = append(resources, u)
	}
	return resources, nil
}
