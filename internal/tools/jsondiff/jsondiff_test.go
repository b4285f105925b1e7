package jsondiff

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func TestLeavesOfLists(t *testing.T) {
	for name, tc := range map[string]struct {
		reason, before, after string
		want                  []string
	}{
		"InsertedAround": {
			reason: "Items that come before and after a named one shift nothing.",
			before: `[{name: b, v: 1}]`, after: `[{name: a}, {name: b, v: 2}, {name: c}]`,
			want: []string{"[0]: <nil>, map[name:a]", "[1].v: 1, 2", "[2]: <nil>, map[name:c]"},
		},
		"Shifted": {
			reason: "A list as long as before may have lost one item and gained another.",
			before: `[{name: a}, {name: b, v: 1}]`, after: `[{name: b, v: 1}, {name: c}]`,
			want: []string{"[0]: map[name:a], <nil>", "[1]: <nil>, map[name:c]"},
		},
		"Replaced": {
			reason: "An item with another name has not lost the fields of the one that was there.",
			before: `[{name: a, v: 1}]`, after: `[{name: b}]`,
			want: []string{"[0]: map[name:a v:1], map[name:b]"},
		},
		"SameNames": {
			reason: "Names need not be unique.",
			before: `[{name: a, v: 1}, {name: a, v: 2}]`, after: `[{name: a, v: 1}, {name: a, v: 3}]`,
			want: []string{"[1].v: 2, 3"},
		},
		"Unnamed": {
			reason: "Items with no name are paired from the end where they match.",
			before: `[b, c]`, after: `[a, b, c]`,
			want: []string{"[0]: <nil>, a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var lists [2]any
			if err := yaml.Unmarshal([]byte("["+tc.before+", "+tc.after+"]"), &lists); err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, d := range Leaves(lists[0], lists[1]) {
				got = append(got, fmt.Sprintf("%s: %v, %v", d.Path, d.Before, d.After))
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
