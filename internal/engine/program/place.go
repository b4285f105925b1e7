package program

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Place is a part of an input, as a field path such as resources[2].patches[0]. The empty one is the whole input.
type Place string

// Field returns the place of one of its fields.
func (p Place) Field(key string) Place { return Place(appendField([]byte(p), key)) }

// Item returns the place of one of its list items.
func (p Place) Item(index int) Place { return Place(appendItem([]byte(p), index)) }

// Path returns the way to the place.
func (p Place) Path() value.Path {
	path, err := value.ParsePath(string(p))
	if err != nil { // A key that no path can spell leaves what holds it to point at.
		return p[:max(strings.LastIndexAny(string(p), ".["), 0)].Path()
	}
	return path
}

// Within reports whether the place is another one, or a part of it.
func (p Place) Within(outer Place) bool {
	rest, ok := strings.CutPrefix(string(p), string(outer))
	return ok && (outer == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Compare orders places by their keys, and by their indexes as numbers.
func (p Place) Compare(q Place) int {
	return slices.CompareFunc(p.Path(), q.Path(), func(a, b value.Segment) int {
		return cmp.Or(strings.Compare(a.Field, b.Field), cmp.Compare(a.Index, b.Index))
	})
}

// Named returns the place with the name of the entry or resource that it is for, as all messages give it.
func (p Place) Named(name string) string {
	if name == "" {
		return string(p)
	}
	return fmt.Sprintf("%s (%.253q)", p, name)
}

func appendField(b []byte, key string) []byte {
	key = key[:min(len(key), 253)]
	switch {
	case strings.Contains(key, ".") || strings.Contains(key, "["):
		return append(append(append(b, '['), key...), ']')
	case len(b) > 0:
		b = append(b, '.')
	}
	return append(b, key...)
}

func appendItem(b []byte, index int) []byte {
	return append(strconv.AppendInt(append(b, '['), int64(index), 10), ']')
}

// A cursor is the place that the compiler is at. Most never become a Place, which would cost an allocation.
type cursor struct {
	parent *cursor
	key    string
	index  int
}

// root is the cursor at the whole input.
var root *cursor

func (c *cursor) field(key string) *cursor { return &cursor{parent: c, key: key, index: -1} }
func (c *cursor) item(index int) *cursor   { return &cursor{parent: c, index: index} }

func (c *cursor) place() Place {
	var scratch [96]byte
	return Place(c.append(scratch[:0]))
}

func (c *cursor) append(b []byte) []byte {
	switch {
	case c == nil:
		return b
	case c.index >= 0:
		return appendItem(c.parent.append(b), c.index)
	}
	return appendField(c.parent.append(b), c.key)
}
