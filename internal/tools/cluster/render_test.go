package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

func resources(t *testing.T, text string) []*unstructured.Unstructured {
	objects, err := readResources(manifest.NewReader(strings.NewReader(text)), manifest.Stdin)
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// inputs returns an XR, and a Composition whose one step has these fields.
func inputs(t *testing.T, step string) *Inputs {
	c, err := manifest.NewReader(strings.NewReader(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: c},
		spec: {pipeline: [{step: s, functionRef: {name: function-patchwork}, ` + step + `}]}}`)).Composition(manifest.Stdin)
	if err != nil {
		t.Fatal(err)
	}
	return &Inputs{XR: resources(t, "{apiVersion: example.org/v1, kind: App, metadata: {name: x}}")[0], Composition: c}
}

func run(t *testing.T, in *Inputs) *Result {
	result, err := Run(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRunFeedsTheNextRun(t *testing.T) {
	in := inputs(t, `input: {resources: [
		{name: a, base: {apiVersion: v1, kind: A, spec: {replicas: 3}}, patches: [{type: ToCompositeFieldPath, fromFieldPath: spec.replicas, toFieldPath: status.replicas}]},
		{name: b, base: {apiVersion: v1, kind: B}, condition: "!xr.?status.?replicas.hasValue()"}]}`)
	type outcome struct {
		Composed, Deleted []string
		Replicas          any
	}
	var got []outcome
	for range 3 {
		given := in.XR.DeepCopy()
		result := run(t, in)
		if diff := cmp.Diff(given, in.XR); diff != "" {
			t.Errorf("Run(...) changed the XR: -want, +got:\n%s", diff)
		}
		o := outcome{Deleted: result.Deleted}
		o.Replicas, _, _ = unstructured.NestedFieldNoCopy(result.XR.Object, "status", "replicas")
		in.XR, in.Observed = result.XR, nil
		for _, c := range result.Composed {
			o.Composed, in.Observed = append(o.Composed, c.Name), append(in.Observed, c.Resource)
		}
		got = append(got, o)
	}
	want := []outcome{
		{Composed: []string{"a", "b"}},
		{Composed: []string{"a", "b"}, Replicas: int64(3)},
		{Composed: []string{"a"}, Deleted: []string{"b"}, Replicas: int64(3)},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Run(...) three times: -want, +got:\n%s", diff)
	}
}

func TestRunReadsSecrets(t *testing.T) {
	in := inputs(t, `credentials: [{name: login, source: Secret, secretRef: {namespace: ns, name: s}}],
		input: {resources: [{name: a, base: {apiVersion: v1, kind: A}, connectionDetails: [{fromConnectionSecretKey: user}, {fromConnectionSecretKey: password}]}]}`)
	in.Observed = resources(t, `{apiVersion: v1, kind: A, metadata: {name: a, annotations: {crossplane.io/composition-resource-name: a}},
		spec: {writeConnectionSecretToRef: {namespace: ns, name: s}}}`)
	if _, err := Run(t.Context(), in); err == nil || !strings.Contains(err.Error(), "need the Secret ns/s") {
		t.Errorf("Run(...) with no Secret: error is %v", err)
	}

	in.Required = resources(t, "{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: s}, data: {user: bWU=}, stringData: {password: open}}")
	result := run(t, in)
	want := map[string][]byte{"user": []byte("me"), "password": []byte("open")}
	if diff := cmp.Diff(want, result.ConnectionDetails); diff != "" {
		t.Errorf("connection details: -want, +got:\n%s", diff)
	}
	if diff := cmp.Diff(want, result.Steps[0].Last().Request.GetCredentials()["login"].GetCredentialData().GetData()); diff != "" {
		t.Errorf("credentials: -want, +got:\n%s", diff)
	}
}

func TestRunAnswersRequirements(t *testing.T) {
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
			in := inputs(t, `requirements: {requiredResources: [{requirementName: zones, apiVersion: v1, kind: Zone, `+tc.selector+`}]},
				input: {environment: {patches: [{type: ToCompositeFieldPath, expression: "required.zones.map(z, z.metadata.name)", toFieldPath: status.zones}]}}`)
			in.Required = resources(t, cluster)
			result := run(t, in)
			zones, _, _ := unstructured.NestedSlice(result.XR.Object, "status", "zones")
			if diff := cmp.Diff([]any{tc.want, 1}, []any{fmt.Sprint(zones), len(result.Steps[0].Calls)}); diff != "" {
				t.Errorf("%s\nzones and calls: -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

// A restless function serves only v1beta1, and asks for something new each time.
type restless struct {
	fnv1beta1.UnimplementedFunctionRunnerServiceServer

	calls int
}

func (f *restless) RunFunction(context.Context, *fnv1beta1.RunFunctionRequest) (*fnv1beta1.RunFunctionResponse, error) {
	f.calls++
	return &fnv1beta1.RunFunctionResponse{Requirements: &fnv1beta1.Requirements{
		Resources: map[string]*fnv1beta1.ResourceSelector{fmt.Sprint(f.calls): {ApiVersion: "v1", Kind: "Zone"}},
	}}, nil
}

func TestRunGivesUpOnRequirements(t *testing.T) {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	fnv1beta1.RegisterFunctionRunnerServiceServer(server, &restless{})
	go server.Serve(listener) //nolint:errcheck // A call to it fails the test.
	defer server.Stop()

	in := inputs(t, "")
	in.Functions = map[string]string{"function-patchwork": listener.Addr().String()}
	result, err := Run(t.Context(), in)
	if err == nil || !strings.Contains(err.Error(), "requirements keep changing") {
		t.Fatalf("Run(...): error is %v", err)
	}
	var answered []string
	for _, c := range result.Steps[0].Calls {
		for name := range c.Request.GetRequiredResources() {
			answered = append(answered, name)
		}
	}
	if diff := cmp.Diff([]string{"1", "2", "3", "4", "5"}, answered); diff != "" {
		t.Errorf("each call must answer the one before, and no other: -want, +got:\n%s", diff)
	}
}

func TestRunKeepsStepsAfterFatal(t *testing.T) {
	result, err := Run(t.Context(), inputs(t, "input: {resorces: []}"))
	if _, ok := errors.AsType[*FatalError](err); !ok {
		t.Fatalf("Run(...): error is %v, want a *FatalError", err)
	}
	if got := result.Steps[0].Last().Response.GetResults()[0].GetSeverity(); got != fnv1.Severity_SEVERITY_FATAL {
		t.Errorf("the failed step's result is %v", got)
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

func TestDevelopmentTargets(t *testing.T) {
	const function = "{apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: %s, annotations: {%s}}}\n---\n"
	text := fmt.Sprintf(function, "docker", annotationTarget+": unused") +
		fmt.Sprintf(function, "default", annotationRuntime+": Development") +
		fmt.Sprintf(function, "own", annotationRuntime+": Development, "+annotationTarget+": unix:own.sock")
	got, err := (&Flags{Functions: manifest.Stdin}).targets(manifest.NewReader(strings.NewReader(text)))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]string{"default": "localhost:9443", "own": "unix:own.sock"}, got); diff != "" {
		t.Errorf("targets(...): -want, +got:\n%s", diff)
	}
}
