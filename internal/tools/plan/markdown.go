package plan

import (
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// A pull request comment may have 65,536 characters. These count bytes, and leave room for the closing words.
const (
	maxComment = 58_000
	maxAlarms  = 12_000
	maxNotes   = 4_000
	maxGroup   = 12_000
	maxLine    = 1_000
)

// WriteMarkdown writes the plan as one pull request comment. What is deleted, orphaned or given another external name
// is in plain sight, and the rest is folded. Users' text stands only in code, where it is not markup and mentions nobody.
func (p *Plan) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s\n\n", p.summary())
	groups := p.groups()
	rows := make([][]row, len(groups))
	var alarms []string
	for i, g := range groups {
		rows[i] = g.rows()
		name := ""
		for _, r := range rows[i] {
			if r.name != "" {
				name = r.name
			}
			if r.sign == signs[Delete] || r.sign == signs[Orphan] || r.alarming && r.action == Update {
				alarms = append(alarms, fmt.Sprintf("- %s, %s: %s: %s", terminal.Line(g.xrs[0].Kind), spelling.Count(len(g.xrs), "XR"), name, r.text))
			}
		}
	}
	if len(alarms) > 0 {
		fmt.Fprintf(&out, "**Deleted, orphaned or given another external name**\n\n%s\n", fenced(alarms, maxAlarms))
	}
	if len(p.Notes) > 0 {
		fmt.Fprintf(&out, "**Notes**\n\n%s\n", fenced(p.Notes, maxNotes))
	}
	for i, g := range groups {
		title := html.EscapeString(clip(terminal.Line(g.title())))
		details := fmt.Sprintf("<details><summary><code>%s</code></summary>\n\n%s\n</details>\n\n", title, fenced(layOut(rows[i], terminal.Palette{}), maxGroup))
		if out.Len()+len(details) > maxComment {
			fmt.Fprintf(&out, "There is no room for %s of XRs. The text and JSON output have them.\n", spelling.Count(len(groups)-i, "more group"))
			break
		}
		out.WriteString(details)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// fenced returns as many lines as fit a size, in a block of code that none of them can end.
func fenced(lines []string, size int) string {
	if len(lines) == 0 {
		return ""
	}
	var kept []string
	for _, line := range lines {
		line = clip(terminal.Line(line))
		if size -= len(line) + 1; size < 0 {
			kept = append(kept, fmt.Sprintf("… and %s", spelling.Count(len(lines)-len(kept), "more line")))
			break
		}
		kept = append(kept, line)
	}
	fence := "```"
	for slices.ContainsFunc(kept, func(line string) bool { return strings.Contains(line, fence) }) {
		fence += "`"
	}
	return fence + "diff\n" + strings.Join(kept, "\n") + "\n" + fence + "\n"
}

func clip(line string) string {
	if len(line) <= maxLine {
		return line
	}
	return strings.ToValidUTF8(line[:maxLine], "") + "…"
}
