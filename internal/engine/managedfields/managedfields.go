// Package managedfields tells which fields of an observed object Crossplane applied, going by its managedFields.
package managedfields

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// How the names of Crossplane's field managers start. A composed resource that is an XR itself has both.
const (
	// ComposedManager applies composed resources.
	ComposedManager = "apiextensions.crossplane.io/composed/"
	// CompositeManager applies an XR's status.
	CompositeManager = "apiextensions.crossplane.io/composite"
)

// serverMetadata is the metadata that the API server sets.
var serverMetadata = []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink"}

// Live returns an object's identity and the part of it that a manager applied, or all of it if that manager has no
// entry. A Secret has its stringData again.
func Live(arena *value.Arena, object value.Value, manager string) value.Value {
	claims := claimsOf(object, manager)
	if claims == nil {
		return WithStringData(arena, object)
	}
	live := claims.extractFrom(arena, object)
	if !live.Field("stringData").Exists() {
		return WithStringData(arena, live)
	}
	return live
}

// Applied returns what to declare so that applying it changes nothing in a composed resource.
func Applied(arena *value.Arena, object value.Value) value.Value {
	applied := object.Freeze()
	if claims := claimsOf(object, ComposedManager); claims != nil {
		applied = claims.extractFrom(arena, object)
	} else {
		arena.Delete(&applied, value.Fields("status"))
		arena.Delete(&applied, value.Fields("metadata", "finalizers"))
	}
	for _, key := range serverMetadata {
		arena.Delete(&applied, value.Fields("metadata", key))
	}
	return applied
}

// WithStringData returns a Secret with its data decoded as stringData too, which the API server takes but never gives
// back. Any other object comes back as it is.
func WithStringData(arena *value.Arena, object value.Value) value.Value {
	if object.Field("kind").Str() != "Secret" || object.Field("apiVersion").Str() != "v1" {
		return object
	}
	object = object.Freeze()
	for _, m := range object.Field("data").Members() {
		if text, err := base64.StdEncoding.DecodeString(m.Value.Str()); err == nil && utf8.Valid(text) {
			_ = arena.Set(&object, value.Fields("stringData", m.Key), value.NewString(string(text))) // Else it is no Secret.
		}
	}
	return object
}

// claimsOf returns what a manager claims of an object, or nil if it has no entry. An entry of another API version names
// that version's fields, so it does not count.
func claimsOf(object value.Value, manager string) *claim {
	var ours, others []value.Value
	for _, entry := range object.Field("metadata").Field("managedFields").Items() {
		switch version := entry.Field("apiVersion").Str(); {
		case version != "" && version != object.Field("apiVersion").Str():
		case entry.Field("operation").Str() == "Apply" && strings.HasPrefix(entry.Field("manager").Str(), manager):
			ours = append(ours, entry)
		default:
			others = append(others, entry)
		}
	}
	if ours == nil {
		return nil
	}
	root := &claim{}
	for i, entry := range append(ours, others...) {
		root.add(entry.Field("fieldsV1"), i < len(ours))
	}
	return root
}

// extractFrom returns the claimed part of a whole object, with its identity, which no manager owns.
func (c *claim) extractFrom(arena *value.Arena, object value.Value) value.Value {
	part := c.fields(WithStringData(arena, object))
	for _, path := range identity {
		if v, _ := object.Get(path); !v.IsEmpty() {
			_ = arena.Set(&part, path, v) // The object was read at this path.
		}
	}
	return part.Freeze()
}

var identity = []value.Path{value.Fields("apiVersion"), value.Fields("kind"), value.Fields("metadata", "name"), value.Fields("metadata", "namespace")}
