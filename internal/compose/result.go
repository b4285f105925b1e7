package compose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/plan"
)

// maxResults bounds a response's results, as Crossplane makes an event of each on every reconcile.
const maxResults = 50

// resultCost is what it costs to word a result and to look for it among the others.
const resultCost = 3000

// brief cuts a path, a name or an expression to what a message may quote of it.
func brief(text string) string { return text[:min(len(text), 300)] }

func newResult(severity fnv1.Severity, message string) *fnv1.Result {
	return &fnv1.Result{Severity: severity, Message: strings.ToValidUTF8(message, "\uFFFD"), Target: fnv1.Target_TARGET_COMPOSITE.Enum()}
}

// describe returns a place, with the resource or entry that the run is at.
func (r *run) describe(place string) string {
	name := ""
	if r.res != nil && !r.keysAreSecret() {
		name = r.res.Name
	} else if r.entry != nil {
		name = r.entry.Name
	}
	if r.via != "" {
		place += " via " + r.via
	}
	return plan.Describe(cmp.Or(place, "the request"), name)
}

// fail returns the error that ends the run.
func (r *run) fail(place string, err error) error {
	if r.trace != nil {
		r.trace.FailedAt = place
	}
	return fmt.Errorf("%s: %w", r.describe(place), err)
}

func (r *run) warn(place, message string) {
	r.say(fnv1.Severity_SEVERITY_WARNING, r.describe(place)+": "+message)
}

// say adds a result, unless it is a repeat or one too many.
func (r *run) say(severity fnv1.Severity, message string) {
	r.owe(resultCost)
	switch {
	case slices.ContainsFunc(r.rsp.Results, func(said *fnv1.Result) bool { return said.GetMessage() == message }):
	case len(r.rsp.Results) < maxResults:
		r.rsp.Results = append(r.rsp.Results, newResult(severity, message))
	default:
		r.unsaid++
	}
}

func (r *run) sayHowManyUnsaid() {
	if r.unsaid > 0 {
		r.rsp.Results = append(r.rsp.Results, newResult(fnv1.Severity_SEVERITY_WARNING, fmt.Sprintf("%d more results are left out", r.unsaid)))
	}
}
