package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types/ref"
)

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

	// selection found nothing at step, where -1 is the variable itself.
	selection *selection
	step      int
}

// Is reports whether this is the given read of the program.
func (m Missing) Is(read Read) bool {
	return m.selection != nil && int(m.selection.offset) == read.Offset
}

// Optional returns the read in the form that takes absence for an answer, or "" if it has none.
func (m Missing) Optional() string {
	s := m.selection
	if s == nil || m.step < 0 {
		return ""
	}
	at := s.start(m.step) + 1
	optional := s.spelled[:at] + "?" + s.spelled[at:]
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
		if texts[i] = f.text(key); kindOf(key) == kindString {
			texts[i] = fmt.Sprintf("%.80q", texts[i])
		}
	}
	return &failure{missing: []Missing{{
		Read: s.spelled, Variable: from.variable, Name: from.name, Keys: strings.Join(texts, ", "), selection: s, step: step,
	}}}
}

// and returns the unknown that two make together. Failures are shared, so it changes neither.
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
