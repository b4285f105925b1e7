package transform_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

func newBudget() *limit.Budget { return new(limit.NewBudget(context.Background(), 0)) }

// A row takes JSON through a transform. It wants JSON, or "error: " and a part of the message.
type row struct {
	reason string
	in     string
	run    transform.Func
	want   string
}

func runRows(t *testing.T, rows []row) {
	t.Helper()
	for _, r := range rows {
		out, err := r.run(valuetest.Parse(r.in), newBudget())
		got, _ := out.JSON()
		if part, wantsError := strings.CutPrefix(r.want, "error: "); err != nil {
			if !wantsError || !strings.Contains(err.Error(), part) {
				t.Errorf("%s: got the error %q, want %s", r.reason, err, r.want)
			}
		} else if diff := cmp.Diff(r.want, got); diff != "" {
			t.Errorf("%s: -want +got:\n%s", r.reason, diff)
		}
	}
}

func chain(steps ...transform.Func) transform.Func {
	return func(v value.Value, budget *limit.Budget) (_ value.Value, err error) {
		for i := 0; i < len(steps) && err == nil; i++ {
			v, err = steps[i](v, budget)
		}
		return v, err
	}
}

func to(t v1beta1.ConvertType) transform.Func { return transform.Convert(t, v1beta1.FormatNone) }
func format(text string) transform.Func       { return transform.ParseFormat(text).One }

func conversion(name v1beta1.StringConversion) transform.Func {
	run, _ := transform.Conversion(name)
	return run
}

func compile(t *testing.T, pattern string) *limit.Regexp {
	re, err := limit.CompileRegexp(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return re
}

func TestMapAndMatch(t *testing.T) {
	lookUp := transform.Map(valuetest.Parse(`{"a": {"b": 1}, "20000000": "n", "true": "t", "null": null}`).Members())
	patterns := []transform.Pattern{
		{Literal: "8", Result: value.NewString("literal")},
		{Regexp: compile(t, "8|^tr"), Result: value.NewString("regexp")},
	}
	match, fallback := transform.Match(patterns, value.Value{}, false), value.NewInt(0)
	runRows(t, []row{
		{"a map gives any value", `"a"`, lookUp, `{"b":1}`},
		{"null too", `"null"`, lookUp, `null`},
		{"a number is its digits", `2e7`, lookUp, `"n"`},
		{"a boolean is its text", `true`, lookUp, `"t"`},
		{"an unknown key lists the keys", `"b"`, lookUp, `error: no key "b"; its keys are 20000000, a, null, true`},
		{"a list is no key", `[]`, lookUp, "error: a list"},
		{"the first pattern wins", `8`, match, `"literal"`},
		{"a regexp is not anchored", `"180"`, match, `"regexp"`},
		{"a boolean is matched as text", `true`, match, `"regexp"`},
		{"an object is not matched", `{}`, match, "error: a map"},
		{"no hit and no fallback is null", `1`, match, `null`},
		{"no hit gives the fallback", `1`, transform.Match(patterns, fallback, false), `0`},
		{"or the input, in its own type", `1`, transform.Match(patterns, value.Value{}, true), `1`},
		{"but not both", `1`, transform.Match(patterns, fallback, true), "error: fallbackTo"},
		{"which a hit does not mind", `8`, transform.Match(patterns, fallback, true), `"literal"`},
	})
}

func TestMath(t *testing.T) {
	atLeast := func(n float64) transform.Func { return transform.Clamp(n, math.Inf(1)) }
	atMost := func(n float64) transform.Func { return transform.Clamp(math.Inf(-1), n) }
	runRows(t, []row{
		{"integers multiply", `10`, transform.Multiply(-3), `-30`},
		{"and fractions", `2.5`, transform.Multiply(0.5), `1.25`},
		{"a product is exact within int64", `3002399751580331`, transform.Multiply(3), `9007199254740993`},
		{"and does not wrap just past it", `4611686018427387904`, transform.Multiply(2), `9223372036854776000`},
		{"nor far past it", `1e18`, transform.Multiply(1e18), `1e+36`},
		{"text is no number", `"1"`, transform.Multiply(2), "error: convert it"},
		{"a minimum lifts", `0.5`, atLeast(1), `1`},
		{"only what is below it", `1.5`, atLeast(1), `1.5`},
		{"a maximum lowers", `10.5`, atMost(10), `10`},
		{"only what is above it", `-10.5`, atMost(10), `-10.5`},
		{"an integer is compared exactly", `"9007199254740995"`, chain(to(v1beta1.TypeInt), atMost(9007199254740996)), `9007199254740995`},
	})
}

func TestConvert(t *testing.T) {
	text, whole, number, boolean := to(v1beta1.TypeString), to(v1beta1.TypeInt), to(v1beta1.TypeFloat64), to(v1beta1.TypeBool)
	quantity := transform.Convert(v1beta1.TypeFloat64, v1beta1.FormatQuantity)
	wholeQuantity := transform.Convert(v1beta1.TypeInt64, v1beta1.FormatQuantity)
	runRows(t, []row{
		{"a number is plain digits", `1e21`, text, `"1000000000000000000000"`},
		{"a boolean is its word", `false`, text, `"false"`},
		{"text is read as ParseBool does", `"T"`, boolean, `true`},
		{"which has no yes", `"yes"`, boolean, `error: cannot convert "yes" to bool`},
		{"1 is true", `1`, boolean, `true`},
		{"no other number is", `2`, boolean, `false`},
		{"true is 1", `true`, whole, `1`},
		{"an integer loses the fraction", `-1.9`, whole, `-1`},
		{"and the sign of zero", `-0.0`, chain(whole, text), `"0"`},
		{"text must be whole", `"1.5"`, whole, "error: invalid syntax"},
		{"an integer has a range", `1e30`, whole, "error: int64"},
		{"all of which text keeps", `"9223372036854775807"`, chain(whole, text), `"9223372036854775807"`},
		{"even where a float64 holds it", `"4611686018427387904"`, chain(whole, text), `"4611686018427387904"`},
		{"text is read as a number", `"1e3"`, number, `1000`},
		{"text stays text", `"a"`, text, `"a"`},
		{"an object stays an object", `{"a":1}`, to(v1beta1.TypeObject), `{"a":1}`},
		{"a list stays a list", `[1]`, to(v1beta1.TypeArray), `[1]`},
		{"a list is not text", `[1]`, text, "error: cannot convert [1] to string"},
		{"text needs a format to be an object", `"{}"`, to(v1beta1.TypeObject), "error: json or yaml"},
		{"a format must suit the type", `"1"`, transform.Convert(v1beta1.TypeInt, v1beta1.FormatJSON), "error: does not give"},
		{"a quantity is exact", `"700m"`, quantity, `0.7`},
		{"a large one too", `"4Ei"`, chain(wholeQuantity, text), `"4611686018427387904"`},
		{"a whole one loses the fraction", `"-1500m"`, wholeQuantity, `-1`},
		{"one that Kubernetes caps is refused", `"9Ei"`, quantity, "error: out of range"},
		{"a quantity has a syntax", `"1GB"`, quantity, `error: "1GB"`},
	})
}

func TestText(t *testing.T) {
	runRows(t, []row{
		{"a prefix is trimmed once", `"aab"`, transform.TrimPrefix("a"), `"ab"`},
		{"a suffix is trimmed from digits", `2e7`, transform.TrimSuffix("000"), `"20000"`},
		{"containers are as Go prints them", `{"b":[1,null],"a":true}`, transform.TrimPrefix(""), `"map[a:true b:[1 \u003cnil\u003e]]"`},
		{"a regexp gives the first match", `"a12b3"`, transform.Regexp(compile(t, `\d+`), 0), `"12"`},
		{"or its group", `"a12"`, transform.Regexp(compile(t, `a(\d)`), 1), `"1"`},
		{"which may be empty", `"a"`, transform.Regexp(compile(t, `(x)?a`), 1), `""`},
		{"but must exist", `"a"`, transform.Regexp(compile(t, `a`), 1), "error: no group 1"},
		{"as must a match", `"a"`, transform.Regexp(compile(t, `b`), 0), "error: does not match"},
		{"any items are joined", `["a",2e7,true,[1]]`, transform.Join(", "), `"a, 20000000, true, [1]"`},
		{"no items too", `[]`, transform.Join(","), `""`},
		{"only a list is joined", `"a"`, transform.Join(","), "error: not a list"},
		{"each occurrence is replaced", `"a-b-c"`, transform.Replace("-", ""), `"abc"`},
		{"a split keeps empty pieces", `"a,,b"`, transform.Split(","), `["a","","b"]`},
		{"no separator splits characters", `"aé"`, transform.Split(""), `["a","é"]`},
		{"characters are counted", `"ééé"`, transform.Truncate(2, false), `"éé"`},
		{"what fits gets no hash", `"éééééééééé"`, transform.Truncate(10, true), `"éééééééééé"`},
		{"a hash is within the length", `"hello world"`, transform.Truncate(10, true), `"h-b94d27b9"`},
		{"upper case", `"aé"`, conversion(v1beta1.ToUpper), `"AÉ"`},
		{"lower case", `"AÉ"`, conversion(v1beta1.ToLower), `"aé"`},
		{"base64 of digits", `12345678`, conversion(v1beta1.ToBase64), `"MTIzNDU2Nzg="`},
		{"base64 may end in a newline", `"YQ==\n"`, conversion(v1beta1.FromBase64), `"a"`},
		{"but needs its padding", `"YQ"`, conversion(v1beta1.FromBase64), "error: cannot decode"},
		{"any bytes pass between transforms", `"/w=="`, chain(conversion(v1beta1.FromBase64), conversion(v1beta1.ToBase64)), `"/w=="`},
		{"JSON is sorted and escaped", `{"b":"<","a":1e21}`, conversion(v1beta1.ToJSON), `"{\"a\":1e+21,\"b\":\"\\u003c\"}"`},
		{"YAML is sorted, and quotes what looks like more", `{"b":["yes"],"a":2e7}`, conversion(v1beta1.ToYAML), `"a: 20000000\nb:\n- \"yes\"\n"`},
		{"SHA-1 of text", `"abc"`, conversion(v1beta1.ToSHA1), `"a9993e364706816aba3e25717850c26c9cd0d89d"`},
		{"SHA-256 of JSON", `{}`, conversion(v1beta1.ToSHA256), `"44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a"`},
		{"SHA-512", `"abc"`, chain(conversion(v1beta1.ToSHA512), transform.Truncate(16, false)), `"ddaf35a193617aba"`},
		{"Adler-32 is decimal", `"Wikipedia"`, conversion(v1beta1.ToAdler32), `"300286872"`},
	})
}

func TestOnlyJSONAndHashesTakeNull(t *testing.T) {
	for name, want := range map[v1beta1.StringConversion]bool{
		v1beta1.ToJSON: true, v1beta1.ToSHA1: true, v1beta1.ToSHA256: true, v1beta1.ToSHA512: true, v1beta1.ToAdler32: true,
		v1beta1.ToUpper: false, v1beta1.ToLower: false, v1beta1.ToBase64: false, v1beta1.FromBase64: false, v1beta1.ToYAML: false,
	} {
		if _, got := transform.Conversion(name); got != want {
			t.Errorf("%s: got %t, want %t", name, got, want)
		}
	}
}

func TestFormat(t *testing.T) {
	runRows(t, []row{
		{"each verb gets its type", `20`, format("%d %.0[1]f %[1]x %[1]s %[1]v %03[1]d %[1]q"), `"20 20 14 20 20 020 \"20\""`},
		{"there is no exponent", `1e21`, format("%v %23[1]v %[1]d"), `"1000000000000000000000  1000000000000000000000 1000000000000000000000"`},
		{"nor in a padded fraction", `1e-7`, format("%010v"), `"00.0000001"`},
		{"text takes any scalar", `true`, format("%s %-5[1]s|"), `"true true |"`},
		{"a verb reaches into containers", `{"a":["b"]}`, format("%q"), `"map[\"a\":[\"b\"]]"`},
		{"an unused value is ignored", `1`, format("100%%"), `"100%"`},
		{"a fraction is no integer", `1.5`, format("%d"), "error: %d cannot print 1.5"},
		{"text is no number", `"1"`, format("%f"), "error: %f cannot print"},
		{"null in a list is not text", `[null]`, format("%s"), "error: which is null"},
		{"a star needs an integer", `"a"`, format("%*[1]s"), "error: width or precision"},
		{"each verb needs a value", `1`, format("%s-%s"), "error: needs 2 values, and has 1"},
		{"a lone percent sign is malformed", `1`, format("100%"), "error: write %%"},
		{"as is an unknown verb", `1`, format("%z"), "error: %z is not a verb"},
	})
	if diff := cmp.Diff([]string{"sq", "", "d"}, transform.ParseFormat("%s %%%[3]*[1]q %[1]s").Verbs(3)); diff != "" {
		t.Errorf("Verbs: -want +got:\n%s", diff)
	}
}

// Each of these would take far more than a request may, were it not rejected first.
func TestLimits(t *testing.T) {
	text := func(part string, n int) value.Value { return value.NewString(strings.Repeat(part, n)) }
	list := func(item string, n int) value.Value { return valuetest.Parse("[" + strings.Repeat(item+",", n) + "0]") }
	megabyte := strings.Repeat("a", 1<<20)
	aliases := []byte("- &a [a, a, a, a, a, a, a, a]\n")
	for name := 'b'; name <= 'z'; name++ {
		aliases = fmt.Appendf(aliases, "- &%c [*%c, *%[2]c, *%[2]c, *%[2]c]\n", name, name-1)
	}
	for _, tc := range []struct {
		reason string
		in     value.Value
		run    transform.Func
	}{
		{"a width", text("a", 1), format("%99999999999s")},
		{"a width from a value", value.NewInt(1 << 40), format("%*[1]d")},
		{"widths that add up", text("a", 1), format(strings.Repeat("%999999[1]s", 9000))},
		{"a width for each item", list("1", 9000), format("%999999v")},
		{"a width for each item that Go prints", list("1", 9000), format("%#999999v")},
		{"many verbs", text("a", 1), format(strings.Repeat("%%", limit.Verbs+1))},
		{"numbers that are slow to print", list("5e-324", 30_000), format("%.20e")},
		{"a growing replacement", text("a", 1<<20), transform.Replace("a", megabyte)},
		{"a search that nearly matches everywhere", text("abcdefghijklmnopq", 200_000), transform.Split(strings.Repeat("abcdefghijklmnopq", 100_000) + "!")},
		{"a growing join", list(`""`, 9000), transform.Join(megabyte)},
		{"long digits in a list", list("1e308", 20_000), transform.TrimPrefix("")},
		{"a split into many", text(",", 4<<20), transform.Split(",")},
		{"a slow search", text("a", 1<<20), transform.Regexp(compile(t, "(a?){1000}$"), 0)},
		{"a slow match", text("a", 1<<20), transform.Match([]transform.Pattern{{Regexp: compile(t, "(a?){1000}$")}}, value.Value{}, false)},
		{"a huge exponent", text("1e999999999", 1), transform.Convert(v1beta1.TypeInt, v1beta1.FormatQuantity)},
		{"deep JSON", text("[", 1<<20), fromJSON},
		{"numbers that are slow to read", value.NewString("[" + strings.Repeat("5e-324,", 30_000) + "0]"), fromJSON},
		{"deep YAML", text("- ", limit.Depth+1), fromYAML},
		{"long YAML", text("- a\n", 1<<20), fromYAML},
		{"slow numbers in YAML", text("- 5e-324\n", 30_000), fromYAML},
		{"aliases that multiply", text(string(aliases), 1), fromYAML},
		{"an alias within its anchor", text("&a [*a]", 1), fromYAML},
		{"indentation", valuetest.Parse(strings.Repeat("[", 250) + `"` + strings.Repeat(`a\n`, 20_000) + `"` + strings.Repeat("]", 250)), transform.ToYAML},
	} {
		// A tenth of the budget is quicker to use up.
		budget := newBudget()
		if err := budget.Spend(limit.Work / 10 * 9); err != nil {
			t.Fatal(err)
		}
		if _, err := tc.run(tc.in, budget); !errors.Is(err, limit.ErrExceeded) {
			t.Errorf("%s: got %.200v, want a limit", tc.reason, err)
		}
	}
}
