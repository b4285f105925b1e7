package value

import "testing"

func TestPathRelations(t *testing.T) {
	cases := map[string]struct {
		reason, path, other string
		hasPrefix, overlaps bool
	}{
		"Same":     {"A path is its own prefix.", "a[0].b", "a[0].b", true, true},
		"Under":    {"A path lies under its start.", "a[0].b", "a", true, true},
		"Above":    {"Only overlap goes both ways.", "a", "a[0].b", false, true},
		"Root":     {"Everything lies under the empty path.", "a", "", true, true},
		"Longer":   {"Keys are compared whole.", "ab", "a", false, false},
		"Items":    {"Items are apart.", "a[0]", "a[1]", false, false},
		"Wildcard": {"A wildcard could pick any item.", "a[1].b", "a[*].b", false, true},
		"Filter":   {"What follows a filter still counts.", "a[1].b", "a[?(@.n==1)].c", false, false},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			path, err := ParsePath(tc.path)
			if err != nil {
				t.Fatal(err)
			}
			other, err := ParsePath(tc.other)
			if err != nil {
				t.Fatal(err)
			}
			if got := path.HasPrefix(other); got != tc.hasPrefix {
				t.Errorf("%s\nHasPrefix gave %t", tc.reason, got)
			}
			if got := path.Overlaps(other); got != tc.overlaps {
				t.Errorf("%s\nOverlaps gave %t", tc.reason, got)
			}
		})
	}
}
