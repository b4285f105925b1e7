//go:build !race

// Many of these spend a request's whole budget, which takes the race detector minutes.

package compose

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/testing/casetest"
)

// listOf returns n values, made of a YAML template in which # stands for their index.
func listOf(n int, template string) []any {
	parsed := casetest.Parse[any](strings.ReplaceAll(template, "#", "INDEX"))
	list := make([]any, n)
	for i := range list {
		list[i] = fill(parsed, fmt.Sprint(i))
	}
	return list
}

func fill(v any, index string) any {
	switch v := v.(type) {
	case string:
		return strings.ReplaceAll(v, "INDEX", index)
	case []any:
		out := make([]any, len(v))
		for i := range v {
			out[i] = fill(v[i], index)
		}
		return out
	case object:
		out := object{}
		for key := range v {
			out[key] = fill(v[key], index)
		}
		return out
	}
	return v
}

// namedOf is listOf for resources, each under a prefix and its index.
func namedOf(n int, prefix, template string) map[string]object {
	named := map[string]object{}
	for i, v := range listOf(n, template) {
		named[fmt.Sprint(prefix, i)] = v.(object)
	}
	return named
}

func nested(levels int) (v any) {
	for range levels {
		v = object{"a": v}
	}
	return v
}

// chain returns n variables, in each of which # stands for the index of the next, and a last one.
func chain(n int, each, last any) object {
	vars := object{fmt.Sprint("v", n): last}
	for i := range n {
		vars[fmt.Sprint("v", i)] = fill(casetest.Parse[any](strings.ReplaceAll(fmt.Sprintf("%q", each), "#", "INDEX")), fmt.Sprint(i+1))
	}
	return vars
}

var thousand = object{"in": "lists.range(1000)"}

// millions is a case that runs a patch many millions of times, through a patch set in a loop.
func millions(patch string, xr object) casetest.Case {
	return casetest.Case{
		XR:       xr,
		Input:    object{"patchSets": []any{object{"name": "s", "patches": listOf(300, patch)}}},
		Resource: object{"forEach": thousand, "patches": listOf(300, `{type: PatchSet, patchSetName: s}`)},
		Fatal:    []string{"limit", "patchSets[0].patches[", "via resources[0].patches["},
	}
}

const wide = `"%999999[1]s%999999[1]s%999999[1]s"`

// extremes are requests at and past the limits. Each is built only when it is needed, because some are large.
var extremes = map[string]func() casetest.Case{
	"Honest/ThousandItemsOfTwentyPatches": func() casetest.Case {
		patches := append(listOf(10, `{fromFieldPath: spec.tags, toFieldPath: "spec.forProvider.t#", policy: {toFieldPath: MergeObjects}}`),
			listOf(10, `{expression: "cidrSubnet('10.0.0.0/8', 16, each.index)", toFieldPath: "spec.forProvider.c#", condition: "has(xr.spec.tags)"}`)...)
		return casetest.Case{
			XR:       object{"spec": object{"tags": object{"team": "a", "stage": "prod"}}},
			Observed: namedOf(1000, "r-", `{status: {note: `+strings.Repeat("n", 5000)+`, conditions: [{type: Ready, status: "True"}]}}`),
			Input:    object{"originLabels": true},
			Resource: object{"forEach": thousand, "patches": patches},
			Want:     object{"resources.r-999.spec.forProvider.c9": "10.3.231.0/24", "ready.r-999": true},
		}
	},
	"Honest/ThousandKeptItems": func() casetest.Case {
		return casetest.Case{
			Observed: namedOf(1000, "r-", `{spec: {a: live}, status: {note: `+strings.Repeat("n", 10000)+`}}`),
			Resource: object{"forEach": thousand, "lifecycle": object{"update": "Skip", "delete": "Skip"}},
			Want:     object{"resources.r-999.spec.a": "live"},
		}
	},
	"Honest/TwoMegabytesOfDesiredState": func() casetest.Case {
		return casetest.Case{
			Desired: namedOf(2000, "d", `{spec: {text: `+strings.Repeat("n", 1000)+`}}`),
			Input:   object{"resources": listOf(10, `{name: "s#", select: {kind: Thing, nameRegexp: ^d}, patches: [{value: "#", toFieldPath: "spec.v#"}]}`)},
			Want:    object{"resources.d1999.spec.v9": "9"},
		}
	},
	"Honest/AChainOfFiveThousandEntries": func() casetest.Case {
		entries := listOf(5000, `{name: "e#", base: {kind: Thing}, patches: [{fromFieldPath: kind, toFieldPath: spec.a}]}`)
		for i := range len(entries) - 1 {
			entries[i].(object)["dependsOn"] = []any{fmt.Sprint("e", i+1)}
		}
		return casetest.Case{Input: object{"resources": entries}, Want: object{"resources.e4999.spec.a": "XR"}, Normal: []string{"waits for e1 "}, Warning: []string{"4949 more"}}
	},
	"Honest/AsDeepAsAValueMayBe": func() casetest.Case {
		return casetest.Case{XR: object{"deep": nested(255)}, Resource: object{"patches": listOf(1, `{fromFieldPath: deep}`)}, Want: object{"resources.r.deep": nested(255)}}
	},

	"Honest/ThousandTemplatedItems": func() casetest.Case {
		return casetest.Case{
			Observed: namedOf(1000, "s", `{status: {id: "#"}}`),
			Input: object{"vars": object{"tags": "${{'team': xr.kind}}"}, "status": object{"ids": "${items.r.map(i, i.status.id)}"}, "resources": []any{object{
				"name": "r", "forEach": thousand, "resourceName": "s${each.key}", "vars": object{"cidr": "${cidrSubnet('10.0.0.0/8', 16, each.index)}"},
				"template": object{"kind": "Thing", "rules": listOf(10, `{port: "#", cidr: "${vars.cidr}", tags: "${vars.tags}"}`)},
			}}},
			Want: object{"resources.s999.rules[9].cidr": "10.3.231.0/24", "xr.status.ids[999]": "999"},
		}
	},
	"Honest/UnknownVariablesThatEachReadTheNextTwice": func() casetest.Case {
		return casetest.Case{Input: object{"vars": chain(1000, "${vars.v#}${vars.v# + 'a'}", "${xr.absent}")}, Resource: object{"condition": "vars.v0 == ''"}, Want: object{"xrReady": false}, Warning: []string{"xr.absent"}}
	},

	"Limit/VariablesThatDouble": func() casetest.Case {
		return casetest.Case{Input: object{"vars": chain(100, "${vars.v#}${vars.v#}", "a")}, Resource: object{"condition": "vars.v0 == ''"}, Fatal: []string{"limit", "vars.v"}}
	},
	"Limit/VariablesThatNest": func() casetest.Case {
		return casetest.Case{Input: object{"vars": chain(1000, []any{"${vars.v#}"}, "a"), "status": object{"a": "${vars.v0}"}}, Fatal: []string{"limit", "256"}}
	},
	"Limit/ConstantPartsOfATemplate": func() casetest.Case {
		template := object{"kind": "Thing", "a": "${each.key}", "script": strings.Repeat("n", 100_000)}
		return casetest.Case{Input: object{"resources": []any{object{"name": "r", "forEach": thousand, "template": template}}}, Fatal: []string{"limit", "--max-response-size"}}
	},
	"Limit/Depth": func() casetest.Case {
		return casetest.Case{XR: object{"deep": nested(256)}, Resource: object{"patches": listOf(1, `{fromFieldPath: deep}`)}, Fatal: []string{"limit", "256", "resources[0].patches[0]"}}
	},
	"Limit/DepthOfABase": func() casetest.Case {
		return casetest.Case{Resource: object{"base": object{"deep": nested(256)}}, Fatal: []string{"limit", "256", "resources[0].base"}}
	},
	"Limit/Items": func() casetest.Case {
		return casetest.Case{Resource: object{"forEach": object{"in": "lists.range(1001)"}}, Fatal: []string{"limit", "1000", "resources[0].forEach.in"}}
	},
	"Limit/Key": func() casetest.Case {
		return casetest.Case{XR: object{"l": []any{strings.Repeat("k", 1025)}}, Resource: object{"forEach": object{"in": "xr.l"}}, Fatal: []string{"limit", "1024", "resources[0].forEach"}}
	},
	"Limit/Response": func() casetest.Case {
		return casetest.Case{Resource: object{"forEach": thousand, "base": object{"text": strings.Repeat("n", 1<<20)}}, Fatal: []string{"limit", "--max-response-size", `"r-0"`}}
	},
	"Limit/ResponseOfEarlierSteps": func() casetest.Case {
		return casetest.Case{Desired: namedOf(5, "d", `{text: `+strings.Repeat("n", 1<<20)+`}`), Resource: object{}, Fatal: []string{"limit", "--max-response-size", `"d0"`}}
	},
	"Limit/GrowingText": func() casetest.Case {
		return casetest.Case{Value: "a", Transforms: listOf(12, `{type: string, string: {type: Replace, replace: {search: a, replace: aaaaaaaaaaaaaaaa}}}`), Fatal: []string{"limit", "--max-response-size", "transforms[5]"}}
	},
	"Limit/DoublingEnvironment": func() casetest.Case {
		return casetest.Case{Input: object{"environment": object{"patches": listOf(48, `{expression: environment, toFieldPath: "k#"}`)}}, Fatal: []string{"limit", "--max-response-size", "environment.patches["}}
	},
	"Limit/LargeValuesInManyResources": func() casetest.Case {
		return casetest.Case{Resource: object{"forEach": thousand, "patches": listOf(1, `{fromFieldPath: kind, toFieldPath: a, transforms: [{type: string, string: {fmt: `+wide+`}}]}`)}, Fatal: []string{"limit", "resources[0].patches[0]"}}
	},
	"Limit/LargeDetails": func() casetest.Case {
		return casetest.Case{Observed: namedOf(1, "r", `{}`), Resource: object{"name": "r0", "connectionDetails": listOf(1000, `{name: "k#", value: a, transforms: [{type: string, string: {fmt: `+wide+`}}]}`)}, Fatal: []string{"limit", "connectionDetails["}}
	},
	"Limit/LargeMessages": func() casetest.Case {
		return casetest.Case{XR: object{"text": strings.Repeat("n", 3<<20)}, Input: object{"statusConditions": listOf(100, `{type: "T#", expression: "true", messageExpression: xr.text}`)}, Resource: object{}, Fatal: []string{"limit", "--max-response-size", "statusConditions[1]"}}
	},
	"Limit/LargeSelectors": func() casetest.Case {
		return casetest.Case{XR: object{"text": strings.Repeat("n", 3<<20)}, Input: object{"requiredResources": listOf(100, `{name: "q#", apiVersion: v1, kind: K, nameExpression: xr.text}`)}, Resource: object{}, Fatal: []string{"limit", "--max-response-size", "requiredResources[1]"}}
	},
	"Limit/HugeName": func() casetest.Case {
		return casetest.Case{Resource: object{"name": strings.Repeat("n", 2<<20), "forEach": thousand, "condition": "false"}, Fatal: []string{"limit", "resources[0]"}, Unsaid: []string{strings.Repeat("n", 300)}}
	},
	"Limit/Loops": func() casetest.Case {
		return casetest.Case{Input: object{"resources": listOf(200, `{name: "e#", base: {kind: Thing}, forEach: {in: "lists.range(1000)"}}`)}, Fatal: []string{"limit", "100000", "resources[100]"}}
	},
	"Limit/LoopsWithOneName": func() casetest.Case {
		return casetest.Case{Input: object{"resources": listOf(2000, `{name: e, base: {kind: Thing}, forEach: {in: "['#']"}}`)}, Want: object{"resources.e-1999.kind": "Thing"}}
	},
	"Limit/UnknownLoops": func() casetest.Case {
		return casetest.Case{Observed: namedOf(5000, "o", `{}`), Input: object{"resources": listOf(5000, `{name: "e#", base: {kind: Thing}, forEach: {in: xr.absent}}`)}, Fatal: []string{"limit", "resources["}}
	},
	"Limit/Selects": func() casetest.Case {
		return casetest.Case{Desired: namedOf(5000, "d", `{}`), Input: object{"resources": listOf(5000, `{name: "s#", select: {}}`)}, Fatal: []string{"limit", "resources["}}
	},
	"Limit/SelectsOverManyConditions": func() casetest.Case {
		return casetest.Case{
			Observed: map[string]object{"d": {"status": object{"conditions": listOf(50000, `{type: T}`)}}}, Desired: map[string]object{"d": {}},
			Input: object{"resources": listOf(20000, `{name: "s#", select: {}}`)}, Fatal: []string{"limit", "resources["},
		}
	},
	"Limit/OrphansOfManyLoops": func() casetest.Case {
		return casetest.Case{
			Observed: namedOf(10000, "o", `{metadata: {annotations: {pt.fn.crossplane.io/for-each: e}}}`),
			Input:    object{"condition": "false", "resources": listOf(10000, `{name: e, base: {kind: Thing}, forEach: {in: "[]"}}`)}, Fatal: []string{"limit", "lifecycle"},
		}
	},
	"Limit/SuggestionsForDependencies": func() casetest.Case {
		long := strings.Repeat("n", 120)
		return casetest.Case{Input: object{"resources": listOf(5000, `{name: "`+long+`#", base: {kind: Thing}, dependsOn: ["#`+long+`-"]}`)}, Fatal: []string{"limit", "dependsOn"}}
	},
	"Limit/ChainedRequirements": func() casetest.Case {
		return casetest.Case{Input: object{"requiredResources": listOf(20000, `{name: "q#", apiVersion: v1, kind: K, nameExpression: required.absent}`)}, Resource: object{}, Want: object{"requirements": object{}}}
	},
	"Limit/Patches": func() casetest.Case { return millions(`{fromFieldPath: kind, toFieldPath: a}`, nil) },
	"Limit/Missing": func() casetest.Case { return millions(`{expression: xr.absent, toFieldPath: a}`, nil) },
	"Limit/LongPath": func() casetest.Case {
		return millions(`{fromFieldPath: `+strings.Repeat("a.", 240)+`b}`, nested(241).(object))
	},
	"Limit/Warnings": func() casetest.Case {
		return millions(`{type: ToCompositeFieldPath, expression: "xr.?absent", toFieldPath: status.a, policy: {fromFieldPath: Required}}`, nil)
	},
	"Limit/WritesOutsideTheStatus": func() casetest.Case {
		return millions(`{type: ToCompositeFieldPath, value: 1, toFieldPath: spec.a}`, object{"status": object{"conditions": listOf(100, `{type: T}`)}})
	},
	"Limit/Wildcards": func() casetest.Case {
		return millions(`{fromFieldPath: "l[?(@.k==1)].k"}`, object{"l": listOf(10000, `{k: 0}`)})
	},
	"Limit/Appends": func() casetest.Case {
		return millions(`{fromFieldPath: l, policy: {toFieldPath: AppendArray}}`, object{"l": listOf(1000, `"#"`)})
	},
	"Limit/Cost": func() casetest.Case {
		return casetest.Case{Resource: object{"forEach": thousand, "condition": "lists.range(300).all(a, lists.range(300).all(b, a + b >= 0))"}, Fatal: []string{"limit", "resources[0].condition"}}
	},

	"Compile/Expressions": func() casetest.Case {
		return casetest.Case{Resource: object{"patches": listOf(20000, `{expression: "xr.a# + xr.b.map(c, c + 1)[0]", toFieldPath: a}`)}, Fatal: []string{"limit", "compiling", "resources[0].patches["}}
	},
	"Compile/Paths": func() casetest.Case {
		return casetest.Case{Resource: object{"patches": listOf(1500, `{fromFieldPath: "`+strings.Repeat("a.", 4000)+`b#"}`)}, Fatal: []string{"limit", "compiling"}}
	},
	"Compile/Regexps": func() casetest.Case {
		return casetest.Case{Input: object{"resources": listOf(2000, `{name: s, select: {nameRegexp: '(?i)[B-\x{1e942}]#'}}`)}, Fatal: []string{"limit", "compiling", "nameRegexp"}}
	},
	"Compile/RegexpsInExpressions": func() casetest.Case {
		return casetest.Case{Resource: object{"patches": listOf(2000, `{expression: 'xr.kind.matches(r"(?i)[B-\x{1e942}]#")', toFieldPath: a}`)}, Fatal: []string{"limit", "compiling", "expression"}}
	},
	"Compile/Cycles": func() casetest.Case {
		entries := listOf(20000, `{name: "e#"}`)
		for i := range entries {
			entries[i].(object)["dependsOn"] = []any{fmt.Sprint("e", i+1), "e0"}
		}
		return casetest.Case{Input: object{"resources": entries}, Fatal: []string{"1000 problems", "and 900 more", "cycle"}}
	},
	"Compile/Suggestions": func() casetest.Case {
		long := strings.Repeat("n", 120)
		return casetest.Case{
			Input:    object{"patchSets": listOf(2000, `{name: "`+long+`#"}`)},
			Resource: object{"patches": listOf(1000, `{type: PatchSet, patchSetName: "#`+long+`-"}`)}, Fatal: []string{"limit", "compiling"},
		}
	},
}

func TestExtremes(t *testing.T) {
	for name, build := range extremes {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && !strings.HasPrefix(name, "Honest/") {
				t.Skip("It may take a second.")
			}
			c := build()
			if err := c.Check(answer(t, c.Message(), Options{})); err != nil {
				t.Error(err)
			}
		})
	}
}

// BenchmarkExtremes shows how long the worst requests take, and how much they allocate. Each compiles its input.
func BenchmarkExtremes(b *testing.B) {
	for name, build := range extremes {
		b.Run(name, func(b *testing.B) {
			request := casetest.Encode(build().Message())
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Run(b.Context(), request, nil, Options{Programs: program.NewCache(0).Get}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestTheResponseLimitIsExact(t *testing.T) {
	req := casetest.Case{Resource: object{"base": object{"text": strings.Repeat("n", 1000)}}}.Message()
	reply, err := Run(t.Context(), casetest.Encode(req), nil, Options{})
	want := &fnv1.RunFunctionResponse{}
	if err != nil || proto.Unmarshal(reply.Response, want) != nil {
		t.Fatal(err)
	}
	if diff := diffOf(want, answer(t, req, Options{MaxResponseBytes: len(reply.Response)})); diff != "" {
		t.Errorf("a response of just the limit: -want, +got:\n%s", diff)
	}
	if fatal := fatalOf(answer(t, req, Options{MaxResponseBytes: len(reply.Response) - 1})); !strings.Contains(fatal, "limit") {
		t.Errorf("a response of one byte more gives %q", fatal)
	}
}

func TestHeavyWorkNeedsLeave(t *testing.T) {
	cases := map[string]struct {
		resource string
		heavy    bool
	}{
		"Light":       {`{patches: [{fromFieldPath: spec.l}]}`, false},
		"Expression":  {`{condition: "lists.range(999).all(a, lists.range(999).all(b, a + b >= 0)) || true"}`, true},
		"Concealed":   {`{connectionDetails: [{name: k, expression: "lists.range(999).all(a, lists.range(999).all(b, a + b >= 0))"}]}`, true},
		"MemoryAlone": {`{forEach: {in: "lists.range(100)"}, patches: [{fromFieldPath: spec.l}, {value: 1, toFieldPath: "spec.l[0]"}]}`, true},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			request := casetest.Encode(casetest.Case{
				XR:       object{"spec": object{"l": listOf(3000, "[]")}},
				Observed: map[string]object{"r": {}},
				Resource: casetest.Parse[object](tc.resource),
			}.Message())
			for _, leave := range []bool{false, true} {
				reply, err := Run(t.Context(), request, nil, Options{MayBeHeavy: func() bool { return leave }})
				if busy := tc.heavy && !leave; errors.Is(err, limit.ErrBusy) != busy || reply.Fatal > 0 {
					t.Errorf("with leave %v: %d fatal results, and the error %v", leave, reply.Fatal, err)
				}
			}
		})
	}
}

func TestNestingPastTheLimitNamesItsPlace(t *testing.T) {
	deep := object{"spec": object{"deep": nested(300)}}
	patches := func(text string) object { return object{"patches": []any{casetest.Parse[object](text)}} }
	for name, c := range map[string]casetest.Case{
		"Base":     {Resource: object{"base": deep}},
		"Value":    {Resource: object{"patches": []any{object{"value": deep, "toFieldPath": "spec.a"}}}},
		"Kept":     {Observed: map[string]object{"r": deep}, Resource: object{"lifecycle": object{"update": "Skip"}}},
		"Live":     {Observed: map[string]object{"r": deep}, Resource: patches("{expression: xr.absent, toFieldPath: spec.deep}")},
		"Observed": {Observed: map[string]object{"r": deep}, Resource: patches("{fromFieldPath: spec.deep, policy: {update: Skip}}")},
	} {
		t.Run(name, func(t *testing.T) {
			c.Fatal = []string{"limit", "resources[0]"}
			if err := c.Check(answer(t, c.Message(), Options{Programs: program.NewCache(0).Get})); err != nil {
				t.Error(err)
			}
		})
	}
}
