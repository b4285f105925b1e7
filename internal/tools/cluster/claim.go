package cluster

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apiserver/pkg/storage/names"
)

// ClaimedXR returns the XR that Crossplane makes for a claim. The five
// characters that end its name are random on a cluster, and a hash here.
func ClaimedXR(claim *unstructured.Unstructured, kind string) *unstructured.Unstructured {
	claim = claim.DeepCopy()
	namespace := cmp.Or(claim.GetNamespace(), "default")
	name, _, _ := unstructured.NestedString(claim.Object, "spec", "resourceRef", "name")
	if name == "" {
		prefix := claim.GetName() + "-"
		name = fmt.Sprintf("%.*s%.5s", names.MaxGeneratedNameLength, prefix, fmt.Sprintf("%x", sha256.Sum256([]byte(namespace+"/"+claim.GetName()))))
	}

	spec, ok := claim.Object["spec"].(map[string]any)
	if !ok {
		spec = map[string]any{}
	}
	for _, key := range []string{"compositeDeletePolicy", "resourceRef", "resourceRefs", "writeConnectionSecretToRef"} {
		delete(spec, key)
	}
	if spec["compositionUpdatePolicy"] != "Manual" {
		delete(spec, xcrd.CompositionRevisionRef)
	}
	spec["claimRef"] = map[string]any{"apiVersion": claim.GetAPIVersion(), "kind": claim.GetKind(), "namespace": namespace, "name": claim.GetName()}

	xr := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	xr.SetAPIVersion(claim.GetAPIVersion())
	xr.SetKind(kind)
	xr.SetName(name)
	if annotations := withoutReservedKeys(claim.GetAnnotations()); len(annotations) > 0 {
		xr.SetAnnotations(annotations)
	}
	xr.SetLabels(withoutReservedKeys(claim.GetLabels()))
	meta.AddLabels(xr, map[string]string{xcrd.LabelKeyClaimName: claim.GetName(), xcrd.LabelKeyClaimNamespace: namespace})
	return xr
}

// withoutReservedKeys removes the keys that belong to Kubernetes.
func withoutReservedKeys(entries map[string]string) map[string]string {
	maps.DeleteFunc(entries, func(key, _ string) bool {
		domain, _, _ := strings.Cut(key, "/")
		return strings.HasSuffix(domain, "kubernetes.io") || strings.HasSuffix(domain, "k8s.io")
	})
	return entries
}
