package apiserver

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// Undeclared returns the fields of an object that a create or an update would prune, and for which server-side apply
// rejects it. The object need not be complete.
func (e *Endpoint) Undeclared(fields map[string]any) ([]value.Path, error) {
	if err := e.compile(); err != nil {
		return nil, err
	}
	u := (&unstructured.Unstructured{Object: fields}).DeepCopy()
	u.SetGroupVersionKind(e.GroupVersionKind)
	problems, _ := e.checkTypes(u)
	return undeclaredPaths(problems), nil
}

// Undeclared is Endpoint.Undeclared for a built-in type.
func (b *BuiltIn) Undeclared(fields map[string]any) ([]value.Path, error) {
	return undeclaredPaths(checkValue(fields, b.goType, nil)), nil
}

// undeclaredPaths leaves out the fields within a value of the wrong type, for which any write is rejected.
func undeclaredPaths(problems []Problem) (paths []value.Path) {
	var mistyped value.Tree[struct{}]
	for _, p := range problems {
		if p.Message != notDeclared {
			mistyped.Put(p.Path, struct{}{})
		} else {
			paths = append(paths, p.Path)
		}
	}
	slices.SortFunc(paths, func(a, b value.Path) int { return strings.Compare(a.String(), b.String()) })
	return slices.DeleteFunc(paths, func(p value.Path) bool {
		_, within := mistyped.Covering(p)
		return within
	})
}
