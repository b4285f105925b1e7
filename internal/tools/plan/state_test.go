package plan

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

type object = unstructured.Unstructured

const password = "correct-horse"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t testing.TB, name, text string) []*manifest.Document {
	t.Helper()
	f, err := manifest.Parse(name, strings.NewReader(text))
	must(t, err)
	return f.Documents
}

// deploy returns the objects of a cluster that has had some files applied by kubectl, and in which a provider has made
// each resource ready, given it an id, and late-initialised a field.
func deploy(t testing.TB, files string) []*object {
	docs := parse(t, "old.yaml", files)
	definitions := manifest.NewDefinitions(docs...)
	c := cluster.New(definitions)
	c.Nested = true
	var xrs []*object
	for _, d := range docs {
		u, err := d.Resource()
		must(t, err)
		if def := definitions.Definition(d.GroupVersionKind().GroupKind()); def != nil && def.IsXRD() {
			xrs = append(xrs, u)
			continue
		}
		if c.Add(u); d.IsComposition() {
			composition, err := d.Composition()
			must(t, err)
			c.Compositions = append(c.Compositions, composition)
		}
	}
	for _, u := range xrs {
		composition, err := manifest.PickComposition(u, definitions, c.Compositions)
		must(t, err)
		applied, _ := json.Marshal(u.Object)
		u.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: string(applied)})
		xr := &cluster.XR{Object: u, Composition: cluster.NewComposition(composition)}
		for range 4 {
			_, err := c.Settle(t.Context(), xr, 10, func(*cluster.Result) error { return nil })
			must(t, err)
			provide(t, c, xr)
		}
	}
	return slices.Collect(c.Objects())
}

func provide(t testing.TB, c *cluster.Cluster, xr *cluster.XR) {
	resources := c.AllResources(xr)
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		if resources[name].Object["status"] != nil || resources[name].GroupVersionKind().Group != "cloud.example.org" {
			continue
		}
		u := cluster.WithReady(resources[name], true).DeepCopy()
		must(t, unstructured.SetNestedField(u.Object, strings.ToLower(u.GetKind())+"-1", "status", "id"))
		must(t, unstructured.SetNestedField(u.Object, "late", "spec", "initialised"))
		var details map[string]string
		if _, found, _ := unstructured.NestedMap(u.Object, "spec", "writeConnectionSecretToRef"); found {
			details = map[string]string{"password": password}
		}
		_, err := c.Update(u, details)
		must(t, err)
	}
}

// dump returns objects as kubectl prints them.
func dump(t testing.TB, objects []*object) []byte {
	items := make([]any, len(objects))
	for i, u := range objects {
		items[i] = u.Object
	}
	text, err := json.MarshalIndent(map[string]any{"apiVersion": "v1", "kind": "List", "items": items}, "", "    ")
	must(t, err)
	return text
}

// planOf applies files to a dump, unless the source says otherwise.
func planOf(t testing.TB, files string, state []byte, source fleet.Source) *Plan {
	t.Helper()
	if !source.IsSet() {
		source.State = []string{manifest.Stdin}
	}
	f, err := fleet.Load(t.Context(), manifest.NewReader(nil), bytes.NewReader(state), fleet.Options{Source: source, Documents: parse(t, "new.yaml", files)})
	must(t, err)
	p, err := Run(t.Context(), f, nil)
	must(t, err)
	return p
}
