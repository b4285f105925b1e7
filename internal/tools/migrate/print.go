package migrate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A copier makes a tree fit to print. Nodes have moved and gone, so each anchor is put where its node now first appears.
type copier struct {
	replacements map[*yaml.Node]*yaml.Node
	// anchored and copies have, by anchor, the node that last took it and that node's copy.
	anchored, copies map[string]*yaml.Node
	// fromJSON says that the document has no styles of its own to keep, and bare that comments are left out.
	fromJSON, bare bool
	// kept, unless it is nil, gets each node that is copied.
	kept spots
}

func newCopier(fromJSON bool) copier {
	return copier{replacements: map[*yaml.Node]*yaml.Node{}, anchored: map[string]*yaml.Node{}, copies: map[string]*yaml.Node{}, fromJSON: fromJSON}
}

func (c copier) copy(at *yaml.Node) *yaml.Node {
	n := cmp.Or(c.replacements[resolved(at)], resolved(at))
	out := *n
	if n.Anchor != "" && c.anchored[n.Anchor] == n {
		out = yaml.Node{Kind: yaml.AliasNode, Value: n.Anchor, Alias: c.copies[n.Anchor]}
	} else if n.Anchor != "" {
		c.anchored[n.Anchor], c.copies[n.Anchor] = n, &out
	}
	if out.HeadComment, out.LineComment, out.FootComment = "", "", ""; !c.bare {
		out.HeadComment, out.LineComment, out.FootComment = at.HeadComment, at.LineComment, at.FootComment
	}
	if c.kept != nil {
		c.kept[spotOf(at)], c.kept[spotOf(resolved(at))] = true, true
	}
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

// snippet prints a node for the editor. A failure shows when its result is checked.
func snippet(n *yaml.Node) string {
	text, _ := printTree(n)
	return text
}

// asJSON returns a YAML document as JSON, in the same order, and indented as the lines that it was made from.
func asJSON(f *manifest.File, lines []string) string {
	var compact, out bytes.Buffer
	writeJSON(&compact, f, f.Documents[0].Root.Content[0])
	indent := "  "
	if len(lines) > 1 {
		indent = cmp.Or(lines[1][:len(lines[1])-len(strings.TrimLeft(lines[1], " \t"))], indent)
	}
	_ = json.Indent(&out, compact.Bytes(), "", indent) // It is valid.
	return out.String() + "\n"
}

// writeJSON writes a node that was JSON before, so that nothing can fail.
func writeJSON(b *bytes.Buffer, f *manifest.File, n *yaml.Node) {
	if n.Kind == yaml.ScalarNode {
		v, _ := f.Value(n)
		e := json.NewEncoder(b)
		e.SetEscapeHTML(false)
		_ = e.Encode(v)
		return
	}
	brackets, separators := "[]", ",,"
	if n.Kind == yaml.MappingNode {
		brackets, separators = "{}", ",:"
	}
	b.WriteByte(brackets[0])
	for i, inner := range n.Content {
		if i > 0 {
			b.WriteByte(separators[i%2])
		}
		writeJSON(b, f, inner)
	}
	b.WriteByte(brackets[1])
}
