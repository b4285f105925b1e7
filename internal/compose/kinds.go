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
)

func groupKindOf(object value.Value) groupKind {
	group, _, grouped := strings.Cut(object.Field("apiVersion").Str(), "/")
	if !grouped {
		group = ""
	}
	return groupKind{group, object.Field("kind").Str()}
}

// manifestOf returns the manifest inside a provider-kubernetes Object, or an absent value.
func manifestOf(object value.Value) value.Value {
	if object.Field("kind").Str() != "Object" {
		return value.Value{}
	}
	if group := groupKindOf(object).group; group != "kubernetes.crossplane.io" && group != "kubernetes.m.crossplane.io" {
		return value.Value{}
	}
	manifest, _ := object.Get(manifestPath) // An Object of another shape wraps nothing.
	return manifest
}

// isOrWraps reports whether an object is of a type, or is a provider-kubernetes Object for one that is.
func isOrWraps(object value.Value, want groupKind) bool {
	kind := object.Field("kind").Str()
	return kind == want.kind && groupKindOf(object) == want || kind == "Object" && isOrWraps(manifestOf(object), want)
}

// IsSecret reports whether an object is a Secret, or a provider-kubernetes Object for one.
func IsSecret(object value.Value) bool { return isOrWraps(object, secretKind) }

// conditionStatus returns the status of an object's condition. An absent one is Unknown.
func conditionStatus(object value.Value, conditionType string) string {
	for _, condition := range object.Field("status").Field("conditions").Items() {
		if condition.Field("type").Str() == conditionType {
			return condition.Field("status").Str()
		}
	}
	return "Unknown"
}

func hasCondition(object value.Value, conditionType string) bool {
	return conditionStatus(object, conditionType) == "True"
}
