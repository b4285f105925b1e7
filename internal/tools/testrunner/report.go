package testrunner

import (
	"fmt"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// Passed reports whether the test ran, and all its checks held.
func (o Outcome) Passed() bool { return len(o.Failures) == 0 }

// Text returns a line for the test, and under it each failure.
func (o Outcome) Text(p terminal.Palette) string {
	status, title := p.Green("ok  "), o.File
	if !o.Passed() {
		status = p.Red("FAIL")
	}
	if o.Name != "" {
		title += ": " + o.Name
	}
	if o.Step > 0 {
		title += ", at " + o.step()
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s\n", status, terminal.Line(title))
	for _, path := range o.Written {
		fmt.Fprintf(&b, "     wrote %s\n", terminal.Line(path))
	}
	if o.NotChecked != "" {
		fmt.Fprintf(&b, "     cannot determine what missing values would do, because %s\n", o.NotChecked)
	}
	if !o.Passed() {
		b.WriteString(o.failures(p) + "\n")
	}
	return b.String()
}

func (o Outcome) step() string {
	if o.StepName == "" {
		return fmt.Sprintf("step %d", o.Step)
	}
	return fmt.Sprintf("step %d (%s)", o.Step, o.StepName)
}

func (o Outcome) failures(p terminal.Palette) string {
	var b strings.Builder
	for _, f := range o.Failures {
		d, diff := *f, []string(nil)
		if d.Code == CodeDiff {
			diff, d.Notes = d.Notes, nil
		}
		b.WriteString(p.Diagnostic(d))
		for _, line := range diff {
			switch line = terminal.Printable(line); {
			case strings.HasPrefix(line, "-"):
				line = p.Red(line)
			case strings.HasPrefix(line, "+"):
				line = p.Green(line)
			case strings.HasPrefix(line, "@"):
				line = p.Dim(line)
			}
			b.WriteString("  " + line + "\n")
		}
	}
	return b.String()
}
