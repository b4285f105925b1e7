package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// maxCompared is how many of the next patches to one field are compared with an earlier one.
const maxCompared = 16

// A patchUse is a patch in the list that runs it. A patch in a set has one for each use of the set.
type patchUse struct {
	*program.Patch

	readsContext bool
	// unconditional says that no condition and no transform keeps it from writing once it has a value.
	unconditional bool
	// hasValue says that it always has one.
	hasValue bool
}

// replaces reports whether u replaces its target whenever an earlier patch has written there.
func (u *patchUse) replaces(earlier *patchUse) bool {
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
	had := neededSources(earlier.Patch)
	return !slices.ContainsFunc(neededSources(u.Patch), func(path *program.Path) bool { return !slices.Contains(had, path) })
}

// neededSources returns the sources without which a patch has no value. A program has one Path for each text.
func neededSources(p *program.Patch) []*program.Path {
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

// An overwriteLog has the patch that overwrites each patch, or nil. A patch in a set may be a default that entries
// override, so it counts only if the same patch overwrites all its uses.
type overwriteLog struct {
	order []*program.Patch
	by    map[*program.Patch]*program.Patch
}

type target struct {
	location program.Location
	path     string
}

// add compares the patches of one list with each other.
func (l *overwriteLog) add(list []patchUse) {
	if l.by == nil {
		l.by = map[*program.Patch]*program.Patch{}
	}
	// Writes to the context are separate, because a read between two of them makes the first one count.
	laterWrites, laterContextWrites := map[target][]*patchUse{}, map[target][]*patchUse{}
	for i := range slices.Backward(list) {
		u, later := &list[i], laterWrites
		if isInContext(u.Writes()) {
			later = laterContextWrites
		}
		if by, seen := l.by[u.Patch]; !seen {
			l.order, l.by[u.Patch] = append(l.order, u.Patch), overwriter(u, later)
		} else if by != nil && by != overwriter(u, later) {
			l.by[u.Patch] = nil
		}
		// The secret's patches write only strings, and a merge keeps some of what was there.
		if u.unconditional && u.Target.Plain && !u.Merges && !u.Once && u.To != program.SecretRef {
			at := target{u.To, u.Target.Segments.String()}
			later[at] = append(later[at], u)
		}
		if u.readsContext && len(laterContextWrites) > 0 {
			laterContextWrites = map[target][]*patchUse{}
		}
	}
}

// overwriter returns the later patch that always replaces what u wrote, if there is one.
func overwriter(u *patchUse, later map[target][]*patchUse) *program.Patch {
	path := u.Target.Segments.PlainPrefix()
	for end := len(path); end > 0 && len(later) > 0; end-- {
		writes := later[target{u.To, path[:end].String()}]
		for _, next := range slices.Backward(writes[max(len(writes)-maxCompared, 0):]) {
			if next.replaces(u) {
				return next.Patch
			}
		}
	}
	return nil
}

func (s *step) reportOverwrites(l *overwriteLog) {
	for _, p := range l.order {
		by := l.by[p]
		if by == nil {
			continue
		}
		suggestion := "remove one of them, or change its toFieldPath"
		if len(by.Target.Segments) < len(p.Target.Segments) {
			suggestion = "swap them, or have that one merge with policy.toFieldPath"
		}
		s.report(s.keyAt(p.Place), Overwritten,
			fmt.Sprintf("the patch on line %d always overwrites what this one writes to %.300s", s.keyAt(by.Place).Line, p.Target.Text), suggestion)
	}
}
