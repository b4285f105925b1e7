// Package jsondiff finds where two JSON values differ.
package jsondiff

import (
	"maps"
	"reflect"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Difference is two values that are not equal. Null counts as absent, and is nil.
type Difference struct {
	// Path is that in the later value, or in the earlier one for what only that has.
	Path          value.Path
	Before, After any
}

// Leaves returns the differences field by field, sorted, also within an object that only one side has. An item that is
// put into a list or taken out of it is one difference, and shifts no others.
func Leaves(before, after any) []Difference {
	var w walk
	w.diff(nil, nil, before, after)
	return w.found
}

type walk struct{ found []Difference }

func (w *walk) diff(was, is value.Path, before, after any) {
	a, isObject := before.(map[string]any)
	b, staysObject := after.(map[string]any)
	if (isObject || before == nil) && (staysObject || after == nil) && len(a)+len(b) > 0 {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			w.diff(append(was, value.Segment{Field: key}), append(is, value.Segment{Field: key}), a[key], b[key])
		}
		return
	}
	if items, ok := before.([]any); ok {
		if later, ok := after.([]any); ok {
			w.diffItems(was, is, items, later)
			return
		}
	}
	if after == nil {
		is = was
	}
	if !reflect.DeepEqual(before, after) {
		w.found = append(w.found, Difference{slices.Clone(is), before, after})
	}
}

// A run is some items of a list, and where they are.
type run struct {
	path  value.Path
	first int
	items []any
}

func (r run) at(i int) value.Path {
	return append(r.path, value.Segment{Type: value.SegmentIndex, Index: uint32(r.first + i)})
}

// diffItems pairs the items that have the same name, as far as they are in the same order, and then those between.
func (w *walk) diffItems(was, is value.Path, before, after []any) {
	places := map[string]int{}
	for i, item := range slices.Backward(after) {
		places[nameOf(item)] = i
	}
	a, b := 0, 0
	for i, item := range before {
		if j, ok := places[nameOf(item)]; ok && j >= b && nameOf(item) != "" {
			x, y := run{was, a, before[a:i]}, run{is, b, after[b:j]}
			w.diffRuns(x, y)
			w.diff(x.at(i-a), y.at(j-b), item, after[j])
			a, b = i+1, j+1
		}
	}
	w.diffRuns(run{was, a, before[a:]}, run{is, b, after[b:]})
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

// diffRuns pairs the items at the end that match, and the others from the start. One with another name is another item.
func (w *walk) diffRuns(was, is run) {
	before, after, tail := was.items, is.items, 0
	for tail < min(len(before), len(after)) && len(before) != len(after) && holds(before[len(before)-1-tail], after[len(after)-1-tail]) {
		tail++
	}
	a, b := len(before)-tail, len(after)-tail
	for i := range max(a, b) {
		switch {
		case i >= a:
			w.found = append(w.found, Difference{Path: slices.Clone(is.at(i)), After: after[i]})
		case i >= b:
			w.found = append(w.found, Difference{Path: slices.Clone(was.at(i)), Before: before[i]})
		case nameOf(before[i]) != nameOf(after[i]) && nameOf(before[i]) != "" && nameOf(after[i]) != "":
			w.found = append(w.found, Difference{slices.Clone(is.at(i)), before[i], after[i]})
		default:
			w.diff(was.at(i), is.at(i), before[i], after[i])
		}
	}
	for i := range tail {
		w.diff(was.at(a+i), is.at(b+i), before[a+i], after[b+i])
	}
}

// holds reports whether a value has all that another has. It may have more fields, such as defaults.
func holds(whole, part any) bool {
	switch part := part.(type) {
	case map[string]any:
		fields, ok := whole.(map[string]any)
		for key, v := range part {
			ok = ok && holds(fields[key], v)
		}
		return ok
	case []any:
		items, ok := whole.([]any)
		return ok && slices.EqualFunc(items, part, holds)
	}
	return reflect.DeepEqual(whole, part)
}

// At returns the value at a path of fields and indexes, or nil.
func At(v any, path value.Path) any {
	for _, s := range path {
		if items, ok := v.([]any); ok && s.Type == value.SegmentIndex && int(s.Index) < len(items) {
			v = items[s.Index]
			continue
		}
		fields, _ := v.(map[string]any)
		v = fields[s.Field]
	}
	return v
}
