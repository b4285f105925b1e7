package program

import "strings"

// A piece is a part of a template's string: literal text, or the text of an expression.
type piece struct {
	text string
	// start is where an expression's text starts in the string. It is 0 for literal text.
	start int
}

// scan splits a string at its expressions, and undoes the escape $${. If an expression is not closed, unclosed is where
// its text starts.
func scan(text string) (pieces []piece, unclosed int) {
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			pieces = append(pieces, piece{text: literal.String()})
			literal.Reset()
		}
	}
	for at := 0; ; {
		before, rest, found := strings.Cut(text[at:], "${")
		start := len(text) - len(rest)
		switch {
		case !found:
			literal.WriteString(before)
			flush()
			return pieces, 0
		case strings.HasSuffix(before, "$"):
			literal.WriteString(before + "{")
			at = start
			continue
		}
		length := expressionLength(rest)
		if length < 0 {
			return nil, start
		}
		literal.WriteString(before)
		flush()
		pieces, at = append(pieces, piece{rest[:length], start}), start+length+1
	}
}

// expressionLength returns the position of the brace that closes an expression, or -1. Braces in CEL's strings and
// comments do not count.
func expressionLength(text string) int {
	depth := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return at
			}
		case '\'', '"':
			prefix := strings.ToLower(text[max(at-2, 0):at])
			at += stringLength(text[at:], strings.HasSuffix(prefix, "r") || prefix == "rb") - 1
		case '/':
			if strings.HasPrefix(text[at:], "//") {
				comment, _, _ := strings.Cut(text[at:], "\n")
				at += len(comment)
			}
		}
	}
	return -1
}

// stringLength returns the length of the CEL string that a text starts with, or of all the text if that is not closed.
func stringLength(text string, raw bool) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	for at := len(quote); at < len(text); at++ {
		if strings.HasPrefix(text[at:], quote) {
			return at + len(quote)
		}
		if text[at] == '\\' && !raw {
			at++
		}
	}
	return len(text)
}
