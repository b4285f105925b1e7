package compare

import (
	"context"
	"fmt"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

func document(t testing.TB, text string) *manifest.Document {
	f, err := manifest.Parse("test.yaml", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return f.Documents[0]
}

// newXR returns an XR whose Composition's first step has the given input.
func newXR(t testing.TB, input, moreSteps string) *cluster.XR {
	c, err := document(t, fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, spec: {
		compositeTypeRef: {apiVersion: example.org/v1, kind: X},
		pipeline: [{step: a, functionRef: {name: function-patchwork}, input: {%s}}, %s]}}`, input, moreSteps)).Composition()
	if err != nil {
		t.Fatal(err)
	}
	xr, err := document(t, "{apiVersion: example.org/v1, kind: X, metadata: {name: x}}").Resource()
	if err != nil {
		t.Fatal(err)
	}
	return &cluster.XR{Object: xr, Composition: cluster.NewComposition(c)}
}

// engine is this function. If it has a step, it runs that in place of the one that it is asked to.
type engine struct{ step *cluster.Step }

func (e engine) RunFunction(ctx context.Context, step *cluster.Step, req *fnv1.RunFunctionRequest) (cluster.Call, error) {
	if e.step != nil {
		step = e.step
	}
	return cluster.InProcess{}.RunFunction(ctx, step, req)
}

// run compares with this function, which has another input if one is given.
func run(t testing.TB, xr *cluster.XR, input string) (*Report, error) {
	var other engine
	if input != "" {
		other.step = newXR(t, input, "").Composition.Steps[0]
	}
	return Run(t.Context(), cluster.New(manifest.NewDefinitions()), xr, other)
}

func (r *Report) find(code diagnostic.Code) *diagnostic.Diagnostic {
	for _, d := range r.Notes {
		if d.Code == code {
			return d
		}
	}
	return nil
}

func TestRun(t *testing.T) {
	const laterStep = "{step: b, functionRef: {name: function-other}}"
	thing := func(fields string) string {
		return "resources: [{name: r, base: {apiVersion: example.org/v1, kind: Thing}, " + fields + "}]"
	}
	patch := func(fields string) string { return thing("patches: [{" + fields + "}]") }
	relayed := func(conversion string) string {
		return `resources: [
			{name: s, base: {apiVersion: v1, kind: Secret, data: {key: aHVudGVyMg==}}, patches: [{type: ToEnvironmentFieldPath, fromFieldPath: data.key, toFieldPath: key}]},
			{name: r, base: {apiVersion: example.org/v1, kind: Thing}, patches: [{expression: environment.key, toFieldPath: copy, transforms: [{type: string, string: {type: Convert, convert: ` + conversion + `}}]}]}]`
	}
	withSecret := func(fields string) string {
		return "resources: [{name: s, base: {apiVersion: v1, kind: Secret, data: {key: aHVudGVyMg==}}, " + fields + "}]"
	}
	wrapped := func(text string) string {
		return "resources: [{name: o, base: {apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, spec: {forProvider: {manifest: {apiVersion: v1, kind: Secret, pin: " + text + "}}}}}]"
	}
	hashed := func(hash string) string {
		return withSecret("patches: [{type: ToCompositeFieldPath, fromFieldPath: data.key, toFieldPath: status.a, transforms: [{type: string, string: {type: Convert, convert: " + hash + "}}]}]")
	}
	templated := func(hash string) string {
		return `vars: {key: '${hex(hash.` + hash + `(resources.s.data.key))}'}, resources: [
			{name: s, base: {apiVersion: v1, kind: Secret, data: {key: aHVudGVyMg==}}},
			{name: r, template: {apiVersion: example.org/v1, kind: Thing, copy: '${vars.key}'}}]`
	}

	cases := map[string]struct {
		reason, ours, theirs, moreSteps string
		want                            []string
	}{
		"Same": {reason: "A function agrees with itself.", ours: patch("value: 1, toFieldPath: spec.a")},
		"Type": {
			reason: "Text is not the number that it spells.",
			ours:   patch("value: 1, toFieldPath: 'spec[a.b][0]'"), theirs: patch("value: '1', toFieldPath: 'spec[a.b][0]'"),
			want: []string{`1 resource "r" spec[a.b][0]: "1", 1`},
		},
		"Null": {
			reason: "Applying null is not leaving a field out.",
			ours:   patch("value: {}, toFieldPath: spec"), theirs: patch("value: {a: null}, toFieldPath: spec"),
			want: []string{`1 resource "r" spec.a: null, (absent)`},
		},
		"Later": {
			reason: "What was composed is observed next.",
			ours:   patch("type: ToCompositeFieldPath, fromFieldPath: kind, toFieldPath: status.a"), theirs: thing(""),
			want: []string{`2 the XR status.a: (absent), "Thing"`},
		},
		"Chain": {
			reason: "It goes on while resources appear.",
			ours:   "resources: [{name: a, base: {apiVersion: v1, kind: A}}, {name: b, dependsOn: [a], base: {apiVersion: v1, kind: B}}, {name: c, dependsOn: [b], base: {apiVersion: v1, kind: C, v: 1}}]",
			theirs: "resources: [{name: a, base: {apiVersion: v1, kind: A}}, {name: b, dependsOn: [a], base: {apiVersion: v1, kind: B}}, {name: c, dependsOn: [b], base: {apiVersion: v1, kind: C, v: 2}}]",
			want:   []string{`4 resource "c" v: 2, 1`},
		},
		"XRSpecLast": {reason: "Crossplane drops it.", ours: patch("type: ToCompositeFieldPath, value: 1, toFieldPath: spec.a"), theirs: thing("")},
		"XRSpecEarlier": {
			reason: "But a later step can read it.",
			ours:   patch("type: ToCompositeFieldPath, value: 1, toFieldPath: spec.a"), theirs: thing(""), moreSteps: laterStep,
			want: []string{`1 the XR spec.a: (absent), 1`},
		},
		"ContextLast": {reason: "Crossplane discards it.", ours: patch("type: ToContextFieldPath, value: 1, toFieldPath: a"), theirs: thing("")},
		"ContextEarlier": {
			reason: "But a later step can read it.",
			ours:   patch("type: ToContextFieldPath, value: 1, toFieldPath: a"), theirs: thing(""), moreSteps: laterStep,
			want: []string{`1 the context a: (absent), 1`},
		},
		"Conditions": {
			reason: "They go by type, not by order.",
			ours:   thing("") + ", statusConditions: [{type: A, expression: 'true'}, {type: B, expression: 'true', reason: Ours}]",
			theirs: thing("") + ", statusConditions: [{type: B, expression: 'true', reason: Theirs}, {type: A, expression: 'true'}]",
			want:   []string{`1 conditions of the XR B.reason: "Theirs", "Ours"`},
		},
		"WrappedSecret": {
			reason: "An Object may hold a Secret.", ours: wrapped("1"), theirs: wrapped("2"),
			want: []string{`1 resource "o" spec.forProvider.manifest.pin: <secret>, <secret>`},
		},
		"DerivedFromSecret": {
			reason: "The trace knows what no search would find.", ours: hashed("ToSha1"), theirs: hashed("ToUpper"),
			want: []string{`2 the XR status.a: <secret>, <secret>`},
		},
		"DerivedThroughTheEnvironment": {
			reason: "A secret stays one, however far it travels and whatever is made of it.",
			ours:   relayed("ToUpper"), theirs: relayed("ToLower"),
			want: []string{`2 resource "r" copy: <secret>, <secret>`},
		},
		"DerivedByATemplate": {
			reason: "So it does through variables and templates.", ours: templated("md5"), theirs: templated("sha256"),
			want: []string{`2 resource "r" copy: <secret>, <secret>`},
		},
		"CopyOfSecret": {
			reason: "The other function's copies are found by their text, decoded too.",
			ours:   withSecret(""), theirs: withSecret("patches: [{type: ToCompositeFieldPath, value: [{url: 'me:hunter2@db'}], toFieldPath: status.a}]"),
			want: []string{`1 the XR status.a: <secret>, (absent)`},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			report, err := run(t, newXR(t, tc.ours, tc.moreSteps), tc.theirs)
			if err != nil || report.find(CodeBothFail) != nil || report.find(CodeUnsettled) != nil {
				t.Fatalf("%v: %+v", err, report)
			}
			var got []string
			for _, d := range report.Differences {
				got = append(got, fmt.Sprintf("%d %s %s: %s, %s", d.Reconcile+1, d.Subject, d.Field, d.Theirs, d.Ours))
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestRunMasksSecretsInTheContext(t *testing.T) {
	copying := func(to string) string {
		return "resources: [{name: r, base: {apiVersion: v1, kind: Thing}, patches: [{type: FromContextFieldPath, fromFieldPath: 'extra[0].data.key', toFieldPath: " + to + "}]}]"
	}
	in := newXR(t, copying("a"), "")
	in.Context = document(t, "{extra: [{apiVersion: v1, kind: Secret, data: {key: aHVudGVyMg==}}]}").Object()
	report, err := run(t, in, copying("b"))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range report.Differences {
		got = append(got, fmt.Sprintf("%s: %s, %s", d.Field, d.Theirs, d.Ours))
	}
	if diff := cmp.Diff([]string{"a: (absent), <secret>", "b: <secret>, (absent)"}, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}

func TestASharedFailureQuotesNoSecret(t *testing.T) {
	in := newXR(t, `resources: [{name: s, base: {apiVersion: v1, kind: Secret, data: {key: aHVudGVyMg==}}, patches: [
		{type: ToEnvironmentFieldPath, fromFieldPath: data.key, toFieldPath: key},
		{type: FromEnvironmentFieldPath, fromFieldPath: key, toFieldPath: data.other, transforms: [{type: map, map: {a: b}}]}]}]`, "")
	report, err := run(t, in, "")
	if err != nil || report.find(CodeBothFail) == nil {
		t.Fatalf("want a failure of both, got %+v, %v", report, err)
	}
	if got := report.find(CodeBothFail).Message; strings.Contains(got, "aHVudGVyMg") || !strings.Contains(got, "withheld") {
		t.Errorf("want the reason withheld, got %q", got)
	}
}

func TestRunEndsUnsettled(t *testing.T) {
	in := newXR(t, "environment: {patches: [{type: ToCompositeFieldPath, expression: 'xr.?status.count.orValue(0) + 1', toFieldPath: status.count}]}", "")
	report, err := run(t, in, "")
	if err != nil || report.find(CodeUnsettled) == nil || len(report.Stages) != maxReconciles {
		t.Errorf("want %d reconciles, unsettled; got %+v, %v", maxReconciles, report, err)
	}
}

func TestExcerpts(t *testing.T) {
	long := strings.Repeat("é", 1000)
	a, b := excerpts(long+"a"+long, long+"b")
	if want := "..." + long[:80] + "b"; b != want || !strings.HasPrefix(a, want[:len(want)-1]+"a") || len(a) > 1000 {
		t.Errorf("want both cut to where they differ, got %q and %q", a, b)
	}
}

func BenchmarkRun(b *testing.B) {
	for _, resources := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(resources), func(b *testing.B) {
			input := func(v string) string {
				var entries strings.Builder
				for i := range resources {
					fmt.Fprintf(&entries, "{name: r%d, base: {apiVersion: v1, kind: ConfigMap}, patches: [{value: %s, toFieldPath: data.a}]},", i, v)
				}
				return "resources: [" + entries.String() + "]"
			}
			ours, theirs := newXR(b, input("ours"), ""), newXR(b, input("theirs"), "")
			for b.Loop() {
				xr := &cluster.XR{Object: ours.Object, Composition: cluster.NewComposition(ours.Composition.Composition)}
				if report, err := Run(b.Context(), cluster.New(manifest.NewDefinitions()), xr, engine{theirs.Composition.Steps[0]}); err != nil || len(report.Differences) != resources {
					b.Fatal(err, len(report.Differences))
				}
			}
		})
	}
}
