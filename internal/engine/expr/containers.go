package expr

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	kube "k8s.io/apiserver/pkg/cel"
)

// A list is a view of a document if it has a source, and else was made in CEL. It never changes.
type list struct {
	opaque
	source document
	items  []ref.Val
}

func (*list) Type() ref.Type      { return types.ListType }
func (*list) String() string      { return "a list" }
func (l *list) IsZeroValue() bool { return l.len() == 0 }

func (l *list) len() int { return len(l.items) + l.source.value.Len() }

func (l *list) at(f *frame, i int) ref.Val {
	if l.source.value.Exists() {
		return f.load(document{l.source.value.Index(i), l.source.shape, l.source.origin})
	}
	return l.items[i]
}

// newList returns a list of items that have been reserved.
func (f *frame) newList(items []ref.Val) *list {
	f.hold(containerBytes)
	f.spend(2 * itemCost)
	return &list{items: items}
}

// itemsOf returns all of a list's items, and charges for a walk over them. The caller must not change them.
func (f *frame) itemsOf(l *list) []ref.Val {
	if l.source.value.Exists() {
		return f.generate(l.len(), func(i int) ref.Val { return l.at(f, i) })
	}
	f.spend(l.len() * itemCost)
	return l.items
}

// generate returns the items of a list whose length is known.
func (f *frame) generate(n int, item func(int) ref.Val) []ref.Val {
	f.reserveItems(0, n)
	items := make([]ref.Val, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

// push appends to a list that is being made.
func (f *frame) push(items []ref.Val, item ref.Val) []ref.Val {
	f.reserveItems(len(items), 1)
	return append(items, item)
}

// A dict is a map, as a list is a list. Its entries are in key order.
type dict struct {
	opaque
	source  document
	entries []entry
}

type entry struct{ key, value ref.Val }

func (*dict) Type() ref.Type      { return types.MapType }
func (*dict) String() string      { return "a map" }
func (d *dict) IsZeroValue() bool { return d.len() == 0 }

func (d *dict) len() int { return len(d.entries) + d.source.value.Len() }

func (d *dict) keyAt(i int) ref.Val {
	if d.source.value.Exists() {
		return types.String(d.source.value.Members()[i].Key)
	}
	return d.entries[i].key
}

func (d *dict) at(f *frame, i int) ref.Val {
	if !d.source.value.Exists() {
		return d.entries[i].value
	}
	m := d.source.value.Members()[i]
	member, _ := d.source.member(m.Key, m.Value)
	return f.load(member)
}

// pushEntries appends a map's entries to those of a map that is being made.
func (f *frame) pushEntries(entries []entry, d *dict) []entry {
	f.reserveItems(len(entries), d.len())
	for i := range d.len() {
		entries = append(entries, entry{d.keyAt(i), d.at(f, i)})
	}
	return entries
}

// length returns the size of a list or a map, and else 0.
func length(v ref.Val) int {
	if container, ok := v.(interface{ len() int }); ok {
		return container.len()
	}
	return 0
}

// sourceOf returns the document that a list or map is a view of, and else the zero document.
func sourceOf(v ref.Val) document {
	switch container := v.(type) {
	case *list:
		return container.source
	case *dict:
		return container.source
	}
	return document{}
}

// keyKinds may be looked up in a map. A double stands for the int that it equals.
const keyKinds = kindBool | kindNumber | kindString

// find returns the value of a key, or nil, in a dict that was made in CEL.
func (d *dict) find(f *frame, key ref.Val) ref.Val {
	i, found := slices.BinarySearchFunc(d.entries, key, func(e entry, key ref.Val) int { return f.compareKeys(e.key, key) })
	if !found {
		return nil
	}
	return d.entries[i].value
}

func (d *dict) has(f *frame, key ref.Val) bool {
	if name, ok := key.(types.String); ok && d.source.value.Exists() {
		f.spend(lookupCost(string(name)))
		return d.source.value.Field(string(name)).Exists()
	}
	return kindOf(key)&keyKinds != 0 && d.find(f, key) != nil
}

// lookupCost is for finding a key in a document, which may compare it with a few dozen others.
func lookupCost(key string) int { return 2*itemCost + len(key) }

// compareKeys orders booleans before numbers before strings.
func (f *frame) compareKeys(a, b ref.Val) int {
	if order, ok := f.compare(a, b); ok {
		return order
	}
	return cmp.Compare(kindOf(a), kindOf(b))
}

// compare orders two values, and reports whether they have an order.
func (f *frame) compare(a, b ref.Val) (int, bool) {
	f.spend(itemCost + min(len(textOf(a)), len(textOf(b)))/bytesPerUnit)
	if ka, kb := kindOf(a), kindOf(b); ka != kb && (ka|kb)&^kindNumber != 0 {
		return 0, false
	}
	ordered, ok := a.(traits.Comparer)
	if !ok {
		return 0, false
	}
	order, ok := ordered.Compare(b).(types.Int)
	return int(order), ok
}

// newDict returns a dict of entries that have been reserved. Of two equal keys the last counts.
func (f *frame) newDict(entries []entry) ref.Val {
	f.hold(containerBytes + len(entries)*itemBytes)
	f.spend(2*itemCost + sortCost(len(entries)))
	for i, e := range entries {
		k := kindOf(e.key)
		if n, ok := whole(e.key); ok && k == kindDouble {
			entries[i].key = n
		} else if k&keyKinds&^kindDouble == 0 {
			return f.errorf("a map's key must be a string, an int or a bool, not %s", k)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return f.compareKeys(a.key, b.key) })
	slices.Reverse(entries)
	entries = slices.CompactFunc(entries, func(a, b entry) bool { return f.compareKeys(a.key, b.key) == 0 })
	slices.Reverse(entries)
	return &dict{entries: entries}
}

// sortCost is for the moves of a stable sort. Its comparisons are charged as they are made.
func sortCost(n int) int {
	levels := bits.Len(uint(n))
	return 2 * n * levels * levels
}

// equal is CEL's ==, charged as it goes: containers share members, so small ones can stand for vast ones.
func (f *frame) equal(a, b ref.Val) bool {
	f.spend(itemCost + len(textOf(a))/bytesPerUnit)
	switch x := a.(type) {
	case *list:
		y, ok := b.(*list)
		return ok && x.len() == y.len() && f.indexFunc(x.len(), func(i int) bool { return !f.equal(x.at(f, i), y.at(f, i)) }) < 0
	case *dict:
		y, ok := b.(*dict)
		return ok && x.len() == y.len() && f.indexFunc(x.len(), func(i int) bool {
			f.spend(2 * itemCost)
			return !f.equal(x.keyAt(i), y.keyAt(i)) || !f.equal(x.at(f, i), y.at(f, i))
		}) < 0
	case *types.Optional:
		y, ok := b.(*types.Optional)
		return ok && x.HasValue() == y.HasValue() && (!x.HasValue() || f.equal(x.GetValue(), y.GetValue()))
	case kube.Quantity:
		y, ok := b.(kube.Quantity)
		return ok && f.quantity(x).Equal(f.quantity(y)) == types.True
	case kube.IP, kube.CIDR:
		return a == b
	}
	f.spelled = f.spelled || f.strict && (f.spells(a, b) || f.spells(b, a))
	return a.Equal(b) == types.True
}

// spells reports whether a is the text of b, which is a boolean or a number.
func (f *frame) spells(a, b ref.Val) bool {
	const longestNumber = 40
	text, isText := a.(types.String)
	if !isText || kindOf(b)&(kindBool|kindNumber) == 0 || len(text) > longestNumber {
		return false
	}
	if flag, ok := b.(types.Bool); ok {
		return strings.EqualFold(string(text), strconv.FormatBool(bool(flag)))
	}
	f.spend(callCost)
	prepareDouble(f, []ref.Val{a})
	number, err := strconv.ParseFloat(string(text), 64)
	return err == nil && types.Double(number).Equal(b) == types.True
}

// indexFunc returns the first of 0 to n-1 that passes a test, or -1. What the test allocates is garbage afterwards.
func (f *frame) indexFunc(n int, test func(int) bool) int {
	held := f.held
	for i := range n {
		f.spend(itemCost)
		passed := test(i)
		if f.held = held; passed {
			return i
		}
	}
	return -1
}

func (f *frame) indexOf(l *list, item ref.Val) int {
	return f.indexFunc(l.len(), func(i int) bool { return f.equal(item, l.at(f, i)) })
}
