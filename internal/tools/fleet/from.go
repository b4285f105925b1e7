package fleet

import (
	"context"
	"maps"
	"slices"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// older is what a starting state that was made from older files cannot say of itself.
type older struct {
	// files has what was applied to each object, and others are those that are neither XRs nor claims.
	files  map[Key]map[string]any
	others []Key
	// doubts are by XR.
	doubts map[Key]Doubt
}

// A Doubt is what older files leave unknown of an XR.
type Doubt struct {
	// All is a clause that says why none of its resources is known, or empty.
	All string
	// HeldBack has the reason for each resource that they hold back.
	HeldBack map[string]string
}

// Doubt returns what the older files leave unknown of an XR. With another starting state that is nothing.
func (t *Tree) Doubt(n *Node) Doubt {
	if t.Fleet.older == nil || n.Before == nil {
		return Doubt{}
	}
	return t.Fleet.older.doubts[keyOf(n.Before)]
}

// settleOlder returns the state of a cluster that has had the older files applied, and whose resources are all ready.
func settleOlder(ctx context.Context, r *manifest.Reader, o Options) (state.State, *older, error) {
	docs, err := r.Read(o.From...)
	if err != nil {
		return nil, nil, err
	}
	if !slices.ContainsFunc(docs, (*manifest.Document).IsComposition) {
		return nil, nil, manifest.NotFound(o.From[0], "the older Compositions", docs)
	}
	newer := o.Documents
	o.Documents, o.From, o.Namespace = docs, nil, "" // XRs elsewhere may control objects that these want.
	f, err := newFleet(ctx, state.Of(), nil, o)
	if err != nil {
		return nil, nil, err
	}
	// The XRs among the paths exist already, unless the older files have their own of that kind.
	has := map[schema.GroupKind]bool{}
	for key := range f.edits {
		has[key.GroupKind] = true
	}
	o.Documents = slices.Concat(docs, filter(newer, func(d *manifest.Document) bool {
		kind := d.GroupVersionKind().GroupKind()
		if f.IsClaim(kind) {
			kind = f.claims[kind]
		}
		return len(f.catalog.byKind[kind]) > 0 && !has[kind]
	}))
	if f, err = newFleet(ctx, state.Of(), nil, o); err != nil {
		return nil, nil, err
	}
	for _, e := range f.edits {
		if endpoint, _ := f.start.Server.Endpoint(e.file.GroupVersionKind()); endpoint != nil && !slices.Contains(docs, e.source) {
			endpoint.Prune(e.file) // It cannot have had the fields that are new.
		}
	}
	trees, err := settle(ctx, f, true, nil, func(t *Tree) settled { return t.settled(ctx) })
	if err != nil {
		return nil, nil, err
	}
	return f.asState(trees)
}

// settled is what a tree leaves in the cluster.
type settled struct {
	objects []*unstructured.Unstructured
	doubts  map[Key]Doubt
}

func (t *Tree) settled(ctx context.Context) settled {
	s := settled{doubts: map[Key]Doubt{}}
	for _, n := range filter(t.Nodes, func(n *Node) bool { return !n.Deleted }) {
		doubt, last := Doubt{HeldBack: map[string]string{}}, n.Last()
		switch {
		case n.Unknown() != "":
			doubt.All = "under the older files " + n.Unknown()
		case len(n.Failures()) > 0:
			doubt.All = "it fails under the older files: " + n.Failures()[0].Error()
			if last != nil {
				doubt.All = redact.New(last).Text(doubt.All)
			}
		case last != nil:
			for _, w := range last.Waiting() {
				doubt.HeldBack[w.Name] = w.Reason
			}
		}
		xr := t.Fleet.start.Composite(n.Object.DeepCopy())
		if n.Composition != nil && xr.GetCompositionRevisionReference() == nil {
			xr.SetCompositionRevisionReference(&corev1.LocalObjectReference{Name: n.Composition.Name()})
		}
		s.doubts[keyOf(n.Object)], s.objects = doubt, append(s.objects, &xr.Unstructured)
		for _, u := range t.Cluster.Resources(n.XR) {
			if !t.Cluster.Follows(u) {
				s.objects = append(s.objects, u)
			}
		}
	}
	xr := t.Nodes[0].Object
	if e := t.Fleet.edits[keyOf(xr)]; e != nil && t.Fleet.IsClaim(keyOf(e.file).GroupKind) {
		if claim, err := t.Fleet.admit(ctx, e, nil); err == nil {
			_ = unstructured.SetNestedField(claim.Object, xr.GetName(), "spec", "resourceRef", "name") // It has passed its schema.
			s.objects = append(s.objects, claim)
		}
	}
	return s
}

// asState returns the files of a fleet that started from nothing, with what its trees have left. Each Composition has
// one revision, of its own name.
func (f *Fleet) asState(trees []settled) (state.State, *older, error) {
	from := &older{files: map[Key]map[string]any{}, doubts: map[Key]Doubt{}}
	var objects []*unstructured.Unstructured
	for _, d := range f.Documents {
		if u := (&unstructured.Unstructured{Object: d.Object()}); d.IsXRD() || d.IsComposition() {
			objects = append(objects, u)
		}
	}
	for name, c := range f.catalog.given {
		revision := (&unstructured.Unstructured{Object: c.Object()}).DeepCopy()
		revision.SetKind(xpv1.CompositionRevisionKind)
		labels := map[string]string{xpv1.LabelCompositionName: name}
		maps.Copy(labels, c.Labels())
		revision.SetLabels(labels)
		objects = append(objects, revision)
	}
	for _, d := range f.required.files {
		u, err := f.object(d)
		if err != nil && f.catalog.anyRequires()[d.Kind()] {
			return nil, nil, diagnostic.Of(err)
		} else if err == nil {
			objects, from.others, from.files[keyOf(u)] = append(objects, u), append(from.others, keyOf(u)), u.Object
		}
	}
	for _, e := range f.edits {
		from.files[keyOf(e.file)] = e.file.Object
	}
	for _, t := range trees {
		objects = append(objects, t.objects...)
		maps.Copy(from.doubts, t.doubts)
	}
	return state.Of(objects...), from, nil
}

// deleteIfLacking deletes an XR that only the older files have, or whose XRD only they have.
func (t *Tree) deleteIfLacking(n *Node) {
	f, key := t.Fleet, keyOf(n.Object)
	switch {
	case f.older == nil || n.Before == nil || n.Deleted:
		return
	case f.stored.Definition(key.GroupKind) != nil && f.given.Definition(key.GroupKind) == nil:
		n.Lacking = "its XRD"
	case n.Parent == nil && f.edits[key] == nil:
		n.Lacking = "it"
	default:
		return
	}
	n.Deleted, n.Removals = true, t.Cluster.DeleteXR(n.XR)
	t.remove(n.Removals)
}
