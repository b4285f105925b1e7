package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// An unusedWriter is a base, a template's string or a patch that would set the field in focus, and was not used.
type unusedWriter struct {
	line   int
	reason string
}

func (e *Explanation) unusedWriters() (unused []unusedWriter) {
	if e.focus == nil || len(e.focus.field) == 0 || e.failed() {
		return nil
	}
	ran := map[*flow.Flow]bool{}
	for _, p := range e.patches {
		ran[p.flow] = ran[p.flow] || e.wants(p.Section.Resource)
	}
	for _, f := range e.flows.Flows {
		var below value.Path
		switch {
		case e.focus.resource != "" && f.Resource != e.flows.Group(e.focus.resource):
			continue
		case f.Role == program.RoleBase && e.focus.get(f.Entry.Base).Exists() &&
			!slices.ContainsFunc(e.sections(f.Step), func(s *compose.Section) bool { return s.Entry == f.Entry && len(e.constantsOf(s)) > 0 }):
			below = e.focus.field
		case f.Role == program.RoleTemplate && !ran[f] && f.Writes.Path.Overlaps(e.focus.field):
		case f.Role != program.RolePatch || ran[f] || !targetsField(f.Patch, e.focus.field):
			continue
		}
		if reason := e.whyUnused(f); reason != "" {
			unused = append(unused, unusedWriter{e.line(f.Step, f.Place, below...), reason})
		}
	}
	slices.SortFunc(unused, func(a, b unusedWriter) int { return cmp.Or(a.line-b.line, strings.Compare(a.reason, b.reason)) })
	return slices.Compact(unused)
}

// whyUnused says why a step did not get to a flow, or "" if the trace does not tell.
func (e *Explanation) whyUnused(f *flow.Flow) string {
	if f.Step >= len(e.result.Steps) || e.result.Steps[f.Step].Trace == nil {
		return ""
	}
	trace, hasItems := e.result.Steps[f.Step].Trace, false
	if trace.Skipped.Code != "" {
		return "its step is skipped because " + trace.Skipped.Text
	}
	for _, section := range trace.Sections {
		if f.Entry == nil || section.Entry != f.Entry || section.Outcome == "" || !e.wants(section.Resource) {
			continue
		}
		if hasItems = true; section.Outcome != compose.OutcomeComposed {
			return fmt.Sprintf("%s is %s because %s", section.Resource, section.Outcome, section.Reason.Text)
		}
		if i := slices.IndexFunc(section.Patches, func(p *compose.PatchTrace) bool { return p.Patch.Place == f.Via && p.WasSkipped() }); i >= 0 {
			return "its patch set is skipped because " + section.Patches[i].Skipped.Text
		}
	}
	if f.Entry != nil && f.Entry.ForEach != nil && !hasItems {
		return fmt.Sprintf("the forEach of %s has no items, or they are not known yet", f.Entry.Name)
	}
	return ""
}
