package explain

import (
	"context"

	"github.com/function-patchwork/function-patchwork/internal/compose"
	"github.com/function-patchwork/function-patchwork/internal/render"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// Masked stands in for what is not shown.
const Masked = "<secret>"

// A Mask knows the secret data of one reconcile, for a command that shows parts of it in its own way.
type Mask struct {
	secrecy *secrecy
	hidden  map[*compose.PatchTrace]bool
}

// Reconcile is render.Run, with the Mask that its result and its error have to be shown through.
func Reconcile(ctx context.Context, in *render.Inputs) (*render.Result, *Mask, error) {
	e := Run(ctx, in)
	m := &Mask{secrecy: e.secrecy, hidden: map[*compose.PatchTrace]bool{}}
	for _, r := range e.runs {
		m.hidden[r.PatchTrace] = e.secrecy.hides(r)
	}
	return e.result, m, e.err
}

// Hides reports whether a patch's values are secret, by whatever way they got to it.
func (m *Mask) Hides(patch *compose.PatchTrace) bool { return m.hidden[patch] }

// Holds reports whether a value has secret data in it.
func (m *Mask) Holds(v value.Value) bool { return m.secrecy.holds(v) }

// Text masks the secret data in a message, and all that patches have made of it.
func (m *Mask) Text(message string) string { return m.secrecy.messages.Replace(message) }
