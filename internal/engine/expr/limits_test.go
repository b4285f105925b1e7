package expr

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// large has an XR with 100,000 items in each of its containers, and a megabyte of text.
func large(items int) unmarked {
	numbers, objects, fields := make([]value.Value, items), make([]value.Value, items), make([]value.Member, items)
	for i := range items {
		name := fmt.Sprint("item-", i*7919%items)
		numbers[i] = value.NewInt(int64(i * 7919 % items))
		objects[i] = value.NewObject(value.Member{Key: "name", Value: value.NewString(name)})
		fields[i] = value.Member{Key: name, Value: numbers[i]}
	}
	return only(map[Variable]value.Value{XR: offTheWire(value.NewObject(
		value.Member{Key: "numbers", Value: value.NewList(numbers...)},
		value.Member{Key: "objects", Value: value.NewList(objects...)},
		value.Member{Key: "fields", Value: value.NewObject(fields...)},
		value.Member{Key: "text", Value: value.NewString(strings.Repeat("a", 10*items))},
	))})
}

// doubled binds v to a seed, and to what a step makes of v, forty times over.
func doubled(seed, step, use string) string {
	return "cel.bind(v, " + seed + ", " + strings.Repeat("cel.bind(v, "+step+", ", 40) + use + strings.Repeat(")", 41)
}

// forever evaluates something ten billion times, with v as its variable.
func forever(v, body string) string {
	return "cel.bind(v, " + v + ", xr.numbers.all(i, xr.numbers.all(j, type(" + body + ") != type)))"
}

// excessive has expressions that would take hours or gigabytes on large(100_000).
var excessive = map[string]string{
	"Loops":          `lists.range(999).all(a, lists.range(999).all(b, lists.range(999).all(c, a + b + c >= 0)))`,
	"EmptyLoops":     `xr.numbers.all(a, xr.fields.all(k, v, true))`,
	"Unknowns":       forever(`1`, `xr.no`),
	"Errors":         forever(`0`, `1 / v`),
	"LongErrors":     forever(`xr.text`, `ip(v)`),
	"LongDurations":  forever(`xr.text`, `duration(v)`),
	"LongTimestamps": forever(`xr.text`, `timestamp(v)`),
	"Selections":     forever(`1`, `xr.objects[j].name`),
	"Lookups":        forever(`1`, `xr.fields[xr.objects[j].name]`),
	"Optionals":      forever(`1`, `xr.?objects[?j].optMap(o, o.name).orValue('')`),
	"Lists":          forever(`1`, `[i, [j]]`),
	"Maps":           forever(`1`, `{'b': i, 'a': j}`),
	"Calls":          forever(`1`, `string(math.abs(j))`),
	"Remainders":     forever(`1e300`, `v % 1e-300`),
	"Doubles":        forever(`'4.9406564584124654e-324'`, `double(v)`),
	"Digits":         forever(`1e308`, `string(v)`),
	"Precision":      forever(`[1e-308]`, `'%.100e'.format(v)`),
	"HighPrecision":  `'%% %.2f %.101f'.format([1.0, 1.0]) == '' || true`,
	"HugePrecision":  `'%.99999999999999999999f'.format([1.0])`,
	"Zones":          forever(`timestamp(0)`, `v.getHours('Europe/Paris')`),
	"Times":          forever(`'2020-01-02T03:04:05Z'`, `string(timestamp(v) + duration('1h'))`),
	"Subnets":        forever(`'fd00::/8'`, `cidr(cidrSubnet(v, 64, j)).containsIP('fd00::1')`),
	"StringDoubles":  doubled(`'a'`, `v + v`, `size(v)`),
	"BytesDouble":    doubled(`b'a'`, `v + v`, `size(v)`),
	"ListDoubles":    doubled(`[1]`, `v + v`, `size(v)`),
	"Quotes":         doubled(`'"'`, `strings.quote(v)`, `size(v)`),
	"Encodes":        doubled(`'"'`, `json.encode(v)`, `size(v)`),
	"Base64":         doubled(`xr.text`, `base64.encode(bytes(v))`, `size(v)`),
	"Hex":            doubled(`'a'`, `'%x'.format([v])`, `size(v)`),
	"SharedResult":   doubled(`1`, `[v, v]`, `v`),
	"SharedMaps":     doubled(`1`, `{'a': v, 'b': v}`, `v`),
	"SharedEquality": doubled(`1`, `{'a': v, 'b': [v]}`, `v == v`),
	"SharedFlatten":  doubled(`[]`, `[v, v]`, `v.flatten(99)`),
	"SharedFormat":   doubled(`1`, `[v, v]`, `'%s'.format([v])`),
	"SharedJSON":     doubled(`1`, `[v, v]`, `json.encode(v)`),
	"SharedDocument": `xr.numbers.map(n, xr.objects)`,
	"SharedText":     `xr.numbers.map(n, xr.text)`,
	"Memory":         `size(xr.numbers.map(n, xr.text + 'a'))`,
	"MemoryOfLists":  `size(xr.numbers.map(n, xr.objects + []))`,
	"MemoryOfMaps":   `size(xr.numbers.map(n, xr.numbers.map(m, {m: n})))`,
	"Range":          `lists.range(9223372036854775807)`,
	"Replace":        `xr.text.replace('', xr.text)`,
	"Join":           `xr.numbers.map(n, '').join(xr.text)`,
	"Format":         `xr.text.substring(0, 99999).replace('a', '%s').format(xr.numbers.map(n, xr.text))`,
	"Split":          forever(`xr.text`, `v.split('')`),
	"Runes":          forever(`xr.text`, `v.charAt(j)`),
	"Size":           forever(`xr.text.replace('a', 'é')`, `size(v)`),
	"IndexOf":        `xr.text.indexOf(xr.text.substring(500000) + 'b')`,
	"Contains":       forever(`xr.text.substring(990000).replace('a', 'abbbbbbbbbbbbbbbb')`, `(v + v + v).contains(v + 'c')`),
	"Compare":        forever(`xr.text + ''`, `v + 'a' < xr.text`),
	"In":             forever(`xr.numbers`, `-1 in v`),
	"Equality":       forever(`xr.fields`, `v == xr.fields`),
	"Distinct":       `xr.objects.distinct()`,
	"Sets":           forever(`xr.numbers`, `sets.equivalent(v, v)`),
	"Sort":           forever(`xr.objects`, `v.sortBy(o, o.name)`),
	"TransformMap":   forever(`xr.objects`, `v.transformMapEntry(i, o, {o.name: i})`),
	"JSON":           forever(`xr.objects`, `json.encode(v)`),
	"Matches":        forever(`xr.text.substring(999000)`, `v.matches('(a|aa){1,100}b')`),
	"FindAll":        `xr.text.findAll('a*b|a')`,
	"Patterns":       forever(`'(a|b){1,100}'`, `''.matches(v + string(j))`),
	"Classes":        forever(`'(?i)[\\pL\\p{Lu}\\PN]'`, `''.matches(v + string(j))`),
	"Folding":        forever(`'(?i)[B-\\x{1e942}]'`, `''.matches(v + string(j))`),
	"HugePattern":    `''.matches(xr.text)`,
	"HugeQuantity":   `quantity('1e999999999').isGreaterThan(quantity('1'))`,
	"IsQuantity":     `isQuantity('1e-999999999')`,
	"Quantities":     forever(`quantity('1e999')`, `string(v.add(quantity('1n')))`),
	"Merge":          forever(`xr.fields`, `v.merge(v)`),
	"SmallMerge":     forever(`{'a': {'b': 1}}`, `v.deepMerge(v)`),
	"SharedMerge":    doubled(`{}`, `{'a': v, 'b': v}`, `size(v.deepMerge(v))`),
	"DeepMerge":      doubled(`{}`, strings.Repeat(`{'a': `, 10)+`v`+strings.Repeat(`}`, 10), `size(v.deepMerge(v))`),
	"Hashes":         forever(`xr.text`, `hash.sha256(v)`),
	"SmallHashes":    forever(`'a'`, `hex(hash.sha256(v))`),
	"HexDoubles":     doubled(`'a'`, `hex(bytes(v))`, `size(v)`),
	"Escapes":        forever(`xr.text.replace('a', ' ')`, `urlEscape(v)`),
	"LongEscape":     `urlEscape(xr.text.replace('a', 'é'))`,
	"SharedYAML":     doubled(`1`, `[v, v]`, `yaml.marshal(v)`),
	"MarshalYAML":    forever(`xr.objects.slice(0, 99)`, `yaml.marshal(v)`),
	"UnmarshalJSON":  forever(`json.marshal(xr.numbers.slice(0, 999))`, `json.unmarshal(v)`),
	"UnmarshalYAML":  forever(`json.marshal(xr.numbers.slice(0, 999))`, `yaml.unmarshal(v)`),
	"BadYAML":        forever(`'['`, `yaml.unmarshal(v)`),
	"DeepJSON":       `json.unmarshal(xr.text.substring(999000).replace('a', '[')) == 1 || true`,
	"YAMLCycle":      `yaml.unmarshal('&a [*a, *a]') == 1 || true`,
	"YAMLAliases":    `yaml.unmarshal('- &a0 x\n' + lists.range(40).map(i, '- &a%d [*a%d, *a%d]\n'.format([i + 1, i, i])).join())`,
	"Extract":        forever(`xr.text.substring(999000)`, `regex.extract(v, '(a|aa){1,100}b')`),
	"ExtractAll":     `regex.extractAll(xr.text, 'a*b|(a)')`,
	"RegexReplace":   `regex.replace(xr.text, '', xr.text)`,
	"EmptyGroups":    `regex.replace(xr.text, '()', xr.text.replace('a', r'\1'))`,
	"ManyGroups":     `regex.replace(xr.text, xr.text.substring(999900).replace('a', '(a?)'), '')`,
	"Sum":            forever(`xr.numbers`, `v.sum()`),
	"Max":            forever(`xr.numbers.map(n, xr.text)`, `v.max()`),
	"IsSorted":       forever(`xr.numbers`, `v.isSorted()`),
	"ListIndexOf":    forever(`xr.objects`, `v.lastIndexOf({'name': ''})`),
	"URLs":           forever(`'/' + xr.text.replace('a', 'é')`, `url(v)`),
	"BadURLs":        forever(`xr.text.replace('a', '\x00')`, `url(v)`),
	"URLEquality":    forever(`url('/' + xr.text.replace('a', ' '))`, `v == v`),
	"URLPaths":       forever(`url('/' + xr.text.replace('a', ' '))`, `v.getEscapedPath()`),
	"Queries":        forever(`url('/?' + xr.objects.slice(0, 9999).map(o, o.name).join('&'))`, `v.getQuery()`),
	"LongQuery":      `url('/?' + xr.text.substring(990000).replace('a', '&')).getQuery()`,
	"Versions":       forever(`'1.0.0-a' + xr.text.substring(900000).replace('a', '.a')`, `isSemver(v, true)`),
	"VersionOrder":   forever(`semver('1.0.0-a' + xr.text.substring(900000).replace('a', '.1'))`, `v.compareTo(v)`),
	"VersionText":    forever(`semver('1.0.0-a' + xr.text.substring(900000).replace('a', '.1'))`, `string(v)`),
	"SmallQuantity":  forever(`'1.5Gi'`, `string(quantity(v).add(j))`),
}

func TestLimits(t *testing.T) {
	vars := large(100_000)
	for name, text := range excessive {
		t.Run(name, func(t *testing.T) {
			// A twentieth of the budget keeps the test quick. BenchmarkBudget uses all of it.
			budget := limit.NewBudget(t.Context(), 0)
			_ = budget.Spend(limit.Work - limit.Work/20)
			if _, err := mustCompile(t, text).Eval(vars, &budget); !errors.Is(err, limit.ErrExceeded) {
				t.Errorf("got %v, want a limit", err)
			}
		})
	}
}

func TestMemoryLimit(t *testing.T) {
	if _, err := run(mustCompile(t, excessive["Memory"]), large(100_000)); !errors.Is(err, errTooMuchMemory) {
		t.Errorf("got %v, want %v", err, errTooMuchMemory)
	}
}

func TestLimitsCannotBeSwallowed(t *testing.T) {
	const tooLong = `size(lists.range(99999999)) > 0`
	for _, text := range []string{tooLong + ` || true`, `[0, 1].exists(i, i == 1 || ` + tooLong + `)`, `cel.bind(a, ` + tooLong + `, 1)`, `xr.no || ` + tooLong} {
		if _, err := run(mustCompile(t, text), sample(t)); !errors.Is(err, limit.ErrExceeded) {
			t.Errorf("%s: got %v, want a limit", text, err)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	budget, vars := limit.NewBudget(ctx, 0), large(1000)
	_, err := mustCompile(t, excessive["EmptyLoops"]+" || true").Eval(unmarked(func(v Variable) value.Value {
		cancel()
		return vars(v)
	}), &budget)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}

// linear has work in step with large's items. Each gives how many there are.
var linear = map[string]string{
	"Map":          `xr.objects.map(o, {'id': o.name + '-a'})`,
	"Filter":       `xr.numbers.filter(n, n % 2 < 2).map(n, n * 2).filter(n, n >= 0)`,
	"Lookup":       `xr.objects.map(o, xr.fields[o.name])`,
	"TransformMap": `xr.objects.transformMapEntry(i, o, {o.name: i})`,
	"Sort":         `xr.objects.sortBy(o, o.name)`,
	"Distinct":     `(xr.numbers + xr.numbers).distinct()`,
	"Sets":         `sets.equivalent(xr.fields.map(k, k), xr.objects.map(o, o.name)) ? xr.numbers : []`,
	"Text":         `xr.fields.map(k, k.upperAscii()).join(',').split(',')`,
	"FindAll":      `xr.fields.map(k, k).join(' ').findAll('[0-9]+')`,
	"Matches":      `xr.fields.filter(k, k.matches('^item-[0-9]+$'))`,
	"Merge":        `xr.fields.deepMerge(xr.fields)`,
	"JSON":         `json.unmarshal(json.marshal(xr.numbers))`,
	"RegexReplace": `regex.replace(xr.fields.map(k, k).join(' '), '[a-z]+-', '').split(' ')`,
	"Garbage":      `xr.numbers.filter(n, size(lists.range(30)) > 0)`,
}

func TestLinearWorkFits(t *testing.T) {
	const items = 100_000
	vars := large(items)
	for name, text := range linear {
		if got, err := run(mustCompile(t, text), vars); err != nil || got.Value.Len() != items {
			t.Errorf("%s: got %d items and %v, want %d", name, got.Value.Len(), err, items)
		}
	}
}
