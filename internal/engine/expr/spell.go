package expr

import (
	"fmt"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

const (
	// sketchLevels is how much of a computed root or a long index a message shows.
	sketchLevels = 6
	// longestIndex is how many bytes an index may have to be shown as it is written.
	longestIndex = 120
)

// spell notes how the selection is written, for messages. The parser does not say where a node ends.
func (c *compiler) spell(s *selection, root ast.Expr, links []link) {
	b := c.appendSketch(make([]byte, 0, 64), root, sketchLevels)
	s.rootEnd = int32(len(b))
	for i, l := range links {
		b = c.appendLink(b, l, sketchLevels)
		s.steps[i].end = int32(len(b))
	}
	s.spelled = string(b)
}

func (c *compiler) appendLink(b []byte, l link, levels int) []byte {
	mark := ""
	if l.optional {
		mark = "?"
	}
	if l.index != nil {
		if l.index.Kind() != ast.LiteralKind {
			if text := bracketed(c.text[byteOffset(c.text, c.at(l.node)):]); text != "" {
				return append(b, text...)
			}
		}
		return append(c.appendSketch(append(b, "["+mark...), l.index, levels-1), ']')
	}
	if strings.ContainsAny(l.field, "-./ ") {
		return append(b, "."+mark+"`"+l.field+"`"...)
	}
	return append(append(b, "."+mark...), l.field...)
}

// bracketed returns a text that starts with [ as far as its ], on one line, or "" if that is too long.
func bracketed(text string) string {
	depth, quote := 0, byte(0)
	for i := 0; i < min(len(text), longestIndex); i++ {
		switch char := text[i]; {
		case char == '\\':
			i++
		case char == quote:
			quote = 0
		case quote != 0:
		case char == '"' || char == '\'':
			quote = char
		case char == '[':
			depth++
		case char == ']':
			if depth--; depth == 0 {
				return strings.Join(strings.Fields(text[:i+1]), " ")
			}
		}
	}
	return ""
}

// appendSketch appends an expression with its arguments and operators left out.
func (c *compiler) appendSketch(b []byte, e ast.Expr, levels int) []byte {
	l, isLink := linkOf(e)
	call := e.AsCall()
	_, isOperator := operators.FindReverse(call.FunctionName())
	switch {
	case e.Kind() == ast.IdentKind:
		return append(b, e.AsIdent()...)
	case e.Kind() == ast.LiteralKind:
		return append(b, types.Format(e.AsLiteral())...)
	case e.Kind() == ast.ListKind:
		return append(b, "[...]"...)
	case e.Kind() == ast.MapKind:
		return append(b, "{...}"...)
	case isLink && levels > 0:
		return c.appendLink(c.appendSketch(b, l.from, levels-1), l, levels)
	case e.Kind() != ast.CallKind || isOperator || levels <= 0:
		return append(b, "(...)"...)
	case call.IsMemberFunction():
		b = append(c.appendSketch(b, call.Target(), levels-1), '.')
	}
	if len(call.Args()) == 0 {
		return append(b, call.FunctionName()+"()"...)
	}
	return append(b, call.FunctionName()+"(...)"...)
}

// start returns where a step begins in spelled.
func (s *selection) start(step int) int32 {
	if step == 0 {
		return s.rootEnd
	}
	return s.steps[step-1].end
}

// misfit reports that a step met a value that cannot have its key.
func (s *selection) misfit(f *frame, step int, met ref.Val) ref.Val {
	f.spend(runeCost * len(s.spelled))
	st, start := &s.steps[step], s.start(step)
	what := fmt.Sprint("is of type ", kindOf(met))
	if kindOf(met) == kindMap {
		what = "has no such field"
	}
	return locate(f.errorf("cannot read %s: %s %s", s.spelled[:st.end], s.spelled[:start], what), st.at)
}
