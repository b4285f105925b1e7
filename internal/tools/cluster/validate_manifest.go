package cluster

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// CodeManifestRefused is a provider-kubernetes Object whose manifest an API server rejects. The Object itself is stored.
const CodeManifestRefused diagnostic.Code = "manifest-refused"

// IsRejection reports whether an API server rejects the write, be it Crossplane's or provider-kubernetes'.
func (f Finding) IsRejection() bool { return f.Code == CodeRefused || f.Code == CodeManifestRefused }

// validateManifest finds what would be dropped or rejected when provider-kubernetes applies the manifest of an Object.
func (r *reconcile) validateManifest(ctx context.Context, c Composed) error {
	if c.Resource.GetKind() != "Object" {
		return nil
	}
	object, err := value.FromInterface(c.Resource.Object)
	if err != nil || kinds.ManifestOf(object).Kind() != value.Object || !WritesManifest(object) {
		return err
	}
	t, u := target{resource: c.Name}, manifestIn(c.Resource, "spec", "forProvider")
	if u.GetName() == "" {
		u.SetName(c.Resource.GetName()) // As the provider does.
	}
	report := func(p apiserver.Problem) {
		if !IsFilledIn(object, p.Path) {
			p.Path = slices.Concat(kinds.ManifestPath, p.Path)
			r.reportProblem(CodeManifestRefused, t, p)
		}
	}
	if p := r.checkServed(u.GroupVersionKind()); p != nil {
		report(*p)
		return nil
	}
	h, err := r.server.Handler(u.GroupVersionKind())
	if h == nil {
		return err
	}
	w := apiserver.Write{Applied: u, Manager: "provider-kubernetes/" + c.Resource.GetName()}
	if observed := r.observed[c.Name]; observed != nil {
		if live := manifestIn(observed, "status", "atProvider"); live.GroupVersionKind() == u.GroupVersionKind() && live.GetName() == u.GetName() {
			w.Live = live
		}
	}
	problems, err := judge(ctx, h, w)
	for _, p := range problems {
		report(p)
	}
	if err == nil && len(problems) == 0 {
		r.findEmptied(t, kinds.ManifestPath, h, u)
	}
	return err
}

// manifestIn returns a copy of the manifest under a field of an Object. It is empty if there is none.
func manifestIn(object *unstructured.Unstructured, path ...string) *unstructured.Unstructured {
	fields, _, _ := unstructured.NestedMap(object.Object, append(path, "manifest")...)
	return &unstructured.Unstructured{Object: fields}
}

// WritesManifest reports whether an Object's policies let the provider create or update. v1alpha1 has a single policy.
func WritesManifest(object value.Value) bool {
	spec := object.Field("spec")
	if policy := spec.Field("managementPolicy").Str(); policy == "Observe" || policy == "ObserveDelete" {
		return false
	}
	policies := spec.Field("managementPolicies")
	return policies.IsNil() || slices.ContainsFunc(policies.Members(), func(p value.Member) bool {
		return slices.Contains([]string{"*", "Create", "Update"}, p.Value.Str())
	})
}

// IsFilledIn reports whether the provider changes what is at a path of the manifest, by one of the Object's references.
func IsFilledIn(object value.Value, path value.Path) bool {
	return slices.ContainsFunc(object.Field("spec").Field("references").Members(), func(ref value.Member) bool {
		to := ref.Value.Field("toFieldPath")
		if to.IsNil() {
			to = ref.Value.Field("patchesFrom").Field("fieldPath")
		}
		filled, err := value.ParsePath(to.Str())
		return err == nil && len(filled) > 0 && (filled.HasPrefix(path) || path.HasPrefix(filled))
	})
}
