package testrunner

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// blame returns the failure for an effect. It stands at the first fallback on the way from the missing value to the effect.
// If that way has none, or leads through another function, it stands at a read of the value.
func blame(r *cluster.Result, a *absence, e effect) *diagnostic.Diagnostic {
	s := search{Graph: r.Flows(), effect: e}
	at, best := a.reads[0], -1
	for _, start := range a.reads {
		s.seen = map[*flow.Flow]bool{}
		found, reaches := s.from(start)
		rank := 0
		if reaches {
			rank += 2
		}
		if found.fallback() != "" {
			rank++
		}
		if rank > best {
			at, best = found, rank
		}
	}
	d := &diagnostic.Diagnostic{
		Position: r.Composition.KeyAt(r.Steps[at.Step].InputPlace(), at.Place),
		Message:  fmt.Sprintf("if %s went missing for a moment, %s", a.name, e),
	}
	if why := at.fallback(); why != "" {
		d.Notes = []string{why}
	}
	return d
}

// fallback says how a read takes a missing value for an answer, if it is plain to see that it does.
func (r read) fallback() string {
	switch read := r.source.Field.Read; {
	case r.Role == program.RolePatch && r.Patch.Default != nil:
		return "the patch's default replaces the missing value; without one, an expression waits for it"
	case read != nil && read.Needs < len(read.Path):
		return ".? or has() treats the missing value as absent; a plain read waits for it"
	case read == nil && r.Role == program.RolePatch && !r.Patch.Required:
		return "an optional patch is skipped; with policy: {fromFieldPath: Required} its target keeps its live value"
	}
	return ""
}

// A search follows data to an effect.
type search struct {
	*flow.Graph
	effect effect
	seen   map[*flow.Flow]bool
}

// from reports whether a read leads to the effect. It returns the first fallback on the way, or else the read itself.
func (s search) from(r read) (_ read, reaches bool) {
	s.seen[r.Flow] = true
	to := r.To
	if r.Role == program.RoleCondition && r.Patch != nil {
		if guarded := s.Find(flow.Key{Step: r.Step, Place: r.Patch.Place, Via: r.Via, Resource: r.Resource}); guarded != nil {
			to = guarded.To
		}
	}
	if s.causes(r.Flow, to) {
		return r, true
	}
	for _, next := range s.Flows {
		i := slices.IndexFunc(next.From, func(source flow.Source) bool { return overlap(source.Address, to) })
		if i < 0 || s.seen[next] {
			continue
		}
		if found, reaches := s.from(read{next, next.From[i]}); reaches {
			if r.fallback() == "" && found.fallback() != "" {
				r = found
			}
			return r, true
		}
	}
	return r, false
}

// causes reports whether a flow that writes to an address could itself have the effect.
func (s search) causes(f *flow.Flow, to flow.Address) bool {
	if s.effect.field != nil && overlap(to, s.Resource(s.effect.resource, s.effect.field)) {
		return true
	}
	decides := f.Role == program.RoleCondition && to == nil || s.effect.field == nil && (f.Role == program.RoleForEach || f.Role == program.RoleResourceName)
	return decides && (f.Entry == nil || f.Resource == s.Group(s.effect.resource))
}

// overlap is false for a flow that writes nothing.
func overlap(a, b flow.Address) bool {
	return a != nil && b != nil && a.Overlaps(b)
}
