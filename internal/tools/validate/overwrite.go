package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// maxRivals is how many of the next patches to one field are compared with an earlier one.
const maxRivals = 16

// A use is one run of a patch.
type use struct {
	*program.Patch

	readsContext bool
	// sure says that no condition and no transform keeps it from writing once it has a value.
	sure bool
	// hasValue says that it always has one.
	hasValue bool
}

// replaces reports whether u replaces its target whenever an earlier patch has written there.
func (u *use) replaces(earlier *use) bool {
	switch {
	case u.ReadsResource && !earlier.ReadsResource:
		return false
	case earlier.Required && !u.Required: // The earlier one may be there to hold the resource back.
		return false
	case u.hasValue:
		return !earlier.Required
	case u.From != earlier.From || earlier.Default != nil:
		return false
	case u.Expression != nil:
		return earlier.Expression != nil && earlier.Expression.Text() == u.Expression.Text()
	}
	had := needs(earlier.Patch)
	return !slices.ContainsFunc(needs(u.Patch), func(path *program.Path) bool { return !slices.Contains(had, path) })
}

// needs returns the sources without which a patch has no value. A program has one Path for each text.
func needs(p *program.Patch) []*program.Path {
	var paths []*program.Path
	if p.Source != nil {
		paths = append(paths, p.Source)
	}
	if p.Combine != nil {
		for _, v := range p.Combine.Variables {
			if v.Default == nil {
				paths = append(paths, v.Source)
			}
		}
	}
	return paths
}

// fates has, for each patch that has run, what overwrote it. That is nil unless it was the same patch each time, as a
// patch in a set may be a default that entries override.
type fates struct {
	order []*program.Patch
	by    map[*program.Patch]*program.Patch
}

type field struct {
	location program.Location
	path     string
}

// settle finds out what becomes of the patches of one list.
func (f *fates) settle(ran []use) {
	if f.by == nil {
		f.by = map[*program.Patch]*program.Patch{}
	}
	rivals, contextRivals := map[field][]*use{}, map[field][]*use{}
	for i := range slices.Backward(ran) {
		u, later := &ran[i], rivals
		if u.To == program.Environment || u.To == program.Context {
			later = contextRivals
		}
		if by, seen := f.by[u.Patch]; !seen {
			f.order, f.by[u.Patch] = append(f.order, u.Patch), overwriter(u, later)
		} else if by != nil && by != overwriter(u, later) {
			f.by[u.Patch] = nil
		}
		// The secret's patches write only text, and a merge keeps some of what was there.
		if u.sure && u.Target.Plain && !u.Merges && !u.Once && u.To != program.SecretRef {
			at := field{u.To, u.Target.Segments.String()}
			later[at] = append(later[at], u)
		}
		if u.readsContext && len(contextRivals) > 0 {
			contextRivals = map[field][]*use{}
		}
	}
}

// overwriter returns the later patch that always replaces what u wrote, if there is one.
func overwriter(u *use, later map[field][]*use) *program.Patch {
	target := plainPart(u.Target.Segments)
	for end := len(target); end > 0 && len(later) > 0; end-- {
		rivals := later[field{u.To, target[:end].String()}]
		for _, rival := range slices.Backward(rivals[max(len(rivals)-maxRivals, 0):]) {
			if rival.replaces(u) {
				return rival.Patch
			}
		}
	}
	return nil
}

func (s *step) reportOverwritten() {
	for _, p := range s.fates.order {
		by := s.fates.by[p]
		if by == nil {
			continue
		}
		f := Finding{
			Position: s.keyAt(p.Place), Rule: Overwritten,
			Message:    fmt.Sprintf("the patch on line %d always overwrites what this one writes to %.300s", s.keyAt(by.Place).Line, p.Target.Text),
			Suggestion: "remove one of them, or change its toFieldPath",
		}
		if len(by.Target.Segments) < len(p.Target.Segments) {
			f.Suggestion = "swap them, or have that one merge with policy.toFieldPath"
		}
		s.add(f)
	}
}
