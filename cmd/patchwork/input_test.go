package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// answersFor returns what an API server with some objects answers, by path.
func answersFor(objects []*unstructured.Unstructured) map[string]any {
	answers := map[string]any{}
	for _, u := range objects {
		gvk := u.GroupVersionKind()
		base, plural := "/api/v1", strings.ToLower(gvk.Kind)+"s"
		if gvk.Group != "" {
			base = "/apis/" + u.GetAPIVersion()
			if answers[path.Dir(base)] == nil {
				answers[path.Dir(base)] = &metav1.APIGroup{PreferredVersion: metav1.GroupVersionForDiscovery{Version: gvk.Version}}
			}
			group := answers[path.Dir(base)].(*metav1.APIGroup)
			group.Versions = append(group.Versions, metav1.GroupVersionForDiscovery{Version: gvk.Version})
		}
		if answers[base] == nil {
			answers[base] = &metav1.APIResourceList{}
		}
		resources := answers[base].(*metav1.APIResourceList)
		resources.APIResources = append(resources.APIResources, metav1.APIResource{Name: plural, Kind: gvk.Kind, Namespaced: u.GetNamespace() != "", Verbs: []string{"get", "list"}})
		lists := []string{path.Join(base, plural)}
		if u.GetNamespace() != "" {
			lists = append(lists, path.Join(base, "namespaces", u.GetNamespace(), plural))
		}
		for _, list := range lists {
			before, _ := answers[list].(map[string][]any)
			answers[list] = map[string][]any{"items": append(before["items"], u.Object)}
		}
		answers[path.Join(lists[len(lists)-1], u.GetName())] = u.Object
	}
	return answers
}

func TestLiveStartingState(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	archive, err := txtar.ParseFile("testdata/explain_state.txtar")
	check(err)
	t.Chdir(t.TempDir())
	var objects []*unstructured.Unstructured
	for _, file := range archive.Files {
		if !strings.HasPrefix(file.Name, "state/") {
			continue
		}
		check(os.WriteFile(filepath.Base(file.Name), file.Data, 0o600))
		f, err := manifest.Parse(file.Name, bytes.NewReader(file.Data))
		check(err)
		for _, d := range f.Documents {
			objects = append(objects, &unstructured.Unstructured{Object: d.Object()})
		}
	}
	check(os.WriteFile("a.test.yaml", []byte(`{apiVersion: test.pt.fn.crossplane.io/v1beta1, kind: PatchworkTest, name: a, composition: compositions.yaml,
  xr: {apiVersion: example.org/v1, kind: Network, metadata: {name: main, namespace: shop}}, steps: [{expect: {created: [], resourceNames: [vpc]}}]}`), 0o600))
	answers, against := answersFor(objects), " --against "+listen(t, ownFunction{})

	cases := map[string]struct {
		reason, args, forbidden string
		code                    int
		want                    string
	}{
		"Compare":          {reason: "Every XR counts.", args: "compare" + against, want: "can switch: of 4 XRs, 3 agree, 1 is being deleted"},
		"CompareNamespace": {reason: "Or those of one namespace.", args: "compare -n shop" + against, want: "can switch: of 3 XRs, 2 agree"},
		"CompareResource":  {reason: "A resource that cannot be read is not absent.", args: "compare" + against, forbidden: "vpcs", code: exitFailed, want: "2 agree, 1 could not be compared"},
		"CompareKind":      {reason: "Nor are XRs.", args: "compare" + against, forbidden: "apps", code: exitFailed, want: "App, XRs that cannot be read"},
		"Explain":          {reason: "It is found in any namespace.", args: "explain --xr app/checkout", want: "the key <secret> has expired"},
		"ExplainMisspelt":  {reason: "A cluster knows what it lacks.", args: "explain --xr app/shop/chekout", code: exitFailed, want: "there is no App/shop/chekout; did you mean App/shop/checkout?"},
		"ExplainResource":  {reason: "The chain ends at what cannot be read.", args: "explain --xr app/checkout", forbidden: "vpcs", want: "VPC/main is not known"},
		"Test":             {reason: "The resource exists at the first step.", args: "test a.test.yaml", want: "1 passed"},
		"TestResource":     {reason: "The test depends on it.", args: "test a.test.yaml", forbidden: "vpcs", code: exitFailed, want: "the outcome is unknown"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				switch {
				case r.Method != http.MethodGet:
					t.Errorf("got %s %s", r.Method, r.URL)
				case tc.forbidden != "" && strings.Contains(r.URL.Path, "/"+tc.forbidden):
					w.WriteHeader(http.StatusForbidden)
				case answers[r.URL.Path] == nil:
					w.WriteHeader(http.StatusNotFound)
				default:
					_ = json.NewEncoder(w).Encode(answers[r.URL.Path]) // The command reports a broken answer.
				}
			}))
			defer server.Close()
			config := filepath.Join(t.TempDir(), "config")
			check(os.WriteFile(config, fmt.Appendf(nil, "clusters: [{name: c, cluster: {server: %q}}]\ncontexts: [{name: test, context: {cluster: c}}]\n", server.URL), 0o600))
			t.Setenv("KUBECONFIG", config)
			t.Setenv("KUBERNETES_SERVICE_HOST", "")

			var out bytes.Buffer
			if code := run(strings.Fields(tc.args+" --live --context test"), nil, &out, &out); code != tc.code || !strings.Contains(out.String(), tc.want) {
				t.Errorf("%s\nwant exit code %d and %q, got %d:\n%s", tc.reason, tc.code, tc.want, code, &out)
			}
		})
	}
}
