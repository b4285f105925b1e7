package value

import (
	"cmp"
	"slices"
	"strings"
)

// indexAbove is the size above which an object that is searched repeatedly gets a hash index.
const indexAbove = 32

// A node holds the members of one container.
type node struct {
	members []Member
	index   map[string]int32
	// items indexes a list that is being appended to. Any other write to the list drops it.
	items *itemSet
	arena *Arena
	// size is the size of a built container's payload, once it is frozen.
	size int
	// level is how deep a decoded container lay in the bytes that it came from.
	level    uint16
	searches uint8
	// opened says that members is filled in, and sorted that its keys are unique and in order.
	opened, sorted bool
	// built says that members, not the value's bytes, is the truth. Until it is frozen, a built node has one holder,
	// and writes change it in place.
	built, frozen bool
	// sealed and skipsRepeats say what appending does to the list. See Seal and SkipRepeats.
	sealed, skipsRepeats bool
}

// find returns the position of a key, or -1. Of two equal keys the last counts, as in protobuf.
func (n *node) find(key string) int {
	if len(n.members) > indexAbove && n.indexed() {
		if i, ok := n.index[key]; ok {
			return int(i)
		}
		return -1
	}
	for i := len(n.members) - 1; i >= 0; i-- { //nolint:modernize // slices.Backward would copy each member.
		if n.members[i].Key == key {
			return i
		}
	}
	return -1
}

// indexed builds the index once a few searches have shown that it will pay.
func (n *node) indexed() bool {
	if n.index != nil {
		return true
	}
	if n.searches < 8 {
		n.searches++
		return false
	}
	n.buildIndex()
	return true
}

func (n *node) buildIndex() {
	n.index = make(map[string]int32, len(n.members))
	for i, m := range n.members {
		n.index[m.Key] = int32(i)
	}
}

// sort puts the members in key order, and leaves the last of those with one key.
func (n *node) sort() {
	if n.sorted {
		return
	}
	if len(n.members) > indexAbove {
		sortMany(n.members)
	} else {
		slices.SortStableFunc(n.members, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	}
	unique := n.members[:0]
	for i, m := range n.members {
		if i+1 == len(n.members) || n.members[i+1].Key != m.Key {
			unique = append(unique, m)
		}
	}
	n.members, n.sorted, n.index = unique, true, nil
}

// sortMany is a stable sort that moves each member once. The library's moves each one many times.
func sortMany(members []Member) {
	type place struct {
		key  string
		from int
	}
	order := make([]place, len(members))
	for i, m := range members {
		order[i] = place{m.Key, i}
	}
	slices.SortFunc(order, func(a, b place) int { return cmp.Or(strings.Compare(a.key, b.key), a.from-b.from) })
	for start := range order {
		first, to := members[start], start
		for order[to].from != start {
			from := order[to].from
			members[to], order[to].from = members[from], to
			to = from
		}
		members[to], order[to].from = first, to
	}
}

// dropRepeats leaves one member for each key. A built object needs that before its size is taken.
func (n *node) dropRepeats() {
	if len(n.members) > indexAbove {
		if n.buildIndex(); len(n.index) < len(n.members) {
			n.sort()
		}
		return
	}
	for i := range n.members {
		for j := range i {
			if n.members[i].Key == n.members[j].Key {
				n.sort()
				return
			}
		}
	}
}

// add appends a member to a node that is not frozen, and returns where its value goes.
func (n *node) add(key string) *Value {
	last := len(n.members)
	if last == cap(n.members) {
		n.members = append(n.arena.newMembers(max(2*last, 4)), n.members...)
	}
	n.members = append(n.members, Member{Key: key})
	n.sorted = false
	if n.index != nil {
		n.index[key] = int32(last)
	}
	return &n.members[last].Value
}

// field returns where the value of a key is, in a node that is not frozen. It adds an absent one if need be.
func (n *node) field(key string) *Value {
	if i := n.find(key); i >= 0 {
		return &n.members[i].Value
	}
	return n.add(key)
}
