package apiserver

import (
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// unknownKind merges an object with no schema: its metadata as every kind's, and each other list as one value.
// Taking ObjectMeta from client-go would load all built-in kinds.
var unknownKind = sync.OnceValues(func() (managedfields.TypeConverter, error) {
	parser, err := typed.NewParser(`types:
- name: object
  map:
    fields: [{name: metadata, type: {namedType: metadata}}]
    elementType: {namedType: __untyped_deduced_}
- name: metadata
  map:
    fields:
    - {name: annotations, type: {map: {elementType: {scalar: string}}}}
    - {name: labels, type: {map: {elementType: {scalar: string}}}}
    - {name: finalizers, type: {list: {elementType: {scalar: string}, elementRelationship: associative}}}
    - {name: ownerReferences, type: {list: {elementType: {namedType: __untyped_atomic_}, elementRelationship: associative, keys: [uid]}}}
    elementType: {namedType: __untyped_deduced_}
- name: __untyped_atomic_
  scalar: untyped
  list: {elementType: {namedType: __untyped_atomic_}, elementRelationship: atomic}
  map: {elementType: {namedType: __untyped_atomic_}, elementRelationship: atomic}
- name: __untyped_deduced_
  scalar: untyped
  list: {elementType: {namedType: __untyped_atomic_}, elementRelationship: atomic}
  map: {elementType: {namedType: __untyped_deduced_}, elementRelationship: separable}
`)
	if err != nil {
		return nil, err
	}
	return oneType{managedfields.NewDeducedTypeConverter(), parser.Type("object")}, nil
})

// oneType gives every unstructured object the same type.
type oneType struct {
	managedfields.TypeConverter

	typ typed.ParseableType
}

func (c oneType) ObjectToTyped(obj runtime.Object, opts ...typed.ValidationOptions) (*typed.TypedValue, error) {
	return c.typ.FromUnstructured(obj.(*unstructured.Unstructured).Object, opts...)
}
