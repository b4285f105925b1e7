package compose

import (
	"fmt"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/spelling"
)

const waitingForDependencies = "it waits for its dependencies"

// clearDependencies settles the turns that were held back for their dependencies. If some had no need to wait, it
// clears their entries and returns true: the run has to be repeated.
func (r *run) clearDependencies() (again bool, err error) {
	if len(r.waiting) == 0 {
		return false, nil
	}
	unready := map[string]bool{}
	for _, t := range r.roster.turns {
		unready[t.entry.Name] = unready[t.entry.Name] || !t.res.isReady()
	}
	for _, e := range r.unknownLoops {
		unready[e.Name] = true
	}

	cleared := map[*plan.Entry]bool{}
	for i, t := range r.waiting {
		if i > 0 && r.waiting[i-1].entry == t.entry {
			continue
		}
		r.cursor = cursor{entry: t.entry}
		switch awaited, err := r.awaited(unready); {
		case err != nil:
			return false, r.fail(t.entry.Place+".dependsOn", err)
		case len(awaited) > 0:
			reason := "it waits for " + spelling.List(awaited) + " to be ready"
			r.say(fnv1.Severity_SEVERITY_NORMAL, r.describe(t.entry.Place+".dependsOn")+": the resource is held back, as "+reason)
			r.traceWaiting(t.entry, reason)
		default:
			cleared[t.entry] = true
		}
	}
	r.cursor = cursor{}
	if len(cleared) == 0 {
		return false, nil
	}
	maps.Copy(cleared, r.cleared)
	r.cleared = cleared
	return true, nil
}

// awaited returns the current entry's dependencies that are not ready. It is told which entries are not.
func (r *run) awaited(unreadyEntries map[string]bool) ([]string, error) {
	var awaited []string
	for i, name := range r.entry.DependsOn {
		if err := r.budget.Spend(lookCost + len(name)); err != nil {
			return nil, err
		}
		var ready bool
		switch res := r.roster.byName[name]; {
		case r.standsForEntries(name, res):
			ready = !unreadyEntries[name]
		case res == nil:
			r.warnOfUnknownDependency(fmt.Sprintf("%s.dependsOn[%d]", r.entry.Place, i), name)
		case res.entry != nil || res.Ready != fnv1.Ready_READY_UNSPECIFIED:
			ready = res.isReady()
		case res.leftOutBy != nil:
			ready = true
		default:
			ready = r.hasCondition(res.observed, "Ready")
		}
		if !ready {
			awaited = append(awaited, name)
		}
	}
	return awaited, nil
}

// standsForEntries reports whether a dependency is on this step's entries. One on a resource that entries with no base
// have left as another step made it is not.
func (r *run) standsForEntries(name string, res *resource) bool {
	entries := r.plan.Named(name)
	untouched := res != nil && res.isDesired() && res.entry == nil && res.leftOutBy == nil
	return len(entries) > 0 && (!untouched || entries[0].ForEach != nil || entries[0].Select != nil)
}

func (r *run) warnOfUnknownDependency(place, name string) {
	message := fmt.Sprintf("no entry and no resource is named %.253q", name)
	if len(r.rsp.Results) < maxResults && r.budget.Spend(plan.SuggestionCost(name, len(r.plan.Entries))) == nil {
		if meant := spelling.Nearest(name, r.plan.Names()); meant != "" {
			message += fmt.Sprintf("; did you mean %q?", meant)
		}
	}
	r.warn(place, message)
}
