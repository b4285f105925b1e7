package state

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ask takes "get APIVERSION KIND NAMESPACE NAME", "list APIVERSION KIND NAMESPACE" or "crd APIVERSION KIND -".
func ask(ctx context.Context, s State, question string) string {
	words := strings.Fields(question)
	gvk, namespace := schema.FromAPIVersionAndKind(words[1], words[2]), strings.TrimPrefix(words[3], "-")
	items := make([]*Item, 1)
	var err error
	switch words[0] {
	case "get":
		items[0], err = s.Get(ctx, gvk, namespace, strings.TrimPrefix(words[4], "-"))
	case "crd":
		items[0], err = s.CRD(ctx, gvk.GroupKind())
	default:
		items, err = s.List(ctx, gvk, namespace)
	}
	if gap, ok := errors.AsType[*Gap](err); ok {
		return [...]string{"NoKind", "NoObject", "NoVersion", "Exists", "Forbidden"}[gap.Reason] + ": " + gap.Message
	}
	if errors.Is(err, ErrNotServed) {
		return "NotServed: " + err.Error()
	}
	if err != nil {
		return err.Error()
	}
	var found []string
	for _, i := range items {
		if i != nil {
			found = append(found, i.Namespace+"/"+i.Name+i.Labels["is"])
		}
	}
	return strings.Join(found, " ")
}

func TestIndex(t *testing.T) {
	const text = `kind: List
items:
- {apiVersion: x.org/v1, kind: A, metadata: {namespace: q, name: a, resourceVersion: "10", labels: {is: =higher}}}
- {apiVersion: x.org/v1, kind: A, metadata: {namespace: q, name: a, resourceVersion: "9"}}
- {apiVersion: x.org/v1, kind: A, metadata: {namespace: p, name: b}}
- {apiVersion: x.org/v1, kind: A, metadata: {namespace: p, name: b, labels: {is: =last}}}
- {apiVersion: x.org/v2, kind: A, metadata: {namespace: p, name: b, labels: {is: =v2}}}
- {apiVersion: x.org/v1, kind: C, metadata: {name: c}, spec: {resourceRefs: [{apiVersion: x.org/v1, kind: G, name: g}, {apiVersion: x.org/v1, kind: A, namespace: q, name: g}, {apiVersion: x.org/v1, kind: C, namespace: q, name: g}]}}
- {apiVersion: x.org/v1, kind: D, metadata: {namespace: p, name: d}, spec: {crossplane: {resourceRefs: [{apiVersion: v1, kind: Secret, name: r}]}}}
- {apiVersion: x.org/v1, kind: EList, items: []}
- {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.x.org}, spec: {group: x.org, names: {kind: A}}}
`
	dumped, err := Read(t.Context(), strings.NewReader(text), "-")
	if err != nil {
		t.Fatal(err)
	}
	items, _ := readText(t.Context(), text, 0)
	var objects []*unstructured.Unstructured
	for _, i := range items {
		objects = append(objects, i.Object())
	}
	const add = "add the output of: kubectl get %s -o yaml --show-managed-fields"
	for _, tc := range []struct{ reason, question, want string }{
		{"the higher resourceVersion", "get x.org/v1 A q a", "q/a=higher"},
		{"else the last", "get x.org/v1 A p b", "p/b=last"},
		{"any version", "get x.org/ A p b", "p/b=v2"},
		{"each once in any version", "list x.org/ A -", "p/b=v2 q/a=higher"},
		{"one version", "list x.org/v1 A -", "p/b=last q/a=higher"},
		{"a version that covers the namespace", "list x.org/v2 A p", "p/b=v2"},
		{"an empty namespace", "list x.org/v1 A z", ""},
		{"a kind with no namespaces", "get x.org/v1 C p c", "/c"},
		{"and its list", "list x.org/v1 C p", "/c"},
		{"an empty typed list", "list x.org/v1 E -", ""},
		{"and an object of its kind", "get x.org/v1 E - e", ""},
		{"a CRD", "crd x.org/ A -", "/as.x.org"},
		{"no CRD", "crd x.org/ C -", ""},
		{"another version", "get x.org/v2 A q a", "NoVersion: the dump has A q/a in x.org/v1, not in v2; " + fmt.Sprintf(add, "A.v2.x.org -A")},
		{"one of a list in another version", "list x.org/v2 A -", "NoVersion: the dump has A q/a in x.org/v1, not in v2; " + fmt.Sprintf(add, "A.v2.x.org -A")},
		{"all in another version", "list x.org/v3 C -", "NoVersion: the dump has C c in x.org/v1, not in v3; " + fmt.Sprintf(add, "C.v3.x.org -A")},
		{"another namespace", "get x.org/v1 A p a", "NoObject: the dump has no A p/a, only one in the namespace q; if it exists, " + fmt.Sprintf(add, "A.v1.x.org a -n p")},
		{"another group", "list y.org/ A -", "NoKind: the dump has no A.y.org, only A.x.org; " + fmt.Sprintf(add, "A.y.org -A")},
		{"how to say that there are none", "list x.org/v1 F -", "NoKind: the dump has no F.x.org; " + fmt.Sprintf(add, "F.v1.x.org -A") +
			`, or if there are none the line {"apiVersion":"x.org/v1","kind":"FList","items":[]}`},
		{"a v1 XR's resource", "get x.org/v1 G - g", "Exists: the dump has no G.x.org; " + fmt.Sprintf(add, "G.v1.x.org -A")},
		{"one with a namespace", "get x.org/v1 A q g", "Exists: the dump has no A q/g; if it exists, " + fmt.Sprintf(add, "A.v1.x.org g -n q")},
		{"one whose kind has none", "get x.org/v1 C - g", "Exists: the dump has no C g; if it exists, " + fmt.Sprintf(add, "C.v1.x.org g")},
		{"a v2 XR's resource", "get v1 Secret p r", "Exists: the dump has no Secret; " + fmt.Sprintf(add, "Secret r -n p")},
		{"which is in the XR's namespace", "get v1 Secret q r", "NoKind: the dump has no Secret; " + fmt.Sprintf(add, "Secret r -n q")},
		{"one Secret is enough to dump", "get v1 Secret p s", "NoKind: the dump has no Secret; " + fmt.Sprintf(add, "Secret s -n p")},
	} {
		if diff := cmp.Diff(tc.want, ask(t.Context(), dumped, tc.question)); diff != "" {
			t.Errorf("%s, in a dump:\n%s", tc.reason, diff)
		}
		if strings.Contains(tc.want, ": the dump has no ") {
			tc.want = ""
		}
		if diff := cmp.Diff(tc.want, ask(t.Context(), Of(objects...), tc.question)); diff != "" {
			t.Errorf("%s, in memory:\n%s", tc.reason, diff)
		}
	}
}

func TestItem(t *testing.T) {
	u := &unstructured.Unstructured{}
	if err := u.UnmarshalJSON([]byte(managedResource)); err != nil {
		t.Fatal(err)
	}
	u.Object["values"] = []any{int64(1<<63 - 1), -1.5, 1e30, nil, true, "<\u2028\U0001F600\\", []any{}, map[string]any{}}
	i := NewItem(u)
	want := []any{u.Object, u.GroupVersionKind(), "shop", "NAME", u.GetLabels(), metav1.GetControllerOf(u)}
	if diff := cmp.Diff(want, []any{i.Object().Object, i.GroupVersionKind, i.Namespace, i.Name, i.Labels, i.Controller}); diff != "" {
		t.Error(diff)
	}
}
