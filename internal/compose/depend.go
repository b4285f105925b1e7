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
func (r *run) clearDependencies() bool {
	if len(r.waiting) == 0 {
		return false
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
		if awaited := r.awaited(unready); len(awaited) > 0 {
			reason := "it waits for " + spelling.List(awaited) + " to be ready"
			r.say(fnv1.Severity_SEVERITY_NORMAL, r.describe(t.entry.Place+".dependsOn")+": the resource is held back, as "+reason)
			r.traceWaiting(t.entry, reason)
		} else {
			cleared[t.entry] = true
		}
	}
	r.cursor = cursor{}
	if len(cleared) == 0 {
		return false
	}
	maps.Copy(cleared, r.cleared)
	r.cleared = cleared
	return true
}

// awaited returns the current entry's dependencies that are not ready. It is told which entries are not.
func (r *run) awaited(unreadyEntries map[string]bool) []string {
	var awaited []string
	for i, name := range r.entry.DependsOn {
		var ready bool
		switch res := r.roster.byName[name]; {
		case len(r.plan.Named(name)) > 0:
			ready = !unreadyEntries[name]
		case res == nil:
			r.warnOfUnknownDependency(fmt.Sprintf("%s.dependsOn[%d]", r.entry.Place, i), name)
		case res.entry != nil || res.Ready != fnv1.Ready_READY_UNSPECIFIED:
			ready = res.isReady()
		case res.leftOutBy != nil:
			ready = true
		default:
			ready = hasCondition(res.observed, "Ready")
		}
		if !ready {
			awaited = append(awaited, name)
		}
	}
	return awaited
}

func (r *run) warnOfUnknownDependency(place, name string) {
	message := fmt.Sprintf("no entry and no resource is named %.253q", name)
	if len(r.rsp.Results) < maxResults {
		if meant := spelling.Nearest(name, r.plan.Names()); meant != "" {
			message += fmt.Sprintf("; did you mean %q?", meant)
		}
	}
	r.warn(place, message)
}
