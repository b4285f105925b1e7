package compose

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// loops is what the forEach entries so far have to tell.
type loops struct {
	// items is the variable, and marks has the names in it that are not known.
	items value.Value
	marks expr.Marks
	// unknown says, by name, why a loop's items are not known.
	unknown map[string]*unknown
	// placeholders stand for the items of those loops that have none yet.
	placeholders []*resource
}

// An item is one item of a forEach.
type item struct {
	key, value, index value.Value
	// marks has the parts that are not known, for an item that is known only by its resource.
	marks *expr.Marks
	// each is the variable, once it has been asked for.
	each value.Value
}

func (it *item) variable() value.Value {
	if !it.each.Exists() {
		fields := []value.Member{{Key: "index", Value: it.index}, {Key: "key", Value: it.key}, {Key: "value", Value: it.value}}
		it.each = value.NewObject(slices.DeleteFunc(fields, func(m value.Member) bool { return !m.Value.Exists() })...)
	}
	return it.each
}

// runLoop runs an entry that has a forEach.
func (s scope) runLoop() error {
	e := s.entry
	s.at = s.siteAt(e.Place)
	items, why, err := s.items()
	if err != nil {
		return err
	}
	if why != nil {
		return s.keepItems(why)
	}
	first := len(s.resources.wanted)
	for i := range items {
		s.item = &items[i]
		if err := s.compose(s.resources.named(e.Name + "-" + s.item.key.Str())); err != nil {
			return err
		}
	}
	if err := s.publishItems(s.resources.wanted[first:]); err != nil {
		return err
	}
	return s.readRetainedItems()
}

// items returns the loop's items, or else why they are not known.
func (s scope) items() ([]item, *unknown, error) {
	loop := s.entry.ForEach
	collection, absent, err := s.eval(loop.In)
	switch {
	case err != nil:
		return nil, nil, err
	case absent.unknown != nil:
		return nil, absent.unknown, nil
	case collection.IsNil():
		return nil, s.unknownBecause(loop.In.Place, quote(loop.In)+" gives no value; for no items, give an empty list"), nil
	case !collection.IsContainer():
		return nil, nil, s.fail(loop.In.Place, fmt.Errorf("must give a list or a map, not %s", collection.Kind()))
	case collection.Len() > limit.Items:
		return nil, nil, s.fail(loop.In.Place, limit.Errorf("a forEach may have %d items, and this has %d", limit.Items, collection.Len()))
	}
	collection = collection.Freeze()
	items, seen := make([]item, collection.Len()), make(map[string]int, collection.Len())
	for i, m := range collection.Members() {
		it := &items[i]
		*it = item{key: defaultKey(collection, m), value: m.Value, index: value.NewInt(int64(i))}
		if loop.Key != nil {
			s.item = &item{key: it.key, value: it.value, index: it.index}
			key, absent, err := s.eval(loop.Key)
			if err != nil || absent.unknown != nil {
				return nil, absent.unknown, err
			}
			it.key = asKey(key)
		}
		if err := s.checkKey(it.key, i, seen); err != nil {
			return nil, nil, err
		}
	}
	return items, nil, nil
}

// checkKey fails unless a key can name a resource and is new. Seen has the positions of the keys so far.
func (s scope) checkKey(key value.Value, i int, seen map[string]int) error {
	earlier, repeated := seen[key.Str()]
	seen[key.Str()] = i
	err := key.Check(0)
	switch {
	case key.Str() == "":
		err = fmt.Errorf("item %d has no key; give it a name field, or give forEach a key expression that identifies it", i)
	case len(key.Str()) > limit.KeyBytes:
		err = limit.Errorf("a key may have %d bytes, and that of item %d has more", limit.KeyBytes, i)
	case err != nil:
		err = fmt.Errorf("cannot use the key of item %d: %w", i, err)
	case !repeated:
		return nil
	case s.secrets().hasSecretKeys(s.entry.Name):
		err = fmt.Errorf("items %d and %d have the same key", earlier, i)
	default:
		err = fmt.Errorf("items %d and %d have the same key, %s", earlier, i, key)
	}
	return s.fail(s.entry.Place.Field("forEach"), err)
}

// defaultKey is never the index, as reordering a list must not replace resources.
func defaultKey(collection value.Value, m value.Member) value.Value {
	switch {
	case collection.Kind() == value.Object:
		return value.NewString(m.Key)
	case m.Value.Kind() == value.Object:
		return asKey(m.Value.Field("name"))
	}
	return asKey(m.Value)
}

func asKey(v value.Value) value.Value {
	if v.IsNil() || v.IsContainer() {
		return value.Value{}
	}
	return value.NewString(v.Text())
}

// checkItemName fails if a loop with a base would make an item under a name that another entry uses.
func (s scope) checkItemName() error {
	if s.entry.ForEach == nil {
		return nil
	}
	other := s.res.maker
	if other != nil && other.ForEach != nil && (s.doubt != nil || !s.res.certain) {
		other = nil // One of the two may not want it.
	}
	if plain := s.plainMaker(s.res.Name); plain != nil {
		other = plain
	}
	if other == nil {
		return nil
	}
	return s.fail(s.entry.Place.Field("forEach"), errors.New("the item's resource has the same name as that of "+other.Place.Named(other.Name)))
}

// plainMaker returns an entry with a base and no forEach that has a name, or nil.
func (r *run) plainMaker(name string) *program.Entry {
	for _, e := range r.program.Named(name) {
		if r.charge(segmentCost); e.Base.Exists() && e.ForEach == nil {
			return e
		}
	}
	return nil
}

// publishItems makes a loop's observed resources known to later expressions, if all of them exist.
func (s scope) publishItems(uses []use) error {
	name := s.entry.Name
	uses = slices.Clone(uses)
	if len(s.program.Named(name)) > 1 { // Loops with one name share their items.
		if err := s.begin(s.entry.Place, (lookCost+len(name))*len(s.resources.wanted)); err != nil {
			return err
		}
		uses = slices.DeleteFunc(slices.Clone(s.resources.wanted), func(u use) bool { return u.entry.Name != name || u.entry.ForEach == nil })
	}
	if s.loops.unknown[name] != nil || slices.ContainsFunc(uses, func(u use) bool { return !u.res.exists() || u.res.mayBeRetained() }) {
		s.markItems()
		return nil
	}
	slices.SortFunc(uses, func(a, b use) int { return strings.Compare(a.res.Name, b.res.Name) })
	uses = slices.CompactFunc(uses, func(a, b use) bool { return a.res == b.res })
	observed := make([]value.Value, len(uses))
	for i, u := range uses {
		observed[i] = u.res.observed
	}
	return s.arena.Set(&s.loops.items, value.Fields(name), value.NewList(observed...))
}

// markItems makes the loop's name unknown in the variable items.
func (s scope) markItems() {
	name := s.entry.Name
	why := s.unknownBecause(s.entry.Place, "not all items exist yet")
	if cause := s.loops.unknown[name]; cause != nil {
		why.cause, why.marked = cause.root(), cause.marked
	}
	why.waitsFor, why.ordinary = []awaited{{Name: name, IsLoop: true}}, true
	s.loops.marks.Put(value.Fields(name), why)
}

// keepItems keeps the loop's items that exist, as it is not known which are wanted.
func (s scope) keepItems(why *unknown) error {
	e := s.entry
	if s.loops.unknown == nil {
		s.loops.unknown = map[string]*unknown{}
	}
	s.loops.unknown[e.Name] = why
	s.markItems()
	s.markNotReady()
	existing, err := s.existingItems()
	if err != nil {
		return err
	}
	existing = slices.DeleteFunc(existing, func(res *resource) bool {
		if e.Base.Exists() {
			return res.maker != nil && res.certain
		}
		return !res.isDesired()
	})
	s.doubt = why
	if !e.Base.Exists() {
		s.holdBackPossibleItems(why)
	}
	if len(existing) == 0 {
		s.wait(e.Place.Field("forEach"), "the items are held back", why)
		s.item = &item{marks: marksOfItem(why, "index", "key", "value")}
		return s.workWithout(why)
	}
	s.warnOf(CodeUnknown, e.Place.Field("forEach"), "the items are not known, so those that exist are kept as they are", why)
	m, marks := keepingItem, marksOfItem(why, "index", "value")
	if len(existing) > 1 {
		m = keepingItems
	}
	for _, res := range existing {
		s.res, s.item = res, s.itemOf(res, marks)
		if err = s.begin(e.Place, resourceCost); err != nil {
			return err
		}
		if e.Base.Exists() {
			err = s.keepInDoubt(m)
		} else {
			err = s.work()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holdBackPossibleItems holds back the new resources that a loop with no base may be going to patch.
func (s scope) holdBackPossibleItems(why *unknown) {
	for _, s.res = range s.resources.sorted(func(res *resource) bool {
		return res.isDesired() && !res.exists() && strings.HasPrefix(res.Name, s.entry.Name+"-") && !why.awaits(res)
	}) {
		s.holdBack(s.entry.Place, why)
	}
}

func marksOfItem(why *unknown, parts ...string) *expr.Marks {
	marks := new(expr.Marks)
	for _, part := range parts {
		marks.Put(value.Fields(part), why)
	}
	return marks
}

// existingItems returns the resources that the loop has made, going by their annotation.
func (s scope) existingItems() ([]*resource, error) {
	if err := s.begin(s.entry.Place, lookCost*len(s.resources.all)); err != nil {
		return nil, err
	}
	return s.resources.sorted(func(res *resource) bool { return res.annotation(ForEachAnnotation) == s.entry.Name && res.canBeKept() }), nil
}

// itemOf returns all that one of those resources tells of its item, which is the key.
func (s scope) itemOf(res *resource, marks *expr.Marks) *item {
	return &item{key: value.NewString(strings.TrimPrefix(res.Name, s.entry.Name+"-")), marks: marks}
}

// unknownLoopOf returns a loop whose items are not known, and that could have made a name, or nil.
func (r *run) unknownLoopOf(name string) *program.Entry {
	for i := 1; i < len(name)-1; i++ {
		if name[i] == '-' && r.loops.unknown[name[:i]] != nil && r.loopNamed(name[:i]) != nil {
			return r.loopNamed(name[:i])
		}
	}
	return nil
}

// loopNamed returns an entry with a base and a forEach that has a name, or nil.
func (r *run) loopNamed(name string) *program.Entry {
	for _, e := range r.program.Named(name) {
		if r.charge(segmentCost); e.Base.Exists() && e.ForEach != nil {
			return e
		}
	}
	return nil
}
