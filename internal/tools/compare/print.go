package compare

import (
	"fmt"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// Format lays the differences out by reconcile, step and subject, as a diff from the other function to this one.
func (r *Report) Format(p terminal.Palette, other string) string {
	if len(r.Differences) == 0 {
		return ""
	}
	return header(p, other) + r.format(p, func(d Difference) string {
		return "\n" + p.Bold(fmt.Sprintf("Reconcile %d, %s, %s", d.Reconcile+1, r.Stages[d.Reconcile], d.step()))
	}) + "\n"
}

func header(p terminal.Palette, other string) string {
	return p.Red("--- "+terminal.Printable(other)) + "\n" + p.Green("+++ patchwork") + "\n"
}

func (d Difference) step() string {
	if d.XR != "" {
		return fmt.Sprintf("step %q of the nested XR %q", d.Step, d.XR)
	}
	return fmt.Sprintf("step %q", d.Step)
}

// format has a title for each step of each reconcile.
func (r *Report) format(p terminal.Palette, title func(Difference) string) string {
	var b strings.Builder
	previous := Difference{Reconcile: -1}
	for _, d := range r.Differences {
		opens := d.Reconcile != previous.Reconcile || d.XR != previous.XR || d.Step != previous.Step
		if opens {
			b.WriteString(title(d) + "\n")
		}
		if opens || d.Subject != previous.Subject {
			fmt.Fprintf(&b, "  %s\n", p.Cyan(d.Subject.String()))
		}
		margin := "    "
		if d.Field != "" {
			b.WriteString(margin + terminal.Printable(d.Field))
			if d.Patch.Line > 0 {
				b.WriteString("  " + p.Dim(terminal.Printable(d.Patch.String())))
			}
			b.WriteString("\n")
			margin += "  "
		}
		theirs, ours := excerpts(d.Theirs, d.Ours)
		for _, side := range []string{p.Red("- " + terminal.Printable(theirs)), p.Green("+ " + terminal.Printable(ours))} {
			b.WriteString(margin + strings.ReplaceAll(side, "\n", "\n  "+margin) + "\n")
		}
		previous = d
	}
	return b.String()
}

// excerpts cuts long values, such as policy documents, to the part where they begin to differ.
func excerpts(a, b string) (string, string) {
	const before, length = 40, 400

	x, y := []rune(a), []rune(b)
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	start, prefix := 0, ""
	if max(len(x), len(y)) > length && same > 2*before {
		start, prefix = same-before, "..."
	}
	cut := func(text []rune) string {
		if len(text)-start > length {
			return prefix + string(text[start:start+length]) + "..."
		}
		return prefix + string(text[start:])
	}
	return cut(x), cut(y)
}

// Summary counts the differences and the reconciles, or says that it cannot tell.
func (r *Report) Summary() string {
	differences, reconciles := spelling.Count(len(r.Differences), "difference"), spelling.Count(len(r.Stages), "reconcile")
	switch {
	case r.Unknown != "" && len(r.Differences) > 0:
		return fmt.Sprintf("%s in %s. It cannot tell whether there are more, because %s.", differences, reconciles, r.Unknown)
	case r.Unknown != "":
		return fmt.Sprintf("Not compared: it cannot tell whether the functions agree, because %s.", r.Unknown)
	case len(r.Differences) > 0:
		return fmt.Sprintf("%s in %s.", differences, reconciles)
	}
	return fmt.Sprintf("No differences in %s.", reconciles)
}
