// Package terminal colours text for a terminal, and only for a terminal.
package terminal

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A Palette colours text for one stream. The zero value leaves it plain.
type Palette struct {
	// Enabled turns colour on.
	Enabled bool

	filter func(diagnostic.Diagnostic) diagnostic.Diagnostic
}

// A Stream is an output whose Palette passes every diagnostic through a filter.
type Stream struct {
	io.Writer
	Filter func(diagnostic.Diagnostic) diagnostic.Diagnostic
}

// For returns the Palette for w: colour if it is a terminal, unless NO_COLOR
// is set or TERM is dumb.
func For(w io.Writer) Palette {
	if s, ok := w.(Stream); ok {
		return Palette{For(s.Writer).Enabled, s.Filter}
	}
	f, ok := w.(*os.File)
	return Palette{Enabled: ok && term.IsTerminal(int(f.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Bold is for headings and positions.
func (p Palette) Bold(s string) string { return p.paint("1", s) }

// Dim is for secondary text.
func (p Palette) Dim(s string) string { return p.paint("2", s) }

// Red is for errors and removals.
func (p Palette) Red(s string) string { return p.paint("31", s) }

// Green is for successes and additions.
func (p Palette) Green(s string) string { return p.paint("32", s) }

// Yellow is for warnings.
func (p Palette) Yellow(s string) string { return p.paint("33", s) }

// Cyan is for notes and names.
func (p Palette) Cyan(s string) string { return p.paint("36", s) }

func (p Palette) paint(code, s string) string {
	if !p.Enabled || s == "" {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}
