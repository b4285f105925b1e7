package compose

import (
	"fmt"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// combinations returns an item for each combination of a matrix's parts, or else why those are not known.
func (s scope) combinations() (items []item, why *unknown, err error) {
	parts := s.entry.ForEach.Matrix
	lists, count := make([]value.Value, len(parts)), 1
	for i, part := range parts {
		list, unknown, err := s.render(part.Value)
		switch {
		case err != nil:
			return nil, nil, err
		case unknown == nil && list.IsNil():
			unknown = s.unknownBecause(part.Value.Place, fmt.Sprintf("the part %.253q gives no value; for no items, give an empty list", part.Key))
		case unknown == nil && list.Kind() != value.List:
			return nil, nil, s.fail(part.Value.Place, fmt.Errorf("must give a list, not %s", list.Kind()))
		}
		why, lists[i], count = s.join(why, unknown), list.Freeze(), min(count*list.Len(), limit.Items+1)
	}
	if why != nil {
		return nil, why, nil
	}
	place := s.entry.Place.Field("forEach")
	if count > limit.Items {
		return nil, nil, s.fail(place, limit.Errorf("a forEach may have %d items, and this matrix has more", limit.Items))
	}
	items = make([]item, count)
	for i := range items {
		if err := s.begin(place, patchCost*len(parts)); err != nil {
			return nil, nil, err
		}
		fields, keys, hasKey := make([]value.Member, len(parts)), make([]string, len(parts)), true
		for p, rest := len(parts)-1, i; p >= 0; p, rest = p-1, rest/lists[p].Len() {
			part := lists[p].Members()[rest%lists[p].Len()]
			fields[p], keys[p] = value.Member{Key: parts[p].Key, Value: part.Value}, defaultKey(lists[p], part).Str()
			hasKey = hasKey && keys[p] != ""
			keys[p] = keys[p][:min(len(keys[p]), limit.KeyBytes+1)]
		}
		if items[i].value = value.NewObject(fields...); hasKey {
			items[i].key = value.NewString(strings.Join(keys, "-"))
		}
	}
	return items, nil, nil
}
