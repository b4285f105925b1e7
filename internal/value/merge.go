package value

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/limit"
)

// MergeOptions say what a merge does where both sides have a value.
type MergeOptions struct {
	// KeepTarget makes the target stay on a clash, unless it is empty.
	KeepTarget bool
	// AppendLists makes two lists join, not clash.
	AppendLists bool
	// Idempotent makes lists skip the items that they already have at any depth, not only at the path itself, so that
	// merging an earlier result in again changes nothing.
	Idempotent bool
}

// What a merge charges for a member that it visits, and for a byte that it compares.
const (
	memberCost  = 60
	compareCost = 4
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
	case o.AppendLists && target.kind == List:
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
	case target.IsNil():
		*target = v
	case m.AppendLists && v.kind == List:
		if target.kind != List {
			return fmt.Errorf("cannot append a list to %s", target.kind)
		}
		if m.Idempotent {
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
	have := m.arena.thaw(list).members
	if len(have) == 0 && len(items) == 0 && !m.Idempotent {
		*list = NewNull() // As the incumbent does, which live resources may reflect.
		return nil
	}
	has, err := m.setOf(have, len(items), v.Size())
	if err != nil {
		return err
	}
	return m.join(list, slices.DeleteFunc(items, func(item Member) bool { return has(item.Value) }))
}

// setOf returns a test for membership that suits the number of lookups to come, and their bytes in all.
func (m merger) setOf(have []Member, lookups, bytes int) (func(Value) bool, error) {
	if lookups <= 4 {
		return func(v Value) bool {
			return slices.ContainsFunc(have, func(h Member) bool { return Equal(h.Value, v) })
		}, m.budget.Spend(len(have) * (compareCost*lookups + min(bytes, 64)))
	}
	for _, h := range have {
		bytes += h.Value.Size()
	}
	if err := m.budget.Spend(memberCost*(len(have)+lookups) + compareCost*bytes); err != nil {
		return nil, err
	}
	set := make(map[uint64][]Value, len(have))
	contains := func(hash uint64, v Value) bool {
		return slices.ContainsFunc(set[hash], func(h Value) bool { return Equal(h, v) })
	}
	for _, h := range have {
		if hash := h.Value.hash(); !contains(hash, h.Value) {
			set[hash] = append(set[hash], h.Value)
		}
	}
	return func(v Value) bool { return contains(v.hash(), v) }, nil
}

var hashSeed = maphash.MakeSeed()

// hash is equal for equal values.
func (v Value) hash() uint64 {
	switch v.kind {
	case String:
		return maphash.String(hashSeed, v.data)
	case Number:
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
