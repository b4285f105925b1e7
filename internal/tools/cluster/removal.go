package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A Removal is an object that an XR has no more after a reconcile.
type Removal struct {
	// Name is its name in the Composition, after those of the deleted resources that it goes with: "network/vpc".
	Name   string
	Object *unstructured.Unstructured
	// Orphaned says that it remains, with nothing to manage it.
	Orphaned bool
	// Reason is a clause that says why.
	Reason string
}

// findRemovals finds what becomes of the observed resources that are not applied again.
func (r *reconcile) findRemovals(ctx context.Context) error {
	if r.Unknown() != "" {
		return nil
	}
	desired := r.ComposedByName()
	for _, name := range slices.Sorted(maps.Keys(r.observed)) {
		switch was, is := r.observed[name], desired[name]; {
		case is != nil && sameKind(was, is):
		case is != nil:
			r.Removals = append(r.Removals, Removal{name, was, true, fmt.Sprintf("its name now refers to a %s", is.GroupVersionKind().GroupKind())})
		case metav1.GetControllerOf(was) == nil:
			r.Removals = append(r.Removals, Removal{name, was, true, "no step has it in the desired state; it would be deleted if its ownerReferences had the XR as its controller"})
		default:
			r.Deleted = append(r.Deleted, name)
			first := Removal{name, was, false, "it exists but is no longer in the desired state"}
			removals := r.Cluster.cascade(first)
			if more, err := r.loadDefined(ctx, removals); err != nil {
				return err
			} else if more {
				removals = r.Cluster.cascade(first)
			}
			r.Removals = append(r.Removals, removals...)
		}
	}
	return nil
}

// ComposedByName returns the resources that are applied.
func (r *Result) ComposedByName() Resources {
	resources := Resources{}
	for _, c := range r.Composed {
		resources[c.Name] = c.Resource
	}
	return resources
}

// ComposedNamed returns one of the resources that are applied, or nil.
func (r *Result) ComposedNamed(name string) *unstructured.Unstructured {
	i, found := slices.BinarySearchFunc(r.Composed, name, func(c Composed, name string) int { return cmp.Compare(c.Name, name) })
	if !found {
		return nil
	}
	return r.Composed[i].Resource
}

func sameKind(a, b *unstructured.Unstructured) bool {
	return a.GroupVersionKind().GroupKind() == b.GroupVersionKind().GroupKind()
}

// cascade returns a deletion and all that follows from it: an XR takes what it alone owns, and a CRD its objects.
func (c *Cluster) cascade(first Removal) []Removal {
	removals, seen := []Removal{first}, map[objectKey]bool{keyOf(first.Object): true}
	for i := 0; i < len(removals); i++ {
		if removals[i].Orphaned {
			continue
		}
		for _, next := range c.dependents(removals[i]) {
			if key := keyOf(next.Object); !seen[key] {
				seen[key], removals = true, append(removals, next)
			}
		}
	}
	return removals
}

func (c *Cluster) dependents(of Removal) (removals []Removal) {
	owner := of.Object
	defined, isCRD := definedBy(owner)
	if !isCRD && !c.Follows(owner) && len(c.composite(owner).GetResourceReferences()) == 0 {
		return nil
	}
	owns := func(ref metav1.OwnerReference) bool { return ref.UID == owner.GetUID() && ref.UID != "" }
	for u := range c.Objects() {
		name, owners := of.Name+"/"+cmp.Or(xcrd.GetCompositionResourceName(u), u.GetName()), u.GetOwnerReferences()
		switch {
		case u.GroupVersionKind().GroupKind() == defined:
			removals = append(removals, Removal{name, u, false, "its CRD is deleted"})
		case !slices.ContainsFunc(owners, owns):
		case len(owners) > 1:
			removals = append(removals, Removal{name, u, true, "it has another owner besides the XR that composed it"})
		default:
			removals = append(removals, Removal{name, u, false, "the XR that composed it is deleted"})
		}
	}
	slices.SortFunc(removals, func(a, b Removal) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(describe(a.Object), describe(b.Object)))
	})
	return removals
}

// definedBy returns the kind that an object defines, if it is a CRD.
func definedBy(u *unstructured.Unstructured) (kind schema.GroupKind, ok bool) {
	if ok = u.GroupVersionKind().GroupKind() == extv1.Kind("CustomResourceDefinition"); ok {
		kind.Group, _, _ = unstructured.NestedString(u.Object, "spec", "group")
		kind.Kind, _, _ = unstructured.NestedString(u.Object, "spec", "names", "kind")
	}
	return kind, ok
}

// DeleteXR deletes an XR, and returns all that goes with it or is orphaned.
func (c *Cluster) DeleteXR(xr *XR) []Removal {
	removals := c.cascade(Removal{Object: xr.Object})
	c.remove(removals)
	return removals[1:]
}

// remove deletes objects. As the garbage collector does, it takes them out of the owners of those that remain.
func (c *Cluster) remove(removals []Removal) {
	deleted := map[types.UID]bool{}
	for _, r := range removals {
		if !r.Orphaned {
			c.drop(r.Object)
			deleted[r.Object.GetUID()] = true
		}
	}
	isDeleted := func(ref metav1.OwnerReference) bool { return deleted[ref.UID] }
	for _, r := range removals {
		if owners := r.Object.GetOwnerReferences(); r.Orphaned && slices.ContainsFunc(owners, isDeleted) {
			u := r.Object.DeepCopy()
			u.SetOwnerReferences(slices.DeleteFunc(owners, isDeleted))
			c.Add(u)
		}
	}
}

// RemovalWarnings returns a warning for each object that is deleted or orphaned.
func (r *Result) RemovalWarnings() (warnings diagnostic.List) {
	for _, removal := range r.Removals {
		fate := "deleted"
		if removal.Orphaned {
			fate = "orphaned"
		}
		warnings = append(warnings, &diagnostic.Diagnostic{
			Severity: diagnostic.Warning,
			Message:  fmt.Sprintf("resource %q (%s) is %s because %s", r.Prefix+removal.Name, describe(removal.Object), fate, removal.Reason),
		})
	}
	return warnings
}
