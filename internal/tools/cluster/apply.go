package cluster

import (
	"cmp"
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
	stored := cmp.Or(r.XR, r.failed)
	if stored == nil {
		return nil
	}
	xr.Object, xr.Source = stored, nil
	c.Add(stored)
	if !r.Composes() {
		return nil
	}

	c.remove(r.Removals)
	refused, resources := r.Refused(), maps.Clone(r.observed)
	for _, removal := range r.Removals {
		if resources[removal.Name] == removal.Object {
			delete(resources, removal.Name)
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
	r.published = !r.StatusKept && c.publish(stored, r.ConnectionDetails)
	return nil
}

// publish writes an XR's connection Secret, if it has one, and reports whether that changed.
func (c *Cluster) publish(xr *unstructured.Unstructured, details map[string][]byte) bool {
	if c.composite(xr).GetWriteConnectionSecretToReference() == nil {
		return false
	}
	was, is := c.details[xr.GetUID()], map[string]string{}
	for key, data := range details {
		is[key] = string(data)
	}
	c.details[xr.GetUID()] = is
	c.replace(nil, xr)
	return !maps.Equal(was, is)
}

// applyComposed creates or updates a composed resource. An existing one of another kind is left as it is, and one
// that was left behind is taken up again.
func (c *Cluster) applyComposed(xr *XR, existing, desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if existing == nil || !sameKind(existing, desired) {
		if existing = c.objects[keyOf(desired)]; existing != nil && existing.GetUID() == "" {
			existing = nil
		}
	}
	live := existing
	if live == nil {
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
		c.drop(old)
	}
	c.Add(u)
	if secret := c.connectionSecret(u); secret != nil {
		c.Add(secret)
	}
}
