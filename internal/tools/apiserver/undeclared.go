package apiserver

import (
	"maps"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// Undeclared returns the fields of an object that a create or an update would prune, and for which server-side apply
// refuses it. The object need not be complete.
func (e *Endpoint) Undeclared(fields map[string]any) ([]value.Path, error) {
	u := (&unstructured.Unstructured{Object: fields}).DeepCopy()
	// To compile takes several times as long as all else, and pruning alone mostly tells.
	if hasPlainMetadata(fields) && e.isSound() {
		var pruned []Problem
		for _, path := range e.Prune(u.DeepCopy()) {
			pruned = append(pruned, undeclared(locate(fields, path)))
		}
		if !slices.ContainsFunc(pruned, func(p Problem) bool { return !isClosed(e.structural, p.Path) }) {
			return undeclaredPaths(pruned), nil
		}
	}
	if err := e.compile(); err != nil {
		return nil, err
	}
	u.SetGroupVersionKind(e.GroupVersionKind)
	problems, _ := e.checkTypes(u)
	return undeclaredPaths(problems), nil
}

// checkSound reports whether the schema has none of the faults for which compile fails.
func (e *Endpoint) checkSound() bool {
	if len(structural.ValidateStructural(nil, e.structural)) > 0 {
		return false
	}
	_, err := managedfields.NewTypeConverter(map[string]*spec.Schema{e.Kind: e.structural.ToKubeOpenAPI()}, false)
	return err == nil
}

// isClosed reports whether each step of a path is in an object that lists its fields and takes no others.
func isClosed(s *structural.Structural, path value.Path) bool {
	for _, step := range path {
		if step.Type != value.SegmentField || s.Type != "object" || len(s.Properties) == 0 || s.AdditionalProperties != nil || s.XPreserveUnknownFields {
			return false
		}
		s = new(s.Properties[step.Field])
	}
	return len(path) > 0
}

// hasPlainMetadata reports whether an object's only metadata, which pruning passes over, is its own and is surely declared.
func hasPlainMetadata(fields map[string]any) bool {
	meta, _ := fields["metadata"].(map[string]any)
	for name := range meta {
		if !slices.Contains([]string{"name", "namespace", "labels", "annotations"}, name) {
			return false
		}
	}
	return !slices.ContainsFunc(slices.Collect(maps.Values(fields)), hasMetadata)
}

// hasMetadata reports whether a value has that field at any depth.
func hasMetadata(v any) bool {
	fields, _ := v.(map[string]any)
	for name, member := range fields {
		if name == "metadata" || hasMetadata(member) {
			return true
		}
	}
	items, _ := v.([]any)
	return slices.ContainsFunc(items, hasMetadata)
}

// Undeclared is Endpoint.Undeclared for a built-in type.
func (b *BuiltIn) Undeclared(fields map[string]any) ([]value.Path, error) {
	return undeclaredPaths(checkValue(fields, b.goType, nil)), nil
}

// undeclaredPaths leaves out the fields within a value of the wrong type, for which any write is refused.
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
