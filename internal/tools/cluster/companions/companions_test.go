package companions

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

func TestFind(t *testing.T) {
	const uncovered = "the built-in emulation of function-%s does not support its input: %s"
	cases := map[string]struct{ reason, name, pkg, input, want string }{
		"Type":         {"The input's type wins.", "function-auto-ready", "", "apiVersion: cel.fn.crossplane.io/v1beta1, kind: Filters", "function-cel-filter"},
		"Name":         {"Installers put prefixes before names.", "crossplane-contrib-function-sequencer", "", "", "function-sequencer"},
		"Package":      {"A port, tag and digest are not part of a package's name.", "ready", "example.org:5000/a/function-auto-ready:v1@sha256:00", "", "function-auto-ready"},
		"Other":        {"Only the end of a name counts.", "function-auto-ready-plus", "example.org/function-sequencer/other:v1", "", ""},
		"UnknownField": {"A newer function may know it.", "function-cel-filter", "", "filters: [{name: a, mode: b}]", fmt.Sprintf(uncovered, "cel-filter", `unknown field "filters[0].mode"`)},
		"UnknownValue": {"A newer function may know it.", "function-sequencer", "", "usageVersion: v3", fmt.Sprintf(uncovered, "sequencer", "usageVersion is not v1 or v2")},
		"Incomplete":   {"The message names the place.", "function-environment-configs", "", "spec: {environmentConfigs: [{type: Selector}]}", fmt.Sprintf(uncovered, "environment-configs", "spec.environmentConfigs[0].selector is missing")},
		"FeatureGate": {
			"The deployment decides what it does.", "function-auto-ready", "", "celHealthCheckCustomizationFrom: checks",
			fmt.Sprintf(uncovered, "auto-ready", "what celHealthCheckCustomization and celHealthCheckCustomizationFrom do depends on a feature gate"),
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			got := ""
			if f, err := Find(tc.name, tc.pkg, parse(t, tc.input)); err != nil {
				got = err.Error()
			} else if f != nil {
				got = f.Name
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\nFind(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestEnvironmentConfigs(t *testing.T) {
	const (
		ref      = "{ref: {name: c}}"
		labels   = "matchLabels: [{key: k, valueFromFieldPath: spec.stage}]"
		incoming = "kind: Env, a: incoming, b: incoming"
	)
	cases := map[string]struct {
		reason, spec string
		answers      []string
		want, result string
	}{
		"Order": {
			reason:  "Configs beat the incoming environment, which beats the defaults. Only objects merge.",
			spec:    "defaultData: {a: default, d: default, o: {x: 1}}, environmentConfigs: [" + ref + ", " + ref + "]",
			answers: []string{"{resource: {data: {b: first, l: [1, 2], o: {z: 1}}}}", "{resource: {data: {l: [3], o: {z: null}}}}"},
			want:    "kind: Env, a: incoming, b: first, d: default, l: [3], o: {x: 1, z: null}",
		},
		"NoConfigs": {reason: "The defaults are not used alone.", spec: "defaultData: {d: 1}", want: incoming},
		"NoLabels": {
			reason: "A selector that is left with no label asks for nothing, so the defaults are not used.",
			spec:   "defaultData: {d: 1}, environmentConfigs: [{type: Selector, selector: {matchLabels: [{key: k, valueFromFieldPath: none, fromFieldPathPolicy: Optional}]}}]",
			want:   incoming,
		},
		"Missing":  {reason: "A reference is required.", spec: "environmentConfigs: [" + ref + "]", answers: []string{""}, want: incoming, result: `"c" is not among`},
		"Optional": {reason: "The policy covers references.", spec: "defaultData: {d: 1}, policy: {resolution: Optional}, environmentConfigs: [" + ref + "]", answers: []string{""}, want: incoming + ", d: 1"},
		"OptionalSelector": {
			reason: "The policy does not cover selectors.", spec: "policy: {resolution: Optional}, environmentConfigs: [{type: Selector, selector: {" + labels + "}}]",
			answers: []string{""}, want: incoming, result: "needs exactly one",
		},
		"NoData": {reason: "A config must have data.", spec: "environmentConfigs: [" + ref + "]", answers: []string{"{resource: {metadata: {name: c}}}"}, want: incoming, result: `"c" has no data`},
		"Multiple": {
			reason:  "Numbers sort as numbers, and maxMatch cuts afterwards.",
			spec:    "environmentConfigs: [{type: Selector, toFieldPath: to, selector: {mode: Multiple, maxMatch: 2, sortByFieldPath: data.rank, " + labels + "}}]",
			answers: []string{"{resource: {data: {rank: 10}}}, {resource: {data: {rank: 9}}}, {resource: {data: {rank: 1, low: true}}}"},
			want:    incoming + ", to: {rank: 9, low: true}",
		},
		"Random": {
			reason: "The real function takes toFieldPaths in any order.", spec: "environmentConfigs: [" + ref + ", {ref: {name: c}, toFieldPath: to}]",
			answers: []string{"{resource: {data: {to: {x: 1}}}}", "{resource: {data: {x: 2}}}"}, want: incoming + ", to: {x: 2}", result: "any of them may win",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var answers strings.Builder
			for i, items := range tc.answers {
				fmt.Fprintf(&answers, "environment-config-%d: {items: [%s]}, ", i, items)
			}
			rsp := runText(t, "function-environment-configs", "input: {spec: {%s}}, requiredResources: {%s}, context: {%s: {%s}}, observed: {composite: {resource: {spec: {stage: prod}}}}", tc.spec, answers.String(), program.EnvironmentKey, incoming)
			if diff := cmp.Diff(parse(t, tc.want), rsp.GetContext().AsMap()[program.EnvironmentKey]); diff != "" {
				t.Errorf("%s\nenvironment: -want, +got:\n%s", tc.reason, diff)
			}
			checkResult(t, rsp, tc.result)
		})
	}
}

func TestAutoReady(t *testing.T) {
	const yes, no = fnv1.Ready_READY_TRUE, fnv1.Ready_READY_UNSPECIFIED
	conditions := func(types ...string) string {
		return `conditions: [{status: "True", type: ` + strings.Join(types, `}, {status: "True", type: `) + "}]"
	}
	cases := map[string]struct {
		reason, apiVersion, kind, spec, status string
		flag, want                             fnv1.Ready
	}{
		"Condition":      {"Any kind is ready by its condition.", "example.org/v1", "Bucket", "", conditions("Ready"), no, yes},
		"Flagged":        {"An earlier flag stays.", "v1", "ConfigMap", "", "", fnv1.Ready_READY_FALSE, fnv1.Ready_READY_FALSE},
		"Exists":         {"A ConfigMap only has to exist.", "v1", "ConfigMap", "", "", no, yes},
		"Role":           {"A Role has no check.", "rbac.authorization.k8s.io/v1", "Role", "", "", no, no},
		"FallsThrough":   {"A failed check leaves the condition.", "v1", "Pod", "", "phase: Failed, " + conditions("Ready"), no, yes},
		"LoadBalancer":   {"It needs an ingress.", "v1", "Service", "type: LoadBalancer", "", no, no},
		"Deployment":     {"One replica is the default.", "apps/v1", "Deployment", "", "updatedReplicas: 1, availableReplicas: 1, " + conditions("Available"), no, yes},
		"ScaledToZero":   {"A count that is left out is not 0.", "apps/v1", "Deployment", "replicas: 0", conditions("Available"), no, no},
		"RollingOut":     {"The revisions differ.", "apps/v1", "StatefulSet", "", "readyReplicas: 1, currentReplicas: 1, currentRevision: a, updateRevision: b", no, no},
		"Job":            {"The first condition that tells decides.", "batch/v1", "Job", "", conditions("Complete", "Failed"), no, yes},
		"NeverScheduled": {"A CronJob has to have run.", "batch/v1", "CronJob", "", "active: [{name: a}]", no, no},
		"Suspended":      {"A suspended CronJob does not.", "batch/v1", "CronJob", "suspend: true", "", no, yes},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			rsp := runText(t, "function-auto-ready", "observed: {resources: {r: {resource: {apiVersion: %s, kind: %s, spec: {%s}, status: {%s}}}}}, desired: {resources: {r: {ready: %s}}}", tc.apiVersion, tc.kind, tc.spec, tc.status, tc.flag)
			if diff := cmp.Diff(tc.want, rsp.GetDesired().GetResources()["r"].GetReady()); diff != "" {
				t.Errorf("%s\nready: -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

// state has four desired resources. All but new exist, and all but slow are flagged ready.
const state = `
observed: {composite: {resource: {spec: {big: false}}}, resources: {
  a: {resource: {apiVersion: example.org/v1, kind: KindA, metadata: {name: an}}},
  b: {resource: {apiVersion: example.org/v1, kind: KindB, metadata: {name: bn}}},
  slow: {resource: {apiVersion: example.org/v1, kind: Slow, metadata: {name: s}}}}},
desired: {resources: {a: {ready: READY_TRUE}, b: {ready: READY_TRUE}, slow: {}, new: {ready: READY_TRUE}}}`

func TestDesiredResources(t *testing.T) {
	const all = "a b new slow"
	cases := map[string]struct{ reason, function, input, want, result string }{
		"Ready":       {"Nothing is held back.", "sequencer", "rules: [{sequence: [a, new]}]", all, ""},
		"AllEarlier":  {"Each earlier item counts, and what exists stays.", "sequencer", "rules: [{sequence: [slow, a, new]}]", "a b slow", `"slow" is not fully ready (0 of 1)`},
		"NoMatch":     {"An item that matches nothing is not ready.", "sequencer", "rules: [{sequence: [slo, ^n]}]", "a b slow", `"slo" does not exist yet`},
		"Condition":   {"A bare field will do as a condition.", "sequencer", "rules: [{sequence: [slow, new], condition: observed.composite.resource.spec.big}]", all, "Skipping sequence [slow new]"},
		"Usages":      {"Only adjacent items that exist are linked.", "sequencer", "enableDeletionSequencing: true, rules: [{sequence: [a, b, slow, new], deleteOnly: true}]", "a b b-a-usage new slow slow-b-usage", ""},
		"CreateOnly":  {"It makes no Usage.", "sequencer", "enableDeletionSequencing: true, rules: [{sequence: [a, b], createOnly: true}]", all, ""},
		"Crash":       {"The real function needs a desired XR to flag.", "sequencer", "resetCompositeReadiness: true, rules: [{sequence: [slow, new]}]", "a b slow", "crashes"},
		"BadItem":     {"It is fatal once it is used.", "sequencer", "rules: [{sequence: [a, (]}]", all, "rules[0]: sequence[1]: error parsing regexp"},
		"Removes":     {"What exists is removed too.", "cel-filter", "filters: [{name: a, expression: observed.composite.resource.spec.big == true}]", "b new slow", ""},
		"Anchored":    {"A name matches whole.", "cel-filter", "filters: [{name: slo, expression: 'false'}]", all, ""},
		"Alternation": {"The anchors bind to the outer alternatives only.", "cel-filter", "filters: [{name: sl|ew, expression: 'false'}]", "a b", ""},
		"BareField":   {"Its type is not known to be bool.", "cel-filter", "filters: [{name: a, expression: observed.composite.resource.spec.big}]", all, "filters[0].expression: its type is dyn"},
		"MissingKey":  {"It is fatal even if the name matches nothing.", "cel-filter", "filters: [{name: none, expression: observed.composite.resource.spec.size == 1}]", all, "no such key: size"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			rsp := runText(t, "function-"+tc.function, "input: {%s}, %s", tc.input, state)
			if diff := cmp.Diff(strings.Fields(tc.want), slices.Sorted(maps.Keys(rsp.GetDesired().GetResources())), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s\nresources: -want, +got:\n%s", tc.reason, diff)
			}
			checkResult(t, rsp, tc.result)
		})
	}
}

func TestUsage(t *testing.T) {
	rsp := runText(t, "function-sequencer", "input: {enableDeletionSequencing: true, rules: [{sequence: [a, b]}]}, %s", state)
	want := parse(t, `apiVersion: protection.crossplane.io/v1beta1, kind: ClusterUsage, metadata: {name: kindb-bn-kinda-an-348365-dependency},
spec: {reason: dependency, replayDeletion: false,
  by: {apiVersion: example.org/v1, kind: KindB, resourceRef: {name: bn}}, of: {apiVersion: example.org/v1, kind: KindA, resourceRef: {name: an}}}`)
	if diff := cmp.Diff(want, rsp.GetDesired().GetResources()["b-a-usage"].GetResource().AsMap()); diff != "" {
		t.Errorf("Usage: -want, +got:\n%s", diff)
	}
}

// checkResult wants a text in the last result, or no result if the text is empty.
func checkResult(t *testing.T, rsp *fnv1.RunFunctionResponse, want string) {
	t.Helper()
	if got := rsp.GetResults(); (len(got) == 0) != (want == "") || want != "" && !strings.Contains(got[len(got)-1].GetMessage(), want) {
		t.Errorf("results: want %q, got %v", want, got)
	}
}

// parse reads the inside of a YAML flow mapping.
func parse(t *testing.T, text string) (o object) {
	t.Helper()
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func runText(t *testing.T, function, format string, args ...any) *fnv1.RunFunctionResponse {
	t.Helper()
	return run(t, function, message(t, parse(t, fmt.Sprintf(format, args...)), &fnv1.RunFunctionRequest{}))
}

// message fills a message from a JSON value.
func message[M proto.Message](t *testing.T, v any, m M) M {
	t.Helper()
	text, err := json.Marshal(v)
	if err == nil {
		err = protojson.Unmarshal(text, m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func run(t *testing.T, function string, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	t.Helper()
	f, err := Find(function, "", req.GetInput().AsMap())
	if err != nil {
		t.Fatal(err)
	}
	return f.Run(t.Context(), req)
}

func fatalResult(rsp *fnv1.RunFunctionResponse) string {
	for _, r := range rsp.GetResults() {
		if r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL {
			return r.GetMessage()
		}
	}
	return ""
}
