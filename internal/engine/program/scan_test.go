package program

import (
	"strings"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
)

// FuzzScan holds that a string can be put together again from its pieces, and that the scanner and CEL's parser agree on
// where an expression ends.
func FuzzScan(f *testing.F) {
	for _, seed := range []string{
		"", "a $5 $$6 $${b}", "$$${a}${b}", "${", "${{}", `{'a': {'}': "{"}}`, `r'\' + '}'`, `bR"\" + b'}'`, `'''it's }'''`, `"\"}"`, "1 // it's }\n", `[r, br]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		pieces, unclosed := scan(text)
		var again strings.Builder
		for _, p := range pieces {
			if p.start == 0 {
				again.WriteString(strings.ReplaceAll(p.text, "${", "$${"))
			} else if again.WriteString("${" + p.text + "}"); !strings.HasPrefix(text[p.start:], p.text) {
				t.Errorf("%q does not start at %d", p.text, p.start)
			}
		}
		if unclosed == 0 && again.String() != text || unclosed > 0 && !strings.HasSuffix(text[:unclosed], "${") {
			t.Errorf("got %q, not closed at %d", again.String(), unclosed)
		}

		if _, err := expr.Compile(text, anywhere); err == nil {
			if pieces, _ := scan("${" + text + "\n}}"); len(pieces) != 2 || pieces[0].text != text+"\n" {
				t.Errorf("the expression is scanned as %+v", pieces)
			}
		}
	})
}
