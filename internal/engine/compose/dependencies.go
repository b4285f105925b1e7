package compose

import (
	"fmt"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
)

func (s *scope) awaitsDependencies() bool {
	return len(s.entry.DependsOn) > 0 && !s.res.exists() && s.res.heldBack == nil && !s.unblocked[s.entry]
}

// holdBackForDependencies holds back a new resource whose entry has dependsOn. Those may be later entries, so only
// checkDependencies can tell whether it had to.
func (s scope) holdBackForDependencies() {
	why := s.blocked[s.entry]
	if why == nil {
		why = s.unknownBecause(s.entry.Place.Field("dependsOn"), "it waits for its dependencies")
		if s.blocked == nil {
			s.blocked = map[*program.Entry]*unknown{}
		}
		s.blocked[s.entry] = why
	}
	s.res.heldBack = why
	s.markNotReady()
}

// checkDependencies says what the entries that were held back for their dependencies wait for. If some had no need to
// wait, it unblocks them and returns true: the run has to be repeated.
func (s scope) checkDependencies() (again bool, err error) {
	if len(s.blocked) == 0 {
		return false, nil
	}
	unblocked := map[*program.Entry]bool{}
	for i := range s.program.Entries {
		s.entry = &s.program.Entries[i]
		why := s.blocked[s.entry]
		if why == nil {
			continue
		}
		names, err := s.unreadyDependencies()
		if err != nil {
			return false, s.fail(why.at.place, err)
		}
		if len(names) == 0 {
			unblocked[s.entry] = true
			continue
		}
		for _, name := range names {
			why.await(awaited{Name: name}, awaited{Name: name, IsLoop: true})
		}
		why.reason = "it waits for " + spelling.List(names) + " to be ready"
		s.inform(CodeHeldBack, why.at.place, "the resource is held back because "+why.reason)
	}
	if len(unblocked) == 0 {
		return false, nil
	}
	maps.Copy(unblocked, s.unblocked)
	s.unblocked = unblocked
	return true, nil
}

// unreadyEntries says of each entry's name whether any of its resources is not ready. It is for after the entries' run.
func (r *run) unreadyEntries() map[string]bool {
	if r.unready == nil {
		r.unready = map[string]bool{}
		for _, u := range r.resources.wanted {
			r.unready[u.entry.Name] = r.unready[u.entry.Name] || !u.res.isReady()
		}
		for name := range r.loops.unknown {
			r.unready[name] = true
		}
	}
	return r.unready
}

// isReady goes by a resource's flag, but by its observed Ready condition if no step has looked at that.
func (r *run) isReady(res *resource) bool {
	if res.entry != nil || res.Ready != fnv1.Ready_READY_UNSPECIFIED {
		return res.isReady()
	}
	return r.saysReady(res.observed)
}

func (s scope) unreadyDependencies() ([]string, error) {
	var names []string
	for i, name := range s.entry.DependsOn {
		if err := s.budget.Spend(lookCost + len(name)); err != nil {
			return nil, err
		}
		var ready bool
		switch res := s.resources.byName[name]; {
		case s.standsForEntries(name, res):
			ready = !s.unreadyEntries()[name]
		case res == nil:
			s.warnOfMissingDependency(s.entry.Place.Field("dependsOn").Item(i), name)
		case res.leftOutBy != nil && !res.Object.Exists():
			ready = true
		default:
			ready = s.isReady(res)
		}
		if !ready {
			names = append(names, name)
		}
	}
	return names, nil
}

// standsForEntries reports whether a dependency is on this step's entries. One on a resource that entries with no base
// have left as another step made it is not.
func (r *run) standsForEntries(name string, res *resource) bool {
	entries := r.program.Named(name)
	untouched := res != nil && res.isDesired() && res.entry == nil && res.leftOutBy == nil
	return len(entries) > 0 && (!untouched || entries[0].ForEach != nil || entries[0].Select != nil || entries[0].ResourceName != nil)
}

func (s scope) warnOfMissingDependency(place program.Place, name string) {
	message := fmt.Sprintf("no entry and no resource is named %.253q", name)
	if len(s.results.list) < maxResults && s.budget.Spend(program.SuggestionCost(name, len(s.program.Entries))) == nil {
		if meant := spelling.Nearest(name, s.program.Names()); meant != "" {
			message += fmt.Sprintf("; did you mean %q?", meant)
		}
	}
	s.warn(place, message)
}
