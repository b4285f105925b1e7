package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// Open stores an XR, and copies its resources from the starting state. It does not pick a Composition.
func (c *Cluster) Open(ctx context.Context, u *unstructured.Unstructured) (*XR, error) {
	c.Add(u)
	xr := &XR{Object: u}
	c.gaps[keyOf(u)] = nil
	refs := c.composite(u).GetResourceReferences()
	if len(refs) == 0 && !c.made[u.GetUID()] { // A dump that was written by hand may have only owner references.
		for _, item := range c.start.State.Controlled(u.GroupVersionKind().GroupKind())[u.GetName()] {
			if cmp.Or(u.GetNamespace(), item.Namespace) == item.Namespace && xcrd.GetCompositionResourceName(item.Object()) != "" {
				refs = append(refs, corev1.ObjectReference{APIVersion: item.GroupVersion().String(), Kind: item.Kind, Namespace: item.Namespace, Name: item.Name})
			}
		}
	}
	for _, ref := range refs {
		if ref.Name == "" { // Native composition leaves a gap for a resource that it could not render.
			continue
		}
		key := objectKey{ref.APIVersion, ref.Kind, cmp.Or(u.GetNamespace(), ref.Namespace), ref.Name}
		resource, err := c.load(ctx, c.start.State, key)
		if gap, ok := errors.AsType[*state.Gap](err); ok {
			c.gaps[keyOf(u)] = append(c.gaps[keyOf(u)], Gap{Ref: &ref, Message: gap.Message})
			continue
		}
		if err != nil && !errors.Is(err, state.ErrNotServed) {
			return nil, err
		}
		if resource == nil {
			continue
		}
		if fillInUIDs(u, resource); !controlledByAnother(resource, u) {
			xr.refs = append(xr.refs, keyOf(resource))
		}
	}
	return xr, nil
}

// fillInUIDs makes an XR the controller of a resource that names it as that, where a dump has left out their UIDs.
func fillInUIDs(xr, resource *unstructured.Unstructured) {
	owners := resource.GetOwnerReferences()
	for i, ref := range owners {
		switch {
		case ref.Kind != xr.GetKind() || ref.Name != xr.GetName():
		case ref.UID == "" || xr.GetUID() == "":
			xr.SetUID(cmp.Or(xr.GetUID(), ref.UID, madeUpUID(xr)))
			owners[i].UID = xr.GetUID()
			resource.SetOwnerReferences(owners)
		case ref.UID != xr.GetUID() && xr.GetUID() == madeUpUID(xr):
			xr.SetUID(ref.UID) // As a resource, the XR has got one before its own resources could tell.
		}
	}
	if resource.GetUID() == "" {
		resource.SetUID(madeUpUID(resource))
	}
}

// Gaps returns those among the resources that an XR referred to when it was opened.
func (c *Cluster) Gaps(xr *XR) []Gap { return c.gaps[keyOf(xr.Object)] }

// load returns a stored object, or else stores and returns that of a state. It is nil if there is none.
func (c *Cluster) load(ctx context.Context, from state.State, key objectKey) (*unstructured.Unstructured, error) {
	if u := c.objects[key]; u != nil || c.gone[key] {
		return u, nil
	}
	u, err := c.start.Get(ctx, from, schema.FromAPIVersionAndKind(key.apiVersion, key.kind), key.namespace, key.name)
	if u != nil {
		c.Add(u)
	}
	return u, err
}

// loadRequired copies what a selector matches. A dump that has some objects of a kind is taken to have them all, but
// for those that it shows to exist, and for a Secret by name.
func (c *Cluster) loadRequired(ctx context.Context, s *fnv1.ResourceSelector) error {
	key := objectKey{s.GetApiVersion(), s.GetKind(), s.GetNamespace(), s.GetMatchName()}
	gvk := schema.FromAPIVersionAndKind(key.apiVersion, key.kind)
	if _, byName := s.GetMatch().(*fnv1.ResourceSelector_MatchName); byName {
		// Its XR may have composed it again here, and that is not what the cluster has.
		if u := c.objects[key]; u != nil && c.WasMade(u) || c.gone[key] {
			if _, err := c.start.Required.Get(ctx, gvk, key.namespace, key.name); isGap(err, state.Exists) {
				return err
			}
		}
		if _, err := c.load(ctx, c.start.Required, key); key.kind == "Secret" || !isGap(err, state.NoObject) {
			return err
		}
		return nil
	}
	selector := labels.SelectorFromValidatedSet(s.GetMatchLabels().GetLabels())
	items, err := c.start.List(ctx, c.start.Required, gvk, key.namespace)
	for _, item := range items {
		if key.namespace, key.name = item.Namespace, item.Name; selector.Matches(labels.Set(item.Labels)) && c.objects[key] == nil && !c.gone[key] {
			c.Add(inVersion(item, gvk))
		}
	}
	return err
}

// loadSecret copies a Secret. A reconcile has no gap for that of a resource which the simulation has created.
func (r *reconcile) loadSecret(ctx context.Context, of *unstructured.Unstructured, name string, key objectKey) error {
	c := r.Cluster
	if c.start == nil || c.made[of.GetUID()] || of == &r.xr.Unstructured && len(r.xr.GetResourceReferences()) == 0 {
		return nil
	}
	_, err := c.load(ctx, c.start.State, key)
	if gap, ok := errors.AsType[*state.Gap](err); ok {
		r.Gaps = append(r.Gaps, Gap{Resource: name, Details: true, Message: gap.Message})
		return nil
	}
	return err
}

// findExisting looks for the object that a resource which the XR does not have yet would be applied to, and returns
// whether it may be. A dump with no sign of it is taken at its word, because it lacks all that is new.
func (r *reconcile) findExisting(ctx context.Context, c Composed) (ok bool, err error) {
	start, t, kind := r.Cluster.start, target{resource: c.Name}, c.Resource.GroupVersionKind().GroupKind()
	observed := r.observed[c.Name]
	isKnown := observed != nil && sameKind(observed, c.Resource)
	if start == nil || isKnown && observed.GetAPIVersion() == c.Resource.GetAPIVersion() {
		return true, nil
	}
	var live *unstructured.Unstructured
	if isKnown { // Only whether the new version is served is in question.
		_, err = start.List(ctx, start.State, c.Resource.GroupVersionKind(), c.Resource.GetNamespace())
	} else {
		live, err = r.loadTarget(ctx, c)
	}
	gap, isGap := errors.AsType[*state.Gap](err)
	switch {
	case errors.Is(err, state.ErrNotServed) && !start.Redefined(kind):
		r.reportRejected(t, apiserver.Problem{Path: value.Fields("kind"), Message: err.Error(), QuotesNoValue: true, Malformed: true})
		return false, nil
	case isGap && !isKnown && c.Named && !gap.MayBeNew():
		r.Gaps = append(r.Gaps, Gap{Resource: c.Name, Message: gap.Message})
	case err != nil && !isGap && !errors.Is(err, state.ErrNotServed):
		return false, err
	case live != nil && r.controlledByAnother(live):
		owner := metav1.GetControllerOf(live)
		message := fmt.Sprintf("%s exists, and is controlled by %s %q", describe(live), owner.Kind, owner.Name)
		r.reportRejected(t, apiserver.Problem{Path: value.Fields("metadata", "name"), Message: message, QuotesNoValue: true})
		return false, nil
	}
	return true, nil
}

// loadTarget returns the object that has a new resource's name, as the XR that controls it leaves it, or nil.
func (r *reconcile) loadTarget(ctx context.Context, composed Composed) (*unstructured.Unstructured, error) {
	c, key := r.Cluster, keyOf(composed.Resource)
	live, err := c.load(ctx, c.start.State, key)
	if isGap(err, state.NoVersion) { // Any version says who controls it.
		other, _ := c.start.Get(ctx, c.start.State, composed.Resource.GroupVersionKind().GroupKind().WithVersion(""), key.namespace, key.name)
		if other != nil && r.controlledByAnother(other) {
			live, err = other, nil
		}
	}
	if live == nil || !r.controlledByAnother(live) || c.Outside == nil {
		return live, err
	}
	left, gap := c.Outside(live)
	if gap != nil {
		r.Gaps = append(r.Gaps, Gap{Resource: composed.Name, Message: gap.Message})
	}
	if left != live {
		if c.drop(live); left != nil {
			c.Add(left)
		}
	}
	return left, nil
}

// loadDefined copies the objects of each CRD that is about to be deleted.
func (r *reconcile) loadDefined(ctx context.Context, removals []Removal) (found bool, err error) {
	for _, removal := range removals {
		kind, ok := definedBy(removal.Object)
		if !ok || removal.Orphaned || r.Cluster.start == nil {
			continue
		}
		items, err := r.Cluster.start.State.List(ctx, kind.WithVersion(""), "")
		if gap, ok := errors.AsType[*state.Gap](err); ok {
			r.Gaps = append(r.Gaps, Gap{Resource: removal.Name + "/*", Message: gap.Message})
		} else if err != nil && !errors.Is(err, state.ErrNotServed) {
			return false, err
		}
		for _, item := range items {
			u, err := r.Cluster.load(ctx, r.Cluster.start.State, objectKey{item.GroupVersion().String(), item.Kind, item.Namespace, item.Name})
			if found = found || u != nil; err != nil {
				return false, err
			}
		}
	}
	return found, nil
}
