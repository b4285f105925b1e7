package repository

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// An owner tells an XR's composed resources from other objects.
type owner struct {
	// object is the XR, or the claim that stands for it.
	object *unstructured.Unstructured
	kind   schema.GroupKind
	refs   []corev1.ObjectReference
}

func newOwner(p *Pairing) owner {
	o := owner{object: p.XR, kind: p.Composition.CompositeType.GroupKind()}
	for _, s := range []composite.Schema{composite.SchemaModern, composite.SchemaLegacy} {
		if len(o.refs) == 0 && !o.isClaim() {
			o.refs = (&composite.Unstructured{Unstructured: *p.XR, Schema: s}).GetResourceReferences()
		}
	}
	return o
}

func (o owner) isClaim() bool { return o.object.GetKind() != o.kind.Kind }

// hasName reports whether the XR has a kind and a name. That of a claim that is not bound ends in random characters.
func (o owner) hasName(kind schema.GroupKind, name string) bool {
	if !o.isClaim() {
		return kind == o.kind && name == o.object.GetName()
	}
	if bound, _, _ := unstructured.NestedString(o.object.Object, "spec", "resourceRef", "name"); bound != "" {
		return kind == o.kind && name == bound
	}
	prefix := name[:max(len(name)-5, 0)]
	return kind == o.kind && (prefix == o.object.GetName()+"-" || len(name) == 63 && strings.HasPrefix(o.object.GetName(), prefix))
}

// controls reports whether an object's controller is the XR.
func (o owner) controls(u *unstructured.Unstructured, controller *metav1.OwnerReference) bool {
	if uid := o.object.GetUID(); uid != "" && !o.isClaim() {
		return controller.UID == uid
	}
	namespace := u.GetNamespace()
	if o.isClaim() {
		namespace = u.GetLabels()[xcrd.LabelKeyClaimNamespace]
	}
	own := o.object.GetNamespace()
	return o.hasName(schema.FromAPIVersionAndKind(controller.APIVersion, controller.Kind).GroupKind(), controller.Name) && (own == "" || cmp.Or(namespace, own) == own)
}

// whyNot says why an object is not one of the XR's composed resources, or returns "" if it is.
func (o owner) whyNot(u *unstructured.Unstructured) string {
	controller := metav1.GetControllerOf(u)
	switch {
	case controller != nil && !o.controls(u, controller):
		return fmt.Sprintf("is controlled by UID %s, of %s %q", controller.UID, controller.Kind, controller.Name)
	case len(o.refs) > 0:
		if !slices.ContainsFunc(o.refs, func(ref corev1.ObjectReference) bool {
			namespace := cmp.Or(o.object.GetNamespace(), ref.Namespace)
			return ref.GroupVersionKind().GroupKind() == u.GroupVersionKind().GroupKind() && ref.Name == u.GetName() && cmp.Or(u.GetNamespace(), namespace) == namespace
		}) {
			return "is not among the XR's resourceRefs"
		}
	case controller == nil && xcrd.GetCompositionResourceName(u) == "":
		return "has no " + xcrd.AnnotationKeyCompositionResourceName + " annotation to say which of the Composition's resources it is"
	}
	return ""
}

// observed returns the XR's composed resources among some paths, and the other objects there, which may be those of
// nested XRs. It leaves out the XR itself, and the other documents that render prints.
func (o owner) observed(r *manifest.Reader, paths []string) (composed, others []*unstructured.Unstructured, err error) {
	byPath := make([][]*unstructured.Unstructured, len(paths))
	for i, path := range paths {
		docs, err := r.Read(path)
		if err != nil {
			return nil, nil, err
		}
		docs = slices.DeleteFunc(docs, func(d *manifest.Document) bool { return d.IsCRD() && resourceName(d) == "" })
		if byPath[i], err = (Source{path, docs}).Resources(); err != nil {
			return nil, nil, err
		}
		if len(byPath[i]) == 0 {
			return nil, nil, manifest.NotFound(path, "observed resources", docs)
		}
		for _, u := range byPath[i] {
			switch {
			case o.isOutput(u):
			case o.whyNot(u) == "":
				composed = append(composed, u)
			default:
				others = append(others, u)
			}
		}
	}
	for i, objects := range byPath {
		if !slices.ContainsFunc(objects, func(u *unstructured.Unstructured) bool {
			return o.isOutput(u) || o.whyNot(u) == "" || isControlledByAny(u, composed) || isControlledByAny(u, others)
		}) {
			u := objects[0]
			return nil, nil, diagnostic.Errorf(diagnostic.Position{File: paths[i]}, "nothing here is a composed resource of the XR: observed %s %q %s", u.GetKind(), u.GetName(), o.whyNot(u))
		}
	}
	return composed, others, nil
}

func (o owner) isOutput(u *unstructured.Unstructured) bool {
	return u.GetAPIVersion() == RenderAPIVersion || o.hasName(u.GroupVersionKind().GroupKind(), u.GetName())
}

// isControlledByAny reports whether an object's controller is a composed resource among others, and so a nested XR.
func isControlledByAny(u *unstructured.Unstructured, others []*unstructured.Unstructured) bool {
	controller := metav1.GetControllerOf(u)
	return controller != nil && slices.ContainsFunc(others, func(other *unstructured.Unstructured) bool {
		return other.GetKind() == controller.Kind && other.GetName() == controller.Name && xcrd.GetCompositionResourceName(other) != ""
	})
}
