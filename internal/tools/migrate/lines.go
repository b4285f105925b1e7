package migrate

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

var (
	unixEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// blockHeader matches up to the end of a block scalar's indicators, and captures all but the one for chomping.
	blockHeader = regexp.MustCompile(`^([^|>]*[|>])[+-]?([1-9]?)[+-]?`)
)

// splitLines returns the lines as the YAML parser counts them, with their endings.
func splitLines(text string) (lines []string) {
	start := 0
	for i, r := range text {
		if r == '\n' || r == '\r' && !strings.HasPrefix(text[i:], "\r\n") || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			end := i + utf8.RuneLen(r)
			lines, start = append(lines, text[start:end]), end
		}
	}
	if start < len(text) {
		lines = append(lines, text[start:])
	}
	return lines
}

// unixLines returns a file's lines with Unix endings. The last has one too.
func unixLines(f *manifest.File) []string {
	text, ended := strings.CutSuffix(unixEndings.Replace(f.Text), "\n")
	lines := splitLines(text + "\n")
	if ended || len(f.Documents) == 0 {
		return lines
	}
	// A block of text that ends the file would take the new line break in.
	last := f.Documents[len(f.Documents)-1].Root
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	if last.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && !strings.HasSuffix(last.Value, "\n") {
		before, header := split(lines[last.Line-1], last.Column)
		lines[last.Line-1] = before + blockHeader.ReplaceAllString(header, "$1$2-")
	}
	return lines
}

// documentLines returns the range of lines of the YAML document that holds a line.
func documentLines(lines []string, within int) (first, end int) {
	for first = within; first > 0 && !isMarker(lines[first], "---") && !isMarker(lines[first-1], "..."); {
		first--
	}
	// The parser gives the comments that open a file to its first document, even across a marker.
	if !slices.ContainsFunc(lines[:first], isContent) {
		first = 0
	}
	for end = within + 1; end < len(lines) && !isMarker(lines[end], "---") && !isMarker(lines[end], "..."); {
		end++
	}
	return first, end
}

func isContent(line string) bool {
	text := strings.TrimSpace(line)
	return text != "" && text[0] != '#'
}

// isMarker reports whether a line starts with an indicator, which white space must follow.
func isMarker(line, marker string) bool {
	rest, ok := strings.CutPrefix(line, marker)
	return ok && strings.IndexAny(rest, " \t\n") == 0
}
