package compose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/limit"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// ForEachAnnotation holds the name of the entry whose item a resource is.
const ForEachAnnotation = "pt.fn.crossplane.io/for-each"

// An item is one turn of a forEach. What is not known of it is absent.
type item struct {
	key, value, index value.Value
	// each is the variable, once it has been asked for.
	each value.Value
}

// isKept reports whether the item is known only by its resource, which patches then leave as it is.
func (it *item) isKept() bool { return it != nil && !it.index.Exists() }

func (it *item) variable() value.Value {
	if !it.each.Exists() {
		fields := []value.Member{{Key: "index", Value: it.index}, {Key: "key", Value: it.key}, {Key: "value", Value: it.value}}
		it.each = value.NewObject(slices.DeleteFunc(fields, func(m value.Member) bool { return !m.Value.Exists() })...)
	}
	return it.each
}

// loop runs the current entry, which has a forEach.
func (r *run) loop() error {
	e, in := r.entry, r.entry.ForEach.In
	result, err := r.eval(in)
	switch {
	case err != nil:
		return err
	case result.Value.IsNil():
		return r.keepItems(cmp.Or(result.Unknown, "it gives no value; for no items, give an empty list"))
	case !result.Value.IsContainer():
		return r.fail(in.Place, fmt.Errorf("must give a list or a map, not %s", result.Value.Kind()))
	case result.Value.Len() > limit.Items:
		return r.fail(in.Place, limit.Errorf("a forEach may have %d items, and this has %d", limit.Items, result.Value.Len()))
	}
	items, err := r.itemsOf(result.Value.Freeze())
	if err != nil {
		return err
	}
	first := len(r.roster.turns)
	for i := range items {
		r.item = &items[i]
		if err := r.compose(r.roster.named(e.Name + "-" + r.item.key.Str())); err != nil {
			return err
		}
	}
	if err := r.publishItems(r.roster.turns[first:]); err != nil {
		return err
	}
	return r.readRetiredItems()
}

// itemsOf gives each member of a list or map its key.
func (r *run) itemsOf(collection value.Value) ([]item, error) {
	loop := r.entry.ForEach
	items, seen := make([]item, collection.Len()), make(map[string]int, collection.Len())
	for i, m := range collection.Members() {
		it := &items[i]
		*it = item{key: defaultKey(collection, m), value: m.Value, index: value.NewInt(int64(i))}
		if loop.Key != nil {
			r.item = &item{key: it.key, value: it.value, index: it.index}
			result, err := r.eval(loop.Key)
			if err == nil && result.Unknown != "" {
				err = r.fail(loop.Key.Place, fmt.Errorf("item %d has no key, as %s", i, result.Unknown))
			}
			if err != nil {
				return nil, err
			}
			it.key = asKey(result.Value)
		}
		key := it.key.Str()
		earlier, repeated := seen[key]
		switch err := it.key.Check(0); {
		case key == "":
			return nil, r.fail(r.entry.Place+".forEach", fmt.Errorf("item %d has no key; give it a name field, or give forEach a key expression that identifies it", i))
		case len(key) > limit.KeyBytes:
			return nil, r.fail(r.entry.Place+".forEach", limit.Errorf("a key may have %d bytes, and that of item %d has more", limit.KeyBytes, i))
		case err != nil:
			return nil, r.fail(r.entry.Place+".forEach", fmt.Errorf("cannot use the key of item %d: %w", i, err))
		case repeated:
			err := fmt.Errorf("items %d and %d have the same key, %s", earlier, i, it.key)
			return nil, r.fail(r.entry.Place+".forEach", concealIf(r.keysAreSecret(), err))
		}
		seen[key] = i
	}
	return items, nil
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

// claim fails if the current entry, which has a base, would make an item under a name that another entry uses.
func (r *run) claim() error {
	if r.entry.ForEach == nil {
		return nil
	}
	other := r.res.maker
	for _, e := range r.plan.Named(r.res.Name) {
		if e.Base.Exists() && e.ForEach == nil {
			other = e
		}
	}
	if other == nil {
		return nil
	}
	return r.fail(r.entry.Place+".forEach", errors.New("the item's resource has the same name as that of "+plan.Describe(other.Place, other.Name)))
}

// publishItems makes a loop's observed resources known to later expressions, if all of them exist.
func (r *run) publishItems(turns []turn) error {
	name := r.entry.Name
	path, known := value.Fields(name), true
	turns = slices.Clone(turns)
	if len(r.plan.Named(name)) > 1 { // Loops with one name share their items.
		if err := r.budget.Spend((lookCost + len(name)) * (len(r.roster.turns) + len(r.unknownLoops))); err != nil {
			return r.fail(r.entry.Place, err)
		}
		turns = slices.DeleteFunc(slices.Clone(r.roster.turns), func(t turn) bool { return t.entry.Name != name || t.entry.ForEach == nil })
		known = !slices.ContainsFunc(r.unknownLoops, func(e *plan.Entry) bool { return e.Name == name })
	}
	if !known || slices.ContainsFunc(turns, func(t turn) bool { return !t.res.exists() }) {
		r.arena.Delete(&r.globals.items, path)
		return nil
	}
	slices.SortFunc(turns, func(a, b turn) int { return strings.Compare(a.res.Name, b.res.Name) })
	turns = slices.CompactFunc(turns, func(a, b turn) bool { return a.res == b.res })
	observed := make([]value.Value, len(turns))
	for i, t := range turns {
		observed[i] = t.res.observed
	}
	return r.arena.Set(&r.globals.items, path, value.NewList(observed...))
}

// keepItems keeps the items that exist, as it is not known which are wanted.
func (r *run) keepItems(reason string) error {
	e := r.entry
	r.warn(e.ForEach.In.Place, "the items are not known, so those that exist are kept as they are: "+reason)
	r.markNotReady()
	r.unknownLoops = append(r.unknownLoops, e)
	r.arena.Delete(&r.globals.items, value.Fields(e.Name))
	r.wantsDetails = r.wantsDetails || len(e.Details) > 0
	existing, err := r.existingItems()
	if err != nil {
		return err
	}
	for _, res := range existing {
		r.res, r.item = res, r.itemOf(res)
		// Keeping replaces nothing that others have made, unless this entry is there to patch just that.
		if !res.isDesired() || !e.Base.Exists() {
			res.Object, res.entry, res.loop, res.asIs = res.observed, e, e, true
			r.applyLifecycle()
		}
		r.roster.turns = append(r.roster.turns, turn{e, res})
		if err := r.work(); err != nil {
			return err
		}
	}
	return nil
}

// existingItems returns the resources that the current loop has made, going by their annotation.
func (r *run) existingItems() ([]*resource, error) {
	if err := r.budget.Spend(lookCost * len(r.roster.all)); err != nil {
		return nil, r.fail(r.entry.Place, err)
	}
	return r.roster.sorted(func(res *resource) bool { return res.annotation(ForEachAnnotation) == r.entry.Name && !res.isLeaving() }), nil
}

// itemOf returns all that one of those resources tells of its item, which is the key.
func (r *run) itemOf(res *resource) *item {
	return &item{key: value.NewString(strings.TrimPrefix(res.Name, r.entry.Name+"-"))}
}
