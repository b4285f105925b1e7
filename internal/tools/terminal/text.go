package terminal

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable spells out the control characters in users' text, but for tabs and newlines, and breaks what a CI system
// would take for a command.
func Printable(s string) string {
	e := escaper{line: midLine}
	out, rest := e.escape([]byte(s))
	return string(out) + strings.Repeat(string(utf8.RuneError), len(rest))
}

// Line is Printable for text that has to stay on one line.
func Line(s string) string { return Printable(strings.ReplaceAll(s, "\n", " ")) }

// lineState says how much of "::" a line starts with.
type lineState uint8

const (
	blankLine lineState = iota
	oneColon
	midLine
)

// An escaper makes text harmless to a terminal and to a CI system. It puts a backslash before the last character of:
//
//   - "::" after nothing but white space, which GitHub Actions trims
//   - "##[", "##vso[", "##teamcity[" and the like, which are found anywhere in a line
type escaper struct {
	// colours lets a Palette's own escape sequences through.
	colours bool

	line lineState
	// hashes counts the # that came last, or before the last word.
	hashes int
}

var (
	colour        = regexp.MustCompile(`^\x1b\[([012]|3[1236])m`)
	partialColour = regexp.MustCompile(`^\x1b(\[\d{0,2})?$`)
)

// escape goes on from the text before. It leaves a rest if the text ends within a character or a colour.
func (e *escaper) escape(text []byte) (out, rest []byte) {
	out = make([]byte, 0, len(text))
	for len(text) > 0 && utf8.FullRune(text) {
		r, size := utf8.DecodeRune(text)
		if r == '\x1b' && e.colours {
			if partialColour.Match(text) {
				break
			}
			if code := colour.Find(text); code != nil {
				out, text = append(out, code...), text[len(code):]
				continue
			}
		}
		text = text[size:]
		if isObeyed(r) {
			out = append(out, strings.Trim(strconv.QuoteRuneToASCII(r), "'")...)
			e.line, e.hashes = midLine, 0
			continue
		}
		if r == ':' && e.line == oneColon || r == '[' && e.hashes >= 2 {
			out = append(out, '\\')
		}
		out = utf8.AppendRune(out, r)
		e.advance(r)
	}
	return out, text
}

func (e *escaper) advance(r rune) {
	switch {
	case r == '\n':
		e.line = blankLine
	case e.line == blankLine && r == ':':
		e.line = oneColon
	case e.line == oneColon || !unicode.IsSpace(r) && unicode.IsGraphic(r):
		e.line = midLine
	}
	switch {
	case r == '#':
		e.hashes++
	case e.hashes < 2 || !unicode.IsLetter(r):
		e.hashes = 0
	}
}

// isObeyed reports whether a character moves the cursor, ends a line or reorders it, other than as text does.
func isObeyed(r rune) bool {
	return r != '\t' && r != '\n' && (unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control))
}

// An escapingWriter escapes what is written, however that is cut into writes.
type escapingWriter struct {
	escaper

	w    io.Writer
	rest []byte
}

func (w *escapingWriter) Write(p []byte) (int, error) {
	out, rest := w.escape(append(w.rest, p...))
	w.rest = bytes.Clone(rest)
	if _, err := w.w.Write(out); err != nil {
		return 0, err
	}
	return len(p), nil
}
