package apiserver

import (
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// Prune removes from an object the fields that storage does not keep, and returns their paths. Server-side apply takes
// some of them without an error, such as those of an object below "additionalProperties: true".
func (e *Endpoint) Prune(u *unstructured.Unstructured) (paths []value.Path) {
	original := u.DeepCopy()
	for _, path := range pruning.PruneWithOptions(u.Object, e.structural, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		paths = append(paths, locate(original.Object, path))
	}
	return paths
}

// Mistyped reports whether server-side apply cannot read an object, as a field is undeclared, repeated or of the wrong
// type. The API server answers that with an internal error, and not with Invalid.
func (e *Endpoint) Mistyped(u *unstructured.Unstructured) bool {
	if e.compile() != nil {
		return false
	}
	_, err := e.types.ObjectToTyped(u)
	return err != nil
}
