//go:build e2e

package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	claimNameLabel = "crossplane.io/claim-name"
)

// planXRKinds has the kind of XR for each kind of XR or claim.
var planXRKinds = map[string]string{"Site": "Site", "Wing": "Wing", "Tuned": "Tuned", "SiteDatabase": "XSiteDatabase", "XSiteDatabase": "XSiteDatabase"}

// objects returns the files as they would be in a repository.
func (r *planRun) objects(f planFiles) (compositions, others []*object) {
	nameOf := func(kind string) string { return r.name + "-" + strings.ToLower(kind) }
	for kind, input := range f.Compositions {
		c := r.composition(kind, string(input))
		c.SetName(nameOf(kind))
		c.SetLabels(labels.Merge(f.Labels, labels.Set{scenarioLabel: r.scenario}))
		set(r, c, "spec.compositeTypeRef.apiVersion", planGroup+"/v1")
		compositions = append(compositions, c)
	}
	for _, file := range f.Files {
		o := parse(r, string(file))
		if kind := planXRKinds[o.GetKind()]; kind != "" {
			o.SetNamespace(r.name)
			set(r, o, machinery(o)+".compositionRef.name", nameOf(kind))
		}
		others = append(others, o)
	}
	return compositions, others
}

// apply applies the Compositions, waits for their revisions, and applies the rest.
func (r *planRun) apply(f planFiles) {
	compositions, others := r.objects(f)
	for _, o := range others {
		if r.Stamp != nil {
			stamp := parse(r, "metadata: "+string(r.Stamp))
			o.SetLabels(labels.Merge(o.GetLabels(), stamp.GetLabels()))
			o.SetAnnotations(labels.Merge(o.GetAnnotations(), stamp.GetAnnotations()))
		}
	}
	apply := func(objects []*object) {
		if len(objects) > 0 { // To validate, kubectl would fetch the OpenAPI schemas, which is slow.
			r.kubectl(append([]string{"apply", "--validate=false", "-f", r.write("applied.yaml", objects)}, r.Apply...)...)
		}
	}
	apply(compositions)
	for _, c := range compositions {
		eventually(r, func() error {
			for _, revision := range r.selected(c.GetAPIVersion(), "CompositionRevision", client.MatchingLabels{"crossplane.io/composition-name": c.GetName()}) {
				if reflect.DeepEqual(field(&revision, "spec.pipeline"), field(c, "spec.pipeline")) && text(condition(&revision, "ValidPipeline"), "status") == "True" {
					return nil
				}
			}
			return fmt.Errorf("the Composition %s has no new revision", c.GetName())
		})
	}
	apply(others)
	for _, o := range others {
		if o.GetKind() == "SiteDatabase" {
			r.awaitCondition(o, "Synced", "True")
		}
	}
}

// disturb does what providers and people do to objects.
func (r *planRun) disturb(w world) {
	byID := map[string]*object{}
	for _, o := range w {
		if byID[w.id(o)] = o; o.GetKind() != "Store" {
			continue
		}
		late := parse(r, fmt.Sprintf(`{apiVersion: %s, kind: Store, metadata: {name: %s, namespace: %s, annotations: {crossplane.io/external-name: store-1}},
  spec: {keyId: from-provider, zones: [from-provider], listeners: [{name: from-provider, port: 9}]}}`, o.GetAPIVersion(), o.GetName(), r.name))
		must(r, r.client.Apply(r.Context(), client.ApplyConfigurationFromUnstructured(late), client.FieldOwner("provider")))
		r.makeReady(o, `{id: store-1}`)
	}
	for id, patch := range r.Edits {
		must(r, r.client.Patch(r.Context(), byID[id].DeepCopy(), client.RawPatch(types.JSONPatchType, patch)))
	}
}

// A world is a scenario's XRs, and all that they have ever composed, as the API server has them.
type world map[types.UID]*object

func (r *planRun) read() world {
	w := world{}
	add := func(apiVersion, kind string) {
		var ours client.ListOption = client.InNamespace(r.name)
		if kind == "XSiteDatabase" || kind == "ClusterStore" {
			ours = client.MatchingLabels{"crossplane.io/claim-namespace": r.name}
		}
		for _, o := range r.selected(apiVersion, kind, ours) {
			w[o.GetUID()] = &o
		}
	}
	for kind, xrKind := range planXRKinds {
		if kind == xrKind {
			add(planGroup+"/v1", kind)
		}
	}
	for _, ref := range w.references() {
		if planXRKinds[ref.GetKind()] == "" {
			r.kinds[ref.GetKind()] = ref.GetAPIVersion()
		}
	}
	for kind, apiVersion := range r.kinds {
		add(apiVersion, kind)
	}
	for _, o := range w { // The API server serves an object in any version. That of its XR is what counts.
		o.SetAPIVersion(cmp.Or(w.reference(o).GetAPIVersion(), o.GetAPIVersion()))
	}
	return w
}

// rest returns the world once every XR is synced, and reconciles change nothing in it.
func (r *planRun) rest() (w world) {
	w = r.read()
	eventually(r, func() error {
		before := w
		r.reconcileOnce(before.running(false)...)
		r.reconcileOnce(before.running(false)...) // The first may have been answered by a reconcile that was under way.
		w = r.read()
		for _, xr := range w {
			if synced := condition(xr, "Synced"); planXRKinds[xr.GetKind()] != "" && (text(synced, "status") == "True") == isPaused(xr) {
				return fmt.Errorf("%s has the condition %v", w.id(xr), synced.Object)
			}
		}
		if len(changesBetween(before, w)) > 0 || !reflect.DeepEqual(before.xrStatuses(), w.xrStatuses()) {
			return errors.New("the objects still change")
		}
		return nil
	})
	return w
}

// xrStatuses returns each XR's status, less its conditions.
func (w world) xrStatuses() map[types.UID]fields {
	all := map[types.UID]fields{}
	for _, xr := range w.running(false) {
		status, _ := field(xr, "status").(fields)
		all[xr.GetUID()] = maps.Clone(status)
		delete(all[xr.GetUID()], "conditions")
	}
	return all
}

func isPaused(xr *object) bool { return xr.GetAnnotations()["crossplane.io/paused"] == "true" }

// running returns the XRs that are not paused.
func (w world) running(onlyOutermost bool) []*object {
	return slices.DeleteFunc(slices.Collect(maps.Values(w)), func(o *object) bool {
		return planXRKinds[o.GetKind()] == "" || isPaused(o) || onlyOutermost && metav1.GetControllerOf(o) != nil
	})
}

func (w world) references() (all []*object) {
	for _, o := range w {
		all = append(all, list(o, machinery(o)+".resourceRefs")...)
	}
	return all
}

// reference returns an XR's reference to the object, which is empty if there is none.
func (w world) reference(o *object) *object {
	for _, ref := range w.references() {
		if ref.GetKind() == o.GetKind() && text(ref, "name") == o.GetName() {
			return ref
		}
	}
	return &object{}
}

func (w world) id(o *object) string {
	owner := metav1.GetControllerOf(o)
	if owner == nil {
		return o.GetName()
	}
	return cmp.Or(o.GetLabels()[claimNameLabel], owner.Name) + "/" + resourceName(o)
}

// A realChange is the content of a composed resource before and after. Each is nil where there is no object.
type realChange struct{ before, after *object }

// changesBetween returns what has happened to the composed resources, by ACTION KIND XR/NAME.
func changesBetween(before, after world) map[string]realChange {
	changes := map[string]realChange{}
	add := func(action string, w world, o *object) {
		if metav1.GetControllerOf(o) != nil {
			changes[action+" "+o.GetKind()+" "+w.id(o)] = realChange{content(before[o.GetUID()]), content(after[o.GetUID()])}
		}
	}
	for uid, was := range before {
		switch is := after[uid]; {
		case is == nil:
			add("delete", before, was)
		case before.reference(was).Object != nil && after.reference(is).Object == nil:
			add("orphan", before, was)
		case !reflect.DeepEqual(content(was), content(is)):
			add("update", before, was)
		}
	}
	for uid, is := range after {
		if before[uid] == nil {
			add("create", after, is)
		}
	}
	return changes
}

// content returns an object, which may be nil, less its status and the bookkeeping of Kubernetes and Crossplane.
func content(o *object) *object {
	if o == nil {
		return nil
	}
	c := o.DeepCopy()
	delete(c.Object, "status")
	delete(c.Object, "metadata")
	c.SetLabels(o.GetLabels())
	c.SetAnnotations(o.GetAnnotations())
	c.SetOwnerReferences(slices.DeleteFunc(o.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.Controller != nil && *ref.Controller }))
	for _, label := range []string{"crossplane.io/composite", claimNameLabel, "crossplane.io/claim-namespace"} {
		unstructured.RemoveNestedField(c.Object, "metadata", "labels", label)
	}
	unstructured.RemoveNestedField(c.Object, "metadata", "annotations", "crossplane.io/composition-resource-name")
	for _, key := range []string{"resourceRefs", "compositionRevisionRef", "compositionSelector"} { // The last is from reconcileOnce.
		unstructured.RemoveNestedField(c.Object, "spec", "crossplane", key)
	}
	return c
}
