package apiserver

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
)

// checkTypes is the first thing that server-side apply does, and it covers the
// whole body, even the part that the endpoint then drops. The server stops at
// one undeclared field of an object, picked at random. This reports them all
// and removes them from u, so that the later checks run too.
func (e *Endpoint) checkTypes(u *unstructured.Unstructured) (problems []Problem, mergeable bool) {
	if _, err := e.types.ObjectToTyped(u); err == nil {
		return nil, true
	}
	original := u.DeepCopy()
	for _, path := range e.Prune(u) {
		problems = append(problems, undeclared(locate(original.Object, path)))
	}
	// Pruning passes over metadata. This drops mistyped fields too, so it gets the copy.
	_, inMetadata := objectmeta.CoerceWithOptions(nil, original.Object, e.structural, true, objectmeta.CoerceOptions{DropInvalidFields: true, ReturnUnknownFieldPaths: true})
	for _, text := range inMetadata {
		path := locate(u.Object, text)
		parent, _ := jsondiff.At(u.Object, path[:len(path)-1]).(map[string]any)
		delete(parent, path[len(path)-1].Field)
		problems = append(problems, undeclared(path))
	}

	_, err := e.types.ObjectToTyped(u)
	if err == nil {
		return problems, true
	}
	// The schema's validators find the same faults, and word them better.
	better := fieldProblems(u, slices.DeleteFunc(
		append(validation.ValidateCustomResource(nil, u.Object, e.validator), listtype.ValidateListSetsAndMaps(nil, e.structural, u.Object)...),
		func(e *field.Error) bool {
			return e.Type != field.ErrorTypeTypeInvalid && e.Type != field.ErrorTypeDuplicate
		},
	))
	for i := range better {
		better[i].Malformed = true
	}
	for _, p := range mergeProblems(u, err) {
		same := slices.DeleteFunc(slices.Clone(better), func(b Problem) bool { return !b.Path.HasPrefix(p.Path) })
		if len(same) == 0 {
			same = []Problem{p}
		}
		problems = append(problems, same...)
	}
	return problems, false
}

// merge returns the object that server-side apply hands on to be validated. stored is w.Live as it is read, or nil.
func (e *Endpoint) merge(w Write, stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if stored != nil && !w.Status && isSettled(e, w.Live, w.Applied, w.Manager) {
		return stored.DeepCopy(), nil
	}
	a, empty := apply{Write: w, withStatus: w.Status || !e.StatusSubresource(), dryRun: true}, &unstructured.Unstructured{}
	empty.SetGroupVersionKind(e.GroupVersionKind)
	if stored == nil {
		a.Live, stored = empty, empty
	}
	base := stored.Object
	// With no record of who set what, a status is taken to be its writer's
	// alone, so it is replaced. Elsewhere a provider may have set fields too.
	if w.Status && len(managedFields(a.Live)) == 0 || !a.withStatus {
		base = without(base, "status")
	}
	o, err := fitType(e.open, base, w.Applied.Object)
	if err != nil { // A mistyped fixture could not have been stored, and is not the write's fault.
		empty.Object["metadata"] = base["metadata"]
		if o, err = fitType(e.open, empty.Object, w.Applied.Object); err != nil {
			return nil, err
		}
	}
	return a.merge(o.live, o.body)
}
