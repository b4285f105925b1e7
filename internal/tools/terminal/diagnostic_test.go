package terminal

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

func TestDiagnostic(t *testing.T) {
	at := func(source string, column int) diagnostic.Position {
		return diagnostic.Position{File: "f", Line: 12, Column: column, Source: source}
	}
	cases := map[string]struct {
		reason  string
		palette Palette
		d       diagnostic.Diagnostic
		want    string
	}{
		"Bare": {
			reason:  "What is not a terminal gets no colour, and no place gives no prefix.",
			palette: For(&bytes.Buffer{}),
			d:       diagnostic.Diagnostic{Severity: diagnostic.Note, Message: "m"},
			want:    "note: m\n",
		},
		"Colour": {
			reason:  "A terminal gets colour.",
			palette: Palette{Enabled: true},
			d:       diagnostic.Diagnostic{Position: diagnostic.Position{File: "f"}, Severity: diagnostic.Error, Message: "m"},
			want:    "\x1b[1mf:\x1b[0m \x1b[31merror:\x1b[0m m\n",
		},
		"Caret": {
			reason: "The caret lines up after tabs and characters of several bytes.",
			d:      diagnostic.Diagnostic{Position: at("\té: x", 5), Severity: diagnostic.Warning, Message: "m", Label: "here", Notes: []string{"n"}},
			want:   "f:12:5: warning: m\n  12 | \té: x\n     | \t   ^ here\n     n\n",
		},
		"LongLine": {
			reason: "Only what is near the column is shown.",
			d:      diagnostic.Diagnostic{Position: at(strings.Repeat("a", 500)+strings.Repeat("b", 500), 501), Severity: diagnostic.Error, Message: "m"},
			want:   "f:12:501: error: m\n  12 | ..." + strings.Repeat("a", 40) + strings.Repeat("b", 80) + "...\n     | " + strings.Repeat(" ", 43) + "^\n",
		},
		"Escape": {
			reason: "A user's text cannot command the terminal.",
			d:      diagnostic.Diagnostic{Severity: diagnostic.Error, Message: "\x1b[2J"},
			want:   `error: \x1b[2J` + "\n",
		},
		"Lines": {
			reason: "A user's text starts no line, and the caret allows for what is spelled out.",
			d:      diagnostic.Diagnostic{Position: diagnostic.Position{File: "a\nb", Line: 1, Column: 2, Source: "\ax"}, Message: "m\nn\n", Label: "k\nl", Notes: []string{"o\np"}},
			want:   "a b:1:2: error: m\n    > n\n  1 | \\ax\n    |   ^ k l\n    o\n    > p\n",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, tc.palette.Diagnostic(tc.d)); diff != "" {
				t.Errorf("%s\nDiagnostic(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
