package kinds

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// builtInGroups are the API groups that Kubernetes itself serves. A suffix would not do: CRDs use k8s.io too.
var builtInGroups = map[string]bool{
	"": true, "apps": true, "autoscaling": true, "batch": true, "policy": true,
	"admissionregistration.k8s.io": true, "apiextensions.k8s.io": true, "apiregistration.k8s.io": true,
	"certificates.k8s.io": true, "coordination.k8s.io": true, "discovery.k8s.io": true, "events.k8s.io": true,
	"flowcontrol.apiserver.k8s.io": true, "internal.apiserver.k8s.io": true, "networking.k8s.io": true,
	"node.k8s.io": true, "rbac.authorization.k8s.io": true, "resource.k8s.io": true, "scheduling.k8s.io": true,
	"storage.k8s.io": true, "storagemigration.k8s.io": true,
}

// healthConditions has the built-in kinds whose health is one condition.
var healthConditions = map[GroupKind]string{
	crd:                                      "Established",
	{"", "Node"}:                             "Ready",
	{"batch", "Job"}:                         "Complete",
	{"apiregistration.k8s.io", "APIService"}: "Available",
	{"networking.k8s.io", "ServiceCIDR"}:     "Ready",
	{"storagemigration.k8s.io", "StorageVersionMigration"}: "Succeeded",
}

// IsHealthy is the Auto readiness check.
func IsHealthy(object value.Value) bool {
	spec, status := object.Field("spec"), object.Field("status")
	phase := status.Field("phase").Str()
	count := func(field string) float64 { return status.Field(field).Float() }
	current := status.Field("observedGeneration").Exists() && count("observedGeneration") >= object.Field("metadata").Field("generation").Float()
	replicas := 1.0
	if !spec.Field("replicas").IsNil() {
		replicas = spec.Field("replicas").Float()
	}
	// With this strategy nothing replaces old pods, so there is no rollout to wait for.
	onDelete := spec.Field("updateStrategy").Field("type").Str() == "OnDelete"
	hasAddress := slices.ContainsFunc(status.Field("loadBalancer").Field("ingress").Members(), func(m value.Member) bool {
		return m.Value.Field("ip").Str() != "" || m.Value.Field("hostname").Str() != ""
	})

	switch gk := Of(object); gk {
	case GroupKind{"apps", "Deployment"}:
		return current && count("updatedReplicas") >= replicas && count("replicas") <= count("updatedReplicas") && count("availableReplicas") >= replicas
	case GroupKind{"apps", "StatefulSet"}:
		return current && count("readyReplicas") >= replicas && count("replicas") <= replicas && (onDelete || isUpdated(spec, status, replicas))
	case GroupKind{"apps", "DaemonSet"}:
		wanted := count("desiredNumberScheduled")
		return current && count("numberAvailable") >= wanted && (onDelete || count("updatedNumberScheduled") >= wanted)
	case GroupKind{"apps", "ReplicaSet"}, GroupKind{"", "ReplicationController"}:
		return current && count("availableReplicas") >= replicas && count("replicas") <= replicas
	case GroupKind{"policy", "PodDisruptionBudget"}:
		return current && count("currentHealthy") >= count("desiredHealthy")
	case GroupKind{"autoscaling", "HorizontalPodAutoscaler"}:
		return isScaling(object)
	case GroupKind{"", "Pod"}:
		return phase == "Succeeded" || HasCondition(object, "Ready")
	case GroupKind{"", "Service"}:
		return spec.Field("type").Str() != "LoadBalancer" || hasAddress
	case GroupKind{"networking.k8s.io", "Ingress"}:
		return hasAddress
	case GroupKind{"", "PersistentVolumeClaim"}:
		return phase == "Bound"
	case GroupKind{"", "PersistentVolume"}:
		return phase == "Bound" || phase == "Available"
	case GroupKind{"", "Namespace"}:
		return phase != "Terminating"
	case GroupKind{"storage.k8s.io", "VolumeAttachment"}:
		return status.Field("attached").Bool()
	case GroupKind{"certificates.k8s.io", "CertificateSigningRequest"}:
		return status.Field("certificate").Str() != ""
	case GroupKind{"flowcontrol.apiserver.k8s.io", "FlowSchema"}:
		return !HasCondition(object, "Dangling")
	default:
		if condition, ok := healthConditions[gk]; ok {
			return HasCondition(object, condition)
		}
		return NeedsAuto(gk) || HasCondition(object, "Ready")
	}
}

// NeedsAuto reports whether a kind has no Ready condition, and IsHealthy knows what to look at instead.
func NeedsAuto(gk GroupKind) bool {
	if builtInGroups[gk.Group] {
		return healthConditions[gk] != "Ready" && gk != GroupKind{"", "Pod"}
	}
	return gk.Kind == "ProviderConfig" || gk.Kind == "ClusterProviderConfig"
}

// isUpdated reports whether a StatefulSet has replaced all the pods that it is going to.
func isUpdated(spec, status value.Value, replicas float64) bool {
	updated := status.Field("updatedReplicas")
	if partition := spec.Field("updateStrategy").Field("rollingUpdate").Field("partition").Float(); partition > 0 {
		return updated.Float() >= replicas-partition
	}
	// A rollback makes the revisions equal at once, so only the count shows the pods that it has yet to replace.
	return value.Equal(status.Field("updateRevision"), status.Field("currentRevision")) && (!updated.Exists() || updated.Float() >= replicas)
}

// isScaling reports whether a HorizontalPodAutoscaler does its work. One whose target has no replicas has none to do.
func isScaling(object value.Value) bool {
	if object.Field("apiVersion").Str() == "autoscaling/v1" { // Which has no conditions.
		return true
	}
	active := HasCondition(object, "ScalingActive") || Condition(object, "ScalingActive").Field("reason").Str() == "ScalingDisabled"
	return active && ConditionStatus(object, "AbleToScale") != "False"
}
