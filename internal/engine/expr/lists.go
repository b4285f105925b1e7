package expr

import (
	"slices"
	"unicode/utf8"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// asList and asInt return an argument whose kind dispatch has checked.
func asList(arg ref.Val) *list { l, _ := arg.(*list); return l }
func asInt(arg ref.Val) int    { n, _ := arg.(types.Int); return int(n) }

func size(f *frame, args []ref.Val) ref.Val {
	switch v := args[0].(type) {
	case *list:
		return types.Int(v.len())
	case *dict:
		return types.Int(v.len())
	case types.String:
		f.spend(2 * len(v))
		return types.Int(utf8.RuneCountInString(string(v)))
	}
	return types.Int(len(textOf(args[0])))
}

// end implements first and last.
func end(last bool) implementation {
	return func(f *frame, args []ref.Val) ref.Val {
		switch l := asList(args[0]); {
		case l.len() == 0:
			return types.OptionalNone
		case last:
			return types.OptionalOf(l.at(f, l.len()-1))
		default:
			return types.OptionalOf(l.at(f, 0))
		}
	}
}

// generate makes a list of a known length.
func (f *frame) generate(length int, item func(int) ref.Val) *list {
	f.reserveItems(0, length)
	items := make([]ref.Val, length)
	for i := range items {
		items[i] = item(i)
	}
	return f.newList(items)
}

func slice(f *frame, args []ref.Val) ref.Val {
	l, from, to := asList(args[0]), asInt(args[1]), asInt(args[2])
	if from < 0 || from > to || to > l.len() {
		return f.errorf("cannot slice(%d, %d) a list of %d items", from, to, l.len())
	}
	return f.generate(to-from, func(i int) ref.Val { return l.at(f, from+i) })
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

func (f *frame) appendFlat(items []ref.Val, l *list, levels int) []ref.Val {
	for _, item := range f.itemsOf(l) {
		if inner, ok := item.(*list); ok && levels > 0 {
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
			return f.errorf("cannot order %s and %s", kindOf(pairs[0].value), kindOf(pair.value))
		}
	}
	f.spend(sortCost(len(pairs)))
	slices.SortStableFunc(pairs, func(a, b entry) int { return f.compareKeys(a.value, b.value) })
	return f.generate(len(pairs), func(i int) ref.Val { return pairs[i].key })
}

// A set finds scalars by hash, and anything else by comparing it with all its like.
type set struct {
	scalars map[ref.Val]struct{}
	others  []ref.Val
}

// hashable returns a key that is the same for equal scalars, or nil.
func (f *frame) hashable(v ref.Val) ref.Val {
	f.spend(3*itemCost + len(textOf(v))/bytesPerUnit)
	if n, ok := whole(v); ok {
		return n
	}
	if kindOf(v)&(keyKinds|kindNull) != 0 {
		return v
	}
	return nil
}

func (s *set) has(f *frame, v ref.Val) bool {
	if key := f.hashable(v); key != nil {
		_, ok := s.scalars[key]
		return ok
	}
	return !f.every(len(s.others), func(i int) bool { return !f.equal(v, s.others[i]) })
}

func (s *set) add(f *frame, v ref.Val) {
	f.hold(itemBytes)
	if key := f.hashable(v); key != nil {
		s.scalars[key] = struct{}{}
	} else {
		s.others = append(s.others, v)
	}
}

func newSet() *set { return &set{scalars: map[ref.Val]struct{}{}} }

func distinct(f *frame, args []ref.Val) ref.Val {
	seen := newSet()
	var items []ref.Val
	for _, item := range f.itemsOf(asList(args[0])) {
		if !seen.has(f, item) {
			seen.add(f, item)
			items = f.push(items, item)
		}
	}
	return f.newList(items)
}

// allAre reports whether each item of b is in a, or if in is false, whether none is.
func (f *frame) allAre(in bool, a, b ref.Val) bool {
	f.spend(callCost)
	s, items := newSet(), asList(b)
	for _, item := range f.itemsOf(asList(a)) {
		s.add(f, item)
	}
	return f.every(items.len(), func(i int) bool { return s.has(f, items.at(f, i)) == in })
}

func containsAll(f *frame, args []ref.Val) ref.Val {
	return types.Bool(f.allAre(true, args[0], args[1]))
}

func equivalent(f *frame, args []ref.Val) ref.Val {
	return types.Bool(f.allAre(true, args[0], args[1]) && f.allAre(true, args[1], args[0]))
}

func intersects(f *frame, args []ref.Val) ref.Val {
	return types.Bool(!f.allAre(false, args[0], args[1]))
}
