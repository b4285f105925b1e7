package compose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/protocol"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

var (
	namePath      = value.Fields("metadata", "name")
	namespacePath = value.Fields("metadata", "namespace")
)

func (s scope) runEntry() error {
	switch {
	case s.entry.ForEach != nil:
		return s.runLoop()
	case s.entry.Select != nil:
		return s.runSelect()
	}
	return s.composeNamed()
}

// composeNamed runs an entry without select, for its resource or that of one item.
func (s scope) composeNamed() error {
	e := s.entry
	s.locals = s.newVars(e.Vars)
	switch {
	case e.ResourceName == nil && s.item == nil:
		return s.compose(s.resources.named(e.Name))
	case e.ResourceName == nil:
		return s.compose(s.resources.named(e.Name + "-" + s.item.key.Str()))
	}
	name, failed := s.resourceName()
	if failed == nil {
		res := s.resources.named(name)
		res.namedBy = e
		s.noteSelected(name)
		return s.compose(res)
	}
	// A resource that is not wanted needs no name.
	s.res = &resource{Desired: protocol.Desired{Name: e.Name}}
	if _, wanted, err := s.decide(e.Condition); err != nil || wanted || onlyLimit(failed) != nil {
		return cmp.Or(err, failed)
	}
	s.leaveOut(conditionFalse)
	return nil
}

func (s scope) resourceName() (string, error) {
	t := s.entry.ResourceName
	s.at, s.doubt = s.siteAt(t.Place), nil
	v, why, err := s.render(t)
	switch name := asKey(v).Str(); {
	case err != nil:
		return "", err
	case why != nil:
		return "", &failure{at: s.at, err: errors.New("the name is not known"), why: why}
	case name == "":
		return "", s.fail(t.Place, errors.New("must give a string that is not empty"))
	case len(name) > limit.KeyBytes:
		return "", s.fail(t.Place, limit.Errorf("a resourceName may have %d bytes", limit.KeyBytes))
	default:
		return name, nil
	}
}

// compose runs the entry for one resource.
func (s scope) compose(res *resource) error {
	s.res = res
	e := s.entry
	if len(s.resources.all) > limit.Resources {
		return s.fail(e.Place, limit.Errorf("a step may work on %d resources", limit.Resources))
	}
	if err := s.begin(e.Place, resourceCost+heldByteCost*(len(res.Name)+len(e.Name))); err != nil {
		return err
	}
	if !e.Base.Exists() {
		s = s.inDoubt(res.heldBack)
	}
	s, wanted, err := s.decide(e.Condition)
	switch {
	case err != nil:
		return err
	case !wanted:
		s.leaveOut(conditionFalse)
		return s.readRetained()
	case s.skipsCRD(e.Base):
		s.leaveOut(skippedCRD)
		return nil
	case e.Base.Exists():
		return s.composeFromBase()
	case !res.Object.Exists():
		return s.composeMissing()
	}
	switch {
	case s.doubt == nil || res.heldBack != nil:
	case res.exists():
		s.results.add(s.run, result{true, CodeUnknown, site{place: e.Place, entry: e}, "the entry's patches change nothing", s.doubt})
	case !s.doubt.awaits(res):
		s.holdBack(e.Place, s.doubt)
	}
	return s.work()
}

func (s scope) composeFromBase() error {
	e, res := s.entry, s.res
	if err := s.checkName(); err != nil {
		return err
	}
	if s.doubt != nil && res.canBeKept() {
		s.warnOf(CodeUnknown, e.Place, "the resource is kept as it is", s.doubt)
		return s.keepInDoubt(keeping)
	}
	res.Desired, res.progress = protocol.Desired{Name: res.Name}, progress{maker: e}
	var why *unknown
	var err error
	switch {
	case s.doubt != nil:
		s.holdBack(e.Place, s.doubt)
		err = s.sketchBase()
	case s.awaitsDependencies():
		err = s.sketchBase()
	case e.Template != nil && s.skipsUpdate():
	default:
		res.Object, why, err = s.renderBase()
	}
	switch {
	case err != nil:
	case why != nil && res.canBeKept():
		s.warnOf(CodeUnknown, why.placeWithin(e.BasePlace), "the resource is kept as it is", why)
		s.markNotReady()
		res.keptFor, err = why, s.declareAsIs()
	case why != nil:
		s.holdBack(why.placeWithin(e.BasePlace), why)
		res.nameIsUnknown = s.lacksName()
	}
	if err != nil {
		return err
	}
	return s.work()
}

// keepInDoubt keeps an existing resource as it is, because it is not known whether the entry wants it.
func (s scope) keepInDoubt(m mode) error {
	e, res := s.entry, s.res
	// If something else could have made the resource, this entry's patches may not be the ones that read it.
	if !res.Object.Exists() && !s.hasNamesake() {
		s.mode = m
	}
	res.Desired, res.progress = protocol.Desired{Name: res.Name}, progress{maker: e}
	s.markNotReady()
	if err := s.declareAsIs(); err != nil {
		return err
	}
	return s.work()
}

// hasNamesake reports whether another entry with a base could make a resource of this name.
func (s scope) hasNamesake() bool {
	others := slices.Concat(s.program.Named(s.entry.Name), s.program.Named(s.res.Name), s.program.Renaming)
	s.charge(segmentCost * len(others))
	return slices.ContainsFunc(others, func(e *program.Entry) bool { return e != s.entry && e.Base.Exists() && e.CouldName(s.res.Name) })
}

// checkName fails if a loop or a resourceName would make a resource under a name that another entry or item uses.
func (s scope) checkName() error {
	e, res := s.entry, s.res
	other := res.maker
	if s.doubt != nil || !res.certain { // One of the two may not want it.
		other = nil
	}
	if e.ResourceName != nil || other != nil && other.ResourceName != nil {
		if other == nil {
			return nil
		}
		return s.fail(e.Place, errors.New("the resourceName is repeated: the resource has the same name as one of "+other.Place.Named(other.Name)))
	}
	if e.ForEach == nil {
		return nil
	}
	if other = cmp.Or(s.plainMaker(res.Name), other); other == nil {
		return nil
	}
	return s.fail(e.Place.Field("forEach"), errors.New("the item's resource has the same name as that of "+other.Place.Named(other.Name)))
}

// plainMaker returns an entry with a base whose resource has the entry's own name, or nil.
func (r *run) plainMaker(name string) *program.Entry {
	for _, e := range r.program.Named(name) {
		if r.charge(segmentCost); e.Base.Exists() && e.CouldName(name) && e.ResourceName == nil {
			return e
		}
	}
	return nil
}

// composeMissing deals with an entry that has no base, and a resource that nothing has made. That is fatal only if
// nothing explains it, because a fatal result would stop whatever the resource is waiting for.
func (s scope) composeMissing() error {
	e, res := s.entry, s.res
	if res.leftOutBy == nil && s.doubt == nil && s.xr.Ready != fnv1.Ready_READY_FALSE {
		var names []string
		for _, made := range s.resources.sorted((*resource).isDesired) {
			names = append(names, s.nameOf(made))
		}
		return s.fail(e.Place, errors.New("the entry has no base, and no earlier step or entry has composed this resource; the resources so far are: "+spelling.List(slices.Compact(names))))
	}
	s.tracer.outcome(&s, OutcomeUntouched, Reason{CodeNoResource, "no earlier step or entry has composed it yet"}, nil)
	if res.leftOutBy != nil {
		return nil
	}
	s.resources.wanted = append(s.resources.wanted, use{e, res, s.item})
	if res.exists() {
		return nil
	}
	return s.workWithout(s.unknownBecause(e.Place, "an earlier step has not composed the resource yet"))
}

// work runs the entry's patches on its resource, and then checks its readiness and reads its connection details.
func (s scope) work() error {
	e, res := s.entry, s.res
	if err := s.adopt(); err != nil {
		return err
	}
	if s.awaitsDependencies() {
		s.holdBackForDependencies()
	}
	if err := s.runPatches(e.Patches); err != nil {
		return err
	}
	if res.isDesired() && s.skipsCRD(res.Object) { // Its patches have made it one.
		res.Object = value.Value{}
		s.leaveOut(skippedCRD)
		return nil
	}
	s.resources.wanted = append(s.resources.wanted, use{e, res, s.item})
	if res.heldBack != nil {
		s.tracer.heldBack(&s)
	} else if err := s.checkReadiness(); err != nil {
		return err
	}
	return s.readDetails()
}

// workWithout goes through the entry for a resource that may be yet to come, so that all that it would write is unknown.
func (s scope) workWithout(why *unknown) error {
	name := s.entry.Name
	if s.res != nil {
		name = s.res.Name
	}
	s.res = &resource{Desired: protocol.Desired{Name: name}, progress: progress{heldBack: why}}
	if s.entry.Base.Exists() {
		if err := s.sketchBase(); err != nil {
			return err
		}
		s.loops.placeholders = append(s.loops.placeholders, s.res)
		s.tracer.heldBack(&s)
	}
	if err := s.runPatches(s.entry.Patches); err != nil {
		return err
	}
	return s.readDetails()
}

// adopt makes the resource the entry's, and gives an existing one its observed name and namespace.
func (s scope) adopt() error {
	e, res := s.entry, s.res
	res.entry, res.certain = e, res.certain || s.doubt == nil
	if e.ForEach != nil && (s.doubt == nil || !res.exists() || res.annotation(ForEachAnnotation) == e.Name) {
		res.loop = e
	}
	if err := s.applyLifecycle(); err != nil || !res.exists() || res.asIs {
		return err
	}
	s.sealInherited(res)
	for _, path := range [...]value.Path{namePath, namespacePath} {
		if live := res.observed.Field("metadata").Field(path[1].Field); live.Str() == "" {
			s.arena.Delete(&res.Object, path)
		} else if err := s.arena.Set(&res.Object, path, live); err != nil {
			return s.fail(e.Place, fmt.Errorf("cannot give the resource its name: %w", err))
		}
	}
	return nil
}

// leaveOut decides that the entry does not make its resource. What others made under that name stays.
func (s scope) leaveOut(reason Reason) {
	if !s.entry.Base.Exists() {
		s.tracer.outcome(&s, OutcomeUntouched, reason, nil)
		return
	}
	s.res.leftOutBy = s.entry
	s.tracer.outcome(&s, OutcomeLeftOut, reason, nil)
}
