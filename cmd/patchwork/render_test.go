package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkRender times whole processes. Thirty resources make a Composition of
// 50 kB, the size of the largest public ones.
func BenchmarkRender(b *testing.B) {
	for _, resources := range []int{1, 30, 1000} {
		file := filepath.Join(b.TempDir(), "all.yaml")
		if err := os.WriteFile(file, []byte(generateRenderInput(resources)), 0o600); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprintf("resources=%d", resources), func(b *testing.B) {
			for b.Loop() {
				if out, err := exec.CommandContext(b.Context(), "patchwork", "render", file, file).CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, out)
				}
			}
		})
	}
}

// generateRenderInput returns an XR, its XRD, a CRD and a Composition.
func generateRenderInput(resources int) string {
	var values, properties, patches, entries strings.Builder
	for i := range 12 {
		fmt.Fprintf(&values, "field%d: value, ", i)
		fmt.Fprintf(&properties, "field%d: {type: string}, ", i)
		fmt.Fprintf(&patches, `
        - fromFieldPath: spec.field%d
          toFieldPath: spec.field%[1]d
          transforms: [{type: string, string: {fmt: "%%s-a"}}]`, i)
	}
	for i := range resources {
		fmt.Fprintf(&entries, "\n      - name: part%d\n        base: {apiVersion: example.org/v1, kind: Part}\n        patches:%s", i, &patches)
	}
	return fmt.Sprintf(`
{apiVersion: example.org/v1, kind: App, metadata: {name: app}, spec: {%s}}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
spec:
  group: example.org
  names: {kind: App, plural: apps}
  versions: [%s]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.org
  names: {kind: Part, plural: parts}
  scope: Namespaced
  versions: [%[2]s]
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: App}
  pipeline:
  - step: parts
    functionRef: {name: function-patchwork}
    input:
      resources:%s
`, &values, `{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object,
      x-kubernetes-validations: [{rule: self.field0 != ""}], properties: {`+properties.String()+"}}}}}}", &entries)
}
