package render

import (
	"github.com/function-patchwork/function-patchwork/internal/manifest"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// PlanOf returns what a step's input compiles to, or nil if the step is
// another function's or its input is refused. Running the step tells why.
func PlanOf(step manifest.Step) *plan.Plan {
	if !step.Ours() {
		return nil
	}
	input, err := value.FromInterface(step.Input)
	if err != nil {
		return nil
	}
	p, _ := plan.Compile(string(input.AppendPayload(nil)))
	return p
}
