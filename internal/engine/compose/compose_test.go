package compose

import (
	"context"
	"errors"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/function-patchwork/function-patchwork/internal/testing/casetest"
)

type object = casetest.Object

func answer(t testing.TB, req *fnv1.RunFunctionRequest, opts Options) *fnv1.RunFunctionResponse {
	t.Helper()
	rsp, err := RunMessage(t.Context(), req, opts)
	if err != nil {
		t.Fatal(err)
	}
	return rsp
}

func fatalOf(rsp *fnv1.RunFunctionResponse) string {
	return casetest.Said(rsp, fnv1.Severity_SEVERITY_FATAL)
}

func TestCases(t *testing.T) {
	for _, c := range casetest.Load(t, "testdata") {
		t.Run(c.Name, func(t *testing.T) {
			if err := c.Check(answer(t, c.Message(), Options{})); err != nil {
				t.Error(err)
			}
		})
	}
}

// TestRoutes runs every type of patch in every list that takes it.
func TestRoutes(t *testing.T) {
	type route struct{ from, to string }
	inEntries := map[[2]string]route{
		{"FromCompositeFieldPath", "CombineFromComposite"}:     {"xr", "resources.r"},
		{"ToCompositeFieldPath", "CombineToComposite"}:         {"resource", "xr"},
		{"FromEnvironmentFieldPath", "CombineFromEnvironment"}: {"environment", "resources.r"},
		{"ToEnvironmentFieldPath", "CombineToEnvironment"}:     {"resource", "environment"},
		{"FromContextFieldPath", "CombineFromContext"}:         {"context", "resources.r"},
		{"ToContextFieldPath", "CombineToContext"}:             {"resource", "context"},
	}
	lists := map[string]struct {
		input, target string
		routes        map[[2]string]route
	}{
		"entry": {`{resources: [{name: r, base: {kind: Thing}, patches: [PATCH]}]}`, "status.out", inEntries},
		"set":   {`{patchSets: [{name: s, patches: [PATCH]}], resources: [{name: r, base: {kind: Thing}, patches: [{type: PatchSet, patchSetName: s}]}]}`, "status.out", inEntries},
		"environment": {`{environment: {patches: [PATCH]}}`, "status.out", map[[2]string]route{
			{"FromCompositeFieldPath", "CombineFromComposite"}:     {"xr", "environment"},
			{"ToEnvironmentFieldPath", "CombineToEnvironment"}:     {"xr", "environment"},
			{"ToCompositeFieldPath", "CombineToComposite"}:         {"environment", "xr"},
			{"FromEnvironmentFieldPath", "CombineFromEnvironment"}: {"environment", "xr"},
		}},
		"secret": {`{resources: [{name: r, base: {kind: Thing}, connectionDetails: [{name: k, value: v}]}], writeConnectionSecretToRef: {patches: [PATCH]}}`, "name", map[[2]string]route{
			{"FromCompositeFieldPath", "CombineFromComposite"}: {"xr", "resources.x-connection-secret.metadata"},
		}},
	}
	// A form is a way to give a patch its source, with the value that it writes. FROM is the name of what it reads.
	forms := []struct {
		combines      bool
		source, gives string
	}{
		{false, `fromFieldPath: where`, "FROM"},
		{false, `fromFieldPath: absent, default: d, policy: {fromFieldPath: Required}`, "d"},
		{false, `value: v, condition: "xr.where == 'xr'"`, "v"},
		{false, `expression: "environment.where", transforms: [{type: cel, cel: {expression: "value + '-' + xr.where"}}]`, "environment-xr"},
		{true, `combine: {strategy: string, string: {fmt: "%s-%s"}, variables: [{fromFieldPath: where}, {fromFieldPath: absent, default: d}]}`, "FROM-d"},
	}
	state := casetest.Parse[casetest.Case](`
xr: {where: xr, metadata: {namespace: team}, spec: {crossplane: {}}}
observed: {r: {where: resource}}
environment: {where: environment}
request: {context: {where: context}}`)
	for name, list := range lists {
		for types, route := range list.routes {
			for _, form := range forms {
				patchType := types[0]
				if form.combines {
					patchType = types[1]
				}
				patch := "{type: " + patchType + ", toFieldPath: " + list.target + ", " + form.source + "}"
				c := state
				c.Input = casetest.Parse[object](strings.Replace(list.input, "PATCH", patch, 1))
				c.Want = object{route.to + "." + list.target: strings.Replace(form.gives, "FROM", route.from, 1)}
				for _, other := range []string{"xr", "resources.r", "environment", "context"} {
					if other != route.to {
						c.Missing = append(c.Missing, other+"."+list.target)
					}
				}
				if err := c.Check(answer(t, c.Message(), Options{})); err != nil {
					t.Errorf("%s in the %s list: %v", patch, name, err)
				}
			}
		}
	}
}

func TestAFatalResultChangesNothing(t *testing.T) {
	req := casetest.Parse[casetest.Case](`
environment: {a: 1}
desired: {theirs: {spec: {a: 1}}}
request: {meta: {tag: t}, desired: {composite: {resource: {status: {a: 1}}, ready: READY_TRUE}}}
input:
  environment: {patches: [{value: 2, toFieldPath: a}, {type: ToCompositeFieldPath, value: 2, toFieldPath: status.a}]}
  resources:
  - {name: theirs, patches: [{value: 2, toFieldPath: spec.a}]}
  - {name: waits, base: {kind: Thing}, condition: xr.absent}
  - {name: fails, base: {kind: Thing}, patches: [{fromFieldPath: kind.below}]}`).Message()
	rsp := answer(t, req, Options{})
	if len(rsp.GetResults()) != 1 || fatalOf(rsp) == "" || rsp.GetMeta().GetTag() != "t" {
		t.Errorf("want the tag and one fatal result, got %v and %v", rsp.GetMeta(), rsp.GetResults())
	}
	if diff := cmp.Diff([]any{req.GetDesired(), req.GetContext()}, []any{rsp.GetDesired(), rsp.GetContext()}, protocmp.Transform()); diff != "" {
		t.Errorf("-request, +response:\n%s", diff)
	}
}

func TestV1Beta1(t *testing.T) {
	for _, c := range casetest.Parse[[]casetest.Case](`
- {name: is served, resource: {}, want: {resources.r.kind: Thing}}
- name: but not if it would have to honor requirements
  input: {requiredResources: [{name: a, apiVersion: v1, kind: ConfigMap, nameExpression: "'a'"}]}
  resource: {}
  fatal: [requiredResources, v1beta1]`) {
		if err := c.Check(answer(t, c.Message(), Options{V1Beta1: true})); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
}

// waning is a context that ends once it has been asked a few times, which is in the middle of a run.
type waning struct {
	context.Context
	asked int
}

const askedBeforeTheEnd = 3

func (w *waning) Err() error {
	if w.asked++; w.asked > askedBeforeTheEnd {
		return context.Canceled
	}
	return nil
}

func TestACancelledRequestStops(t *testing.T) {
	for name, resource := range map[string]string{
		"InALoop":        `{forEach: {in: "lists.range(1000)"}, patches: [{expression: "lists.range(100).map(i, i + 1)", toFieldPath: a}]}`,
		"InAnExpression": `{condition: "lists.range(999).all(a, lists.range(999).all(b, a + b >= 0))"}`,
	} {
		t.Run(name, func(t *testing.T) {
			ctx, trace := &waning{Context: t.Context()}, &Trace{}
			_, err := RunMessage(ctx, casetest.Case{Resource: casetest.Parse[object](resource)}.Message(), Options{Trace: trace})
			if !errors.Is(err, context.Canceled) {
				t.Errorf("want the context's error, got %v", err)
			}
			if len(trace.Sections) > 500 || ctx.asked > 3*askedBeforeTheEnd {
				t.Errorf("the run went on: it composed %d items, and asked its context %d times", len(trace.Sections), ctx.asked)
			}
		})
	}
}
