package compose

import (
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/limit"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/protocol"
	"github.com/function-patchwork/function-patchwork/internal/spelling"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// What it costs to compose a resource, patches aside, and to look at one.
const (
	resourceCost = 3000
	lookCost     = 200
)

var (
	namePath      = value.Fields("metadata", "name")
	namespacePath = value.Fields("metadata", "namespace")
)

func (r *run) runEntry(e *plan.Entry) error {
	r.cursor = cursor{place: e.Place, entry: e}
	switch {
	case e.ForEach != nil:
		return r.loop()
	case e.Select == nil:
		return r.compose(r.roster.named(e.Name))
	}
	var err error
	selected := r.roster.sorted(func(res *resource) bool {
		if err == nil {
			err = r.budget.Spend(selectCost(e.Select, res))
		}
		return err == nil && selects(e.Select, res)
	})
	if err != nil {
		return r.fail(e.Place+".select", err)
	}
	for _, res := range selected {
		if err := r.compose(res); err != nil {
			return err
		}
	}
	return nil
}

func selectCost(s *plan.Selector, res *resource) int {
	cost := lookCost * (1 + len(s.Labels))
	if s.Name != nil {
		cost += s.Name.Cost(len(res.Name))
	}
	return cost
}

func selects(s *plan.Selector, res *resource) bool {
	if !res.isDesired() ||
		s.APIVersion != "" && s.APIVersion != res.Object.Field("apiVersion").Str() ||
		s.Kind != "" && s.Kind != res.Object.Field("kind").Str() {
		return false
	}
	for key, want := range s.Labels {
		if !value.Equal(res.Object.Field("metadata").Field("labels").Field(key), value.NewString(want)) {
			return false
		}
	}
	return s.Name == nil || s.Name.MatchString(res.Name)
}

// compose runs the current entry for one resource.
func (r *run) compose(res *resource) error {
	e := r.entry
	r.res, r.place = res, e.Place
	if len(r.roster.all) > limit.Resources {
		return r.fail(e.Place, limit.Errorf("a step may work on %d resources", limit.Resources))
	}
	if err := r.budget.Spend(resourceCost + heldByteCost*(len(res.Name)+len(e.Name))); err != nil {
		return r.fail(e.Place, err)
	}
	wanted, unknown, err := r.ask(e.Condition)
	switch {
	case err != nil:
		return err
	case !wanted && unknown == "":
		r.leaveOut("its condition is false")
		return r.readIfRetired(res)
	case r.isSkippedCRD(e.Base):
		r.leaveOut(skippedCRD)
		return nil
	}

	r.roster.turns = append(r.roster.turns, turn{e, res})
	if started, err := r.start(); err != nil || !started {
		return err
	}
	switch {
	case unknown != "" && res.exists():
		r.warn(e.Condition.Place, "the resource stays until its condition is known: "+unknown)
	case unknown != "":
		r.warn(e.Condition.Place, r.holdBack("its condition is not known: "+unknown))
		return nil
	case !res.exists() && len(e.DependsOn) > 0 && !r.cleared[e]:
		r.holdBack(waitingForDependencies)
		r.waiting = append(r.waiting, turn{e, res})
		return nil
	}
	return r.work()
}

// work runs the current entry's patches, and then asks what the resource has to tell.
func (r *run) work() error {
	e, res := r.entry, r.res
	if err := r.patches(e.Patches, nil); err != nil || !res.isDesired() {
		return err
	}
	if r.isSkippedCRD(res.Object) { // Its patches have made it one.
		res.Object = value.Value{}
		r.roster.dropTurn()
		r.leaveOut(skippedCRD)
		return nil
	}
	notReady, err := r.checkReadiness()
	if err != nil {
		return err
	}
	r.traceComposed(notReady)
	return r.gatherDetails()
}

// start readies the current resource for the entry's patches, and returns whether there is anything to patch.
func (r *run) start() (bool, error) {
	e, res := r.entry, r.res
	switch {
	case e.Base.Exists():
		if err := r.claim(); err != nil {
			return false, err
		}
		res.Desired, res.treatment = protocol.Desired{Name: res.Name, Object: r.arena.Adopt(e.Base)}, treatment{maker: e}
	case res.isDesired():
	case res.leftOutBy != nil || r.rsp.Composite.Ready == fnv1.Ready_READY_FALSE:
		// A fatal result would stop whatever the resource is waiting for.
		r.traceResource(OutcomeUntouched, "no earlier step or entry has made it yet")
		if res.leftOutBy != nil && !res.heldBack {
			r.roster.dropTurn()
		}
		return false, nil
	default:
		names := namesOf(r.roster.sorted((*resource).isDesired))
		return false, r.fail(e.Place, fmt.Errorf("the entry has no base, and no earlier step or entry has made this resource; those made so far are: %s", spelling.List(names)))
	}
	res.entry = e
	if e.ForEach != nil {
		res.loop = e
	}
	r.applyLifecycle()
	if !res.exists() {
		return true, nil
	}
	for _, path := range [...]value.Path{namePath, namespacePath} {
		if live := res.observed.Field("metadata").Field(path[1].Field); live.Str() == "" {
			r.arena.Delete(&res.Object, path)
		} else if err := r.arena.Set(&res.Object, path, live); err != nil {
			return false, r.fail(e.Place, fmt.Errorf("cannot give the resource its name: %w", err))
		}
	}
	return true, nil
}

// leaveOut decides that the current entry does not make its resource. What others made under that name stays.
func (r *run) leaveOut(reason string) {
	if !r.entry.Base.Exists() {
		r.traceResource(OutcomeUntouched, reason)
		return
	}
	r.res.leftOutBy = r.entry
	r.traceResource(OutcomeLeftOut, reason)
}

// holdBack keeps the current resource, which does not exist, from being created, and returns what to say of that.
func (r *run) holdBack(reason string) string {
	r.res.Object, r.res.leftOutBy, r.res.heldBack = value.Value{}, r.entry, true
	r.wantsDetails = r.wantsDetails || len(r.entry.Details) > 0
	r.markNotReady()
	r.traceResource(OutcomeHeldBack, reason)
	return "the resource is held back, as " + reason
}
