package redact

import (
	"strings"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

func TestSourcesOfFilesThatDoNotParse(t *testing.T) {
	const (
		secret = "apiVersion: v1\nkind: Secret\n"
		nested = "kind: Composition\nresources:\n- base:\n    kind: Secret\n    data:\n      a: b\n"
	)
	cases := map[string]struct {
		reason, text string
		quoted       bool
	}{
		"Value":      {reason: "A password needs quotes.", text: secret + "stringData:\n  pw: @hunter2\n"},
		"KindLast":   {reason: "kubectl sorts the keys.", text: "data:\n  pw: @hunter2\nkind: Secret\n"},
		"NoKind":     {reason: "It may be a Secret.", text: "data: {pw: hunter2: ]\n"},
		"JSON":       {reason: "Keys may have quotes.", text: "{\n\"kind\": \"Secret\",\n\"data\": {\n\"pw\": \"hunter2\" x\n}}"},
		"Tab":        {reason: "The indentation may be the fault.", text: secret + "data:\n\tpw: hunter2\n"},
		"Unindented": {reason: "Also that of the lines before.", text: secret + "data:\na: b\npw: @hunter2\n"},
		"Pasted":     {reason: "A key is pasted into a base.", text: nested + "      key: |\nabc\nhunter2: x: y\n"},
		"Alias":      {reason: "The message quotes an unknown anchor.", text: secret + "data:\n  pw: *hunter2\n"},
		"Tag":        {reason: "And a value that does not fit its tag.", text: secret + "data:\n  pw: !!int hunter2\n"},
		"Nested":     {reason: "A base may be a Secret.", text: nested + "      pw: @hunter2\n"},
		"Details":    {reason: "A test gives connection details.", text: "kind: PatchworkTest\nsteps:\n- given:\n    connectionDetails:\n      pw: hunter2: x\n"},
		"Patch":      {reason: "A patch may have the value.", text: "patches:\n- toFieldPath: stringData.pw\n  value: hunter2: x\n"},
		"Metadata":   {reason: "A Secret's name is none of its data.", text: secret + "metadata:\n  name: @a\ndata: {}\n", quoted: true},
		"ConfigMap":  {reason: "Other kinds have data too.", text: secret + "data: {}\n---\nkind: ConfigMap\ndata:\n  a: @b\n", quoted: true},
		"After":      {reason: "A nested Secret's data ends.", text: nested + "  patches:\n  - value: @a\n", quoted: true},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			files := manifest.NewReader(strings.NewReader(tc.text))
			_, err := files.ReadFile(manifest.Stdin)
			if err == nil {
				t.Fatal("the file parses")
			}
			original := diagnostic.Of(err)[0]
			if !tc.quoted && !strings.Contains(original.Position.Source, "hunter2") {
				t.Fatalf("the error is on another line: %v", err)
			}
			if d := NewSources(files).Diagnostic(*original); (d.Position.Source != "") != tc.quoted || strings.Contains(d.Message, "hunter2") {
				t.Errorf("%s\ngot %q, quoting %q", tc.reason, d.Message, d.Position.Source)
			}
		})
	}
}

func TestSourcesOfFilesThatParse(t *testing.T) {
	const text = `kind: Secret
shared: &pw hunter2
data:
  a: hunter2
  b: *pw
---
items:
- {kind: ConfigMap, data: {a: b}}
- {kind: Secret}
- {kind: Object, manifest: {data: {a: hunter2}, kind: Secret}}
- merge: {stringData: {a: hunter2}}
- connectionDetails: {a: hunter2}
- connectionDetails: [{name: a}]
- connectionDetails:
  - {name: a, value: hunter2}
  - {type: Fromvalue, value: {name: hunter2}}
  - {name: b, expression: secrets.db.password}
  - {name: c, expression: "'hunter2@' + xr.spec.host"}
- toFieldPath: data.url
  combine:
    variables: [{fromFieldPath: spec.host}]
    string: {fmt: hunter2@%s}
  transforms:
  - type: map
    map: {type: hunter2}
- {toFieldPath: metadata.name, value: a}`
	files := manifest.NewReader(strings.NewReader(text))
	f, err := files.ReadFile(manifest.Stdin)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(text, "\n") {
		d := NewSources(files).Diagnostic(diagnostic.Diagnostic{Position: diagnostic.Position{File: f.Name, Line: i + 1, Source: line}})
		if (d.Position.Source == "") != strings.Contains(line, "hunter2") {
			t.Errorf("%q is quoted as %q", line, d.Position.Source)
		}
	}
}

func TestSourcesMaskMessages(t *testing.T) {
	const line = `{toFieldPath: stringData.a, transforms: [{type: strng, string: {fmt: "admin:hunter2@%s, which is more than fits in a message"}}]}`
	files := manifest.NewReader(strings.NewReader(line))
	f, err := files.ReadFile(manifest.Stdin)
	if err != nil {
		t.Fatal(err)
	}
	for message, want := range map[string]string{
		`the format "admin:hunter2@%s, which is more than fits in a message" is bad`: "the format <secret> is bad",
		`the format "admin:hunter2@%s, which is more than" is bad`:                   "the format <secret> is bad",
		`unknown value "strng"`: `unknown value "strng"`,
	} {
		if d := NewSources(files).Diagnostic(diagnostic.Diagnostic{Position: diagnostic.Position{File: f.Name, Line: 1, Source: line}, Message: message}); d.Message != want {
			t.Errorf("want %q, got %q", want, d.Message)
		}
	}
}
