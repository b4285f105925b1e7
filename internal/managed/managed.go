// Package managed tells which fields of an observed object Crossplane applied, going by its managedFields.
package managed

import (
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/value"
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

// Live returns the part of an object that a manager applied, or all of one that has no managedFields.
func Live(object value.Value, manager string) value.Value {
	entries := object.Field("metadata").Field("managedFields")
	if entries.IsEmpty() {
		return object
	}
	ours := func(entry value.Value) bool {
		return entry.Field("operation").Str() == "Apply" && strings.HasPrefix(entry.Field("manager").Str(), manager)
	}
	var root claim
	for _, own := range []bool{true, false} {
		for _, entry := range entries.Items() {
			if ours(entry) == own {
				root.add(entry.Field("fieldsV1"), own)
			}
		}
	}
	return root.fields(object)
}

// Applied returns what to declare so that applying it changes nothing in a composed resource.
func Applied(arena *value.Arena, object value.Value) (value.Value, error) {
	applied := Live(object, ComposedManager).Freeze()
	if object.Field("metadata").Field("managedFields").IsEmpty() {
		arena.Delete(&applied, value.Fields("status"))
	}
	for _, key := range serverMetadata {
		arena.Delete(&applied, value.Fields("metadata", key))
	}
	// No manager owns an object's identity.
	for _, path := range identity {
		if v, _ := object.Get(path); !v.IsEmpty() {
			if err := arena.Set(&applied, path, v); err != nil {
				return value.Value{}, err
			}
		}
	}
	return applied, nil
}

var identity = []value.Path{value.Fields("apiVersion"), value.Fields("kind"), value.Fields("metadata", "name"), value.Fields("metadata", "namespace")}
