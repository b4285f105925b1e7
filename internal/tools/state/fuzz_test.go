package state

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// asStored decodes JSON as the API server does once kubectl has passed it on.
func asStored(data []byte) (v any, ok bool) {
	if kjson.Unmarshal(data, &v) != nil {
		return nil, false
	}
	data, _ = json.Marshal(v)
	err := kjson.Unmarshal(data, &v)
	return v, err == nil
}

// checkBlock reports whether the text took the fast way.
func checkBlock(t *testing.T, text string) bool {
	fast, ok := blockToJSON(text)
	if !ok {
		return false
	}
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil || !json.Valid([]byte(fast)) {
		t.Fatalf("%q gives %s, and from the library %v", text, fast, err)
	}
	want, _ := asStored(data)
	got, _ := decode(fast)
	if diff := cmp.Diff(want, got); diff != "" && !collides(text) {
		t.Fatalf("%q:\n%s", text, diff)
	}
	return true
}

// collides reports whether the library's result varies, as it does for the keys 1 and "1".
func collides(text string) bool {
	first, _ := yaml.YAMLToJSON([]byte(text))
	for range 100 {
		if again, _ := yaml.YAMLToJSON([]byte(text)); string(again) != string(first) {
			return true
		}
	}
	return false
}

func TestBlockMeansWhatItDoesToTheLibrary(t *testing.T) {
	kubectl, _ := yaml.JSONToYAML([]byte(managedResource))
	if !checkBlock(t, string(kubectl)) {
		t.Error("what kubectl writes takes the slow way")
	}
	indents := []string{"", "", "", " ", "  ", "  ", "    "}
	starts := []string{"a:", "b:", "a: ", "b: ", "c: ", "- ", "- a: ", "- b:", "", "-", "on: ", "f:x: ", ".: ", "<<: ", "1.2.3: ", "? ", "# "}
	values := []string{"", "", "", "x", "x y", "No", "~", "0", "012", "12", "1e3", "1_0", "0x1f", "2001-02-03", "1.2.3", "1:2", "|", "|+", ">-", "|2",
		`"a"`, `"a`, `a"`, `"\n"`, `'a''b'`, `'"'`, `''`, `'`, "{}", "[]", "[a,", "b]", "x #c", "#c", "x:", "x: y", "&p", "&p x", "*p", "!!str", "\u00e9", "x ", "- x", "---"}
	r, fast := rand.New(rand.NewPCG(1, 2)), 0
	for range 100_000 {
		lines := []string{starts[r.IntN(5)] + values[r.IntN(4)]}
		for range 1 + r.IntN(4) {
			lines = append(lines, indents[r.IntN(len(indents))]+starts[r.IntN(len(starts))]+values[r.IntN(len(values))])
		}
		if checkBlock(t, strings.Join(lines, "\n")+"\n") {
			fast++
		}
	}
	if fast < 1000 {
		t.Errorf("only %d texts took the fast way", fast)
	}
}

// severalDocuments matches text that may be more than the one document that the libraries read.
var severalDocuments = regexp.MustCompile(`(?ms)^(---|\.\.\.|\{)|^apiVersion:.*^apiVersion:|^kind:.*^kind:|^items:.*^items:`)

// FuzzRead holds the cutting and converting of a dump against the libraries' parsing of the whole text.
func FuzzRead(f *testing.F) {
	for _, tc := range dumps {
		f.Add(tc.text)
	}
	kubectl, _ := yaml.JSONToYAML([]byte(managedResource))
	f.Add(string(kubectl))
	f.Add(managedResource)
	f.Fuzz(func(t *testing.T, text string) {
		checkBlock(t, text)
		items, err := readText(t.Context(), text, 0)
		if err != nil {
			return
		}
		var got []any
		for _, i := range items {
			got = append(got, i.Object().Object)
		}
		data := []byte(text)
		if !json.Valid(data) {
			if start := strings.TrimSpace(text); start[0] == '{' || start[0] > '~' || severalDocuments.MatchString(text) {
				return
			}
			if data, err = yaml.YAMLToJSON([]byte(strings.TrimSuffix(text, "\n") + "\n")); err != nil {
				t.Fatalf("read what the library refuses: %v", err)
			}
		}
		whole, ok := asStored(data)
		if diff := cmp.Diff(flatten(whole, nil), got); ok && diff != "" && !collides(text) {
			t.Error(diff)
		}
	})
}

func flatten(v any, list *unstructured.Unstructured) (objects []any) {
	object, _ := v.(map[string]any)
	u := &unstructured.Unstructured{Object: object}
	items, has := object["items"]
	if !strings.HasSuffix(u.GetKind(), "List") || !u.IsList() && (!has || items != nil || u.GetName() != "") {
		if u.GetKind() == "" && list != nil {
			u.SetGroupVersionKind(list.GroupVersionKind().GroupVersion().WithKind(strings.TrimSuffix(list.GetKind(), "List")))
		}
		return []any{u.Object}
	}
	all, _ := items.([]any)
	for _, item := range all {
		objects = append(objects, flatten(item, u)...)
	}
	return objects
}
