package manifest

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"sync"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Shape is the fields of an object, or of each object of a list. A nil Shape takes anything.
type Shape map[string]Shape

func (s Shape) with(field string) Shape {
	more := Shape{field: nil}
	maps.Copy(more, s)
	return more
}

// Prune returns the value at a path less the fields that the shape lacks. It copies all that has a shape. unknown, which
// may be nil, is told of each such field, in no order, with the shape of its object. It must not keep the path.
func (s Shape) Prune(v any, at value.Path, unknown func(value.Path, Shape)) any {
	if s == nil {
		return v
	}
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = s.Prune(item, append(at, value.Segment{Type: value.SegmentIndex, Index: uint32(i)}), unknown)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, member := range v {
			if inner, ok := s[key]; ok {
				fields[key] = inner.Prune(member, append(at, value.Segment{Field: key}), unknown)
			} else if unknown != nil {
				unknown(append(at, value.Segment{Field: key}), s)
			}
		}
		return fields
	}
	return v
}

// Shape returns the fields that a Composition may have in any release of Crossplane. Inputs take anything, and so do
// the native fields of one that is not native.
func (c *Composition) Shape() Shape {
	s := compositionShape()
	if c.Kind() == xpv1.CompositionRevisionKind {
		s = revisionShape()
	}
	s = maps.Clone(s)
	s["spec"] = s["spec"].with("functions").with("publishConnectionDetailsWithStoreConfigRef")
	for name, inner := range NativeShape {
		if s["spec"][name] = nil; c.Native {
			s["spec"][name] = inner
		}
	}
	return s
}

var (
	compositionShape = sync.OnceValue(func() Shape { return ShapeOf(reflect.TypeFor[xpv1.Composition]()) })
	revisionShape    = sync.OnceValue(func() Shape { return ShapeOf(reflect.TypeFor[xpv1.CompositionRevision]()) })
)

// ShapeOf returns the shape of a Go type with JSON tags.
func ShapeOf(t reflect.Type) Shape {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	s := Shape{}
	for f := range t.Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name == "" {
			maps.Copy(s, ShapeOf(f.Type))
		} else {
			s[name] = ShapeOf(f.Type)
		}
	}
	return s
}
