package limit

import (
	"errors"
	"strings"
	"testing"
)

func TestCompileRegexp(t *testing.T) {
	cases := map[string]struct {
		reason, pattern string
		want            error
	}{
		"Usual":       {"Ranges that ignore case are fine if they are narrow.", `(?i)^` + strings.Repeat(`[a-zа-я\x41-\x{5a}-]`, 50) + `\pL-`, nil},
		"WideRanges":  {"A wide range is quick while case counts.", strings.Repeat(`[B-\x{1e942}]`, 100), nil},
		"Folded":      {"Folding a wide range takes milliseconds.", `(?si)` + strings.Repeat(`[B-\x{1e942}]`, 100), ErrExceeded},
		"FoldedPlain": {"So it does if the end is not escaped.", `(?i:` + strings.Repeat("[B-\U0001e942]", 100) + `)`, ErrExceeded},
		"Classes":     {"Each Unicode class is a table.", strings.Repeat(`\pL`, 1000), ErrExceeded},
		"Repeats":     {"Repeats are written out.", strings.Repeat(`a{1000}`, 21), ErrExceeded},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if _, err := CompileRegexp(tc.pattern); !errors.Is(err, tc.want) {
				t.Errorf("%s\ngot %v, want %v", tc.reason, err, tc.want)
			}
		})
	}
}
