package manifest

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// Position returns where a node of this file starts and ends.
func (f *File) Position(n *yaml.Node) diagnostic.Position {
	p, end := f.position(n.Line, n.Column), f.end(n)
	p.EndLine, p.EndColumn = end.line, end.column
	return p
}

// end finds the end of a node in the text, because the parser records only starts.
func (f *File) end(n *yaml.Node) cursor {
	if len(n.Content) > 0 {
		c := f.end(n.Content[len(n.Content)-1])
		c.closeFlow(n)
		return c
	}
	c := f.content(n)
	switch {
	case n.Kind == yaml.AliasNode:
		c.match("*" + n.Value)
	case n.Kind != yaml.ScalarNode:
		c.closeFlow(n)
	case n.Style&yaml.DoubleQuotedStyle != 0:
		for r := c.next(); r != '"' && r != eof; r = c.next() {
			if r == '\\' {
				c.next()
			}
		}
	case n.Style&yaml.SingleQuotedStyle != 0:
		c.match(n.Value + "'")
	default:
		c.match(n.Value)
	}
	return c
}

// span returns where a part of a scalar's value is.
func (f *File) span(n *yaml.Node, span expr.Span) diagnostic.Position {
	from := min(span.Start, len(n.Value))
	to := min(max(from, span.End), len(n.Value))
	c := f.content(n)
	if !c.match(n.Value[:from]) {
		return f.Position(n)
	}
	if strings.TrimSpace(n.Value[from:]) != "" {
		c.skipSpace()
	}
	p := f.position(c.line, c.column)
	if !c.match(n.Value[from:to]) {
		c = f.end(n)
	}
	p.EndLine, p.EndColumn = c.line, c.column
	return p
}

// content returns a cursor past a node's anchor and tag, and past its opening quote, bracket or block header.
func (f *File) content(n *yaml.Node) cursor {
	c := cursor{lines: f.lines(), style: n.Style}
	if n.Line < 1 || n.Line > len(c.lines) {
		return cursor{}
	}
	for c.line, c.column, c.rest = n.Line, 1, c.lines[n.Line-1]; c.column < n.Column && c.rest != ""; {
		c.next()
	}
	if n.Kind == yaml.ScalarNode && n.Style&quoted == 0 && n.Value == "" {
		return c
	}
	for c.peek() == '&' || c.peek() == '!' {
		c.skip(func(r rune) bool { return !unicode.IsSpace(r) })
		c.skipComments(unicode.IsSpace)
	}
	switch {
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		c.skipLine()
	case n.Style&(quoted|yaml.FlowStyle) != 0:
		c.next()
	}
	return c
}

const eof = -1

// A cursor reads a file by characters. The zero cursor is at the end of an empty one.
type cursor struct {
	lines        []string
	line, column int
	// rest is what is left of the line.
	rest string
	// style is that of the node at hand, which says what an escape is.
	style yaml.Style
}

func (c *cursor) peek() rune {
	ahead := *c
	return ahead.next()
}

func (c *cursor) next() rune {
	switch {
	case c.rest != "":
		r, size := utf8.DecodeRuneInString(c.rest)
		c.column, c.rest = c.column+1, c.rest[size:]
		return r
	case c.line < len(c.lines):
		c.line, c.column, c.rest = c.line+1, 1, c.lines[c.line]
		return '\n'
	}
	return eof
}

// unescape is next that reads an escape as the character that it stands for. It knows those that Go has too, and those
// that stand for their own second character.
func (c *cursor) unescape() rune {
	r := c.next()
	switch {
	case r == '\'' && c.style&yaml.SingleQuotedStyle != 0 && c.peek() == r:
		return c.next()
	case r != '\\' || c.style&yaml.DoubleQuotedStyle == 0:
		return r
	}
	escape := c.rest[:min(len(c.rest), len("U0010FFFF"))]
	r, _, tail, err := strconv.UnquoteChar(`\`+escape, '"')
	if err != nil {
		return c.next()
	}
	size := len(escape) - len(tail)
	c.column, c.rest = c.column+size, c.rest[size:]
	return r
}

// skipSpace skips white space, escaped or not.
func (c *cursor) skipSpace() {
	for ahead := *c; unicode.IsSpace(ahead.unescape()); {
		*c = ahead
	}
}

func (c *cursor) skip(while func(rune) bool) {
	for r := c.peek(); r != eof && while(r); r = c.peek() {
		c.next()
	}
}

func (c *cursor) skipLine() { c.skip(func(r rune) bool { return r != '\n' }) }

// skipComments is skip for comments too.
func (c *cursor) skipComments(while func(rune) bool) {
	for c.skip(while); c.peek() == '#'; c.skip(while) {
		c.skipLine()
	}
}

// match reads a text, and reports whether it was there. It ignores white space, which YAML indents and folds.
func (c *cursor) match(text string) bool {
	for _, r := range text {
		if unicode.IsSpace(r) {
			continue
		}
		if c.skipSpace(); c.unescape() != r {
			return false
		}
	}
	return true
}

// closeFlow reads the bracket that closes a flow collection. The pair in [a: b] has none of its own.
func (c *cursor) closeFlow(n *yaml.Node) {
	if n.Style&yaml.FlowStyle == 0 {
		return
	}
	ahead := *c
	ahead.skipComments(func(r rune) bool { return r == ',' || r == ':' || unicode.IsSpace(r) })
	if r := ahead.next(); r == '}' && n.Kind == yaml.MappingNode || r == ']' && n.Kind == yaml.SequenceNode {
		*c = ahead
	}
}
