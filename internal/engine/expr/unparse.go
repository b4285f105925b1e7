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
	// unparseDepth is how much of a computed root or a long index a message shows.
	unparseDepth = 6
	// maxIndexBytes is how many bytes an index may have to be shown as it is written.
	maxIndexBytes = 120
)

// unparse sets the selection's text. It cannot slice the source, because the parser does not say where a node ends.
func (c *compiler) unparse(s *selection, root ast.Expr, parsed []parsedStep) {
	b := c.appendAbbreviated(make([]byte, 0, 64), root, unparseDepth)
	s.rootEnd = int32(len(b))
	for i, l := range parsed {
		b = c.appendStep(b, l, unparseDepth)
		s.steps[i].end = int32(len(b))
	}
	s.text = string(b)
}

func (c *compiler) appendStep(b []byte, l parsedStep, levels int) []byte {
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
		return append(c.appendAbbreviated(append(b, "["+mark...), l.index, levels-1), ']')
	}
	if strings.ContainsAny(l.field, "-./ ") {
		return append(b, "."+mark+"`"+l.field+"`"...)
	}
	return append(append(b, "."+mark...), l.field...)
}

// bracketed returns a text that starts with [ as far as its ], on one line, or "" if that is too long.
func bracketed(text string) string {
	depth, quote := 0, byte(0)
	for i := 0; i < min(len(text), maxIndexBytes); i++ {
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

// appendAbbreviated appends an expression with its arguments and operators left out.
func (c *compiler) appendAbbreviated(b []byte, e ast.Expr, levels int) []byte {
	l, isStep := parseStep(e)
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
	case isStep && levels > 0:
		return c.appendStep(c.appendAbbreviated(b, l.from, levels-1), l, levels)
	case e.Kind() != ast.CallKind || isOperator || levels <= 0:
		return append(b, "(...)"...)
	case call.IsMemberFunction():
		b = append(c.appendAbbreviated(b, call.Target(), levels-1), '.')
	}
	if len(call.Args()) == 0 {
		return append(b, call.FunctionName()+"()"...)
	}
	return append(b, call.FunctionName()+"(...)"...)
}

// start returns where a step begins in the selection's text.
func (s *selection) start(step int) int32 {
	if step == 0 {
		return s.rootEnd
	}
	return s.steps[step-1].end
}

// invalidKey reports that a step met a value that cannot have its key.
func (s *selection) invalidKey(f *frame, step int, met ref.Val) ref.Val {
	f.spend(runeCost * len(s.text))
	st, start := &s.steps[step], s.start(step)
	what := fmt.Sprint("is of type ", typeOf(met))
	if typeOf(met) == typeMap {
		what = "has no such field"
	}
	return locate(f.errorf("cannot read %s: %s %s", s.text[:st.end], s.text[:start], what), st.at)
}
