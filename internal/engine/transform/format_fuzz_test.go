package transform_test

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

// A probe prints itself as Go would print the type that each verb needs.
type probe struct {
	decoded any
	// plain is set when it meets what we print in plain digits, and Go with an exponent.
	plain *bool
}

func (p probe) Format(f fmt.State, verb rune) {
	arg := p.decoded
	if number, ok := arg.(float64); ok {
		_, hasPrecision := f.Precision()
		switch whole := number == math.Trunc(number) && number >= -1<<63 && number < 1<<63; {
		case whole && (strings.ContainsRune("bcdoOxXU", verb) || verb == 'v' && !hasPrecision):
			arg = int64(number)
			*p.plain = *p.plain || verb == 'v' && (math.Abs(number) > 1<<53 || math.Signbit(number) && number == 0)
		case strings.ContainsRune("bxX", verb):
			fmt.Fprint(f, "%!") // Go's binary exponents are never what was meant.
		case verb == 'v' && !hasPrecision:
			*p.plain = *p.plain || strings.ContainsAny(fmt.Sprint(number), "e")
		}
	}
	fmt.Fprintf(f, fmt.FormatString(f, verb), arg)
}

// indexedPercent finds a bad index in a %%, as in "LIKE '%[a]%'". Go drops that text without a word, and we reject it.
var indexedPercent = regexp.MustCompile(`%[-+# 0-9.*]*(\[([^\]]*\])?[0-9.*]*)+%`)

func FuzzFormat(f *testing.F) {
	for _, format := range []string{
		"", "plain", "%s-%d-%f-%t", "%v|%v|%v|%v|%v", "%[2]*[1]s", "%.[2]*[3]f", "%[3]5f", "%.[3]2f", "%-08.3[3]f", "%+[2]d %#[2]x % [1]X %[1]q", "%#[5]v %6[5]s",
		"100%", "%%", "%5%", "%!", "%[0]d", "%[9]d", "%[2]c%[2]U", "%-----5s", "%1000001s", "%[2]T", "%08[3]v %+[3]v %#[3]v % [3]v", "%[1][2]d", "%[]", "%[%",
	} {
		f.Add(format, "text", int32(7), 1.25)
	}
	for seed := range 500 {
		s := valuetest.New(seed)
		verb := s.Text("#", "0", "+", "-", " ", "3", ".", "*", "[1]", "[2]", "[3]", "[4]", "[5]") + string(valuetest.Pick(s, []rune("vvvvTtbcdoOqxXUeEfFgGs%")...))
		f.Add("%"+verb, "é", valuetest.Pick[int32](s, 0, -7, 2e7), valuetest.Pick(s, 0, -1.5, 20, 1e-7, 1e19))
	}
	f.Fuzz(func(t *testing.T, format, text string, whole int32, number float64) {
		var plain bool
		decoded := []any{text, float64(whole), number, whole%2 == 0, []any{text, map[string]any{"k": text}}}
		// A star needs an int, and fmt asks no Formatter about %T or %p.
		args := []any{text, int(whole), probe{number, &plain}, decoded[3], decoded[4]}
		values := make([]value.Value, len(decoded))
		for i := range decoded {
			values[i], _ = value.FromInterface(decoded[i])
		}
		parsed := transform.ParseFormat(format)
		got, err := parsed.Print(values, newBudget())
		if errors.Is(err, limit.ErrExceeded) || math.IsNaN(number) || math.IsInf(number, 0) {
			return
		}
		verbs := parsed.Verbs(len(values))
		mayQuoteIt := strings.Contains(format+text, "!") || strings.ContainsAny(verbs[1]+verbs[2], "cq")
		if !mayQuoteIt && strings.Contains(got.Str(), "%!") {
			t.Fatalf("%q gave %s", format, got)
		}
		want, _, _ := strings.Cut(fmt.Sprintf(format, args...), "%!(EXTRA")
		if strings.Contains(want, "%!") || strings.Contains(format+text, "EXTRA") || plain || strings.Contains(verbs[1]+verbs[2], "T") {
			return
		}
		// Go takes a whole number as a character, or for a least number of digits; here it is text, or a float64.
		if strings.Contains(verbs[1], "q") || strings.Contains(verbs[1], "v") && strings.Contains(format, ".") {
			return
		}
		if err != nil && strings.Contains(format, "p") {
			return // Go prints the address of a list.
		}
		if err != nil && indexedPercent.MatchString(format) {
			return
		}
		if err != nil || got.Str() != want {
			t.Fatalf("%q gave %q, %v; want %q", format, got.Str(), err, want)
		}
	})
}
