package casetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// A Scenario is a random case that makes no claims, with what is known of it by construction.
type Scenario struct {
	Case
	// Wanted has each resource that an entry stands for, and whether anything but a clean no is said of it.
	Wanted map[string]bool
	// Protected has the resources that a clean no does not drop.
	Protected map[string]bool
}

type condition struct {
	text    string
	isFalse bool
}

var conditions = []condition{
	{}, {}, {}, {},
	{"xr.spec.enabled", false},
	{"xr.spec.disabled", true},
	{"xr.spec.typo", false},
	{"!xr.spec.typo", false},
	{"xr.spec.?typo", false},
	{"has(xr.spec.typo)", true},
	{"xr.spec.typo && xr.spec.disabled", true},
	{"xr.spec.typo && xr.spec.enabled", false},
	{"xr.spec.typo || xr.spec.disabled", false},
	{"xr.spec.zones[9] == 'a'", false},
	{"xr.spec.zones.exists(z, z == xr.spec.typo) || xr.spec.typo", false},
	{"resources.e0.status.id != ''", false},
	{"required.absent.size() > 0", false},
	{"observed.composite.resource.spec.size < 0.5", true},
}

// The parts that entries are made of. Only environment.id feeds on what a response has caused, and it does not grow.
var (
	patches = Parse[[]Object](`
- {fromFieldPath: spec.size}
- {fromFieldPath: spec.note, default: none, toFieldPath: spec.note}
- {fromFieldPath: spec.note, policy: {fromFieldPath: Required}}
- {fromFieldPath: spec.size, toFieldPath: spec.first, policy: {update: Skip}}
- {fromFieldPath: spec.tags, policy: {toFieldPath: MergeObjects}}
- {fromFieldPath: spec.absent, toFieldPath: spec.tags, policy: {fromFieldPath: Required, toFieldPath: ForceMergeObjects}}
- {fromFieldPath: spec.zones, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}
- {fromFieldPath: "spec.tags[*]", toFieldPath: spec.values}
- {fromFieldPath: spec.size, toFieldPath: "spec.rows[*].size"}
- {fromFieldPath: spec.size, toFieldPath: "spec.env[?(@.name=='SIZE')].value", transforms: [{type: string, string: {fmt: "%dGi"}}]}
- {fromFieldPath: spec.tags, toFieldPath: spec.hash, transforms: [{type: string, string: {type: Convert, convert: ToSha1}}]}
- {fromFieldPath: spec.tags, toFieldPath: spec.text, transforms: [{type: string, string: {fmt: "%v"}}]}
- {fromFieldPath: spec.size, toFieldPath: spec.class, transforms: [{type: map, map: {"1": {a: [1]}, "2": {b: 2}, "3": {}}}]}
- {value: {a: {b: 1}}, toFieldPath: spec.fixed}
- {fromFieldPath: metadata.uid, toFieldPath: spec.fixed.a.uid}
- {expression: "xr.spec.tags.map(k, {k: xr.spec.tags[k]})", toFieldPath: spec.pairs}
- {expression: "resources.map(name, name)", toFieldPath: spec.peers}
- {expression: "items.e0.map(i, i.status.id)", toFieldPath: spec.ids}
- {expression: resources.e1.status.id, toFieldPath: spec.peer, policy: {fromFieldPath: Required}}
- {expression: self.status.id, toFieldPath: spec.own, policy: {fromFieldPath: Required}}
- {value: 1, toFieldPath: spec.perhaps, condition: xr.spec.typo}
- {type: CombineFromComposite, toFieldPath: spec.both, combine: {strategy: string, string: {fmt: "%s-%d"}, variables: [{fromFieldPath: spec.note}, {fromFieldPath: spec.size}]}}
- {type: ToCompositeFieldPath, fromFieldPath: status.id}
- {type: ToCompositeFieldPath, expression: "[self.status.id]", toFieldPath: status.ids, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}
- {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: metadata.labels.id}
- {type: ToEnvironmentFieldPath, fromFieldPath: status.id, toFieldPath: id}
- {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: spec.id}
- {type: ToContextFieldPath, fromFieldPath: status.id, toFieldPath: ours.id}
- {type: PatchSet, patchSetName: set}
- {type: PatchSet, patchSetName: set, condition: xr.spec.typo}`)
	extras = Parse[[]Object](`
- {}
- {}
- {readinessChecks: [{type: Auto}]}
- {readinessChecks: [{type: NonEmpty, fieldPath: status.id}, {type: Expression, expression: "self.status.id != ''"}]}
- {readinessChecks: [{type: MatchTrue, fieldPath: status.id}]}
- {connectionDetails: [{name: id, fromFieldPath: status.id}, {name: fixed, value: v}]}`)
	bases = Parse[[]Object](`
- {apiVersion: example.org/v1, kind: Thing}
- {apiVersion: example.org/v1, kind: Thing, spec: {tags: {own: a}, zones: [z], rows: [{size: 0}, {}]}}
- {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}`)
	// mistakes are fatal at run time or reject the input.
	mistakes = Parse[[]Object](`
- {expression: "1 / (xr.spec.size - xr.spec.size)", toFieldPath: spec.never}
- {fromFieldPath: spec.size.below}
- {fromFieldPath: spec.size, transforms: [{type: map, map: {p: 1, q: 2, r: 3}}]}
- {fromFieldpath: spec.size, tipe: a, Policy: {}}`)
	surroundings = Parse[Case](`
xr: {metadata: {namespace: team, uid: xr-uid}, spec: {enabled: true, disabled: false, tags: {p: "1", q: "2", r: "3"}}}
input: {patchSets: [{name: set, patches: [{fromFieldPath: spec.tags, toFieldPath: metadata.labels}, {value: b, toFieldPath: metadata.labels.a}]}]}
environment: {theirs: {a: [1, null]}}
desired: {theirs: {kind: Other, spec: {a: [1, {b: null}], c: ""}}}
request:
  meta: {tag: a-tag}
  context: {theirs: {a: {b: []}}}
  desired:
    composite: {resource: {status: {theirs: {a: 1}}}, connectionDetails: {theirs: dg==}}
    resources: {theirs: {ready: READY_FALSE, connectionDetails: {k: dg==}}}`)
)

var zones = []string{"a", "b", "c"}

type generator struct {
	*rand.Rand
	Scenario
	zones []string
	// isOff says that the input's condition is false.
	isOff bool
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// NewScenario returns the scenario of a seed. It has a resource, a context key and a status field named theirs, which
// its input never names.
func NewScenario(seed uint64) Scenario {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), Scenario: Scenario{surroundings, map[string]bool{}, map[string]bool{}}}
	g.Name, g.Observed = fmt.Sprint("seed ", seed), map[string]Object{}
	g.zones = slices.DeleteFunc(slices.Clone(zones), func(string) bool { return g.oneIn(3) })
	spec := Object{"size": 1 + g.IntN(3), "zones": g.zones}
	if g.oneIn(2) {
		spec["note"] = "a note"
	}
	if g.oneIn(2) {
		spec["crossplane"] = Object{}
	}
	g.XR = Overlay(g.XR, Object{"spec": spec})

	input := Object{"originLabels": g.oneIn(3), "crds": pick(g, "", "", "Create", "Skip")}
	if g.isOff = g.oneIn(20); g.isOff {
		input["condition"] = "xr.spec.disabled"
	}
	// An entry depends only on those of a lower rank, so there is no cycle, whatever their order.
	ranks := g.Perm(1 + g.IntN(5))
	var entries []any
	for i, rank := range ranks {
		entry := g.entry(fmt.Sprint("e", i))
		if other := g.IntN(len(ranks)); ranks[other] < rank {
			entry["dependsOn"] = []any{fmt.Sprint("e", other)}
		}
		if entries = append(entries, entry); g.oneIn(5) {
			entries = append(entries, Object{"name": fmt.Sprint("s", i), "select": Object{"kind": "Thing"}, "condition": pick(g, conditions...).text, "patches": g.patches()})
		}
	}
	input["resources"] = entries
	g.Input = Overlay(g.Input, input)
	return g.Scenario
}

func (g *generator) entry(name string) Object {
	base, cond, onDelete := pick(g, bases...), pick(g, conditions...), pick(g, "", "", "Skip", "Delete")
	entry := Overlay(pick(g, extras...), Object{
		"name": name, "base": base, "condition": cond.text, "patches": g.patches(),
		"lifecycle": Object{"update": pick(g, "", "", "", "Skip"), "delete": onDelete},
	})
	note := func(resource string, wanted bool, annotations Object) {
		marked := g.oneIn(6)
		g.Wanted[resource] = wanted && !g.isOff
		g.Protected[resource] = marked || onDelete == "Skip" || onDelete == "" && base["kind"] != "Thing"
		if marked {
			annotations["pt.fn.crossplane.io/keep"] = "true"
		}
		if !g.oneIn(3) {
			g.Observed[resource] = Overlay(base, Object{
				"metadata": Object{"uid": "uid-" + resource, "annotations": annotations},
				"status":   Object{"id": "id-" + resource, "conditions": []any{Object{"type": "Ready", "status": pick(g, "True", "True", "False")}}},
			})
		}
	}
	if !g.oneIn(3) {
		note(name, !cond.isFalse, Object{})
		return entry
	}
	in := pick(g, "xr.spec.zones", "xr.spec.zones", "xr.spec.typo", "xr.spec.?typo", "xr.spec.zones.map(z, xr.spec.typo) + xr.spec.typo")
	entry["forEach"] = Object{"in": in}
	for _, zone := range zones {
		note(name+"-"+zone, in != "xr.spec.zones" || slices.Contains(g.zones, zone) && !cond.isFalse, Object{"pt.fn.crossplane.io/for-each": name})
	}
	return entry
}

func (g *generator) patches() []any {
	list := make([]any, g.IntN(6))
	for i := range list {
		if list[i] = pick(g, patches...); g.oneIn(100) {
			list[i] = pick(g, mistakes...)
		}
	}
	return list
}
