package migrate

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

func resolved(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func isNull(n *yaml.Node) bool { return resolved(n).ShortTag() == "!!null" }

func child(n *yaml.Node, name string) *yaml.Node { return manifest.Lookup(n, name).Value }

// under returns the value below some keys, or null if there is none.
func under(n *yaml.Node, names ...string) *yaml.Node {
	for _, name := range names {
		if n = child(n, name); n == nil {
			return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
		}
	}
	return n
}

func items(n *yaml.Node, name string) []*yaml.Node { return manifest.Items(under(n, name)) }

func itemStep(i int) value.Segment { return value.Segment{Type: value.SegmentIndex, Index: uint32(i)} }

// textOf returns how a field's scalar is spelled, or "" if it is absent or null.
func textOf(n *yaml.Node, name string) string {
	if v := under(n, name); !isNull(v) {
		return resolved(v).Value
	}
	return ""
}

// text returns a string, in quotes if it would otherwise be read as something else.
func text(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: s}
	if !manifest.IsPlainText(s) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func field(name string, v *yaml.Node) manifest.Field {
	return manifest.Field{Name: name, Key: text(name), Value: v}
}

func withValue(f manifest.Field, v *yaml.Node) manifest.Field {
	f.Value = v
	return f
}

func object(fields ...manifest.Field) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range fields {
		n.Content = append(n.Content, f.Key, f.Value)
	}
	return n
}

func list(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

// replacing gives a new node the style, place and comments of the one that it replaces. Its anchor stays with the old one.
func replacing(old, n *yaml.Node) *yaml.Node {
	n.Style, n.Line, n.Column = resolved(old).Style&yaml.FlowStyle, old.Line, old.Column
	n.HeadComment, n.LineComment, n.FootComment = old.HeadComment, old.LineComment, old.FootComment
	return n
}

// named returns a test for a field's name.
func named(name string) func(manifest.Field) bool {
	return func(f manifest.Field) bool { return f.Name == name }
}

// withField returns a copy of a mapping, in block style, with a new node for the value of one of its fields.
func withField(n *yaml.Node, name string, v *yaml.Node) *yaml.Node {
	v.LineComment = child(n, name).LineComment
	out := mapField(n, name, func(*yaml.Node) *yaml.Node { return v })
	out.Style = 0
	return out
}

// mapItems returns a list with each item replaced, or the same node if none differs.
func mapItems(n *yaml.Node, replace func(int, *yaml.Node) *yaml.Node) *yaml.Node {
	old := manifest.Items(n)
	replaced := make([]*yaml.Node, len(old))
	for i, item := range old {
		replaced[i] = replace(i, item)
	}
	if slices.Equal(old, replaced) {
		return n
	}
	return replacing(n, list(replaced...))
}

// mapField returns an object with the value of one field replaced, or the same node if it lacks that or it does not differ.
func mapField(n *yaml.Node, name string, replace func(*yaml.Node) *yaml.Node) *yaml.Node {
	old := child(n, name)
	if old == nil {
		return n
	}
	v := replace(old)
	if v == old {
		return n
	}
	fields := manifest.Fields(n)
	fields[slices.IndexFunc(fields, named(name))].Value = v
	return replacing(n, object(fields...))
}

// mapEach is mapField for each item of the field's list.
func mapEach(n *yaml.Node, name string, replace func(*yaml.Node) *yaml.Node) *yaml.Node {
	return mapField(n, name, func(list *yaml.Node) *yaml.Node {
		return mapItems(list, func(_ int, item *yaml.Node) *yaml.Node { return replace(item) })
	})
}
