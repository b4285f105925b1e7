package compose

import (
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A groupKind is the type of an object, in any version.
type groupKind struct{ group, kind string }

var (
	secretKind   = groupKind{"", "Secret"}
	crdKind      = groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	manifestPath = value.Fields("spec", "forProvider", "manifest")
	// liveManifestPath is where an Object reports what it has found.
	liveManifestPath = value.Fields("status", "atProvider", "manifest")
)

func groupKindOf(object value.Value) groupKind {
	group, _, grouped := strings.Cut(object.Field("apiVersion").Str(), "/")
	if !grouped {
		group = ""
	}
	return groupKind{group, object.Field("kind").Str()}
}

// manifestOf returns the manifest inside a provider-kubernetes Object, or an absent value.
func manifestOf(object value.Value) value.Value { return wrappedAt(object, manifestPath) }

func wrappedAt(object value.Value, path value.Path) value.Value {
	if object.Field("kind").Str() != "Object" {
		return value.Value{}
	}
	if group := groupKindOf(object).group; group != "kubernetes.crossplane.io" && group != "kubernetes.m.crossplane.io" {
		return value.Value{}
	}
	manifest, _ := object.Get(path) // An Object of another shape wraps nothing.
	return manifest
}

// isOrWraps reports whether an object is of a type, or is a provider-kubernetes Object for one that is.
func isOrWraps(object value.Value, want groupKind) bool {
	kind := object.Field("kind").Str()
	return kind == want.kind && groupKindOf(object) == want || kind == "Object" && isOrWraps(manifestOf(object), want)
}

// IsSecret reports whether an object is a Secret, or a provider-kubernetes Object for one.
func IsSecret(object value.Value) bool {
	return isOrWraps(object, secretKind) || isOrWraps(wrappedAt(object, liveManifestPath), secretKind)
}

// conditionStatus returns the status of an object's condition. An absent one is Unknown.
func (r *run) conditionStatus(object value.Value, conditionType string) string {
	conditions := object.Field("status").Field("conditions")
	r.owe(conditions.Size())
	for _, condition := range conditions.Items() {
		if condition.Field("type").Str() == conditionType {
			return condition.Field("status").Str()
		}
	}
	return "Unknown"
}

func (r *run) hasCondition(object value.Value, conditionType string) bool {
	return r.conditionStatus(object, conditionType) == "True"
}
