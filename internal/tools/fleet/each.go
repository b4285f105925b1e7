package fleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Progress is told how many outermost XRs are done, by one goroutine at a time. It may be nil.
type Progress func(done, total int)

// Each opens each root, on all cores, and returns what visit makes of them, in order. It fails only if ctx ends.
func Each[T any](ctx context.Context, f *Fleet, roots []Root, progress Progress, visit func(*Tree) T) ([]T, error) {
	const waiting = 16 // Calls to a cluster or a function mostly wait.

	var (
		group errgroup.Group
		mu    sync.Mutex
		done  int
	)
	if group.SetLimit(runtime.GOMAXPROCS(0)); f.Live || len(f.Functions.Addresses) > 0 {
		group.SetLimit(max(runtime.GOMAXPROCS(0), waiting))
	}
	results := make([]T, len(roots))
	for i := 0; i < len(roots) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			results[i] = visit(f.Open(ctx, roots[i]))
			mu.Lock()
			defer mu.Unlock()
			if done++; progress != nil {
				progress(done, len(roots))
			}
			return nil
		})
	}
	_ = group.Wait() // None fails.
	return results, ctx.Err()
}

// maxPasses bounds a chain of XRs, each of which requires what the one before composes.
const maxPasses = 8

type outcome[T any] struct {
	result T
	// requires has the kinds that the tree's steps ask for, and changes what it does to those that any step asks for.
	requires map[string]bool
	changes  changes
	// contested has the objects of other XRs that the tree composes, and released those of its own that it gives up.
	contested map[Key]bool
	released  map[Key]release
}

// Settle settles each tree that the files affect, and returns what visit makes of them, in order. Where one changes what
// another requires, or releases what another composes, that is settled again from the start, so visit may see a tree more
// than once.
func Settle[T any](ctx context.Context, f *Fleet, progress Progress, visit func(*Tree) T) ([]T, error) {
	return settle(ctx, f, false, progress, visit)
}

func settle[T any](ctx context.Context, f *Fleet, ready bool, progress Progress, visit func(*Tree) T) ([]T, error) {
	outcomes := map[Key]outcome[T]{}
	var changed []string
	var freed bool
	for range maxPasses {
		roots, err := f.Roots(ctx)
		if err != nil {
			return nil, err
		}
		due := filter(roots, func(root Root) bool {
			o, done := outcomes[root.Key]
			return !done || freed && len(o.contested) > 0 || slices.ContainsFunc(changed, func(kind string) bool { return o.requires[kind] })
		})
		fresh, err := Each(ctx, f, due, progress, func(t *Tree) outcome[T] {
			t.Settle(ctx, ready)
			result, released := visit(t), t.released()
			return outcome[T]{result, t.requires(ctx), t.changes(released), t.contested, released}
		})
		if err != nil {
			return nil, err
		}
		for i, root := range due {
			outcomes[root.Key] = fresh[i]
		}
		composed, results := changes{}, make([]T, len(roots))
		for i, root := range roots {
			results[i] = outcomes[root.Key].result
			maps.Copy(composed, outcomes[root.Key].changes)
		}
		released := contestedReleases(roots, outcomes)
		freed, f.released = len(released)+len(f.released) > 0 && !reflect.DeepEqual(f.released, released), released
		if changed = changedKinds(f.required.composed, composed); len(changed) == 0 && !freed {
			return results, nil
		}
		f.required = newOverlay(f, f.required.files, composed)
		f.start.Required = f.required
	}
	return nil, fmt.Errorf("XRs that depend on other XRs' resources are still changing %s after %d passes", cmp.Or(strings.Join(changed, ", "), "them"), maxPasses)
}

func changedKinds(was, is changes) (kinds []string) {
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is)) {
		a, inWas := was[key]
		if b, inIs := is[key]; inWas != inIs || !reflect.DeepEqual(a, b) {
			kinds = append(kinds, key.Kind)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(kinds)))
}

func (t *Tree) requires(ctx context.Context) map[string]bool {
	kinds := map[string]bool{}
	if len(t.Fleet.catalog.anyRequires()) == 0 {
		return kinds
	}
	for _, n := range t.Nodes {
		if source, err := t.Fleet.catalog.source(ctx, n.Object); err == nil {
			maps.Copy(kinds, t.Fleet.catalog.required(source))
		}
	}
	return kinds
}

// changes returns what the tree has done to objects of the kinds that any step asks for.
func (t *Tree) changes(released map[Key]release) changes {
	all, wanted := changes{}, t.Fleet.catalog.anyRequires()
	for key, r := range released {
		if wanted[key.Kind] && r.object == nil && r.gap == nil {
			all[key] = nil
		}
	}
	for _, n := range t.Nodes {
		if wanted[n.Object.GetKind()] && n.Deleted {
			all[keyOf(n.Object)] = nil
		} else if wanted[n.Object.GetKind()] && n.Err == nil && (n.Before == nil || Differs(n.Before, n.Object)) {
			all[keyOf(n.Object)] = n.Object
		}
		for name, u := range t.Cluster.Resources(n.XR) {
			if wanted[u.GetKind()] && u != n.Resources[name] && !t.Cluster.Follows(u) {
				all[keyOf(u)] = u
			}
		}
	}
	return all
}
