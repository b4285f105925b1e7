package expr

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// asList and asInt return an argument whose type dispatch has checked.
func asList(arg ref.Val) *listVal { l, _ := arg.(*listVal); return l }
func asInt(arg ref.Val) int       { n, _ := arg.(types.Int); return int(n) }

func size(f *frame, args []ref.Val) ref.Val {
	if text, ok := args[0].(types.String); ok {
		f.spend(2 * len(text))
		return text.Size()
	}
	return types.Int(length(args[0]) + len(textOf(args[0])))
}

func firstItem(f *frame, args []ref.Val) ref.Val { return f.optionalItem(asList(args[0]), 0) }
func lastItem(f *frame, args []ref.Val) ref.Val {
	return f.optionalItem(asList(args[0]), length(args[0])-1)
}

func (f *frame) optionalItem(l *listVal, i int) ref.Val {
	if l.len() == 0 {
		return types.OptionalNone
	}
	return types.OptionalOf(l.at(f, i))
}

func slice(f *frame, args []ref.Val) ref.Val {
	l, from, to := asList(args[0]), asInt(args[1]), asInt(args[2])
	if from < 0 || from > to || to > l.len() {
		return f.errorf("cannot slice(%d, %d) a list of %d items", from, to, l.len())
	}
	return f.newList(f.generate(to-from, func(i int) ref.Val { return l.at(f, from+i) }))
}

func flatten(f *frame, args []ref.Val) ref.Val {
	levels := 1
	if len(args) == 2 {
		if levels = asInt(args[1]); levels < 0 {
			return f.errorf("cannot flatten a negative number of levels")
		}
	}
	return f.newList(f.appendFlat(nil, asList(args[0]), levels))
}

func (f *frame) appendFlat(items []ref.Val, l *listVal, levels int) []ref.Val {
	for _, item := range f.itemsOf(l) {
		if inner, ok := item.(*listVal); ok && levels > 0 {
			items = f.appendFlat(items, inner, levels-1)
		} else {
			items = f.push(items, item)
		}
	}
	return items
}

func sort(f *frame, args []ref.Val) ref.Val {
	items := f.itemsOf(asList(args[0]))
	f.reserveItems(0, len(items))
	pairs := make([]entry, len(items))
	for i, item := range items {
		pairs[i] = entry{item, item}
	}
	return f.sortByValue(pairs)
}

// sortByValue returns the keys in the order of their values. Equal ones stay as they were.
func (f *frame) sortByValue(pairs []entry) ref.Val {
	for _, pair := range pairs {
		if _, ok := f.compare(pairs[0].value, pair.value); !ok {
			return f.cannotOrder(pairs[0].value, pair.value)
		}
	}
	f.spend(sortCost(len(pairs)))
	slices.SortStableFunc(pairs, func(a, b entry) int { return f.compareKeys(a.value, b.value) })
	return f.newList(f.generate(len(pairs), func(i int) ref.Val { return pairs[i].key }))
}

func (f *frame) cannotOrder(a, b ref.Val) ref.Val {
	return f.errorf("cannot order %s and %s", typeOf(a), typeOf(b))
}

// A set finds scalars by hash, where cel-go would compare each with all others. The rest are in a list.
type set struct {
	scalars map[ref.Val]bool
	others  listVal
}

// hashKey returns a key that is the same for equal scalars, or nil.
func (f *frame) hashKey(v ref.Val) ref.Val {
	f.spend(3*itemCost + len(textOf(v))/bytesPerUnit)
	if n, ok := wholeNumber(v); ok {
		return n
	}
	if typeOf(v)&(keyTypes|typeNull) != 0 {
		return v
	}
	return nil
}

func (s *set) has(f *frame, v ref.Val) bool {
	if key := f.hashKey(v); key != nil {
		return s.scalars[key]
	}
	return f.indexOf(&s.others, v) >= 0
}

func (s *set) add(f *frame, v ref.Val) {
	f.hold(itemBytes)
	if key := f.hashKey(v); key != nil {
		s.scalars[key] = true
	} else {
		s.others.items = append(s.others.items, v)
	}
}

func distinct(f *frame, args []ref.Val) ref.Val {
	seen := set{scalars: map[ref.Val]bool{}}
	var items []ref.Val
	for _, item := range f.itemsOf(asList(args[0])) {
		if !seen.has(f, item) {
			seen.add(f, item)
			items = f.push(items, item)
		}
	}
	return f.newList(items)
}

// anyItem reports whether some item of b is in a, or, if in is false, is not in a.
func (f *frame) anyItem(b, a ref.Val, in bool) types.Bool {
	f.spend(callCost)
	s := set{scalars: map[ref.Val]bool{}}
	for _, item := range f.itemsOf(asList(a)) {
		s.add(f, item)
	}
	return f.indexFunc(length(b), func(i int) bool { return s.has(f, asList(b).at(f, i)) == in }) >= 0
}

func setContains(f *frame, args []ref.Val) ref.Val   { return !f.anyItem(args[1], args[0], false) }
func setIntersects(f *frame, args []ref.Val) ref.Val { return f.anyItem(args[1], args[0], true) }

func setEquivalent(f *frame, args []ref.Val) ref.Val {
	return !f.anyItem(args[1], args[0], false) && !f.anyItem(args[0], args[1], false)
}
