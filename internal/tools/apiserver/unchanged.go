package apiserver

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	smdvalue "sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// Unchanged reports whether a forced server-side apply is certain to change nothing, going by live's managedFields
// alone: the manager owns just what is applied, and all of that has the applied value and order. A status that it does
// not own is taken to be dropped. It copies nothing.
//
// An object that was applied empty and then filled with defaults looks like an atomic one. So applying just those
// defaults counts as unchanged, though the manager would come to own them.
func Unchanged(live, applied *unstructured.Unstructured, manager string) bool {
	entries, version := managedFields(live), applied.GetAPIVersion()
	entry := applyEntry(entries, manager)
	if entry["apiVersion"] != version || live.GetAPIVersion() != version || live.GetKind() != applied.GetKind() {
		return false
	}
	set := fieldsOf(entry)
	metadata, _ := applied.Object["metadata"].(map[string]any)
	owned, ownedMetadata := len(applied.Object)-count(applied.Object, "apiVersion", "kind"), len(metadata)-count(metadata, unownedMetadata...)
	if set["f:status"] == nil {
		owned -= count(applied.Object, "status")
	}
	if ownedMetadata == 0 {
		owned -= count(applied.Object, "metadata")
	}
	c := comparison{entries: entries, keys: make([]string, 0, 16), ownedMetadata: ownedMetadata}
	return set.size() == owned && c.sameFields(set, live.Object, applied.Object)
}

// unownedMetadata is what the API server strips from every manager's fields.
var unownedMetadata = []string{"name", "namespace", "creationTimestamp", "selfLink", "uid", "clusterName", "generation", "managedFields", "resourceVersion"}

func count(object map[string]any, keys ...string) (n int) {
	for _, key := range keys {
		if _, ok := object[key]; ok {
			n++
		}
	}
	return n
}

// A comparison walks a manager's fields, a live object and an applied one together.
type comparison struct {
	entries []any
	// keys lead to the value at hand.
	keys []string
	// ownedMetadata counts the applied fields of metadata that a manager can own.
	ownedMetadata int
}

func (c comparison) same(parent fieldSet, key string, live, applied any) bool {
	set := parent.below(key)
	c.keys = append(c.keys, key)
	if set.size() == 0 {
		return c.sameLeaf(live, applied)
	}
	switch applied := applied.(type) {
	case map[string]any:
		owned := len(applied)
		if len(c.keys) == 1 && key == "f:metadata" {
			owned = c.ownedMetadata
		}
		live, ok := live.(map[string]any)
		return ok && set.size() == owned && (key[0] == 'f' || set["."] != nil) && c.sameFields(set, live, applied)
	case []any:
		live, _ := live.([]any)
		return set.size() == len(applied) && c.sameItems(set, live, applied)
	}
	return false
}

func (c comparison) sameLeaf(live, applied any) bool {
	switch live.(type) {
	case string, bool:
		return live == applied
	case map[string]any, []any:
		if isGranular(c.entries, c.keys) {
			fields, isObject := applied.(map[string]any)
			_, wasObject := live.(map[string]any)
			return applied == nil || isObject && wasObject && len(fields) == 0
		}
	}
	return equal(live, applied)
}

func (c comparison) sameFields(set fieldSet, live, applied map[string]any) bool {
	for key := range set {
		name, isField := strings.CutPrefix(key, "f:")
		if v, ok := applied[name]; key != "." && (!isField || !ok || !c.same(set, key, live[name], v)) {
			return false
		}
	}
	return true
}

// sameItems pairs the manager's live items with the applied ones in order, because an apply would reorder them otherwise.
func (c comparison) sameItems(set fieldSet, live, applied []any) bool {
	names := set.keyFields()
	for _, item := range live {
		key := set.keyOf(item, names)
		if key == "" {
			continue
		}
		if len(applied) == 0 || !c.same(set, key, item, applied[0]) {
			return false
		}
		applied = applied[1:]
	}
	return len(applied) == 0
}

// equal compares JSON values, to which 1 and 1.0 are the same.
func equal(a, b any) bool {
	return smdvalue.Equals(smdvalue.NewValueInterface(a), smdvalue.NewValueInterface(b))
}

// InAtomic reports whether a path of fields and indexes of live lies strictly inside a list or object that a manager
// has applied, and owns as one value.
func InAtomic(live *unstructured.Unstructured, manager string, path value.Path) bool {
	_, inAtomic := ownership(live, manager, path)
	return inAtomic
}

// Owns reports whether a manager has applied the very value at a path of live.
func Owns(live *unstructured.Unstructured, manager string, path value.Path) bool {
	owns, _ := ownership(live, manager, path)
	return owns
}

func ownership(live *unstructured.Unstructured, manager string, path value.Path) (owns, inAtomic bool) {
	entries := managedFields(live)
	set, v := fieldsOf(applyEntry(entries, manager)), any(live.Object)
	var keys []string
	for _, segment := range path {
		fields, isObject := v.(map[string]any)
		items, isList := v.([]any)
		key := "f:" + segment.Field
		switch {
		case set == nil || !isObject && !isList:
			return false, false
		case set.size() == 0:
			return false, keys != nil && !isGranular(entries, keys)
		case segment.Type == value.SegmentField:
			v = fields[segment.Field]
		case int(segment.Index) < len(items):
			v = items[segment.Index]
			key = set.keyOf(v, set.keyFields())
		default:
			return false, false
		}
		set, keys = set.below(key), append(keys, key)
	}
	return set != nil, false
}
