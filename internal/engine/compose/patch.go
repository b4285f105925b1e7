package compose

import (
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

const notYet = "the resource does not exist yet"

// runPatches runs a list in order.
func (s scope) runPatches(list []program.Patch) error {
	for i := range list {
		s.patch = &list[i]
		err := s.begin(s.patch.Place, patchCost)
		switch {
		case err != nil:
		case s.patch.Set != nil:
			err = s.runPatchSet()
		default:
			err = s.runPatch()
		}
		if err != nil {
			return err
		}
		s.tracer.endPatch()
	}
	return nil
}

func (s scope) runPatchSet() error {
	p := s.patch
	if s.res != nil {
		s = s.inDoubt(s.res.heldBack)
	}
	s, wanted, err := s.decide(p.Condition)
	if err != nil {
		return err
	}
	if !wanted {
		s.tracer.startPatch(&s)
		s.tracer.skipPatch(conditionFalse)
		return nil
	}
	s.via = p.Place
	return s.runPatches(p.Set.Patches)
}

// runPatch runs a patch of any type, from any list.
func (s scope) runPatch() error {
	p, res := s.patch, s.res
	heldBack := res != nil && res.heldBack != nil
	if heldBack && (p.To == program.Resource || p.To == program.SecretRef) {
		return nil
	}
	s.tracer.startPatch(&s)
	cannotRun := heldBack || p.ReadsResource && !res.exists()
	switch {
	case cannotRun && p.ReadsFieldPaths() && !p.Required:
		s.tracer.skipPatch(Reason{CodeNoResource, notYet})
		return nil
	case s.mode == retaining && !p.ReadsResource, p.To == program.Resource && res.asIs:
		s.tracer.skipPatch(Reason{CodeLifecycle, "the resource is kept as it is"})
		return nil
	case cannotRun:
		s.doubt, s.mode = s.whyCannotRun(), composing
	}

	s, wanted, err := s.decide(p.Condition)
	if err != nil || !wanted {
		s.tracer.skipPatch(conditionFalse)
		return err
	}
	if p.Once {
		if whole, err := s.writeObserved(); err != nil || whole {
			s.tracer.skipPatch(Reason{CodeLifecycle, "the field has a value, and policy.update is Skip"})
			return err
		}
	}
	if s.doubt != nil && (!s.mode.keeps() || !p.ReadsResource) {
		return s.withhold(s.doubt)
	}
	v, absent, err := s.produce()
	switch {
	case err != nil:
		return err
	case !v.Exists():
		return s.doWithout(absent)
	}
	if err := s.write(v); err != nil || s.mode != keepingUnordered {
		return err
	}
	return s.withhold(s.doubt)
}

// whyCannotRun returns the unknown of a patch whose resource does not exist, or is held back.
func (s scope) whyCannotRun() *unknown {
	p, res := s.patch, s.res
	reason := notYet
	switch {
	case !p.ReadsResource:
		reason = "the resource is held back"
	case p.Source != nil:
		reason = brief(p.Source.Text) + " cannot be read: " + notYet
	case p.Expression != nil:
		reason = brief(p.Expression.Text()) + " cannot be read: " + notYet
	}
	why := s.unknownBecause(p.Place, reason)
	why.waitsFor, why.required = []awaited{{Name: res.Name}}, p.ReadsFieldPaths()
	return why
}
