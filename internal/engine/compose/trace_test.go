package compose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/internal/testing/casetest"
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
resources[0].patches[0] for r is 2, math Multiply gives 4, string Format gives "4Gi", resource l[0] is "4Gi", resource l[1] is "4Gi"
patchSets[0].patches[0] via resources[0].patches[1] for r is {"b":2}, resource tags is {"b":2} in {"a":1,"b":2}
resources[0].patches[2] for r is "d" by default, environment a is "d"
r is composed by resources[0] {NotReady it does not exist yet}`,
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
resources[0].patches[0] for r, skipped {NoSource absent is not set}
resources[0].patches[1] for r, resource a is "live", skipped {Unknown a is not set}
resources[0].patches[2] for r, skipped {ConditionFalse its condition is false}
r is composed by resources[0] {NotReady readinessChecks[0] (MatchString) does not pass: a is not "up"}
results [Unknown]`,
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
new is composed by resources[0] {NotReady it does not exist yet}
waits is held back by resources[1] {Unknown it waits for new to be ready}
out is left out by resources[2] {ConditionFalse its condition is false}
out is untouched by resources[3] {NoResource no earlier step or entry has composed it yet}
once is kept by resources[4] {UpdateSkip it exists, and its update policy is Skip}
orphan is kept {Lifecycle it is protected by lifecycle.delete: Skip}
results [HeldBack]`,
		},
		"Failure": {
			reason:  "A failure has its place, down to the part of an expression.",
			request: `resource: {condition: "size(xr.kind) / 0 == 1"}`,
			want: `
failed at resources[0].condition {14 15}, in a patch: false`,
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

func TestTracingAMergeForEachItemCostsLittle(t *testing.T) {
	req := casetest.Parse[casetest.Case](`
resource:
  forEach: {in: lists.range(1000)}
  patches: [{type: ToCompositeFieldPath, expression: "{'ids': {each.key: {'a': 1, 'b': 2}}}", toFieldPath: status, policy: {toFieldPath: ForceMergeObjects}}]`).Message()
	if fatal := fatalOf(answer(t, req, Options{Trace: &Trace{}})); fatal != "" {
		t.Error(fatal)
	}
}

func retell(trace *Trace) string {
	var b strings.Builder
	say := func(relevant bool, format string, args ...any) {
		if relevant {
			fmt.Fprintf(&b, format, args...)
		}
	}
	for p := range trace.Patches() {
		say(true, "\n%s", p.Patch.Place)
		say(p.Via != "", " via %s", p.Via)
		say(true, " for %s", p.Section.Resource)
		say(p.Input.Exists(), " is %s", p.Input)
		say(p.Defaulted, " by default")
		for i, v := range p.Transformed {
			say(true, ", %s gives %s", p.Patch.Transforms[i].Type, v)
		}
		for _, w := range p.Writes {
			say(true, ", %s %s is %s", p.Patch.To, w.Path, w.Stands)
			say(w.Result.Exists(), " in %s", w.Result)
		}
		say(p.WasSkipped(), ", skipped %v", p.Skipped)
	}
	for _, s := range trace.Sections {
		say(s.Outcome != "", "\n%s is %s", s.Resource, s.Outcome)
		say(s.Outcome != "" && s.Place != "", " by %s", s.Place)
		say(s.Reason.Code != "", " %v", s.Reason)
		say(s.NotReady.Code != "", " %v", s.NotReady)
	}
	say(len(trace.Results) > 0, "\nresults %v", trace.Results)
	if f := trace.Failure; f != nil {
		say(true, "\nfailed at %s %v, in a patch: %t", f.Place, f.Span, f.Patch != nil)
	}
	return b.String()
}
