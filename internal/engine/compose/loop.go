package compose

import (
	"cmp"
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
	// undecided has those of them that have a base.
	undecided []*program.Entry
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
		if err := s.composeNamed(); err != nil {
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
	loop, list := s.entry.ForEach, scope.members
	if loop.Matrix != nil {
		list = scope.combinations
	}
	items, why, err := list(s)
	seen := make(map[string]int, len(items))
	for i := 0; i < len(items) && why == nil && err == nil; i++ {
		it := &items[i]
		if it.index = value.NewInt(int64(i)); loop.Key != nil {
			s.item = &item{key: it.key, value: it.value, index: it.index}
			key, absent, err := s.eval(loop.Key)
			if err != nil || absent.unknown != nil {
				return nil, absent.unknown, err
			}
			it.key = asKey(key)
		}
		err = s.checkKey(it.key, i, seen)
	}
	return items, why, err
}

// members returns an item for each member of the loop's list or map, or else why that is not known.
func (s scope) members() ([]item, *unknown, error) {
	in := s.entry.ForEach.In
	collection, absent, err := s.eval(in)
	switch {
	case err != nil:
		return nil, nil, err
	case absent.unknown != nil:
		return nil, absent.unknown, nil
	case collection.IsNil():
		return nil, s.unknownBecause(in.Place, quote(in)+" gives no value; for no items, give an empty list"), nil
	case !collection.IsContainer():
		return nil, nil, s.fail(in.Place, fmt.Errorf("must give a list or a map, not %s", collection.Kind()))
	case collection.Len() > limit.Items:
		return nil, nil, s.fail(in.Place, limit.Errorf("a forEach may have %d items, and this has %d", limit.Items, collection.Len()))
	}
	collection = collection.Freeze()
	items := make([]item, collection.Len())
	for i, m := range collection.Members() {
		items[i] = item{key: defaultKey(collection, m), value: m.Value}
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

// publishItems makes a loop's observed resources known to later expressions, if all of them exist.
func (s scope) publishItems(uses []use) error {
	name := s.entry.Name
	s.learned++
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
	slices.SortFunc(uses, func(a, b use) int {
		return cmp.Or(strings.Compare(a.item.key.Str(), b.item.key.Str()), strings.Compare(a.res.Name, b.res.Name))
	})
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

// keepItems keeps the loop's items that exist, because it is not known which are wanted.
func (s scope) keepItems(why *unknown) error {
	e := s.entry
	if s.loops.unknown == nil {
		s.loops.unknown = map[string]*unknown{}
	}
	s.loops.unknown[e.Name] = why
	s.learned++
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
	if e.Base.Exists() {
		s.loops.undecided = append(s.loops.undecided, e)
	} else {
		s.holdBackPossibleItems(why)
	}
	if len(existing) == 0 {
		s.wait(e.Place.Field("forEach"), "the items are held back", why)
		s.item, s.locals = &item{marks: marksOfItem(why, "index", "key", "value")}, s.newVars(e.Vars)
		return s.workWithout(why)
	}
	s.warnOf(CodeUnknown, e.Place.Field("forEach"), "the items are not known, so those that exist are kept as they are", why)
	m, marks := keepingItem, marksOfItem(why, "index", "value")
	if e.ResourceName != nil {
		marks.Put(value.Fields("key"), why)
	}
	if len(existing) > 1 {
		m = keepingItems
	}
	for _, res := range existing {
		s.res, s.item, s.locals = res, s.itemOf(res, marks), s.newVars(e.Vars)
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
		return res.isDesired() && !res.exists() && s.entry.CouldName(res.Name) && !why.awaits(res)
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

// itemOf returns all that one of those resources tells of its item, which is at most the key.
func (s scope) itemOf(res *resource, marks *expr.Marks) *item {
	if s.entry.ResourceName != nil {
		res.namedBy = s.entry
		s.noteSelected(res.Name)
		return &item{marks: marks}
	}
	return &item{key: value.NewString(strings.TrimPrefix(res.Name, s.entry.Name+"-")), marks: marks}
}

// unknownLoopOf returns a loop whose items are not known, and that could have made a name, or nil.
func (r *run) unknownLoopOf(name string) *program.Entry {
	for _, e := range r.loops.undecided {
		if r.charge(segmentCost); e.CouldName(name) {
			return e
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
