package apiserver

import (
	"maps"
	"strings"
)

// shared are the objects in which others keep fields too, whoever has written there.
var shared = map[string]bool{"metadata": true, "labels": true, "annotations": true, "spec": true, "crossplane": true}

// ThreeWay returns what an object is after a client applies next, where it has applied previous before. Fields that only
// previous has go, objects merge, null removes a field, and all else replaces. It changes none of its arguments.
func ThreeWay(live, previous, next map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, live)
	merge := func(key string, next map[string]any) {
		live, _ := live[key].(map[string]any)
		previous, _ := previous[key].(map[string]any)
		merged[key] = ThreeWay(live, previous, next)
	}
	for key := range previous {
		if _, ok := live[key].(map[string]any); ok && shared[key] && next[key] == nil {
			merge(key, nil)
		} else if next[key] == nil {
			delete(merged, key)
		}
	}
	for key, v := range next {
		if fields, ok := v.(map[string]any); ok {
			merge(key, fields)
		} else if v != nil {
			merged[key] = v
		} else if !shared[key] {
			delete(merged, key)
		}
	}
	return merged
}

// OwnedFields returns the fields of a managedFields entry as a previous for ThreeWay. A list counts as one value.
func OwnedFields(entry map[string]any) map[string]any {
	set, _ := entry["fieldsV1"].(map[string]any)
	return fieldNames(set)
}

func fieldNames(set map[string]any) map[string]any {
	names := map[string]any{}
	for key, below := range set {
		if name, ok := strings.CutPrefix(key, "f:"); ok {
			below, _ := below.(map[string]any)
			names[name] = fieldNames(below)
		}
	}
	return names
}
