package expr

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"
	kubelibrary "k8s.io/apiserver/pkg/cel/library"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A reference is cel-go's own checker and interpreter, with sample's observed and desired as protobuf messages.
type reference struct {
	env  *cel.Env
	vars map[string]any
}

func newReference(t testing.TB) reference {
	t.Helper()
	observed, desired := &fnv1beta1.State{}, &fnv1beta1.State{}
	if err := protojson.Unmarshal([]byte(strings.Replace(observedJSON, `"app"`, `"YXBw"`, 1)), observed); err != nil {
		t.Fatal(err)
	}
	state := cel.ObjectType("apiextensions.fn.proto.v1beta1.State")
	subnet := cel.Function("cidrSubnet", cel.Overload("cidr_subnet", []*cel.Type{cel.StringType, cel.IntType, cel.IntType}, cel.StringType,
		cel.FunctionBinding(func(args ...ref.Val) ref.Val {
			budget := limit.NewBudget(t.Context(), 0)
			return cidrSubnet(&frame{budget: &budget}, args)
		})))
	env, err := cel.NewEnv(append(libraries(), kubelibrary.Lists(), ext.Bindings(), ext.TwoVarComprehensions(),
		cel.Variable("xr", cel.DynType), cel.Variable("resources", cel.DynType), subnet,
		cel.Types(observed), cel.Variable("observed", state), cel.Variable("desired", state))...)
	if err != nil {
		t.Fatal(err)
	}
	return reference{env, map[string]any{"observed": observed, "desired": desired}}
}

func (r reference) program(t testing.TB, text string, options ...cel.ProgramOption) cel.Program {
	tree, issues := r.env.Compile(text)
	if issues.Err() != nil {
		t.Fatal(issues.Err())
	}
	p, err := r.env.Program(tree, options...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// answer returns JSON, "none", "failed" or "rejected".
func (r reference) answer(t *testing.T, text string) string {
	t.Helper()
	tree, issues := r.env.Compile(text)
	if issues.Err() != nil {
		return "rejected"
	}
	p, err := r.env.Program(tree)
	if err != nil {
		return "rejected"
	}
	out, _, err := p.Eval(r.vars)
	if err != nil {
		return "failed"
	}
	if unwrap(out) == types.OptionalNone {
		return "none"
	}
	native, err := out.ConvertToNative(types.JSONValueType)
	message, ok := native.(*structpb.Value)
	if err != nil || !ok {
		return "failed"
	}
	v, err := value.FromInterface(message.AsInterface())
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := v.JSON()
	return encoded
}

var failed = regexp.MustCompile(`^(unknown|error|rejected): .*`)

// agreed has one expression a line. S is the observed XR's spec.
const agreed = `
S.stage == 'prod' && S.size * 2.0 > 3.0 && S.size == 3 && S.size > 2 && type(S.size) == double
['tags' in S, 'no' in S, 'db' in observed.resources, 'db' in desired.resources, size(desired.resources), size(S.zones)]
[has(observed.composite), has(desired.composite), has(desired.resources), has(desired.composite.resource), has(observed.resources.db)]
[has(observed.resources.db.ready), has(observed.resources.bare.ready), has(observed.resources.bare.connection_details)]
[observed.resources.db.ready, desired.composite.ready, type(observed.resources.db.ready) == int, desired.composite.resource]
observed.resources.db.ready == apiextensions.fn.proto.v1beta1.Ready.READY_TRUE
[observed.resources['db'].connection_details.user == b'app', string(observed.resources.db.connection_details['user'])]
[observed.resources.bare.?ready.hasValue(), observed.resources.db.?ready.hasValue(), desired.composite.connection_details]
observed.resources.exists(name, has(observed.resources[name].resource.status))
[observed.resources.db == observed.resources.db, observed.resources.db == observed.resources.bare, .observed.composite.ready]
[S.nothing == null, has(S.nothing), has(S.stage.a), S.stage.?a.hasValue(), S.zones[1.0], S.zones[dyn(1u)]]
[type(S.zones) == list, type(S.tags) == map, type(S.nothing) == null_type, type(type(1)) == type, type(S.?a) == optional_type]
[type(duration('1s')) == google.protobuf.Duration, type(ip('::1')) == net.IP, type(b'') == bytes, type(1u) == uint]
[int('12'), int(1.9), uint(3), double('1.5'), bool('true'), string(1), string(true), string(b'a'), size(bytes('é')), size('é'), -(1), !true]
[7 / 2, -7 % 3, 7u - 2u, 1.0 / 4.0, 'a' < 'b', false < true, b'a' + b'b' == b'ab', [1] + [2], 1 <= 1, 2 >= 3]
[timestamp('2020-01-02T03:04:05Z') + duration('1h'), timestamp(10) - timestamp(4), duration('1h') + timestamp(0), duration('1m') > duration('1s')]
[timestamp('2020-01-02T03:04:05Z').getHours(), timestamp(0).getHours('+02:00'), timestamp(0).getDayOfWeek('UTC'), duration('2h').getMinutes()]
['abc'.contains('b'), 'abc'.startsWith('b'), 'abc'.endsWith('c'), 'abc'.matches('^a'), matches('abc', S.stage), 'abc'.size()]
['héllo'.charAt(1), 'héllo'.indexOf('l'), 'héllo'.lastIndexOf('l', 2), 'Ab'.lowerAscii(), 'Ab'.upperAscii(), ' a '.trim(), 'ab'.reverse()]
['aaa'.replace('a', 'bb'), 'aaa'.replace('a', '', 2), 'a'.replace('', '-'), 'a,b,c'.split(','), 'a,b,c'.split(',', 2), 'ab'.split('')]
['héllo'.substring(1), 'héllo'.substring(1, 3), S.zones.join(), S.zones.join('-'), strings.quote('a"b'), S.empty.join(',')]
['%%.999f %.100f'.format([0.5]), 'a'.indexOf('a', 30), 'a'.lastIndexOf('a', 30), duration('1.5s').getMilliseconds(), isIP('::ffff:c0a8:1')]
[{'a': dyn(null)}.?a.b.hasValue(), {true: dyn(0)}[?true].b.hasValue()]
'%s %d %.2f %e %x %b %o %% %s %s'.format(['a', 1, 1.5, 10.0, 'hi', 5, 8, S.zones, S.tags])
[S.zones.sort(), S.zones.reverse(), S.zones.slice(1, 3), [1, 2, 1].distinct(), lists.range(3), S.users.sortBy(u, u.name.reverse())]
[[[1], [2, [3]]].flatten(), [[1], [2, [3]], 4].flatten(2), [[1]].flatten(0), [[1], [1], {'a': 1}, {'a': 1}].distinct()]
[S.zones.first().value(), S.zones.last().value(), S.empty.first().hasValue(), [S.?no, S.?size].unwrapOpt(), optional.unwrap([S.?no])]
[optional.ofNonZeroValue(S.empty).hasValue(), optional.ofNonZeroValue({}).hasValue(), optional.ofNonZeroValue(S.tags).hasValue()]
[S.?no.or(S.?size).value(), S.?size.optMap(n, n + 1.0).value(), S.?tags.optFlatMap(t, t.?no).hasValue(), S.?size == optional.of(3.0)]
[sets.contains([1, 2], [dyn(2.0)]), sets.contains([], [1]), sets.equivalent([1, 1], [1]), sets.equivalent([1], [1, 2]), sets.intersects([[1]], [[1]]), sets.intersects([1], [])]
[math.least(2, 1.5), math.greatest([1, 3u]), math.least(1), math.abs(-1), math.sign(-2.0), math.floor(1.5), math.round(1.5), math.trunc(1.5), math.sqrt(4)]
[math.bitAnd(6, 3), math.bitOr(6, 3), math.bitXor(6, 3), math.bitNot(1), math.bitShiftLeft(1, 3), math.bitShiftRight(8, 3), math.isNaN(1.0), math.isInf(1.0), math.isFinite(1.0)]
[base64.encode(b'hi'), string(base64.decode('aGk=')), string(base64.decode('aGk')), json.encode('a')]
[S.tags.all(k, v, k < 'c'), S.zones.exists(i, z, i == 1 && z == 'a'), S.zones.existsOne(i, z, i > 0), S.zones.exists_one(z, z == 'a')]
[S.zones.map(z, z != 'a', z + z), S.zones.transformList(i, z, i > 0, i), S.tags.transformMap(k, v, k != 'a', v + k), S.tags.transformMapEntry(k, v, {v: k})]
cel.bind(a, 1, cel.bind(b, cel.bind(a, a + 1, a * 10), [a, b, [5].map(a, a + b), a]))
[[1].map(observed, observed + 1), [2].map(int, int), {'a': 1, 'a': 2}, {1: 'a'}[dyn(1.0)], dyn(1u) in {1: 2}, {'a': [1]} == {'a': [1]}]
[isQuantity('1Gi'), isQuantity('x'), quantity('1k').asInteger(), quantity('1').sub(2).asApproximateFloat(), quantity('1').compareTo(quantity('2')), quantity('1k') == quantity('1000')]
[quantity('2').isGreaterThan(quantity('1')), quantity('2').isLessThan(quantity('1')), quantity('1m').isInteger(), sign(quantity('-1'))]
[isIP('::1'), ip('10.0.0.1').family(), ip('::1').isLoopback(), ip.isCanonical('::1'), string(ip('::1')), ip('::1') == ip('::1')]
[isCIDR('x'), cidr(S.cidr).containsIP('10.0.1.1'), cidr(S.cidr).containsCIDR(cidr('10.0.0.0/8')), cidr(S.cidr).prefixLength(), string(cidr('10.0.0.1/8').masked().ip())]
[[1, 2].sum(), [0.5, 1.5].sum(), [1u].sum(), [duration('1s'), duration('1m')].sum(), S.empty.sum(), S.zones.min(), S.zones.max(), [true, false].min()]
[S.zones.isSorted(), [1, 1, 2].isSorted(), S.empty.isSorted(), [1, 2, 1].indexOf(1), [1, 2, 1].lastIndexOf(1), S.zones.lastIndexOf('x'), [[1], [2]].indexOf([2])]
cel.bind(u, url('https://a:b@[::1]:80/x y?k=1&j=&k=%32#f'), [u.getScheme(), u.getHost(), u.getHostname(), u.getPort(), u.getEscapedPath(), u.getQuery(), u == u, u == url('/')])
[isURL('/a'), isURL('a'), url('/').getQuery(), type(url('/')) == type(url('/a')), isSemver('v1'), isSemver('v1', true), semver('v01.2', true).minor()]
cel.bind(v, semver('1.2.3-rc.1'), [v.major(), v.minor(), v.patch(), v.compareTo(semver('1.2.3')), v.isLessThan(v), v.isGreaterThan(semver('1.2.3-rc')), v == semver('1.2.3-rc.1+b')])
[regex.extract('a1', '[0-9]'), regex.extract('a1', 'a(.)'), regex.extract('a', 'b*')].unwrapOpt() + [regex.extract('a', 'a(b*)'), regex.extract('a', 'b')].unwrapOpt()
[regex.extractAll('a1 a2 a', 'a([0-9])?'), regex.extractAll('ab', 'b*'), regex.replace('aaa', 'a', 'b', 0), regex.replace('aaa', 'a', 'b', 2), regex.replace('aaa', 'a', 'b', -9)]
[regex.replace('ab cd', '(.)(\\w)', r'\2\\\1$1\0'), regex.replace('a', 'b', r'\9'), regex.replace('é', '', '-')]
['a12b3'.find('[0-9]+'), 'a'.find('b'), 'a12b3'.findAll('[0-9]+'), 'a12b3'.findAll('[0-9]', 2), 'a'.findAll('a', 0), 'a.b'.findAll('\\Q.')]
`

func TestAgreesWithCELGo(t *testing.T) {
	r := newReference(t)
	for line := range strings.Lines(strings.TrimSpace(agreed)) {
		text := regexp.MustCompile(`\bS\b`).ReplaceAllString(line, "observed.composite.resource.spec")
		want := r.answer(t, text)
		if diff := cmp.Diff(want, answer(text, sample(t))); diff != "" {
			t.Errorf("%s: -cel-go, +got:\n%s", line, diff)
		}
	}
}

// forms are expressions whose @ stand for smaller ones. None mixes ints and doubles or walks a map of several keys,
// where the answers differ on purpose.
var forms = strings.Split(`@ && @;@ || @;!@;@ ? @ : @;@ == @;@ != @;@ < @;@ >= @;@ + @;@ - @;@ / @;@ % @;@ in @;[@, @];[?@];{'a': @};`+
	`{?'a': @};@.a;@.?a;@[0];@[?1];@['a'];has(@.a);has(@.?a.a);size(@);@.orValue(@);@.or(@.?a);optional.of(@);@.optMap(v, @);@.hasValue();`+
	`@.all(v, @);@.exists(v, @);@.exists_one(v, @);@.filter(v, @);@.map(v, @);@.map(v, @, @);@.transformList(i, v, @);cel.bind(v, @, @);`+
	`@.distinct();@.flatten();@.reverse();@.first();sets.contains(@, @);string(@);@.join()`, ";")

var leaves = strings.Split(`true;false;0;1;2;'a';'';null;[];[0, 1];[true, false];['a'];{};{'a': 1};{'a': {'a': true}};optional.none();v;v;v`, ";")

func randomExpression(r *rand.Rand, levels int) string {
	if levels == 0 || r.IntN(4) == 0 {
		return "dyn(" + leaves[r.IntN(len(leaves))] + ")"
	}
	text := forms[r.IntN(len(forms))]
	for strings.Contains(text, "@") {
		text = strings.Replace(text, "@", randomExpression(r, levels-1), 1)
	}
	return "dyn(" + text + ")"
}

func TestRandomExpressionsAgreeWithCELGo(t *testing.T) {
	r, random, vars := newReference(t), rand.New(rand.NewPCG(1, 2)), sample(t)
	compared := 0
	for range 2000 {
		text := fmt.Sprintf("cel.bind(v, dyn(1), %s)", randomExpression(random, 1+random.IntN(3)))
		want := r.answer(t, text)
		if want == "rejected" {
			continue
		}
		if want != "failed" {
			compared++
		}
		if got := answer(text, vars); failed.ReplaceAllString(got, "failed") != want {
			t.Errorf("%s: got %s, and cel-go %s", text, got, want)
		}
	}
	if compared < 500 {
		t.Errorf("only %d expressions gave a value", compared)
	}
}

func TestSearchesAgreeWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(n int, from ...string) string {
		var b strings.Builder
		for range random.IntN(n) {
			b.WriteString(from[random.IntN(len(from))])
		}
		return b.String()
	}
	p, replace := mustCompile(t, `value.findAll(each)`), mustCompile(t, `regex.replace(value, '(b)?' + each, r'<\0\1>')`)
	for range 3000 {
		pattern := pick(5, "a", "b*", "é?", ".", "^", "$", `\b`, `\B`, "|", "(?m)", "(a|ab)", "a*?", " ")
		text := pick(8, "a", "b", "é", " ", "\n")
		want := regexp.MustCompile(pattern).FindAllString(text, -1)
		vars := only(map[Variable]value.Value{Value: value.NewString(text), Each: value.NewString(pattern)})
		replaced := regexp.MustCompile("(b)?"+pattern).ReplaceAllString(text, "<${0}${1}>")
		if result, err := run(replace, vars); err != nil || result.Value.Str() != replaced {
			t.Fatalf("replacing %q in %q: got %v, %v; want %q", pattern, text, result.Value, err, replaced)
		}
		result, err := run(p, vars)
		var got []string
		for _, item := range result.Value.Items() {
			got = append(got, item.Str())
		}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Fatalf("%q in %q: error %v; -want, +got:\n%s", pattern, text, err, diff)
		}
	}
}
