package migrate

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

const native = "# é\n" + head + "  resources:\n  - name: a\n    base: {kind: A}\n"

// saved writes a file, and returns its migration.
func saved(t *testing.T, path, content string) *Result {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	opts := options
	opts.InPlace = true
	report, err := Run(t.Context(), manifest.NewReader(nil), opts, path)
	if err != nil {
		t.Fatal(err)
	}
	return report.Results[0]
}

// contents returns what a folder's files hold, by name.
func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, e := range entries {
		data, err := os.ReadFile(filepath.Join(dir, e.Name()))
		if err != nil {
			t.Fatal(err)
		}
		all[e.Name()] = string(data)
	}
	return all
}

func TestWriteKeepsForm(t *testing.T) {
	pipeline, _ := migrateText(t, native)
	encoded := func(e encoding.Encoding) func(string) string {
		return func(s string) string {
			s, _ = e.NewEncoder().String(s)
			return s
		}
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	cases := map[string]struct {
		reason string
		save   func(string) string
	}{
		"CRLF":    {"Windows ends lines so.", crlf},
		"BOM":     {"Notepad starts a file so.", encoded(unicode.UTF8BOM)},
		"UTF16LE": {"PowerShell writes this.", func(s string) string { return encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))(crlf(s)) }},
		"UTF16BE": {"The byte order stays.", encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM))},
		"Others":  {"Other documents keep each byte.", func(s string) string { return "a:  1\r\n---\n" + s + "---\r\nb: |\r\n  no break" }},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := Write(t.Context(), []*Result{saved(t, filepath.Join(dir, "a.yaml"), tc.save(native))}); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(map[string]string{"a.yaml": tc.save(pipeline)}, contents(t, dir)); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestWriteKeepsFiles(t *testing.T) {
	dir := t.TempDir()
	file, link, other := filepath.Join(dir, "file"), filepath.Join(dir, "link.yaml"), filepath.Join(dir, "other.yaml")
	if err := os.Symlink("file", link); err != nil {
		t.Skip(err)
	}
	results := []*Result{saved(t, link, native), saved(t, other, head+"  pipeline: [{step: a}]\n")}
	before, err := os.Stat(other)
	if err := errors.Join(err, os.Chmod(file, 0o754), Write(t.Context(), results)); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Lstat(link); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		t.Errorf("the link is gone: %v", err)
	}
	if info, err := os.Stat(file); err != nil || info.Mode() != 0o754 || contents(t, dir)["file"] != results[0].Text {
		t.Errorf("the link's file should be migrated, and keep its mode: %v, %v", info, err)
	}
	if after, err := os.Stat(other); err != nil || !os.SameFile(before, after) {
		t.Errorf("a file with nothing to migrate was replaced: %v", err)
	}
}

func TestWriteFails(t *testing.T) {
	cases := map[string]struct {
		reason, second, want string
	}{
		"Edited": {"An edit since the file was read is not lost.", native + "# More.\n", "b.yaml: cannot write the file: it is not plain text, or has changed since it was read"},
		"Rename": {"The files before it are put back.", native, "b.yaml: cannot write the file: permission denied"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			results := []*Result{saved(t, "a.yaml", native), saved(t, "b.yaml", native)}
			saved(t, "b.yaml", tc.second)
			err := write(t.Context(), results, func(from, to string) error {
				if to == "b.yaml" {
					return fs.ErrPermission
				}
				return os.Rename(from, to)
			})
			if err == nil || err.Error() != tc.want {
				t.Errorf("want error %q, got %v", tc.want, err)
			}
			if diff := cmp.Diff(map[string]string{"a.yaml": native, "b.yaml": tc.second}, contents(t, ".")); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestWriteKeepsLateEdits(t *testing.T) {
	t.Chdir(t.TempDir())
	const edited = native + "# More.\n"
	err := write(t.Context(), []*Result{saved(t, "a.yaml", native), saved(t, "b.yaml", native)}, func(from, to string) error {
		return errors.Join(os.WriteFile("b.yaml", []byte(edited), 0o600), os.Rename(from, to))
	})
	if want := "b.yaml: cannot write the file: it has changed since it was read"; err == nil || err.Error() != want {
		t.Errorf("want error %q, got %v", want, err)
	}
	if diff := cmp.Diff(map[string]string{"a.yaml": native, "b.yaml": edited}, contents(t, ".")); diff != "" {
		t.Errorf("an edit after the first file is replaced must stay: -want, +got:\n%s", diff)
	}
}
