package fleet

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// A release is an object of the starting state that its XR gives up, or may, so that another XR can have it.
type release struct {
	// by is the outermost XR under which that happens.
	by Key
	// object is what remains, with no controller. It is nil if it is deleted, or if gap says why that is unknown.
	object *unstructured.Unstructured
	gap    *state.Gap
}

// released returns the objects that a settled tree releases.
func (t *Tree) released() map[Key]release {
	all := map[Key]release{}
	for _, n := range t.Nodes {
		resources, unknown := t.Cluster.Resources(n.XR), n.Unknown()
		for name, u := range n.Resources {
			switch now := t.Cluster.Get(u); {
			case now == nil && resources[name] != nil && keyOf(resources[name]) == keyOf(u): // It has a new version.
			case now == nil || metav1.GetControllerOfNoCopy(now) == nil:
				all[keyOf(u)] = release{by: t.root, object: now}
			case unknown != "" && n.Affected:
				all[keyOf(u)] = release{by: t.root, gap: &state.Gap{Message: fmt.Sprintf("%s controls it now, and there %s", Describe(n.Object), unknown)}}
			}
		}
	}
	return all
}

// outside returns what other trees leave of an object that one of this tree's XRs composes, and another controls.
func (t *Tree) outside(u *unstructured.Unstructured) (*unstructured.Unstructured, *state.Gap) {
	t.contested[keyOf(u)] = true
	if r, ok := t.Fleet.released[keyOf(u)]; ok && r.by != t.root {
		return r.object, r.gap
	}
	if only := t.Fleet.Namespace; only != "" && only != cmp.Or(u.GetLabels()[xcrd.LabelKeyClaimNamespace], u.GetNamespace()) {
		return nil, &state.Gap{Message: fmt.Sprintf("an XR outside the namespace %s controls it now; plan without --namespace", only)}
	}
	return u, nil
}

// contestedReleases returns the releases of the objects that another tree composes.
func contestedReleases[T any](roots []Root, outcomes map[Key]outcome[T]) map[Key]release {
	contested, released := map[Key]bool{}, map[Key]release{}
	for _, root := range roots {
		maps.Copy(contested, outcomes[root.Key].contested)
		maps.Copy(released, outcomes[root.Key].released)
	}
	maps.DeleteFunc(released, func(key Key, _ release) bool { return !contested[key] })
	return released
}
