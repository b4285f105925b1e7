package testrunner

import (
	"maps"

	"k8s.io/apimachinery/pkg/runtime"
)

// merge applies a JSON merge patch (RFC 7386). It changes neither argument.
func merge(target, patch map[string]any) map[string]any {
	merged := make(map[string]any, len(target))
	maps.Copy(merged, target)
	for key, v := range patch {
		switch v := v.(type) {
		case nil:
			delete(merged, key)
		case map[string]any:
			inner, _ := merged[key].(map[string]any)
			merged[key] = merge(inner, v)
		default:
			merged[key] = runtime.DeepCopyJSONValue(v)
		}
	}
	return merged
}
