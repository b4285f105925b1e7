package expr

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
)

// A Span is a part of a text, in bytes. The zero Span stands for no part in particular.
type Span struct{ Start, End int }

// An Error is a mistake at a place in an expression.
type Error struct {
	Span Span
	Err  error
	// Line and Column are where the span starts, counting from 1.
	Line, Column int
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %v", e.Line, e.Column, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// errorAt returns an error at the word or symbol that starts at a character of the text.
func errorAt(text string, character int32, err error) *Error {
	start := byteOffset(text, character)
	rest := text[start:]
	length := len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }))
	if length == 0 {
		_, length = utf8.DecodeRuneInString(rest)
	}
	return NewError(text, Span{start, start + length}, err)
}

// NewError returns an error at a span of a text.
func NewError(text string, span Span, err error) *Error {
	before := text[:span.Start]
	return &Error{span, err, 1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])}
}

// syntaxHints has advice on syntax from other languages.
var syntaxHints = []struct{ start, hint string }{
	{"=", "to compare, write =="},
	{"and ", "write &&"},
	{"or ", "write ||, or for a fallback xr.spec.?size.orValue(1)"},
	{"& ", "write &&"},
	{"| ", "write ||"},
	{"${", "write the expression without ${ and }"},
}

func syntaxError(source common.Source, issue *common.Error) error {
	at, located := source.LocationOffset(issue.Location)
	if !located { // The parser gives a place for all but this.
		return limit.Errorf("an expression may nest or chain %d levels deep", maxNesting)
	}
	text := source.Content()
	rest := text[byteOffset(text, at):]
	// The list of tokens that could have come next is long, and in the grammar's own terms.
	message, _, _ := strings.Cut(strings.TrimPrefix(issue.Message, "Syntax error: "), " expecting {")
	if rest == "" {
		message = "the expression ends too soon"
	}
	if optional := regexp.MustCompile(`^[^'"]*?\w(\?\.)[a-zA-Z_]`).FindStringSubmatchIndex(text); optional != nil {
		return NewError(text, Span{optional[2], optional[3]}, errors.New(`unexpected "?."; an optional field is written .?name`))
	}
	for _, h := range syntaxHints {
		if strings.HasPrefix(rest, h.start) {
			message = fmt.Sprintf("unexpected %q; %s", strings.TrimSpace(h.start), h.hint)
		}
	}
	return errorAt(text, at, errors.New(oneLine(message+hyphenHint(text, at))))
}

// hyphenHint returns a suffix for a message if the error is in a field name after a hyphen, and else "".
func hyphenHint(text string, place int32) string {
	at := byteOffset(text, place)
	before := regexp.MustCompile(`([\w.]+)\.(\w[\w-]*-\w*)$`).FindStringSubmatch(text[:at])
	after := regexp.MustCompile(`^\w[\w-]*`).FindString(text[at:])
	if before == nil || after == "" {
		return ""
	}
	return fmt.Sprintf("; a key with a hyphen is written %s['%s']", before[1], before[2]+after)
}

// reportError records the first error, and returns an operand of any type, so that compilation can go on.
func (c *compiler) reportError(e ast.Expr, format string, args ...any) operand {
	if c.err == nil {
		c.err = errorAt(c.text, c.at(e), fmt.Errorf(format, args...))
	}
	return operand{types: typeDyn}
}

// reportUndeclared reports an unknown name, and suggests the nearest valid one.
func (c *compiler) reportUndeclared(e ast.Expr, what, name string, valid []string) operand {
	if c.err == nil {
		if near := spelling.Nearest(name, valid); near != "" {
			return c.reportError(e, "unknown %s %q; did you mean %q?", what, name, near)
		}
	}
	return c.reportError(e, "unknown %s %q", what, oneLine(name))
}

func (c *compiler) reportUndeclaredVariable(e ast.Expr) operand {
	if c.err != nil {
		return operand{types: typeDyn}
	}
	name := e.AsIdent()
	if hint := hyphenHint(c.text, c.at(e)); hint != "" {
		return c.reportError(e, "unknown variable %q%s", name, hint)
	}
	if name == "spec" || name == "status" || name == "metadata" {
		return c.reportError(e, "unknown variable %q; did you mean \"xr.%s\"?", name, name)
	}
	valid := []string{"true", "false", "null"}
	for _, l := range c.locals {
		valid = append(valid, l.name)
	}
	for v := range Variable(variableCount) {
		if c.allowed.Has(v) {
			valid = append(valid, v.String())
		}
	}
	return c.reportUndeclared(e, "variable", name, valid)
}

func (c *compiler) reportUndeclaredFunction(e ast.Expr, name string, member bool, args []ast.Expr) operand {
	if member {
		for _, known := range c.library.names {
			if namespace, _, ok := strings.Cut(known, "."); ok && namespace == args[0].AsIdent() {
				return c.reportUndeclared(e, "function", namespace+"."+name, c.library.names)
			}
		}
	}
	return c.reportUndeclared(e, "function", name, c.library.names)
}

// messageRunes is how much of a message is kept. Libraries quote whole values.
const messageRunes = 300

var lineBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func oneLine(message string) string {
	if utf8.RuneCountInString(message) > messageRunes {
		message = fmt.Sprintf("%.*s...", messageRunes, message)
	}
	return lineBreaks.Replace(strings.ToValidUTF8(message, "\uFFFD"))
}

// byteOffset converts the parser's offsets, which count characters.
func byteOffset(text string, at int32) int {
	for i := range text {
		if at <= 0 {
			return i
		}
		at--
	}
	return len(text)
}
