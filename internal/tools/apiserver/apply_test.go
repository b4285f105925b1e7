package apiserver

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

const (
	instance   = "apiVersion: example.org/v1, kind: Instance"
	instanceV2 = "apiVersion: example.org/v2, kind: Instance"
)

// servers returns one that has the CRD of Instance, and one that does not.
func servers(t testing.TB) (with, bare *Server) {
	docs, err := manifest.NewReader(nil).Read("testdata/instance.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return New(manifest.NewDefinitions(docs...)), New(manifest.NewDefinitions())
}

func mustApply(t testing.TB, s *Server, live, applied *unstructured.Unstructured, manager string) *unstructured.Unstructured {
	was := []any{live.DeepCopy(), applied.DeepCopy()}
	u, err := s.Apply(live, applied, manager)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(was, []any{live, applied}); diff != "" {
		t.Fatalf("Apply(...) changed its arguments:\n%s", diff)
	}
	return u
}

// realApply uses the API server's field manager and the CRD's own schema.
func realApply(t *testing.T, s *Server, live, applied *unstructured.Unstructured, manager string) *unstructured.Unstructured {
	gvk := applied.GroupVersionKind()
	e, _ := s.Endpoint(gvk)
	if err := e.compile(); err != nil {
		t.Fatal(err)
	}
	typ, _ := typeOf(e.types, gvk)
	m, _ := newFieldManager(typ, gvk, "")
	merged, err := m.Apply(live.DeepCopy(), applied.DeepCopy(), manager, true)
	if err != nil {
		t.Fatal(err)
	}
	u := merged.(*unstructured.Unstructured)
	e.Default(u)
	return u
}

// payload returns an object less what the server keeps count of.
func payload(u *unstructured.Unstructured) map[string]any {
	u = WithoutManagedFields(u)
	u.SetGeneration(0)
	return u.Object
}

func owners(u *unstructured.Unstructured) map[string]fieldSet {
	sets := map[string]fieldSet{}
	for i, m := range u.GetManagedFields() {
		sets[fmt.Sprint(m.Manager, m.Operation, m.APIVersion, m.Subresource)] = fieldsOf(managedFields(u)[i])
	}
	return sets
}

// randomInstance draws from few values, so that managers often meet.
func randomInstance(t *testing.T, r *rand.Rand) *unstructured.Unstructured {
	some := func(choices ...string) string {
		var picked []string
		for _, i := range r.Perm(len(choices)) {
			if options := strings.Split(choices[i], "|"); r.IntN(2) == 0 {
				picked = append(picked, options[r.IntN(len(options))])
			}
		}
		return strings.Join(picked, ", ")
	}
	metadata := some("labels: {a: a}|labels: {a: b, b: a}", "finalizers: [a]|finalizers: [b, a]", "ownerReferences: [{uid: a, name: a}]|ownerReferences: [{uid: a, name: b}, {uid: b}]")
	parameters := some(
		"size: 1|size: 1.5", "logs: ["+some("a", "b")+"]", "tags: {"+some("a: a|a: b", "b: a")+"}", "selector: {"+some("a: a|a: b", "b: a")+"}",
		"backup: {"+some("days: 1|days: 2", "vault: a")+"}", "free: {"+some("a: {"+some("b: 1|b: 2", "c: [1]")+"}", "d: 1")+"}",
		"groups: [a]|groups: [a, '<b>']|groups: ['<b>', c, a]",
		"ports: [{port: 1}]|ports: [{port: 1, name: a}, {port: 2}]|ports: [{port: 2}, {port: 1, name: b}]|ports: [{port: 1, protocol: UDP}, {port: 1, protocol: TCP}]",
	)
	return object(t, instance, "metadata: {"+metadata+"}, spec: {forProvider: {region: a, "+parameters+"}}")
}

func TestAgainstFieldManager(t *testing.T) {
	with, bare := servers(t)
	unchanged := 0
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		live, last := object(t, instance, []string{"", "spec: {forProvider: {size: 1, groups: [c]}}"}[seed%2]), map[string]*unstructured.Unstructured{}
		for range 8 {
			manager, applied := []string{"ours", "theirs"}[r.IntN(2)], randomInstance(t, r)
			if last[manager] != nil && r.IntN(2) == 0 {
				applied = last[manager].DeepCopy()
				// One field at most is new, so that a wrong answer about it shows.
				for key, v := range randomInstance(t, r).Object["spec"].(map[string]any)["forProvider"].(map[string]any) {
					if key == []string{"logs", "tags", "selector", "backup", "free", "groups", "ports"}[seed%7] {
						applied.Object["spec"].(map[string]any)["forProvider"].(map[string]any)[key] = v
					}
				}
			}
			want := realApply(t, with, live, applied, manager)
			same := func(what string, got *unstructured.Unstructured) {
				if diff := cmp.Diff([]any{payload(want), owners(want)}, []any{payload(got), owners(got)}); diff != "" {
					t.Fatalf("seed %d: %s as %s\nlive: %v\napplied: %v\n-want, +got:\n%s", seed, what, manager, live, applied, diff)
				}
			}
			same("Apply(...)", mustApply(t, with, live, applied, manager))
			if Unchanged(live, applied, manager) {
				unchanged++
				same("Unchanged(...) is true", live)
			}
			// An object that loses its last field to an applied {} is null until the next apply.
			want = realApply(t, with, want, applied, manager)
			if !Unchanged(want, applied, manager) {
				t.Fatalf("seed %d: Unchanged(...) is false right after an apply\nlive: %v\napplied: %v", seed, want, applied)
			}
			// A new label makes it merge.
			labeled := applied.DeepCopy()
			_ = unstructured.SetNestedField(labeled.Object, "a", "metadata", "labels", "new")
			live, last[manager], want = want, applied, realApply(t, with, want, labeled, manager)
			same("Apply(...) with no CRD", mustApply(t, bare, live, labeled, manager))
		}
	}
	if unchanged < 20 {
		t.Errorf("only %d applies were unchanged", unchanged)
	}
}

func TestApplyToLive(t *testing.T) {
	parameters := func(fields string) string {
		return "spec: {deletionPolicy: Delete, managementPolicies: [a], forProvider: {" + fields + "}}"
	}
	container := func(fields string) string { return "spec: {containers: [{name: a, " + fields + "}]}" }
	// In each case a cluster takes first, another manager makes the object edited, and second is applied.
	cases := map[string]struct {
		reason, kind, secondKind, first, edited, second, want string
	}{
		"RevealedLists": {
			reason: "What others added to map lists and sets stays, and what is no longer applied goes.",
			kind:   instance,
			first:  parameters("groups: [a], ports: [{port: 1}, {port: 2}], backup: {days: 1}"),
			edited: parameters("groups: [a, b], ports: [{port: 1, protocol: TCP, id: x}, {port: 2, protocol: TCP}, {port: 1, protocol: UDP}], backup: {days: 1}"),
			second: parameters("groups: [c], ports: [{port: 1, name: a}]"),
			want:   parameters("groups: [b, c], ports: [{port: 1, protocol: TCP, id: x, name: a}, {port: 1, protocol: UDP}]"),
		},
		"MatchedDefault": {
			reason: "A key that is left out is that of the live item.",
			kind:   instance,
			first:  parameters(""),
			edited: parameters("ports: [{port: 1, protocol: TCP, id: x}]"),
			second: parameters("ports: [{port: 1, name: a}]"),
			want:   parameters("ports: [{port: 1, protocol: TCP, id: x, name: a}]"),
		},
		"Atomic": {
			reason: "An atomic object is replaced.",
			kind:   instance, first: parameters("selector: {a: a}"), second: parameters("selector: {b: b}"), want: parameters("selector: {b: b}"),
		},
		"OtherVersion": {
			reason: "A field that was applied in another version goes.",
			kind:   instance, secondKind: instanceV2,
			first:  parameters("size: 1, groups: [a, b]"),
			edited: parameters("size: 1, groups: [a, b, c], arn: x"),
			second: parameters("groups: [a]"),
			want:   parameters("groups: [a, c], arn: x"),
		},
		"UndeclaredInCRD": {
			reason: "A field that our CRD lacks does not keep lists from merging.",
			kind:   instance,
			first:  parameters("groups: [a]"),
			edited: parameters("groups: [a, b], novel: {a: [1]}"),
			second: parameters("groups: [c]"),
			want:   parameters("groups: [b, c], novel: {a: [1]}"),
		},
		"UndeclaredInBuiltIn": {
			reason: "Nor does a field of a newer Kubernetes.",
			kind:   pod,
			first:  container("image: a"),
			edited: "spec: {containers: [{name: a, image: a, novel: 1}, {name: b}]}",
			second: container("image: b"),
			want:   "spec: {containers: [{name: a, image: b, novel: 1}, {name: b}]}",
		},
		"Quantities": {
			reason: "A quantity is stored in its canonical form, and a resource is rounded up to thousandths.",
			kind:   pod,
			second: "spec: {overhead: {a: 1, b: 1000m, c: 0.5, d: 1024Mi, e: 100u, f: '1e999999999', g: x}, volumes: [{name: a, emptyDir: {sizeLimit: 0.5Gi}}]}",
			want:   "spec: {overhead: {a: '1', b: '1', c: 500m, d: 1Gi, e: 1m, f: '1e999999999', g: x}, volumes: [{name: a, emptyDir: {sizeLimit: 512Mi}}]}",
		},
		"ZeroValues": {
			reason: "What omitempty drops goes, even where it was set. Pointers, structs and a map's values stay.",
			kind:   pod,
			first:  "spec: {hostNetwork: true}",
			second: "metadata: {creationTimestamp: null, annotations: {}, labels: {a: ''}}, spec: {hostNetwork: false, priority: 0, affinity: null, volumes: [], securityContext: {}, containers: [{name: a, env: [{name: a, value: ''}]}]}",
			want:   "metadata: {labels: {a: ''}}, spec: {priority: 0, securityContext: {}, containers: [{name: a, env: [{name: a}]}]}",
		},
		"ServersZeroValues": {
			reason: "A zero value stays as the cluster writes it.",
			kind:   deployment,
			edited: "spec: {strategy: {}, template: {metadata: {creationTimestamp: null}}}",
			second: "spec: {strategy: null}",
			want:   "spec: {strategy: {}, template: {metadata: {creationTimestamp: null}}}",
		},
		"Metadata": {
			reason: "Every kind's metadata is held in a Go type.",
			kind:   unknown, first: "metadata: {labels: {a: a}}", second: "metadata: {labels: {}, finalizers: [], creationTimestamp: null}, spec: {a: {}}", want: "spec: {a: {}}",
		},
		"NoListKeys": {
			reason: "A built-in kind that the libraries cannot merge is merged with no schema.",
			kind:   "apiVersion: v1, kind: Binding", second: "target: {name: a}", want: "target: {name: a}",
		},
		"RequiredList": {
			reason: "An empty list with no omitempty comes back as null.",
			kind:   "apiVersion: rbac.authorization.k8s.io/v1, kind: Role", first: "rules: [{verbs: [get]}]", second: "rules: []", want: "rules: null",
		},
		"StringData": {
			reason: "Nobody owns the data that stringData made, so a key that is dropped stays.",
			kind:   secret, first: "stringData: {a: a, b: b}", second: "stringData: {a: c}", want: "data: {a: Yw==, b: Yg==}",
		},
	}
	with, bare := servers(t)
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			live := mustApply(t, with, &unstructured.Unstructured{}, object(t, tc.kind, tc.first), "ours")
			if tc.edited != "" {
				var err error
				if live, err = with.Update(live, object(t, tc.kind, tc.edited), "theirs"); err != nil {
					t.Fatal(err)
				}
			}
			if tc.secondKind == "" {
				tc.secondKind = tc.kind
			}
			for _, s := range []*Server{with, bare} {
				got := mustApply(t, s, live, object(t, tc.secondKind, tc.second), "ours")
				again := mustApply(t, s, got, object(t, tc.secondKind, tc.second), "ours")
				if diff := cmp.Diff([]any{object(t, tc.secondKind, tc.want).Object, got}, []any{payload(got), again}); diff != "" {
					t.Errorf("%s\nApply(...) twice, with the CRD %t: -want, +got:\n%s", tc.reason, s == with, diff)
				}
			}
		})
	}
}

func TestApplyReturnsLive(t *testing.T) {
	with, bare := servers(t)
	applied := object(t, instance, "spec: {forProvider: {size: 1}}, status: {atProvider: {size: 2}}")
	for reason, tc := range map[string]struct {
		storedBy *Server
		want     bool
	}{"An apply that changes nothing copies nothing.": {with, true}, "A default that is missing is added.": {bare, false}} {
		live := mustApply(t, tc.storedBy, &unstructured.Unstructured{}, applied, "ours")
		if got := mustApply(t, with, live, applied, "ours") == live; got != tc.want {
			t.Errorf("%s\nApply(...) == live: got %t", reason, got)
		}
	}
}

func TestInAtomic(t *testing.T) {
	s, _ := servers(t)
	live := mustApply(t, s, &unstructured.Unstructured{}, object(t, pod, "spec: {nodeSelector: {a: a}, securityContext: {}, containers: [{name: a, args: [a], ports: [{containerPort: 1}], env: [{name: a, valueFrom: {fieldRef: {fieldPath: a}}}]}]}"), "ours")
	live = mustApply(t, s, live, object(t, pod, "spec: {securityContext: {runAsUser: 1}, containers: [{name: b, args: [a]}]}"), "theirs")
	for text, want := range map[string]bool{
		"spec.nodeSelector":                                       false,
		"spec.nodeSelector.a":                                     true,
		"spec.securityContext.runAsUser":                          false,
		"spec.containers[0].args[0]":                              true,
		"spec.containers[1].args[0]":                              false,
		"spec.containers[2].args[0]":                              false,
		"spec.containers[0].ports[0].protocol":                    false,
		"spec.containers[0].env[0].valueFrom.fieldRef.apiVersion": true,
	} {
		var path value.Path
		for _, key := range strings.FieldsFunc(text, func(r rune) bool { return r == '.' || r == '[' }) {
			if path = append(path, value.Segment{Field: key}); strings.HasSuffix(key, "]") {
				path[len(path)-1] = value.Segment{Type: value.SegmentIndex, Index: uint32(key[0] - '0')}
			}
		}
		if got := InAtomic(live, "ours", path); got != want {
			t.Errorf("InAtomic(%s): want %t, got %t", text, want, got)
		}
	}
}
