package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/managedfields"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// A Start is a real cluster that simulated ones start from. They share it, and copy only the objects that they use.
type Start struct {
	Server *apiserver.Server
	// State has the XRs and their resources. Required has what steps ask for.
	State, Required state.State
	// Seed goes into the UIDs of new resources.
	Seed string
	// Pick returns the Composition that an XR runs. Its error may be a *state.Gap.
	Pick func(context.Context, *unstructured.Unstructured) (*Composition, error)
	// IsXR reports whether a kind is that of an XR.
	IsXR func(schema.GroupKind) bool
	// Redefined reports whether a kind's definition is another than the one that has admitted its objects.
	Redefined func(schema.GroupKind) bool
}

// A Gap is a part of an XR's resources that the starting state lacks.
type Gap struct {
	// Ref is a resource that the XR refers to. If it is nil, the gap is about Resource, or about the XR if that is empty.
	Ref      *corev1.ObjectReference
	Resource string
	// Details says that what is lacking is a connection Secret.
	Details bool
	// Message is a clause that says what to dump or to grant.
	Message string
}

// New returns a cluster with no objects yet, in which nested XRs are followed.
func (s *Start) New() *Cluster {
	c := newCluster(s.Server)
	c.start, c.Nested, c.seed = s, true, "start"+s.Seed
	return c
}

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
		if ref.Kind == xr.GetKind() && ref.Name == xr.GetName() && (ref.UID == "" || xr.GetUID() == "") {
			xr.SetUID(cmp.Or(xr.GetUID(), ref.UID, madeUpUID(xr)))
			owners[i].UID = xr.GetUID()
			resource.SetOwnerReferences(owners)
		} else if ref.Kind == xr.GetKind() && ref.Name == xr.GetName() && ref.UID != xr.GetUID() && xr.GetUID() == madeUpUID(xr) {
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
	if u := c.objects[key]; u != nil || from == nil || c.gone[key] {
		return u, nil
	}
	u, err := c.start.Get(ctx, from, schema.FromAPIVersionAndKind(key.apiVersion, key.kind), key.namespace, key.name)
	if u != nil {
		c.Add(u)
	}
	return u, err
}

// Get returns an object of a state, or nil. One in another version will do if the API server would only relabel it.
func (s *Start) Get(ctx context.Context, from state.State, gvk schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	item, err := from.Get(ctx, gvk, namespace, name)
	if s.relabels(gvk, err) {
		item, err = from.Get(ctx, gvk.GroupKind().WithVersion(""), namespace, name)
	}
	if item == nil {
		return nil, err
	}
	return inVersion(item, gvk), nil
}

// List is Get for the objects of a type. They may be in another version.
func (s *Start) List(ctx context.Context, from state.State, gvk schema.GroupVersionKind, namespace string) ([]*state.Item, error) {
	items, err := from.List(ctx, gvk, namespace)
	if s.relabels(gvk, err) {
		return from.List(ctx, gvk.GroupKind().WithVersion(""), namespace)
	}
	return items, err
}

// relabels reports whether an error only says that a version is lacking, of a kind that no webhook converts.
func (s *Start) relabels(gvk schema.GroupVersionKind, err error) bool {
	if !isGap(err, state.NoVersion) && !errors.Is(err, state.ErrNotServed) {
		return false
	}
	def := s.Server.Definition(gvk.GroupKind())
	return def != nil && !def.HasWebhook() && slices.Contains(def.ServedVersions(), gvk.Version)
}

func inVersion(item *state.Item, gvk schema.GroupVersionKind) *unstructured.Unstructured {
	u := item.Object()
	u.SetGroupVersionKind(gvk.GroupKind().WithVersion(cmp.Or(gvk.Version, item.Version)))
	return u
}

func isGap(err error, reasons ...state.GapReason) bool {
	gap, ok := errors.AsType[*state.Gap](err)
	return ok && slices.Contains(reasons, gap.Reason)
}

// loadRequired copies what a selector matches. A dump that has some objects of a kind is taken to have them all, but
// for Secrets.
func (c *Cluster) loadRequired(ctx context.Context, s *fnv1.ResourceSelector) error {
	key := objectKey{s.GetApiVersion(), s.GetKind(), s.GetNamespace(), s.GetMatchName()}
	if _, byName := s.GetMatch().(*fnv1.ResourceSelector_MatchName); byName {
		if _, err := c.load(ctx, c.start.Required, key); key.kind == "Secret" || !isGap(err, state.NoObject) {
			return err
		}
		return nil
	}
	gvk, selector := schema.FromAPIVersionAndKind(key.apiVersion, key.kind), labels.SelectorFromValidatedSet(s.GetMatchLabels().GetLabels())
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
// whether it may be. A dump that lacks it is taken at its word, as it lacks all that is new.
func (r *reconcile) findExisting(ctx context.Context, c Composed) (ok bool, err error) {
	start, t, kind := r.Cluster.start, target{resource: c.Name}, c.Resource.GroupVersionKind().GroupKind()
	if live := r.observed[c.Name]; start == nil || live != nil && live.GetAPIVersion() == c.Resource.GetAPIVersion() && sameKind(live, c.Resource) {
		return true, nil
	}
	key := keyOf(c.Resource)
	if live := r.observed[c.Name]; live != nil && sameKind(live, c.Resource) {
		key.name = "-" // Only the new version is in question.
	}
	live, err := r.Cluster.load(ctx, start.State, key)
	gap, isGap := errors.AsType[*state.Gap](err)
	switch {
	case errors.Is(err, state.ErrNotServed) && !start.Redefined(kind):
		r.reportRefused(t, apiserver.Problem{Path: value.Fields("kind"), Message: err.Error(), QuotesNoValue: true, Malformed: true})
		return false, nil
	case isGap && key.name != "-" && c.Resource.GetGenerateName() == "" && (gap.Reason == state.Forbidden || gap.Reason == state.NoVersion):
		r.Gaps = append(r.Gaps, Gap{Resource: c.Name, Message: gap.Message})
	case err != nil && !isGap && !errors.Is(err, state.ErrNotServed):
		return false, err
	case live != nil && r.controlledByAnother(live):
		owner := metav1.GetControllerOf(live)
		message := fmt.Sprintf("%s exists, and is controlled by %s %q", describe(live), owner.Kind, owner.Name)
		r.reportRefused(t, apiserver.Problem{Path: value.Fields("metadata", "name"), Message: message, QuotesNoValue: true})
		return false, nil
	}
	return true, nil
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

// admitStored makes an XR what Crossplane reads: in its Composition's version, with no field that its XRD has lost.
func (r *reconcile) admitStored(u *unstructured.Unstructured) error {
	from, to := u.GroupVersionKind(), r.Composition.CompositeType
	def := r.server.Definition(from.GroupKind())
	if from != to && def != nil && def.HasWebhook() {
		return &state.Gap{Reason: state.NoVersion, Message: fmt.Sprintf("a webhook converts %s from %s to %s", from.Kind, from.Version, to.Version)}
	}
	u.SetGroupVersionKind(to)
	e, err := r.server.Endpoint(to)
	if e != nil && r.Cluster.start.Redefined(to.GroupKind()) {
		e.Prune(u)
	}
	return err
}

// withOthersStatus returns the status that the pipeline has given an XR, with the fields that others have set.
func (r *reconcile) withOthersStatus(status map[string]any) map[string]any {
	if r.status = status; r.Cluster.start == nil {
		return status
	}
	live, _ := r.stored.Object["status"].(map[string]any)
	return apiserver.ThreeWay(live, r.appliedStatus(), status)
}

// appliedStatus returns the fields of its status that Crossplane last applied to the XR. Without a record, that is all.
func (r *reconcile) appliedStatus() map[string]any {
	status, known := r.Cluster.statuses[r.xr.GetUID()]
	if !known && !HasManagedFields(r.stored) {
		status, _ = r.stored.Object["status"].(map[string]any)
	}
	for _, entry := range ManagedFields(r.stored) {
		if !known && entry["manager"] == managedfields.CompositeManager && entry["subresource"] == "status" {
			status, _ = apiserver.OwnedFields(entry)["status"].(map[string]any)
		}
	}
	return status
}

// HasManagedFields reports whether an object says who has set its fields. kubectl leaves that out unless it is asked.
func HasManagedFields(u *unstructured.Unstructured) bool { return len(ManagedFields(u)) > 0 }

// ManagedFields returns an object's managedFields as they are, which is far cheaper than decoding them.
func ManagedFields(u *unstructured.Unstructured) (entries []map[string]any) {
	field, _, _ := unstructured.NestedFieldNoCopy(u.Object, "metadata", "managedFields")
	list, _ := field.([]any)
	for _, item := range list {
		if entry, ok := item.(map[string]any); ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Manager returns the field manager with which Crossplane applies a resource, which may be nil, and whether it has.
func Manager(live *unstructured.Unstructured) (name string, found bool) {
	for _, entry := range ManagedFields(cmp.Or(live, &unstructured.Unstructured{})) {
		if name, _ := entry["manager"].(string); strings.HasPrefix(name, managedfields.ComposedManager) {
			return name, true
		}
	}
	return crossplaneManager, false
}

// looksLegacy reports whether an XR whose XRD is lacking has Crossplane's fields where v1 put them.
func looksLegacy(u *unstructured.Unstructured) bool {
	spec, _ := u.Object["spec"].(map[string]any)
	return spec["crossplane"] == nil && slices.ContainsFunc([]string{"resourceRefs", "compositionRef", "compositionSelector", "claimRef"}, func(key string) bool { return spec[key] != nil })
}

// Composite returns a view of an XR that knows where its kind has Crossplane's fields.
func (s *Start) Composite(u *unstructured.Unstructured) *composite.Unstructured {
	return (&Cluster{server: s.Server, start: s}).composite(u)
}

// isStatusStored reports whether an XR of a starting state has all that is applied to it, which was valid then.
func (r *reconcile) isStatusStored(applied *unstructured.Unstructured) bool {
	start := r.Cluster.start
	if start == nil || start.Redefined(r.xr.GroupVersionKind().GroupKind()) {
		return false
	}
	after := &unstructured.Unstructured{Object: apiserver.ThreeWay(r.stored.Object, map[string]any{"status": r.appliedStatus()}, applied.Object)}
	status, _ := after.Object["status"].(map[string]any)
	status["conditions"], _, _ = unstructured.NestedFieldNoCopy(r.stored.Object, "status", "conditions") // They are Crossplane's own.
	return reflect.DeepEqual(after, r.stored)
}
