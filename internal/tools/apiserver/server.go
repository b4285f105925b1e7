// Package apiserver says what a Kubernetes API server would do with a write to
// a custom resource, by running the server's own code on it. That code is
// large, so nothing in the function's binary may import this package.
package apiserver

import (
	"encoding/base64"
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A Server handles writes of any type. It stores nothing, changes none of its arguments, and is not safe for concurrent use.
type Server struct {
	*manifest.Definitions

	endpoints map[schema.GroupVersionKind]*Endpoint
	managers  map[schema.GroupVersionKind]*managedfields.FieldManager
}

// New returns a Server that knows the schemas of the defined kinds.
func New(definitions *manifest.Definitions) *Server {
	return &Server{definitions, map[schema.GroupVersionKind]*Endpoint{}, map[schema.GroupVersionKind]*managedfields.FieldManager{}}
}

// Endpoint returns nil for a kind that has no definition.
func (s *Server) Endpoint(gvk schema.GroupVersionKind) (*Endpoint, error) {
	t, err := s.Type(gvk)
	if t != nil && s.endpoints[gvk] == nil {
		s.endpoints[gvk], err = NewEndpoint(t)
	}
	return s.endpoints[gvk], err
}

// Apply returns what is stored after a forced server-side apply. It does not validate, and takes every list for one value.
func (s *Server) Apply(live, applied *unstructured.Unstructured, manager string) (*unstructured.Unstructured, error) {
	gvk := applied.GroupVersionKind()
	applied = applied.DeepCopy()
	if s.Definition(gvk.GroupKind()) == nil { // Nearly all kinds have a status subresource.
		delete(applied.Object, "status")
	}
	return s.write(gvk, live, func(m *managedfields.FieldManager, live runtime.Object) (runtime.Object, error) {
		return m.Apply(live, applied, manager, true)
	})
}

// Update is Apply for a write that replaces the whole object, its status included.
func (s *Server) Update(live, updated *unstructured.Unstructured, manager string) (*unstructured.Unstructured, error) {
	return s.write(live.GroupVersionKind(), live, func(m *managedfields.FieldManager, live runtime.Object) (runtime.Object, error) {
		return m.Update(live, updated.DeepCopy(), manager)
	})
}

// write merges a write into a copy of the live object, and then does what the API server does before it stores one.
func (s *Server) write(gvk schema.GroupVersionKind, live *unstructured.Unstructured, merge func(*managedfields.FieldManager, runtime.Object) (runtime.Object, error)) (*unstructured.Unstructured, error) {
	endpoint, err := s.Endpoint(gvk)
	if err == nil && s.managers[gvk] == nil {
		s.managers[gvk], err = newFieldManager(managedfields.NewDeducedTypeConverter(), gvk, "", nil)
	}
	if err != nil {
		return nil, err
	}
	base := live.DeepCopy()
	base.SetGroupVersionKind(gvk)
	merged, err := merge(s.managers[gvk], base)
	if err != nil {
		return nil, err
	}
	u := &unstructured.Unstructured{}
	if u.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(merged); err != nil {
		return nil, err
	}
	if endpoint != nil {
		endpoint.Default(u)
	}
	EncodeSecret(u)

	entries, _, _ := unstructured.NestedFieldNoCopy(u.Object, "metadata", "managedFields")
	list, _ := entries.([]any)
	for _, entry := range list {
		delete(entry.(map[string]any), "time") // So that runs are equal.
	}
	if u.GetGeneration() == 0 || !reflect.DeepEqual(specFields(live), specFields(u)) {
		u.SetGeneration(live.GetGeneration() + 1)
	}
	return u, nil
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
