// Package apiserver says what a Kubernetes API server would do with a write, by running the server's own code on it.
// That code is large, so nothing in the function's binary may import this package.
package apiserver

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
)

// A Server handles writes of any type. It stores nothing, changes none of its arguments, and is safe for concurrent use.
type Server struct {
	*manifest.Definitions

	endpoints once.Map[schema.GroupVersionKind, *Endpoint]
}

// New returns a Server that knows the schemas of the defined kinds, and of the built-in ones.
func New(definitions *manifest.Definitions) *Server {
	return &Server{Definitions: definitions}
}

// Endpoint returns nil for a kind that has no definition.
func (s *Server) Endpoint(gvk schema.GroupVersionKind) (*Endpoint, error) {
	return s.endpoints.Get(gvk, func() (*Endpoint, error) {
		t, err := s.Type(gvk)
		if t == nil {
			return nil, err
		}
		return NewEndpoint(t)
	})
}

// A Handler judges the writes of one type. It is an *Endpoint or a *BuiltIn.
type Handler interface {
	Namespaced() bool
	StatusSubresource() bool
	Validate(ctx context.Context, w Write) ([]Problem, error)
	Emptied(u *unstructured.Unstructured) []value.Path

	// mergeType has the list keys, and takes undeclared fields.
	mergeType() (typed.ParseableType, error)
}

// Handler returns nil for a type that is neither defined nor built in.
func (s *Server) Handler(gvk schema.GroupVersionKind) (Handler, error) {
	e, err := s.Endpoint(gvk)
	if e != nil {
		return e, nil
	}
	if b := NewBuiltIn(gvk); b != nil {
		return b, err
	}
	return nil, err
}

// Apply returns what is stored after a forced server-side apply. That is live itself if Unchanged says so and it lacks
// no default. Else it may share entries of managedFields with live. It does not validate.
func (s *Server) Apply(live, applied *unstructured.Unstructured, manager string) (*unstructured.Unstructured, error) {
	h, err := s.Handler(applied.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	if isSettled(h, live, applied, manager) {
		return live, nil
	}
	applied = applied.DeepCopy()
	if hasStatusSubresource(h) {
		delete(applied.Object, "status")
	}
	if e, ok := h.(*Endpoint); ok {
		e.Prune(applied)
	}
	ownsStatus := fieldsOf(applyEntry(managedFields(live), manager))["f:status"] != nil
	a := apply{Write: Write{Applied: applied, Live: live, Manager: manager}, withStatus: ownsStatus || count(applied.Object, "status") > 0}
	base := WithoutManagedFields(live)
	base.SetGroupVersionKind(applied.GroupVersionKind())
	if !a.withStatus {
		delete(base.Object, "status")
	}
	o, err := fit(h, managedFields(live), base.Object, applied.Object)
	if err := cmp.Or(err, o.repeats); err != nil {
		return nil, err
	}
	u, err := a.merge(o.live, o.body)
	if err != nil {
		return nil, err
	}
	if !a.withStatus {
		u = withStatusOf(u, live)
	}
	u = u.DeepCopy()
	if b, ok := h.(*BuiltIn); ok {
		normalize(u.Object, live.Object, b.goType)
	} else {
		normalize(u.Object["metadata"], live.Object["metadata"], reflect.TypeFor[metav1.ObjectMeta]())
	}
	store(h, live, u)
	if entries := a.managedFields(); entries != nil {
		metadata, _ := u.Object["metadata"].(map[string]any)
		metadata = without(metadata, "managedFields")
		metadata["managedFields"], u.Object["metadata"] = entries, metadata
	}
	return u, nil
}

// isSettled is Unchanged with what only the kind can tell, and with the identity that a fixture may lack.
func isSettled(h Handler, live, applied *unstructured.Unstructured, manager string) bool {
	if applied.Object["status"] != nil && !hasStatusSubresource(h) || live.GetName() != applied.GetName() || live.GetNamespace() != applied.GetNamespace() {
		return false
	}
	e, defined := h.(*Endpoint)
	return Unchanged(live, applied, manager) && (!defined || !lacksDefault(live.Object, e.structural))
}

// Update is Apply for a write that replaces the whole object, and then its status.
func (s *Server) Update(live, updated *unstructured.Unstructured, manager string) (*unstructured.Unstructured, error) {
	h, err := s.Handler(live.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	if !hasStatusSubresource(h) {
		return update(h, live, updated, manager, "")
	}
	u, err := update(h, live, withStatusOf(updated, live), manager, "")
	if err != nil {
		return nil, err
	}
	return update(h, u, withStatusOf(u, updated), manager, "status")
}

// hasStatusSubresource takes an unknown kind to have one, as nearly all do.
func hasStatusSubresource(h Handler) bool { return h == nil || h.StatusSubresource() }

// withStatusOf returns a shallow copy of u with the status of another object, or with none.
func withStatusOf(u, other *unstructured.Unstructured) *unstructured.Unstructured {
	u = &unstructured.Unstructured{Object: maps.Clone(u.Object)}
	delete(u.Object, "status")
	if status, ok := other.Object["status"]; ok {
		u.Object["status"] = status
	}
	return u
}

// update returns a copy of a body, with the manager as the owner of what differs from the live object.
func update(h Handler, live, body *unstructured.Unstructured, manager, subresource string) (*unstructured.Unstructured, error) {
	base, u, gvk := live.DeepCopy(), body.DeepCopy(), body.GroupVersionKind()
	base.SetGroupVersionKind(gvk)
	o, err := fit(h, managedFields(live), WithoutManagedFields(base).Object, WithoutManagedFields(u).Object)
	if err != nil {
		return nil, err
	}
	m, err := newFieldManager(o.typ, gvk, subresource)
	if err != nil {
		return nil, err
	}
	if _, err := m.Update(base, u, manager); err != nil { // It sets u's managedFields.
		return nil, err
	}
	for _, entry := range managedFields(u) {
		fields, _ := entry.(map[string]any)
		delete(fields, "time") // So that runs are equal.
	}
	store(h, live, u)
	return u, nil
}

func newFieldManager(typ typed.ParseableType, gvk schema.GroupVersionKind, subresource string) (*managedfields.FieldManager, error) {
	return managedfields.NewDefaultCRDFieldManager(oneType{managedfields.NewDeducedTypeConverter(), typ}, sameSchema{},
		unstructuredscheme.NewUnstructuredDefaulter(), unstructuredscheme.NewUnstructuredCreator(), gvk, gvk.GroupVersion(), subresource, nil)
}

// sameSchema converts between versions as a CRD with no webhook does. A field manager calls no other method.
type sameSchema struct{ runtime.ObjectConvertor }

func (sameSchema) ConvertToVersion(in runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return in, nil
}

// store does to an object what the API server does before it stores one in place of live.
func store(h Handler, live, u *unstructured.Unstructured) {
	if e, ok := h.(*Endpoint); ok {
		e.Default(u)
	}
	EncodeSecret(u)
	if hasGeneration(u.GroupVersionKind()) && (u.GetGeneration() == 0 || !reflect.DeepEqual(specFields(live), specFields(u))) {
		u.SetGeneration(live.GetGeneration() + 1)
	}
}

// hasGeneration is false for most of Kubernetes' oldest kinds, such as Secret, Service and Role.
func hasGeneration(gvk schema.GroupVersionKind) bool {
	if gvk.Group == "" && NewBuiltIn(gvk) != nil {
		return gvk.Kind == "Pod" || gvk.Kind == "PodTemplate" || gvk.Kind == "ReplicationController"
	}
	return gvk.Group != "rbac.authorization.k8s.io"
}

// specFields returns the top-level fields whose change makes a new generation.
func specFields(u *unstructured.Unstructured) map[string]any {
	fields := maps.Clone(u.Object)
	maps.DeleteFunc(fields, func(key string, _ any) bool { return key == "apiVersion" || key == "metadata" || key == "status" })
	return fields
}

// EncodeSecret moves a Secret's stringData to its data, because the API server never returns the former.
func EncodeSecret(u *unstructured.Unstructured) {
	texts, found, err := unstructured.NestedStringMap(u.Object, "stringData")
	if u.GetAPIVersion() != "v1" || u.GetKind() != "Secret" || !found || err != nil {
		return
	}
	old, _ := u.Object["data"].(map[string]any)
	data := map[string]any{}
	maps.Copy(data, old)
	for key, text := range texts {
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	u.Object["data"] = data
	delete(u.Object, "stringData")
}
