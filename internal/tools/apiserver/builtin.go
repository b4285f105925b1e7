package apiserver

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	smdschema "sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
)

// A BuiltIn is the API server's handling of one of Kubernetes' own types, as far as the client libraries have it:
// fields, types and list keys, but neither defaults nor the kind's own rules.
type BuiltIn struct {
	gvk    schema.GroupVersionKind
	goType reflect.Type
}

// NewBuiltIn returns nil for a type that is not one of Kubernetes' own. It loads nothing.
func NewBuiltIn(gvk schema.GroupVersionKind) *BuiltIn {
	obj, _ := scheme.Scheme.New(gvk)
	if _, ok := obj.(metav1.Object); !ok {
		return nil
	}
	return &BuiltIn{gvk, reflect.TypeOf(obj).Elem()}
}

// Namespaced reports whether objects of the type have a namespace.
func (b *BuiltIn) Namespaced() bool {
	return manifest.CanCompose(&manifest.Definition{Scope: manifest.ScopeNamespaced}, b.gvk.GroupKind(), nil)
}

// StatusSubresource reports whether status is written apart from the rest.
func (b *BuiltIn) StatusSubresource() bool { return jsonFields(b.goType)["status"].Type != nil }

// Emptied returns nothing, as what a built-in kind lacks is rejected.
func (*BuiltIn) Emptied(*unstructured.Unstructured) []value.Path { return nil }

// builtInTypes has the list keys. The first call parses those of all built-in kinds.
var builtInTypes = sync.OnceValue(func() managedfields.TypeConverter { return applyconfigurations.NewTypeConverter(scheme.Scheme) })

// openBuiltIns has the one schema that they share.
var openBuiltIns once.Map[*smdschema.Schema, *smdschema.Schema]

func (b *BuiltIn) mergeType() (typed.ParseableType, error) {
	t, err := typeOf(builtInTypes(), b.gvk)
	if err != nil {
		return typed.DeducedParseableType, nil //nolint:nilerr // The libraries have no list keys for kinds such as TokenReview.
	}
	t.Schema, err = openBuiltIns.Get(t.Schema, func() (*smdschema.Schema, error) { return openSchema(t.Schema), nil })
	return t, err
}

// oldestMinor is the oldest Kubernetes 1.x that a cluster is taken to run.
const oldestMinor = 26

// Validate is Endpoint.Validate for a built-in type. Only what is applied counts.
func (b *BuiltIn) Validate(_ context.Context, w Write) ([]Problem, error) {
	if old, ok := reflect.New(b.goType).Interface().(interface{ APILifecycleRemoved() (int, int) }); ok {
		if major, minor := old.APILifecycleRemoved(); major == 1 && minor <= oldestMinor {
			message := fmt.Sprintf("%s is not served in %s since Kubernetes 1.%d", b.gvk.Kind, b.gvk.GroupVersion(), minor)
			return []Problem{{Path: value.Fields("apiVersion"), Message: message, QuotesNoValue: true}}, nil
		}
	}
	if problems := checkValue(w.Applied.Object, b.goType, nil); len(problems) > 0 {
		return sorted(problems), nil
	}
	u := withNamespace(w.Applied, b.Namespaced())
	var problems []Problem
	if hasListToCheck(u) {
		_, err := builtInTypes().ObjectToTyped(u)
		problems = mergeProblems(u, err)
	}
	// Each kind has its own rule for names, and all have this one.
	anyName := func(name string, _ bool) []string { return content.IsPathSegmentName(name) }
	errs := validation.ValidateObjectMetaAccessor(u, b.Namespaced(), anyName, field.NewPath("metadata"))
	return sorted(append(problems, fieldProblems(u, errs)...)), nil
}

// hasListToCheck spares the loading of list keys for an object whose only list has Crossplane's owner reference.
func hasListToCheck(u *unstructured.Unstructured) bool {
	var has func(key string, v any) bool
	has = func(key string, v any) bool {
		fields, _ := v.(map[string]any)
		for key, v := range fields {
			if has(key, v) {
				return true
			}
		}
		items, _ := v.([]any)
		return len(items) > 1 || len(items) == 1 && key != "ownerReferences"
	}
	return has("", u.Object)
}

// checkValue finds all that keeps a JSON value from becoming one of a Go type. The server stops at the first undeclared
// field, quotes mistyped values, which may be a Secret's, and names no field for a value that does not parse.
func checkValue(v any, t reflect.Type, path value.Path) (problems []Problem) {
	t, want := jsonType(t)
	got := jsonTypeOf(v)
	switch {
	case v == nil:
		return nil
	case want != "" && want != got && (want != "number" || got != "integer"):
		return []Problem{{Path: path, Message: fmt.Sprintf("expected %s, got %s", want, got), QuotesNoValue: true, Malformed: true}}
	case want == "array":
		for i, item := range v.([]any) {
			problems = append(problems, checkValue(item, t.Elem(), slices.Concat(path, value.Path{{Type: value.SegmentIndex, Index: uint32(i)}}))...)
		}
	case want == "object":
		for key, member := range v.(map[string]any) {
			at := slices.Concat(path, value.Fields(key))
			if t.Kind() == reflect.Map {
				problems = append(problems, checkValue(member, t.Elem(), at)...)
			} else if declared := jsonFields(t)[key].Type; declared != nil {
				problems = append(problems, checkValue(member, declared, at)...)
			} else {
				problems = append(problems, undeclared(at))
			}
		}
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Slice:
		return checkParses(v, t, path)
	}
	return problems
}

// hugeExponent matches the quantities that Kubernetes takes minutes to parse.
var hugeExponent = regexp.MustCompile(`^\s*[-+\d.]*[eE][-+]?\d{4,}\s*$`)

// checkParses checks a value whose Go type has a syntax of its own: base64, a quantity, a time.
func checkParses(v any, t reflect.Type, path value.Path) []Problem {
	if text, ok := v.(string); ok && hugeExponent.MatchString(text) {
		return nil
	}
	holder := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "V", Type: t, Tag: `json:"v"`}}))
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"v": v}, holder.Interface())
	switch {
	case err == nil:
		return nil
	case t.Kind() == reflect.Slice:
		return []Problem{{Path: path, Message: "illegal base64 data", QuotesNoValue: true, Malformed: true}}
	}
	return []Problem{{Path: path, Message: err.Error(), Malformed: true}}
}
