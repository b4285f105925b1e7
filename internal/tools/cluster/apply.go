package cluster

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-patchwork/function-patchwork/internal/engine/managedfields"
)

// crossplaneManager applies composed resources. On a cluster its name ends in a hash.
const crossplaneManager = managedfields.ComposedManager + "test"

// apply stores those of a reconcile's writes that the API server would take.
func (c *Cluster) apply(xr *XR, r *Result) error {
	refused, resources := r.Refused(), c.Resources(xr)
	stored := r.XR
	if refused[""] {
		stored = stored.DeepCopy()
		if stored.Object["status"] = xr.Object.Object["status"]; stored.Object["status"] == nil {
			delete(stored.Object, "status")
		}
	}
	xr.Object, xr.Source = stored, nil
	c.Add(stored)

	for _, name := range r.Deleted {
		if u := resources[name]; u != nil {
			c.Delete(u)
			delete(resources, name)
		}
	}
	for _, desired := range r.Composed {
		if refused[desired.Name] {
			continue
		}
		u, err := c.applyComposed(xr, resources[desired.Name], desired.Resource)
		if err != nil {
			return fmt.Errorf("cannot apply resource %q: %w", desired.Name, err)
		}
		resources[desired.Name] = u
	}
	xr.refs = nil
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		xr.refs = append(xr.refs, keyOf(resources[name]))
	}
	return nil
}

// applyComposed creates or updates a composed resource. An existing one of another kind is replaced.
func (c *Cluster) applyComposed(xr *XR, existing, desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	live := existing
	if live == nil || live.GroupVersionKind().GroupKind() != desired.GroupVersionKind().GroupKind() {
		c.created++
		live = &unstructured.Unstructured{}
		live.SetUID(types.UID(uuid.NewSHA1(uuid.Nil, []byte(string(xr.Object.GetUID())+strconv.Itoa(c.created))).String()))
		live.SetCreationTimestamp(Now)
	}
	// Applying the same again changes nothing, and is most of the cost of a reconcile that has settled.
	if live == existing && desired.Object["status"] == nil && reflect.DeepEqual(c.applied[live.GetUID()], desired) {
		return live, nil
	}
	u, err := c.server.Apply(live, desired, crossplaneManager)
	if err == nil {
		c.applied[u.GetUID()] = desired
		c.replace(existing, u)
	}
	return u, err
}

// replace stores an object in place of another, which may be nil. Its connection Secret follows it.
func (c *Cluster) replace(old, u *unstructured.Unstructured) {
	if old != nil {
		c.Delete(old)
	}
	c.Add(u)
	if secret := c.connectionSecret(u); secret != nil {
		c.Add(secret)
	}
}
