package manifest

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// generatedCRD returns a CRD as controller-gen writes one, of about 150 bytes for each field.
func generatedCRD(kind string, fields int) string {
	var b strings.Builder
	fmt.Fprintf(&b, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %[2]ss.example.org
spec:
  group: example.org
  names:
    kind: %[1]s
    plural: %[2]ss
  scope: Cluster
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
`, kind, strings.ToLower(kind))
	for i := range fields {
		fmt.Fprintf(&b, "          field%d:\n            description: |-\n              What the field means,\n\n              at some length.\n            type: string\n", i)
	}
	return b.String()
}

type indexCase struct {
	reason string
	text   string
	// indexed counts the CRDs whose schemas are not parsed.
	indexed int
}

func indexCases() map[string]indexCase {
	a, b := generatedCRD("A", 70), generatedCRD("B", 70)
	asJSON, _ := yaml.YAMLToJSON([]byte(a))
	indent := func(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") + "\n" }
	return map[string]indexCase{
		"Plain":         {"A generated CRD is indexed.", a, 1},
		"Small":         {"A small one is parsed.", generatedCRD("A", 1), 0},
		"Stream":        {"Each CRD of a stream is, among other documents.", "# c\n---\n" + a + "---\nkind: Namespace\n--- # c\n" + b + "---\n", 2},
		"CRLF":          {"Windows' line ends change nothing.", strings.ReplaceAll(a+"---\n"+b, "\n", "\r\n"), 2},
		"Status":        {"get-crds and kubectl write a status.", a + "status:\n  acceptedNames:\n    kind: \"\"\n  conditions: null\n  storedVersions:\n  - v1\n", 1},
		"NoType":        {"get-crds writes no type for an XRD's CRD.", a[strings.Index(a, "metadata"):], 1},
		"LaterScope":    {"A key after the versions counts.", a + "  scope: Namespaced\n", 0},
		"LaterKind":     {"The last of two keys wins.", a + "kind: Other\n", 0},
		"LaterMerge":    {"So does a merge key.", a + "  <<: {group: other.org}\n", 0},
		"HiddenByCR":    {"A lone carriage return starts a line.", a + "    # c\r  group: other.org\n", 0},
		"HiddenByNEL":   {"So does U+0085.", a + "    # c\u0085  group: other.org\n", 0},
		"FalseStatus":   {"A status inside quotes does not end the spec.", a + "    x: \"\nstatus: \n    \"\n  group: other.org\n", 0},
		"FalseVersions": {"Text that looks like the key is not it.", strings.Replace(a, "metadata:\n", "metadata:\n  annotations:\n    note: |\n      versions:\n", 1), 0},
		"InText":        {"A CRD inside a string is none.", "kind: ConfigMap\ndata: |\n" + indent(a), 0},
		"InList":        {"A List is parsed.", "kind: List\nitems:\n-\n" + indent(a), 0},
		"JSON":          {"So is JSON.", string(asJSON) + strings.Repeat(" ", minIndexedBytes), 0},
		"EndMarker":     {"So is a document with an end marker.", a + "...\n", 0},
		"Directive":     {"So is a file with a directive.", "%YAML 1.1\n---\n" + a, 0},
		"EarlierAnchor": {"A schema may use another document's anchor, if the parser allows it.", "x: &t string\n---\n" + a + "            default: *t\n", 1},
		"Composition":   {"A Composition's file is whole.", a + "---\n{apiVersion: apiextensions.crossplane.io/v1, kind: Composition}\n", 0},
		"BrokenSchema":  {"An error in a schema shows when that is used.", a + "---\n" + b + "            type: [\n", 2},
	}
}

// checkIndex holds the index of a text equal to parsing it, and returns how many CRDs it left incomplete.
func checkIndex(t *testing.T, text string) (indexed int) {
	f := index("f", []byte(text), nil)
	if f == nil {
		return 0
	}
	summary := func(docs []*Document) (all []string) {
		for _, d := range docs {
			line := fmt.Sprint(d.Describe(), d.At(), d.At("spec.group"))
			if def := d.Definition(); def != nil {
				line += fmt.Sprint(def.Defines, def.Scope, def.ClaimKind)
			}
			all = append(all, line)
		}
		return all
	}
	got := summary(f.Documents)
	var err error
	for _, d := range f.Documents {
		if d.rest != nil {
			indexed++
		}
		if err == nil {
			err = d.Complete()
		}
	}
	whole, wantErr := parseText("f", text)
	if diff := cmp.Diff(message(wantErr), message(err)); diff != "" {
		t.Fatalf("error: -parsed, +indexed:\n%s", diff)
	}
	if err != nil {
		return indexed
	}
	if diff := cmp.Diff(summary(whole.Documents), got); diff != "" {
		t.Fatalf("documents: -parsed, +indexed:\n%s", diff)
	}
	for i, d := range whole.Documents {
		const place = "spec.versions[0].schema"
		if diff := cmp.Diff([]any{d.Value, d.KeyAt(place)}, []any{f.Documents[i].Value, f.Documents[i].KeyAt(place)}); diff != "" {
			t.Errorf("document %d: -parsed, +indexed:\n%s", i, diff)
		}
	}
	return indexed
}

func TestIndex(t *testing.T) {
	for name, tc := range indexCases() {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.indexed, checkIndex(t, tc.text)); diff != "" {
				t.Errorf("%s\nindex(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

// FuzzIndex puts text before, into and after a CRD that is large enough to be indexed.
func FuzzIndex(f *testing.F) {
	for _, s := range []string{"", "---\n", "  group: b\n", "status:\n", "# c\n", "    x: \"\n", "  - &a b\n", "--- |\n", "\r\n"} {
		f.Add("", uint8(0), s, "")
		f.Add(s, uint8(10), "", s)
	}
	crd := strings.SplitAfter(generatedCRD("A", 0)+"          # "+strings.Repeat("x", minIndexedBytes)+"\n", "\n")
	f.Fuzz(func(t *testing.T, before string, line uint8, inside, after string) {
		at := int(line) % len(crd)
		checkIndex(t, before+strings.Join(crd[:at], "")+inside+strings.Join(crd[at:], "")+after)
	})
}

func write(tb testing.TB, file, text string) {
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
}

var kindA = schema.GroupVersionKind{Group: "example.org", Version: "v1", Kind: "A"}

func TestIndexedFileChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.yaml", generatedCRD("A", 70))
	docs, err := NewReader(nil).Read(".")
	if err != nil {
		t.Fatal(err)
	}
	write(t, "a.yaml", generatedCRD("B", 70))
	_, err = NewDefinitions(docs...).Type(kindA)
	if diff := cmp.Diff("a.yaml: the file has changed while it was being read", message(err)); diff != "" {
		t.Errorf("Type(...): -want, +got:\n%s", diff)
	}
}

func TestPackage(t *testing.T) {
	t.Chdir(t.TempDir())
	image := empty.Image
	for _, file := range [][2]string{
		{"package.yaml", "kind: Hidden"},
		{"package.yaml", "kind: Provider\n---\n" + generatedCRD("A", 70)},
		{".up/examples.yaml", "kind: Example"},
	} {
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		_ = w.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = io.WriteString(w, file[1])
		_ = w.Close()
		layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil })
		if err == nil {
			image, err = mutate.AppendLayers(image, layer)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := tarball.WriteToFile("p.xpkg", nil, image); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"p.xpkg": "Provider CustomResourceDefinition 70", ".": "CustomResourceDefinition 70"} {
		docs, err := NewReader(nil).Read(path)
		if err != nil {
			t.Fatal(err)
		}
		typ, err := NewDefinitions(docs...).Type(kindA)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, d := range docs {
			got += d.Kind() + " "
		}
		if diff := cmp.Diff(want, got+fmt.Sprint(len(typ.Schema().Properties))); diff != "" {
			t.Errorf("Read(%q): -want, +got:\n%s", path, diff)
		}
	}
}

// BenchmarkCRDs finds one type among 500 CRDs of the size that a cloud provider's have.
func BenchmarkCRDs(b *testing.B) {
	dir := b.TempDir()
	for i := range 500 {
		kind := strings.TrimSuffix(fmt.Sprintf("A%d", i), "499")
		write(b, filepath.Join(dir, kind+".yaml"), generatedCRD(kind, 350))
	}
	b.ReportAllocs()
	for b.Loop() {
		docs, err := NewReader(nil).Read(dir)
		if err != nil {
			b.Fatal(err)
		}
		if typ, err := NewDefinitions(docs...).Type(kindA); typ == nil {
			b.Fatal(err)
		}
	}
}
