package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// An edit is an XR or a claim among the files.
type edit struct {
	source *manifest.Document
	file   *unstructured.Unstructured
	// claim is the claim of the state that the file is applied to, if there is one.
	claim *unstructured.Unstructured
	// err is why it is not known which XR the claim has.
	err error
}

// findEdits finds the XR of each XR and claim among the files, and returns the other objects there.
func (f *Fleet) findEdits(ctx context.Context) (others []*manifest.Document, err error) {
	f.edits = map[Key]*edit{}
	claimed := map[schema.GroupKind]map[Key]string{}
	for _, d := range f.Documents {
		kind := d.GroupVersionKind().GroupKind()
		if d.Name() == "" && !f.kinds[kind] && !f.IsClaim(kind) || d.Text("apiVersion") == "" || d.IsComposition() || d.Definition() != nil {
			continue
		}
		if f.recognize(ctx, d); !f.kinds[kind] && !f.IsClaim(kind) {
			f.noteLikelyTypo(d)
			others = append(others, d)
			continue
		}
		e := &edit{source: d}
		if e.file, err = f.object(d); err != nil {
			return nil, err
		}
		key := keyOf(e.file)
		if f.Namespace != "" && key.Namespace != "" && key.Namespace != f.Namespace {
			continue
		}
		if f.IsClaim(kind) {
			key, e.err = f.claimedBy(ctx, e, claimed)
		}
		if other := f.edits[key]; other != nil && !reflect.DeepEqual(other.file, e.file) {
			return nil, twice(d, other.source)
		}
		f.edits[key] = e
	}
	return others, nil
}

// noteLikelyTypo says so if a document's kind is close to that of an XR or a claim in its group.
func (f *Fleet) noteLikelyTypo(d *manifest.Document) {
	var kinds []string
	for _, kind := range slices.AppendSeq(slices.Collect(maps.Keys(f.kinds)), maps.Keys(f.claims)) {
		if kind.Group == d.GroupVersionKind().Group {
			kinds = append(kinds, kind.Kind)
		}
	}
	slices.Sort(kinds)
	if meant := spelling.Nearest(d.Kind(), kinds); meant != "" {
		f.Note(fmt.Sprintf("%s: no XRD defines %s, so it is not treated as an XR. Did you mean %s?", d.At("kind"), d.Kind(), meant))
	}
}

// recognize learns that a kind which has no XRD at hand is that of an XR or a claim, from the object in a dump.
func (f *Fleet) recognize(ctx context.Context, d *manifest.Document) {
	kind := d.GroupVersionKind().GroupKind()
	if f.kinds[kind] || f.IsClaim(kind) || f.Live && len(f.stored.All()) > 0 {
		return
	}
	item, _ := f.start.State.Get(ctx, kind.WithVersion(""), d.Text("metadata", "namespace"), d.Name()) // Only a find counts.
	if item == nil {
		return
	}
	live := item.Object()
	if xrKind, _, _ := unstructured.NestedString(live.Object, "spec", "resourceRef", "kind"); xrKind != "" {
		f.claims[kind] = schema.GroupKind{Group: kind.Group, Kind: xrKind}
		f.kinds[f.claims[kind]] = true
	} else if f.start.Composite(live).GetCompositionReference() != nil {
		f.kinds[kind] = true
	}
}

// object returns a document with a namespace if and only if its kind has them, as far as that is known.
func (f *Fleet) object(d *manifest.Document) (*unstructured.Unstructured, error) {
	u, err := d.Resource()
	if err != nil {
		return nil, err
	}
	if u.GetName() == "" {
		return nil, d.Errorf("metadata", "the %s has no metadata.name", d.Kind())
	}
	switch h, err := f.start.Server.Handler(u.GroupVersionKind()); {
	case err != nil:
		return nil, d.Errorf("apiVersion", "%s", diagnostic.Of(err)[0].Message)
	case h != nil && h.Namespaced() || f.IsClaim(u.GroupVersionKind().GroupKind()):
		u.SetNamespace(cmp.Or(u.GetNamespace(), f.Namespace, "default"))
	case h != nil:
		u.SetNamespace("")
	}
	apiserver.EncodeSecret(u)
	return u, nil
}

// claimedBy returns the XR that a claim has, or would get. claimed has the names of XRs by their claims' keys.
func (f *Fleet) claimedBy(ctx context.Context, e *edit, claimed map[schema.GroupKind]map[Key]string) (Key, error) {
	claim := keyOf(e.file)
	kind := f.claims[claim.GroupKind]
	key := keyOf(cluster.ClaimedXR(e.file, kind.Kind))
	var err error
	if e.claim, err = f.start.Get(ctx, f.start.State, e.file.GroupVersionKind(), claim.Namespace, claim.Name); e.claim != nil {
		if name, _, _ := unstructured.NestedString(e.claim.Object, "spec", "resourceRef", "name"); name != "" {
			key.Name = name
			return key, nil
		}
	}
	if GapOf(err) == nil && !errors.Is(err, state.ErrNotServed) && err != nil {
		return key, err
	}
	if claimed[kind] == nil {
		items, err := f.start.State.List(ctx, kind.WithVersion(""), "")
		if !isAbsence(err) {
			return key, err
		}
		claimed[kind] = map[Key]string{}
		for _, item := range items {
			if item.Controller == nil { // A nested XR has its parent's labels.
				claimed[kind][Key{claim.GroupKind, item.Labels[xcrd.LabelKeyClaimNamespace], item.Labels[xcrd.LabelKeyClaimName]}] = item.Name
			}
		}
	}
	if name := claimed[kind][claim]; name != "" {
		key.Name = name
		return key, nil
	}
	return key, f.missing(ctx, claim)
}

// isAbsence reports whether the error of a look-up, if any, leaves it at that there is no such object. A dump lacks all
// that is new.
func isAbsence(err error) bool {
	gap := GapOf(err)
	return err == nil || errors.Is(err, state.ErrNotServed) || gap != nil && gap.MayBeNew()
}

// claimManager applies what a claim gives its XR.
const claimManager = "apiextensions.crossplane.io/claim"

// apply returns an XR, which may be nil, after an edit. If the API server would reject that, it returns an error.
func (f *Fleet) apply(ctx context.Context, e *edit, xr *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	kind, isClaim := f.claims[e.file.GroupVersionKind().GroupKind()]
	if !isClaim {
		return f.admit(ctx, e, xr)
	}
	claim, err := f.admit(ctx, e, e.claim)
	if err != nil {
		return nil, err
	}
	next := cluster.ClaimedXR(claim, kind.Kind)
	switch {
	case xr == nil:
		return next, nil
	case meta.IsPaused(claim) || meta.WasDeleted(claim):
		f.Note(fmt.Sprintf("%s %s/%s is paused or being deleted, so no change to it reaches its XR.", claim.GetKind(), claim.GetNamespace(), claim.GetName()))
		return xr, nil
	case e.claim != nil:
		return applyFile(xr, next, cluster.ClaimedXR(e.claim, kind.Kind).Object), nil
	}
	f.Note(fmt.Sprintf("The state has no %s claims, so all the fields of their XRs are assumed to come from their files.", claim.GetKind()))
	previous := usersFields(xr)
	for _, entry := range cluster.ManagedFields(xr) {
		if entry["manager"] == claimManager {
			previous["metadata"] = apiserver.OwnedFields(entry)["metadata"]
			unstructured.RemoveNestedField(previous, "metadata", "annotations", meta.AnnotationKeyExternalName) // It comes from the XR.
		}
	}
	return applyFile(xr, next, previous), nil
}

// admit returns what the API server stores when a file is applied to a live object, which may be nil.
func (f *Fleet) admit(ctx context.Context, e *edit, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	u := f.merge(live, e.file)
	server := f.start.Server
	endpoint, err := server.Endpoint(e.file.GroupVersionKind())
	if endpoint == nil || reflect.DeepEqual(u, live) {
		return u, err
	}
	// As an update, so that rules see the old object. All of it is the one manager's, so that what is left out goes.
	const manager = "kubectl"
	w := apiserver.Write{Applied: &unstructured.Unstructured{Object: declared(u)}, Manager: manager}
	w.Applied.SetAPIVersion(e.file.GetAPIVersion())
	if live != nil {
		old := &unstructured.Unstructured{Object: declared(live)}
		old.SetAPIVersion(e.file.GetAPIVersion())
		endpoint.Prune(w.Applied) // Only the file may not have a field that the schema has lost.
		w.Applied.Object = apiserver.ThreeWay(w.Applied.Object, nil, declared(e.file))
		if w.Live, err = server.Apply(&unstructured.Unstructured{Object: map[string]any{}}, old, manager); err != nil {
			return nil, err
		}
	}
	endpoint.Default(w.Applied)
	problems, err := endpoint.Validate(ctx, w)
	var refusals diagnostic.List
	for _, p := range problems {
		refusals = append(refusals, diagnostic.Errorf(e.source.KeyAtPath(p.Path), "the API server would reject %s: %s", e.source.Describe(), strings.TrimPrefix(p.Path.String()+": "+p.Message, ": ")))
	}
	if endpoint.Default(u); len(refusals) > 0 {
		return nil, refusals
	}
	return u, err
}

// merge returns a live object, which may be nil, after a file is applied to it.
func (f *Fleet) merge(live, file *unstructured.Unstructured) *unstructured.Unstructured {
	if live == nil {
		return applyFile(nil, file, nil)
	}
	previous, known := lastApplied(live)
	if f.older != nil {
		previous, known = f.older.files[keyOf(live)], true
	}
	if known {
		return applyFile(live, file, previous)
	}
	u := applyFile(live, file, usersFields(live))
	if !reflect.DeepEqual(u, applyFile(live, file, nil)) {
		f.Note("An object among the paths has no managedFields in the state, so fields that are missing from its file are assumed to be removed. Dump with --show-managed-fields.")
	}
	return u
}
