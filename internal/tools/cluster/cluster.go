package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
)

// A cluster is all the objects that exist.
type cluster map[objectKey]*unstructured.Unstructured

type objectKey struct{ apiVersion, kind, namespace, name string }

func keyOf(u *unstructured.Unstructured) objectKey {
	return objectKey{u.GetAPIVersion(), u.GetKind(), u.GetNamespace(), u.GetName()}
}

// observe fills the cluster, and returns the state that every step is sent.
func (r *reconcile) observe() (*fnv1.State, error) {
	for _, u := range r.Observed {
		if err := r.checkObserved(u); err != nil {
			return nil, err
		}
	}
	r.cluster = cluster{}
	for _, u := range slices.Concat([]*unstructured.Unstructured{&r.xr.Unstructured}, r.Observed, r.Required) {
		r.cluster[keyOf(u)] = u
	}

	xr, err := r.cluster.observe(&r.xr.Unstructured, r.xr.GetWriteConnectionSecretToReference())
	if err != nil {
		return nil, err
	}
	state := &fnv1.State{Composite: xr, Resources: map[string]*fnv1.Resource{}}
	r.observed = map[string]*unstructured.Unstructured{}
	for _, ref := range r.xr.GetResourceReferences() {
		u := r.cluster[objectKey{ref.APIVersion, ref.Kind, cmp.Or(r.xr.GetNamespace(), ref.Namespace), ref.Name}]
		if u == nil || r.controlledByAnother(u) {
			continue
		}
		name := xcrd.GetCompositionResourceName(u)
		if name == "" {
			return nil, fmt.Errorf("observed %s has no %s annotation to say which of the Composition's resources it is", describe(u), xcrd.AnnotationKeyCompositionResourceName)
		}
		r.observed[name] = u
		if state.Resources[name], err = r.cluster.observe(u, (&composed.Unstructured{Unstructured: *u}).GetWriteConnectionSecretToReference()); err != nil {
			return nil, err
		}
	}
	return state, nil
}

// checkObserved refuses an observed resource that Crossplane would not see as the XR's.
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
	c := metav1.GetControllerOf(u)
	return c != nil && c.UID != r.xr.GetUID()
}

func (c cluster) observe(u *unstructured.Unstructured, secret *xpv2.SecretReference) (*fnv1.Resource, error) {
	resource, err := message(u)
	if err != nil || secret == nil {
		return resource, err
	}
	resource.ConnectionDetails, _, err = c.secret(cmp.Or(u.GetNamespace(), secret.Namespace), secret.Name)
	return resource, err
}

// secret returns a Secret's data, with its stringData folded in as the API server does.
func (c cluster) secret(namespace, name string) (data map[string][]byte, found bool, err error) {
	u := c[objectKey{"v1", "Secret", namespace, name}]
	if u == nil {
		return nil, false, nil
	}
	s := &corev1.Secret{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, s); err != nil {
		return nil, true, fmt.Errorf("cannot read %s, whose data must be base64 and whose stringData text: %w", describe(u), err)
	}
	if s.Data == nil {
		s.Data = map[string][]byte{}
	}
	for key, text := range s.StringData {
		s.Data[key] = []byte(text)
	}
	return s.Data, true, nil
}

// fetch returns what a selector matches, sorted by namespace and name.
func (c cluster) fetch(s *fnv1.ResourceSelector) (*fnv1.Resources, error) {
	_, byName := s.GetMatch().(*fnv1.ResourceSelector_MatchName)
	selector := labels.SelectorFromValidatedSet(s.GetMatchLabels().GetLabels())
	var keys []objectKey
	for key, u := range c {
		switch {
		case key.apiVersion != s.GetApiVersion() || key.kind != s.GetKind():
		case key.namespace != s.GetNamespace() && (byName || s.GetNamespace() != ""):
		case byName && key.name == s.GetMatchName(), !byName && selector.Matches(labels.Set(u.GetLabels())):
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b objectKey) int { return strings.Compare(a.namespace+"/"+a.name, b.namespace+"/"+b.name) })

	resources := &fnv1.Resources{}
	for _, key := range keys {
		resource, err := message(c[key])
		if err != nil {
			return nil, err
		}
		resources.Items = append(resources.Items, resource)
	}
	return resources, nil
}

func describe(u *unstructured.Unstructured) string {
	return fmt.Sprintf("%s %q", u.GetKind(), u.GetName())
}
