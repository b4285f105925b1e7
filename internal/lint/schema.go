package lint

import (
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A schema says what a value may be. Nil allows anything.
type schema = extv1.JSONSchemaProps

func listOf(item *schema) *schema {
	return &schema{Type: "array", Items: &extv1.JSONSchemaPropsOrArray{Schema: item}}
}

var kindsOfType = map[string][]value.Kind{
	"boolean": {value.Bool}, "integer": {value.Number}, "number": {value.Number},
	"string": {value.String}, "object": {value.Object}, "array": {value.List},
}

var allKinds = []value.Kind{value.Bool, value.Number, value.String, value.Object, value.List}

// kindsOf returns the kinds that a schema allows, null aside. The caller must not change them.
func kindsOf(s *schema) []value.Kind {
	switch {
	case s == nil:
	case s.XIntOrString:
		return []value.Kind{value.Number, value.String}
	case kindsOfType[s.Type] != nil:
		return kindsOfType[s.Type]
	}
	return allKinds
}

func allows(s *schema, k value.Kind) bool { return slices.Contains(kindsOf(s), k) }

func isOpen(s *schema) bool { return s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields }

// itemOf returns the schema of a list's items or a map's values.
func itemOf(s *schema) *schema {
	switch {
	case s == nil:
	case s.Items != nil && s.Items.Schema != nil && isOpen(s): // The API server keeps the items' unknown fields too.
		item := *s.Items.Schema
		item.XPreserveUnknownFields = s.XPreserveUnknownFields
		return &item
	case s.Items != nil:
		return s.Items.Schema
	case s.AdditionalProperties != nil && len(s.Properties) == 0:
		return s.AdditionalProperties.Schema
	}
	return nil
}

// fieldOf returns the schema of an object's field, and whether the object can have it.
func fieldOf(s *schema, name string) (*schema, bool) {
	if field, ok := objectFields[name]; ok && s.XEmbeddedResource {
		return &field, true
	}
	if field, ok := s.Properties[name]; ok {
		return &field, true
	}
	if more := s.AdditionalProperties; more != nil && (more.Allows || more.Schema != nil) {
		return more.Schema, true
	}
	return nil, isOpen(s) || s.Type == "" && len(s.Properties) == 0
}

// A miss is where a path leaves a schema.
type miss struct {
	path value.Path
	// at is the segment that cannot be followed from parent.
	at     int
	parent *schema
	// misfit says that the parent is of the wrong type. Otherwise it lacks the field.
	misfit bool
	// spell writes a path as its author would have to, if that is not as a field path.
	spell func(value.Path) string
}

// follow returns the schema at the end of a path. A wildcard stands for one member.
func follow(s *schema, path value.Path) (*schema, *miss) {
	for i := 0; i < len(path) && s != nil; i++ {
		parent, found := s, true
		switch segment := path[i]; {
		case segment.Type == value.SegmentField && allows(s, value.Object):
			s, found = fieldOf(s, segment.Field)
		case segment.Type != value.SegmentField && allows(s, value.List), segment.Type == value.SegmentWildcard && allows(s, value.Object):
			s = itemOf(s)
		default:
			return nil, &miss{path: path, at: i, parent: parent, misfit: true}
		}
		if !found {
			return nil, &miss{path: path, at: i, parent: parent}
		}
		if filter := path[i].Filter; filter != nil {
			item := append(slices.Clone(path[:i]), value.Segment{Type: value.SegmentWildcard})
			if _, m := follow(s, filter.Path); m != nil {
				m.path, m.at = append(item, filter.Path...), len(item)+m.at
				return nil, m
			}
		}
	}
	return s, nil
}

// isAlwaysSet reports whether each object of a schema has a value at a path.
func isAlwaysSet(s *schema, path value.Path) bool {
	for _, segment := range path {
		field, ok := s.Properties[segment.Field]
		if !ok || field.Nullable || field.Default == nil && !slices.Contains(s.Required, segment.Field) {
			return false
		}
		s = &field
	}
	return true
}
