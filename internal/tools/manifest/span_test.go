package manifest

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// marked returns a text with « and » around a position.
func marked(text string, p diagnostic.Position) string {
	lines := strings.Split(text, "\n")
	insert := func(line, column int, mark string) {
		runes := []rune(lines[line-1])
		lines[line-1] = string(runes[:column-1]) + mark + string(runes[column-1:])
	}
	insert(p.EndLine, p.EndColumn, "»")
	insert(p.Line, p.Column, "«")
	return strings.Join(lines, "\n")
}

var unmarked = strings.NewReplacer("«", "", "»", "")

func TestAtHasAnEnd(t *testing.T) {
	for reason, want := range map[string]string{
		"Columns count characters.":                   "a: «é😀 b» # c",
		"A plain scalar may be folded.":               "a: «b\n  c»\nd: e",
		"An escaped quote does not close a string.":   `a: «"b\"\\"» # "`,
		"Nor does a doubled one.":                     "a: «'b''\n  c'» # '",
		"An empty string has its quotes.":             `a: «""»`,
		"A null that is left out is empty.":           "a:«»\n&x b: c",
		"A block ends at its last character.":         "a: «|+ # b\n  # c\n  d»\n\ne: f",
		"An empty block is its header.":               "a: «>-»\nb: c",
		"An anchor and a tag are a part of the node.": "a: «&x !!str # b\n  'c'»",
		"An alias ends at its name.":                  "b: &x [c]\na: «*x»",
		"A block collection ends with its last item.": "a:\n  «b:\n  - c\n  - d: e» # f\ng: h",
		"A flow collection ends at its bracket.":      "a: «[b, {c: d}, # ]\n  ]» # ]",
		"So does an empty one.":                       "a: «{ }»",
		"And one whose last value is left out.":       "{a: «{b: , c}»}",
		"A pair in a list has no braces.":             "{a: «[b: c]»}",
	} {
		text := unmarked.Replace(want)
		if diff := cmp.Diff(want, marked(text, parse(t, text).At("a"))); diff != "" {
			t.Errorf("%s\nAt(...): -want, +got:\n%s", reason, diff)
		}
	}
}

func TestKeyAtHasAnEnd(t *testing.T) {
	for _, want := range []string{"«a»: b", `{«"a"»:1}`, "? «a»\n: b"} {
		text := unmarked.Replace(want)
		if diff := cmp.Diff(want, marked(text, parse(t, text).KeyAt("a"))); diff != "" {
			t.Errorf("KeyAt(...): -want, +got:\n%s", diff)
		}
	}
}

func TestSpanAt(t *testing.T) {
	cases := map[string]struct{ reason, part, want string }{
		"Plain":      {"The span is found in the line.", "c.d", "a: b + «c.d» + e"},
		"Quoted":     {"Quotes and wide characters do not shift it.", "c", `a: "'é' + «c»"`},
		"Literal":    {"It may be on a later line.", "c", "a: | # c\n  b +\n\n    «c»\n"},
		"Folded":     {"It may cross lines.", "c + d", "a: >-\n  b + «c +\n  d» + e"},
		"Anchored":   {"An anchor does not shift it.", "c", "a: &x 'b + «c»'"},
		"AtTheEnd":   {"What is missing is just past the last character.", "", "a: |\n  b +«»\nc: d"},
		"Escaped":    {"An escape counts as it is written.", "c", `a: "\"b\"\u00e9\/\n\t«c»"`},
		"HasEscapes": {"It may be inside the span.", `c["d"]`, `a: "b + «c[\"d\"]» + e"`},
		"Continued":  {"So may an escaped line break be.", "cd", "a: \"b «c\\\n  d» e\""},
		"Doubled":    {"A doubled quote is an escape too.", "c", `a: '''b'' + «c»'`},
		"RareEscape": {"After one that only YAML has, the whole string stands for it.", "c", `a: «"\e c"»`},
		"Alias":      {"An alias stands for all of its string.", "c", "b: &x b + c\na: «*x»"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			text := unmarked.Replace(tc.want)
			d := parse(t, text)
			start := strings.LastIndex(d.Text("a"), tc.part)
			got := marked(text, d.SpanAt(expr.Span{Start: start, End: start + len(tc.part)}, "a"))
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\nSpanAt(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestKeySpanAt(t *testing.T) {
	for key, want := range map[string]string{
		"a/${c}":         "l:\n- a/${«c»}: c",
		"${b['x'][0].c}": `l: [{"${b['x'][0].«c»}": c}]`,
		"'${c}'":         `l: [{"${c}": c, "'${«c»}'": c}]`,
	} {
		text, start := unmarked.Replace(want), strings.LastIndex(key, "c")
		got := parse(t, text).KeySpanAt(expr.Span{Start: start, End: start + 1}, program.Place("l").Item(0).Field(key))
		if diff := cmp.Diff(want, marked(text, got)); diff != "" {
			t.Errorf("KeySpanAt(...): -want, +got:\n%s", diff)
		}
	}
}
