package manifest

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// Scalars are the places of some of a file's scalars, in order. What looks like a comment within one is not.
type Scalars []diagnostic.Position

// AppendScalars adds the scalars within a node that have some text in them.
func (f *File) AppendScalars(all Scalars, n *yaml.Node, text string) Scalars {
	if n.Kind == yaml.ScalarNode && strings.Contains(n.Value, text) {
		at := f.Position(n)
		if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 { // Its first line may have a comment.
			at.Line, at.Column = at.Line+1, 1
		}
		all = append(all, at)
	}
	for _, inner := range n.Content {
		all = f.AppendScalars(all, inner, text)
	}
	return all
}

// Cover reports whether a position starts within one of the scalars.
func (all Scalars) Cover(at diagnostic.Position) bool {
	i, _ := slices.BinarySearchFunc(all, at, func(scalar, at diagnostic.Position) int {
		return cmp.Or(scalar.EndLine-at.Line, scalar.EndColumn-1-at.Column)
	})
	return i < len(all) && all[i].Compare(at) <= 0
}
