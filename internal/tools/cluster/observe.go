package cluster

import (
	"cmp"
	"context"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// observe returns the state that every step is sent.
func (r *reconcile) observe(ctx context.Context) (*fnv1.State, error) {
	for _, u := range r.existing {
		if err := r.checkObserved(u); err != nil {
			return nil, err
		}
	}
	xr, err := r.encodeObserved(ctx, &r.xr.Unstructured, "", r.xr.GetWriteConnectionSecretToReference())
	if err != nil {
		return nil, err
	}
	state := &fnv1.State{Composite: xr, Resources: map[string]*fnv1.Resource{}}
	r.observed = Resources{}
	for _, ref := range r.xr.GetResourceReferences() {
		u := r.Cluster.objects[objectKey{ref.APIVersion, ref.Kind, cmp.Or(r.xr.GetNamespace(), ref.Namespace), ref.Name}]
		if u == nil || r.controlledByAnother(u) {
			continue
		}
		name := xcrd.GetCompositionResourceName(u)
		if name == "" {
			return nil, fmt.Errorf("observed %s has no %s annotation to say which of the Composition's resources it is", describe(u), xcrd.AnnotationKeyCompositionResourceName)
		}
		r.observed[name] = u
		if state.Resources[name], err = r.encodeObserved(ctx, u, name, (&composed.Unstructured{Unstructured: *u}).GetWriteConnectionSecretToReference()); err != nil {
			return nil, err
		}
	}
	return state, nil
}

// checkObserved rejects an observed resource that Crossplane would not see as the XR's.
func (r *reconcile) checkObserved(u *unstructured.Unstructured) error {
	switch ns := r.xr.GetNamespace(); {
	case u.GetName() == "":
		return fmt.Errorf("observed %s for %q has no metadata.name", u.GetKind(), xcrd.GetCompositionResourceName(u))
	case r.controlledByAnother(u):
		return fmt.Errorf("observed %s is controlled by UID %s, not by the XR's %s; set the XR's metadata.uid, or remove the owner reference", describe(u), metav1.GetControllerOf(u).UID, r.xr.GetUID())
	case ns != "" && u.GetNamespace() != ns:
		return fmt.Errorf("observed %s is not in the XR's namespace %q", describe(u), ns)
	}
	return nil
}

func (r *reconcile) controlledByAnother(u *unstructured.Unstructured) bool {
	return controlledByAnother(u, &r.xr.Unstructured)
}

func controlledByAnother(u, xr *unstructured.Unstructured) bool {
	c := metav1.GetControllerOf(u)
	return c != nil && c.UID != xr.GetUID()
}

func (r *reconcile) encodeObserved(ctx context.Context, u *unstructured.Unstructured, name string, secret *xpv2.SecretReference) (*fnv1.Resource, error) {
	resource, err := encodeResource(u)
	if err != nil || secret == nil {
		return resource, err
	}
	key := objectKey{"v1", "Secret", cmp.Or(u.GetNamespace(), secret.Namespace), secret.Name}
	if err := r.loadSecret(ctx, u, name, key); err != nil {
		return nil, err
	}
	resource.ConnectionDetails, _, err = r.Cluster.secret(key.namespace, key.name)
	return resource, err
}
