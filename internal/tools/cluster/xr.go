package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// admitXR makes the XR what Crossplane would read from the API server. Its UID
// and resource version are those that crossplane render makes up.
func (r *reconcile) admitXR() error {
	u := r.Input.Object.DeepCopy()
	if r.Cluster.start != nil {
		if err := r.admitStored(u); err != nil {
			return err
		}
	}
	if def := r.server.Definition(u.GroupVersionKind().GroupKind()); def != nil {
		if u.GetKind() == def.ClaimKind {
			u = ClaimedXR(u, def.Defines.Kind)
		}
		e, err := r.server.Endpoint(u.GroupVersionKind())
		if err != nil {
			return err
		}
		e.Default(u)
	}
	r.Admitted, r.xr = u.DeepCopy(), r.Cluster.composite(u)

	if r.xr.GetUID() == "" {
		r.xr.SetUID(madeUpUID(u))
	}
	if r.Cluster.start == nil || r.xr.GetResourceVersion() == "" {
		r.xr.SetResourceVersion("999")
	}
	if len(r.existing) > 0 {
		setReferences(r.xr, r.references(r.existing))
	}
	r.stored = r.xr.Unstructured.DeepCopy()
	return nil
}

func madeUpUID(u *unstructured.Unstructured) types.UID {
	id := strings.Join([]string{u.GroupVersionKind().String(), u.GetNamespace(), u.GetName()}, "\x00")
	return types.UID(uuid.NewSHA1(uuid.Nil, []byte(id)).String())
}

func (r *reconcile) references(resources []*unstructured.Unstructured) []corev1.ObjectReference {
	refs := make([]corev1.ObjectReference, len(resources))
	for i, u := range resources {
		refs[i] = corev1.ObjectReference{APIVersion: u.GetAPIVersion(), Kind: u.GetKind(), Name: u.GetName()}
		if r.xr.GetNamespace() == "" {
			refs[i].Namespace = u.GetNamespace()
		}
	}
	return refs
}

// setReferences is SetResourceReferences without its way through JSON, which was a twentieth of a reconcile.
func setReferences(xr *composite.Unstructured, refs []corev1.ObjectReference) {
	list := make([]any, len(refs))
	for i, ref := range refs {
		fields := map[string]any{"apiVersion": ref.APIVersion, "kind": ref.Kind, "name": ref.Name, "namespace": ref.Namespace}
		maps.DeleteFunc(fields, func(_ string, v any) bool { return v == "" })
		list[i] = fields
	}
	path := []string{"spec", "crossplane", "resourceRefs"}
	if xr.Schema == composite.SchemaLegacy {
		path = []string{"spec", "resourceRefs"}
	}
	_ = unstructured.SetNestedSlice(xr.Object, list, path...) // As that does, it leaves a spec alone that is no map.
}

// configureXR sets what Crossplane sets on an XR before it runs the pipeline.
func (r *reconcile) configureXR() {
	if token, ok := meta.GetReconcileRequest(r.xr); ok && token != r.xr.GetLastHandledReconcileAt() {
		r.event(corev1.EventTypeNormal, "ReconcileRequestHandled", "Handling reconcile request")
		r.xr.SetLastHandledReconcileAt(token)
	}
	name := r.Composition.CompositionName()
	if ref := r.xr.GetCompositionReference(); ref == nil || ref.Name != name {
		r.event(corev1.EventTypeNormal, "SelectComposition", "Successfully selected composition: %s", name)
	}
	r.xr.SetCompositionReference(&corev1.ObjectReference{Name: name})
	if r.xr.GetLabels()[xcrd.LabelKeyNamePrefixForComposed] == "" {
		meta.AddLabels(r.xr, map[string]string{xcrd.LabelKeyNamePrefixForComposed: r.xr.GetName()})
	}
	if ns := r.Composition.Text("spec", "writeConnectionSecretsToNamespace"); ns != "" && r.xr.GetWriteConnectionSecretToReference() == nil {
		r.xr.SetWriteConnectionSecretToReference(&xpv2.SecretReference{Name: string(r.xr.GetUID()), Namespace: ns})
	}
}

// appliedXR returns what Crossplane sends to the XR's status subresource.
func (r *reconcile) appliedXR(desired *fnv1.State) *unstructured.Unstructured {
	xr := r.identify(decodeObject(desired.GetComposite().GetResource()))
	xr.SetUID(r.xr.GetUID())
	xr.SetConditions(r.xr.GetConditions()...)
	return &xr.Unstructured
}

func (r *reconcile) identify(fields map[string]any) *composite.Unstructured {
	xr := &composite.Unstructured{Unstructured: unstructured.Unstructured{Object: fields}, Schema: r.xr.Schema}
	xr.SetGroupVersionKind(r.xr.GroupVersionKind())
	xr.SetNamespace(r.xr.GetNamespace())
	xr.SetName(r.xr.GetName())
	return xr
}

// finishXR records the XR's references and its new status.
func (r *reconcile) finishXR(applied *unstructured.Unstructured, desired *fnv1.State) {
	resources := Resources{}
	if r.Unknown() != "" {
		maps.Copy(resources, r.observed)
	}
	if maps.Copy(resources, r.ComposedByName()); r.refsRejected {
		resources = r.observed
	}
	refs := r.references(slices.Collect(maps.Values(resources)))
	slices.SortStableFunc(refs, func(a, b corev1.ObjectReference) int {
		return strings.Compare(a.APIVersion+a.Kind+a.Name+a.Namespace, b.APIVersion+b.Kind+b.Name+b.Namespace)
	})

	written, whole := r.identify(map[string]any{"status": applied.DeepCopy().Object["status"]}), r.xr.DeepCopy()
	if name := r.mistyped(); name != "" {
		whole, r.StatusKept = r.failedXR(fmt.Errorf("cannot apply composed resource %q: failed to create typed patch object", name), nil), true
		written.Object["status"] = whole.DeepCopy().Object["status"]
	} else {
		for _, s := range r.Steps {
			setFunctionConditions(written, s.Response.GetConditions())
		}
		setConditions(written, r.synced(), r.unlessUnknown(r.readiness(desired)))
		status, _ := written.DeepCopy().Object["status"].(map[string]any)
		whole.Object["status"] = r.withOthersStatus(status)
		if r.StatusKept = r.Refused()[""]; r.StatusKept {
			if whole.Object["status"] = r.stored.Object["status"]; whole.Object["status"] == nil {
				delete(whole.Object, "status")
			}
		}
	}
	setReferences(written, refs)
	setReferences(whole, refs)
	r.Written, r.XR = &written.Unstructured, &whole.Unstructured
}

// connectionDetails returns those of the desired details that the XRD lets through. Crossplane patches them into the
// XR's Secret, so a key that is there stays.
func (r *reconcile) connectionDetails(observed, desired *fnv1.State) map[string][]byte {
	var allowed []string
	if def := r.server.Definition(r.xr.GroupVersionKind().GroupKind()); def != nil && r.xr.Schema == composite.SchemaLegacy {
		allowed, _, _ = unstructured.NestedStringSlice(def.Object(), "spec", "connectionSecretKeys")
	}
	details := map[string][]byte{}
	maps.Copy(details, observed.GetComposite().GetConnectionDetails())
	for key, data := range desired.GetComposite().GetConnectionDetails() {
		if len(allowed) == 0 || slices.Contains(allowed, key) {
			details[key] = data
		}
	}
	return details
}

func (r *reconcile) readiness(desired *fnv1.State) xpv2.Condition {
	var unready []string
	for _, c := range r.Composed {
		if !c.Ready {
			unready = append(unready, c.Name)
			r.event(corev1.EventTypeNormal, reasonCompose, "Composed resource %q is not yet ready", c.Name)
		}
	}
	switch ready := desired.GetComposite().GetReady(); {
	case ready == fnv1.Ready_READY_FALSE:
		return xpv2.Creating()
	case ready == fnv1.Ready_READY_TRUE || len(unready) == 0:
		return xpv2.Available()
	}
	return xpv2.Creating().WithMessage("Unready resources: " + firstThree(unready))
}

// firstThree lists names as Crossplane's conditions do.
func firstThree(names []string) string {
	switch {
	case len(names) > 3:
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:3], ", "), len(names)-3)
	case len(names) == 3:
		return fmt.Sprintf("%s, %s, and %s", names[0], names[1], names[2])
	}
	return strings.Join(names, ", ")
}

var conditionStatus = map[fnv1.Status]corev1.ConditionStatus{
	fnv1.Status_STATUS_CONDITION_TRUE:  corev1.ConditionTrue,
	fnv1.Status_STATUS_CONDITION_FALSE: corev1.ConditionFalse,
}

// setFunctionConditions sets a function's conditions, but for those that are Crossplane's own.
func setFunctionConditions(xr *composite.Unstructured, conditions []*fnv1.Condition) {
	for _, c := range conditions {
		t := xpv2.ConditionType(c.GetType())
		if isSystemCondition(t) {
			continue
		}
		setConditions(xr, xpv2.Condition{
			Type:    t,
			Status:  cmp.Or(conditionStatus[c.GetStatus()], corev1.ConditionUnknown),
			Reason:  xpv2.ConditionReason(c.GetReason()),
			Message: c.GetMessage(),
		})
		if c.GetTarget() == fnv1.Target_TARGET_COMPOSITE_AND_CLAIM {
			_ = xr.SetClaimConditionTypes(t) // It fails only for a system type.
		}
	}
}

func setConditions(xr *composite.Unstructured, conditions ...xpv2.Condition) {
	for _, c := range conditions {
		c.LastTransitionTime, c.ObservedGeneration = Now, xr.GetGeneration()
		xr.SetConditions(c)
	}
}
