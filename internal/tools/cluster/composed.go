package cluster

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// composeResources turns the desired resources into those that Crossplane applies.
func (r *reconcile) composeResources(desired *fnv1.State) error {
	for _, name := range slices.Sorted(maps.Keys(desired.GetResources())) {
		resource := desired.GetResources()[name]
		u := &unstructured.Unstructured{Object: decodeObject(resource.GetResource())}
		named := u.GetName() != ""
		if field, err := r.renderMetadata(name, u); err != nil {
			return &diagnostic.Diagnostic{
				Position: r.origins(target{resource: name}, field)[0].position,
				Message:  fmt.Sprintf("Crossplane would reject resource %q: %v", name, err),
			}
		}
		r.Composed = append(r.Composed, Composed{
			Name:     name,
			Resource: u,
			Ready:    resource.GetReady() == fnv1.Ready_READY_TRUE,
			Named:    named,
			Defined:  r.server.Definition(u.GroupVersionKind().GroupKind()) != nil,
		})
	}
	return nil
}

// renderMetadata gives a resource the metadata that Crossplane does. With an error it
// returns the field at fault.
func (r *reconcile) renderMetadata(name string, u *unstructured.Unstructured) (value.Path, error) {
	if u.GetKind() == "" {
		return value.Fields("kind"), errors.New("it has no kind")
	}
	if kind := u.GroupVersionKind().GroupKind(); !manifest.CanCompose(r.server.Definition(r.xr.GroupVersionKind().GroupKind()), kind, r.server.Definition(kind)) {
		return value.Fields("kind"), fmt.Errorf("a namespaced XR cannot compose a %s, which is cluster-scoped, so no resource is applied", kind.Kind)
	}
	if live := r.observed[name]; live != nil {
		u.SetNamespace(live.GetNamespace())
		u.SetName(live.GetName())
		u.SetGenerateName(live.GetGenerateName())
	}
	if ns := r.xr.GetNamespace(); ns != "" {
		if u.GetNamespace() != "" && u.GetNamespace() != ns {
			r.event(corev1.EventTypeWarning, "NamespaceOverridden", "cannot create composed resource %q in namespace %q, using XR namespace %q instead", name, u.GetNamespace(), ns)
		}
		u.SetNamespace(ns)
	}
	r.findDroppedMetadata(name, u)

	xrLabels := r.xr.GetLabels()
	labels := map[string]string{xcrd.LabelKeyNamePrefixForComposed: xrLabels[xcrd.LabelKeyNamePrefixForComposed]}
	if claim, ns := xrLabels[xcrd.LabelKeyClaimName], xrLabels[xcrd.LabelKeyClaimNamespace]; claim != "" && ns != "" {
		labels[xcrd.LabelKeyClaimName], labels[xcrd.LabelKeyClaimNamespace] = claim, ns
	}
	meta.AddLabels(u, labels)
	xcrd.SetCompositionResourceName(u, name)
	if err := meta.AddControllerReference(u, meta.AsController(meta.TypedReferenceTo(r.xr, r.xr.GroupVersionKind()))); err != nil {
		return value.Fields("metadata", "ownerReferences"), err
	}

	source := ""
	if u.GetName() == "" {
		if u.GetGenerateName() == "" {
			source = ", derived from the XR's,"
			u.SetGenerateName(labels[xcrd.LabelKeyNamePrefixForComposed] + "-")
		}
		u.SetName(generateName(u.GetGenerateName(), string(r.xr.GetUID())+name))
	}
	checked := u.GetName()
	if u.GroupVersionKind().Group == "rbac.authorization.k8s.io" {
		checked = strings.ReplaceAll(checked, ":", "")
	}
	if len(validation.IsDNS1123Subdomain(checked)) > 0 {
		return value.Fields("metadata", "name"), fmt.Errorf("its name %q%s is not an RFC 1123 subdomain, of lower-case letters, digits, dashes and dots", u.GetName(), source)
	}
	return nil, nil
}

// findDroppedMetadata warns of a label or annotation that is not text. Crossplane
// then reads none of them, and applies only its own.
func (r *reconcile) findDroppedMetadata(name string, u *unstructured.Unstructured) {
	for _, field := range []string{"annotations", "labels"} {
		v, _, _ := unstructured.NestedFieldNoCopy(u.Object, "metadata", field)
		entries, _ := v.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if _, ok := entries[key].(string); !ok && entries[key] != nil {
				t, path := target{resource: name}, value.Fields("metadata", field, key)
				r.reportDropped(t, path, "it is not a string, so Crossplane drops all the resource's "+field, r.origins(t, path)...)
			}
		}
	}
}

// generateName is Crossplane's: the prefix, cut to fit 63 characters, and a hash.
func generateName(prefix, seed string) string {
	const hashLength = 12
	prefix = strings.TrimSuffix(prefix, "-")
	prefix = prefix[:min(len(prefix), validation.DNS1123LabelMaxLength-hashLength-1)]
	return fmt.Sprintf("%s-%x", prefix, sha256.Sum256([]byte(seed)))[:len(prefix)+1+hashLength]
}
