package expr

import (
	"cmp"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	kube "k8s.io/apiserver/pkg/cel"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// A listVal is an immutable list: a view of a document if it has a source, or else items that the expression built.
type listVal struct {
	opaque
	source document
	items  []ref.Val
}

func (*listVal) Type() ref.Type      { return types.ListType }
func (*listVal) String() string      { return "a list" }
func (l *listVal) IsZeroValue() bool { return l.len() == 0 }

func (l *listVal) len() int { return len(l.items) + l.source.value.Len() }

func (l *listVal) at(f *frame, i int) ref.Val {
	if l.source.value.Exists() {
		return f.load(document{l.source.value.Index(i), l.source.shape, l.source.origin})
	}
	return l.items[i]
}

// newList returns a list. The caller has charged for the items.
func (f *frame) newList(items []ref.Val) *listVal {
	f.hold(containerBytes)
	f.spend(2 * itemCost)
	return &listVal{items: items}
}

// itemsOf returns all of a list's items, and charges for a walk over them. The caller must not change them.
func (f *frame) itemsOf(l *listVal) []ref.Val {
	if l.source.value.Exists() {
		return f.generate(l.len(), func(i int) ref.Val { return l.at(f, i) })
	}
	f.spend(l.len() * itemCost)
	return l.items
}

// generate charges for n items, and builds them.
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

// A mapVal is an immutable map in key order: a view of a document if it has a source, or else entries that the expression
// built.
type mapVal struct {
	opaque
	source  document
	entries []entry
}

type entry struct{ key, value ref.Val }

func (*mapVal) Type() ref.Type      { return types.MapType }
func (*mapVal) String() string      { return "a map" }
func (d *mapVal) IsZeroValue() bool { return d.len() == 0 }

func (d *mapVal) len() int { return len(d.entries) + d.source.value.Len() }

func (d *mapVal) keyAt(i int) ref.Val {
	if d.source.value.Exists() {
		return types.String(d.source.value.Members()[i].Key)
	}
	return d.entries[i].key
}

func (d *mapVal) at(f *frame, i int) ref.Val {
	if !d.source.value.Exists() {
		return d.entries[i].value
	}
	m := d.source.value.Members()[i]
	member, _ := d.source.member(m.Key, m.Value)
	return f.load(member)
}

// pushEntries appends a map's entries to those of a map that is being made.
func (f *frame) pushEntries(entries []entry, d *mapVal) []entry {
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

// sourceOf returns the document that a list or map is a view of, or nil.
func sourceOf(v ref.Val) *document {
	if l, ok := v.(*listVal); ok && l.source.value.Exists() {
		return &l.source
	}
	if m, ok := v.(*mapVal); ok && m.source.value.Exists() {
		return &m.source
	}
	return nil
}

// keyTypes may be looked up in a map. A double stands for the int that it equals.
const keyTypes = typeBool | typeNumber | typeString

// find returns the value of a key, or nil. It does not look at the source.
func (d *mapVal) find(f *frame, key ref.Val) ref.Val {
	i, found := slices.BinarySearchFunc(d.entries, key, func(e entry, key ref.Val) int { return f.compareKeys(e.key, key) })
	if !found {
		return nil
	}
	return d.entries[i].value
}

func (d *mapVal) has(f *frame, key ref.Val) bool {
	if name, ok := key.(types.String); ok && d.source.value.Exists() {
		f.spend(lookupCost(string(name)))
		return d.source.value.Field(string(name)).Exists()
	}
	return typeOf(key)&keyTypes != 0 && d.find(f, key) != nil
}

// lookupCost is for finding a key in a document, which may compare it with a few dozen others.
func lookupCost(key string) int { return 2*itemCost + len(key) }

// compareKeys orders booleans before numbers before strings.
func (f *frame) compareKeys(a, b ref.Val) int {
	if order, ok := f.compare(a, b); ok {
		return order
	}
	return cmp.Compare(typeOf(a), typeOf(b))
}

// compare orders two values, and reports whether they have an order.
func (f *frame) compare(a, b ref.Val) (int, bool) {
	f.spend(itemCost + min(len(textOf(a)), len(textOf(b)))/bytesPerUnit)
	if ka, kb := typeOf(a), typeOf(b); ka != kb && (ka|kb)&^typeNumber != 0 {
		return 0, false
	}
	ordered, ok := a.(traits.Comparer)
	if !ok {
		return 0, false
	}
	order, ok := ordered.Compare(b).(types.Int)
	return int(order), ok
}

// newMap returns a map, or a failure for an invalid key. The caller has charged for the entries. The last of equal keys
// wins.
func (f *frame) newMap(entries []entry) ref.Val {
	f.hold(containerBytes + len(entries)*itemBytes)
	f.spend(2*itemCost + sortCost(len(entries)))
	for i, e := range entries {
		k := typeOf(e.key)
		if n, ok := wholeNumber(e.key); ok && k == typeDouble {
			entries[i].key = n
		} else if k&keyTypes&^typeDouble == 0 {
			return f.errorf("a map's key must be a string, an int or a bool, not %s", k)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return f.compareKeys(a.key, b.key) })
	slices.Reverse(entries)
	entries = slices.CompactFunc(entries, func(a, b entry) bool { return f.compareKeys(a.key, b.key) == 0 })
	slices.Reverse(entries)
	return &mapVal{entries: entries}
}

// merge returns the entries of two maps, where b's win. If deep, two maps under the same key are merged in turn.
func (f *frame) merge(a, b *mapVal, deep bool, level int) ref.Val {
	if level > limit.Depth {
		abortOn(limit.ErrTooDeep)
	}
	f.spend(3 * callCost)
	left := mapVal{entries: f.pushEntries(nil, a)}
	entries := f.pushEntries(left.entries, b)
	for i := left.len(); deep && i < len(entries); i++ {
		if y, ok := unwrap(entries[i].value).(*mapVal); ok {
			if x, ok := unwrap(left.find(f, entries[i].key)).(*mapVal); ok {
				entries[i].value = f.merge(x, y, true, level+1)
			}
		}
	}
	return f.newMap(entries)
}

func mergeMaps(deep bool) implementation {
	return func(f *frame, args []ref.Val) ref.Val {
		a, _ := args[0].(*mapVal)
		b, _ := args[1].(*mapVal)
		return f.merge(a, b, deep, 0)
	}
}

// sortCost is for the moves of a stable sort. Its comparisons are charged as they are made.
func sortCost(n int) int {
	levels := bits.Len(uint(n))
	return 2 * n * levels * levels
}

// equal is CEL's ==. It charges for each member, as containers can share members and be far larger than their memory.
func (f *frame) equal(a, b ref.Val) bool {
	f.spend(itemCost + len(textOf(a))/bytesPerUnit)
	switch x := a.(type) {
	case *listVal:
		y, ok := b.(*listVal)
		return ok && x.len() == y.len() && f.indexFunc(x.len(), func(i int) bool { return !f.equal(x.at(f, i), y.at(f, i)) }) < 0
	case *mapVal:
		y, ok := b.(*mapVal)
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
	case parsedVal:
		return typeOf(a) == typeOf(b) && f.toCELGo(a).Equal(f.toCELGo(b)) == types.True
	case kube.IP, kube.CIDR:
		return a == b
	}
	f.textMismatch = f.textMismatch || f.strict && (f.isTextOf(a, b) || f.isTextOf(b, a))
	return a.Equal(b) == types.True
}

// isTextOf reports whether a is the text of b, which is a boolean or a number.
func (f *frame) isTextOf(a, b ref.Val) bool {
	const longestNumber = 40
	text, isText := a.(types.String)
	if !isText || typeOf(b)&(typeBool|typeNumber) == 0 || len(text) > longestNumber {
		return false
	}
	if flag, ok := b.(types.Bool); ok {
		return strings.EqualFold(string(text), strconv.FormatBool(bool(flag)))
	}
	f.spend(callCost)
	guardDouble(f, []ref.Val{a})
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

func (f *frame) indexOf(l *listVal, item ref.Val) int {
	return f.indexFunc(l.len(), func(i int) bool { return f.equal(item, l.at(f, i)) })
}

// opaque completes ref.Val for this package's own types, which cel-go's functions only ever pass along.
type opaque struct{}

func (opaque) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("cannot convert the value to %v", to)
}
func (opaque) ConvertToType(ref.Type) ref.Val { return types.NoSuchOverloadErr() }
func (opaque) Equal(ref.Val) ref.Val          { return types.NoSuchOverloadErr() }
func (opaque) Value() any                     { return nil }
