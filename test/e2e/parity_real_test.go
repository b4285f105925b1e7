//go:build e2e

package e2e

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// builtInVersions has the apiVersion of each built-in kind that a scenario composes.
var builtInVersions = map[string]string{"ServiceAccount": "v1", "ConfigMap": "v1", "Role": "rbac.authorization.k8s.io/v1"}

// A realSide runs a scenario on the control plane.
type realSide struct {
	*scope

	kinds []string
	// xr is the XR or claim.
	xr *object
}

func (r *realSide) compose(composition *object) {
	revision := r.publish(composition)
	for _, xr := range r.xrs() {
		if text(xr, machinery(xr)+".compositionRef.name") == composition.GetName() {
			r.await(xr, fields{machinery(xr) + ".compositionRevisionRef.name": revision})
		}
	}
}

func (r *realSide) create(xr *object)     { r.xr = r.submit(xr) }
func (r *realSide) editXR(patch *object)  { r.merge(r.xr, patch) }
func (r *realSide) edit(o, patch *object) { r.merge(o, patch) }
func (r *realSide) remove(o *object)      { r.delete(o) }

func (r *realSide) editStatus(o, patch *object) {
	must(r, r.client.Status().Patch(r.Context(), o, r.mergePatch(patch)))
}

func (r *realSide) read() (objects []*object, secret *object) {
	if r.xr == nil {
		return nil, nil
	}
	var ours client.ListOption = client.InNamespace(r.name)
	if machinery(r.xr) == "spec" { // A claim's XR and its resources have no namespace.
		ours = client.MatchingLabels{"crossplane.io/claim-namespace": r.name}
	}
	for _, kind := range r.kinds {
		for _, o := range r.selected(cmp.Or(builtInVersions[kind], apiVersion), kind, ours) {
			objects = append(objects, &o)
			if name := text(&o, "spec.writeConnectionSecretToRef.name"); name != "" && isXR(&o) {
				secret = r.find(&object{Object: fields{"apiVersion": "v1", "kind": "Secret", "metadata": fields{"name": name, "namespace": r.name}}})
			}
		}
	}
	return objects, secret
}

func (r *realSide) xrs() []*object {
	objects, _ := r.read()
	return slices.DeleteFunc(objects, func(o *object) bool { return !isXR(o) })
}

// reconcileAll has every XR reconciled, and then waits for a second in which nothing is written. A reconcile writes back
// the conditions that it read from its cache before it writes new ones, so until then an edit may leave old ones in place.
func (r *realSide) reconcileAll() {
	r.reconcile(r.xrs()...)
	eventually(r, func() error {
		before, _ := r.read()
		time.Sleep(time.Second)
		if after, _ := r.read(); !reflect.DeepEqual(before, after) {
			return errors.New("the objects are still being written")
		}
		return nil
	})
}
