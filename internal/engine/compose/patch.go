package compose

import (
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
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
		return s.identify()
	}
	s.tracer.startPatch(&s)
	cannotRun := heldBack || s.entry.ReadsResource(p) && !res.exists()
	switch {
	case cannotRun && p.ReadsFieldPaths() && !p.Required:
		s.tracer.skipPatch(Reason{CodeNoResource, notYet})
		return nil
	case s.mode == retaining && !s.entry.ReadsResource(p), p.To == program.Resource && res.asIs:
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
	if s.doubt != nil && !s.readsAsUsual() {
		return s.withhold(s.doubt)
	}
	v, absent, err := s.produce()
	switch {
	case err != nil:
		return err
	case !v.Exists():
		return s.doWithout(absent)
	}
	if err := s.write(v); err != nil || !s.dependsOnOtherItems() {
		return err
	}
	return s.withhold(s.doubt)
}

// readsAsUsual reports whether a patch runs though its entry is in doubt. If the resource would be retained without the
// entry, the patch would then yield to others, so it runs only where that makes no difference.
func (s *scope) readsAsUsual() bool {
	if !s.mode.keeps() || !s.entry.ReadsResource(s.patch) {
		return false
	}
	written, _ := s.document().Get(s.patch.Target.Segments.PlainPrefix())
	return !s.res.isProtected() || !written.Exists()
}

// dependsOnOtherItems reports whether the target of an item's patch depends on which other items there are.
func (s *scope) dependsOnOtherItems() bool {
	p := s.patch
	return s.mode == keepingItems || s.mode == keepingItem && (p.Merges || p.To != program.XR && (p.Required || !p.ReadsFieldPaths()))
}

// identify runs a patch of a resource that is held back, if it affects its metadata. That has no effect on the
// response, but tells which selectors will match the resource, and whether it is one that exists under another name.
func (s scope) identify() error {
	p, res := s.patch, s.res
	if !res.Object.Exists() || len(p.Target.Segments) == 0 || p.Target.Segments[0].Field != "metadata" {
		return nil
	}
	defer func(t *tracer) { s.tracer = t }(s.tracer)
	s.tracer, s.doubt = s.tracer.onlyVars(&s), nil
	s, wanted, err := s.decide(p.Condition)
	var v value.Value
	var absent absence
	if wanted && s.doubt == nil {
		v, absent, err = s.produce()
	}
	if err == nil && v.Exists() {
		err = s.write(v)
	}
	if wanted && !v.Exists() && (s.doubt != nil || absent.unknown != nil || p.Required) {
		s.noteUnknownName()
	}
	return onlyLimit(err) // Anything else fails in earnest once it has to run.
}

func (s *scope) noteUnknownName() {
	s.res.nameIsUnknown = s.res.nameIsUnknown || s.patch.Target.Segments.Overlaps(namePath)
}

// whyCannotRun returns the unknown of a patch whose resource does not exist, or is held back.
func (s scope) whyCannotRun() *unknown {
	p, res := s.patch, s.res
	reason := notYet
	switch {
	case !s.entry.ReadsResource(p):
		reason = "the resource is held back"
	case p.Source != nil:
		reason = brief(p.Source.Text) + " cannot be read: " + notYet
	case p.Expression != nil:
		reason = quote(p.Expression) + " cannot be read: " + notYet
	}
	why := s.unknownBecause(p.Place, reason)
	why.waitsFor, why.required = []awaited{{Name: res.Name}}, p.ReadsFieldPaths()
	return why
}
