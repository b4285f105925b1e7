package migrate

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A printed tree has only what is still in force. This file finds the rest of the user's text, whatever it was left out
// for, by comparing the document before and after.

// A remnant is a field or an item that a printed tree lacks.
type remnant struct {
	path       value.Path
	key, value *yaml.Node
}

// A spot identifies a node of the file, and the nodes that replace it. A map in block style starts where its first key does.
type spot struct {
	line, column int
	scalar       bool
}

type spots map[spot]bool

func spotOf(n *yaml.Node) spot { return spot{n.Line, n.Column, n.Kind == yaml.ScalarNode} }

func (kept spots) addAll(n *yaml.Node) {
	kept[spotOf(n)] = true
	for _, inner := range n.Content {
		kept.addAll(inner)
	}
}

// remnants returns the outermost parts of a node that are not kept, a key that a later one overrides too.
func (kept spots) remnants(n *yaml.Node, at value.Path) (all []remnant) {
	visit := func(key, v *yaml.Node, s value.Segment) {
		if path := append(at, s); kept[spotOf(key)] { //nolint:gocritic // The path is a stack.
			all = append(all, kept.remnants(v, path)...)
		} else {
			all = append(all, remnant{slices.Clone(path), key, v})
		}
	}
	for i, inner := range n.Content {
		switch {
		case n.Kind == yaml.SequenceNode:
			visit(inner, inner, itemStep(i))
		case i%2 == 0:
		case n.Content[i-1].Tag != "!!merge":
			visit(n.Content[i-1], inner, value.Segment{Field: resolved(n.Content[i-1]).Value})
		case inner.Kind == yaml.SequenceNode:
			for _, source := range inner.Content {
				all = append(all, kept.remnants(source, at)...)
			}
		default:
			all = append(all, kept.remnants(inner, at)...)
		}
	}
	return all
}

// isEmpty reports whether nothing but a key would be lost with it.
func (r remnant) isEmpty() bool {
	v := resolved(r.value)
	return isNull(v) || v.Kind != yaml.ScalarNode && len(v.Content) == 0
}

// A comment is one or more whole lines, and where the file has their text.
type comment struct {
	line int
	text string
}

// comment returns the remnant under its path. The comments within it are found as any others.
func (r remnant) comment(fromJSON bool) (comment, error) {
	c := newCopier(fromJSON)
	c.bare = true
	printed, err := printTree(object(field(r.path.String(), c.copy(r.value))))
	return comment{r.key.Line, "# " + strings.Join(splitLines(printed), "# ")}, err
}

// commentsOf returns those in the lines of a document, the first of which has a number. They are taken from the text, as
// the parser loses some.
func commentsOf(f *manifest.File, root *yaml.Node, lines []string, first int) (all []comment) {
	scalars := f.AppendScalars(nil, root, "#")
	for i, line := range lines {
		at := diagnostic.Position{File: f.Name, Line: first + i}
		previous := ' '
		for j, r := range line {
			at.Column++
			if r == '#' && (previous == ' ' || previous == '\t') && !scalars.Cover(at) {
				all = append(all, comment{at.Line, strings.TrimSpace(line[j:]) + "\n"})
				break
			}
			previous = r
		}
	}
	return all
}

// postscript returns the comments that are to follow a printed document: its remnants, and the old comments that it lacks.
func postscript(printed *manifest.File, old []comment, remnants []remnant, fromJSON bool) (string, error) {
	has := map[string]int{}
	for _, c := range commentsOf(printed, printed.Documents[0].Root, splitLines(printed.Text), 1) {
		has[c.text]++
	}
	var lost []comment
	for _, r := range remnants {
		c, err := r.comment(fromJSON)
		if err != nil {
			return "", err
		}
		lost = append(lost, c)
	}
	for _, c := range old {
		if has[c.text]--; has[c.text] < 0 {
			lost = append(lost, c)
		}
	}
	if lost == nil {
		return "", nil
	}
	slices.SortStableFunc(lost, func(a, b comment) int { return a.line - b.line })
	var b strings.Builder
	if !strings.HasSuffix(printed.Text, "\n\n") { // Else it ends in a |+ string, which one more blank line would change.
		b.WriteString("\n")
	}
	b.WriteString("# Left out of the native Composition:\n")
	for _, c := range lost {
		b.WriteString(c.text)
	}
	return b.String(), nil
}
