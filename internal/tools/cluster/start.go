package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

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

func isGap(err error, reason state.GapReason) bool {
	gap, ok := errors.AsType[*state.Gap](err)
	return ok && gap.Reason == reason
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

// looksLegacy reports whether an XR whose XRD is lacking has Crossplane's fields where v1 put them.
func looksLegacy(u *unstructured.Unstructured) bool {
	spec, _ := u.Object["spec"].(map[string]any)
	return spec["crossplane"] == nil && slices.ContainsFunc([]string{"resourceRefs", "compositionRef", "compositionSelector", "claimRef"}, func(key string) bool { return spec[key] != nil })
}

// Composite returns a view of an XR that knows where its kind has Crossplane's fields.
func (s *Start) Composite(u *unstructured.Unstructured) *composite.Unstructured {
	return (&Cluster{server: s.Server, start: s}).composite(u)
}
