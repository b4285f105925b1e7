// Package terminal lays messages out, colours them for a terminal, and keeps users' text in them from being obeyed.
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

// A Stream is an output for messages. Nothing that is written to it can command a terminal or a CI system.
type Stream struct {
	io.Writer
	// Verbatim is the same output with nothing escaped, for the YAML or JSON that was asked for.
	Verbatim io.Writer
	// Filter is applied to every diagnostic that the stream's Palette lays out.
	Filter func(diagnostic.Diagnostic) diagnostic.Diagnostic
}

// NewStream returns a Stream that writes to w. It is not safe for concurrent use.
func NewStream(w io.Writer, filter func(diagnostic.Diagnostic) diagnostic.Diagnostic) Stream {
	return Stream{&escapingWriter{escaper: escaper{colours: For(w).Enabled}, w: w}, w, filter}
}

// For returns the Palette for w: colour if it is a terminal, unless NO_COLOR
// is set or TERM is dumb.
func For(w io.Writer) Palette {
	if s, ok := w.(Stream); ok {
		return Palette{For(s.Verbatim).Enabled, s.Filter}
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
