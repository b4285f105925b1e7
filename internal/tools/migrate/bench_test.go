package migrate

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// repository writes n folders, each with an XRD and a native Composition that has a warning.
func repository(t testing.TB, n int) (dir string) {
	const xrd = `apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
spec:
  group: example.org
  names: {kind: X%d, plural: xs}
  versions:
  - name: v1
    schema: {openAPIV3Schema: {properties: {status: {properties: {a: {type: string}}}}}}
`
	const entry = `  - name: r%d
    base: {apiVersion: v1, kind: ConfigMap}
    patches:
    - fromFieldPath: spec.a
      toFieldPath: data.a
    - type: ToCompositeFieldPath
      fromFieldPath: data.a
      toFieldPath: status.%c
`
	var entries strings.Builder
	for i := range 20 {
		fmt.Fprintf(&entries, entry, i, 'b'-min(i, 1))
	}
	dir = t.TempDir()
	for i := range n {
		folder := filepath.Join(dir, fmt.Sprint(i))
		if err := os.Mkdir(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		for name, text := range map[string]string{
			"composition.yaml": fmt.Sprintf("%s  compositeTypeRef: {apiVersion: example.org/v1, kind: X%d}\n  resources:\n%s", head, i, &entries),
			"definition.yaml":  fmt.Sprintf(xrd, i),
		} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	return dir
}

// keptPerByte returns how many bytes of memory a migration of n Compositions keeps for each one of its output.
func keptPerByte(t testing.TB, dir string, n int) float64 {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before, files := heap(), manifest.NewReader(nil)
	report, err := Run(t.Context(), files, options, dir)
	if err != nil || len(report.Results) != n || len(report.Diagnostics) != n {
		t.Fatalf("want %d results with a warning each, got %v, %v", n, report, err)
	}
	kept := heap() - before
	runtime.KeepAlive(files)
	return kept / float64(n*len(report.Results[0].Text))
}

func TestKeepsOnlyText(t *testing.T) {
	const n = 200
	dir := repository(t, n)
	keptPerByte(t, dir, n) // Libraries load their tables.
	if got := keptPerByte(t, dir, n); got > 3 {
		t.Errorf("a parsed file is many times its text, and must not be kept: got %.1f bytes for each of the output", got)
	}
}

// BenchmarkRepository should take as long for each Composition, and keep as little, whatever their number.
func BenchmarkRepository(b *testing.B) {
	for _, n := range []int{100, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			dir := repository(b, n)
			for b.Loop() {
				b.ReportMetric(keptPerByte(b, dir, n), "kept/output")
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/Composition")
		})
	}
}

func BenchmarkFile(b *testing.B) {
	const entry = "  - base:\n      kind: A\n    patches:\n    # A comment.\n    - fromFieldPath: spec.a\n      toFieldPath: spec.b\n"
	for _, entries := range []int{10, 1000, 10000} {
		b.Run(fmt.Sprint(entries), func(b *testing.B) {
			text := head + "  resources:\n" + strings.Repeat(entry, entries)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if migrated, diagnostics := migrateText(b, text); migrated == "" {
					b.Fatal(diagnostics[0])
				}
			}
		})
	}
}

// BenchmarkPatchSet has as many uses of a patch set as that has patches. Its speed should not fall with their number.
func BenchmarkPatchSet(b *testing.B) {
	for _, n := range []int{100, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var text strings.Builder
			text.WriteString(head + "  patchSets:\n  - name: s\n    patches:\n" + strings.Repeat("    - fromFieldPath: data.a\n", n) + "  resources:\n")
			for i := range n {
				fmt.Fprintf(&text, "  - {name: r%d, base: {apiVersion: v1, kind: ConfigMap}, patches: [{type: PatchSet, patchSetName: s}]}\n", i)
			}
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				if migrated, diagnostics := migrateText(b, text.String()); migrated == "" {
					b.Fatal(diagnostics[0])
				}
			}
		})
	}
}
