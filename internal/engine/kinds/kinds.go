// Package kinds knows what is special about some kinds of Kubernetes object.
package kinds

import (
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A GroupKind is the type of an object, in any version.
type GroupKind struct{ Group, Kind string }

var (
	secret = GroupKind{"", "Secret"}
	crd    = GroupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}

	// ManifestPath is where a provider-kubernetes Object has its manifest.
	ManifestPath = value.Fields("spec", "forProvider", "manifest")
	// liveManifestPath is where it reports what it has found.
	liveManifestPath = value.Fields("status", "atProvider", "manifest")
)

// Of returns an object's type.
func Of(object value.Value) GroupKind {
	group, _, grouped := strings.Cut(object.Field("apiVersion").Str(), "/")
	if !grouped {
		group = ""
	}
	return GroupKind{group, object.Field("kind").Str()}
}

// ManifestOf returns the manifest inside a provider-kubernetes Object, or an absent value.
func ManifestOf(object value.Value) value.Value { return wrappedAt(object, ManifestPath) }

// HasOpenManifest reports whether an object is a provider-kubernetes Object that does not say what kind it is for.
func HasOpenManifest(object value.Value) bool {
	return isWrapper(object) && ManifestOf(object).Field("kind").Str() == ""
}

func isWrapper(object value.Value) bool {
	return object.Field("kind").Str() == "Object" && slices.Contains([]string{"kubernetes.crossplane.io", "kubernetes.m.crossplane.io"}, Of(object).Group)
}

func wrappedAt(object value.Value, path value.Path) value.Value {
	if !isWrapper(object) {
		return value.Value{}
	}
	manifest, _ := object.Get(path) // An Object of another shape wraps nothing.
	return manifest
}

func isOrWraps(object value.Value, want GroupKind) bool {
	kind := object.Field("kind").Str()
	return kind == want.Kind && Of(object) == want || kind == "Object" && isOrWraps(ManifestOf(object), want)
}

// IsSecret reports whether an object is a Secret, or a provider-kubernetes Object for one.
func IsSecret(object value.Value) bool {
	return isOrWraps(object, secret) || isOrWraps(wrappedAt(object, liveManifestPath), secret)
}

// IsCRD reports whether an object is a CustomResourceDefinition, or a provider-kubernetes Object for one.
func IsCRD(object value.Value) bool { return isOrWraps(object, crd) }

// Condition returns an object's status condition of a type, or an absent value.
func Condition(object value.Value, conditionType string) value.Value {
	for _, condition := range object.Field("status").Field("conditions").Items() {
		if condition.Field("type").Str() == conditionType {
			return condition
		}
	}
	return value.Value{}
}

// ConditionStatus returns the status of an object's condition. An absent one is Unknown.
func ConditionStatus(object value.Value, conditionType string) string {
	if condition := Condition(object, conditionType); condition.Exists() {
		return condition.Field("status").Str()
	}
	return "Unknown"
}

// HasCondition reports whether an object's condition is True.
func HasCondition(object value.Value, conditionType string) bool {
	return ConditionStatus(object, conditionType) == "True"
}
