package expr

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

func TestCompileErrors(t *testing.T) {
	cases := map[string]struct{ reason, text, want string }{
		"Empty":         {"There is nothing to point at.", " \n", `the expression is empty`},
		"Assignment":    {"One = is the commonest mistake.", "xr.spec.a = 1", `1:11: unexpected "="; to compare, write ==`},
		"Unfinished":    {"The parser's list of tokens is noise.", "xr.spec.a &&\n", `2:1: the expression ends too soon`},
		"Word":          {"Other languages spell operators as words.", "xr.a and xr.b", `1:6: unexpected "and"; write &&`},
		"Dollar":        {"Other tools wrap expressions.", "${xr.a}", `1:1: unexpected "${"; write the expression without ${ and }`},
		"Quote":         {"An open string is reported where it starts.", "xr.a == 'b", `1:9: token recognition error at: ''b'`},
		"Literal":       {"The parser's other messages are clear.", "99999999999999999999", `1:1: invalid int literal`},
		"Variable":      {"Columns count characters.", "'é' +\n 'é' + environmnt.a", `2:8: unknown variable "environmnt"; did you mean "environment"?`},
		"Local":         {"A loop's variable is a candidate.", "xr.l.map(zone, zones)", `1:16: unknown variable "zones"; did you mean "zone"?`},
		"LocalEnded":    {"A loop's variable ends with it.", "xr.l.map(zone, 1) + zone", `1:21: unknown variable "zone"`},
		"NoRoot":        {"Field paths have no xr in front.", "spec.a", `1:1: unknown variable "spec"; did you mean "xr.spec"?`},
		"Hyphen":        {"Entry names have hyphens.", "resources.my-vpc.status", `1:14: unknown variable "vpc"; a key with a hyphen is written resources['my-vpc']`},
		"HyphenNumber":  {"Items' names end in numbers.", "resources.db-1.status", `1:14: an int has no fields; a key with a hyphen is written resources['db-1']`},
		"HyphenZone":    {"Or in zones.", "resources.net-eu-1a.status", `1:19: mismatched input 'a' expecting <EOF>; a key with a hyphen is written resources['net-eu-1a']`},
		"NeverNull":     {"This would always be true.", "xr.?a != null", `1:7: cannot apply != to optional and null; unwrap the optional with orValue(...)`},
		"NeverIn":       {"This would be a clean false too.", "xr.?a in ['b']", `1:7: cannot apply in to optional and list; unwrap the optional with orValue(...)`},
		"OutOfScope":    {"A real variable says where it works.", "secrets.r.password", `1:1: secrets is not available here, only in connectionDetails, and under data and stringData in the template of a v1 Secret`},
		"Function":      {"Functions get a suggestion.", "xr.a.startswith('a')", `1:16: unknown function "startswith"; did you mean "startsWith"?`},
		"Namespaced":    {"So do those of a namespace.", "math.ciel(1.5)", `1:10: unknown function "math.ciel"; did you mean "math.ceil"?`},
		"Arguments":     {"The right call is shown.", "xr.a.split()", `1:11: cannot call dyn.split(); write string.split(string) or string.split(string, int)`},
		"Macro":         {"So is a macro's.", "xr.l.filter(true)", `1:12: filter is written list.filter(item, test)`},
		"MacroVariable": {"A loop needs a name.", "xr.l.map(a.b, 1)", `1:11: expected a name for the variable`},
		"Types":         {"What can never work is rejected.", "'a' + 1", `1:5: cannot apply + to string and int; convert with string(...)`},
		"NeverEqual":    {"This would be a clean false.", "xr.?a == true", `1:7: cannot apply == to optional and bool; unwrap the optional with orValue(...)`},
		"NotOptional":   {"This would never take the default.", "xr.a.orValue(1)", `1:3: expected an optional, such as a.?b, not dyn`},
		"NotBool":       {"Logic takes only booleans.", "1 || true", `1:1: expected a bool, not int`},
		"Has":           {"has takes no index.", "has(xr['a'])", `1:4: has needs a field, as in has(a.b); for a key, write 'b' in a`},
		"MessageField":  {"Messages have a schema.", "observed.compsite.resource", `1:9: unknown field "compsite"; did you mean "composite"?`},
		"Pattern":       {"A constant pattern is compiled now.", "xr.a.matches('(')", "1:14: error parsing regexp: missing closing ): `(`"},
		"Message":       {"There are no message literals.", "Thing{a: 1}", `1:6: cannot create a protobuf message; write a map, such as {'name': 1}`},
		"Key":           {"A constant map is built now.", "{1.5: 1}", `1:1: a map's key must be a string, an int or a bool, not double`},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := Compile(tc.text, everywhere&^NewScope(Secrets))
			if diff := cmp.Diff(tc.want, fmt.Sprint(err)); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestCompileLimits(t *testing.T) {
	for name, text := range map[string]string{
		"Length":      "'" + strings.Repeat("a", maxLength) + "'",
		"Parentheses": strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000),
		"Lists":       strings.Repeat("[", 5000),
		"Chain":       "xr" + strings.Repeat(".a", 5000),
		"Folding":     `xr.a.matches(r'(?i)` + strings.Repeat(`[B-\x{1e942}]`, 1000) + `')`,
		"Foldings":    strings.Repeat(`xr.a.matches(r'(?i)[B-\x{1e942}]') || `, 500) + "true",
		"Pattern":     `xr.a.matches('` + strings.Repeat("a{1000}", 21) + `')`,
		"Patterns":    strings.Repeat(`xr.a.matches('a{1000}') || `, 100) + "true",
	} {
		if _, err := Compile(text, everywhere); !errors.Is(err, limit.ErrExceeded) {
			t.Errorf("%s: got %v, want a limit", name, err)
		}
	}
}

func TestPatternWork(t *testing.T) {
	const pattern = `(?i)[a-я]`
	if got, want := mustCompile(t, `xr.a.matches('`+pattern+`') || xr.a.matches(xr.b)`).PatternWork(), limit.RegexpCompileCost(pattern); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestCache(t *testing.T) {
	const text = `secrets.db.password`
	first := mustCompile(t, text)
	if _, err := Compile(text, NewScope(XR)); err == nil {
		t.Error("a cached program was handed out where its variable is not allowed")
	}
	padding := strings.Repeat("a", 5000)
	for i := range 3 * generationBytes / len(padding) {
		if mustCompile(t, fmt.Sprint("'", padding, i, "'")); mustCompile(t, text) != first {
			t.Fatal("a flood evicted a program that is in use")
		}
	}
	held := 0
	for _, generation := range []map[string]*Program{programs.young, programs.old} {
		for _, p := range generation {
			held += p.Bytes()
		}
	}
	if held > 2*generationBytes {
		t.Errorf("the cache holds %d bytes", held)
	}
}

func TestReads(t *testing.T) {
	cases := map[string]struct {
		reason, text string
		want         []string
	}{
		"Chain":    {"Fields, keys and indexes chain.", `xr.spec['a.b'][0].c`, []string{"0 xr spec[a.b][0].c"}},
		"Computed": {"A chain ends at a computed step.", `xr.m[each.key].a`, []string{"0 xr m", "5 each key"}},
		"Whole":    {"A bare variable has an empty path.", `'é' + value`, []string{"7 value "}},
		"Call":     {"A function is no field.", `self.l.size()`, []string{"0 self l"}},
		"Optional": {"All three optional forms count.", `[has(xr.a), xr.?b.c, xr.d[?0]]`, []string{"5 xr a ?", "12 xr b.c ?", "21 xr d[0] ?"}},
		"Shadowed": {"A local hides a variable, but not from a leading dot.", `xr.l.map(xr, xr.a + .xr.b)`, []string{"0 xr l", "21 xr b"}},
		"Bound":    {"A binding's value is outside its scope.", `cel.bind(self, self.a, self.b)`, []string{"15 self a"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			p := mustCompile(t, tc.text)
			var got []string
			var uses Scope
			for _, r := range p.Reads() {
				got = append(got, fmt.Sprint(r.Offset, " ", r.Variable, " ", r.Path, map[bool]string{true: " ?"}[r.Needs < len(r.Path)]))
				uses |= NewScope(r.Variable)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" || p.Uses() != uses || p.Text() != tc.text {
				t.Errorf("%s\nuses %b; -want, +got:\n%s", tc.reason, p.Uses(), diff)
			}
		})
	}
}

func TestUseOfReads(t *testing.T) {
	cases := map[string]struct {
		reason, text string
		want         []string
	}{
		"Only":     {"Spaces, brackets and optional steps leave one read.", ` (xr . a[?"b"]) `, []string{"a.b only"}},
		"Empty":    {"So does an empty fallback.", `xr.?a.orValue( [ ] )`, []string{"a only"}},
		"Fallback": {"Any other is evaluated only at times.", `xr.?a.orValue(xr.b)`, []string{"a", "b conditional"}},
		"Computed": {"A computed step goes past the read.", `xr.a['b' + 'c'.trim()]`, []string{"a, then a[*] needs 2"}},
		"Has":      {"A test is not the value, and is always evaluated.", `has(xr.a.b)`, []string{"a.b"}},
		"Branch":   {"Only the test of a conditional is always evaluated.", `'é' == xr.a ? xr.b : xr.c`, []string{"a", "b conditional", "c conditional"}},
		"Logic":    {"Either operand may decide.", `xr.a && xr.b`, []string{"a conditional", "b conditional"}},
		"Items":    {"A macro reads fields of items.", `xr.a.map(i, i.b + xr.c)`, []string{"a, of items b", "c conditional"}},
		"In":       {"A constant key is a test, unless it is for what is computed.", `['k' in xr.a, 'k' in xr.b.map(x, x)]`, []string{"a, tests k", "b"}},
		"PastKey":  {"A read goes on past a key with a constant start.", `has(xr.a['k' + xr.b].c.d)`, []string{"a, then a[*].c.d needs 3", "b"}},
		"Second":   {"The second variable is the item.", `xr.a.all(k, v, has(v.b.c))`, []string{"a, of items b.c"}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			p := mustCompile(t, tc.text)
			_, only := p.OnlyRead()
			var got []string
			for _, r := range p.Reads() {
				text := r.Path.String() + map[bool]string{true: " only"}[only] + map[bool]string{true: " conditional"}[r.Conditional]
				if r.Tests != "" {
					text += ", tests " + r.Tests
				}
				if r.PastKey != nil {
					text += fmt.Sprintf(", then %s needs %d", r.PastKey.Path, r.PastKey.Needs)
				}
				parts := []string{text}
				for _, item := range r.OfItems {
					parts = append(parts, item.Path.String())
				}
				got = append(got, strings.Join(parts, ", of items "))
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestGives(t *testing.T) {
	data := []value.Kind{value.Null, value.Bool, value.Number, value.String, value.Object, value.List}
	for text, want := range map[string][]value.Kind{
		`1`:                        {value.Number},
		`xr.a > 1`:                 {value.Bool},
		`xr.a * 2`:                 {value.Number},
		`xr.a + 'b'`:               {value.String},
		`quantity('1')`:            {value.String},
		`xr.l.map(a, a)`:           {value.List},
		`xr.a ? {} : null`:         {value.Null, value.Object},
		`cel.bind(a, 'b', a)`:      {value.String},
		`observed.composite.ready`: {value.Number},
		`xr.a`:                     data,
		`xr.?a`:                    append([]value.Kind{value.Absent}, data...),
	} {
		var got []value.Kind
		for k := range value.List + 1 {
			if mustCompile(t, text).Gives(k) {
				got = append(got, k)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: -want, +got:\n%s", text, diff)
		}
	}
}

func TestBytes(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for name, text := range typical {
		mustCompile(t, text)
		programs := make([]*Program, 300)
		before := heap()
		for i := range programs {
			programs[i], _ = compile(strings.Clone(text), everywhere)
		}
		measured := (heap() - before) / len(programs)
		if estimate := programs[0].Bytes(); estimate < measured*3/4 || estimate > measured*3 {
			t.Errorf("%s: Bytes() = %d, and the heap grew by %d", name, estimate, measured)
		}
	}
}
