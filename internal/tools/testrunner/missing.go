package testrunner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// An effect is what a missing value does to one composed resource.
type effect struct {
	resource string
	// verb says what is done to it, or to its field if that is not nil.
	verb  string
	field value.Path
}

func (e effect) String() string {
	if e.field == nil {
		return fmt.Sprintf("resource %q would be %s", e.resource, e.verb)
	}
	return fmt.Sprintf("%s of resource %q would be %s", e.field, e.resource, e.verb)
}

// checkMissingValues takes away each value that the Composition reads, and fails for each line at which that has an effect.
// It settles the XR first, so that what was about to happen anyway is no effect.
func (t *testRun) checkMissingValues(ctx context.Context) {
	var settled *cluster.Result
	last, err := t.cluster.Settle(ctx, t.xr, t.settleLimit(), func(r *cluster.Result) error {
		settled = r
		return nil
	})
	switch {
	case err != nil:
		t.NotChecked = "its last reconcile fails"
	case !last.None():
		t.NotChecked = "its XR does not settle"
	case !settled.Composes():
		t.NotChecked = "its XR is paused or being deleted"
	}
	if t.NotChecked != "" {
		return
	}
	blamed := map[diagnostic.Position]bool{}
	for _, a := range absences(settled, t.cluster.Resources(t.xr)) {
		effects, err := t.effectsOf(ctx, a)
		if err != nil {
			t.Failures = append(t.Failures, diagnostic.Of(fmt.Errorf("cannot remove %s: %w", a.name, err))...)
			return
		}
		t.TakenAway++
		for _, e := range effects {
			if d := blame(settled, a, e); !blamed[d.Position] {
				blamed[d.Position], t.Failures = true, append(t.Failures, d)
			}
		}
	}
}

var errHasEffects = errors.New("the missing value has effects")

// effectsOf reconciles a copy of the cluster without a value, until it settles or a resource changes. The XR's status may
// change, because it only reports.
func (t *testRun) effectsOf(ctx context.Context, a *absence) (effects []effect, err error) {
	c, xr := t.cluster.Clone(t.xr)
	if err := a.take(c, xr); err != nil {
		return nil, err
	}
	before, fatal := c.AllResources(xr), false
	_, err = c.Settle(ctx, xr, t.settleLimit(), func(r *cluster.Result) error {
		// A resource that is made again has new values, which is another matter.
		if err := a.take(c, xr); err != nil {
			return err
		}
		if effects, fatal = effectsSince(before, c, xr), r.Failed() != nil; effects != nil {
			return errHasEffects
		}
		return ctx.Err()
	})
	if effects != nil || fatal && ctx.Err() == nil {
		return effects, nil
	}
	return nil, err
}

func effectsSince(before cluster.Resources, c *cluster.Cluster, xr *cluster.XR) (effects []effect) {
	after := c.AllResources(xr)
	changes := c.Diff(before, after)
	for _, name := range changes.Orphaned {
		effects = append(effects, effect{resource: name, verb: "orphaned"})
	}
	for _, name := range changes.Deleted {
		effects = append(effects, effect{resource: name, verb: "deleted"})
	}
	for _, name := range changes.Created {
		effects = append(effects, effect{resource: name, verb: "created"})
	}
	for _, name := range changes.Updated {
		effects = appendChanged(effects, name, nil, before[name].Object, after[name].Object)
	}
	return effects
}

// bookkeeping has the fields that the API server changes along with others, and the status of a nested XR.
var bookkeeping = []string{"metadata.generation", "metadata.managedFields", "metadata.resourceVersion", "status"}

// appendChanged appends an effect for each field that differs. A list counts as one field.
func appendChanged(effects []effect, resource string, at value.Path, was, is any) []effect {
	wasObject, _ := was.(map[string]any)
	isObject, _ := is.(map[string]any)
	switch {
	case reflect.DeepEqual(was, is) || slices.Contains(bookkeeping, at.String()):
	case len(wasObject) > 0 && (isObject != nil || is == nil) || len(isObject) > 0 && (wasObject != nil || was == nil):
		keys := slices.AppendSeq(slices.Collect(maps.Keys(wasObject)), maps.Keys(isObject))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			effects = appendChanged(effects, resource, under(at, key), wasObject[key], isObject[key])
		}
	case is == nil:
		effects = append(effects, effect{resource, "removed", at})
	default:
		effects = append(effects, effect{resource, "changed", at})
	}
	return effects
}
