package manifest

import (
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// At returns where the value at a place is. A place is one or more field
// paths, each relative to the one before: "spec.pipeline[0].input",
// "resources[2].type". For a place that the document lacks it is KeyAt.
func (d *Document) At(place ...program.Place) diagnostic.Position {
	if _, node, ok := d.Find(place...); ok {
		return d.File.Position(node)
	}
	return d.KeyAt(place...)
}

// KeyAt returns where the key of a place is, or a list item itself. For a
// place that the document lacks it gives the nearest one on the way there.
func (d *Document) KeyAt(place ...program.Place) diagnostic.Position {
	key, _, _ := d.Find(place...)
	return d.File.Position(key)
}

// SpanAt returns where a span of the string at a place is. If the place has no
// string, or an escape comes before the span, it is At.
func (d *Document) SpanAt(span expr.Span, place ...program.Place) diagnostic.Position {
	if _, node, ok := d.Find(place...); ok && node.Kind == yaml.ScalarNode {
		return d.File.span(node, span)
	}
	return d.At(place...)
}

// Errorf returns an error at the key of a place.
func (d *Document) Errorf(place program.Place, format string, args ...any) *diagnostic.Diagnostic {
	return diagnostic.Errorf(d.KeyAt(place), format, args...)
}

// Find returns the nodes of a place, through aliases and merge keys. A list
// item is its own key. If the document lacks the place, ok is false and the
// nodes are those of the nearest one on the way there.
func (d *Document) Find(place ...program.Place) (key, node *yaml.Node, ok bool) {
	key, node = d.Node, d.Node
	for _, path := range place {
		segments, err := value.ParsePath(string(path))
		if err != nil {
			return key, node, false
		}
		if key, node, ok = descend(key, node, segments); !ok {
			return key, node, false
		}
	}
	return key, node, true
}

// KeyAtPath is KeyAt for a parsed path, whose keys may hold what no field path can spell.
func (d *Document) KeyAtPath(path value.Path) diagnostic.Position {
	key, _, _ := descend(d.Node, d.Node, path)
	return d.File.Position(key)
}

func descend(key, node *yaml.Node, path value.Path) (_, _ *yaml.Node, ok bool) {
	for _, s := range path {
		f := child(unalias(node), s)
		if f.Value == nil {
			return key, node, false
		}
		key, node = f.Key, f.Value
	}
	return key, node, true
}

func child(n *yaml.Node, s value.Segment) Field {
	switch {
	case s.Type == value.SegmentField:
		return Lookup(n, s.Field)
	case s.Type != value.SegmentIndex:
		return Field{}
	case n.Kind != yaml.SequenceNode:
		return Lookup(n, strconv.FormatUint(uint64(s.Index), 10))
	case int(s.Index) < len(n.Content):
		return Field{Key: n.Content[s.Index], Value: n.Content[s.Index]}
	}
	return Field{}
}
