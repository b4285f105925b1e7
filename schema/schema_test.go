package schema

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"sigs.k8s.io/yaml"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

func resolve(t *testing.T, text string) *jsonschema.Resolved {
	t.Helper()
	var s jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		t.Fatal(err)
	}
	resolved, err := s.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestInput(t *testing.T) {
	step := func(fields string) string { return "{kind: Composition, spec: {pipeline: [{" + fields + "}]}}" }
	patch := func(fields string) string { return "resources: [{name: a, patches: [{" + fields + "}]}]" }

	cases := map[string]struct {
		reason, document string
		// complaint is a word of the error. It is empty for a valid document.
		complaint string
	}{
		"Bare":         {reason: "An input needs no type.", document: patch("fromFieldPath: a")},
		"AnyJSON":      {reason: "Bases, values and metadata are free.", document: "{metadata: {a: 1}, resources: [{name: a, base: {b: 1}, patches: [{value: [c]}]}]}"},
		"Null":         {reason: "Null stands for an absent field.", document: patch("type: null, policy: null, transforms: null")},
		"EmptyType":    {reason: "An empty type is the default.", document: patch(`type: ""`)},
		"OtherKind":    {reason: "A file may hold an XRD too.", document: "{kind: CompositeResourceDefinition, spec: {}}"},
		"OtherStep":    {reason: "Another function's input is its own affair.", document: step("functionRef: {name: function-kcl}, input: {kind: KCLInput, typo: 1}")},
		"UnknownField": {reason: "Fields are closed at the top.", document: "{kind: Resources, resourcez: []}", complaint: "resourcez"},
		"UnknownDeep":  {reason: "And in shared definitions.", document: patch("transforms: [{type: string, string: {format: a}}]"), complaint: "format"},
		"UnknownValue": {reason: "Enums are closed.", document: patch("type: Typo"), complaint: "Typo"},
		"NestedSet":    {reason: "Each list has its own types.", document: "patchSets: [{name: a, patches: [{type: PatchSet}]}]", complaint: "PatchSet"},
		"Required":     {reason: "An entry needs a name.", document: "resources: [{}]", complaint: "name"},
		"RequiredNull": {reason: "Which null is not.", document: "resources: [{name: null}]", complaint: "null"},
		"StepByType":   {reason: "A step is known by its input's type.", document: step("input: {apiVersion: pt.fn.crossplane.io/v1beta1, kind: Resources, typo: 1}"), complaint: "typo"},
		"StepByName":   {reason: "Or by its function's name.", document: step("functionRef: {name: acme-function-patchwork}, input: {typo: 1}"), complaint: "typo"},
		"List":         {reason: "Items of a List are documents.", document: "{kind: List, items: [{kind: Resources, typo: 1}]}", complaint: "typo"},
	}
	input := resolve(t, Input)
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var document any
			if err := yaml.Unmarshal([]byte(tc.document), &document); err != nil {
				t.Fatal(err)
			}
			err := input.Validate(document)
			if (err != nil) != (tc.complaint != "") || err != nil && !strings.Contains(err.Error(), tc.complaint) {
				t.Errorf("%s\nwant complaint %q, got %v", tc.reason, tc.complaint, err)
			}
		})
	}
}

func TestInputAcceptsExamples(t *testing.T) {
	docs, err := manifest.NewReader(nil).Read("../example")
	if err != nil {
		t.Fatal(err)
	}
	input := resolve(t, Input)
	for _, d := range docs {
		if !d.IsComposition() {
			continue
		}
		if err := input.Validate(d.Value); err != nil {
			t.Errorf("%s: %v", d.File.Name, err)
		}
	}
}
