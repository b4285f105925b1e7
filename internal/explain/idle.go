package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/compose"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// An idler is a base or a patch that would set the field in focus, and was not used.
type idler struct {
	line   int
	reason string
}

func (e *Explanation) idlers() []idler {
	if e.focus == nil || len(e.focus.field) == 0 || e.err != nil {
		return nil
	}
	var idlers []idler
	add := func(s *step, node, use string, place ...string) {
		if e.focus.resource != "" && node != e.flows.node(e.focus.resource) {
			return
		}
		if reason := e.whyIdle(s, use); reason != "" {
			idlers = append(idlers, idler{e.line(s, place...), reason})
		}
	}
	ran, based := map[*flow]bool{}, map[place]bool{}
	for _, r := range e.runs {
		ran[r.flow] = ran[r.flow] || e.wants(r.Resource)
	}
	for _, s := range e.steps {
		for _, sec := range s.sections {
			based[place{s, sec.place}] = based[place{s, sec.place}] || e.baseValue(s, sec).Exists()
		}
		for at, entry := range s.entries {
			if !based[place{s, at}] && e.focus.get(entry.Base).Exists() {
				add(s, entry.Name, at, at, "base", e.focus.field.String())
			}
		}
	}
	for _, f := range e.flows.all {
		target, _ := value.ParsePath(f.toText) // A malformed one is empty.
		if !ran[f] && len(target) > 0 && strings.Contains(f.place, "patches[") && target.Overlaps(e.focus.field) {
			add(f.step, f.node, cmp.Or(f.via, f.place), f.place)
		}
	}
	slices.SortFunc(idlers, func(a, b idler) int { return cmp.Or(a.line-b.line, strings.Compare(a.reason, b.reason)) })
	return slices.Compact(idlers)
}

// whyIdle says why a step did not get to a place in its input, or "" if the trace does not tell.
func (e *Explanation) whyIdle(s *step, at string) string {
	if skipped := s.trace().Skipped; skipped != "" {
		return "its step is skipped, as " + skipped
	}
	owner, _, _ := strings.Cut(at, ".")
	entry, hasItems := s.entries[owner], false
	for _, sec := range s.sections {
		if sec.place != owner || !e.wants(sec.name) {
			continue
		}
		if hasItems = true; sec.outcome != nil && sec.outcome.Outcome != compose.OutcomeComposed {
			return fmt.Sprintf("%s is %s, as %s", sec.name, sec.outcome.Outcome, sec.outcome.Reason)
		}
		if i := slices.IndexFunc(sec.runs, func(r *run) bool { return r.Place == at && r.Skipped != "" }); i >= 0 {
			return "its patch set is skipped, as " + sec.runs[i].Skipped
		}
	}
	if s.ran != nil && s.ran.Trace != nil && entry != nil && entry.ForEach != nil && !hasItems {
		return fmt.Sprintf("the forEach of %s has no items, or they are not known yet", entry.Name)
	}
	return ""
}
