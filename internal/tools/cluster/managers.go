package cluster

import (
	"cmp"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/managedfields"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
)

// withOthersStatus returns the status that the pipeline has given an XR, with the fields that others have set.
func (r *reconcile) withOthersStatus(status map[string]any) map[string]any {
	if r.status = status; r.Cluster.start == nil {
		return status
	}
	live, _ := r.stored.Object["status"].(map[string]any)
	return apiserver.ThreeWay(live, r.appliedStatus(), status)
}

// appliedStatus returns the fields of its status that Crossplane last applied to the XR. Without a record, that is all.
func (r *reconcile) appliedStatus() map[string]any {
	status, known := r.Cluster.statuses[r.xr.GetUID()]
	if known {
		return status
	}
	entries := ManagedFields(r.stored)
	if len(entries) == 0 {
		status, _ = r.stored.Object["status"].(map[string]any)
	}
	for _, entry := range entries {
		if entry["manager"] == managedfields.CompositeManager && entry["subresource"] == "status" {
			status, _ = apiserver.OwnedFields(entry)["status"].(map[string]any)
		}
	}
	return status
}

// isStatusStored reports whether an XR of a starting state has all that is applied to it, which was valid then.
func (r *reconcile) isStatusStored(applied *unstructured.Unstructured) bool {
	start := r.Cluster.start
	if start == nil || start.Redefined(r.xr.GroupVersionKind().GroupKind()) {
		return false
	}
	after := &unstructured.Unstructured{Object: apiserver.ThreeWay(r.stored.Object, map[string]any{"status": r.appliedStatus()}, applied.Object)}
	status, _ := after.Object["status"].(map[string]any)
	status["conditions"], _, _ = unstructured.NestedFieldNoCopy(r.stored.Object, "status", "conditions") // They are Crossplane's own.
	return reflect.DeepEqual(after, r.stored)
}

// HasManagedFields reports whether an object says who has set its fields. kubectl leaves that out unless it is asked.
func HasManagedFields(u *unstructured.Unstructured) bool { return len(ManagedFields(u)) > 0 }

// ManagedFields returns an object's managedFields as they are, which is far cheaper than decoding them.
func ManagedFields(u *unstructured.Unstructured) (entries []map[string]any) {
	field, _, _ := unstructured.NestedFieldNoCopy(u.Object, "metadata", "managedFields")
	list, _ := field.([]any)
	for _, item := range list {
		if entry, ok := item.(map[string]any); ok {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Manager returns the field manager with which Crossplane applies a resource, which may be nil, and whether it has.
func Manager(live *unstructured.Unstructured) (name string, found bool) {
	for _, entry := range ManagedFields(cmp.Or(live, &unstructured.Unstructured{})) {
		if name, _ := entry["manager"].(string); strings.HasPrefix(name, managedfields.ComposedManager) {
			return name, true
		}
	}
	return crossplaneManager, false
}
