package manifest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

func parse(t *testing.T, text string) *Document {
	f, err := Parse("f.yaml", strings.NewReader(text))
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return f.Documents[0]
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// agree fails unless Parse reads a document as Kubernetes does, or both reject it.
func agree(t *testing.T, text string) {
	var want, got any
	data, wantErr := yaml.YAMLToJSON([]byte(text))
	if wantErr == nil {
		wantErr = kjson.Unmarshal(data, &want)
	}
	f, err := Parse("f.yaml", strings.NewReader(text))
	if err == nil && len(f.Documents) > 0 {
		got = f.Documents[0].Value
	}
	if diff := cmp.Diff(want, got); diff != "" || (err == nil) != (wantErr == nil) {
		t.Errorf("Parse(%q): error %v, Kubernetes' error %v; -Kubernetes, +got:\n%s", text, err, wantErr, diff)
	}
}

func TestParseAgreesWithKubernetes(t *testing.T) {
	for scalar := range strings.FieldsSeq(`yes No ON off y N true False tRUE ~ null NULL nil '' 'yes' "010" 010 0o10 08 0x1F 0b11 -0b11
		1_000 _1 +1 -0 -0.0 1.0 1. .5 -.5 1e3 1E+21 1e400 0x1p2 inf 1:30 1.2.3 10Gi 9223372036854775807
		2001-12-14 2001-12-14T21:59:43Z 16777217.5 = << "\u00e9\n"`) {
		agree(t, "a: "+scalar)
		agree(t, scalar+": a")
	}
	for _, text := range []string{
		"a: .inf", "a: -.INF", "a: .nan", "a: 9223372036854775808", "a: 123456789012345678901234567890",
		"a: !!str 1", "a: !!int '1'", "a: !!float 1", "a: !!int x", "a: !!bool yes", "a: !!binary aGk=", "a: !!binary /w==", "a: !custom 1",
		"a: |\n  yes\nb: >-\n  1\n  2\n",
		"a: 1\na: 2",
		"a: &x {b: 1}\nc: *x",
		"a: &x k\n*x : 1",
		"a: &x {b: 1, c: 1}\nd: {b: 2, <<: *x, c: 2}",
		"a: &x {b: 1}\nc: &y {b: 2, d: 2}\ne: {<<: [*x, *y]}",
		"a: {'<<': {b: 1}}",
		"a: &x [*x]",
		"[a]: 1",
		"a: b?c", "a?b: c", "- a ? b", "? a\n: b?", "a: [b]\nc: d?e", "a: &x b?c\nd: [*x]", "a: &x {b: 1}\nc: {<<: *x}\nd: e?", "a: ['b?c']",
		"a: [b?c]", "a: {b?: c}", "a: [b: c?d]", "- a:\n  - {b: [c ? d]}", "a: [!!str b?c]", "a: {? b: c}", "a: &x\n  b: c?\nd: {<<: *x}",
		"{\n\t\"a\": [1.50, null],\n\t\"b\":{\"c\":\"d\"}\n}",
	} {
		agree(t, text)
	}

	const alphabet = "0011789._-+exbo:"
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		scalar := make([]byte, 1+rng.IntN(5))
		for i := range scalar {
			scalar[i] = alphabet[rng.IntN(len(alphabet))]
		}
		agree(t, "a: "+string(scalar))
	}
}

func TestParseFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "kind: A\ntext: |\n  é😀\n---\nkind: B\n"
	utf16 := func(order unicode.Endianness) string {
		s, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	want := []any{map[string]any{"kind": "A", "text": "é😀\n"}, map[string]any{"kind": "B"}}
	for name, text := range map[string]string{
		"Clean":          clean,
		"CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"ByteOrderMark":  "\ufeff" + clean,
		"UTF16LE":        utf16(unicode.LittleEndian),
		"UTF16BE":        utf16(unicode.BigEndian),
		"EmptyDocuments": "# Note\n---\n---\n" + clean + "---\n# Note\n",
		"List":           "apiVersion: v1\nkind: List\nitems:\n- {kind: A, text: \"é😀\\n\"}\n- kind: B\n",
		"JSON":           `{"kind":"List","items":[{"kind":"A","text":"é😀\n"},{"kind":"B"}]}`,
		"ASCIIJSON":      `{"kind":"List","items":[{"kind":"A","text":"\u00e9\ud83d\ude00\n"},{"kind":"B"}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			f, err := Parse("f.yaml", strings.NewReader(text))
			if err != nil {
				t.Fatal(err)
			}
			var got []any
			for _, d := range f.Documents {
				got = append(got, d.Value)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("Parse(...): -want, +got:\n%s", diff)
			}
		})
	}
}

func TestParseErrors(t *testing.T) {
	const template = `this is a Helm or Go template, not YAML; expand it first, as with "helm template"`
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x]\n")
	for i := range 30 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	cases := map[string]struct{ reason, text, want string }{
		"HelmValue":  {"This one is valid YAML, with an object as a key.", "a: 1\nname: {{ .Values.name }}", "f.yaml:2:7: " + template},
		"HelmSuffix": {"The parser fails after the action.", "name: {{ .Release.Name }}-db\n", "f.yaml:1:7: " + template},
		"HelmIf":     {"The parser fails inside the action.", "{{- if .Values.on }}\na: 1\n{{- end }}", "f.yaml:1:1: " + template},
		"HelmBlock":  {"The parser fails on a later line.", "a:\n  b: 1\n  {{ toYaml .x }}\nc: 1\n", "f.yaml:3:3: " + template},
		"NotHelm": {
			"Braces in a block of text are not to blame for a fault elsewhere.",
			"a: |\n  {{ x }}\nb: c: d\n",
			"f.yaml:3:5: cannot parse YAML: mapping values are not allowed in this context",
		},
		"Tab": {
			"A tab looks like spaces.",
			"a:\n\tb: 1\n",
			"f.yaml:2:1: cannot parse YAML: found character that cannot start any token; indent with spaces, not tabs",
		},
		"NoBreakSpace": {
			"So does a no-break space, which pasted text brings.",
			"a:\u00a01\nb: 2\n",
			"f.yaml:2:2: cannot parse YAML: mapping values are not allowed in this context; the file has no-break spaces (U+00A0), which YAML does not treat as spaces",
		},
		"Fence": {
			"It may bring its fence too.",
			"```yaml\na: 1\n```\n",
			"f.yaml:1:1: cannot parse YAML: found character that cannot start any token; remove the Markdown fence",
		},
		"QuestionMarkInBraces": {
			"kubectl cannot parse this, so it must not pass here.",
			"a: {expression: xr.spec.?note}\n",
			"f.yaml:1:17: between braces or brackets, Kubernetes' YAML parser ends an unquoted string at a question mark; quote the whole expression, or use >-",
		},
		"ColonInExpression": {
			"CEL's conditional is a mapping to YAML.",
			"condition: a ? b : c\n",
			"f.yaml:1:18: cannot parse YAML: mapping values are not allowed in this context; quote the whole expression, or use >-",
		},
		"Latin1": {
			"Other encodings are refused, not guessed at.",
			"a: 1\nb: caf\xe9 noir\n",
			"f.yaml:2: the file is not text in UTF-8, or in UTF-16 with a byte-order mark: invalid trailing UTF-8 octet (value: 32)",
		},
		"Infinity": {"JSON has no such number.", "a: .inf", "f.yaml:1:4: .inf is not a number that Kubernetes can store; put it in quotes"},
		"Cycle":    {"A value cannot hold itself.", "a: &x [*x]", `f.yaml:1:8: anchor "x" contains itself`},
		"Bomb":     {"Aliases are bounded.", bomb.String(), "f.yaml:17:18: aliases expand the file by more than the limit of 16 MiB"},
		"Deep":     {"Nesting is bounded.", strings.Repeat("[", 1001) + strings.Repeat("]", 1001), "f.yaml:1:1001: values nest deeper than the limit of 1000 levels"},
		"Huge":     {"Files are bounded.", strings.Repeat(" ", MaxFileSize+1), "f.yaml: the file is over the limit of 64 MiB"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := Parse("f.yaml", strings.NewReader(tc.text))
			if diff := cmp.Diff(tc.want, message(err)); diff != "" {
				t.Errorf("%s\nParse(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestPositions(t *testing.T) {
	d := parse(t, strings.Join([]string{
		"base: &base",
		"  shared: 1",
		"list:",
		"- é: {a.b: x}",
		"- <<: *base",
		"  yes: 1",
		"  twice: 1",
		"  twice: 2",
	}, "\r\n"))
	cases := map[string]struct {
		reason     string
		place      []program.Place
		key, value string
	}{
		"Root":    {"No place is the document.", nil, "1:1", "1:1"},
		"Joined":  {"Paths are relative to each other, and columns count characters.", []program.Place{"list[0]", "é[a.b]"}, "4:7", "4:12"},
		"Item":    {"An item is its own key.", []program.Place{"list[1]"}, "5:3", "5:3"},
		"Merged":  {"A merged key is at its anchor.", []program.Place{"list[1].shared"}, "2:3", "2:11"},
		"Boolean": {"A key goes by its JSON name.", []program.Place{"list[1].true"}, "6:3", "6:8"},
		"Twice":   {"The key that won is found.", []program.Place{"list[1].twice"}, "8:3", "8:10"},
		"Missing": {"A missing place gives the nearest key.", []program.Place{"list[7].a"}, "3:1", "3:1"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			want := []string{"f.yaml:" + tc.key, "f.yaml:" + tc.value}
			if diff := cmp.Diff(want, []string{d.KeyAt(tc.place...).String(), d.At(tc.place...).String()}); diff != "" {
				t.Errorf("%s\nKeyAt(...), At(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
	if diff := cmp.Diff("  shared: 1", d.At("base.shared").Source); diff != "" {
		t.Errorf("At(...).Source: -want, +got:\n%s", diff)
	}
}

// FuzzParse checks that every top-level key of what parses can be found again.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &x {1.5: yes}\n<<: [*x]\n", "kind: List\nitems: [{a: 1}]", "kind: List\n<<: {items: &i [1]}", "{{ x }}", "\xff\xfea\x00", "---\n...\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("f.yaml", strings.NewReader(text))
		if err != nil {
			return
		}
		for _, d := range file.Documents {
			for key := range d.Object() {
				if Lookup(d.Node, key).Key == nil {
					t.Errorf("key %q has no node", key)
				} else if p := file.Position(Lookup(d.Node, key).Value); p.EndLine < p.Line {
					t.Errorf("the value of %q ends before it starts: %+v", key, p)
				}
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text := "resources:\n" + strings.Repeat(`- name: bucket
  base: {apiVersion: example.org/v1, kind: Bucket, spec: {size: 10, versioned: true}}
  patches:
  - type: FromCompositeFieldPath
    fromFieldPath: spec.parameters.region
    toFieldPath: spec.forProvider.region
`, 250)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse("f.yaml", strings.NewReader(text)); err != nil {
			b.Fatal(err)
		}
	}
}
