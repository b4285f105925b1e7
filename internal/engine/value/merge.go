package value

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// MergeOptions say what a merge does where both sides have a value.
type MergeOptions struct {
	// KeepTarget makes the target stay on a clash, unless it is empty.
	KeepTarget bool
	// AppendLists makes two lists join, not clash.
	AppendLists bool
}

// What a merge charges for a member that it visits or indexes, and for a byte that it compares or hashes.
const (
	memberCost  = 100
	indexCost   = 400
	compareCost = 4
	hashCost    = 12
)

// Merge merges v into the value at a plain path in a document. With no target there, or a null v, it is Set.
func (a *Arena) Merge(doc *Value, p Path, v Value, o MergeOptions, budget *limit.Budget) error {
	v = a.Adopt(v).Freeze()
	target, err := a.Slot(doc, p)
	if err != nil {
		return err
	}
	m := merger{a, o, budget}
	switch {
	case target.IsNil() || v.IsNil():
		*target = v
		return nil
	case o.AppendLists && target.kind == List && !target.IsSealed() && !v.IsSealed():
		return m.appendNew(target, v)
	}
	return m.merge(target, v)
}

type merger struct {
	arena *Arena
	MergeOptions
	budget *limit.Budget
}

func (m merger) merge(target *Value, v Value) error {
	switch {
	case target.IsNil(), m.AppendLists && v.IsSealed():
		*target = v
	case m.AppendLists && target.IsSealed():
	case m.AppendLists && v.kind == List:
		if target.kind != List {
			return fmt.Errorf("cannot append a list to %s", target.kind)
		}
		if target.node != nil && target.node.skipsRepeats {
			return m.appendNew(target, v)
		}
		return m.join(target, v.Members())
	case v.kind == Object && target.kind == Object:
		err := m.mergeFields(target, v)
		if target.IsEmpty() {
			*target = v // It is still a placeholder, as v has only nulls.
		}
		return err
	case !m.KeepTarget || target.IsEmpty():
		*target = v
	}
	return nil
}

func (m merger) mergeFields(target *Value, v Value) error {
	fields := v.Members()
	if err := m.budget.Spend(memberCost * len(fields)); err != nil {
		return err
	}
	n := m.arena.thaw(target)
	for _, f := range fields {
		if m.KeepTarget && f.Value.IsNil() {
			continue
		}
		if err := m.merge(n.field(f.Key), f.Value); err != nil {
			return err
		}
	}
	return nil
}

func (m merger) join(list *Value, items []Member) error {
	if err := m.budget.Spend(memberCost * len(items)); err != nil {
		return err
	}
	n := m.arena.thaw(list)
	for _, item := range items {
		*n.add("") = item.Value
	}
	return nil
}

// appendNew appends the items of v, or v as one item, but for those that the list already has.
func (m merger) appendNew(list *Value, v Value) error {
	items := []Member{{Value: v}}
	if v.kind == List {
		items = slices.Clone(v.Members())
	}
	n := m.arena.thaw(list)
	if len(n.members) == 0 && len(items) == 0 {
		*list = NewNull() // As the incumbent does, which live resources may reflect.
		return nil
	}
	has, err := m.membership(n, v.Size())
	if err != nil {
		return err
	}
	return m.join(list, slices.DeleteFunc(items, func(item Member) bool { return has(item.Value) }))
}

// membership returns a test for what a list has now, and charges for asking it about this many bytes.
func (m merger) membership(list *node, bytes int) (func(Value) bool, error) {
	const few = 8
	have := list.members
	if len(have) <= few {
		return func(v Value) bool {
			return slices.ContainsFunc(have, func(h Member) bool { return Equal(h.Value, v) })
		}, m.budget.Spend(compareCost * bytes * len(have))
	}
	if list.items == nil {
		list.items = &itemSet{byHash: map[uint64][]Value{}}
	}
	added := have[list.items.covered:]
	for _, h := range added {
		bytes += h.Value.Size()
	}
	if err := m.budget.Spend(indexCost*len(added) + hashCost*bytes); err != nil {
		return nil, err
	}
	for _, h := range added {
		list.items.add(h.Value)
	}
	return func(v Value) bool { return list.items.has(v.hash(), v) }, nil
}

// An itemSet holds the first items of a list, so that each append takes time only for what it adds.
type itemSet struct {
	byHash  map[uint64][]Value
	covered int
}

func (s *itemSet) add(v Value) {
	if hash := v.hash(); !s.has(hash, v) {
		s.byHash[hash] = append(s.byHash[hash], v)
	}
	s.covered++
}

func (s *itemSet) has(hash uint64, v Value) bool {
	return slices.ContainsFunc(s.byHash[hash], func(item Value) bool { return Equal(item, v) })
}

var hashSeed = maphash.MakeSeed()

// hash is equal for equal values.
func (v Value) hash() uint64 {
	switch v.kind {
	case String:
		return maphash.String(hashSeed, v.data)
	case Number:
		if i, ok := v.Int(); ok {
			return maphash.Comparable(hashSeed, i) // A thousand int64s can round to one float64.
		}
		return maphash.Comparable(hashSeed, v.Float())
	case Bool:
		return maphash.Comparable(hashSeed, v.Bool())
	default:
		sum := uint64(v.kind)
		for _, m := range v.Members() {
			sum = maphash.Comparable(hashSeed, [3]uint64{sum, maphash.String(hashSeed, m.Key), m.Value.hash()})
		}
		return sum
	}
}
