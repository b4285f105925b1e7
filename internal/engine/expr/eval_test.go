package expr

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// answers has expressions with what they give on sample. "unknown" and "error" stand for any of their kind.
var answers = map[string]struct {
	reason string
	want   map[string]string
}{
	"Numbers": {
		reason: "Whole numbers are ints, mix with doubles, and are plain digits as text.",
		want: map[string]string{
			`[xr.spec.size / 2, xr.spec.size * 0.5, xr.spec.size / 2.0]`: `[1,1.5,1.5]`,
			`[1 + 0.5, 0.5 - 1, 5.5 % 2, 1 == 1.0, 1 < 1.5, 2 in [2.0]]`: `[1.5,-0.5,1.5,true,true,true]`,
			`xr.spec.enabled ? 1 : 0.5`:                                  `1`,
			`[math.ceil(xr.spec.size), math.ceil(xr.spec.ratio)]`:        `[3,1]`,
			`lists.range(math.ceil(1.5))`:                                `[0,1]`,
			`xr.spec.numbers.sort()`:                                     `[1.5,2,3]`,
			`math.greatest(xr.spec.numbers)`:                             `3`,
			`[1, 1.0, 1u, 2].distinct()`:                                 `[1,2]`,
			`[string(1e21), string(1000000.0), string(0.0000001)]`:       `["1000000000000000000000","1000000","0.0000001"]`,
			`'%s %d %.1f'.format([1e21, 20.0, xr.spec.size])`:            `"1000000000000000000000 20 3.0"`,
			`9007199254740993`:                                           `9007199254740993`,
			`9223372036854775807 + 1`:                                    `error: 1:21: integer overflow`,
			`1 / xr.spec.zero`:                                           `error: 1:3: division by zero`,
			`1.5 % xr.spec.zero`:                                         `error: 1:5: modulus by zero`,
			`'abc'.substring(xr.spec.ratio)`:                             `error: 1:16: cannot call string.substring(double)`,
		},
	},
	"Unknown": {
		reason: "What is not there is unknown. Each read has its text, where its data is from, its computed keys and its optional form.",
		want: map[string]string{
			`xr.spec.nat`:                             `unknown: xr.spec.nat | xr | spec | xr.spec.?nat.orValue(...)`,
			`resources.db.status.id`:                  `unknown: resources.db.status.id | resources | db | resources.?db.status.id.orValue(...)`,
			`resources["subnet-" + xr.spec.stage].id`: `unknown: resources["subnet-" + xr.spec.stage].id | resources | subnet-prod | "subnet-prod" | resources[?"subnet-" + xr.spec.stage].id.orValue(...)`,
			`[resources].map(r, r.db)`:                `unknown: r.db | resources | db | r.?db.orValue(...)`,
			`observed.resources.db.resource.spec`:     `unknown: observed.resources.db.resource.spec | resources | db | observed.resources.db.resource.?spec.orValue(...)`,
			`xr.spec.tags['é]\'' + xr.spec.zones[0]]`: `unknown: xr.spec.tags['é]\'' + xr.spec.zones[0]] | xr | spec | "é]'b" | xr.spec.tags[?'é]\'' + xr.spec.zones[0]].orValue(...)`,
			`xr.spec.zones[3]`:                        `unknown: xr.spec.zones[3] | xr | spec | xr.spec.zones[?3].orValue(...)`,
			`xr.spec.users.map(u, u.role)`:            `unknown: u.role | xr | spec | u.?role.orValue(...)`,
			`has(xr.status.id)`:                       `unknown: xr.status.id | xr | status | has(xr.?status.id)`,
			`'a'.split(',')[1]`:                       `unknown: "a".split(...)[1] | "a".split(...)[?1].orValue(...)`,
			`environment.a + resources.vpc.a`:         `unknown: environment.a | environment; resources.vpc.a | resources | vpc | resources.vpc.?a.orValue(...)`,
			`xr.spec.nothing.a`:                       `unknown`,
			`xr.spec.zones[-1]`:                       `unknown`,
			`{'a': 1}.b`:                              `unknown`,
			`{1: 1}[2]`:                               `unknown`,
			`[1][1]`:                                  `unknown`,
			`[null][0].a`:                             `unknown`,
			`self.?status.orValue(1)`:                 `unknown`,
			`has(self.status)`:                        `unknown`,
		},
	},
	"UnknownSpreads": {
		reason: "An unknown never becomes a clean false, an empty list or an empty optional.",
		want: map[string]string{
			`!xr.no`: `unknown`, `xr.no == 1`: `unknown`, `xr.no != null`: `unknown`, `xr.no && true`: `unknown`,
			`false || xr.no`: `unknown`, `xr.no ? 1 : 1`: `unknown`, `xr.no in []`: `unknown`, `1 in xr.no`: `unknown`,
			`1 in [1, xr.no]`: `unknown`, `[xr.no] == []`: `unknown`, `size({'a': xr.no})`: `unknown`, `{xr.no: 1}`: `unknown`,
			`{?xr.no: optional.none()}`: `unknown`, `[?optional.of(xr.no)]`: `unknown`, `type(xr.no) == int`: `unknown`,
			`xr.no.map(a, a)`: `unknown`, `xr.no.exists(a, false)`: `unknown`, `xr.no.?a`: `unknown`,
			`xr.spec.tags[?xr.no]`: `unknown`, `optional.ofNonZeroValue(xr.no)`: `unknown`, `math.least(1, xr.no)`: `unknown`,
			`xr.spec.users.filter(u, u.role == 'x')`:             `unknown`,
			`xr.spec.users.map(u, u.role == 'x', 1)`:             `unknown`,
			`xr.spec.users.exists(u, u.role == 'x')`:             `unknown`,
			`xr.spec.users.all(u, u.role == 'admin')`:            `unknown`,
			`xr.spec.users.exists_one(u, u.role == 'admin')`:     `unknown`,
			`xr.spec.users.sortBy(u, u.role)`:                    `unknown`,
			`xr.spec.users.transformList(i, u, u.role)`:          `unknown`,
			`xr.spec.users.transformMap(i, u, u.role)`:           `unknown`,
			`xr.spec.users.transformMapEntry(i, u, {u.role: i})`: `unknown`,
			`xr.?spec.optMap(s, s.no)`:                           `unknown`,
			`xr.?spec.optFlatMap(s, s.no.?a)`:                    `unknown`,
			`xr.?no.orValue(xr.no)`:                              `unknown`,
			`cel.bind(a, xr.no, has(a.b))`:                       `unknown`,
			`cel.bind(a, xr.no, a.?b.orValue(false))`:            `unknown`,
		},
	},
	"Logic": {
		reason: "An operand that settles the answer does so on either side, and an error is never hidden as unknown.",
		want: map[string]string{
			`[false && xr.no, xr.no && false, xr.no || true, true || xr.no, 1 / 0 == 1 || true]`: `[false,false,true,true,true]`,
			`xr.spec.users.reverse().exists(u, u.role == 'admin')`:                               `true`,
			`xr.spec.users.reverse().all(u, u.role == 'x')`:                                      `false`,
			`cel.bind(a, xr.no, 1)`: `1`,
			`xr.no || 1 / 0 == 1`:   `error`, `1 / 0 == 1 && xr.no`: `error`, `xr.no + 1 / 0`: `error`, `[xr.no, 1 / 0]`: `error`,
			`{xr.no: 1 / 0}`: `error`, `xr.no[1 / 0]`: `error`, `self[1 / 0]`: `error`, `xr.no.substring(1 / 0)`: `error`,
			`xr.no || xr.spec.stage`:                   `error: 1:17: expected a bool, not string`,
			`[{}, {'a': 0}].map(m, 1 / m.a)`:           `error`,
			`[{}, {'a': 0}].exists(m, 1 / m.a == 1)`:   `error`,
			`xr.spec.stage.a`:                          `error: 1:14: cannot read xr.spec.stage.a: xr.spec.stage is of type string`,
			`xr.spec.zones.a`:                          `error`,
			`xr.spec.tags[xr.spec.nothing]`:            `error: 1:13: cannot use null as an index`,
			`xr.spec.nothing.map(a, a)`:                `error: 1:20: expected a list or a map, not null`,
			"'size ' +\n  xr.spec.size":                `error: 1:9: cannot apply + to string and int; convert with string(...)`,
			`xr.?no.value()`:                           `error`,
			`[1, 2].transformMapEntry(i, v, {'k': v})`: `error: 1:25: two entries have the same key`,
		},
	},
	"Optionals": {
		reason: "An optional step covers the rest of its chain, and an explicit null is a value.",
		want: map[string]string{
			`xr.spec.?note`: `none`, `xr.spec.?stage`: `"prod"`, `xr.?spec.no.more`: `none`, `xr.spec.zones[?9]`: `none`,
			`optional.of(optional.none())`:                                       `none`,
			`xr.spec.?nothing.orValue(1)`:                                        `null`,
			`xr.spec.nothing.?a.orValue(1)`:                                      `1`,
			`[has(xr.spec.nothing), has(xr.spec.nothing.a), has(xr.?status.id)]`: `[true,false,false]`,
			`{?'a': xr.spec.?no, ?'b': xr.spec.?size, 'c': [?xr.?no]}`:           `{"b":3,"c":[]}`,
		},
	},
	"Order": {
		reason: "Every map is walked in key order, and sorting is stable.",
		want: map[string]string{
			`{'d': 1, 'c': 1, 'b': 1, 'e': 1, 'a': 1}.map(k, k)`:          `["a","b","c","d","e"]`,
			`{'a': 1, 10: 1, 9: 1, true: 1}.map(k, k)`:                    `[true,9,10,"a"]`,
			`xr.spec.tags.transformList(k, v, k + v)`:                     `["a1","b2"]`,
			`xr.spec.zones.transformMapEntry(i, z, {z: i}).map(k, k)`:     `["a","b","c"]`,
			`lists.range(30).sortBy(i, i % 2).slice(12, 17)`:              `[24,26,28,1,3]`,
			`json.encode({'b': [1, 2.5], 'a': xr.spec.tags})`:             `"{\"a\":{\"a\":\"1\",\"b\":\"2\"},\"b\":[1,2.5]}"`,
			`'%s'.format([{'b': quantity('1Ki'), 'a': xr.spec.numbers}])`: `"{a: [3, 1.5, 2], b: 1Ki}"`,
		},
	},
	"Results": {
		reason: "What JSON has no type for becomes its usual text, or a clear error.",
		want: map[string]string{
			`[1u, b'ab', duration('90s'), timestamp('2020-01-02T03:04:05Z')]`:                                `[1,"ab","90s","2020-01-02T03:04:05Z"]`,
			`[quantity('1Gi').add(quantity('1Gi')), ip('::1'), cidr('10.0.0.0/8'), string(quantity('0.5'))]`: `["2Gi","::1","10.0.0.0/8","500m"]`,
			`{1: 'a', true: optional.of('b')}`:                                                               `{"1":"a","true":"b"}`,
			`{1: 'a', '1': 'b'}`:                                                                             `error: cannot convert a map to JSON because two of its keys convert to the same string`,
			`[xr.?no]`:                                                                                       `error`, `type(1)`: `error`, `18446744073709551615u`: `error`,
			`cel.bind(q, quantity('100000000000000000000'), [q.add(1) == q.add(1), q])`:                                                       `[true,"100E"]`,
			`cel.bind(q, quantity('1'), [q.isLessThan(quantity('100000000000000000000')), q.isInteger()])`:                                    `[true,true]`,
			`[quantity('1000000000000000000000'), quantity('1e30'), quantity('1024Ei'), quantity('-5000E')].all(q, quantity(string(q)) == q)`: `true`,
			`timestamp(0).getHours('Local')`: `error`,
		},
	},
	"Subnets": {
		reason: "cidrSubnet numbers the subnets of a prefix, and rejects those that it does not have.",
		want: map[string]string{
			`cidrSubnet(xr.spec.cidr, 8, 255)`:         `"10.0.255.0/24"`,
			`cidrSubnet('172.16.5.9/12', 4, 2)`:        `"172.18.0.0/16"`,
			`cidrSubnet(cidr('10.1.2.0/24'), 0, 0)`:    `"10.1.2.0/24"`,
			`cidrSubnet('fd00:1:2:300::/56', 16, 162)`: `"fd00:1:2:300:a200::/72"`,
			`cidrSubnet('::/0', 128, 257)`:             `"::101/128"`,
			`cidrSubnet(xr.spec.cidr, 8, 256)`:         `error: 1:11: cannot number a subnet 256 with 8 new bits`,
			`cidrSubnet(xr.spec.cidr, 17, 0)`:          `error: 1:11: cannot extend the prefix 10.0.0.0/16 by 17 bits`,
			`cidrSubnet(xr.spec.cidr, -1, 0)`:          `error`,
			`cidrSubnet(xr.spec.cidr, 8, -1)`:          `error`,
			`cidrSubnet('10.0.0.0', 8, 0)`:             `error`,
		},
	},
	"Omit": {
		reason: "omit() is an empty optional, and makes the conditional around it an optional.",
		want: map[string]string{
			`omit()`: `none`, `xr.spec.off ? 1 : omit()`: `none`, `xr.spec.enabled ? xr.spec.stage : omit()`: `"prod"`,
			`xr.no ? 1 : omit()`: `unknown`, `true ? xr.no : omit()`: `unknown`, `[omit()]`: `error`,
			`[1, 2, 3].map(n, [?(n == 1 ? 'a' : n == 2 ? omit() : xr.spec.?size)])`: `[["a"],[],[3]]`,
			`{?'a': true ? null : omit(), ?'b': true ? omit() : 1}`:                 `{"a":null}`,
			`(true ? xr.?no : omit()).orValue(2)`:                                   `2`,
			`(true ? 1 : omit()) == 1`:                                              `rejected: 1:21: cannot apply == to optional and int; unwrap the optional with orValue(...)`,
			`omit(1)`:                                                               `rejected: 1:5: omit is written omit()`,
		},
	},
	"Merge": {
		reason: "The second map wins, only two maps merge deeply, and neither changes.",
		want: map[string]string{
			`{'a': {'x': 1}, 'l': [1]}.merge({'a': {'y': 2}})`:                         `{"a":{"y":2},"l":[1]}`,
			`{'a': {'x': 1}, 'l': [1]}.deepMerge({'a': {'y': 2}, 'l': [2]})`:           `{"a":{"x":1,"y":2},"l":[2]}`,
			`{'a': {'x': 1}, 'b': 1, 'c': {}}.deepMerge({'a': null, 'b': {}, 'c': 1})`: `{"a":null,"b":{},"c":1}`,
			`[xr.spec.deepMerge({'tags': {'a': 0}}).tags, xr.spec.tags]`:               `[{"a":0,"b":"2"},{"a":"1","b":"2"}]`,
			`{'t': xr.spec.?tags}.deepMerge({'t': {'c': 3}})`:                          `{"t":{"a":"1","b":"2","c":3}}`,
			`{'c': 1, 2: 1}.merge(xr.spec.tags).map(k, k)`:                             `[2,"a","b","c"]`,
			`{}.merge(xr.spec.nothing)`:                                                `error: 1:9: cannot call map.merge(null)`,
			`{}.merge(xr.no)`:                                                          `unknown`, `xr.no.deepMerge({})`: `unknown`,
		},
	},
	"Encodings": {
		reason: "Hashes are bytes, documents are in key order, and what is decoded reads like a variable.",
		want: map[string]string{
			`hex(hash.sha256('abc'))`:                                                             `"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"`,
			`[hex(hash.md5('abc')), hex(hash.fnv64a('a')), hex(b'')]`:                             `["900150983cd24fb0d6963f7d28e17f72","af63dc4c8601ec8c",""]`,
			`urlEscape('aZ0-._~ +/%é*')`:                                                          `"aZ0-._~%20%2B%2F%25%C3%A9%2A"`,
			`json.unmarshal(json.marshal({'b': 1, 'a': [true]}))`:                                 `{"a":[true],"b":1}`,
			`['null', '"a"', '3.0', '9007199254740993'].map(t, json.unmarshal(t))`:                `[null,"a",3,9007199254740993]`,
			`[json.unmarshal('3') / 2, yaml.unmarshal('b: 1\na: 2').map(k, k)]`:                   `[1,["a","b"]]`,
			`[yaml.marshal({'b': 1, 'a': 'true'}), yaml.unmarshal('a: [1]'), yaml.unmarshal('')]`: `["a: \"true\"\nb: 1\n",{"a":[1]},null]`,
			`json.unmarshal('{')`:                                                                 `error: 1:15: cannot decode JSON: the JSON ends too soon`,
			`json.unmarshal('1 2')`:                                                               `error`, `yaml.unmarshal('a: [')`: `error`, `yaml.unmarshal('1\n---\n2')`: `error`,
			`json.marshal(0.0 / 0.0)`: `error`, `yaml.marshal([omit()])`: `error`, `yaml.marshal({'<<': 1})`: `error`,
			`json.unmarshal('{}').a`: `unknown`, `yaml.marshal([xr.no])`: `unknown`, `json.unmarshal(xr.no)`: `unknown`,
			`hex(hash.md5(xr.no))`: `unknown`, `urlEscape(xr.no)`: `unknown`,
		},
	},
	"Regex": {
		reason: "A pattern or a replacement that cannot work is an error.",
		want: map[string]string{
			`regex.replace('a', '(a)', r'\2')`: `error: 1:14: a \ in the replacement must be followed by \ or by the number of a group, from 0 to 1`,
			`regex.replace('a', 'a', '\\')`:    `error`, `regex.replace('a', 'a', r'\n')`: `error`, `regex.replace('a', 'a', r'\ ')`: `error`,
			`regex.extract('a', '(a)(b)')`: `error`, `regex.extractAll('a', '(a)(b)')`: `error`, `regex.extract('a', '(' + '')`: `error`,
			`regex.extract(xr.no, 'a')`: `unknown`, `regex.replace('a', 'a', xr.no)`: `unknown`,
		},
	},
	"Kubernetes": {
		reason: "The list functions mix ints and doubles, and URLs and versions become text.",
		want: map[string]string{
			`[xr.spec.numbers.sum(), xr.spec.numbers.min(), xr.spec.numbers.max(), xr.spec.numbers.indexOf(2.0)]`: `[6.5,1.5,3,2]`,
			`[xr.spec.users.indexOf({'name': 'bob'}), [1, 1.5].isSorted()]`:                                       `[1,true]`,
			`[url('https://a/b?c'), string(semver('v1.2', true)), '%s'.format([url('/a')])]`:                      `["https://a/b?c","1.2.0","/a"]`,
			`url('/?b=1&a=2&c').getQuery().map(k, k)`:                                                             `["a","b","c"]`,
			`[type(url('/')) == kubernetes.URL, dyn(url('/')) == dyn(semver('1.0.0')), dyn('/') == url('/')]`:     `[true,false,false]`,
			`xr.spec.zones.sum()`:               `error: 1:18: cannot sum an item of type string`,
			`[2, 1, 'a'].isSorted()`:            `error: 1:21: cannot order int and string`,
			`[9223372036854775807, 1, 1].sum()`: `error`, `[1, duration('1s')].sum()`: `error`, `[].min()`: `error`, `[[]].max()`: `error`,
			`url('a')`: `error`, `semver('1.2')`: `error`,
			`xr.no.sum()`: `unknown`, `[1].indexOf(xr.no)`: `unknown`, `isURL(xr.no)`: `unknown`, `semver(xr.no).major()`: `unknown`,
		},
	},
	"State": {
		reason: "observed and desired have doubles, which still mix with ints.",
		want: map[string]string{
			`observed.composite.resource.spec.size / 2`:            `1.5`,
			`observed.composite.resource.spec.size % 2 == 1`:       `true`,
			`observed.resources.no.resource`:                       `unknown`,
			`desired.composite.resource.spec`:                      `unknown`,
			`observed.resources.transformList(k, r, r.no)`:         `error`,
			`observed.resources.transformList(k, r, has(r.ready))`: `[false,true]`,
		},
	},
}

func TestEval(t *testing.T) {
	for name, tc := range answers {
		t.Run(name, func(t *testing.T) {
			for text, want := range tc.want {
				got := answer(text, sample(t))
				if want == "unknown" || want == "error" {
					got, _, _ = strings.Cut(got, ": ")
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s\n%s: -want, +got:\n%s", tc.reason, text, diff)
				}
			}
		})
	}
}

// marked gives xr some marks.
type marked struct {
	unmarked
	marks *Marks
}

func (m marked) Variable(v Variable) (value.Value, *Marks) {
	if v == XR {
		return m.unmarked(v), m.marks
	}
	return m.unmarked(v), nil
}

func TestMarks(t *testing.T) {
	vars := marked{sample(t), new(Marks)}
	for _, path := range []string{"spec.tags.a", "spec.absent", "spec.zones[1]"} {
		segments, _ := value.ParsePath(path)
		vars.marks.Put(segments, value.Fields("mark"))
	}
	for text, want := range map[string]string{
		`xr.spec.tags.a`: `unknown`, `xr.spec.tags.a.b`: `unknown`, `xr.spec.tags`: `unknown`, `size(xr.spec)`: `unknown`,
		`has(xr.spec.absent)`: `unknown`, `xr.spec.?absent.orValue(1)`: `unknown`, `xr.spec.tags[xr.spec.zones[0] == 'b' ? 'a' : 'b']`: `unknown`,
		`xr.spec.zones[1]`: `unknown`, `xr.spec.zones.exists(z, z == 'b')`: `unknown`,
		`xr.spec.tags.b`: `"2"`, `xr.spec.zones[0]`: `"b"`, `has(xr.spec.other)`: `false`, `xr.spec.absent || true`: `true`,
	} {
		got := answer(text, vars)
		if want == "unknown" && strings.HasSuffix(got, "| mark") {
			continue
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestEvalStrict(t *testing.T) {
	for text, fails := range map[string]bool{
		`xr.spec.tags.a == 1`: true, `xr.spec.size != '3'`: true, `xr.spec.enabled == 'true'`: true, `xr.spec.tags.a in [1, 2]`: true,
		`[1].indexOf(xr.spec.tags.a)`: true, `['1', 1].indexOf(1)`: false,
		`xr.spec.size == 'http'`: false, `xr.spec.tags.a == '1'`: false, `xr.spec.nothing == 'null'`: false,
	} {
		budget := limit.NewBudget(t.Context(), 0)
		if _, err := mustCompile(t, text).EvalStrict(sample(t), &budget); (err != nil) != fails {
			t.Errorf("%s: got error %v, want one: %t", text, err, fails)
		}
		if _, err := run(mustCompile(t, text), sample(t)); err != nil {
			t.Errorf("%s fails outside of a condition too: %v", text, err)
		}
	}
}

func TestContainersPassThrough(t *testing.T) {
	vars := sample(t)
	want := vars(XR).Field("spec").Field("users")
	for _, text := range []string{`xr.spec.users`, `xr.?spec.users`, `[xr.spec][0].users`, `cel.bind(u, xr.spec.users, true ? u : [])`} {
		if got, err := run(mustCompile(t, text), vars); err != nil || got.Value != want {
			t.Errorf("%s: got %v, %v; want the very value that went in", text, got, err)
		}
	}
}

func TestVariablesAreAskedForLazilyAndOnce(t *testing.T) {
	var asked []Variable
	vars := sample(t)
	_, err := run(mustCompile(t, `xr.spec.zones.all(z, xr.spec.enabled) || observed.resources == {}`), unmarked(func(v Variable) value.Value {
		asked = append(asked, v)
		return vars(v)
	}))
	if diff := cmp.Diff([]Variable{XR}, asked); diff != "" || err != nil {
		t.Errorf("error %v; -want, +got:\n%s", err, diff)
	}
}

func TestMalformedBytes(t *testing.T) {
	vars := only(map[Variable]value.Value{XR: value.Encoded("\x0a\x7f")})
	if _, err := run(mustCompile(t, `xr.a || true`), vars); !errors.Is(err, wire.ErrMalformed) {
		t.Errorf("got %v, want %v", err, wire.ErrMalformed)
	}
}

func TestConcurrentEvaluations(t *testing.T) {
	p := mustCompile(t, `xr.spec.zones.filter(z, z.matches('[ab]') && z in ['a', 'c']).map(z, {'a': 1}[z] / (xr.spec.size - 2))`)
	var wg sync.WaitGroup
	for range 8 {
		vars := sample(t)
		wg.Go(func() {
			for range 100 {
				if got, err := run(p, vars); err != nil || got.Value.String() != "[1]" {
					t.Errorf("got %v, %v; want [1]", got, err)
				}
			}
		})
	}
	wg.Wait()
}
