package compose

import (
	"errors"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

var (
	apiVersionPath = value.Fields("apiVersion")
	kindPath       = value.Fields("kind")
)

// A run is one pass over a program. It holds all that the pass changes, and builds the call's response.
type run struct {
	*call
	program *program.Program
	tracer  *tracer

	xr resource
	// context holds the environment.
	context value.Value
	marks   marks

	// globals are the input's vars. learned counts the changes to items and required, which may make a variable known.
	globals *vars
	learned int

	variables  variables
	required   required
	loops      loops
	connection connection
	results    results
	secrecy    *secrecy

	// unblocked has the entries whose dependencies are known to be ready, and blocked those that wait for theirs.
	unblocked map[*program.Entry]bool
	blocked   map[*program.Entry]*unknown
	// unready is the answer of unreadyEntries.
	unready map[string]bool
	// selected has the names of the resources that each select has matched, and that each resourceName has given.
	selected map[*program.Entry][]string
	// keptMerges has the patches that have merged a live value into a resource already.
	keptMerges map[keptMerge]bool
	// origin has the labels that name the XR, once they have been asked for.
	origin []value.Member
	// at is the place at work, to blame if a value turns out to be malformed or past a limit.
	at site
	// extraBytes is the size of the conditions' messages and the requirements so far.
	extraBytes int
}

// execute fills in the response. Its error is the message of a fatal result.
func (r *run) execute() error {
	var fault error
	err := func() error {
		defer value.Catch(&fault)
		return r.step()
	}()
	if fault != nil {
		err = &failure{at: r.at, err: fault}
	}
	if failed, ok := errors.AsType[*failure](err); ok {
		r.tracer.fail(failed)
		err = r.describeFailure(failed)
	}
	r.tracer.finish(r)
	return err
}

// step does what the input says, in its order.
func (r *run) step() error {
	top := scope{run: r}
	if err := top.load(); err != nil {
		return err
	}
	r.globals = top.newVars(r.program.Vars)
	if answered, err := top.require(); err != nil || !answered {
		return err
	}
	s, wanted, err := top.decide(r.program.Condition)
	switch {
	case err != nil:
		return err
	case s.doubt != nil && !s.doubt.marked:
		return &failure{at: s.siteAt(r.program.Condition.Place), err: errors.New("cannot determine whether to run the step"), why: s.doubt}
	case !wanted:
		r.tracer.skipStep(conditionFalse)
		return top.inTurn(scope.keepOrphans, scope.respond)
	}

	if s.doubt == nil {
		err = s.validate()
	}
	if err == nil {
		err = s.composeAll()
	}
	if err != nil {
		return err
	}
	if again, err := top.checkDependencies(); err != nil || again {
		return err
	}
	if err := s.runPatches(r.program.Status); err != nil {
		return err
	}
	if err := s.inTurn(scope.finishResources, scope.checkIdentities, scope.connect, scope.keepUndecided, scope.keepOrphans); err != nil {
		return err
	}
	r.rsp.Context = r.context
	return top.inTurn(scope.setConditions, scope.respond)
}

func (s scope) inTurn(phases ...func(scope) error) error {
	for _, phase := range phases {
		if err := phase(s); err != nil {
			return err
		}
	}
	return nil
}

// load takes in the request's state.
func (s scope) load() error {
	r, req := s.run, &s.req
	if err := s.begin("the request", lookCost*(len(req.Observed.Resources)+len(req.Desired.Resources))); err != nil {
		return err
	}
	r.xr = resource{Desired: r.rsp.Composite, source: &req.Observed.Composite, observed: r.arena.Adopt(value.Encoded(req.Observed.Composite.Object))}
	for i := range req.Observed.Resources {
		source := &req.Observed.Resources[i]
		res := r.resources.named(source.Name)
		res.source, res.observed = source, r.arena.Adopt(value.Encoded(source.Object))
	}
	for i := range req.Desired.Resources {
		res := r.resources.named(req.Desired.Resources[i].Name)
		res.Desired = req.Desired.Resources[i].Unchanged()
		res.Object = r.arena.Adopt(res.Object)
	}

	r.context = r.arena.Adopt(value.Encoded(req.Context))
	if err := r.takeOver(); err != nil {
		return s.fail("the request", fmt.Errorf("cannot read the context key %s: %w", UnknownKey, err))
	}
	env := r.context.Field(program.EnvironmentKey)
	if env.Field("apiVersion").Str() != "" || env.Field("kind").Str() != "" {
		return nil
	}
	slot := r.environment()
	if slot.Kind() != value.Object {
		*slot = value.NewNull()
	}
	return r.setType(slot, "internal.crossplane.io/v1alpha1", "Environment")
}

// composeAll runs the environment's patches, and then the entries.
func (s scope) composeAll() error {
	xr := &s.xr
	if err := s.setType(&xr.Object, xr.observed.Field("apiVersion").Str(), xr.observed.Field("kind").Str()); err != nil {
		return err
	}
	s.sealInherited(xr)
	if err := s.runPatches(s.program.Environment); err != nil {
		return err
	}
	for i := range s.program.Entries {
		s.entry = &s.program.Entries[i]
		if err := s.runEntry(); err != nil {
			return err
		}
	}
	return nil
}

// respond puts the desired state and the results into the response.
func (s scope) respond() error {
	s.at = s.siteAt("the response")
	s.rsp.Composite, s.rsp.Resources = s.xr.Desired, s.rsp.Resources[:0]
	for _, res := range s.resources.all {
		if res.isDesired() {
			s.rsp.Resources = append(s.rsp.Resources, res.Desired)
		}
	}
	s.reportWaits()
	s.rsp.Results = s.describeResults()
	return s.handOver()
}

// environment returns the environment, to write to.
func (r *run) environment() *value.Value {
	slot, _ := r.arena.Slot(&r.context, program.EnvironmentPath) // The context is an object.
	return slot
}

func (r *run) setType(object *value.Value, apiVersion, kind string) error {
	if err := r.arena.Set(object, apiVersionPath, value.NewString(apiVersion)); err != nil {
		return err
	}
	return r.arena.Set(object, kindPath, value.NewString(kind))
}

func (r *run) markNotReady() { r.xr.Ready = fnv1.Ready_READY_FALSE }

// conditionStatus is kinds.ConditionStatus, charged for.
func (r *run) conditionStatus(object value.Value, conditionType string) string {
	r.charge(object.Field("status").Field("conditions").Size())
	return kinds.ConditionStatus(object, conditionType)
}

// saysReady reports whether an object's Ready condition is True.
func (r *run) saysReady(object value.Value) bool { return r.conditionStatus(object, "Ready") == "True" }
