package apiserver

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

func endpoint(t *testing.T, version string) *Endpoint {
	docs, err := manifest.NewReader(nil).Read("testdata/crd.yaml")
	if err != nil {
		t.Fatal(err)
	}
	typ, err := manifest.NewDefinitions(docs...).Type(schema.GroupVersionKind{Group: "example.org", Version: version, Kind: "Widget"})
	if err != nil {
		t.Fatal(err)
	}
	e, err := NewEndpoint(typ)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// widget returns a Widget with the given fields, or nil for none.
func widget(t *testing.T, version, fields string) *unstructured.Unstructured {
	if fields == "" {
		return nil
	}
	f, err := manifest.Parse("widget", strings.NewReader("{apiVersion: example.org/"+version+", kind: Widget, "+fields+"}"))
	if err != nil {
		t.Fatal(err)
	}
	u := &unstructured.Unstructured{Object: f.Documents[0].Object()}
	u.SetName("w")
	return u
}

const sized = "spec: {size: 5}"

var applyCases = map[string]struct {
	reason        string
	whole, status bool
	live, applied string
	// want has each problem's path and the start of its message.
	want []string
}{
	"Valid": {
		reason:  "A valid object is taken, with anything under a field that preserves unknown ones.",
		applied: "spec: {size: 5, free: {a: {b: 1}}}",
	},
	"Undeclared": {
		reason:  "All undeclared fields are reported, and other faults with them.",
		applied: "metadata: {label: x}, spec: {size: 5, a: 1, b.c: 2, tier: tin}",
		want:    []string{"metadata.label: field not declared", "spec.a: field not declared", "spec.tier: Unsupported value", "spec[b.c]: field not declared"},
	},
	"UndeclaredMetadata": {
		reason:  "So are those of an embedded resource's metadata, and those beside a mistyped one.",
		applied: "metadata: {a: 1, b: 1, labels: {c: 1}}, spec: {size: 5, manifest: {apiVersion: v1, kind: A, metadata: {a: 1, b: 1, name: 1, ownerReferences: [{uid: u, a: 1}]}}}",
		want: []string{
			"metadata.a: field not declared", "metadata.b: field not declared", "metadata.labels.c: ", "spec.manifest.metadata.a: field not declared",
			"spec.manifest.metadata.b: field not declared", "spec.manifest.metadata.name: ", "spec.manifest.metadata.ownerReferences[0].a: field not declared",
		},
	},
	"Mistyped": {
		reason:  "A field of the wrong type is refused.",
		applied: "spec: {size: five, note: 1}",
		want:    []string{`spec.note: Invalid value: "integer"`, `spec.size: Invalid value: "string"`},
	},
	"Fraction": {
		reason:  "A fraction passes the merge, and fails the schema.",
		applied: "spec: {size: 1.5}",
		want:    []string{": Invalid value", `spec.size: Invalid value: "number"`},
	},
	"Null": {
		reason:  "Server-side apply does not prune a null, so it is refused unless it has a default.",
		applied: "spec: {size: 5, note: null, tier: null}",
		want:    []string{`spec.note: Invalid value: "null"`},
	},
	"Missing": {
		reason:  "A missing required field is named.",
		applied: "spec: {note: x}",
		want:    []string{"spec.size: Required value"},
	},
	"DottedKey": {
		reason:  "A key with dots stays one key.",
		applied: "spec: {size: 5, tags: {example.org/team: platform}}",
		want:    []string{"spec.tags[example.org/team]: Too long"},
	},
	"Label": {
		reason:  "Metadata is validated too.",
		applied: "metadata: {labels: {a: 'not valid'}}, " + sized,
		want:    []string{"metadata.labels: Invalid value"},
	},
	"Embedded": {
		reason:  "An embedded resource needs a kind.",
		applied: "spec: {size: 5, manifest: {apiVersion: v1}}",
		want:    []string{"spec.manifest.kind: Required value"},
	},
	"Immutable": {
		reason:  "A transition rule sees the live object.",
		live:    "spec: {size: 5, region: a}",
		applied: "spec: {size: 5, region: b}",
		want:    []string{`spec.region: Invalid value: "b": region is immutable`},
	},
	"OthersField": {
		reason:  "A live field that may be another manager's stays.",
		live:    "spec: {size: 5, region: a}",
		applied: sized,
	},
	"OwnField": {
		reason:  "A field that this manager applied before, and no longer does, goes.",
		live:    `metadata: {managedFields: [{manager: test, operation: Apply, apiVersion: example.org/split, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:size": {}, "f:region": {}}}}]}, spec: {size: 5, region: a}`,
		applied: sized,
		want:    []string{"spec: Invalid value: region cannot be removed"},
	},
	"MistypedFixture": {
		reason:  "A fault in the live object is not held against the write.",
		live:    "spec: {size: 5, note: 1, nonsense: 1}, status: {id: 1}",
		applied: sized,
	},
	"DroppedStatus": {
		reason:  "With a subresource, a status in the body is dropped before it is validated.",
		applied: sized + ", status: {phase: Sideways}",
	},
	"DroppedStatusUndeclared": {
		reason:  "But the merge sees it first.",
		applied: sized + ", status: {nonsense: 1}",
		want:    []string{"status.nonsense: field not declared"},
	},
	"KeptStatus": {
		reason:  "With no subresource, the status is validated with the rest.",
		whole:   true,
		applied: sized + ", status: {phase: Sideways}",
		want:    []string{"status.phase: Unsupported value"},
	},
	"StatusValid": {
		reason: "A status write drops the rest before it is validated.",
		status: true, live: sized,
		applied: "spec: {tier: tin}, status: {id: a, zones: [a, b]}",
	},
	"StatusUndeclaredSpec": {
		reason: "An undeclared field outside the status still refuses it.",
		status: true, live: sized,
		applied: "spec: {nonsense: 1}, status: {id: a}",
		want:    []string{"spec.nonsense: field not declared"},
	},
	"StatusRepeatedKey": {
		reason: "List maps and sets take no repeats.",
		status: true, live: sized,
		applied: "status: {zones: [a, a], ports: [{name: a, port: 1}, {name: a, port: 2}]}",
		want:    []string{"status.ports[1]: Duplicate value", "status.zones[1]: Duplicate value"},
	},
	"StatusStoredRepeat": {
		reason: "A repeat that is already stored, and stays, is not held against a write.",
		status: true,
		live: `metadata: {managedFields: [{manager: other, operation: Update, subresource: status, apiVersion: example.org/split, fieldsType: FieldsV1, fieldsV1: {"f:status": {"f:zones": {}}}}]}, ` +
			sized + ", status: {zones: [a, a]}",
		applied: "status: {id: a}",
	},
	"StatusRepeatAppliedAgain": {
		reason: "Server-side apply refuses a repeat in the body, whatever is stored.",
		status: true, live: sized + ", status: {zones: [a, a]}",
		applied: "status: {zones: [a, a]}",
		want:    []string{"status.zones[1]: Duplicate value"},
	},
	"StatusRatchet": {
		reason: "An invalid value that does not change passes.",
		status: true, live: sized + ", status: {phase: Sideways}",
		applied: "status: {phase: Sideways, id: a}",
	},
	"StatusRootRule": {
		reason: "A rule on the whole object sees the stored spec.",
		status: true, live: sized,
		applied: "status: {used: 6}",
		want:    []string{": Invalid value: used exceeds size"},
	},
	"StatusTransition": {
		reason: "A transition rule sees the stored status.",
		status: true, live: sized + ", status: {serial: 2}",
		applied: "status: {serial: 1}",
		want:    []string{"status.serial: Invalid value: 1: serial cannot fall"},
	},
	"StatusCost": {
		reason: "A rule stops at the cost limit.",
		status: true, live: sized,
		applied: "status: {numbers: [" + strings.Repeat("1, ", 500) + "1]}",
		want:    []string{`status.numbers: Invalid value: "array": 'operation cancelled: actual cost limit exceeded'`},
	},
}

func TestValidate(t *testing.T) {
	split, whole := endpoint(t, "split"), endpoint(t, "whole")
	for name, tc := range applyCases {
		t.Run(name, func(t *testing.T) {
			e := split
			if tc.whole {
				e = whole
			}
			w := Write{Applied: widget(t, e.Version, tc.applied), Live: widget(t, e.Version, tc.live), Manager: "test", Status: tc.status}
			problems, err := e.Validate(t.Context(), w)
			if err != nil {
				t.Fatal(err)
			}
			got := startsOf(problems, tc.want)
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\nValidate(...): -want, +got:\n%s", tc.reason, diff)
			}
			if diff := cmp.Diff([]any{widget(t, e.Version, tc.applied), widget(t, e.Version, tc.live)}, []any{w.Applied, w.Live}); diff != "" {
				t.Errorf("Validate(...) changed its arguments: -want, +got:\n%s", diff)
			}
		})
	}
}

func TestDefault(t *testing.T) {
	got := widget(t, "split", "spec: {size: 5, note: null, unknown: 1}")
	endpoint(t, "split").Default(got)
	if diff := cmp.Diff(widget(t, "split", "spec: {size: 5, tier: basic, unknown: 1}"), got); diff != "" {
		t.Errorf("Default(...): -want, +got:\n%s", diff)
	}
}

func FuzzLocate(f *testing.F) {
	obj := map[string]any{"a": map[string]any{"b.c": []any{map[string]any{"": 1}}}, "a.b": 1}
	for _, seed := range []string{".a.b.c[0].d", "a[b.c][1]", `.a.b.c[name="x"].y`, "[", "..", "a]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if path := locate(obj, text); len(path) > len(text) {
			t.Errorf("locate(%q) has %d segments", text, len(path))
		}
	})
}

// startsOf returns a line for each problem, cut to the wanted one if it starts with that.
func startsOf(problems []Problem, want []string) (lines []string) {
	for i, p := range problems {
		line := p.Path.String() + ": " + p.Message
		if i < len(want) && strings.HasPrefix(line, want[i]) {
			line = want[i]
		}
		lines = append(lines, line)
	}
	return lines
}
