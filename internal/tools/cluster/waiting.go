package cluster

import (
	"cmp"
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster/companions"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A Hold is a resource that a step neither creates nor changes, and why.
type Hold struct {
	// Name is that of the resource, or of a loop whose items are not known.
	Name     string
	Reason   string
	Position diagnostic.Position
	// Protected says that it is kept though nothing wants it. Any other waits.
	Protected bool
}

// Waiting returns the resources that do not exist, and that a step holds back, sorted by name.
func (r *Result) Waiting() []Hold {
	holds, desired := map[string]Hold{}, r.ComposedByName()
	for _, s := range r.Steps {
		if emulation, ok := s.Runner.(Emulation); ok && emulation.Name == companions.Sequencer {
			for name := range s.Request.GetDesired().GetResources() {
				if s.Response.GetDesired().GetResources()[name] == nil {
					holds[name] = Hold{Name: name, Reason: "it comes later in a sequence", Position: r.Composition.KeyAt(s.Place)}
				}
			}
		}
		for _, section := range s.Sections() {
			if section.Outcome == compose.OutcomeHeldBack {
				holds[section.Resource] = r.hold(s, section)
			}
		}
	}
	maps.DeleteFunc(holds, func(name string, _ Hold) bool { return desired[name] != nil })
	return sortedHolds(holds)
}

// Kept returns the resources that exist, and that a step leaves as they are for want of a value or of an entry.
func (r *Result) Kept() []Hold {
	holds, desired := map[string]Hold{}, r.ComposedByName()
	for _, s := range r.Steps {
		for _, section := range s.Sections() {
			switch {
			case section.Outcome == compose.OutcomeKept && section.Reason.Code != compose.CodeUpdateSkip && desired[section.Resource] != nil:
				holds[section.Resource] = r.hold(s, section)
			case section.FromBase:
				delete(holds, section.Resource)
			}
		}
	}
	return sortedHolds(holds)
}

func (r *Result) hold(s *StepRun, section *compose.Section) Hold {
	h := Hold{Name: section.Resource, Reason: section.Reason.Text, Protected: section.Reason.Code == compose.CodeLifecycle}
	if section.Entry != nil {
		h.Position = r.Composition.InInput(s.Step, section.Place)
	}
	return h
}

func sortedHolds(holds map[string]Hold) []Hold {
	return slices.SortedFunc(maps.Values(holds), func(a, b Hold) int { return cmp.Compare(a.Name, b.Name) })
}

// Sections returns those of the step's trace, if it has one.
func (s *StepRun) Sections() []*compose.Section {
	if s.Trace == nil {
		return nil
	}
	return s.Trace.Sections
}
