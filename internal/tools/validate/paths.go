package validate

import (
	"iter"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

var (
	statusPath     = value.Fields("status")
	conditionsPath = value.Fields("status", "conditions")
)

// leaves iterates over the scalars of a value, with their paths. It skips the containers for which enter is false. A path
// is valid until the next one.
func leaves(v value.Value, enter func(value.Value) bool) iter.Seq2[value.Path, value.Value] {
	return func(yield func(value.Path, value.Value) bool) {
		var walk func(value.Path, value.Value) bool
		walk = func(path value.Path, v value.Value) bool {
			if !v.IsContainer() {
				return !v.Exists() || yield(path, v)
			}
			if !enter(v) {
				return true
			}
			for i, m := range v.Members() {
				if !walk(append(path, v.Step(i, m)), m.Value) {
					return false
				}
			}
			return true
		}
		walk(nil, v)
	}
}

// below returns the place of a part of the value at a place.
func below(place program.Place, path value.Path) program.Place {
	for _, s := range path {
		if s.Type == value.SegmentIndex {
			place = place.Item(int(s.Index))
		} else {
			place = place.Field(s.Field)
		}
	}
	return place
}

func child(path value.Path, fields ...string) value.Path {
	return slices.Concat(path, value.Fields(fields...))
}

// lastField returns a path's last key with the indexes after it, as in dependsOn[1].
func lastField(path value.Path) string {
	for i, segment := range slices.Backward(path) {
		if segment.Type == value.SegmentField {
			return segment.Field + path[i+1:].String()
		}
	}
	return "input"
}
