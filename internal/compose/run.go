package compose

import (
	"cmp"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// EnvironmentKey is the context key of the environment.
const EnvironmentKey = "apiextensions.crossplane.io/environment"

var (
	environmentPath = value.Fields(EnvironmentKey)
	apiVersionPath  = value.Fields("apiVersion")
	kindPath        = value.Fields("kind")
)

// A run is one pass over a plan. It builds the call's response.
type run struct {
	*call
	plan  *plan.Plan
	trace *Trace

	// xr is the observed XR, and liveXR the part of it that Crossplane applied, once it has been asked for.
	xr, liveXR value.Value
	// context holds the environment. unknown has its shape, with true at each field that is not known yet.
	context, unknown value.Value
	// details are this step's connection details, and wantsDetails says that an entry would have given some.
	details      value.Value
	wantsDetails bool
	// unknownDetails says, by name, why a detail's expression is not known.
	unknownDetails value.Value
	secretRef      value.Value
	globals        globals
	// origin has the labels that name the XR, once they have been asked for.
	origin []value.Member
	// crdBases says of each entry whether its base is a CRD, once that has been asked.
	crdBases []bool

	// cleared has the entries whose dependencies are known to be met, and waiting the turns of the others.
	cleared map[*plan.Entry]bool
	waiting []turn
	// unknownLoops are the forEach entries whose items are not known.
	unknownLoops []*plan.Entry
	unsaid       int
	// saidBytes is the size of the conditions' messages and the requirements so far.
	saidBytes int

	cursor
}

// A cursor is where a run is.
type cursor struct {
	// place is the part of the input that is at work, and via the PatchSet patch that led there.
	place, via string
	entry      *plan.Entry
	res        *resource
	item       *item
	// secretKeys says whether the keys of the entry's items could come from a Secret, once that has been asked.
	secretKeys *bool
	// retired says that res is only being read: see readIfRetired.
	retired bool
	// input is the value of a cel transform.
	input value.Value
	// patchTrace is nil unless a patch is running and being traced.
	patchTrace *PatchTrace
}

func (r *run) execute() error {
	var fault error
	err := func() error {
		defer value.Catch(&fault)
		return r.step()
	}()
	if fault != nil {
		err = r.fail(r.place, fault)
	}
	if err != nil {
		r.traceFailure(err)
		return err
	}
	for _, res := range r.roster.all {
		if res.isDesired() {
			r.rsp.Resources = append(r.rsp.Resources, res.Desired)
		}
	}
	r.sayHowManyUnsaid()
	return nil
}

// step does what the input says, in its order.
func (r *run) step() error {
	if err := r.load(); err != nil {
		return err
	}
	if answered, err := r.require(); err != nil || !answered {
		return err
	}
	switch wanted, unknown, err := r.ask(r.plan.Condition); {
	case err != nil:
		return err
	case unknown != "":
		return r.fail(r.plan.Condition.Place, fmt.Errorf("cannot tell whether the step is wanted, as %s", unknown))
	case !wanted:
		r.traceSkippedStep("its condition is false")
		return r.keepOrphans()
	}

	if err := r.nameXR(); err != nil {
		return err
	}
	if err := r.patches(r.plan.Environment, nil); err != nil {
		return err
	}
	for i := range r.plan.Entries {
		if err := r.runEntry(&r.plan.Entries[i]); err != nil {
			return err
		}
	}
	r.cursor = cursor{}
	if again, err := r.clearDependencies(); err != nil || again {
		return err
	}
	for _, last := range [...]func(*run) error{(*run).finish, (*run).refuseRenames, (*run).connect, (*run).keepOrphans, (*run).setConditions} {
		if err := last(r); err != nil {
			return err
		}
		r.cursor = cursor{}
	}
	r.rsp.Context = r.context
	return nil
}

// load takes in the request's state.
func (r *run) load() error {
	r.place = "the request"
	if err := r.budget.Spend(lookCost * (len(r.req.Observed.Resources) + len(r.req.Desired.Resources))); err != nil {
		return r.fail(r.place, err)
	}
	r.xr = r.arena.Adopt(value.Encoded(r.req.Observed.Composite.Object))
	for i := range r.req.Observed.Resources {
		source := &r.req.Observed.Resources[i]
		res := r.roster.named(source.Name)
		res.source, res.observed = source, r.arena.Adopt(value.Encoded(source.Object))
	}
	for i := range r.req.Desired.Resources {
		res := r.roster.named(r.req.Desired.Resources[i].Name)
		res.Desired = r.req.Desired.Resources[i].Unchanged()
		res.Object = r.arena.Adopt(res.Object)
	}

	r.context = r.arena.Adopt(value.Encoded(r.req.Context))
	env := r.context.Field(EnvironmentKey)
	if env.Field("apiVersion").Str() != "" || env.Field("kind").Str() != "" {
		return nil
	}
	slot, err := r.arena.Slot(&r.context, environmentPath)
	if err != nil {
		return err
	}
	if slot.Kind() != value.Object {
		*slot = value.NewNull()
	}
	return r.setType(slot, value.NewString("internal.crossplane.io/v1alpha1"), value.NewString("Environment"))
}

// nameXR gives the desired XR the type of the observed one.
func (r *run) nameXR() error {
	return r.setType(&r.rsp.Composite.Object, value.NewString(r.xr.Field("apiVersion").Str()), value.NewString(r.xr.Field("kind").Str()))
}

func (r *run) setType(object *value.Value, apiVersion, kind value.Value) error {
	if err := r.arena.Set(object, apiVersionPath, apiVersion); err != nil {
		return err
	}
	return r.arena.Set(object, kindPath, kind)
}

// owe charges for work that cannot fail. If that uses up the budget, the next charge fails.
func (r *run) owe(cost int) { _ = r.budget.Spend(cost) }

// makeRoom refuses a text or an object that would not fit in a response beside those that it has made room for.
func (r *run) makeRoom(v value.Value) error {
	r.saidBytes += v.Size()
	return cmp.Or(r.budget.Fits(r.saidBytes), r.admit(v, 0))
}

func (r *run) markNotReady() { r.rsp.Composite.Ready = fnv1.Ready_READY_FALSE }
