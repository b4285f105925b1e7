package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A Position is a place in a file. Line and Column count from 1, the latter in
// characters, and are 0 where they are not known.
type Position struct {
	File   string
	Line   int
	Column int
	// Source is the text of the line.
	Source string
}

// String returns file:line:column, or as much of it as is known.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Compare orders positions by file, line and column.
func (p Position) Compare(q Position) int {
	return cmp.Or(strings.Compare(p.File, q.File), p.Line-q.Line, p.Column-q.Column)
}

// An Error is a problem at a place in a file.
type Error struct {
	Position Position
	Message  string
}

func (e *Error) Error() string {
	return e.Position.String() + ": " + e.Message
}

// Errors are several problems, and never none.
type Errors []*Error

func (errs Errors) Error() string {
	lines := make([]string, len(errs))
	for i, e := range errs {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// ErrorsOf returns the problems that an error stands for. One that is not from this package has no position.
func ErrorsOf(err error) Errors {
	if errs, ok := errors.AsType[Errors](err); ok {
		return errs
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return Errors{e}
	}
	return Errors{{Message: err.Error()}}
}

// At returns where the value at a place starts. A place is one or more field
// paths, each relative to the one before: "spec.pipeline[0].input",
// "resources[2].type". For a place that the document lacks it is KeyAt.
func (d *Document) At(place ...string) Position {
	if _, node, ok := d.Find(place...); ok {
		return d.File.Position(node)
	}
	return d.KeyAt(place...)
}

// KeyAt returns where the key of a place starts, or a list item itself. For a
// place that the document lacks it gives the nearest one on the way there.
func (d *Document) KeyAt(place ...string) Position {
	key, _, _ := d.Find(place...)
	return d.File.Position(key)
}

// Errorf returns an error at the key of a place.
func (d *Document) Errorf(place, format string, args ...any) *Error {
	return &Error{d.KeyAt(place), fmt.Sprintf(format, args...)}
}

// Find returns the nodes of a place, through aliases and merge keys. A list
// item is its own key. If the document lacks the place, ok is false and the
// nodes are those of the nearest one on the way there.
func (d *Document) Find(place ...string) (key, node *yaml.Node, ok bool) {
	key, node = d.Node, d.Node
	for _, path := range place {
		segments, err := value.ParsePath(path)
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
func (d *Document) KeyAtPath(path value.Path) Position {
	key, _, _ := descend(d.Node, d.Node, path)
	return d.File.Position(key)
}

func descend(key, node *yaml.Node, path value.Path) (_, _ *yaml.Node, ok bool) {
	for _, s := range path {
		k, v := child(unalias(node), s)
		if v == nil {
			return key, node, false
		}
		key, node = k, v
	}
	return key, node, true
}

func child(n *yaml.Node, s value.Segment) (key, node *yaml.Node) {
	switch {
	case s.Type == value.SegmentField:
		return field(n, s.Field)
	case s.Type != value.SegmentIndex:
		return nil, nil
	case n.Kind != yaml.SequenceNode:
		return field(n, strconv.FormatUint(uint64(s.Index), 10))
	case int(s.Index) < len(n.Content):
		return n.Content[s.Index], n.Content[s.Index]
	}
	return nil, nil
}

// field searches from the end, to find the entry whose value won.
func field(n *yaml.Node, name string) (key, node *yaml.Node) {
	if n = unalias(n); n.Kind != yaml.MappingNode {
		return nil, nil
	}
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		k, v := n.Content[i], n.Content[i+1]
		if !isMerge(k) {
			if keyText(unalias(k)) == name {
				return k, v
			}
			continue
		}
		for _, source := range mergeSources(v) {
			if k, v := field(source, name); v != nil {
				return k, v
			}
		}
	}
	return nil, nil
}
