package testrunner

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"sigs.k8s.io/yaml"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// golden compares what a step rendered with a golden file, or updates that. Both are compared as data, so line ends,
// comments and layout do not count.
func (r *Runner) golden(v *verdict, name string) error {
	at, path := under(v.at, "expect", "golden"), v.path(name)
	var rendered bytes.Buffer
	if err := v.result.Print(&rendered, cluster.PrintFlags{}); err != nil {
		return err
	}
	got, err := normalize(manifest.Parse(path, bytes.NewReader(rendered.Bytes())))
	if err != nil {
		return err
	}

	// Of the steps that share a file the first updates it, and the others have to agree.
	want, shared := r.goldens[path]
	if !shared {
		want, err = readGolden(path)
	}
	switch {
	case r.Update && !shared:
		if len(v.out.Failures) > 0 {
			return nil
		}
		if r.goldens == nil {
			r.goldens = map[string]string{}
		}
		if r.goldens[path] = got; err == nil && want == got {
			return nil
		}
		v.out.Written = append(v.out.Written, path)
		return writeGolden(path, rendered.Bytes())
	case errors.Is(err, fs.ErrNotExist):
		v.failf(at, "%s does not exist; --update writes it", path)
	case err != nil:
		return err
	case want != got:
		advice := "if that is right, --update writes it"
		if shared {
			advice = "an earlier step needs the file as it is"
		}
		v.failf(at, "what is rendered differs from %s; %s", path, advice)
		v.out.Failures[len(v.out.Failures)-1].Diff = unified(path, want, "rendered", got)
	}
	return nil
}

func readGolden(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return normalize(manifest.Parse(path, f))
}

func writeGolden(path string, data []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path, data, 0o644)
	}
	if err != nil {
		return fmt.Errorf("cannot write the golden file: %w", err)
	}
	return nil
}

func normalize(f *manifest.File, err error) (string, error) {
	if err != nil {
		return "", err
	}
	var b strings.Builder
	for _, d := range f.Documents {
		b.WriteString("---\n" + asYAML(d.Value))
	}
	return b.String(), nil
}

func asYAML(decoded any) string {
	text, err := yaml.Marshal(decoded)
	if err != nil { // YAML cannot hold every character that JSON can.
		return fmt.Sprintf("%#v\n", decoded)
	}
	return string(text)
}

func unified(wantName, want, gotName, got string) string {
	_, hunks, _ := strings.Cut(string(diff.Diff(wantName, []byte(want), gotName, []byte(got))), "\n") // The first line is a command.
	return hunks
}
