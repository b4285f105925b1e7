// Package transform has the functions that change a patch's value.
package transform

import (
	"cmp"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// A Func is a transform with its settings. It is safe for concurrent use, and its errors may quote its input.
//
// The caller sees to it that the input fits in a response, and charges for one pass over it. A Func charges for any
// further work, and rejects a result that is many times too large before it makes it.
type Func func(in value.Value, budget *limit.Budget) (value.Value, error)

// madeByteCost is what a byte of new text costs. It is for the memory, which a document may hold on to.
const madeByteCost = 4

// admitText fails unless a text of this many bytes may be made.
func admitText(bytes int, budget *limit.Budget) error {
	return cmp.Or(budget.Fits(bytes), budget.Spend(madeByteCost*bytes))
}

// textOf returns a value as the string transforms take it.
func textOf(v value.Value, budget *limit.Budget) (string, error) {
	if !v.IsContainer() {
		return v.Text(), nil
	}
	text, err := v.AppendMembers(nil, nil, budget.Fits)
	return wire.UnsafeString(text), cmp.Or(err, admitText(len(text), budget))
}

// onText makes a Func of a function of the input's text.
func onText(f func(text string, budget *limit.Budget) (string, error)) Func {
	return func(in value.Value, budget *limit.Budget) (value.Value, error) {
		text, err := textOf(in, budget)
		if err == nil {
			text, err = f(text, budget)
		}
		return value.NewString(text), err
	}
}

// mapText makes a Func of a function of the input's text that cannot fail.
func mapText(f func(string) string) Func {
	return onText(func(text string, _ *limit.Budget) (string, error) { return f(text), nil })
}
