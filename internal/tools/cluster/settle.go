package cluster

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Changes are what reconciles did. Composed resources go by their names in the Composition, sorted.
type Changes struct {
	// A resource that was replaced is both deleted and created.
	Created, Updated, Deleted []string
	// XR says that the XR itself changed.
	XR bool
}

// None reports whether nothing changed.
func (ch Changes) None() bool { return !ch.XR && len(ch.Created)+len(ch.Updated)+len(ch.Deleted) == 0 }

// Settle reconciles an XR and stores the outcome, until that changes nothing or limit reconciles have run. It returns
// the last one's changes. A reconcile that fails stores nothing, and ends it with that error.
//
// It calls after with each result, a failed one too. That may act as a provider, and its error ends Settle.
func (c *Cluster) Settle(ctx context.Context, xr *XR, limit int, after func(*Result) error) (changes Changes, err error) {
	for range limit {
		before, result := c.Resources(xr), c.Reconcile(ctx, xr)
		if err = result.Err; err == nil {
			err = c.apply(xr, result)
		}
		if err := cmp.Or(after(result), err); err != nil {
			return Changes{}, err
		}
		changes = Diff(before, c.Resources(xr))
		if changes.XR = !reflect.DeepEqual(result.Input.Object, xr.Object); changes.None() {
			break
		}
	}
	return changes, nil
}

// Diff compares an XR's resources at two times.
func Diff(before, after Resources) (changes Changes) {
	for _, name := range slices.Sorted(maps.Keys(after)) {
		switch was, is := before[name], after[name]; {
		case was == nil || was.GetUID() != is.GetUID():
			changes.Created = append(changes.Created, name)
		case was != is && !reflect.DeepEqual(withoutManagedFields(was), withoutManagedFields(is)):
			changes.Updated = append(changes.Updated, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if is := after[name]; is == nil || is.GetUID() != before[name].GetUID() {
			changes.Deleted = append(changes.Deleted, name)
		}
	}
	return changes
}

func withoutManagedFields(u *unstructured.Unstructured) map[string]any {
	object := maps.Clone(u.Object)
	metadata, _ := object["metadata"].(map[string]any)
	object["metadata"] = maps.Clone(metadata)
	unstructured.RemoveNestedField(object, "metadata", "managedFields")
	return object
}
