package state

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	bucketP = `{"apiVersion":"x.org/v1","kind":"Bucket","metadata":{"namespace":"p","name":"a"}}`
	bucketQ = `{"apiVersion":"x.org/v1","kind":"Bucket","metadata":{"namespace":"q","name":"b"}}`
	crdPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/buckets.x.org"
)

var served = map[string]string{
	"/api/v1":     `{"resources":[{"name":"secrets","kind":"Secret","namespaced":true,"verbs":["get","list"]},{"name":"nodes","kind":"Node","verbs":["list"]}]}`,
	"/apis/x.org": `{"versions":[{"version":"v2"},{"version":"v1"}],"preferredVersion":{"version":"v2"}}`,
	"/apis/x.org/v1": `{"resources":[{"name":"buckets/status","kind":"Bucket","namespaced":true,"verbs":["get"]},
		{"name":"buckets","kind":"Bucket","namespaced":true,"verbs":["get","list"]}]}`,
	"/apis/x.org/v2":                        `{"resources":[]}`,
	"/apis/x.org/v1/buckets":                `{"metadata":{"continue":"2"},"items":[` + bucketQ + `]}`,
	"/apis/x.org/v1/buckets?2":              `{"items":[` + bucketP + `]}`,
	"/apis/x.org/v1/namespaces/p/buckets":   `{"items":[` + bucketP + `]}`,
	"/apis/x.org/v1/namespaces/q/buckets/b": bucketQ,
	"/api/v1/nodes":                         `{"kind":"NodeList","items":[{"metadata":{"name":"n"}}]}`,
	"/api/v1/namespaces/p/secrets/s":        `{"apiVersion":"v1","kind":"Secret","metadata":{"namespace":"p","name":"s"}}`,
	"/apis/html.org/v1":                     `<html>`,
	crdPath:                                 `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"buckets.x.org"}}`,
}

// serve points KUBECONFIG's context "test" at a server, and returns a function that lists what that was asked.
func serve(t *testing.T, failures map[string]int) func() []string {
	var (
		mu    sync.Mutex
		asked []string
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.Query().Has("watch") {
			t.Errorf("got %s %s", r.Method, r.URL)
		}
		path := strings.TrimSuffix(r.URL.Path+"?"+r.URL.Query().Get("continue"), "?")
		mu.Lock()
		asked = append(asked, path)
		mu.Unlock()
		code := failures[path]
		if code == 0 && served[path] == "" {
			code = http.StatusNotFound
		}
		w.Header().Set("Content-Type", "application/json")
		if code != 0 {
			w.WriteHeader(code)
			fmt.Fprintf(w, `{"apiVersion":"v1","kind":"Status","status":"Failure","code":%d,"message":"it failed"}`, code)
			return
		}
		fmt.Fprint(w, served[path])
	}))
	t.Cleanup(server.Close)
	config := filepath.Join(t.TempDir(), "config")
	text := fmt.Sprintf("clusters: [{name: c, cluster: {server: %q}}]\ncontexts: [{name: test, context: {cluster: c}}]\n", server.URL)
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", config)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(asked)
	}
}

func TestLive(t *testing.T) {
	const v1, buckets = "/apis/x.org/v1", "/apis/x.org/v1/buckets"
	for _, tc := range []struct {
		reason, namespace string
		failures          map[string]int
		answers           [][2]string
		asked             []string
	}{
		{
			reason:  "one list, in pages, answers everything about a kind",
			answers: [][2]string{{"get x.org/v1 Bucket p a", "p/a"}, {"get x.org/v1 Bucket p z", ""}, {"list x.org/v1 Bucket -", "p/a q/b"}, {"list x.org/v1 Bucket q", "q/b"}},
			asked:   []string{v1, buckets, buckets + "?2"},
		},
		{
			reason: "a namespace is listed, and what is outside it is fetched", namespace: "p",
			answers: [][2]string{{"get x.org/v1 Bucket p a", "p/a"}, {"list x.org/v1 Bucket p", "p/a"}, {"get x.org/v1 Bucket q b", "q/b"}, {"get v1 Node p n", "/n"}, {"list x.org/v1 Bucket -", "p/a q/b"}},
			asked:   []string{v1, v1 + "/namespaces/p/buckets", v1 + "/namespaces/q/buckets/b", "/api/v1", "/api/v1/nodes", buckets, buckets + "?2"},
		},
		{
			reason:   "Secrets are never listed for one",
			failures: map[string]int{"/api/v1/namespaces/q/secrets/s": 403},
			answers: [][2]string{{"get v1 Secret p s", "p/s"}, {"get v1 Secret p z", ""}, {"get v1 Secret p -", ""}, {"get v1 Secret p ..", ""}, {"get v1 Secret - s", ""},
				{"get v1 Secret q s", `Forbidden: the cluster denies permission to get Secret q/s; grant get on secrets in the API group "", in the namespace q`}},
			asked: []string{"/api/v1", "/api/v1/namespaces/p/secrets/s", "/api/v1/namespaces/p/secrets/z", "/api/v1/namespaces/q/secrets/s"},
		},
		{
			reason:   "narrower rights are enough",
			failures: map[string]int{buckets: 403, crdPath: 403},
			answers: [][2]string{{"get x.org/v1 Bucket q b", "q/b"}, {"list x.org/v1 Bucket p", "p/a"},
				{"list x.org/v1 Bucket -", `Forbidden: the cluster denies permission to list Bucket.x.org; grant get and list on buckets in the API group "x.org", with a ClusterRole`},
				{"crd x.org/ Bucket -", ""}},
			asked: []string{v1, buckets, v1 + "/namespaces/q/buckets/b", v1 + "/namespaces/p/buckets", "/apis/x.org", "/apis/x.org/v2", crdPath},
		},
		{
			reason: "discovery",
			answers: [][2]string{{"get x.org/v2 Bucket p a", "NotServed: the cluster does not serve Bucket in x.org/v2, only in v1"},
				{"list y.org/ Bucket -", "NotServed: the cluster does not serve Bucket in y.org"},
				{"crd x.org/ Bucket -", "/buckets.x.org"}, {"crd y.org/ Bucket -", ""}, {"crd v1 Secret -", ""}},
			asked: []string{"/apis/x.org/v2", "/apis/x.org", v1, "/apis/y.org", crdPath},
		},
		{
			reason:   "a failure is neither a gap nor a shorter list",
			failures: map[string]int{buckets + "?2": 410, "/api/v1": 401},
			answers: [][2]string{{"get x.org/v1 Bucket q b", "cannot list Bucket.x.org: it failed"},
				{"get v1 Secret p s", "cannot discover the cluster's APIs at /api/v1: it failed"},
				{"list html.org/v1 A -", "cannot discover the cluster's APIs at /apis/html.org/v1: the response is not from a Kubernetes API server"}},
			asked: []string{v1, buckets, buckets + "?2", "/api/v1", "/apis/html.org/v1"},
		},
	} {
		t.Run(tc.reason, func(t *testing.T) {
			asked := serve(t, tc.failures)
			s, err := Connect(t.Context(), LiveOptions{Context: "test", Namespace: tc.namespace})
			if err != nil {
				t.Fatal(err)
			}
			for _, a := range tc.answers {
				var callers sync.WaitGroup
				for range 4 {
					callers.Go(func() {
						if diff := cmp.Diff(a[1], ask(t.Context(), s, a[0])); diff != "" {
							t.Errorf("%s:\n%s", a[0], diff)
						}
					})
				}
				callers.Wait()
			}
			if diff := cmp.Diff(tc.asked, asked()); diff != "" {
				t.Errorf("requests:\n%s", diff)
			}
		})
	}
}

func TestConnectNeedsAContext(t *testing.T) {
	serve(t, nil)
	for name, want := range map[string]string{"": "found no cluster in", "other": `context "other" does not exist`} {
		if _, err := Connect(t.Context(), LiveOptions{Context: name}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("context %q: got %v, want %q", name, err, want)
		}
	}
}

func TestMemoForgetsACallerThatGaveUp(t *testing.T) {
	var m memo[string, int]
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := m.do(ctx, "", func() (int, error) { cancel(); return 0, ctx.Err() }); !errors.Is(err, context.Canceled) {
		t.Errorf("the first caller got %v", err)
	}
	if got, err := m.do(t.Context(), "", func() (int, error) { return 1, nil }); got != 1 || err != nil {
		t.Errorf("the second caller got %d, %v", got, err)
	}
}
