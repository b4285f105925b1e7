// Package diagnostic has the one form in which every command reports a problem.
package diagnostic

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Position is a span of a file. Lines and columns count from 1, the latter in characters, and are 0 where they are
// not known.
type Position struct {
	File         string
	Line, Column int
	// EndLine and EndColumn are just past the span.
	EndLine, EndColumn int
	// Source is the text of its first line.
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

// A Severity says how much a Diagnostic matters.
type Severity uint8

// The severities. The zero value is an error.
const (
	Error Severity = iota
	Warning
	Note
)

func (s Severity) String() string { return [...]string{"error", "warning", "note"}[s] }

// A Code says what kind of problem a Diagnostic is, so that no program has to read its message.
type Code string

// A Diagnostic is a message about a place in a user's file, or about none. A pointer to one is an error.
type Diagnostic struct { //nolint:errname // Most are warnings.
	Position Position
	Severity Severity
	Code     Code
	Message  string
	// Label goes beside the caret, and Notes below it, one to a line.
	Label string
	Notes []string
}

// Errorf returns an error at a position.
func Errorf(at Position, format string, args ...any) *Diagnostic {
	return &Diagnostic{Position: at, Message: fmt.Sprintf(format, args...)}
}

func (d *Diagnostic) Error() string {
	if d.Position.File == "" {
		return d.Message
	}
	return d.Position.String() + ": " + d.Message
}

// A List is several diagnostics. As an error it is never empty.
type List []*Diagnostic //nolint:errname // As for Diagnostic.

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}

// Count returns how many of the diagnostics have a severity.
func (l List) Count(s Severity) int {
	n := 0
	for _, d := range l {
		if d.Severity == s {
			n++
		}
	}
	return n
}

// Sort orders the diagnostics by position, and keeps the order of those at the same one.
func (l List) Sort() {
	slices.SortStableFunc(l, func(a, b *Diagnostic) int { return a.Position.Compare(b.Position) })
}

// Of returns the diagnostics that an error stands for. Any other error gives one with no position.
func Of(err error) List {
	if list, ok := errors.AsType[List](err); ok {
		return list
	}
	if d, ok := errors.AsType[*Diagnostic](err); ok {
		return List{d}
	}
	return List{{Message: err.Error()}}
}
