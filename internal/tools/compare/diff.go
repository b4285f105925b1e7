package compare

import (
	"reflect"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
)

// absent stands for a field or an item that one side lacks.
const absent description = "(absent)"

// null stands for a null in a diff, which would take it for absent. Applying null is not leaving a field out.
type null struct{}

// A change is two values at one path that are not equal.
type change struct {
	path         value.Path
	theirs, ours any
}

// diff returns the changes that account for how two values differ.
func diff(theirs, ours any) (changes []change) {
	if reflect.DeepEqual(theirs, ours) {
		return nil
	}
	for _, d := range jsondiff.Leaves(replace(theirs, nil, null{}), replace(ours, nil, null{})) {
		changes = append(changes, change{d.Path, replace(orAbsent(d.Before), null{}, nil), replace(orAbsent(d.After), null{}, nil)})
	}
	return changes
}

// replace returns a copy of a JSON value that has one scalar in place of another.
func replace(v, from, to any) any {
	switch v := v.(type) {
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key := range v {
			fields[key] = replace(v[key], from, to)
		}
		return fields
	case []any:
		items := make([]any, len(v))
		for i := range v {
			items[i] = replace(v[i], from, to)
		}
		return items
	}
	if v == from {
		return to
	}
	return v
}

func orAbsent(v any) any {
	if v == nil {
		return absent
	}
	return v
}
