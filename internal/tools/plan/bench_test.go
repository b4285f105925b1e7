package plan

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
)

var keep = flag.String("keep", "", "a folder in which the benchmark leaves its dumps and files")

// benchFiles returns an XRD, a Composition of ten resources with eight patches each, the CRDs of those, and an XR.
func benchFiles() (xrd, composition, crds, xr string) {
	const text = "{type: string}"
	const versions = "versions: [{name: v1, served: true, %s, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}, status: {type: object, %s}}}}}]"
	var entries, fields, ids []string
	for i := range 5 {
		fields = append(fields, fmt.Sprintf("field%d: %s", i, text))
	}
	for i := range 10 {
		ids = append(ids, fmt.Sprintf("id%d: %s", i, text))
		entries = append(entries, fmt.Sprintf(`
      - name: part%[1]d
        base:
          apiVersion: cloud.example.org/v1
          kind: Part%[1]d
          spec: {forProvider: {tier: tier%[1]d, tags: {owner: platform}}}
        patches:
        - {type: PatchSet, patchSetName: common}
        - {fromFieldPath: metadata.name, toFieldPath: spec.forProvider.tags.name, transforms: [{type: string, string: {type: Format, fmt: "%%s-%[1]d"}}]}
        - {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: status.id%[1]d}`, i))
		crds += fmt.Sprintf("---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: part%[1]ds.cloud.example.org}\nspec:\n  group: cloud.example.org\n  scope: Namespaced\n  names: {kind: Part%[1]d, plural: part%[1]ds}\n  ", i) +
			fmt.Sprintf(versions, "storage: true, subresources: {status: {}}", "initialised: "+text+", forProvider: {type: object, properties: {"+strings.Join(fields, ", ")+", tier: "+text+", tags: {type: object, additionalProperties: "+text+"}}}",
				"x-kubernetes-preserve-unknown-fields: true") + "\n"
	}
	xrd = "---\napiVersion: apiextensions.crossplane.io/v2\nkind: CompositeResourceDefinition\nmetadata: {name: apps.example.org}\nspec:\n  group: example.org\n  names: {kind: App, plural: apps}\n  " +
		fmt.Sprintf(versions, "referenceable: true", strings.Join(fields, ", "), "properties: {"+strings.Join(ids, ", ")+"}") + "\n"
	composition = `---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: app}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: App}
  mode: Pipeline
  pipeline:
  - step: compose
    functionRef: {name: function-patchwork}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      patchSets:
      - name: common
        patches:
        - {fromFieldPath: metadata.namespace, toFieldPath: spec.forProvider.tags.team}`
	for i := range 5 {
		composition += fmt.Sprintf("\n        - {fromFieldPath: spec.field%[1]d, toFieldPath: spec.forProvider.field%[1]d}", i)
	}
	composition += "\n      resources:" + strings.Join(entries, "") + "\n"
	return xrd, composition, crds, "---\n{apiVersion: example.org/v1, kind: App, metadata: {name: xr-00000, namespace: shop}, spec: {field0: a, field1: b, field2: c, field3: d, field4: e}}\n"
}

// benchDump returns a List with the objects of one XR so many times, under other names, and all others once.
func benchDump(b *testing.B, objects []*object, xrs int, format string) []byte {
	isShared := func(u *object) bool { return u.GetNamespace() == "" }
	items := func(objects []*object) []byte {
		text := dump(b, objects)
		if format == "json" {
			return append(bytes.TrimRight(text[bytes.IndexByte(text, '[')+1:bytes.LastIndexByte(text, ']')], " \n"), ',')
		}
		text, err := yaml.JSONToYAML(text)
		must(b, err)
		return text[bytes.Index(text, []byte("\n- "))+1 : bytes.LastIndex(text, []byte("kind: List"))]
	}
	own := items(slices.DeleteFunc(slices.Clone(objects), isShared))
	all := items(slices.DeleteFunc(slices.Clone(objects), func(u *object) bool { return !isShared(u) }))
	for i := range xrs {
		all = append(all, bytes.ReplaceAll(own, []byte("xr-00000"), fmt.Appendf(nil, "xr-%05d", i))...)
	}
	if format == "json" {
		return slices.Concat([]byte(`{"apiVersion": "v1", "items": [`), bytes.TrimSuffix(all, []byte(",")), []byte(`], "kind": "List"}`))
	}
	return slices.Concat([]byte("apiVersion: v1\nitems:\n"), all, []byte("kind: List\n"))
}

// BenchmarkPlan reads a dump and plans a change to each of its XRs, which have ten resources and about 40 KB of JSON.
func BenchmarkPlan(b *testing.B) {
	xrd, composition, crds, xr := benchFiles()
	objects := deploy(b, xrd+composition+crds+xr)
	edits := map[string]struct {
		composition string
		changes     int
	}{
		"none":   {composition, 0},
		"one":    {strings.Replace(composition, "tier: tier3", "tier: gold", 1), 1},
		"rename": {strings.Replace(composition, "name: part3", "name: other", 1), 2},
		"all":    {strings.ReplaceAll(composition, "owner: platform", "owner: cloud"), 10},
	}
	for _, c := range []struct {
		xrs          int
		format, edit string
		crds         bool
	}{
		{1000, "json", "none", true}, {1000, "json", "one", true}, {1000, "json", "rename", true}, {1000, "json", "all", true}, {1000, "json", "all", false},
		{1000, "yaml", "one", true}, {10000, "json", "one", true}, {10000, "yaml", "one", true},
	} {
		name := fmt.Sprintf("xrs=%d/%s/change=%s/crds=%t", c.xrs, c.format, c.edit, c.crds)
		b.Run(name, func(b *testing.B) {
			dumped := objects
			if !c.crds {
				dumped = without("CustomResourceDefinition")(slices.Clone(objects))
			}
			state, files := benchDump(b, dumped, c.xrs, c.format), xrd+edits[c.edit].composition
			if base := filepath.Join(*keep, strings.ReplaceAll(name, "/", ",")); *keep != "" {
				must(b, os.WriteFile(base+".dump", state, 0o600))
				must(b, os.WriteFile(base+".yaml", []byte(files), 0o600))
			}
			b.SetBytes(int64(len(state)))
			for b.Loop() {
				p := planOf(b, files, state, fleet.Source{})
				if got := p.Summary[Create] + p.Summary[Update] + p.Summary[Delete]; got != c.xrs*edits[c.edit].changes || p.Summary[Unknown]+p.Errors() > 0 {
					b.Fatalf("the plan has %v and %d errors, and should have %d changes for each XR", p.Summary, p.Errors(), edits[c.edit].changes)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*c.xrs), "ms/XR")
		})
	}
}
