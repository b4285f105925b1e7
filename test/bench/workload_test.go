package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

type object = map[string]any

// A workload is a family of requests that grows with n.
type workload struct {
	name  string
	sizes []int
	// classic says that function-patch-and-transform takes the input too.
	classic bool
	build   func(tb testing.TB, n int) scenario
}

// A scenario is what a request is made of.
type scenario struct {
	input, spec object
	// earlier is what earlier steps desire, by name.
	earlier map[string]object
	// fresh says that nothing exists yet. Otherwise all does, and is ready.
	fresh bool
	// cold gives each request an input of its own.
	cold bool
	// padding is how many more fields each observed resource has in its status.
	padding int
	// statuses are those of observed resources, by name, in place of a provider's.
	statuses object
}

const base = "base: {apiVersion: cloud.example.org/v1, kind: Thing, spec: {deletionPolicy: Delete, forProvider: {encrypted: true, tags: {managed-by: crossplane}}}}"

// usualPatches are of the kinds that most Compositions have.
const usualPatches = `
  - {fromFieldPath: spec.region, toFieldPath: spec.forProvider.region}
  - {fromFieldPath: spec.absent, toFieldPath: spec.providerConfigRef.name}
  - {fromFieldPath: spec.tags, toFieldPath: spec.forProvider.tags, policy: {toFieldPath: MergeObjects}}
  - {fromFieldPath: spec.size, toFieldPath: spec.forProvider.class, transforms: [{type: map, map: {small: t3.small, large: m5.large}}]}
  - fromFieldPath: metadata.uid
    toFieldPath: metadata.annotations[crossplane.io/external-name]
    transforms: [{type: string, string: {type: Format, fmt: "%s-#"}}]
  - type: CombineFromComposite
    toFieldPath: spec.forProvider.description
    combine: {strategy: string, string: {fmt: "%s in %s"}, variables: [{fromFieldPath: metadata.name}, {fromFieldPath: spec.region}]}
  - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: "status.ids.r#"}`

// entries returns an input of n usual entries, each with the extra line.
func entries(tb testing.TB, n int, extra string) object {
	return parse(tb, "resources:"+repeat(n, "\n- name: r#\n  "+base+"\n  "+extra+"\n  patches:"+usualPatches))
}

// templates returns an input that does with templates what entries does with patches. The merge stays a patch.
func templates(tb testing.TB, n int) object {
	return parse(tb, "resources:"+repeat(n, `
- name: r#
  template:
    apiVersion: cloud.example.org/v1
    kind: Thing
    metadata:
      annotations:
        crossplane.io/external-name: ${xr.metadata.uid}-#
    spec:
      deletionPolicy: Delete
      providerConfigRef: "${xr.spec.?absent.optMap(name, {'name': name})}"
      forProvider:
        encrypted: true
        tags: {managed-by: crossplane}
        region: ${xr.spec.region}
        class: "${{'small': 't3.small', 'large': 'm5.large'}[xr.spec.size]}"
        description: ${xr.metadata.name} in ${xr.spec.region}
  patches:
  - {fromFieldPath: spec.tags, toFieldPath: spec.forProvider.tags, policy: {toFieldPath: MergeObjects}}`)+
		"\nstatus:\n  ids:"+repeat(n, "\n    r#: ${resources.r#.status.atProvider.id}"))
}

// single returns an input of one entry with these patches.
func single(tb testing.TB, patches string) object {
	return parse(tb, "resources:\n- name: r\n  "+base+"\n  patches: ["+patches+"]")
}

var workloads = []workload{
	{"steady", []int{2, 20, 200}, true, func(tb testing.TB, n int) scenario { return scenario{input: entries(tb, n, "")} }},
	{"create", []int{2, 20, 200}, true, func(tb testing.TB, n int) scenario { return scenario{input: entries(tb, n, ""), fresh: true} }},
	{"cold", []int{2, 20}, true, func(tb testing.TB, n int) scenario { return scenario{input: entries(tb, n, ""), cold: true} }},
	{"steady-templates", []int{2, 20, 200}, false, func(tb testing.TB, n int) scenario { return scenario{input: templates(tb, n)} }},
	{"cold-templates", []int{2, 20}, false, func(tb testing.TB, n int) scenario { return scenario{input: templates(tb, n), cold: true} }},
	{"observed-fields", []int{100, 1000}, true, func(tb testing.TB, n int) scenario { return scenario{input: entries(tb, 10, ""), padding: n} }},
	{"patches", []int{100, 1000}, true, func(tb testing.TB, n int) scenario {
		return scenario{
			input: single(tb, repeat(n, "{fromFieldPath: spec.many.k#, toFieldPath: spec.forProvider.k#},")),
			spec:  parse(tb, "many: {"+repeat(n, "k#: v#,")+"}"),
		}
	}},
	{"merge-keys", []int{100, 1000}, true, func(tb testing.TB, n int) scenario {
		return scenario{
			input: single(tb, "{fromFieldPath: spec.a, toFieldPath: spec.m}, {fromFieldPath: spec.b, toFieldPath: spec.m, policy: {toFieldPath: MergeObjects}}"),
			spec:  parse(tb, "{a: {"+repeat(n, "a#: v,")+"}, b: {"+repeat(n, "b#: v,")+"}}"),
		}
	}},
	{"append-items", []int{100, 1000}, true, func(tb testing.TB, n int) scenario {
		return scenario{
			input: single(tb, "{fromFieldPath: spec.a, toFieldPath: spec.l}, {fromFieldPath: spec.b, toFieldPath: spec.l, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}"),
			spec:  parse(tb, "{a: ["+repeat(n, "{cidr: a#},")+"], b: ["+repeat(n, "{cidr: b#},")+"]}"),
		}
	}},
	{"wildcard-items", []int{100, 1000}, true, func(tb testing.TB, n int) scenario {
		return scenario{
			input: single(tb, `{fromFieldPath: spec.rules}, {fromFieldPath: spec.region, toFieldPath: "spec.rules[*].region"}`),
			spec:  parse(tb, "rules: ["+repeat(n, "{port: p#, region: none},")+"]"),
		}
	}},
	// Each earlier resource has 10 kB, so 200 make 2 MB.
	{"late-step", []int{20, 200}, true, func(tb testing.TB, n int) scenario {
		s := scenario{input: entries(tb, 1, ""), earlier: map[string]object{}, fresh: true}
		big := parse(tb, "{apiVersion: v1, kind: ConfigMap, data: {"+repeat(200, "key-#: the value of key number # of this map,")+"}}")
		for i := range n {
			s.earlier[fmt.Sprint("earlier-", i)] = big
		}
		return s
	}},
	{"conditions", []int{2, 20, 200}, false, func(tb testing.TB, n int) scenario {
		return scenario{input: entries(tb, n, `condition: xr.spec.size == "small" && !has(xr.spec.skip#)`)}
	}},
	{"cold-conditions", []int{2, 20}, false, func(tb testing.TB, n int) scenario {
		return scenario{input: entries(tb, n, `condition: xr.spec.size == "small" && !has(xr.spec.skip#)`), cold: true}
	}},
	{"loop", []int{10, 100, 1000}, false, func(tb testing.TB, n int) scenario {
		input := parse(tb, "resources:\n- name: r\n  forEach: {in: xr.spec.zones}\n  "+base+"\n  patches:"+usualPatches+`
  - {expression: "cidrSubnet('10.0.0.0/8', 12, each.index)", toFieldPath: spec.forProvider.cidr}
- name: group
  `+base+`
  patches: [{expression: "items.r.map(s, s.status.atProvider.id)", toFieldPath: spec.forProvider.ids}]`)
		return scenario{input: input, spec: parse(tb, "zones: ["+repeat(n, "z#,")+"]")}
	}},
	{"update-skip", []int{2, 20, 200}, false, func(tb testing.TB, n int) scenario {
		return scenario{input: entries(tb, n, "lifecycle: {update: Skip}")}
	}},
	{"delete-skip-and-labels", []int{2, 20, 200}, false, func(tb testing.TB, n int) scenario {
		input := entries(tb, n, "lifecycle: {delete: Skip}")
		input["originLabels"] = true
		return scenario{input: input}
	}},
	{"network", []int{3, 30}, false, func(tb testing.TB, n int) scenario {
		return scenario{input: example(tb, "network"), spec: parse(tb, "{cidr: 10.0.0.0/16, nat: true, zones: ["+repeat(n, "{name: z#, block: #},")+"]}")}
	}},
	{"app", []int{3}, false, func(tb testing.TB, _ int) scenario {
		return scenario{
			input: example(tb, "app"),
			spec:  parse(tb, "{image: nginx, replicas: 2, port: 80, host: shop.example.com}"),
			statuses: parse(tb, `
deployment: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2}
service: {loadBalancer: {}}
ingress: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`),
		}
	}},
}

// example returns the input of an example's Composition.
func example(tb testing.TB, name string) object {
	text, err := os.ReadFile("../../example/" + name + "/composition.yaml")
	must(tb, err)
	var composition struct {
		Spec struct{ Pipeline []struct{ Input object } }
	}
	must(tb, yaml.Unmarshal(text, &composition))
	return composition.Spec.Pipeline[0].Input
}

// repeat returns the text n times, with # replaced by the count.
func repeat(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return b.String()
}

func parse(tb testing.TB, text string) object {
	var o object
	must(tb, yaml.Unmarshal([]byte(text), &o))
	return o
}

func must(tb testing.TB, err error) {
	if err != nil {
		tb.Helper()
		tb.Fatal(err)
	}
}
