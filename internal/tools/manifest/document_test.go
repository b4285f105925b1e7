package manifest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const composition = "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\n"

func TestReaderComposition(t *testing.T) {
	cases := map[string]struct {
		reason, text, err string
		native            bool
	}{
		"AmongOthers": {reason: "Other documents are skipped.", text: "kind: A\n---\n" + composition + "spec: {pipeline: [{step: a}]}"},
		"Native":      {reason: "Resources and no mode is the old default.", text: composition + "spec: {resources: []}", native: true},
		"Empty":       {reason: "An empty file is named as such.", text: "# Nothing\n", err: "<stdin>: expected a Composition, but the file is empty"},
		"WrongKind":   {reason: "What was found is named.", text: "apiVersion: v1\nkind: Pod\nmetadata: {name: p}", err: `<stdin>:2:1: expected a Composition, found Pod "p"`},
		"Prose":       {reason: "Prose is valid YAML.", text: "Read me", err: "<stdin>:1:1: expected a Composition, found a string"},
		"Two": {
			reason: "Of two, neither is picked.",
			text:   composition + "---\n" + composition,
			err:    "<stdin>:4:1: expected a Composition and found two: Composition here, and Composition at <stdin>:1:1",
		},
		"Mistyped": {
			reason: "A mistyped field is named, with its place.",
			text:   composition + "spec:\n  pipeline:\n  - step: a\n    functionRef: f\n",
			err:    "<stdin>:6:5: spec.pipeline[0].functionRef has a string where it needs a map",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			c, err := NewReader(strings.NewReader(tc.text)).Composition(Stdin)
			if diff := cmp.Diff([]any{tc.err, tc.native}, []any{message(err), c != nil && c.Native}); diff != "" {
				t.Errorf("%s\nComposition(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestStepOurs(t *testing.T) {
	cases := map[string]struct {
		function, apiVersion, kind string
		want                       bool
	}{
		"ByInput":       {"pt", "pt.fn.crossplane.io/v1beta1", "Resources", true},
		"ByForksInput":  {"pt", "conditional-pt.fn.crossplane.io/v1beta1", "Resources", true},
		"ByName":        {"function-patchwork", "example.org/v1", "Input", true},
		"ByPrefixed":    {"crossplane-contrib-function-patch-and-transform", "", "", true},
		"ByForksName":   {"upboundcare-function-conditional-patch-and-transform", "", "", true},
		"OtherFunction": {"function-auto-ready", "", "", false},
		"OtherInput":    {"function-other", "other.fn.crossplane.io/v1", "Resources", false},
	}
	for name, tc := range cases {
		s := Step{Function: tc.function, Input: map[string]any{"apiVersion": tc.apiVersion, "kind": tc.kind}}
		if got := s.Ours(); got != tc.want {
			t.Errorf("%s: Ours() = %t, want %t", name, got, tc.want)
		}
	}
}

func TestResourceErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1":    "f.yaml:1:1: expected a Kubernetes resource, found an object with no kind",
		"kind: A": "f.yaml:1:1: expected a Kubernetes resource, found A with no apiVersion",
		"apiVersion: v1\nkind: A\nmetadata:\n  name: 12":                     "f.yaml:4:3: metadata.name has a number where it needs a string",
		"apiVersion: v1\nkind: A\nmetadata:\n  labels:\n    a: b\n    c: on": "f.yaml:6:5: metadata.labels.c has true or false where it needs a string",
	} {
		_, err := parse(t, text).Resource()
		if diff := cmp.Diff(want, message(err)); diff != "" {
			t.Errorf("Resource() of %q: -want, +got:\n%s", text, diff)
		}
	}
}

func TestDefinitionsType(t *testing.T) {
	f, err := Parse("f.yaml", strings.NewReader(`
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
spec:
  group: g
  names: {kind: XOld, plural: xolds}
  claimNames: {kind: Old, plural: olds}
  versions: [{name: v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}}}}}, {name: bare}]
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
spec: {group: g, names: {kind: New}, versions: [{name: v1, schema: {openAPIV3Schema: {type: object}}}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec: {group: g, names: {kind: Plain}, scope: Cluster, versions: [{name: v1, schema: {openAPIV3Schema: {type: object}}}, {name: bare}]}
`))
	if err != nil {
		t.Fatal(err)
	}
	type facts struct {
		Found, Namespaced, Subresource, Modern bool
		Err                                    string
	}
	cases := map[string]struct {
		reason, kind, version string
		want                  facts
	}{
		"Legacy":    {"A v1 XRD is LegacyCluster by default.", "XOld", "v1", facts{Found: true, Subresource: true}},
		"Claim":     {"Its claims are namespaced.", "Old", "v1", facts{Found: true, Namespaced: true, Subresource: true}},
		"Modern":    {"A v2 XRD is Namespaced by default, and has spec.crossplane.", "New", "v1", facts{Found: true, Namespaced: true, Subresource: true, Modern: true}},
		"CRD":       {"A CRD has no subresource unless it says so.", "Plain", "v1", facts{Found: true}},
		"Undefined": {"An unknown kind is no error.", "Other", "v1", facts{}},
		"NoVersion": {"An unknown version is.", "Plain", "v2", facts{Err: "f.yaml:16:56: CustomResourceDefinition has no version v2, only [v1, bare]"}},
		"NoSchema":  {"So is one with no schema.", "Plain", "bare", facts{Err: "f.yaml:16:56: version bare of CustomResourceDefinition has no schema.openAPIV3Schema"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			typ, err := NewDefinitions(f.Documents...).Type(schema.GroupVersionKind{Group: "g", Version: tc.version, Kind: tc.kind})
			got := facts{Found: typ != nil, Err: message(err)}
			if typ != nil {
				got.Namespaced, got.Subresource = typ.Namespaced(), typ.StatusSubresource()
				_, got.Modern = typ.Schema().Properties["spec"].Properties["crossplane"]
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\nType(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
