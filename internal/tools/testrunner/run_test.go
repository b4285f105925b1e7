package testrunner

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/render" //nolint:depguard // The examples have golden files.
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
	"github.com/function-patchwork/function-patchwork/schema"
)

func TestExamples(t *testing.T) {
	r := &Runner{Files: manifest.NewReader(nil), Render: render.Options{}.Print}
	for _, c := range Find(r.Files, []string{"../../../example"}) {
		if out := r.Run(t.Context(), c); !out.Passed() {
			t.Error(out.Text(terminal.Palette{}))
		}
	}
	_, gaps := r.Coverage.Report()
	for _, gap := range gaps {
		t.Errorf("%s: %s", gap.Position, gap.Message)
	}
	docs, err := r.Files.Read("../../../example")
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range docs {
		if d.IsComposition() && r.compositions[d.Node] == nil {
			t.Errorf("%s has no test", d.File.Name)
		}
	}
}

const head = "apiVersion: " + APIVersion + "\nkind: " + Kind + "\nname: t\ncomposition: c.yaml\nxr: x.yaml\n"

var decodeCases = map[string]struct {
	reason, document string
	want             []string
	// decoderOnly says that only the decoder can find the fault, and the schema cannot.
	decoderOnly bool
}{
	"Least":        {reason: "An empty list of names is a check.", document: head + "steps: [{expect: {created: []}}]"},
	"Anchors":      {reason: "Merge keys are no repeats.", document: head + "steps: [&a {expect: {created: []}}, {<<: *a, name: b}]"},
	"Misspelt":     {reason: "A misspelt field is not also missing.", document: head + "stpes: []", want: []string{`t:6:1: unknown field "stpes"; did you mean "steps"?`}},
	"Missing":      {reason: "Steps are required.", document: head, want: []string{"t:1:1: steps is required"}},
	"Version":      {reason: "A later format is refused.", document: strings.Replace(head, "v1beta1", "v2", 1) + "steps: []", want: []string{`t:1:1: unknown apiVersion "test.pt.fn.crossplane.io/v2"; did you mean "` + APIVersion + `"?`}},
	"Null":         {reason: "A key with no value would check nothing.", document: head + "steps: [{expect: {deleted: null}}]", want: []string{"t:6:19: steps[0].expect.deleted has no value, and needs a list"}},
	"Unquoted":     {reason: "Details are text.", document: head + "steps: [{expect: {connectionDetails: {port: 1}}}]", want: []string{"t:6:39: steps[0].expect.connectionDetails.port must be a string, not a number; put it in quotes"}},
	"EmptyText":    {reason: "Every message contains the empty text.", document: head + `steps: [{expect: {fatal: ""}}]`, want: []string{"t:6:19: steps[0].expect.fatal is empty"}},
	"Source":       {reason: "A source is a path or an object.", document: head + "definitions: [1]\nsteps: []", want: []string{"t:6:15: definitions[0] must be a path or an object"}},
	"Embedded":     {reason: "Embedded fields are strict too.", document: head + "steps: [{expect: {xr: {absent: a}}}]", want: []string{"t:6:24: steps[0].expect.xr.absent must be a list, not a string"}},
	"Repeated":     {reason: "The second would hide the first.", document: head + "steps:\n- expect: {created: [a]}\n  expect: {deleted: []}", decoderOnly: true, want: []string{`t:8:3: "expect" is already on line 7`}},
	"NoCheck":      {reason: "A test has to be able to fail.", document: head + "steps: [{}]", decoderOnly: true, want: []string{"t:6:1: the test checks nothing; give a step an expect"}},
	"EmptyExpect":  {reason: "So has an expect.", document: head + "steps: [{expect: {resources: {}, results: [], noOtherWarnings: false}}]", decoderOnly: true, want: []string{"t:6:10: steps[0].expect checks nothing"}},
	"EmptyXR":      {reason: "And each part of one.", document: head + "steps: [{expect: {xr: {fields: {}}}}]", decoderOnly: true, want: []string{"t:6:19: steps[0].expect.xr checks nothing"}},
	"Contradicts":  {reason: "What is not there has no fields.", document: head + "steps: [{expect: {resources: {a: {exists: false, absent: [b]}}}}]", decoderOnly: true, want: []string{"t:6:31: exists: false cannot be combined with another check"}},
	"GoldenSuffix": {reason: "An update must not overwrite a Composition.", document: head + "steps: [{expect: {golden: c.yaml}}]", decoderOnly: true, want: []string{"t:6:19: a golden file's name must end in .golden.yaml, so that --update overwrites nothing else"}},
}

// TestDecode holds the shipped schema to the decoder's answers too.
func TestDecode(t *testing.T) {
	var s jsonschema.Schema
	if err := json.Unmarshal([]byte(schema.Test), &s); err != nil {
		t.Fatal(err)
	}
	resolved, err := s.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, tc := range decodeCases {
		t.Run(name, func(t *testing.T) {
			f, err := manifest.Parse("t", strings.NewReader(tc.document))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			if _, err := decode(f.Documents[0]); err != nil {
				got = strings.Split(err.Error(), "\n")
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
			if err := resolved.Validate(f.Documents[0].Value); (err == nil) != (tc.want == nil || tc.decoderOnly) {
				t.Errorf("%s\nthe schema disagrees: %v", tc.reason, err)
			}
		})
	}
}

func FuzzDecode(f *testing.F) {
	for _, tc := range decodeCases {
		f.Add(tc.document)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := manifest.Parse("t", strings.NewReader(text))
		if err != nil {
			return
		}
		for _, d := range file.Documents {
			if test, err := decode(d); err == nil && (test.Kind != Kind || len(test.Steps) == 0) {
				t.Errorf("decoded %+v", test)
			}
		}
	})
}

func BenchmarkRun(b *testing.B) {
	for _, size := range []int{10, 100, 1000} {
		b.Run(fmt.Sprintf("resources=%d", size), func(b *testing.B) {
			var entries, checks strings.Builder
			for i := range size {
				fmt.Fprintf(&entries, "{name: r%d, base: {apiVersion: e.org/v1, kind: T}, patches: [{fromFieldPath: spec.a}, {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: status.r%[1]d}]},\n  ", i)
				fmt.Fprintf(&checks, "r%d: {ready: true, fields: {spec.a: 1}},\n  ", i)
			}
			text := fmt.Sprintf(`{apiVersion: %s, kind: %s, name: t, xr: {apiVersion: e.org/v1, kind: X, metadata: {name: xr}, spec: {a: 1}},
  composition: {apiVersion: apiextensions.crossplane.io/v1, kind: Composition, spec: {compositeTypeRef: {apiVersion: e.org/v1, kind: X},
  pipeline: [{step: s, functionRef: {name: function-patchwork}, input: {resources: [%s]}}]}},
  steps: [{}, {given: {resources: {"*": {ready: true, status: {id: 1}}}}, expect: {resources: {%s}}}]}`, APIVersion, Kind, &entries, &checks)
			for b.Loop() {
				r := &Runner{Files: manifest.NewReader(strings.NewReader(text))}
				if out := r.Run(b.Context(), Find(r.Files, []string{manifest.Stdin})[0]); !out.Passed() {
					b.Fatal(out.Text(terminal.Palette{}))
				}
			}
		})
	}
}
