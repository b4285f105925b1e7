package validate

import (
	"fmt"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// A patchSetUsage says how often a patch set is used, and on which kinds of resource.
type patchSetUsage struct {
	uses int
	// kind is that of the last use, and severalKinds says that another use has a different one.
	kind         string
	severalKinds bool
}

func (s *step) indexPatchSets() {
	s.sets = map[*program.PatchSet]patchSetUsage{}
	for _, e := range s.program.Entries {
		kind := e.Base.Field("kind").Str()
		for _, p := range e.Patches {
			if last := s.sets[p.Set]; p.Set != nil {
				s.sets[p.Set] = patchSetUsage{last.uses + 1, kind, last.severalKinds || last.uses > 0 && last.kind != kind}
			}
		}
	}
}

// checkUnusedSets warns of the patch sets that no entry uses, and checks their patches.
func (s *step) checkUnusedSets(overwrites *overwriteLog) {
	// These patches never run, so their reads and writes are discarded.
	defer func(log contextLog) { s.context = log }(s.context)
	s.context = contextLog{}
	last := map[string]*program.PatchSet{}
	for i, set := range s.program.PatchSets {
		last[set.Name] = &s.program.PatchSets[i]
	}
	for i := range s.program.PatchSets {
		set := &s.program.PatchSets[i]
		if s.sets[set].uses > 0 || set.Name == "" {
			continue
		}
		overwrites.add(s.walk(set.Nodes()))
		switch at := s.at(set.Place.Field("name")); {
		case last[set.Name] != set:
			s.report(at, RepeatedName,
				fmt.Sprintf("the patch set on line %d is named %.253q too, and replaces this one", s.at(last[set.Name].Place).Line, set.Name), "")
		case len(s.problems) == 0: // Or else the problem may be in the patch that was meant to use it.
			s.report(at, UnusedPatchSet, fmt.Sprintf("no entry uses the patch set %.253q", set.Name), "remove it, or use it in a patch of type PatchSet")
		}
	}
}
