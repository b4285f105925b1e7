package cluster

import (
	"bytes"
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
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
)

// crossplaneManager applies composed resources. On a cluster its name ends in a hash.
const crossplaneManager = managedfields.ComposedManager + "test"

// Store stores those of a reconcile's writes that the API server would take.
func (c *Cluster) Store(xr *XR, r *Result) error {
	stored := cmp.Or(r.XR, r.failed)
	if stored == nil {
		return nil
	}
	if c.start != nil && stored.GetAPIVersion() != xr.Object.GetAPIVersion() { // Others know it by the version that it came in.
		stored = &unstructured.Unstructured{Object: maps.Clone(stored.Object)}
		stored.SetAPIVersion(xr.Object.GetAPIVersion())
	}
	xr.Object, xr.Source = stored, nil
	c.Add(stored)
	if !r.Composes() {
		return nil
	}

	if !r.StatusKept {
		c.statuses[stored.GetUID()] = r.status
	}
	c.remove(r.Removals)
	refused, resources := r.Refused(), maps.Clone(r.observed)
	for _, removal := range r.Removals {
		if resources[removal.Name] == removal.Object {
			delete(resources, removal.Name)
		}
	}
	for _, desired := range r.Composed {
		if refused[desired.Name] || r.refsRejected {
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
	lacksSecret := slices.ContainsFunc(r.Gaps, func(g Gap) bool { return g.Details && g.Resource == "" })
	r.Published = !r.StatusKept && !lacksSecret && c.publish(stored, r.ConnectionDetails)
	return nil
}

// publish writes an XR's connection Secret, if it has one, and reports whether that changed.
func (c *Cluster) publish(xr *unstructured.Unstructured, details map[string][]byte) bool {
	ref := c.composite(xr).GetWriteConnectionSecretToReference()
	if ref == nil {
		return false
	}
	was, _, _ := c.secret(ref.Namespace, ref.Name) // The reconcile has read it.
	is := map[string]string{}
	for key, data := range details {
		is[key] = string(data)
	}
	c.details[xr.GetUID()] = is
	c.replace(nil, xr)
	return !maps.EqualFunc(was, details, bytes.Equal)
}

// applyComposed creates or updates a composed resource. An existing one of another kind is left as it is, and one
// that was orphaned is taken up again.
func (c *Cluster) applyComposed(xr *XR, existing, desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if existing == nil || !sameKind(existing, desired) {
		if existing = c.objects[keyOf(desired)]; existing != nil && existing.GetUID() == "" {
			existing = nil
		}
	}
	live := existing
	if live == nil {
		live = &unstructured.Unstructured{}
		live.SetUID(types.UID(uuid.NewSHA1(uuid.Nil, []byte(string(xr.Object.GetUID())+c.seed+strconv.Itoa(len(c.made)+1))).String()))
		c.made[live.GetUID()] = true
		live.SetCreationTimestamp(Now)
	}
	if live == existing && c.isApplied(live, desired) {
		return live, nil
	}
	manager, _ := Manager(live)
	u, err := c.server.Apply(live, desired, manager)
	if err == nil {
		c.applied[u.GetUID()] = desired
		c.replace(existing, u)
	}
	return u, err
}

// isApplied reports whether applying a resource is known to change nothing, which spares most of a reconcile's cost.
func (c *Cluster) isApplied(live, desired *unstructured.Unstructured) bool {
	if desired.Object["status"] == nil && reflect.DeepEqual(c.applied[live.GetUID()], desired) {
		return true
	}
	manager, found := Manager(live)
	return found && c.start != nil && apiserver.Unchanged(live, desired, manager) && !c.start.Redefined(desired.GroupVersionKind().GroupKind())
}

// WasMade reports whether a resource was created by the simulation.
func (c *Cluster) WasMade(u *unstructured.Unstructured) bool { return c.made[u.GetUID()] }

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
