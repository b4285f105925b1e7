package apiserver

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// NewFieldManager returns what merges writes and keeps managedFields for a type
// whose schema is not known. Objects merge key by key, and a list is one value.
func NewFieldManager(gvk schema.GroupVersionKind) (*managedfields.FieldManager, error) {
	return newFieldManager(managedfields.NewDeducedTypeConverter(), gvk, "", nil)
}

func newFieldManager(types managedfields.TypeConverter, gvk schema.GroupVersionKind, subresource string, reset map[fieldpath.APIVersion]fieldpath.Filter) (*managedfields.FieldManager, error) {
	return managedfields.NewDefaultCRDFieldManager(types, sameSchema{runtime.NewScheme()},
		unstructuredscheme.NewUnstructuredDefaulter(), unstructuredscheme.NewUnstructuredCreator(), gvk, gvk.GroupVersion(), subresource, reset)
}
