package terminal

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// Diagnostic lays d out as compilers do, leaving out the parts that it lacks:
//
//	file.yaml:12:7: error: message
//	  12 |     - type: Typo
//	     |       ^ label
//	     note
func (p Palette) Diagnostic(d diagnostic.Diagnostic) string {
	if p.filter != nil {
		d = p.filter(d)
	}
	var b strings.Builder
	if d.Position.File != "" {
		b.WriteString(p.Bold(Line(d.Position.String())+":") + " ")
	}
	number := strconv.Itoa(d.Position.Line)
	margin := strings.Repeat(" ", len(number))
	// A mark leads each further line of a text, so that none can pass for a message of its own.
	marked := func(text string) string {
		return strings.ReplaceAll(Printable(strings.TrimRight(text, "\n")), "\n", "\n  "+margin+" "+p.Dim(">")+" ")
	}
	fmt.Fprintf(&b, "%s %s\n", p.severity(d.Severity, d.Severity.String()+":"), marked(d.Message))
	if d.Position.Source != "" && d.Position.Column > 0 {
		line, indent := excerpt(d.Position)
		fmt.Fprintf(&b, "  %s %s\n", p.Dim(number+" |"), line)
		fmt.Fprintf(&b, "  %s %s%s\n", p.Dim(margin+" |"), indent, p.severity(d.Severity, strings.TrimSpace("^ "+Line(d.Label))))
	}
	for _, note := range d.Notes {
		fmt.Fprintf(&b, "  %s %s\n", margin, marked(note))
	}
	return b.String()
}

func (p Palette) severity(s diagnostic.Severity, text string) string {
	switch s {
	case diagnostic.Error:
		return p.Red(text)
	case diagnostic.Warning:
		return p.Yellow(text)
	}
	return p.Cyan(text)
}

// excerpt returns the source line, cut to what is near the column since JSON
// may be all on one, and the white space that puts a caret under the column.
func excerpt(at diagnostic.Position) (line, indent string) {
	const reach = 80

	runes := []rune(at.Source)
	column := min(at.Column-1, len(runes))
	before, after := string(runes[:column]), string(runes[column:])
	if column > reach {
		before = "..." + string(runes[column-reach/2:column])
	}
	if len(runes)-column > reach {
		after = string(runes[column:column+reach]) + "..."
	}
	return Line(before + after), strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, Line(before))
}
