package testrunner

import (
	"encoding/base64"
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	fieldmanager "k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/function-patchwork/function-patchwork/internal/engine/managedfields"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
)

// The field managers of composed resources.
const (
	managerCrossplane = managedfields.ComposedManager + "test"
	managerProvider   = "provider"
)

// epoch is the time of all that happens, so that runs are equal.
var epoch = metav1.NewTime(time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC))

// A store writes objects of one type, with the API server's code for server-side apply.
type store struct {
	fields *fieldmanager.FieldManager
	// endpoint is nil for a type with no definition.
	endpoint *apiserver.Endpoint
}

// apply is Crossplane's write.
func (s *store) apply(live, applied *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	applied = applied.DeepCopy()
	if s.endpoint == nil { // Nearly all kinds have a status subresource.
		delete(applied.Object, "status")
	}
	live = live.DeepCopy()
	live.SetGroupVersionKind(applied.GroupVersionKind())
	merged, err := s.fields.Apply(live.DeepCopy(), applied, managerCrossplane, true)
	return s.admit(live, merged, err)
}

// update is anybody else's write.
func (s *store) update(live *unstructured.Unstructured, object map[string]any) (*unstructured.Unstructured, error) {
	updated, err := s.fields.Update(live.DeepCopy(), (&unstructured.Unstructured{Object: object}).DeepCopy(), managerProvider)
	return s.admit(live, updated, err)
}

// admit does what the API server does between merging a write and storing it.
func (s *store) admit(live *unstructured.Unstructured, written runtime.Object, err error) (*unstructured.Unstructured, error) {
	if err != nil {
		return nil, err
	}
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(written)
	if err != nil {
		return nil, err
	}
	u := &unstructured.Unstructured{Object: object}
	if s.endpoint != nil {
		s.endpoint.Default(u)
	}
	encodeSecret(u)

	entries, _, _ := unstructured.NestedFieldNoCopy(object, "metadata", "managedFields")
	list, _ := entries.([]any)
	for _, entry := range list {
		delete(entry.(map[string]any), "time")
	}
	aside := Object{"metadata": nil, "status": nil}
	if u.GetGeneration() == 0 || !reflect.DeepEqual(merge(live.Object, aside), merge(u.Object, aside)) {
		u.SetGeneration(live.GetGeneration() + 1)
	}
	return u, nil
}

// encodeSecret moves a Secret's stringData to its data, as the API server never returns the former.
func encodeSecret(u *unstructured.Unstructured) {
	texts, found, err := unstructured.NestedStringMap(u.Object, "stringData")
	if u.GetAPIVersion() != "v1" || u.GetKind() != "Secret" || !found || err != nil {
		return
	}
	data := map[string]any{}
	for key, text := range texts {
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	u.Object = merge(u.Object, Object{"stringData": nil, "data": data})
}
