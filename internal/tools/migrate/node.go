package migrate

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

func resolved(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// lookUp returns a mapping's field, which is zero if it has none of that name.
func lookUp(n *yaml.Node, name string) manifest.Field {
	for _, f := range manifest.Fields(n) {
		if f.Name == name {
			return f
		}
	}
	return manifest.Field{}
}

func child(n *yaml.Node, name string) *yaml.Node { return lookUp(n, name).Value }

func items(n *yaml.Node, name string) []*yaml.Node {
	return manifest.Items(cmp.Or(child(n, name), &yaml.Node{}))
}

// textOf returns how a field's scalar is spelled, or "" if it is absent or null.
func textOf(n *yaml.Node, name string) string {
	if v := child(n, name); v != nil && resolved(v).ShortTag() != "!!null" {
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

func holding(f manifest.Field, v *yaml.Node) manifest.Field {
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

// like gives a new node the style, place and comments of the one that it replaces. Its anchor stays with the old one.
func like(old, n *yaml.Node) *yaml.Node {
	n.Style, n.Line, n.Column = resolved(old).Style&yaml.FlowStyle, old.Line, old.Column
	n.HeadComment, n.LineComment, n.FootComment = old.HeadComment, old.LineComment, old.FootComment
	return n
}

// withField returns a copy of a mapping, in block style, with another value for one of its fields.
func withField(n *yaml.Node, name string, v *yaml.Node) *yaml.Node {
	fields := manifest.Fields(n)
	i := slices.IndexFunc(fields, func(f manifest.Field) bool { return f.Name == name })
	v.LineComment, fields[i].Value = fields[i].Value.LineComment, v
	out := like(n, object(fields...))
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
	return like(n, list(replaced...))
}

// A copier makes a tree fit to print.
type copier struct {
	replacements map[*yaml.Node]*yaml.Node
	// anchored and copies have, by anchor, the node that last took it and that node's copy.
	anchored, copies map[string]*yaml.Node
	// fromJSON says that the document has no styles of its own to keep.
	fromJSON bool
}

// printable returns a copy of a document with some nodes replaced. Nodes have moved and gone, so each anchor is put
// where its node now first appears.
func printable(root *yaml.Node, replacements map[*yaml.Node]*yaml.Node) *yaml.Node {
	c := copier{replacements, map[string]*yaml.Node{}, map[string]*yaml.Node{}, isFlow(root.Content[0])}
	return c.copy(root)
}

func (c copier) copy(at *yaml.Node) *yaml.Node {
	n := cmp.Or(c.replacements[resolved(at)], resolved(at))
	out := *n
	if n.Anchor != "" && c.anchored[n.Anchor] == n {
		out = yaml.Node{Kind: yaml.AliasNode, Value: n.Anchor, Alias: c.copies[n.Anchor]}
	} else if n.Anchor != "" {
		c.anchored[n.Anchor], c.copies[n.Anchor] = n, &out
	}
	out.HeadComment, out.LineComment, out.FootComment = at.HeadComment, at.LineComment, at.FootComment
	c.restyle(&out)
	out.Content = slices.Clone(out.Content)
	for i, inner := range out.Content {
		out.Content[i] = c.copy(inner)
	}
	return &out
}

func (c copier) restyle(n *yaml.Node) {
	if n.Style&yaml.TaggedStyle != 0 || n.Tag == "!!merge" {
		return
	}
	// With its tag the printer would quote what YAML 1.2 takes for text, and Kubernetes does not.
	n.Tag = ""
	switch {
	case n.Kind != yaml.ScalarNode && c.fromJSON:
		n.Style = 0
	case n.Kind != yaml.ScalarNode:
	case n.Style == 0 && n.Value == "":
		n.Value = "null"
	case n.Style != 0 && c.fromJSON:
		n.Style = text(n.Value).Style
	}
}

func printTree(n *yaml.Node) (string, error) {
	var b strings.Builder
	d, err := yaml.NewDumper(&b, yaml.WithIndent(2), yaml.WithCompactSeqIndent(true), yaml.WithLineWidth(-1))
	if err != nil {
		return "", err
	}
	err = cmp.Or(d.Dump(n), d.Close())
	return b.String(), err
}
