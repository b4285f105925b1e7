package fleet

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// changes are objects that differ from those of the state. One that is deleted is nil.
type changes map[Key]*unstructured.Unstructured

// An overlay is the state as steps find it: with the files' objects applied, and with what reconciles have done. A kind
// is looked at only when a step asks for it, because the paths may have all sorts.
type overlay struct {
	state.State

	fleet *Fleet
	files []*manifest.Document
	// composed is what the reconciles of XRs change.
	composed changes
	byKind   once.Map[string, changes]
	lists    once.Map[listKey, []*state.Item]
}

type listKey struct {
	schema.GroupVersionKind

	namespace string
}

func newOverlay(f *Fleet, files []*manifest.Document, composed changes) *overlay {
	return &overlay{State: f.start.State, fleet: f, files: files, composed: composed}
}

// changes returns those of the kinds that have a name.
func (o *overlay) changes(ctx context.Context, kind string) (changes, error) {
	return o.byKind.Get(kind, func() (changes, error) {
		all := changes{}
		if older := o.fleet.older; older != nil {
			for _, key := range filter(older.others, func(key Key) bool { return key.Kind == kind }) {
				all[key] = nil
			}
		}
		sources := map[Key]*manifest.Document{}
		for _, d := range filter(o.files, func(d *manifest.Document) bool { return d.Kind() == kind }) {
			file, err := o.fleet.object(d)
			if err != nil {
				return nil, err
			}
			key := keyOf(file)
			if other := sources[key]; other != nil && !reflect.DeepEqual(other.Value, d.Value) {
				return nil, twice(d, other)
			}
			live, err := o.fleet.start.Get(ctx, o.State, key.WithVersion(""), key.Namespace, key.Name)
			if GapOf(err) == nil && !isAbsence(err) {
				return nil, err
			}
			if sources[key], all[key] = d, o.fleet.merge(live, file); reflect.DeepEqual(all[key], live) {
				delete(all, key)
			}
		}
		for key, u := range o.composed {
			// What the simulation makes in place of an object that the state lacks is not what the cluster has.
			if key.Kind == kind && o.fleet.missing(ctx, key) == nil {
				all[key] = u
			}
		}
		return all, nil
	})
}

// missing returns the gap for an object that exists although the starting state lacks it, or nil.
func (f *Fleet) missing(ctx context.Context, key Key) error {
	if len(f.start.State.Missing(key.GroupKind)) > 0 {
		_, err := f.start.State.Get(ctx, key.WithVersion(""), key.Namespace, key.Name)
		if gap := GapOf(err); gap != nil && gap.Reason == state.Exists {
			return gap
		}
	}
	return nil
}

// anyChanged reports whether an object of one of the kinds differs from the state's, or cannot be read.
func (o *overlay) anyChanged(ctx context.Context, kinds map[string]bool) bool {
	for kind := range kinds {
		if all, err := o.changes(ctx, kind); err != nil || len(all) > 0 {
			return true
		}
	}
	return false
}

func (o *overlay) Get(ctx context.Context, gvk schema.GroupVersionKind, namespace, name string) (*state.Item, error) {
	all, err := o.changes(ctx, gvk.Kind)
	u, ok := all[Key{gvk.GroupKind(), namespace, name}]
	switch {
	case err != nil || ok && u == nil:
		return nil, err
	case ok:
		return state.NewItem(u), nil
	}
	return o.State.Get(ctx, gvk, namespace, name)
}

func (o *overlay) List(ctx context.Context, gvk schema.GroupVersionKind, namespace string) ([]*state.Item, error) {
	return o.lists.Get(listKey{gvk, namespace}, func() ([]*state.Item, error) {
		all, err := o.changes(ctx, gvk.Kind)
		if err != nil {
			return nil, err
		}
		items, err := o.State.List(ctx, gvk, namespace)
		for _, ref := range o.Missing(gvk.GroupKind()) {
			if err != nil {
				break
			}
			if key := (Key{gvk.GroupKind(), ref.Namespace, ref.Name}); all[key] == nil && (namespace == "" || ref.Namespace == "" || ref.Namespace == namespace) {
				err = o.fleet.missing(ctx, key)
			}
		}
		if len(all) == 0 || err != nil && !errors.Is(err, state.ErrNotServed) {
			return items, err
		}
		items = filter(items, func(item *state.Item) bool {
			_, changed := all[Key{gvk.GroupKind(), item.Namespace, item.Name}]
			return !changed
		})
		for _, key := range slices.SortedFunc(maps.Keys(all), Key.compare) {
			if all[key] != nil && key.Group == gvk.Group && (namespace == "" || key.Namespace == "" || key.Namespace == namespace) {
				items = append(items, state.NewItem(all[key]))
			}
		}
		return items, nil
	})
}
