package apiserver

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// An Endpoint is the API server's handling of one type.
type Endpoint struct {
	*manifest.Type

	props      *apiextensions.JSONSchemaProps
	structural *structural.Structural

	// compile sets the rest, for the first write: defaults need none of it.
	compile   func() error
	validator validation.SchemaValidator
	types     managedfields.TypeConverter
	open      typed.ParseableType
	main      rest.CreateUpdateResetFieldsStrategy
	status    rest.UpdateResetFieldsStrategy
}

// NewEndpoint returns the Endpoint for a type. It is safe for concurrent use.
func NewEndpoint(t *manifest.Type) (*Endpoint, error) {
	e := &Endpoint{Type: t, props: &apiextensions.JSONSchemaProps{}}
	e.compile = sync.OnceValue(e.build)
	err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(t.Schema(), e.props, nil)
	if err == nil {
		e.structural, err = structural.NewStructural(e.props)
	}
	if err != nil {
		return nil, e.schemaError(err)
	}
	return e, nil
}

func (e *Endpoint) schemaError(err error) error {
	return e.Definition.Errorf("spec.versions", "the API server would reject the schema of %s %s: %v", e.Kind, e.Version, err)
}

// Default removes the nulls that the schema does not allow from an object, and
// fills in its defaults, as the API server does before Crossplane sees it.
func (e *Endpoint) Default(u *unstructured.Unstructured) {
	defaulting.PruneNonNullableNullsWithoutDefaults(u.Object, e.structural)
	defaulting.Default(u.Object, e.structural)
}

// lacksDefault reports whether Default would add to a value.
func lacksDefault(v any, s *structural.Structural) bool {
	if s == nil {
		return false
	}
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return lacksDefault(item, s.Items) })
	case map[string]any:
		for key := range s.Properties {
			if member, ok := v[key]; member != nil {
				if property := s.Properties[key]; lacksDefault(member, &property) {
					return true
				}
			} else if s.Properties[key].Default.Object != nil && (!ok || !s.Properties[key].Nullable) {
				return true
			}
		}
		for _, member := range v {
			if s.AdditionalProperties != nil && lacksDefault(member, s.AdditionalProperties.Structural) {
				return true
			}
		}
	}
	return false
}

// Prune removes the fields that the schema does not have from an object, and returns their paths.
func (e *Endpoint) Prune(u *unstructured.Unstructured) []string {
	return pruning.PruneWithOptions(u.Object, e.structural, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
}

// Emptied returns the objects within a valid write that are stored with no fields: server-side apply takes any field
// where the schema declares none, and then they are pruned. Of the same field in a list's items it returns one.
func (e *Endpoint) Emptied(u *unstructured.Unstructured) (paths []value.Path) {
	for _, text := range e.Prune(u.DeepCopy()) {
		path := locate(u.Object, text)
		path = path[:max(len(path)-1, 0)]
		if !slices.ContainsFunc(paths, func(p value.Path) bool {
			return slices.EqualFunc(p, path, func(a, b value.Segment) bool { return a.Field == b.Field })
		}) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (e *Endpoint) mergeType() (typed.ParseableType, error) {
	err := e.compile()
	return e.open, err
}

func (e *Endpoint) build() error {
	if errs := structural.ValidateStructural(nil, e.structural); len(errs) > 0 {
		return e.schemaError(errs[0])
	}
	var (
		statusValidator validation.SchemaValidator
		status          *apiextensions.CustomResourceSubresourceStatus
		err             error
	)
	if e.validator, _, err = validation.NewSchemaValidator(e.props); err != nil {
		return e.schemaError(err)
	}
	if props, ok := e.props.Properties["status"]; ok {
		if statusValidator, _, err = validation.NewSchemaValidator(&props); err != nil {
			return e.schemaError(err)
		}
	}
	if e.StatusSubresource() {
		status = &apiextensions.CustomResourceSubresourceStatus{}
	}
	if e.types, err = e.newTypeConverter(); err != nil {
		return e.schemaError(err)
	}
	if e.open, err = typeOf(e.types, e.GroupVersionKind); err != nil {
		return e.schemaError(err)
	}
	e.open.Schema = openSchema(e.open.Schema)
	s := customresource.NewStrategy(nil, e.Namespaced(), e.GroupVersionKind, lateRatchet{e.validator}, statusValidator, e.structural, status, nil, nil)
	e.main, e.status = s, customresource.NewStatusStrategy(s)
	return nil
}

// lateRatchet compares an object with the old one only if it has faults to forgive. That takes several times as long
// as validating it, and grows with the square of an object's fields.
type lateRatchet struct{ validation.SchemaValidator }

func (v lateRatchet) ValidateUpdate(obj, old any, options ...validation.ValidationOption) *validate.Result {
	if result := v.Validate(obj); result.IsValid() {
		return result
	}
	return v.SchemaValidator.ValidateUpdate(obj, old, options...)
}

// A Write is a server-side apply that forces ownership, as all of Crossplane's are.
type Write struct {
	// Applied is the request's body.
	Applied *unstructured.Unstructured
	// Live is the object that exists, or nil.
	Live *unstructured.Unstructured
	// Manager is the field manager. With Live's managedFields, it decides which
	// fields go because they are no longer applied.
	Manager string
	// Status sends the write to the status subresource, and needs Live.
	Status bool
}

// Validate returns why the API server would reject a write, sorted by path, or
// nothing if it would take it. It changes neither object. The error is a
// *diagnostic.Diagnostic if the fault is in the schema.
func (e *Endpoint) Validate(ctx context.Context, w Write) ([]Problem, error) {
	if err := e.compile(); err != nil {
		return nil, err
	}
	w.Applied = withNamespace(w.Applied, e.Namespaced())
	var old *unstructured.Unstructured
	if w.Live != nil {
		old = e.stored(w.Live)
	}

	problems, mergeable := e.checkTypes(w.Applied)
	if !mergeable {
		return sorted(problems), nil
	}
	obj, err := e.merge(w, old)
	if err != nil {
		return nil, fmt.Errorf("cannot apply %s %q: %w", e.Kind, w.Applied.GetName(), err)
	}
	defaulting.Default(obj.Object, e.structural)

	if w.Live == nil {
		e.main.PrepareForCreate(ctx, obj)
		return sorted(append(problems, fieldProblems(obj, e.main.Validate(ctx, obj))...)), nil
	}
	var strategy rest.RESTUpdateStrategy = e.main
	if w.Status {
		strategy = e.status
	}
	obj.SetResourceVersion(old.GetResourceVersion())
	obj.SetGeneration(old.GetGeneration())
	strategy.PrepareForUpdate(ctx, obj, old)
	return sorted(append(problems, fieldProblems(obj, strategy.ValidateUpdate(ctx, obj, old))...)), nil
}

// withNamespace returns a copy of u with a namespace if and only if its kind has them.
func withNamespace(u *unstructured.Unstructured, namespaced bool) *unstructured.Unstructured {
	u = u.DeepCopy()
	if !namespaced {
		u.SetNamespace("")
	} else if u.GetNamespace() == "" {
		u.SetNamespace("default")
	}
	return u
}

// stored returns a copy of u as the API server would read it from storage, less its managedFields.
// Fixtures written by hand lack what the server adds, and have what it prunes.
func (e *Endpoint) stored(u *unstructured.Unstructured) *unstructured.Unstructured {
	u = withNamespace(WithoutManagedFields(u), e.Namespaced())
	u.SetGroupVersionKind(e.GroupVersionKind)
	if u.GetResourceVersion() == "" {
		u.SetResourceVersion("1")
	}
	e.Prune(u)
	e.Default(u)
	return u
}
