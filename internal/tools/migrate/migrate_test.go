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
	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

var options = Options{
	Function: "function-patchwork", EnvironmentFunction: "function-environment-configs",
	VouchedFor: func(*manifest.File) func(int) bool { return func(int) bool { return false } },
}

// migrateText migrates with the definitions that the text has.
func migrateText(t testing.TB, text string) (string, diagnostic.List) {
	report, err := Run(t.Context(), manifest.NewReader(strings.NewReader(text)), options, manifest.Stdin)
	if err != nil {
		return "", diagnostic.Of(err)
	}
	if len(report.Unreadable) > 0 {
		t.Fatal(report.Unreadable)
	}
	return report.Results[0].Text, report.Diagnostics
}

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
	transforms := func(list string) string { return patch("fromFieldPath: spec.size, transforms: [" + list + "]") }
	format := func(text string) string { return "{type: string, string: {fmt: '" + text + "'}}" }
	configMap := func(fields string) string {
		return "  resources:\n  - name: a\n    base: {apiVersion: v1, kind: ConfigMap}\n    patches:\n    - {fromFieldPath: a, " + fields + "}\n"
	}
	const xrd = `  compositeTypeRef: {apiVersion: example.org/v1, kind: X}
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
spec:
  group: example.org
  names: {kind: X, plural: xs}
  versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {size: {type: integer}, list: {type: array, items: {type: string}}}}}}}}]
`
	nested := func(version, spec string) string {
		return "  resources:\n  - {name: a, base: {apiVersion: example.org/" + version + ", kind: X, spec: " + spec + "}}\n" + xrd
	}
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
			want:   []string{"1 note this document is", "5 warning defaultData becomes environment", "8 warning this patch writes"},
		},
		"Digits":       {reason: "The original prints %!d(float64=1).", spec: transforms(format("%d")), want: []string{"5 warning function-patch-and-transform reads each"}},
		"Converted":    {reason: "An integer stays one there.", spec: transforms("{type: convert, convert: {toType: int}}, {type: math, math: {multiply: 2}}, " + format("%d"))},
		"NumberAsText": {reason: "The live value changes.", spec: transforms(format("%s")) + xrd, want: []string{"5 warning native mode and"}},
		"Exponent":     {reason: "Only large numbers differ.", spec: transforms(format("%v")) + xrd, want: []string{"5 note function-patch-and-transform prints a"}},
		"UnusedValue":  {reason: "The live value changes.", spec: transforms(format("fixed")), want: []string{"5 warning this format does"}},
		"TooFewValues": {reason: "The step would fail.", spec: transforms(format("%s-%s")), want: []string{"5 warning this format is"}},
		"UnusedSet":    {reason: "It does nothing in either mode.", spec: "  patchSets: [{name: s, patches: [{type: ToCompositeFieldPath, fromFieldPath: spec.a}]}]\n" + entry("")},
		"Join":         {reason: "The original cuts one byte off the end.", spec: transforms("{type: string, string: {type: Join, join: {separator: ', '}}}"), want: []string{"5 warning function-patch-and-transform leaves part"}},
		"Fraction":     {reason: "The original takes integers.", spec: transforms("{type: math, math: {multiply: 0.5}}"), want: []string{"5 warning function-patch-and-transform rejects a"}},
		"MatchInteger": {reason: "The original sees a float.", spec: entry("readinessChecks: [{type: MatchInteger, fieldPath: a, matchInteger: 1}]"), want: []string{"5 warning MatchInteger never passes"}},
		"Wildcard":     {reason: "Only this function has one in a source.", spec: patch("fromFieldPath: 'a[*]', toFieldPath: b"), want: []string{"5 warning this patch has"}},
		"EnvironmentCombine": {
			reason: "The original has no such type there.",
			spec:   environment("patches: [{type: CombineToEnvironment, toFieldPath: a, combine: {strategy: string, string: {fmt: '%s'}, variables: [{fromFieldPath: a}]}}]"),
			want:   []string{"5 warning function-patch-and-transform rejects this"},
		},
		"CopiedAnnotations": {
			reason: "Crossplane would delete a resource that has the name of its XR's entry.",
			spec:   "  patchSets: [{name: s, patches: [{fromFieldPath: metadata.annotations}]}]\n  resources: [{base: {kind: A}, patches: [{type: PatchSet, patchSetName: s}]}]\n",
			want:   []string{"4 warning this can give", "5 warning this entry had"},
		},
		"Undeclared": {reason: "Built-in kinds need no CRD.", spec: configMap("toFieldPath: spec.a"), want: []string{"8 warning ConfigMap has no"}},
		"UndeclaredStatus": {
			reason: "The environment's last patch can go too.",
			spec:   environment("patches:\n    - {type: ToCompositeFieldPath, fromFieldPath: status.a}") + xrd, want: []string{"6 warning X has no"},
		},
		"KeyOfMap":       {reason: "A map declares every key.", spec: configMap("toFieldPath: 'data[a.b]'")},
		"MappedObject":   {reason: "A transform's result is written too.", spec: configMap("toFieldPath: metadata, transforms: [{type: map, map: {a: {label: b}}}]"), want: []string{"8 warning this patch can"}},
		"OtherKind":      {reason: "The base's schema does not apply.", spec: configMap("toFieldPath: kind") + "    - fromFieldPath: spec.a\n", want: []string{"5 note a patch changes"}},
		"WrongType":      {reason: "Native mode was refused for it too, so it pruned nothing.", spec: nested("v1", "{list: {a: b}}")},
		"NoFields":       {reason: "Server-side apply takes any field there.", spec: strings.Replace(nested("v1", "{size: {a: b}}"), "type: integer", "type: object", 1)},
		"Metadata":       {reason: "Its fields are the same for every kind.", spec: nested("v1", "{}, metadata: {label: a}"), want: []string{"1 note this document is", "5 warning X has no"}},
		"CrossplaneV1":   {reason: "The cluster's XRs have this field.", spec: nested("v1", "{publishConnectionDetailsTo: {name: a}}")},
		"UnknownVersion": {reason: "Silence would say that it was checked.", spec: nested("v2", "{a: b}"), want: []string{"5 warning X is not"}},
		"BadListType": {
			reason: "The API server would not serve it, though it has each field.", want: []string{"5 warning X is not", "6 warning X is not"},
			spec: strings.Replace(nested("v1", "{size: 1}"), "type: array", "type: array, x-kubernetes-list-type: bag", 1),
		},
		"EmbeddedMetadata": {
			reason: "Pruning passes over it, and server-side apply does not.", want: []string{"1 note this document is", "5 warning X has no"},
			spec: strings.Replace(nested("v1", "{size: {metadata: {a: b}}}"), "type: integer", "type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true", 1),
		},
		"Selector":       {reason: "By default native mode resolved it once.", spec: environment(selector), want: []string{"5 warning native mode kept"}},
		"SelectorAlways": {reason: "This is what the function does.", spec: environment(selector + "\n    policy: {resolve: Always}"), want: []string{"6 note function-environment-configs has no"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			text, diagnostics := migrateText(t, head+tc.spec)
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

func TestNameFromAnnotation(t *testing.T) {
	text, _ := migrateText(t, head+"  resources:\n  - base: {kind: A, metadata: {annotations: {"+nameAnnotation+": db}}}\n")
	if !strings.Contains(text, "- name: db\n") {
		t.Errorf("the live resource has that name, and under another it would be deleted:\n%s", text)
	}
}

func TestLastLineBreak(t *testing.T) {
	for _, header := range []string{"|", ">", "|+", "|-", "|2", "&a |2+ # a > b"} {
		text := head + "  resources: [{name: a, base: {kind: A}}]\n---\ndata: " + header + "\n  no break"
		text, _ = migrateText(t, text)
		got := parse(t, text).Documents[1].Text("data")
		if got != "no break" {
			t.Errorf("with %q the text that ends the file became %q", header, got)
		}
	}
}

func TestCommentsAroundMarkers(t *testing.T) {
	const doc = "---\n# in\napiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nspec: {resources: [{name: a, base: {kind: A}}]}\n"
	text, _ := migrateText(t, "# top\n"+doc+"# between\n"+doc+"# end\n")
	got := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !strings.HasPrefix(line, "#") })
	if diff := cmp.Diff([]string{"# top", "# in", "# between", "# in", "# end"}, got); diff != "" {
		t.Errorf("a document that is reformatted keeps each comment once: -want, +got:\n%s", diff)
	}
}

// commentsIn returns each line of the comments that the parser has found.
func commentsIn(f *manifest.File) (all []string) {
	var add func(n *yaml.Node)
	add = func(n *yaml.Node) {
		for _, line := range splitLines(n.HeadComment + "\n" + n.LineComment + "\n" + n.FootComment) {
			all = append(all, strings.TrimSpace(line))
		}
		for _, inner := range n.Content {
			add(inner)
		}
	}
	for _, d := range f.Documents {
		add(d.Root)
	}
	return all
}

// FuzzFile holds any file to this: it is rejected, or it has the same documents and comments after, none of them native,
// and only the native ones changed.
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
		return isComposition(d) && err == nil && c.Native
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := manifest.Parse("in.yaml", strings.NewReader(text))
		if err != nil {
			return
		}
		migrated, diagnostics := migrateText(t, text)
		if diagnostics.Count(diagnostic.Error) > 0 {
			return
		}
		after := parse(t, migrated).Documents
		for _, c := range commentsIn(file) {
			if !strings.Contains(migrated, c) {
				t.Errorf("the comment %q is lost:\n%s", c, migrated)
			}
		}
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
