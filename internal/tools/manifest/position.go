package manifest

import (
	"strconv"
	"strings"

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
// string, it is At.
func (d *Document) SpanAt(span expr.Span, place ...program.Place) diagnostic.Position {
	if _, node, ok := d.Find(place...); ok && node.Kind == yaml.ScalarNode {
		return d.File.span(node, span)
	}
	return d.At(place...)
}

// KeySpanAt is SpanAt for the key of a place.
func (d *Document) KeySpanAt(span expr.Span, place ...program.Place) diagnostic.Position {
	if key, _, ok := d.Find(place...); ok && key.Kind == yaml.ScalarNode {
		return d.File.span(key, span)
	}
	return d.KeyAt(place...)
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
		if strings.Contains(string(path), "${") {
			if k, n := search(node, "", path); n != nil {
				key, node = k, n
				continue
			}
		}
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

// search finds a place below the node at another by how the two are spelled, or gives nil. It is for the keys of a
// template, whose brackets and quotes a field path would misread.
func search(n *yaml.Node, at, want program.Place) (key, node *yaml.Node) {
	try := func(f Field, place program.Place) {
		switch {
		case node != nil:
		case place == want:
			key, node = f.Key, f.Value
		case want.Within(place):
			key, node = search(f.Value, place, want)
		}
	}
	for _, f := range Fields(n) {
		try(f, at.Field(f.Name))
	}
	for i, item := range Items(n) {
		try(Field{Key: item, Value: item}, at.Item(i))
	}
	return key, node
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
