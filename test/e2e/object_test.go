//go:build e2e

package e2e

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

type object = unstructured.Unstructured

// fields are JSON values by their field paths. Whole numbers are int64, and nil
// stands for a field that is absent.
type fields = map[string]any

// parse reads a YAML object, which need not have a kind.
func parse(t testing.TB, text string) *object {
	t.Helper()
	o := &object{}
	if err := yaml.Unmarshal([]byte(text), &o.Object); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return o
}

// parseAll reads a YAML stream.
func parseAll(t testing.TB, text string) []*object {
	t.Helper()
	var all []*object
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text))
	for {
		o := &object{}
		err := decoder.Decode(o)
		if errors.Is(err, io.EOF) {
			return all
		}
		must(t, err)
		if o.Object != nil {
			all = append(all, o)
		}
	}
}

// field returns the value at the path, or nil.
func field(o *object, path string) any {
	v, _ := fieldpath.Pave(o.Object).GetValue(path)
	return v
}

// text returns the text at the path, or none.
func text(o *object, path string) string {
	s, _ := field(o, path).(string)
	return s
}

// list returns the objects in the list at the path.
func list(o *object, path string) []*object {
	items, _ := field(o, path).([]any)
	var all []*object
	for _, item := range items {
		all = append(all, &object{Object: item.(map[string]any)})
	}
	return all
}

// condition returns the status condition of the type, which is empty if there is none.
func condition(o *object, conditionType string) *object {
	for _, c := range list(o, "status.conditions") {
		if text(c, "type") == conditionType {
			return c
		}
	}
	return &object{}
}

func set(t testing.TB, o *object, path string, value any) {
	t.Helper()
	must(t, fieldpath.Pave(o.Object).SetValue(path, value))
}

// composed resources are held by their names in the Composition.
type composed map[string]*object

func (c composed) names() []string { return slices.Sorted(maps.Keys(c)) }
