package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func TestRead(t *testing.T) {
	t.Chdir(t.TempDir())
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"dir/b.yml": "kind: B", "dir/a.YAML": "kind: A", "dir/c.json": `{"kind": "C"}`, "dir/README.md": "kind: Prose",
		"dir/sub/d.yaml": "kind: D", "dir/.git/e.yaml": "kind: Hidden", "bad.yaml": "a: *b", "none/notes.txt": "kind: Notes",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
	cases := map[string]struct {
		reason string
		paths  []string
		want   string
		errs   []string
	}{
		"Folder":     {reason: "A folder gives its manifests at any depth, by name, but for hidden ones.", paths: []string{"dir"}, want: "A B C D"},
		"Once":       {reason: "A file that is named twice is read once.", paths: []string{"./dir/b.yml", "dir/", "-", "-"}, want: "B A C D In"},
		"AnyName":    {reason: "A file that is named is read whatever its extension.", paths: []string{"none/notes.txt"}, want: "Notes"},
		"BadAndGood": {reason: "Each bad path has its error, and the good ones are read.", paths: []string{"bad.yaml", "none", "gone.yaml", "-"}, want: "In", errs: []string{"bad.yaml:1:4", "none", "gone.yaml"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			r := NewReader(strings.NewReader("kind: In"))
			docs, err := r.Read(tc.paths...)
			var kinds, errs []string
			for _, d := range docs {
				kinds = append(kinds, d.Kind())
			}
			for line := range strings.Lines(message(err)) {
				place, _, _ := strings.Cut(line, ": ")
				errs = append(errs, filepath.ToSlash(place))
			}
			if diff := cmp.Diff([]any{tc.want, tc.errs}, []any{strings.Join(kinds, " "), errs}); diff != "" {
				t.Errorf("%s\nRead(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
