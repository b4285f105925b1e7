package apiserver

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

const (
	configMap  = "apiVersion: v1, kind: ConfigMap"
	secret     = "apiVersion: v1, kind: Secret"
	service    = "apiVersion: v1, kind: Service"
	pod        = "apiVersion: v1, kind: Pod"
	deployment = "apiVersion: apps/v1, kind: Deployment"
	unknown    = "apiVersion: example.org/v1, kind: Unknown"
	defined    = "apiVersion: example.org/whole, kind: Widget"
)

func object(t testing.TB, kind, fields string) *unstructured.Unstructured {
	f, err := manifest.Parse("object", strings.NewReader("{"+kind+", "+fields+"}"))
	if err != nil {
		t.Fatal(err)
	}
	u := &unstructured.Unstructured{Object: f.Documents[0].Object()}
	u.SetName("o")
	return u
}

func TestApply(t *testing.T) {
	docs, err := manifest.NewReader(nil).Read("testdata/crd.yaml")
	if err != nil {
		t.Fatal(err)
	}
	// Each case applies first, has another manager make the object edited, and applies second.
	cases := map[string]struct {
		reason, kind, first, edited, second, want string
		// managers has each one's name and subresource, and the fields of the one that applies.
		managers []string
	}{
		"BuiltIn": {
			reason: "Ports merge by number and protocol, which has a default, and status is written apart.",
			kind:   service,
			first:  "spec: {ports: [{port: 1}, {port: 2}]}",
			edited: "spec: {ports: [{port: 1, nodePort: 9}, {port: 2}, {port: 3}]}, status: {loadBalancer: {}}",
			second: "spec: {ports: [{port: 1}]}, status: {conditions: [{type: A}]}",
			want:   "spec: {ports: [{port: 1, nodePort: 9}, {port: 3}]}, status: {loadBalancer: {}}",
			managers: []string{
				`ours {"f:spec":{"f:ports":{"k:{\"port\":1,\"protocol\":\"TCP\"}":{".":{},"f:port":{}}}}}`, "theirs", "theirs status",
			},
		},
		"Defined": {
			reason:   "A CRD's map lists and sets merge.",
			kind:     defined,
			first:    "status: {zones: [a], ports: [{name: a}]}",
			edited:   "status: {zones: [a, b], ports: [{name: a}, {name: b}]}",
			second:   "status: {zones: [c]}",
			want:     "status: {zones: [b, c], ports: [{name: b}]}",
			managers: []string{`ours {"f:status":{"f:zones":{"v:\"c\"":{}}}}`, "theirs"},
		},
		"Unknown": {
			reason: "With no schema, metadata still merges, and other lists are replaced.",
			kind:   unknown,
			first:  "metadata: {finalizers: [a], ownerReferences: [{uid: a}]}, list: [a]",
			edited: "metadata: {finalizers: [a, b], ownerReferences: [{uid: a}, {uid: b}]}, list: [a, b]",
			second: "metadata: {ownerReferences: [{uid: a}]}, list: [c]",
			want:   "metadata: {finalizers: [b], ownerReferences: [{uid: a}, {uid: b}]}, list: [c]",
			managers: []string{
				`ours {"f:list":{},"f:metadata":{"f:ownerReferences":{"k:{\"uid\":\"a\"}":{}}}}`, "theirs",
			},
		},
		"ImpossibleStatus": {
			reason:   "A status that a fixture's kind cannot have is kept, and the rest merges by the schema.",
			kind:     configMap,
			first:    "data: {a: a}",
			edited:   "metadata: {finalizers: [b]}, data: {a: a}, status: {id: 1}",
			second:   "metadata: {finalizers: [a]}",
			want:     "metadata: {finalizers: [b, a]}, status: {id: 1}",
			managers: []string{`ours {"f:metadata":{"f:finalizers":{"v:\"a\"":{}}}}`, "theirs"},
		},
		"ImpossibleField": {
			reason:   "Any other fault in a fixture does not fail the write.",
			kind:     configMap,
			first:    "immutable: false",
			edited:   "immutable: false, nonsense: 1",
			second:   "immutable: true",
			want:     "immutable: true, nonsense: 1",
			managers: []string{`ours {"f:immutable":{}}`, "theirs"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			must := func(u *unstructured.Unstructured, err error) *unstructured.Unstructured {
				if err != nil {
					t.Fatal(err)
				}
				return u
			}
			s := New(manifest.NewDefinitions(docs...))
			u := must(s.Apply(&unstructured.Unstructured{}, object(t, tc.kind, tc.first), "ours"))
			u = must(s.Update(u, object(t, tc.kind, tc.edited), "theirs"))
			u = must(s.Apply(u, object(t, tc.kind, tc.second), "ours"))

			var managers []string
			for _, m := range u.GetManagedFields() {
				if m.Manager == "ours" {
					m.Subresource += m.FieldsV1.GetRawString()
				}
				managers = append(managers, strings.TrimSpace(m.Manager+" "+m.Subresource))
			}
			u.SetManagedFields(nil)
			u.SetGeneration(0)
			if diff := cmp.Diff([]any{object(t, tc.kind, tc.want), tc.managers}, []any{u, managers}); diff != "" {
				t.Errorf("%s\nApply(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestValidateBuiltIn(t *testing.T) {
	cases := map[string]struct {
		reason, kind, fields string
		want                 []string
	}{
		"Valid": {
			reason: "Quantities and ports take numbers and strings, inlined fields count, and null goes anywhere.",
			kind:   pod,
			fields: "spec: {volumes: [{name: v, emptyDir: {}}], hostname: null, containers: [{name: a, resources: {limits: {cpu: 0.5, memory: 1Gi, x: '1e999999999'}}, livenessProbe: {tcpSocket: {port: web}}}]}",
		},
		"Fields": {
			reason: "Every undeclared and mistyped field is found.",
			kind:   deployment,
			fields: "spec: {replica: 1, Paused: true, replicas: 1.5, template: {spec: {containers: [{name: a, env: [{name: b, value: 1}], args: x}]}}}",
			want: []string{
				"spec.Paused: field not declared", "spec.replica: field not declared", "spec.replicas: expected integer, got number",
				"spec.template.spec.containers[0].args: expected array, got string", "spec.template.spec.containers[0].env[0].value: expected string, got integer",
			},
		},
		"Syntax": {
			reason: "A value has to parse.",
			kind:   pod,
			fields: "spec: {overhead: {cpu: 1 core}}",
			want:   []string{"spec.overhead.cpu: quantities must match"},
		},
		"Secret": {
			reason: "Data is base64, and stringData text.",
			kind:   secret,
			fields: "data: {a: 'x!', b: eA==}, stringData: {c: 1}",
			want:   []string{"data.a: illegal base64 data", "stringData.c: expected string, got integer"},
		},
		"RepeatedKey": {
			reason: "A keyed list takes no repeats, and is found within another.",
			kind:   pod,
			fields: "spec: {containers: [{name: a}, {name: b, env: [{name: x}, {name: x}]}]}",
			want:   []string{`spec.containers[1].env: duplicate entries for key [name="x"]`},
		},
		"Label":   {reason: "Metadata is validated.", kind: configMap, fields: "metadata: {labels: {a: not valid}}", want: []string{"metadata.labels: Invalid value"}},
		"Removed": {reason: "The libraries keep versions that no cluster has.", kind: "apiVersion: batch/v1beta1, kind: CronJob", want: []string{"apiVersion: CronJob is not served in batch/v1beta1 since Kubernetes 1.25"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			u := object(t, tc.kind, tc.fields)
			problems, err := NewBuiltIn(u.GroupVersionKind()).Validate(t.Context(), Write{Applied: u})
			if err != nil {
				t.Fatal(err)
			}
			got := startsOf(problems, tc.want)
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\nValidate(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestEveryBuiltInHasSchema(t *testing.T) {
	for gvk := range scheme.Scheme.AllKnownTypes() {
		if b := NewBuiltIn(gvk); b != nil && b.Schema().Properties["metadata"].Properties["name"].Type != "string" {
			t.Errorf("the schema of %s lacks metadata.name", gvk)
		}
	}
}
