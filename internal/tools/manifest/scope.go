package manifest

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// clusterKinds has Kubernetes' own cluster-scoped kinds that are stored, by group. No CRD tells of them.
var clusterKinds = map[string][]string{
	"": {"Namespace", "Node", "PersistentVolume"},
	"admissionregistration.k8s.io": {
		"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
	},
	"apiextensions.k8s.io":         {"CustomResourceDefinition"},
	"apiregistration.k8s.io":       {"APIService"},
	"certificates.k8s.io":          {"CertificateSigningRequest", "ClusterTrustBundle"},
	"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
	"internal.apiserver.k8s.io":    {"StorageVersion"},
	"networking.k8s.io":            {"IPAddress", "IngressClass", "ServiceCIDR"},
	"node.k8s.io":                  {"RuntimeClass"},
	"rbac.authorization.k8s.io":    {"ClusterRole", "ClusterRoleBinding"},
	"resource.k8s.io":              {"DeviceClass", "DeviceTaintRule", "ResourcePoolStatusRequest", "ResourceSlice"},
	"scheduling.k8s.io":            {"PriorityClass"},
	"storage.k8s.io":               {"CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"},
	"storagemigration.k8s.io":      {"StorageVersionMigration"},
}

// CanCompose reports whether Crossplane lets the XRs of an XRD compose a kind, as far as is known: a namespaced one
// cannot compose what is cluster-scoped. Either definition may be nil.
func CanCompose(xrd *Definition, kind schema.GroupKind, definition *Definition) bool {
	switch {
	case xrd == nil || xrd.Scope != ScopeNamespaced:
		return true
	case definition != nil:
		return definition.Scope == ScopeNamespaced || kind.Kind == definition.ClaimKind
	}
	return !slices.Contains(clusterKinds[kind.Group], kind.Kind)
}

// V1SpecFields are the fields that Crossplane v1 gave to the spec of XRs and claims, and v2 does not.
var V1SpecFields = []string{"environmentConfigRefs", "publishConnectionDetailsTo"}

// IsV1Field reports whether a path of the definition's kinds leads to one of V1SpecFields, which they may have.
func (d *Definition) IsV1Field(path value.Path) bool {
	return d.Scope == ScopeLegacyCluster && len(path) == 2 && path[0].Field == "spec" && slices.Contains(V1SpecFields, path[1].Field)
}
