package state

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

const (
	yamlList = `apiVersion: v1
items:
- apiVersion: v1
  data:
    key: |
      - hunter2
      kind: List
  kind: Secret
  metadata:
    name: a
# A comment.
- apiVersion: v1
  kind: Secret
  metadata:
    name: b
kind: List
metadata:
  resourceVersion: ""
`
	yamlObject = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: c\n"
	jsonObject = `{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "d"}, "data": {"k": "hunter2\\\"],"}}`
	jsonList   = "{\n  \"apiVersion\": \"v1\",\n  \"items\": [\n    " + jsonObject + "\n  ],\n  \"kind\": \"List\"\n}\n"
)

// readText returns a dump's objects in the order in which it has them. YAML lists over whole bytes are cut.
func readText(ctx context.Context, text string, whole int) ([]*Item, error) {
	d := &dump{stdin: iotest.HalfReader(strings.NewReader(text)), limits: limits{item: 1 << 20, whole: whole, total: 1 << 30}}
	_, err := d.read(ctx, []string{"-"})
	return d.items, err
}

func names(items []*Item) string {
	var all []string
	for _, i := range items {
		all = append(all, i.Object().GetKind()+"/"+i.Name)
	}
	return strings.Join(all, " ")
}

var utf16List, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(yamlList)

var dumps = []struct{ reason, text, want, err string }{
	{reason: "a YAML List", text: yamlList, want: "Secret/a Secret/b"},
	{reason: "a JSON List", text: jsonList, want: "Secret/d"},
	{reason: "appended runs", text: yamlList + yamlList + yamlObject + jsonList + jsonObject + jsonObject + "\n" + yamlObject,
		want: "Secret/a Secret/b Secret/a Secret/b Secret/c Secret/d Secret/d Secret/d Secret/c"},
	{reason: "separators", text: "---\n# Nothing.\n--- # One.\n" + yamlObject + "...\n---\n" + jsonObject + "\n---\n", want: "Secret/c Secret/d"},
	{reason: "CRLF and a byte-order mark", text: "\ufeff" + strings.ReplaceAll(yamlList+jsonList, "\n", "\r\n"), want: "Secret/a Secret/b Secret/d"},
	{reason: "UTF-16", text: utf16List, want: "Secret/a Secret/b"},
	{reason: "indented items because yq writes them", text: "kind: List\nitems:\n  - apiVersion: v1\n    kind: A\n    metadata: {name: a}\n  - " + jsonObject, want: "A/a Secret/d"},
	{reason: "flow style", text: "---\n{\n  apiVersion: \"v1\",\n  kind: \"A\",\n  metadata: {name: \"a\"},\n}\n", want: "A/a"},
	{reason: "a typed list", text: `{"kind":"SecretList","apiVersion":"v1","items":[{"metadata":{"name":"a"}}]}`, want: "Secret/a"},
	{reason: "a list in a list", text: `{"kind":"List","items":[` + jsonList + `]}`, want: "Secret/d"},
	{reason: "a kind that only ends in List", text: "apiVersion: a/v1\nkind: AccessList\nmetadata: {name: a}", want: "AccessList/a"},
	{reason: "empty lists", text: "apiVersion: v1\nitems: []\nkind: List\n" + `{"kind": "List", "items": [ ]}{"kind":"List","items":null}`},

	{reason: "nothing", text: "# Nothing.\n", err: "<stdin>: the dump has no objects"},
	{reason: "kubectl's table", text: "NAME AGE\nhunter2 1d\n", err: "<stdin>:1: this is not a Kubernetes object"},
	{reason: "a short list before a whole one", text: strings.Split(yamlList, "# A")[0] + yamlList, err: "<stdin>:1: the list that starts here is missing kind: List"},
	{reason: "short JSON", text: jsonList[:80], err: "<stdin>:4: the file ends inside the JSON that starts on line 1"},
	{reason: "one page", text: `{"kind":"AList","metadata":{"continue":"hunter2"},"items":[]}`, err: "only one page"},
	{reason: "white space in a number", text: "{\"items\":[{},\n\n{\"a\":1 2}]}", err: "<stdin>:3: cannot parse the JSON"},
	{reason: "a comma too many", text: `{"kind":"List","items":[` + jsonObject + `,]}`, err: "cannot parse the JSON"},
	{reason: "items twice", text: `{"kind":"List","items":[` + jsonObject + `],"items":[]}`, err: "items more than once"},
	{reason: "a bad line in an item", text: strings.Replace(yamlList, "name: b", "name: hunter2: b", 1), err: "<stdin>:15: cannot parse YAML: mapping values"},
	{reason: "a bad line after the items", text: yamlList + "a: hunter2: b\n", err: "<stdin>:19: cannot parse YAML: mapping values"},
	{reason: "an alias is not quoted", text: "a: *hunter2", err: "an alias has no anchor"},
	{reason: "a tagged value is not quoted", text: "a: !!int hunter2", err: "cannot parse YAML"},
	{reason: "an item with no name", text: strings.Replace(yamlList, "name: b", "x: b", 1), err: "item 2: the object has no metadata.name"},
	{reason: "a document on a separator's line is not lost", text: yamlObject + "--- " + jsonObject, err: "unexpected data"},
	{reason: "nor one after flow style", text: "{a: 1}\n" + yamlObject, err: "unexpected data"},
	{reason: "carriage returns alone", text: strings.ReplaceAll(yamlObject, "\n", "\r"), err: "carriage return"},
	{reason: "UTF-16 with no mark", text: utf16List[2:], err: "not text in UTF-8"},
}

func TestRead(t *testing.T) {
	for _, tc := range dumps {
		for _, whole := range []int{0, maxWholeSize} {
			items, err := readText(t.Context(), tc.text, whole)
			if tc.err != "" {
				if _, ok := errors.AsType[*diagnostic.Diagnostic](err); !ok || !strings.Contains(err.Error(), tc.err) || strings.Contains(err.Error(), "hunter2") {
					t.Errorf("%s, whole up to %d: got %v, want %q", tc.reason, whole, err, tc.err)
				}
			} else if diff := cmp.Diff(tc.want, names(items)); diff != "" || err != nil {
				t.Errorf("%s, whole up to %d: %v\n%s", tc.reason, whole, err, diff)
			}
		}
	}
}

func TestATruncatedListIsNeverAShorterOne(t *testing.T) {
	for text, want := range map[string]string{yamlList: "Secret/a Secret/b", jsonList: "Secret/d"} {
		for n := range len(text) {
			for _, whole := range []int{0, maxWholeSize} {
				if items, err := readText(t.Context(), text[:n], whole); err == nil && names(items) != want {
					t.Errorf("%q gives %q", text[:n], names(items))
				}
			}
		}
	}
}

func TestItemsMayShareAnchors(t *testing.T) {
	text := "kind: List\nitems:\n- {apiVersion: v1, kind: A, metadata: &m {name: a}}\n" + strings.Repeat("- {apiVersion: v1, kind: B, metadata: *m}\n", 4)
	items, err := readText(t.Context(), text, 100)
	if diff := cmp.Diff("A/a B/a B/a B/a B/a", names(items)); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestLimits(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	manyYAML := "items:\n" + strings.Repeat("- {apiVersion: v1, kind: A, metadata: {name: "+long[:1000]+"}}\n", 1500) + "kind: List\n"
	manyJSON := `{"kind":"List","items":[` + strings.Repeat(jsonObject+",", 15000) + jsonObject + "]}"
	for _, tc := range []struct {
		reason, text string
		total        int64
		err          string
	}{
		{"a YAML list may be larger than an item", manyYAML, 1 << 30, ""},
		{"so may a JSON list", manyJSON, 1 << 30, ""},
		{"a YAML item", "items:\n- a: b\n- a: " + long, 1 << 30, "over the limit of 1 MiB"},
		{"a JSON item", `{"items":[` + "\n" + `"` + long + `"]}`, 1 << 30, "<stdin>:2: what starts here is over the limit of 1 MiB"},
		{"all together", manyJSON, 1 << 20, "the dump is over the limit"},
	} {
		d := &dump{stdin: strings.NewReader(tc.text), limits: limits{item: 1 << 20, total: tc.total}}
		if _, err := d.read(t.Context(), []string{"-"}); (err == nil) != (tc.err == "") || !strings.Contains(fmt.Sprint(err), tc.err) {
			t.Errorf("%s: got %v, want %q", tc.reason, err, tc.err)
		}
	}
}

func TestReadPaths(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.yaml": yamlList, "b.json": jsonList, "empty.yaml": "", "notes.txt": "{"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s, err := Read(t.Context(), strings.NewReader(yamlObject), dir, "-", "-")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff("/a /b /c /d", ask(t.Context(), s, "list v1 Secret -")); diff != "" {
		t.Error(diff)
	}
	for name, want := range map[string]string{"empty.yaml": "the dump has no objects", "absent.yaml": "cannot read file"} {
		path := filepath.Join(dir, name)
		if _, err := Read(t.Context(), nil, dir, path); !strings.HasPrefix(fmt.Sprint(err), path+": "+want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, nil, dir); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after the context ended", err)
	}
}

// managedResource is a typical one, as the API server returns it.
const managedResource = `{"apiVersion":"s3.example.org/v1","kind":"Bucket","metadata":{
"annotations":{"crossplane.io/composition-resource-name":"bucket","crossplane.io/external-create-pending":"2026-01-02T03:04:05Z","crossplane.io/external-name":"shop-x7k2p"},
"creationTimestamp":"2026-01-02T03:04:05Z","finalizers":["finalizer.managedresource.crossplane.io"],"generation":3,"labels":{"crossplane.io/composite":"shop"},
"managedFields":[{"apiVersion":"s3.example.org/v1","fieldsType":"FieldsV1","fieldsV1":{"f:metadata":{"f:annotations":{"f:crossplane.io/composition-resource-name":{}},
"f:labels":{"f:crossplane.io/composite":{}},"f:ownerReferences":{"k:{\"uid\":\"3f2a61c4-1b7e-4c55-9d0a-7e1f0c2b9a11\"}":{}}},"f:spec":{"f:forProvider":{"f:region":{},"f:tags":{"f:team":{}}}}},
"manager":"apiextensions.crossplane.io/composed/5c1f","operation":"Apply","time":"2026-01-02T03:04:05Z"},
{"apiVersion":"s3.example.org/v1","fieldsType":"FieldsV1","fieldsV1":{"f:status":{".":{},"f:atProvider":{".":{},"f:arn":{}},
"f:conditions":{".":{},"k:{\"type\":\"Ready\"}":{".":{},"f:lastTransitionTime":{},"f:reason":{},"f:status":{},"f:type":{}}}}},
"manager":"provider","operation":"Update","subresource":"status","time":"2026-01-02T03:04:05Z"}],"name":"NAME","namespace":"shop",
"ownerReferences":[{"apiVersion":"example.org/v1","blockOwnerDeletion":true,"controller":true,"kind":"Store","name":"shop","uid":"3f2a61c4-1b7e-4c55-9d0a-7e1f0c2b9a11"}],
"resourceVersion":"48213","uid":"a1d07c52-6f3b-49e8-8c21-0b5e4d9f7a33"},
"spec":{"forProvider":{"cidr":"10.0.0.0/16","policy":"{\n  \"Version\": \"2012-10-17\"\n}\n","region":"eu-west-1","tags":{"team":"shop"}},"managementPolicies":["*"],"providerConfigRef":{"name":"default"}},
"status":{"atProvider":{"arn":"arn:aws:s3:::shop-x7k2p"},"conditions":[{"lastTransitionTime":"2026-01-02T03:04:05Z","reason":"Available","status":"True","type":"Ready"}]}}`

// BenchmarkRead reads 1,000 objects. Library is what kubectl's own conversion of that YAML takes.
func BenchmarkRead(b *testing.B) {
	items := make([]json.RawMessage, 1000)
	for i := range items {
		items[i] = []byte(strings.Replace(managedResource, "NAME", fmt.Sprint("shop-", i), 1))
	}
	asJSON, _ := json.MarshalIndent(map[string]any{"apiVersion": "v1", "items": items, "kind": "List"}, "", "    ")
	asYAML, _ := yaml.JSONToYAML(asJSON)
	for name, text := range map[string]string{"JSON": string(asJSON), "YAML": string(asYAML)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := Read(b.Context(), strings.NewReader(text), "-"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run("Library", func(b *testing.B) {
		b.SetBytes(int64(len(asYAML)))
		for b.Loop() {
			if _, err := yaml.YAMLToJSON(asYAML); err != nil {
				b.Fatal(err)
			}
		}
	})
}
