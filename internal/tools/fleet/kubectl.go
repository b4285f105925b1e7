package fleet

import (
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
)

// gitOpsKeys start the labels and annotations that Argo CD, Flux and Helm add to a file as they apply it.
var gitOpsKeys = []string{
	"argocd.argoproj.io/tracking-id", "argocd.argoproj.io/instance", "argocd.argoproj.io/installation-id", "app.kubernetes.io/instance",
	"kustomize.toolkit.fluxcd.io/name", "helm.toolkit.fluxcd.io/name", "meta.helm.sh/", "app.kubernetes.io/managed-by",
}

// applyFile returns a live object, which may be nil, after a file is applied to it by whatever has applied previous.
func applyFile(live, file *unstructured.Unstructured, previous map[string]any) *unstructured.Unstructured {
	next := declared(file)
	if live == nil {
		return &unstructured.Unstructured{Object: apiserver.ThreeWay(nil, nil, next)}
	}
	previous = declared(&unstructured.Unstructured{Object: previous})
	// sent is the file as it reaches kubectl, which gives it annotations even if it has none.
	sent := &unstructured.Unstructured{Object: apiserver.ThreeWay(map[string]any{"metadata": map[string]any{"annotations": map[string]any{}}}, nil, declared(file))}
	for _, field := range []string{"labels", "annotations"} {
		entries, _, _ := unstructured.NestedFieldNoCopy(previous, "metadata", field)
		keys, _ := entries.(map[string]any)
		maps.DeleteFunc(keys, func(key string, v any) bool {
			added := slices.ContainsFunc(gitOpsKeys, func(start string) bool { return strings.HasPrefix(key, start) })
			if _, given, _ := unstructured.NestedFieldNoCopy(next, "metadata", field, key); added && !given {
				_ = unstructured.SetNestedField(sent.Object, v, "metadata", field, key) // A file whose labels are no map is rejected later.
			}
			return added || key == corev1.LastAppliedConfigAnnotation
		})
	}
	merged := (&unstructured.Unstructured{Object: apiserver.ThreeWay(live.Object, previous, next)}).DeepCopy()
	merged.SetGroupVersionKind(live.GroupVersionKind())
	merged.SetName(live.GetName())
	merged.SetNamespace(live.GetNamespace())
	if file.GetName() == live.GetName() { // Else it is what a claim gives its XR.
		recordApplied(merged, sent)
	}
	return merged
}

// recordApplied brings the annotation of client-side apply up to date, if an object has it. A Composition that copies an
// XR's annotations copies that one too.
func recordApplied(u, sent *unstructured.Unstructured) {
	var was map[string]any
	if json.Unmarshal([]byte(u.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &was) != nil {
		return
	}
	unstructured.RemoveNestedField(sent.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	// Tools differ in whether they record a namespace, or annotations that are empty.
	isSpelling := func(d jsondiff.Difference) bool {
		return d.Path.String() == "metadata.annotations" || d.Path.String() == "metadata.namespace"
	}
	if differences := jsondiff.Leaves(declared(&unstructured.Unstructured{Object: was}), sent.Object); len(slices.DeleteFunc(differences, isSpelling)) > 0 {
		text, _ := sent.MarshalJSON() // It is decoded JSON.
		meta.AddAnnotations(u, map[string]string{corev1.LastAppliedConfigAnnotation: string(text)})
	}
}

// declared returns a copy of what a file can set. One that was saved from a cluster has more.
func declared(file *unstructured.Unstructured) map[string]any {
	fields := map[string]any{}
	maps.Copy(fields, file.DeepCopy().Object)
	delete(fields, "status")
	metadata, _ := fields["metadata"].(map[string]any)
	maps.DeleteFunc(metadata, func(key string, _ any) bool {
		return !slices.Contains([]string{"name", "namespace", "labels", "annotations"}, key)
	})
	return fields
}

// lastApplied returns what was last applied to an object from a file, as far as the object tells. That is nothing for one
// that "kubectl create" made, from which "kubectl apply" removes nothing.
func lastApplied(live *unstructured.Unstructured) (previous map[string]any, known bool) {
	var previousTime, annotatedTime string
	entries := cluster.ManagedFields(live)
	for _, entry := range entries {
		manager, _ := entry["manager"].(string)
		time, _ := entry["time"].(string)
		owned := apiserver.OwnedFields(entry)
		if jsondiff.At(owned, value.Fields("metadata", "annotations", corev1.LastAppliedConfigAnnotation)) != nil {
			annotatedTime = time
		}
		applies := entry["operation"] == "Apply" && !strings.Contains(manager, "crossplane.io/") || manager == "helm"
		if applies && entry["subresource"] == nil && size(owned) > size(previous) {
			previous, previousTime = owned, time
		}
	}
	// The annotation of client-side apply stays behind when server-side apply takes over, which then has as many fields.
	var annotated map[string]any
	if json.Unmarshal([]byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &annotated) == nil &&
		(previous == nil || previousTime < annotatedTime || specSize(previous) < specSize(annotated)) {
		return annotated, true
	}
	return previous, len(entries) > 0
}

func specSize(object map[string]any) int {
	spec, _ := object["spec"].(map[string]any)
	return size(spec)
}

// size counts fields at any depth. The manager with the most is taken to be the one that applies the file.
func size(fields map[string]any) (n int) {
	for _, v := range fields {
		below, _ := v.(map[string]any)
		n += 1 + size(below)
	}
	return n
}

// usersFields returns the fields of an object that only a file can have set, for when there is no record of who did.
func usersFields(live *unstructured.Unstructured) map[string]any {
	fields := declared(live)
	delete(fields, "metadata")
	spec, _ := fields["spec"].(map[string]any)
	maps.DeleteFunc(spec, func(key string, _ any) bool {
		return strings.HasPrefix(key, "composition") || slices.Contains([]string{"crossplane", "resourceRef", "resourceRefs", "claimRef", "writeConnectionSecretToRef"}, key)
	})
	return fields
}
