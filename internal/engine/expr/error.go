package expr

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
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
	before, rest := text[:start], text[start:]
	length := len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }))
	if length == 0 {
		_, length = utf8.DecodeRuneInString(rest)
	}
	return &Error{
		Span: Span{start, start + length}, Err: err,
		Line: 1 + strings.Count(before, "\n"), Column: 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
	}
}
