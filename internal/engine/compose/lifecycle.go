package compose

import (
	"cmp"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/managedfields"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// makesCRD reports whether an entry makes a CRD, going by its base and by its resource, which patches may have made one.
func makesCRD(e *program.Entry, object value.Value) bool {
	return e.IsCRD || e.Base.Exists() && kinds.IsCRD(object)
}

// deletePolicy returns the policy that an entry has for a resource that it makes, or "" if it has none.
func deletePolicy(e *program.Entry, observed value.Value) v1beta1.DeletePolicy {
	switch {
	case !e.Base.Exists():
		return ""
	case e.Delete == "" && makesCRD(e, observed):
		return v1beta1.DeleteSkip
	}
	return e.Delete
}

func (s scope) skipsCRD(object value.Value) bool {
	return s.program.CRDs == v1beta1.CRDsSkip && !s.res.exists() && makesCRD(s.entry, object)
}

// applyLifecycle applies the entry's policies to its resource.
func (s scope) applyLifecycle() error {
	e, res := s.entry, s.res
	switch {
	case s.doubt == nil || !res.exists():
		res.onDelete = cmp.Or(e.Delete, res.onDelete)
	case e.Delete == "" || res.asIs && !res.certain:
	case res.isProtected(): // In doubt, it stays as protected as it is.
		res.onDelete = v1beta1.DeleteSkip
	default:
		res.onDelete = v1beta1.DeleteDelete
	}
	if s.skipsUpdate() && !res.asIs {
		return s.declareAsIs()
	}
	return nil
}

// skipsUpdate reports whether the entry leaves its resource as it is, now that it exists.
func (s *scope) skipsUpdate() bool {
	e := s.entry
	return (e.Update == v1beta1.UpdateSkip || e.Update == "" && s.program.CRDs != v1beta1.CRDsCreateReplace && makesCRD(e, s.res.observed)) && s.res.canBeKept()
}

// declareAsIs makes the resource's desired state what Crossplane last applied.
func (s scope) declareAsIs() error {
	res := s.res
	err := s.budget.Spend(liveByteCost * res.observed.Size())
	if err == nil {
		res.Object, res.asIs = managedfields.Applied(s.arena, res.observed), true
		err = s.admit(res.Object, 0)
	}
	if err != nil {
		return s.fail(s.at.place, fmt.Errorf("cannot keep the resource as it is: %w", err))
	}
	return nil
}

// keep declares an existing resource that nothing composes, so that it is not deleted and holds nothing up.
func (s scope) keep(reason Reason) error {
	s.res.Ready = fnv1.Ready_READY_TRUE
	s.tracer.outcome(&s, OutcomeKept, reason, nil)
	return s.declareAsIs()
}

// keepUndecided keeps the resources that nothing accounts for, but that may turn out to be wanted: as the item of a loop
// that is not known, or under a name that is not.
func (s scope) keepUndecided() error {
	unnamed := map[kinds.GroupKind]*resource{}
	for _, res := range slices.Concat(s.loops.placeholders, s.resources.sorted(func(res *resource) bool { return res.nameIsUnknown })) {
		if res.nameIsUnknown {
			unnamed[kinds.Of(res.Object)] = res
		}
	}
	if len(s.loops.unknown)+len(unnamed) == 0 {
		return nil
	}
	for _, res := range s.resources.sorted(func(res *resource) bool { return res.canBeKept() && !res.Object.Exists() && res.leftOutBy == nil }) {
		s.res = res
		if err := s.begin("lifecycle", lookCost*len(res.Name)); err != nil {
			return err
		}
		var why *unknown
		reason := "it may belong to a forEach whose items are not known"
		switch loop, renamed := s.unknownLoopOf(res.Name), unnamed[kinds.Of(res.observed)]; {
		case s.loopNamed(res.annotation(ForEachAnnotation)) != nil:
			continue
		case loop != nil:
			why = s.loops.unknown[loop.Name]
		case renamed != nil:
			why, reason = renamed.heldBack, "it may be the object of an entry whose metadata.name is not known"
		default:
			continue
		}
		s.warnOf(CodeUnknown, why.at.place, "the resource is kept as it is: "+reason, why)
		if err := s.keep(Reason{CodeUnknown, reason}); err != nil {
			return err
		}
	}
	return nil
}

// keepOrphans keeps the existing resources that no entry has made, but that must not be deleted.
func (s scope) keepOrphans() error {
	for _, res := range s.resources.sorted(func(res *resource) bool {
		return res.exists() && res.maker == nil && !res.asIs && (res.isProtected() || !res.isDesired()) && !res.isDeleting()
	}) {
		s.res = res
		policy, err := s.deletePolicyOfOrphan()
		switch {
		case err != nil:
		case policy == v1beta1.DeleteDelete && res.isProtected():
			if !res.isDesired() { // An earlier step of this function may have kept it already.
				err = s.keep(Reason{CodeLifecycle, "it is deleted after its keep annotation and extra owner reference are removed"})
			}
			s.unprotect()
		case !res.isDesired() && (policy == v1beta1.DeleteSkip || res.isProtected()):
			if err = s.keep(Reason{CodeLifecycle, "it is protected by lifecycle.delete: Skip"}); err == nil {
				err = s.protect()
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// deletePolicyOfOrphan returns the policy of the entries that used to make the resource. Skip prevails.
func (s scope) deletePolicyOfOrphan() (policy v1beta1.DeletePolicy, err error) {
	res := s.res
	named, loops := s.program.Named(res.Name), s.program.Named(res.annotation(ForEachAnnotation))
	if err := s.begin("lifecycle", lookCost*(len(named)+len(loops))); err != nil {
		return "", err
	}
	consider := func(e *program.Entry, made bool) {
		if made && policy != v1beta1.DeleteSkip {
			policy = cmp.Or(deletePolicy(e, res.observed), policy)
		}
	}
	for _, e := range named {
		consider(e, e.ForEach == nil && e.CouldName(res.Name))
	}
	for _, e := range loops {
		consider(e, e.ForEach != nil)
	}
	consider(res.leftOutBy, res.leftOutBy != nil)
	return policy, nil
}

// readRetained reads a resource that the entry does not want, if keepOrphans is going to keep it for this entry. If
// the entry has a namesake, that may be what the resource now belongs to.
func (s scope) readRetained() error {
	e, res := s.entry, s.res
	if !res.canBeKept() || res.maker != nil || deletePolicy(e, res.observed) != v1beta1.DeleteSkip || len(s.program.Named(e.Name)) > 1 {
		return nil
	}
	s.mode = retaining
	if err := s.runPatches(e.Patches); err != nil {
		return err
	}
	return s.readDetails()
}

// readRetainedItems reads the loop's resources whose items are gone.
func (s scope) readRetainedItems() error {
	if deletePolicy(s.entry, value.Value{}) != v1beta1.DeleteSkip {
		return nil
	}
	existing, err := s.existingItems()
	for i := 0; i < len(existing) && err == nil; i++ {
		if s.res = existing[i]; s.res.leftOutBy != s.entry {
			s.item, s.locals = s.itemOf(s.res, nil), s.newVars(s.entry.Vars)
			err = s.readRetained()
		}
	}
	return err
}
