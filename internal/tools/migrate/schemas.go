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
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
)

// schemas knows the built-in kinds, and those of some XRDs and CRDs. It is safe for concurrent use.
type schemas struct {
	*manifest.Catalog[typeCache]

	builtIn typeCache
	// declarers has what declarer has found.
	declarers once.Map[fieldKey, string]
}

type typeCache = once.Map[typeKey, *objectType]

type typeKey struct {
	definition *manifest.Definition
	gvk        schema.GroupVersionKind
}

// An objectType is a type whose schema is known, unless it has an err.
type objectType struct {
	schema.GroupVersionKind

	undeclared func(map[string]any) ([]value.Path, error)
	// sample has each field that the schema declares.
	sample func() any
	// definition is nil for a built-in type.
	definition *manifest.Definition
	err        error
	// tied are the types of the other definitions that are as near.
	tied []*objectType
}

type fieldKey struct {
	gvk  schema.GroupVersionKind
	path string
}

// typeOf returns a type for a Composition in a file, or nil if nothing defines it.
func (s *schemas) typeOf(gvk schema.GroupVersionKind, file string) *objectType {
	var types []*objectType
	for _, d := range s.Nearest(gvk.GroupKind(), file) {
		types = append(types, s.typesFrom(d, gvk)...)
	}
	usable := slices.DeleteFunc(slices.Clone(types), func(t *objectType) bool { return t.err != nil })
	switch {
	case len(types) == 0:
		t, _ := s.builtIn.Get(typeKey{gvk: gvk}, func() (*objectType, error) { return builtInType(gvk), nil })
		return t
	case len(usable) == 0:
		return types[len(types)-1]
	}
	t := *usable[len(usable)-1]
	t.tied = usable[max(len(usable)-manifest.MostTied, 0) : len(usable)-1]
	return &t
}

// declarer returns the file of any definition at hand that has a field, or "".
func (s *schemas) declarer(gvk schema.GroupVersionKind, path value.Path) string {
	file, _ := s.declarers.Get(fieldKey{gvk, path.String()}, func() (string, error) {
		for _, d := range s.ByKind[gvk.GroupKind()] {
			if slices.ContainsFunc(s.typesFrom(d, gvk), func(t *objectType) bool { return t.err == nil && len(t.lacks(nest(path, nil))) == 0 }) {
				return d.Origin.File, nil
			}
		}
		return "", nil
	})
	return file
}

// typesFrom returns the type that each of a file's definitions has.
func (s *schemas) typesFrom(d *manifest.Declared, gvk schema.GroupVersionKind) []*objectType {
	definitions, cache := s.Load(d)
	types := make([]*objectType, len(definitions))
	for i, def := range definitions {
		types[i], _ = cache.Get(typeKey{def, gvk}, func() (*objectType, error) { return definedType(def, gvk), nil })
	}
	return types
}

// builtInType returns nil for a type that is not one of Kubernetes' own.
func builtInType(gvk schema.GroupVersionKind) *objectType {
	b := apiserver.NewBuiltIn(gvk)
	if b == nil {
		return nil
	}
	return &objectType{GroupVersionKind: gvk, undeclared: b.Undeclared, sample: sync.OnceValue(func() any { return sampleOf(b.Schema()) })}
}

func definedType(def *manifest.Definition, gvk schema.GroupVersionKind) *objectType {
	t := &objectType{GroupVersionKind: gvk, definition: def}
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

// lacks returns the fields of an object that the type, or one that it is tied with, does not declare.
func (t *objectType) lacks(object any) []value.Path {
	fields, ok := object.(map[string]any)
	if t == nil || !ok {
		return nil
	}
	paths, _ := t.undeclared(fields) // It fails only for a fault of the schema, and so would have before.
	for _, other := range t.tied {
		for _, path := range other.lacks(object) {
			if !slices.ContainsFunc(paths, path.HasPrefix) {
				paths = append(paths, path)
			}
		}
	}
	return slices.DeleteFunc(paths, func(p value.Path) bool { return t.definition != nil && t.definition.IsV1Field(p) })
}

// describe says that the type lacks a field, and what may have been meant.
func (t *objectType) describe(lacked value.Path, consequence string) string {
	message := fmt.Sprintf("%s has no field %.300s, so %s", t.Kind, lacked, consequence)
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
