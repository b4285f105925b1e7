package compose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/internal/casetest"
)

func TestTrace(t *testing.T) {
	cases := map[string]struct {
		reason, request, want string
	}{
		"Values": {
			reason: "Each write is traced with its source, its transforms and where a wildcard led.",
			request: `
xr: {spec: {size: 2, tags: {b: 2}}}
input: {patchSets: [{name: s, patches: [{fromFieldPath: spec.tags, toFieldPath: tags, policy: {toFieldPath: MergeObjects}}]}]}
resource:
  base: {l: [0, 0], tags: {a: 1}}
  patches:
  - {fromFieldPath: spec.size, toFieldPath: "l[*]", transforms: [{type: math, math: {multiply: 2}}, {type: string, string: {fmt: "%dGi"}}]}
  - {type: PatchSet, patchSetName: s}
  - {type: ToEnvironmentFieldPath, expression: xr.absent, default: d, toFieldPath: a}`,
			want: `
resources[0].patches[0] for r: [spec.size] is 2, math Multiply gives 4, string Format gives "4Gi", resource l[0] is "4Gi", resource l[1] is "4Gi"
patchSets[0].patches[0] via resources[0].patches[1] for r: [spec.tags] is {"b":2}, resource tags is {"a":1,"b":2}
resources[0].patches[2] for r: [xr.absent] is "d" by default, environment a is "d"
r is composed by resources[0], not ready as it does not exist yet`,
		},
		"Skips": {
			reason: "A patch that writes no value of its own says why.",
			request: `
observed: {r: {a: live}}
input: {patchSets: [{name: s}]}
resource:
  readinessChecks: [{type: MatchString, fieldPath: a, matchString: up}]
  patches:
  - {fromFieldPath: absent}
  - {fromFieldPath: a, policy: {fromFieldPath: Required}}
  - {type: PatchSet, patchSetName: s, condition: "false"}`,
			want: `
resources[0].patches[0] for r: [absent], skipped as absent is not set
resources[0].patches[1] for r: [a], resource a is "live", skipped as a is not set
resources[0].patches[2] for r: [], skipped as its condition is false
r is composed by resources[0], not ready as readinessChecks[0] (MatchString) does not pass: a is not "up"`,
		},
		"Outcomes": {
			reason: "Each resource has its outcome once, though a met dependency makes the run repeat.",
			request: `
observed: {once: {status: {conditions: [{type: Ready, status: "True"}]}}, orphan: {metadata: {annotations: {pt.fn.crossplane.io/keep: "true"}}}}
input:
  resources:
  - {name: new, base: &thing {kind: Thing}, dependsOn: [once]}
  - {name: waits, base: *thing, dependsOn: [new]}
  - {name: out, base: *thing, condition: "false"}
  - {name: out}
  - {name: once, base: *thing, lifecycle: {update: Skip}}`,
			want: `
new is composed by resources[0], not ready as it does not exist yet
waits is held back by resources[1] as it waits for new to be ready
out is left out by resources[2] as its condition is false
out is untouched by resources[3] as no earlier step or entry has made it yet
once is kept by resources[4] as it exists, and its update policy is Skip
orphan is kept as nothing but a person deletes it`,
		},
		"Secrets": {
			reason: "Tools are told what not to show, and the patch that fails comes last.",
			request: `
observed: {r: {apiVersion: v1, kind: Secret}}
resource: {patches: [{value: 1, toFieldPath: a}, {type: ToCompositeFieldPath, value: 1, toFieldPath: status.a}, {type: ToCompositeFieldPath, fromFieldPath: kind.below}]}`,
			want: `
resources[0].patches[0] for r: [] is 1, resource a is 1, sensitive
resources[0].patches[1] for r: [] is 1, XR status.a is 1
resources[0].patches[2] for r: [kind.below], failed, sensitive`,
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			trace := &Trace{}
			answer(t, casetest.Parse[casetest.Case](tc.request).Message(), Options{Trace: trace})
			answer(t, casetest.NewScenario(1).Message(), Options{}) // It would reuse the memory, if the trace had let that go.
			if diff := cmp.Diff(tc.want, retell(trace)); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func retell(trace *Trace) string {
	var b strings.Builder
	say := func(relevant bool, format string, args ...any) {
		if relevant {
			fmt.Fprintf(&b, format, args...)
		}
	}
	for _, p := range trace.Patches {
		say(true, "\n%s", p.Place)
		say(p.Via != "", " via %s", p.Via)
		say(true, " for %s: %v", p.Resource, p.Sources)
		say(p.Input.Exists(), " is %s", p.Input)
		say(p.Defaulted, " by default")
		for _, t := range p.Transforms {
			say(true, ", %s gives %s", t.Type, t.Result)
		}
		for _, w := range p.Writes {
			say(true, ", %s %s is %s", p.To, w.Path, w.Result)
		}
		say(p.Skipped != "", ", skipped as %s", p.Skipped)
		say(p.Failed != "", ", failed")
		say(p.Sensitive, ", sensitive")
	}
	for _, r := range trace.Resources {
		say(true, "\n%s is %s", r.Name, r.Outcome)
		say(r.Place != "", " by %s", r.Place)
		say(r.Reason != "", " as %s", r.Reason)
		say(r.NotReady != "", ", not ready as %s", r.NotReady)
	}
	return b.String()
}
