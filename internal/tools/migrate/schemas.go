package migrate

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// Schemas knows the built-in kinds, and those of some XRDs and CRDs. It is not safe for concurrent use.
type Schemas struct {
	definitions map[schema.GroupKind][]*manifest.Definition
	types       map[typeKey]*objectType
	missing     map[string]bool
}

type typeKey struct {
	definition *manifest.Definition
	gvk        schema.GroupVersionKind
}

// An objectType is a type whose schema is known, unless it has an err.
type objectType struct {
	kind       string
	undeclared func(map[string]any) ([]value.Path, error)
	// sample has each field that the schema declares.
	sample func() any
	// hasV1Fields says that it is an XR or a claim to which Crossplane v1 gives more fields than its schema has here.
	hasV1Fields bool
	err         error
}

// NewSchemas indexes the XRDs and CRDs among docs.
func NewSchemas(docs []*manifest.Document) *Schemas {
	s := &Schemas{map[schema.GroupKind][]*manifest.Definition{}, map[typeKey]*objectType{}, map[string]bool{}}
	for _, d := range docs {
		def := d.Definition()
		if def == nil {
			continue
		}
		for _, kind := range []string{def.Defines.Kind, def.ClaimKind} {
			if gk := (schema.GroupKind{Group: def.Defines.Group, Kind: kind}); kind != "" {
				s.definitions[gk] = append(s.definitions[gk], def)
			}
		}
	}
	return s
}

// Missing returns the kinds that Compositions have needed, and that nothing defines.
func (s *Schemas) Missing() []string { return slices.Sorted(maps.Keys(s.missing)) }

// typeOf returns a type for a Composition in a file, or nil if nothing defines it.
func (s *Schemas) typeOf(gvk schema.GroupVersionKind, file string) *objectType {
	key := typeKey{manifest.Nearest(s.definitions[gvk.GroupKind()], file), gvk}
	if t, ok := s.types[key]; ok || gvk.Kind == "" {
		return t
	}
	var t *objectType
	if key.definition != nil {
		t = definedType(key.definition, gvk)
	} else if b := apiserver.NewBuiltIn(gvk); b != nil {
		t = &objectType{kind: gvk.Kind, undeclared: b.Undeclared, sample: sync.OnceValue(func() any { return sampleOf(b.Schema()) })}
	} else {
		s.missing[gvk.GroupKind().String()] = true
	}
	s.types[key] = t
	return t
}

func definedType(def *manifest.Definition, gvk schema.GroupVersionKind) *objectType {
	t := &objectType{kind: gvk.Kind, hasV1Fields: def.Scope == manifest.ScopeLegacyCluster}
	defined, err := def.Type(gvk)
	if t.err = err; err != nil {
		return t
	}
	endpoint, err := apiserver.NewEndpoint(defined)
	if t.err = err; err != nil {
		return t
	}
	t.undeclared, t.sample = endpoint.Undeclared, sync.OnceValue(func() any { return sampleOf(defined.Schema()) })
	_, t.err = t.undeclared(map[string]any{})
	return t
}

// lacks returns the fields of an object that the type does not declare.
func (t *objectType) lacks(object any) []value.Path {
	fields, ok := object.(map[string]any)
	if t == nil || !ok {
		return nil
	}
	paths, _ := t.undeclared(fields) // It fails only for a fault of the schema, and so would have before.
	return slices.DeleteFunc(paths, func(p value.Path) bool {
		return t.hasV1Fields && len(p) == 2 && p[0].Field == "spec" && slices.Contains(manifest.V1SpecFields, p[1].Field)
	})
}

// describe says that the type lacks a field, and what may have been meant.
func (t *objectType) describe(lacked value.Path, consequence string) string {
	message := fmt.Sprintf("%s has no field %.300s, so %s", t.kind, lacked, consequence)
	siblings, _ := t.sampleAt(lacked[:len(lacked)-1]).(map[string]any)
	if meant := spelling.Nearest(lacked[len(lacked)-1].Field, slices.Sorted(maps.Keys(siblings))); meant != "" {
		message += fmt.Sprintf("; did you mean %q?", meant)
	}
	return message
}

// sampleAt returns the part of the type's sample at a path, or nil.
func (t *objectType) sampleAt(path value.Path) any {
	if t == nil {
		return nil
	}
	v := t.sample()
	for _, s := range path {
		if items, ok := v.([]any); ok && s.Type != value.SegmentField {
			v = items[0]
			continue
		}
		fields, _ := v.(map[string]any)
		v = fields[s.Field]
	}
	return v
}

// sampleOf returns a value with each declared field, and one item in each list. A number is 0. Any other scalar is null,
// and so is an object that takes any field.
func sampleOf(s *extv1.JSONSchemaProps) any {
	switch {
	case s.Items != nil && s.Items.Schema != nil:
		return []any{sampleOf(s.Items.Schema)}
	case s.Type == "integer" || s.Type == "number":
		return int64(0)
	case len(s.Properties) == 0 || s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields:
		return nil
	}
	fields := make(map[string]any, len(s.Properties))
	for name, property := range s.Properties {
		fields[name] = sampleOf(&property)
	}
	return fields
}

// size counts the values in one.
func size(v any) int {
	n := 1
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			n += size(item)
		}
	case map[string]any:
		for _, member := range v {
			n += size(member)
		}
	}
	return n
}

// nest returns an object that has only a value at a path. An index or a wildcard becomes the only item of a list.
func nest(path value.Path, v any) any {
	for _, s := range slices.Backward(path) {
		if s.Type == value.SegmentField {
			v = map[string]any{s.Field: v}
		} else {
			v = []any{v}
		}
	}
	return v
}
