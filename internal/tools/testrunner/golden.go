package testrunner

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"github.com/rogpeppe/go-internal/diff"
	"sigs.k8s.io/yaml"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// checkGolden compares what a step rendered with a golden file, or updates that. Both are compared as data, so line
// ends, comments and layout do not count.
func (t *testRun) checkGolden(name string) error {
	at, path := under(t.at, "expect", "golden"), t.path(name)
	var rendered bytes.Buffer
	if err := t.Render(&rendered, t.Result); err != nil {
		return err
	}
	got, err := parseGolden(path, rendered.Bytes())
	if err != nil {
		return err
	}

	// Of the steps that share a file the first updates it, and the others have to agree.
	want, shared := t.goldens[path]
	if !shared {
		var data []byte
		if data, err = os.ReadFile(path); err == nil {
			want, err = parseGolden(path, data)
		}
	}
	same := err == nil && slices.EqualFunc(want, got, func(a, b *manifest.Document) bool { return reflect.DeepEqual(a.Value, b.Value) })
	switch {
	case t.Update && !shared:
		if !t.Passed() {
			return nil
		}
		if t.goldens[path] = got; same {
			return nil
		}
		t.Written = append(t.Written, path)
		return writeGolden(path, rendered.Bytes())
	case errors.Is(err, fs.ErrNotExist):
		t.failf(at, "%s does not exist; --update writes it", path)
	case err != nil:
		return err
	case !same:
		advice := "if the change is intended, --update writes it"
		if shared {
			advice = "an earlier step needs the file as it is"
		}
		d := errorAt(t.doc, at, "what is rendered differs from %s; %s", path, advice)
		addDiff(d, path, t.maskGolden(want), "rendered", t.maskGolden(got))
		t.Failures = append(t.Failures, d)
	}
	return nil
}

func parseGolden(path string, data []byte) ([]*manifest.Document, error) {
	f, err := manifest.Parse(path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return f.Documents, nil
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

// maskGolden returns the documents of a golden file as YAML that may be shown.
func (t *testRun) maskGolden(docs []*manifest.Document) string {
	var b strings.Builder
	for i, d := range docs {
		root := redact.Field{In: program.XR}
		if i > 0 {
			root = redact.Field{In: program.Resources, Resource: d.Text("metadata", "annotations", xcrd.AnnotationKeyCompositionResourceName)}
		}
		b.WriteString("---\n" + asYAML(t.secrets.Value(root, d.Value)))
	}
	return b.String()
}

func asYAML(decoded any) string {
	text, err := yaml.Marshal(decoded)
	if err != nil { // YAML cannot hold every character that JSON can.
		return fmt.Sprintf("%#v\n", decoded)
	}
	return string(text)
}

func addDiff(d *diagnostic.Diagnostic, wantName, want, gotName, got string) {
	text := string(diff.Diff(wantName, []byte(want), gotName, []byte(got)))
	d.Code, d.Notes = CodeDiff, strings.Split(strings.TrimSuffix(text, "\n"), "\n")[1:] // The first line is a command.
}
