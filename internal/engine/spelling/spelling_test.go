package spelling_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
)

func TestNearest(t *testing.T) {
	candidates := []string{"map", "math", "toFieldPath", "fromFieldPath", "FromCompositeFieldPath", strings.Repeat("Ⱥ", 64), strings.Repeat("a", 500)}
	for _, tc := range []struct{ reason, word, want string }{
		{"case does not count", "TOFIELDPATH", "toFieldPath"},
		{"a letter may be missing", "FromCompositFieldPath", "FromCompositeFieldPath"},
		{"a swap is one mistake", "amth", "math"},
		{"the nearest wins", "formFieldPath", "fromFieldPath"},
		{"and then the first", "mat", "map"},
		{"the start of a name will do", "FromComp", "FromCompositeFieldPath"},
		{"what is far gets no suggestion", "region", ""},
		{"nor does nothing", "", ""},
		{"nor what is very long", strings.Repeat("a", 499), ""},
		{"lower case may be longer", strings.Repeat("Ⱥ", 63), strings.Repeat("Ⱥ", 64)},
	} {
		if got := spelling.Nearest(tc.word, candidates); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.reason, got, tc.want)
		}
	}
}

func TestList(t *testing.T) {
	for want, names := range map[string][]string{
		"none":                   nil,
		"a, b":                   {"a", "b"},
		strings.Repeat("é", 128): {strings.Repeat("é", 200)},
		strings.Repeat("a, ", 39) + "a and 2 more": slices.Repeat([]string{"a"}, 42),
	} {
		if got := spelling.List(names); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
