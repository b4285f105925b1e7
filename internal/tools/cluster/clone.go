package cluster

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Clone returns a cluster with the same objects, and an XR in it, which change apart from these.
func (c *Cluster) Clone(xr *XR) (*Cluster, *XR) {
	clone := *c
	clone.objects, clone.details, clone.applied = maps.Clone(c.objects), maps.Clone(c.details), maps.Clone(c.applied)
	clone.made, clone.statuses, clone.gone = maps.Clone(c.made), maps.Clone(c.statuses), maps.Clone(c.gone)
	return &clone, new(*xr)
}

// Get returns the stored object that has another's type, namespace and name, or nil.
func (c *Cluster) Get(u *unstructured.Unstructured) *unstructured.Unstructured {
	return c.objects[keyOf(u)]
}
