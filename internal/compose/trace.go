package compose

import (
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A Trace records what a run did and why, for tools. A run without one does none of this work. What it holds stays
// valid after the run.
type Trace struct {
	// Patches are in the order in which they ran. One that failed is last.
	Patches []*PatchTrace
	// Resources has what became of each resource that an entry stands for, and of each that was kept without one.
	Resources []*ResourceTrace
	// Skipped is why the step changed nothing, if it did not get as far as its patches.
	Skipped string
	// FailedAt is the place in the input that ended the run with a fatal result, if one did.
	FailedAt string
}

// A PatchTrace is one run of one patch. Its values are Absent where the patch did not get that far.
type PatchTrace struct {
	// Place is where the patch stands in the input, such as resources[2].patches[0] or patchSets[0].patches[1].
	Place string
	// Via is the place of the PatchSet patch through which it ran, if any.
	Via string
	// Resource is the name of the composed resource for which it ran, if any.
	Resource string
	Type     string

	// From is where Sources were read. It is plan.Nowhere for an expression or a value.
	From plan.Location
	// Sources are the field paths that it read, or its expression.
	Sources []string
	// Variables are the values of a combine's variables, after their own transforms.
	Variables []value.Value
	// Input is the value before transforms, and Defaulted says that it is the patch's default.
	Input     value.Value
	Defaulted bool
	// Transforms are the patch's transforms that ran.
	Transforms []TransformTrace

	To          plan.Location
	ToFieldPath string
	// Merged says that the writes were merges.
	Merged bool
	Writes []Write

	// Skipped is why the patch did not write its own value. It may still have written a live one.
	Skipped string
	// Failed is the fatal error that the patch caused.
	Failed string
	// Sensitive says that its values come from a Secret or connection details, or go to a Secret. Tools must not show
	// them. Skipped and Failed are safe to show.
	Sensitive bool
}

// A TransformTrace is the result of one transform.
type TransformTrace struct {
	Type   string
	Result value.Value
}

// A Write is one value that a patch wrote or merged.
type Write struct {
	// Path has only fields and indexes.
	Path  value.Path
	Value value.Value
	// Result is what stood at the path afterwards. Only a merge makes it differ from Value.
	Result value.Value
}

// An Outcome is what became of a resource.
type Outcome string

// The outcomes.
const (
	// OutcomeComposed is a resource made of its base and patches.
	OutcomeComposed Outcome = "composed"
	// OutcomeKept is an existing resource that is declared again as it is. Patches to it had no effect.
	OutcomeKept Outcome = "kept"
	// OutcomeHeldBack is a new resource that has to wait.
	OutcomeHeldBack Outcome = "held back"
	// OutcomeLeftOut is a resource that is not wanted. If it exists it is deleted, unless it is also kept.
	OutcomeLeftOut Outcome = "left out"
	// OutcomeUntouched is a resource that an entry with no base did nothing to.
	OutcomeUntouched Outcome = "untouched"
)

// A ResourceTrace is what one entry did with one resource.
type ResourceTrace struct {
	// Place is where the entry stands in the input, such as resources[2]. It is empty for a resource with no entry.
	Place string
	Name  string
	// FromBase says that the entry started from its base, which replaced whatever was desired under that name.
	FromBase bool

	Outcome Outcome
	// Reason explains any outcome but OutcomeComposed.
	Reason string
	// NotReady is why a desired resource is not ready. It is empty for one that is.
	NotReady string
	// Details are the entry's connection details, as far as the run got with them.
	Details []DetailTrace
}

// A DetailTrace is one reading of one connection detail. It holds no value.
type DetailTrace struct {
	Place, Name string
	// Skipped is why it has no value. It is empty for one that was read.
	Skipped string
}
