package expr

import (
	"fmt"
	"strings"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// FuzzExpression checks that nothing panics, that messages are one line, that Gives is right, and that an answer
// comes out the same twice.
func FuzzExpression(f *testing.F) {
	for _, group := range answers {
		for text := range group.want {
			f.Add(text)
		}
	}
	for line := range strings.Lines(agreed) {
		f.Add("cel.bind(S, xr.spec, " + line + ")")
	}
	vars := sample(f)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Compile(text, everywhere)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\r\n") {
				t.Errorf("the error has several lines: %q", err)
			}
			return
		}
		var seen [2]string
		for i := range seen {
			budget := limit.NewBudget(t.Context(), 1<<16)
			_ = budget.Spend(limit.Work - limit.Work/100)
			result, err := p.Eval(vars, &budget)
			if err == nil && result.Missing == nil && !p.Gives(result.Value.Kind()) {
				t.Errorf("the result is %s, which Gives rules out", result.Value.Kind())
			}
			seen[i] = fmt.Sprint(result.Value.Text(), result.Missing, err)
		}
		if seen[0] != seen[1] {
			t.Errorf("got %q, and then %q", seen[0], seen[1])
		}
	})
}
