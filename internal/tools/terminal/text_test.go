package terminal

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// written returns what comes out when a text is written in pieces of a size.
func written(t *testing.T, text string, size int, colours bool) string {
	var out strings.Builder
	w := &escapingWriter{escaper: escaper{colours: colours}, w: &out}
	for piece := range slices.Chunk([]byte(text), size) {
		if n, err := w.Write(piece); n != len(piece) || err != nil {
			t.Fatalf("Write(%q) = %d, %v", piece, n, err)
		}
	}
	return out.String()
}

var streamCases = map[string]struct {
	reason, text, want string
	colours            bool
}{
	"Plain":    {reason: "Ordinary text stays.", text: "é\tarn:aws:s3:::b #a[0] ## [x] [::1]\n: :\n", want: "é\tarn:aws:s3:::b #a[0] ## [x] [::1]\n: :\n"},
	"GitHub":   {reason: "The runner trims white space first.", text: "::error::a\n \t\u00a0::stop-commands::b\n", want: ":\\:error::a\n \t\u00a0:\\:stop-commands::b\n"},
	"Hashes":   {reason: "These count anywhere in a line.", text: "a ##[error] ###vso[task.x] ##teamcity[y]", want: `a ##\[error] ###vso\[task.x] ##teamcity\[y]`},
	"Controls": {reason: "They are shown.", text: "a\r::b\x1b[31m\u009b\u2028\u202e\x00", want: `a\r::b\x1b[31m\u009b\u2028\u202e\x00`},
	"Colours":  {reason: "Only colours reach a terminal, and they hide no command.", colours: true, text: "\x1b[1m::a\x1b[0m\x1b[2J", want: "\x1b[1m:\\:a\x1b[0m\\x1b[2J"},
}

func TestStream(t *testing.T) {
	for name, tc := range streamCases {
		t.Run(name, func(t *testing.T) {
			for _, size := range []int{1, len(tc.text)} {
				if diff := cmp.Diff(tc.want, written(t, tc.text, size, tc.colours)); diff != "" {
					t.Errorf("%s\nWrite(...) by %d: -want, +got:\n%s", tc.reason, size, diff)
				}
			}
		})
	}
}

func FuzzStream(f *testing.F) {
	for _, tc := range streamCases {
		f.Add(tc.text)
	}
	obeyed := regexp.MustCompile(`(?m)^[\s\pZ]*::|##(vso)?\[|[\x00-\x08\x0b-\x1f\x7f-\x9f]`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := written(t, text, 3, false); obeyed.MatchString(got) {
			t.Errorf("Write(%q) gives %q", text, got)
		}
	})
}
