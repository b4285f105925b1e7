package expr

import (
	"fmt"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// sketchLevels is how much of a computed root or index a message shows.
const sketchLevels = 6

// spell notes how the selection is written, for messages. The parser does not say where a node ends.
func (s *selection) spell(root ast.Expr, links []link) {
	b := appendSketch(make([]byte, 0, 64), root, sketchLevels)
	s.rootEnd = int32(len(b))
	for i, l := range links {
		b = appendLink(b, l, sketchLevels)
		s.steps[i].end = int32(len(b))
	}
	s.spelled = string(b)
}

func appendLink(b []byte, l link, levels int) []byte {
	mark := ""
	if l.optional {
		mark = "?"
	}
	if l.index != nil {
		return append(appendSketch(append(b, "["+mark...), l.index, levels-1), ']')
	}
	if strings.ContainsAny(l.field, "-./ ") {
		return append(b, "."+mark+"`"+l.field+"`"...)
	}
	return append(append(b, "."+mark...), l.field...)
}

// appendSketch appends an expression with its arguments and operators left out.
func appendSketch(b []byte, e ast.Expr, levels int) []byte {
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
		return appendLink(appendSketch(b, l.from, levels-1), l, levels)
	case e.Kind() != ast.CallKind || isOperator || levels <= 0:
		return append(b, "(...)"...)
	case call.IsMemberFunction():
		b = append(appendSketch(b, call.Target(), levels-1), '.')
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

// unknown reports that a step found nothing. Step -1 is the variable itself.
func (s *selection) unknown(f *frame, step int) *failure {
	f.spend(callCost + 2*len(s.spelled))
	if step < 0 {
		message := s.variable.String() + " is not set"
		if s.variable == Self {
			message += ", as the resource does not exist yet; if it may be absent, write resources[?'NAME'] in place of self"
		}
		return &failure{message: message, unknown: true}
	}
	if step == 0 && s.root == nil && s.variable == Items { // A default here would strip what the other items gave.
		return &failure{message: s.spelled[:s.steps[0].end] + " is not known until all its resources exist", unknown: true}
	}
	mark := s.start(step) + 1
	before, after := " ", ".orValue(...)"
	if s.presence {
		before, after = " has(", ")"
	}
	return &failure{unknown: true, message: s.spelled[:s.steps[step].end] + " is not set; if it may be absent, write" +
		before + s.spelled[:mark] + "?" + s.spelled[mark:] + after}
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
