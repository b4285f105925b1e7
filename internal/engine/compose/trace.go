package compose

import (
	"iter"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Trace records what a run did and why, for tools. A run without one does none of this work. What it holds stays
// valid after the run. Its values may be secret; its reasons quote none.
type Trace struct {
	// Program is nil if the input is invalid.
	Program *program.Program
	// Sections are in the order in which they ran, but that of the input's vars comes first.
	Sections []*Section
	// Invalid has the rules of the validations that are false.
	Invalid []*program.Expression
	// Skipped is why the step changed nothing, if it did not get as far as its patches.
	Skipped Reason
	// Results has the code of each of the response's results, unless one is fatal.
	Results []Code
	// Failure is what ended the run with a fatal result, if something in the input did.
	Failure *Failure
}

// A Failure is the part of the input that a fatal result is about.
type Failure struct {
	Place program.Place
	// Span is the part of the expression there, if that is known.
	Span expr.Span
	// Patch is the patch that was running, if one was.
	Patch *PatchTrace
}

// A Section is one entry's work on one resource or on its matrix, the input's vars, a list of patches that belongs to no
// entry, or a resource that is kept without an entry.
type Section struct {
	// Place is that of the entry or the list, if there is either.
	Place program.Place
	Entry *program.Entry
	// Resource is the composed resource's name, or that of a loop that has no item to name.
	Resource string
	// FromBase says that the entry started from its base, which replaced whatever was desired under that name.
	FromBase bool

	// Outcome is empty if there is no resource, and for an entry that failed. Reason explains any but OutcomeComposed.
	Outcome Outcome
	Reason  Reason
	// NotReady is why a desired resource is not ready, if it is not.
	NotReady Reason
	// WaitsFor names the resources and loops that have yet to give what Reason says is not known.
	WaitsFor []string

	Patches []*PatchTrace
	Details []*DetailTrace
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

// A Reason says why something happened: to programs by its Code, and to people by its Text. The zero Reason is none.
type Reason struct {
	Code Code
	Text string
}

// A Code is a kind of reason or result.
type Code string

// The codes.
const (
	// CodeConditionFalse is a condition that is false.
	CodeConditionFalse Code = "ConditionFalse"
	// CodeUnknown is a value that is not known, a Required source among them.
	CodeUnknown Code = "Unknown"
	// CodeNoSource is an optional source that has no value.
	CodeNoSource Code = "NoSource"
	// CodeNoTarget is a target that stands for no field.
	CodeNoTarget Code = "NoTarget"
	// CodeNoResource is a resource that does not exist, or that nothing has made.
	CodeNoResource Code = "NoResource"
	// CodeLifecycle is a delete or CRD policy, or a patch's update policy.
	CodeLifecycle Code = "Lifecycle"
	// CodeUpdateSkip is an entry's update policy.
	CodeUpdateSkip Code = "UpdateSkip"
	// CodeNotReady is a readiness check that does not pass.
	CodeNotReady Code = "NotReady"
	// CodeHeldBack is a result that says only why resources are held back, as their sections do.
	CodeHeldBack Code = "HeldBack"
)

// A PatchTrace is one run of one patch. Its values are absent where the patch did not get that far.
//
// A string or key of a template counts as a patch, whose Template it is. Its target has the text of its place within the
// resource or the entry, and the segments of where it went in the resource, if it is for one.
type PatchTrace struct {
	Patch *program.Patch
	// Via is the place of the PatchSet patch through which it ran, if any.
	Via     program.Place
	Section *Section

	// Strings are the strings and keys of a patch of status.
	Strings []*PatchTrace
	// Variables are the values of a combine's variables, after their own transforms.
	Variables []value.Value
	// Input is the value before transforms, and Defaulted says that it is the patch's default.
	Input     value.Value
	Defaulted bool
	// Transformed has the result of each of the patch's transforms that ran.
	Transformed []value.Value
	Writes      []Write
	// Skipped is why the patch did not write its own value. It may still have written a live one.
	Skipped Reason
}

// A Write is one value that a patch wrote or merged.
type Write struct {
	// Path has only fields and indexes.
	Path   value.Path
	Value  value.Value
	Merged bool
	// Stands is what stood in the value's own fields afterwards. It differs only where a merge left the target as it was.
	Stands value.Value
	// Result is all that stood at the path after a merge. It is absent if that is large, because a loop may merge into it
	// for each item.
	Result value.Value
}

// A DetailTrace is one reading of one connection detail. It holds no value.
type DetailTrace struct {
	Detail *program.Detail
	// Skipped is why it has no value, if it has none.
	Skipped Reason
}

// Patches iterates over the patches in the order in which they ran. A nil Trace has none.
func (t *Trace) Patches() iter.Seq[*PatchTrace] {
	return func(yield func(*PatchTrace) bool) {
		for i := 0; t != nil && i < len(t.Sections); i++ {
			for _, p := range t.Sections[i].Patches {
				if !yield(p) {
					return
				}
			}
		}
	}
}

// WasSkipped reports whether the patch had no value of its own to write.
func (p *PatchTrace) WasSkipped() bool { return p.Skipped.Code != "" }

// Locate follows a path in what a template gave, by the traces of its strings. It returns the innermost part of the
// template on the way, and the rest of the path.
func Locate(t *program.Template, traces []*PatchTrace, path value.Path) (*program.Template, value.Path) {
	gave := func(t *program.Template) value.Value {
		if i := slices.IndexFunc(traces, func(p *PatchTrace) bool { return p.Patch.Template == t }); i >= 0 {
			return traces[i].Input
		}
		return value.Value{}
	}
	if len(path) == 0 {
		return t, nil
	}
	var index uint32
	for _, m := range t.Members {
		key := m.Key
		if m.ComputedKey != nil {
			key = gave(m.ComputedKey).Str()
		}
		switch step := path[0]; {
		case t.Kind == value.List && m.Value.Parts != nil && !gave(m.Value).Exists(): // The later items have moved up.
		case t.Kind == value.List && step.Type == value.SegmentIndex && step.Index == index,
			t.Kind == value.Object && step.Type == value.SegmentField && step.Field == key:
			return Locate(m.Value, traces, path[1:])
		default:
			index++
		}
	}
	return t, path
}
