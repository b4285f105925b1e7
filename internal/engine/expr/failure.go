package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// A failure is an error or an unknown, passed along as a value. No container or optional ever holds one.
type failure struct {
	opaque
	message string
	// at is an error's offset in the expression, in characters. It is negative until locate sets it.
	at int32
	// missing is nil for an error.
	missing []Missing
}

func (f *failure) isUnknown() bool { return f.missing != nil }

func (*failure) Type() ref.Type { return types.ErrType }

// errorf returns an error value. It is charged, as && and || can ignore errors and go on.
func (f *frame) errorf(format string, args ...any) *failure {
	f.spend(5 * callCost)
	f.hold(messageRunes)
	return &failure{message: oneLine(fmt.Sprintf(format, args...)), at: -1}
}

// locate sets the offset of v, if v is an error without one.
func locate(v ref.Val, at int32) ref.Val {
	if failed, ok := v.(*failure); ok && failed.at < 0 {
		failed.at = at
	}
	return v
}

// failures combines the failures of several operands. The first error wins, so that an unknown cannot hide one. Without an
// error, the unknowns are merged.
type failures struct{ result *failure }

// add records v if it is a failure, and reports whether it is.
func (fs *failures) add(v ref.Val) bool {
	failed, ok := v.(*failure)
	switch {
	case !ok:
	case fs.result == nil, fs.result.isUnknown() && !failed.isUnknown():
		fs.result = failed
	case fs.result.isUnknown():
		fs.result = fs.result.and(failed)
	}
	return ok
}

// or returns v, unless it or an earlier operand failed.
func (fs *failures) or(v ref.Val) ref.Val {
	if fs.add(v); fs.result != nil {
		return fs.result
	}
	return v
}

func isFailure(v ref.Val) bool {
	_, ok := v.(*failure)
	return ok
}

// maxMissing bounds the reads that one unknown result lists.
const maxMissing = 16

// A Missing is a read that makes a result unknown. Only Name and Keys quote values.
type Missing struct {
	// Read is the chain of fields, keys and indexes as it is written.
	Read string
	// Variable is where the value that was read comes from, and Name the first key below that, such as a resource's name.
	Variable Variable
	Name     string
	// Keys are the values of the chain's computed keys.
	Keys string
	// Mark is the reason of the mark that the read met, if it met one.
	Mark fmt.Stringer

	// step is the index of the selection's step that found nothing, or -1 for the variable itself.
	selection *selection
	step      int
}

// Is reports whether this is the given read of the program.
func (m Missing) Is(read Read) bool {
	return m.selection != nil && int(m.selection.offset) == read.Offset
}

// Optional returns the read in optional syntax, such as a.?b.orValue(...), or "" if it has no such form.
func (m Missing) Optional() string {
	s := m.selection
	if s == nil || m.step < 0 {
		return ""
	}
	at := s.start(m.step) + 1
	optional := s.text[:at] + "?" + s.text[at:]
	if s.presence {
		return "has(" + optional + ")"
	}
	return optional + ".orValue(...)"
}

// unknown reports that a step found nothing, after the given computed keys.
func (s *selection) unknown(f *frame, step int, from origin, keys []ref.Val) *failure {
	f.spend(2 * callCost * (1 + len(keys)))
	texts := make([]string, len(keys))
	for i, key := range keys {
		if texts[i] = f.text(key); typeOf(key) == typeString {
			texts[i] = fmt.Sprintf("%.80q", texts[i])
		}
	}
	return &failure{missing: []Missing{{
		Read: s.text, Variable: from.variable, Name: from.name, Keys: strings.Join(texts, ", "), selection: s, step: step,
	}}}
}

// and merges two unknowns. Failures are shared, so it modifies neither.
func (f *failure) and(other *failure) *failure {
	missing := slices.Clip(f.missing)
	for _, m := range other.missing {
		switch {
		case m.Mark != nil && missing[0].Mark == nil:
			missing = slices.Concat([]Missing{m}, missing[:min(len(missing), maxMissing-1)])
		case len(missing) < maxMissing && !slices.ContainsFunc(missing, m.sameSource):
			missing = append(missing, m)
		}
	}
	if len(missing) == len(f.missing) && &missing[0] == &f.missing[0] {
		return f
	}
	return &failure{missing: missing}
}

func (m Missing) sameSource(other Missing) bool {
	return m.Variable == other.Variable && m.Name == other.Name && m.Mark == other.Mark
}
