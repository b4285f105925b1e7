package apiserver

import (
	"context"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// Creator returns a function that says why the API server would reject an object from kubectl create or apply, sorted by
// path. Unlike Validate it merges nothing, which spares most of the cost of a type's first write.
func (e *Endpoint) Creator() (func(context.Context, *unstructured.Unstructured) []Problem, error) {
	validator, _, err := validation.NewSchemaValidator(e.props)
	if err != nil {
		return nil, e.schemaError(err)
	}
	strategy := customresource.NewStrategy(nil, e.Namespaced(), e.GroupVersionKind, validator, nil, e.structural, nil, nil, nil)
	return func(ctx context.Context, original *unstructured.Unstructured) (problems []Problem) {
		u := withNamespace(original, e.Namespaced())
		_, _, unknown, err := objectmeta.GetObjectMetaWithOptions(u.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
		if err != nil {
			return []Problem{{Path: value.Fields("metadata"), Message: err.Error(), Malformed: true}}
		}
		for _, path := range append(unknown, e.Prune(u)...) {
			problems = append(problems, undeclared(locate(original.Object, path)))
		}
		if e.StatusSubresource() {
			delete(u.Object, "status")
		}
		if u.GetName() == "" && u.GetGenerateName() != "" {
			u.SetName(u.GetGenerateName() + "x")
		}
		e.Default(u)
		return sorted(append(problems, fieldProblems(u, strategy.Validate(ctx, u))...))
	}, nil
}
