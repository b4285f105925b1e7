package validate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

var bases = strings.NewReplacer("SERVER", "{apiVersion: example.org/v1, kind: Server}", "THING", "{apiVersion: example.org/v1, kind: Thing}",
	"VOLUME", "apiVersion: example.org/v1, kind: Volume")

// composition wraps a case of testdata/rules.txtar in a Composition.
func composition(body string) string {
	kind, head, indent := "App", "", "  "
	if m := regexp.MustCompile(`(?m)^# xr (\w+)`).FindStringSubmatch(body); m != nil {
		kind = m[1]
	}
	if !strings.HasPrefix(body, "-") {
		head, indent = "  - step: one\n    functionRef: {name: function-patchwork}\n    input:\n      apiVersion: pt.fn.crossplane.io/v1beta1\n      kind: Resources\n", "      "
	}
	return fmt.Sprintf(`apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: a}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: %s}
  pipeline:
%s%s%s`, kind, head, indent, strings.ReplaceAll(bases.Replace(body), "\n", "\n"+indent))
}

func check(text string) *Report {
	report, _ := Check(context.Background(), manifest.NewReader(strings.NewReader(text)), nil, manifest.Stdin, "testdata/definitions.yaml") // Only a context fails it.
	return report
}

func cases(tb testing.TB) (files []txtar.File) {
	for _, name := range []string{"testdata/rules.txtar", "testdata/behaviour.txtar"} {
		data, err := os.ReadFile(name)
		if err != nil {
			tb.Fatal(err)
		}
		files = append(files, txtar.Parse(data).Files...)
	}
	return files
}

func TestRules(t *testing.T) {
	mark := regexp.MustCompile(`# want ([a-z-]+)(?: (\d+) lines up)?`)
	for _, c := range cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			text := composition(string(c.Data))
			lines := strings.Split(text, "\n")
			want, got := map[string][]diagnostic.Code{}, map[string][]diagnostic.Code{}
			key := func(line int) string { return fmt.Sprintf("%d: %s", line, strings.TrimSpace(lines[line-1])) }
			for i, line := range lines {
				for _, m := range mark.FindAllStringSubmatch(line, -1) {
					up, _ := strconv.Atoi(cmp.Or(m[2], "0"))
					want[key(i+1-up)] = append(want[key(i+1-up)], diagnostic.Code(m[1]))
				}
			}
			for _, f := range check(text).Findings {
				t.Logf("%s: %s | %s", f.Position, f.Message, f.Label)
				got[key(f.Position.Line)] = append(got[key(f.Position.Line)], f.Code)
			}
			if diff := gocmp.Diff(want, got); diff != "" {
				t.Errorf("Check(...): -want, +got:\n%s", diff)
			}
		})
	}
}

func TestCaretInExpression(t *testing.T) {
	tests := map[string]struct {
		reason     string
		expression string
		want       string
	}{
		"Plain":   {"The caret is on the variable.", `xr.spec.tier + xr.spec.regoin`, "xr.spec.regoin"},
		"Quoted":  {"Quotes and wide characters do not shift it.", `"'é' + xr.spec.regoin"`, `xr.spec.regoin"`},
		"Literal": {"It may be on a later line.", "|\n      'a' +\n\n        xr.spec.regoin", "xr.spec.regoin"},
		"Folded":  {"Folding does not shift it.", ">-\n      'a' +\n      'b' + xr.spec.regoin", "xr.spec.regoin"},
		"Escaped": {"Nor does an escape.", `"\"a\" + xr.spec.regoin"`, `xr.spec.regoin"`},
		"Error":   {"An error has its place too.", "|\n      'a' +\n      'b' + rx.spec", "rx.spec"},
	}
	for name, tc := range tests {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, f := range check(composition("environment:\n  patches:\n  - toFieldPath: a\n    expression: " + tc.expression)).Findings {
				got = append(got, string([]rune(f.Position.Source)[f.Position.Column-1:]))
			}
			if diff := gocmp.Diff([]string{tc.want}, got); diff != "" {
				t.Errorf("%s\nthe text at the caret: -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestCaretInTemplate(t *testing.T) {
	// Each is the tags of a Server, with a ‸ where its one finding starts.
	for name, tags := range map[string]string{
		"Plain":       "a: ${xr.spec.region}-${‸xr.spec.regoin}",
		"Double":      `a: "é\n${\"a\" + ‸xr.spec.regoin}"`,
		"Single":      `a: '${''a'' + ‸xr.spec.regoin}'`,
		"Literal":     "a: |\n  $${HOME}\n\n    ${ ‸xr.spec.regoin }",
		"Folded":      "a: >-\n  ${xr.spec.region}\n  b ${‸xr.spec.regoin}",
		"Key":         "example.org/${‸xr.spec.regoin}: a",
		"KeyBrackets": "${xr.metadata.labels['a'] + ‸xr.spec.regoin}: a",
		"UnderKey":    "${xr.metadata.labels['a']}: b ${‸xr.spec.regoin}",
		"Type":        "a: |\n  ${‸size(xr.spec.region)}",
		"Error":       "a: >\n  ${xr.spec.region}\n  ${1 + ‸rx.spec}",
		"ErrorInKey":  "a/${[1][0] + ‸rx.spec}: a",
		"NotClosed":   "a: b ‸${xr.spec",
		"NoVariable":  "a/${‸vars.b}: a",
	} {
		t.Run(name, func(t *testing.T) {
			text := composition("resources:\n- name: a\n  template:\n    apiVersion: example.org/v1\n    kind: Server\n    spec:\n      tags:" +
				strings.ReplaceAll("\n"+tags, "\n", "\n        "))
			before, after, _ := strings.Cut(text, "‸")
			lines := strings.Split(before, "\n")
			want := [][2]int{{len(lines), len([]rune(lines[len(lines)-1])) + 1}}
			var got [][2]int
			for _, f := range check(before + after).Findings {
				got = append(got, [2]int{f.Position.Line, f.Position.Column})
			}
			if diff := gocmp.Diff(want, got); diff != "" {
				t.Errorf("the lines and columns of the findings: -want, +got:\n%s", diff)
			}
		})
	}
}

// Patch sets multiply: this input has 2,000 patches and runs 1,000,000.
func TestLimit(t *testing.T) {
	const n = 1000
	body := "patchSets:\n- name: s\n  patches:\n" + strings.Repeat("  - {fromFieldPath: spec.note, policy: {update: Skip}}\n", n) +
		"resources:\n- name: a\n  base: THING\n  patches:\n" + strings.Repeat("  - {type: PatchSet, patchSetName: s}\n", n)
	var got []diagnostic.Code
	for _, f := range check(composition(body)).Findings {
		got = append(got, f.Code)
	}
	if diff := gocmp.Diff([]diagnostic.Code{Unchecked}, got); diff != "" {
		t.Errorf("Check(...): -want, +got:\n%s", diff)
	}
}

// FuzzCheck looks for panics, above all on the half-made programs of rejected inputs.
func FuzzCheck(f *testing.F) {
	for _, c := range cases(f) {
		f.Add(string(c.Data))
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, found := range check(composition(body)).Findings {
			if found.Position.File == "" || found.Message == "" {
				t.Errorf("a finding has no place or no message: %+v", found)
			}
		}
	})
}

// BenchmarkCheck reads and checks Compositions whose entries have ten patches each.
func BenchmarkCheck(b *testing.B) {
	const entry = `- name: server-%d
  base: SERVER
  condition: xr.spec.?public.orValue(true)
  patches:
  - {type: PatchSet, patchSetName: common}
  - {fromFieldPath: spec.size, toFieldPath: spec.cpus, transforms: [{type: map, map: {small: 1, medium: 2, large: 4}}]}
  - {fromFieldPath: spec.count, toFieldPath: spec.tags.count, transforms: [{type: string, string: {fmt: "%%dx"}}]}
  - {fromFieldPath: "spec.zones[*].name", toFieldPath: spec.names}
  - {expression: xr.metadata.name + "-server", toFieldPath: metadata.name}
  - {type: ToEnvironmentFieldPath, fromFieldPath: status.id, toFieldPath: id%[1]d}
  - {type: FromEnvironmentFieldPath, fromFieldPath: id0, toFieldPath: spec.tags.first}
  - {type: ToCompositeFieldPath, fromFieldPath: status.id}
`
	for _, size := range []struct{ compositions, entries int }{{1, 10}, {300, 10}, {1, 3000}} {
		var body strings.Builder
		body.WriteString("patchSets:\n- name: common\n  patches: [{fromFieldPath: spec.region}, {fromFieldPath: spec.port}, {fromFieldPath: metadata.labels}]\nresources:\n")
		for i := range size.entries {
			fmt.Fprintf(&body, entry, i)
		}
		text := strings.Repeat(composition(body.String())+"\n---\n", size.compositions)
		b.Run(fmt.Sprintf("compositions=%d/entries=%d", size.compositions, size.entries), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if r := check(text); len(r.Findings) > 0 || r.Typed != size.compositions {
					b.Fatalf("Check(...): %+v", r)
				}
			}
		})
	}
}
