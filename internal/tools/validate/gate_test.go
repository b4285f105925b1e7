package validate

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

var openings = strings.NewReplacer(
	"COMPOSITION", "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nmetadata: {name: a}\nspec:\n  compositeTypeRef: {apiVersion: example.org/v1, kind: App}",
	"STEP", "  pipeline:\n  - step: one\n    functionRef: {name: function-patchwork}\n    input:\n      apiVersion: pt.fn.crossplane.io/v1beta1\n      kind: Resources",
)

func gateCases(tb testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/gate.txtar")
	if err != nil {
		tb.Fatal(err)
	}
	return archive.Files
}

func TestGate(t *testing.T) {
	mark := regexp.MustCompile(`# ((?:error|warning) [a-z-]+)`)
	for _, c := range gateCases(t) {
		for _, ending := range []string{"\n", "\r\n"} {
			t.Run(c.Name, func(t *testing.T) {
				lines := strings.Split(openings.Replace(string(c.Data)), "\n")
				var want, got []string
				for i, line := range lines {
					for _, m := range mark.FindAllStringSubmatch(line, -1) {
						want = append(want, fmt.Sprintf("%d: %s", i+1, m[1]))
					}
				}
				for _, f := range check(strings.Join(lines, ending)).Findings {
					t.Logf("%s: %s | %s", f.Position, f.Message, f.Label)
					got = append(got, fmt.Sprintf("%d: %s %s", f.Position.Line, f.Severity, f.Code))
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("Check(...): -want, +got:\n%s", diff)
				}
			})
		}
	}
}

func TestIsSimilarGroup(t *testing.T) {
	tests := map[string]struct {
		reason, a, b string
		want         bool
	}{
		"Typo":      {"Two letters are swapped.", "s3.aws.upbuond.io", "s3.aws.upbound.io", true},
		"Ending":    {"The last part is easily misremembered.", "example.com", "example.org", true},
		"Service":   {"Both are real, and have a Cluster.", "ecs.aws.upbound.io", "eks.aws.upbound.io", false},
		"Namespace": {"Both are real, and have the same kinds.", "s3.aws.m.upbound.io", "s3.aws.upbound.io", false},
		"Database":  {"Both are real, and have a Database.", "mssql.sql.crossplane.io", "mysql.sql.crossplane.io", false},
		"Provider":  {"Both are real, and have a Bucket.", "s3.aws.crossplane.io", "s3.aws.upbound.io", false},
	}
	for name, tc := range tests {
		if got := isSimilarGroup(tc.a, tc.b); got != tc.want {
			t.Errorf("%s: %s\nisSimilarGroup(%q, %q) = %v", name, tc.reason, tc.a, tc.b, got)
		}
	}
}

func TestSimilarKind(t *testing.T) {
	tests := map[string]struct {
		reason, kind, defined string
		want                  bool
	}{
		"Typo":   {"A letter is missing.", "TargetHTTProxy", "TargetHTTPProxy", true},
		"HTTPS":  {"Both are real.", "TargetHTTPSProxy", "TargetHTTPProxy", false},
		"Router": {"Both are real.", "Route", "Router", false},
	}
	for name, tc := range tests {
		var x kindIndex
		x.add(kschema.GroupKind{Kind: tc.defined})
		if got := !x.similar(kschema.GroupKind{Kind: tc.kind}).Empty(); got != tc.want {
			t.Errorf("%s: %s\n%q is near %q: %v", name, tc.reason, tc.kind, tc.defined, got)
		}
	}
}

// FuzzDocuments looks for panics in the reading of comments, XRs and a Composition's own fields.
func FuzzDocuments(f *testing.F) {
	for _, c := range gateCases(f) {
		f.Add(openings.Replace(string(c.Data)))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range check(text).Findings {
			if found.Position.File == "" || found.Message == "" {
				t.Errorf("a finding has no place or no message: %+v", found)
			}
		}
	})
}

// repository writes so many folders, each with an XRD, an XR, and a Composition of ten entries. Every hundredth
// Composition has one mistake. All compose the XR of the first folder.
func repository(tb testing.TB, n int) string {
	const xrd = `apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: apps.team%[1]d.example.org}
spec:
  group: team%[1]d.example.org
  names: {kind: App, plural: apps}
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {region: {type: string}, size: {type: string, enum: [s, m]}}}
`
	const head = `apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: app-%[1]d}
spec:
  compositeTypeRef: {apiVersion: team%[1]d.example.org/v1, kind: App}
STEP
      resources:
`
	const entry = `      - name: part-%d
        base: {apiVersion: team0.example.org/v1, kind: App}
        patches:
        - {fromFieldPath: spec.region}
        - {fromFieldPath: spec.size, transforms: [{type: map, map: {s: m, m: m}}]}
        - {expression: xr.metadata.name + "-%[1]d", toFieldPath: metadata.name}
`
	root := tb.TempDir()
	for i := range n {
		text := fmt.Appendf(nil, openings.Replace(head), i)
		for e := range 10 {
			text = fmt.Appendf(text, entry, e)
		}
		if i%100 == 0 {
			text = append(text, "        - {value: a, toFieldPath: spec.nope}\n"...)
		}
		folder := filepath.Join(root, fmt.Sprintf("%05d", i))
		if err := os.Mkdir(folder, 0o700); err != nil {
			tb.Fatal(err)
		}
		xr := fmt.Appendf(nil, "apiVersion: team%d.example.org/v1\nkind: App\nmetadata: {name: a}\nspec: {size: s}\n", i)
		for name, data := range map[string][]byte{"composition.yaml": text, "xrd.yaml": fmt.Appendf(nil, xrd, i), "xr.yaml": xr} {
			if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
				tb.Fatal(err)
			}
		}
	}
	return root
}

// More XRDs than stay parsed, on several cores, give each finding once and in order.
func TestManyFiles(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	root := repository(t, 201)
	r, err := Check(t.Context(), manifest.NewReader(nil), nil, root)
	if err != nil {
		t.Fatal(err)
	}
	got := []string{fmt.Sprint(r.Checked, r.Typed, r.XRs)}
	for _, f := range r.Findings {
		got = append(got, filepath.Base(filepath.Dir(f.Position.File))+" "+string(f.Code))
	}
	if diff := cmp.Diff([]string{"201 201 201", "00000 unknown-field", "00100 unknown-field", "00200 unknown-field"}, got); diff != "" {
		t.Errorf("Check(...): -want, +got:\n%s", diff)
	}
}

// BenchmarkRepository also reports the most memory that a collection found in use.
func BenchmarkRepository(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprintf("compositions=%d", n), func(b *testing.B) {
			root, live, peak := repository(b, n), []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, uint64(0)
			for b.Loop() {
				done := make(chan bool, 1)
				go func() {
					r, err := Check(b.Context(), manifest.NewReader(nil), nil, root)
					done <- err == nil && r.Typed == n && len(r.Findings) == n/100
				}()
				for ; len(done) == 0; time.Sleep(5 * time.Millisecond) {
					metrics.Read(live)
					peak = max(peak, live[0].Value.Uint64())
				}
				if !<-done {
					b.Fatal("Check(...) gave a wrong report")
				}
			}
			b.ReportMetric(float64(peak)/(1<<20), "live-MiB")
		})
	}
}
