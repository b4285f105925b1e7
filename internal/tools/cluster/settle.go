package cluster

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
)

// Changes are what reconciles did. Composed resources go by their names in the Composition, sorted.
type Changes struct {
	// A resource that was replaced is created, and also deleted or orphaned: it remains, but is no longer the XR's.
	Created, Updated, Deleted, Orphaned []string
	// XR says that the XR itself changed, or a connection Secret that Crossplane writes.
	XR bool
}

// None reports whether nothing changed.
func (ch Changes) None() bool {
	return !ch.XR && len(ch.Created)+len(ch.Updated)+len(ch.Deleted)+len(ch.Orphaned) == 0
}

// Settle reconciles an XR, then each nested one, and stores the outcomes, until that changes nothing or has been done
// limit times. It returns the last round's changes, or its Failure. A fatal result stores only the XR's conditions, and
// ends Settle unless it is a nested XR's.
//
// It calls after with each round's result, a failed one too. That may act as a provider, and its error ends Settle.
func (c *Cluster) Settle(ctx context.Context, xr *XR, limit int, after func(*Result) error) (changes Changes, err error) {
	for range limit {
		before, result := c.AllResources(xr), c.Reconcile(ctx, xr)
		result.stopped = c.descend(ctx, xr, result, result, 0)
		if err := after(result); err != nil {
			return Changes{}, err
		}
		if err = result.Failure(); result.Err != nil || result.stopped != nil {
			return Changes{}, err
		}
		changes = c.Diff(before, c.AllResources(xr))
		changes.XR = !reflect.DeepEqual(result.Input.Object, xr.Object) || slices.ContainsFunc(result.All(), func(r *Result) bool { return r.Published })
		if changes.None() {
			break
		}
	}
	return changes, err
}

// Diff compares an XR's resources at an earlier time with those that it has now.
func (c *Cluster) Diff(before, after Resources) (changes Changes) {
	for _, name := range slices.Sorted(maps.Keys(after)) {
		switch was, is := before[name], after[name]; {
		case was == nil || was.GetUID() != is.GetUID():
			changes.Created = append(changes.Created, name)
		case was != is && !reflect.DeepEqual(apiserver.WithoutManagedFields(was), apiserver.WithoutManagedFields(is)):
			changes.Updated = append(changes.Updated, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		same := func(u *unstructured.Unstructured) bool { return u != nil && u.GetUID() == before[name].GetUID() }
		switch {
		case same(after[name]):
		case same(c.objects[keyOf(before[name])]):
			changes.Orphaned = append(changes.Orphaned, name)
		default:
			changes.Deleted = append(changes.Deleted, name)
		}
	}
	return changes
}
