package cluster

import (
	"context"
	"fmt"
	"net"
	"strings"
	"testing"

	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

func resources(t *testing.T, text string) (objects []*unstructured.Unstructured) {
	f, err := manifest.Parse("f", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range f.Documents {
		objects = append(objects, &unstructured.Unstructured{Object: d.Object()})
	}
	return objects
}

// setUp returns an empty cluster, and an XR whose Composition has one step with these fields.
func setUp(t *testing.T, step string) (*Cluster, *XR) {
	c, err := manifest.NewReader(strings.NewReader(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: c},
		spec: {pipeline: [{step: s, functionRef: {name: function-patchwork}, ` + step + `}]}}`)).Composition(manifest.Stdin)
	if err != nil {
		t.Fatal(err)
	}
	return New(manifest.NewDefinitions()), &XR{Object: resources(t, "{apiVersion: example.org/v1, kind: App, metadata: {name: x}}")[0], Composition: NewComposition(c)}
}

func run(t *testing.T, c *Cluster, xr *XR) *Result {
	result := c.Reconcile(t.Context(), xr)
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	return result
}

func ignore(*Result) error { return nil }

func TestSettle(t *testing.T) {
	c, xr := setUp(t, `input: {resources: [
		{name: a, base: {apiVersion: v1, kind: A, spec: {replicas: 3}}, patches: [{type: ToCompositeFieldPath, fromFieldPath: spec.replicas, toFieldPath: status.replicas}]},
		{name: b, base: {apiVersion: v1, kind: B}, condition: "!xr.?status.?replicas.hasValue()"}]}`)
	compiled := xr.Composition.Steps[0].Program()
	var got []Changes
	for range 4 {
		given, before := xr.Object, xr.Object.DeepCopy()
		changes, err := c.Settle(t.Context(), xr, 1, ignore)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(before, given); diff != "" {
			t.Errorf("Settle(...) changed the XR in place: -want, +got:\n%s", diff)
		}
		got = append(got, changes)
	}
	want := []Changes{{Created: []string{"a", "b"}, XR: true}, {XR: true}, {Deleted: []string{"b"}, XR: true}, {}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Settle(...) four times: -want, +got:\n%s", diff)
	}
	if step := xr.Composition.Steps[0]; step.Program() == nil || step.Program() != compiled {
		t.Error("the input was compiled again")
	}
}

func TestSeveralXRs(t *testing.T) {
	c, x := setUp(t, `input: {resources: [{name: a, base: {apiVersion: v1, kind: A}, condition: "!has(xr.metadata.annotations)"}]}`)
	y := &XR{Object: x.Object.DeepCopy(), Composition: x.Composition}
	y.Object.SetName("y")
	settle := func(xr *XR) {
		if changes, err := c.Settle(t.Context(), xr, 5, ignore); err != nil || !changes.None() {
			t.Fatalf("Settle(...) = %+v, %v", changes, err)
		}
	}
	settle(x)
	settle(y)
	x.Object = x.Object.DeepCopy()
	x.Object.SetAnnotations(map[string]string{"a": "b"})
	settle(x)
	if got := []int{len(c.Resources(x)), len(c.Resources(y))}; !cmp.Equal([]int{0, 1}, got) {
		t.Errorf("one XR's deletion must leave the other's resource: they have %v", got)
	}
}

func TestReconcileReadsSecrets(t *testing.T) {
	c, xr := setUp(t, `credentials: [{name: login, source: Secret, secretRef: {namespace: ns, name: s}}],
		input: {resources: [{name: a, base: {apiVersion: v1, kind: A}, connectionDetails: [{fromConnectionSecretKey: user}, {fromConnectionSecretKey: password}]}]}`)
	c.AddComposed(xr, resources(t, `{apiVersion: v1, kind: A, metadata: {name: a, annotations: {crossplane.io/composition-resource-name: a}},
		spec: {writeConnectionSecretToRef: {namespace: ns, name: s}}}`)...)
	if err := c.Reconcile(t.Context(), xr).Err; err == nil || !strings.Contains(err.Error(), "need the Secret ns/s") {
		t.Errorf("Reconcile(...) with no Secret: error is %v", err)
	}

	c.Add(resources(t, "{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: s}, data: {user: bWU=}, stringData: {password: open}}")...)
	result := run(t, c, xr)
	want := map[string][]byte{"user": []byte("me"), "password": []byte("open")}
	if diff := cmp.Diff(want, result.ConnectionDetails); diff != "" {
		t.Errorf("connection details: -want, +got:\n%s", diff)
	}
	if diff := cmp.Diff(want, result.Steps[0].Request.GetCredentials()["login"].GetCredentialData().GetData()); diff != "" {
		t.Errorf("credentials: -want, +got:\n%s", diff)
	}
}

func TestReconcileAnswersRequirements(t *testing.T) {
	const cluster = `{kind: List, items: [
		{apiVersion: v1, kind: Zone, metadata: {namespace: two, name: a, labels: {use: apps}}},
		{apiVersion: v1, kind: Zone, metadata: {namespace: one, name: b, labels: {use: apps}}},
		{apiVersion: v1, kind: Zone, metadata: {namespace: one, name: c}},
		{apiVersion: v1, kind: Other, metadata: {namespace: one, name: c}}]}`
	cases := map[string]struct{ reason, selector, want string }{
		"Name":              {"A name is looked up in its namespace.", "name: c, namespace: one", "[c]"},
		"NameElsewhere":     {"With no namespace, a name is a cluster-scoped one.", "name: c", "[]"},
		"Labels":            {"Labels match in all namespaces, sorted by namespace.", "matchLabels: {use: apps}", "[b a]"},
		"LabelsInOne":       {"Unless one is named.", "matchLabels: {use: apps}, namespace: two", "[a]"},
		"NeitherMatchesAll": {"With neither, all of the kind match.", "", "[b c a]"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			c, xr := setUp(t, `requirements: {requiredResources: [{requirementName: zones, apiVersion: v1, kind: Zone, `+tc.selector+`}]},
				input: {environment: {patches: [{type: ToCompositeFieldPath, expression: "required.zones.map(z, z.metadata.name)", toFieldPath: status.zones}]}}`)
			c.Add(resources(t, cluster)...)
			calls, step := 0, xr.Composition.Steps[0]
			compile := step.compile
			step.compile = func() (*program.Program, error) { calls++; return compile() }
			result := run(t, c, xr)
			zones, _, _ := unstructured.NestedSlice(result.XR.Object, "status", "zones")
			if diff := cmp.Diff([]any{tc.want, 1}, []any{fmt.Sprint(zones), calls}); diff != "" {
				t.Errorf("%s\nzones and calls: -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

// A restless function serves only v1beta1, and asks for something new each time.
type restless struct {
	fnv1beta1.UnimplementedFunctionRunnerServiceServer

	calls    int
	answered []string
}

func (f *restless) RunFunction(_ context.Context, req *fnv1beta1.RunFunctionRequest) (*fnv1beta1.RunFunctionResponse, error) {
	f.calls++
	for name := range req.GetRequiredResources() {
		f.answered = append(f.answered, name)
	}
	return &fnv1beta1.RunFunctionResponse{Requirements: &fnv1beta1.Requirements{
		Resources: map[string]*fnv1beta1.ResourceSelector{fmt.Sprint(f.calls): {ApiVersion: "v1", Kind: "Zone"}},
	}}, nil
}

func TestReconcileGivesUpOnRequirements(t *testing.T) {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server, fn := grpc.NewServer(), &restless{}
	fnv1beta1.RegisterFunctionRunnerServiceServer(server, fn)
	go server.Serve(listener) //nolint:errcheck // A call to it fails the test.
	defer server.Stop()

	c, xr := setUp(t, "")
	c.Functions.Addresses = map[string]string{"function-patchwork": listener.Addr().String()}
	if err := c.Reconcile(t.Context(), xr).Err; err == nil || !strings.Contains(err.Error(), "requirements keep changing") {
		t.Fatalf("Reconcile(...): error is %v", err)
	}
	server.GracefulStop()
	if diff := cmp.Diff([]string{"1", "2", "3", "4", "5"}, fn.answered); diff != "" {
		t.Errorf("each call must answer the one before, and no other: -want, +got:\n%s", diff)
	}
}

func TestReconcileKeepsStepsAfterFatal(t *testing.T) {
	c, xr := setUp(t, "input: {resorces: []}")
	result := c.Reconcile(t.Context(), xr)
	if step, message := result.Fatal(); step != result.Steps[0] || !strings.Contains(message, "resorces") {
		t.Errorf("Fatal() = %v, %q, with error %v", step, message, result.Err)
	}
}

func TestGenerateName(t *testing.T) {
	const hash = "2cf24dba5fb0" // Of "hello".
	for prefix, want := range map[string]string{
		"a-":                               "a-" + hash,
		"a":                                "a-" + hash,
		strings.Repeat("a", 50) + "-":      strings.Repeat("a", 50) + "-" + hash,
		strings.Repeat("a", 60) + "-":      strings.Repeat("a", 50) + "-" + hash,
		strings.Repeat("a", 49) + "-bbbb-": strings.Repeat("a", 49) + "--" + hash,
	} {
		if got := generateName(prefix, "hello"); got != want {
			t.Errorf("generateName(%q) = %q, want %q", prefix, got, want)
		}
	}
}
