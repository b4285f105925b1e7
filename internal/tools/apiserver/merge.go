package apiserver

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

func newTypeConverter(t *manifest.Type) (managedfields.TypeConverter, error) {
	spec, err := builder.BuildOpenAPIV3(t.CRD, t.Version, builder.Options{})
	if err != nil {
		return nil, err
	}
	return managedfields.NewTypeConverter(spec.Components.Schemas, t.CRD.Spec.PreserveUnknownFields)
}

func newFieldManager(types managedfields.TypeConverter, gvk schema.GroupVersionKind, subresource string, reset map[fieldpath.APIVersion]fieldpath.Filter) (*managedfields.FieldManager, error) {
	return managedfields.NewDefaultCRDFieldManager(types, sameSchema{runtime.NewScheme()},
		unstructuredscheme.NewUnstructuredDefaulter(), unstructuredscheme.NewUnstructuredCreator(), gvk, gvk.GroupVersion(), subresource, reset)
}

// checkTypes is the first thing that server-side apply does, and it covers the
// whole body, even the part that the endpoint then drops. The server stops at
// one undeclared field of an object, picked at random. This reports them all
// and removes them from u, so that the later checks run too.
func (e *Endpoint) checkTypes(u *unstructured.Unstructured) (problems []Problem, mergeable bool) {
	if _, err := e.types.ObjectToTyped(u); err == nil {
		return nil, true
	}
	original := u.DeepCopy()
	pruned := e.Prune(u)
	if meta, _, paths, err := objectmeta.GetObjectMetaWithOptions(u.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true}); err == nil && len(paths) > 0 {
		if objectmeta.SetObjectMeta(u.Object, meta) == nil {
			pruned = append(pruned, paths...)
		}
	}
	for _, path := range pruned {
		problems = append(problems, undeclared(locate(original.Object, path)))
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

// merge returns the object that server-side apply hands on to be validated.
func (e *Endpoint) merge(w Write) (*unstructured.Unstructured, error) {
	subresource, reset := "", e.main.GetResetFields()
	if w.Status {
		subresource, reset = "status", e.status.GetResetFields()
	}
	manager, err := newFieldManager(e.types, e.GroupVersionKind, subresource, fieldpath.NewExcludeFilterSetMap(reset))
	if err != nil {
		return nil, err
	}
	merged, err := manager.Apply(e.mergeBase(w), w.Applied, w.Manager, true)
	if err != nil {
		return nil, err
	}
	obj, err := runtime.DefaultUnstructuredConverter.ToUnstructured(merged)
	return &unstructured.Unstructured{Object: obj}, err
}

// mergeBase returns what of the live object a write is merged into.
func (e *Endpoint) mergeBase(w Write) *unstructured.Unstructured {
	base := &unstructured.Unstructured{}
	base.SetGroupVersionKind(e.GroupVersionKind)
	if w.Live == nil {
		return base
	}
	live := w.Live.DeepCopy()
	// With no record of who set what, a status is taken to be its writer's
	// alone, so it is replaced. Elsewhere a provider may have set fields too.
	if w.Status && len(live.GetManagedFields()) == 0 || !w.Status && e.StatusSubresource() {
		delete(live.Object, "status")
	}
	// A mistyped fixture could not have been stored, and is not the write's fault.
	if _, err := e.types.ObjectToTyped(live, typed.AllowDuplicates); err != nil {
		base.Object["metadata"] = live.Object["metadata"]
		return base
	}
	return live
}

// sameSchema converts between versions as a CRD with no webhook does.
type sameSchema struct{ runtime.ObjectConvertor }

func (sameSchema) ConvertToVersion(in runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return in, nil
}
