// Package apiserver says what a Kubernetes API server would do with a write, by running the server's own code on it.
// That code is large, so nothing in the function's binary may import this package.
package apiserver

import (
	"context"
	"encoding/base64"
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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

	typeConverter() (managedfields.TypeConverter, error)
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
// no default. It does not validate.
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
	return write(h, live, applied, "", func(m *managedfields.FieldManager, live, applied runtime.Object) (runtime.Object, error) {
		return m.Apply(live, applied, manager, true)
	})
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
	update := func(m *managedfields.FieldManager, live, updated runtime.Object) (runtime.Object, error) {
		return m.Update(live, updated, manager)
	}
	if !hasStatusSubresource(h) {
		return write(h, live, updated, "", update)
	}
	u, err := write(h, live, withStatusOf(updated, live), "", update)
	if err != nil {
		return nil, err
	}
	return write(h, u, withStatusOf(u, updated), "status", update)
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

// mergeTypes returns the schema by which a write is merged. A fixture may have what its kind does not allow, such as a
// ConfigMap's Ready condition. If that is in the status, the merge has to leave it out. Else no schema is used.
func mergeTypes(h Handler, live, body *unstructured.Unstructured) (types managedfields.TypeConverter, withStatus bool, err error) {
	if h != nil {
		types, err = h.typeConverter()
	} else {
		types, err = unknownKind()
	}
	if err != nil {
		return nil, false, err
	}
	fits := func(u *unstructured.Unstructured) bool {
		_, err := types.ObjectToTyped(u, typed.AllowDuplicates)
		return err == nil
	}
	switch none := (&unstructured.Unstructured{}); {
	case fits(live) && fits(body):
		return types, true, nil
	case fits(withStatusOf(live, none)) && fits(withStatusOf(body, none)):
		return types, false, nil
	}
	return managedfields.NewDeducedTypeConverter(), true, nil
}

// write merges a body into a copy of the live object, and then does what the API server does before it stores one.
func write(h Handler, live, body *unstructured.Unstructured, subresource string, merge func(m *managedfields.FieldManager, live, body runtime.Object) (runtime.Object, error)) (*unstructured.Unstructured, error) {
	base, body := live.DeepCopy(), body.DeepCopy()
	base.SetGroupVersionKind(body.GroupVersionKind())
	types, withStatus, err := mergeTypes(h, base, body)
	if err != nil {
		return nil, err
	}
	statusFrom := base
	if body.Object["status"] != nil || subresource != "" {
		statusFrom = body
	}
	if !withStatus {
		base, body = withStatusOf(base, &unstructured.Unstructured{}), withStatusOf(body, &unstructured.Unstructured{})
	}
	manager, err := newFieldManager(types, body.GroupVersionKind(), subresource, nil)
	if err != nil {
		return nil, err
	}
	merged, err := merge(manager, base, body)
	if err != nil {
		return nil, err
	}
	u := &unstructured.Unstructured{}
	if u.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(merged); err != nil {
		return nil, err
	}
	if !withStatus {
		u = withStatusOf(u, statusFrom)
	}
	if e, ok := h.(*Endpoint); ok {
		e.Default(u)
	}
	EncodeSecret(u)

	entries, _, _ := unstructured.NestedFieldNoCopy(u.Object, "metadata", "managedFields")
	list, _ := entries.([]any)
	for _, entry := range list {
		delete(entry.(map[string]any), "time") // So that runs are equal.
	}
	if hasGeneration(u.GroupVersionKind()) && (u.GetGeneration() == 0 || !reflect.DeepEqual(specFields(live), specFields(u))) {
		u.SetGeneration(live.GetGeneration() + 1)
	}
	return u, nil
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

// EncodeSecret moves a Secret's stringData to its data, as the API server never returns the former.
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
