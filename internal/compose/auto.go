package compose

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/value"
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

// isReadyByKind is the Auto readiness check.
func (r *run) isReadyByKind(object value.Value) bool {
	spec, status := object.Field("spec"), object.Field("status")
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

	switch gk := groupKindOf(object); gk {
	case groupKind{"apps", "Deployment"}:
		return current && count("updatedReplicas") >= replicas && count("replicas") <= count("updatedReplicas") && count("availableReplicas") >= replicas
	case groupKind{"apps", "StatefulSet"}:
		return current && count("readyReplicas") >= replicas && count("replicas") <= replicas && (onDelete || isUpdated(spec, status, replicas))
	case groupKind{"apps", "DaemonSet"}:
		wanted := count("desiredNumberScheduled")
		return current && count("numberAvailable") >= wanted && (onDelete || count("updatedNumberScheduled") >= wanted)
	case groupKind{"apps", "ReplicaSet"}:
		return current && count("availableReplicas") >= replicas && count("replicas") <= replicas
	case groupKind{"batch", "Job"}:
		return r.hasCondition(object, "Complete")
	case groupKind{"", "Pod"}:
		return status.Field("phase").Str() == "Succeeded" || r.hasCondition(object, "Ready")
	case groupKind{"", "Service"}:
		return spec.Field("type").Str() != "LoadBalancer" || hasAddress
	case groupKind{"networking.k8s.io", "Ingress"}:
		return hasAddress
	case groupKind{"", "PersistentVolumeClaim"}:
		return status.Field("phase").Str() == "Bound"
	case crdKind:
		return r.hasCondition(object, "Established")
	default:
		return builtInGroups[gk.group] || gk.kind == "ProviderConfig" || gk.kind == "ClusterProviderConfig" || r.hasCondition(object, "Ready")
	}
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
