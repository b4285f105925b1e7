package migrate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

var options = Options{Function: "function-patchwork", EnvironmentFunction: "function-environment-configs"}

const head = "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nspec:\n"

func parse(t testing.TB, text string) *manifest.File {
	f, err := manifest.Parse("in.yaml", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestDiagnostics(t *testing.T) {
	entry := func(fields string) string { return "  resources:\n  - {name: a, base: {kind: A}, " + fields + "}\n" }
	patch := func(fields string) string { return entry("patches: [{" + fields + "}]") }
	environment := func(fields string) string { return "  environment:\n    " + fields + "\n" + entry("") }
	const selector = "environmentConfigs: [{type: Selector, selector: {matchLabels: []}}]"

	cases := map[string]struct {
		reason, spec string
		// want has the line, the severity and the first words of each diagnostic.
		want []string
	}{
		"Clean":         {reason: "Most Compositions need no word.", spec: patch("fromFieldPath: spec.a")},
		"ToStatus":      {reason: "The status can be written.", spec: patch("type: ToCompositeFieldPath, fromFieldPath: status.a")},
		"ToSpec":        {reason: "The target defaults to the source.", spec: patch("type: ToCompositeFieldPath, fromFieldPath: spec.a"), want: []string{"5 warning this patch writes"}},
		"ToEnvironment": {reason: "It reads another object now.", spec: patch("type: ToEnvironmentFieldPath, fromFieldPath: spec.a"), want: []string{"5 warning native mode read"}},
		"Merge":         {reason: "The live value is no longer merged.", spec: patch("fromFieldPath: a, policy: {mergeOptions: {}}"), want: []string{"5 note this now merges"}},
		"NonEmpty":      {reason: "It is stricter now.", spec: entry("readinessChecks: [{type: NonEmpty, fieldPath: a}]"), want: []string{"5 note NonEmpty passed in"}},
		"Refused":       {reason: "The function's verdict comes now, not on the cluster.", spec: patch("type: PatchSet, patchSetName: b"), want: []string{`5 error resources[0].patches[0].patchSetName ("a"): unknown`}},
		"NoBase":        {reason: "The function would take it for a patch of an earlier step's resource.", spec: "  resources:\n  - name: a\n", want: []string{"5 error an entry of"}},
		"Template":      {reason: "Native mode had none, so it must not start to count.", spec: entry(`template: {kind: "${xr.kind}"}`), want: []string{"1 note this document is", `5 warning "template" had no`}},
		"Matrix":        {reason: "Nor had it loops.", spec: entry("forEach: {matrix: {a: [1]}}"), want: []string{"1 note this document is", `5 warning "forEach" had no`}},
		"OnlyStatus":    {reason: "A pipeline's inputs are not touched.", spec: "  pipeline: [{step: a, input: {status: {a: '${'}}}]\n", want: []string{"4 note Composition is a"}},
		"NoResources":   {reason: "There is nothing to migrate.", spec: "  mode: Resources\n", want: []string{"3 error resources: an input"}},
		"Repeated":      {reason: "One would replace the other.", spec: entry("") + "  - {name: a, base: {kind: B}}\n", want: []string{"6 warning an earlier entry"}},
		"Pipeline":      {reason: "Migrating twice is harmless.", spec: "  pipeline: [{step: a}]\n", want: []string{"4 note Composition is a"}},
		"BaseName":      {reason: "It begins to count.", spec: "  resources:\n  - {name: a, base: {kind: A, metadata: {name: b}}}\n", want: []string{"5 warning native mode ignores"}},
		"BaseNamePatched": {
			reason: "Unless a patch, of a set too, replaces it.",
			spec: "  patchSets: [{name: s, patches: [{fromFieldPath: metadata.name}]}]\n" +
				"  resources: [{name: a, base: {kind: A, metadata: {name: b}}, patches: [{type: PatchSet, patchSetName: s}]}]\n",
		},
		"EnvironmentToSpec": {
			reason: "In the environment's patches this type goes to the XR too.",
			spec:   environment("patches: [{type: ToCompositeFieldPath, fromFieldPath: a, toFieldPath: spec.a}]"), want: []string{"5 warning this patch writes"},
		},
		"AfterDefaults": {
			reason: "Patches that stand for defaultData do not shift the places of the others.",
			spec:   environment("defaultData: {a: 1}\n    patches:\n    - {fromFieldPath: a}\n    - {type: ToCompositeFieldPath, fromFieldPath: a}"),
			want:   []string{"1 note this document is", "5 note defaultData becomes environment", "8 warning this patch writes"},
		},
		"Selector":       {reason: "By default native mode resolved it once.", spec: environment(selector), want: []string{"5 warning native mode kept"}},
		"SelectorAlways": {reason: "This is what the function does.", spec: environment(selector + "\n    policy: {resolve: Always}"), want: []string{"6 note function-environment-configs has no"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			text, diagnostics := File(parse(t, head+tc.spec), options)
			var got []string
			for _, d := range diagnostics {
				got = append(got, fmt.Sprintf("%d %s %s", d.Position.Line, d.Severity, strings.Join(strings.Fields(d.Message)[:3], " ")))
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
			if (diagnostics.Count(diagnostic.Error) > 0) != (text == "") {
				t.Errorf("want text or an error, got %q and %v", text, got)
			}
		})
	}
}

func TestLastLineBreak(t *testing.T) {
	for _, header := range []string{"|", ">", "|+", "|-", "|2", "&a |2+ # a > b"} {
		text := head + "  resources: [{name: a, base: {kind: A}}]\n---\ndata: " + header + "\n  no break"
		text, _ = File(parse(t, text), options)
		got := parse(t, text).Documents[1].Text("data")
		if got != "no break" {
			t.Errorf("with %q the text that ends the file became %q", header, got)
		}
	}
}

func TestCommentsAroundMarkers(t *testing.T) {
	const doc = "---\n# in\napiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nspec: {resources: [{name: a, base: {kind: A}}]}\n"
	text, _ := File(parse(t, "# top\n"+doc+"# between\n"+doc+"# end\n"), options)
	got := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !strings.HasPrefix(line, "#") })
	if diff := cmp.Diff([]string{"# top", "# in", "# between", "# in", "# end"}, got); diff != "" {
		t.Errorf("a document that is laid out anew keeps each comment once: -want, +got:\n%s", diff)
	}
}

// FuzzFile holds any file to this: it is refused, or it has the same documents after, none of them native, and only the
// native ones changed.
func FuzzFile(f *testing.F) {
	paths, _ := filepath.Glob("../../../cmd/patchwork/testdata/migrate*.txtar")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range txtar.Parse(data).Files {
			f.Add(string(file.Data))
		}
	}
	isNative := func(d *manifest.Document) bool {
		c, err := d.Composition()
		return IsComposition(d) && err == nil && c.Native
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := manifest.Parse("in.yaml", strings.NewReader(text))
		if err != nil {
			return
		}
		migrated, diagnostics := File(file, options)
		if diagnostics.Count(diagnostic.Error) > 0 {
			return
		}
		after := parse(t, migrated).Documents
		if len(after) != len(file.Documents) {
			t.Fatalf("%d documents became %d:\n%s", len(file.Documents), len(after), migrated)
		}
		for i, d := range file.Documents {
			if isNative(after[i]) || isNative(d) == cmp.Equal(d.Value, after[i].Value) {
				t.Errorf("document %d is wrong:\n%s", i, migrated)
			}
		}
	})
}

func BenchmarkFile(b *testing.B) {
	const entry = "  - base:\n      kind: A\n    patches:\n    # A comment.\n    - fromFieldPath: spec.a\n      toFieldPath: spec.b\n"
	for _, entries := range []int{10, 1000, 10000} {
		b.Run(fmt.Sprint(entries), func(b *testing.B) {
			text := head + "  resources:\n" + strings.Repeat(entry, entries)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if migrated, diagnostics := File(parse(b, text), options); migrated == "" {
					b.Fatal(diagnostics[0])
				}
			}
		})
	}
}
