package compare

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// absent stands for a field or an item that one side lacks.
const absent description = "(absent)"

// A change is two values at one path that are not equal.
type change struct {
	path         value.Path
	theirs, ours any
}

// diff appends the smallest changes that account for how two values differ. Lists are compared item by item.
func diff(changes []change, path value.Path, theirs, ours any) []change {
	switch a := theirs.(type) {
	case map[string]any:
		if b, ok := ours.(map[string]any); ok {
			for _, key := range keysOfBoth(a, b, strings.Compare) {
				changes = diff(changes, append(path, value.Segment{Field: key}), orAbsent(a, key), orAbsent(b, key))
			}
			return changes
		}
	case []any:
		if b, ok := ours.([]any); ok {
			for i := range max(len(a), len(b)) {
				changes = diff(changes, append(path, value.Segment{Type: value.SegmentIndex, Index: uint32(i)}), item(a, i), item(b, i))
			}
			return changes
		}
	}
	if reflect.DeepEqual(theirs, ours) {
		return changes
	}
	return append(changes, change{slices.Clone(path), theirs, ours})
}

func keysOfBoth[K comparable](a, b map[K]any, order func(K, K) int) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.SortFunc(keys, order)
	return slices.Compact(keys)
}

func orAbsent[K comparable](m map[K]any, key K) any {
	if v, ok := m[key]; ok {
		return v
	}
	return absent
}

func item(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return absent
}
