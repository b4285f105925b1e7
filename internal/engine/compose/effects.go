package compose

import (
	"errors"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// withhold carries out a patch whose value is not known, or not whether it applies. What exists stays as it is, and
// what does not is held back.
func (s scope) withhold(why *unknown) error {
	p := s.patch
	s.tracer.withholdPatch(why)
	if p.To == program.Environment || p.To == program.Context {
		s.warnIfRequired(why)
		return s.mark(why)
	}
	if p.To == program.SecretRef && !p.NamesSecret() || p.Target.Text == "" && !why.required {
		return nil
	}
	if res := s.target(); !res.exists() {
		if why.required || !p.Optional && !why.awaits(res) {
			s.holdBack(p.Place, why.spellingOutRequired())
			s.noteUnknownName()
		}
		return nil
	}
	if p.Template != nil && slices.ContainsFunc(why.waitsFor, s.isLeftOut) { // A field of status goes with its resource.
		return nil
	}
	// The XR's status is not a resource to protect: a placeholder there is fine until the value comes.
	kept, err := s.keepLive(!why.required && p.To != program.XR)
	switch {
	case kept == "":
		s.warnIfRequired(why)
	case !why.reported:
		s.results.add(s.run, result{warning: true, code: CodeUnknown, at: s.siteAt(p.Place), text: brief(p.Target.Text) + " " + kept, why: why})
	}
	return err
}

func (s scope) warnIfRequired(why *unknown) {
	if s.patch.Required && !why.reported && (s.res == nil || s.res.exists()) && s.mode != retaining {
		s.results.add(s.run, result{warning: true, code: CodeUnknown, at: s.siteAt(s.patch.Place), text: "the patch is skipped", why: why.spellingOutRequired()})
	}
}

// doWithout carries out a patch whose source has no value.
func (s *scope) doWithout(absent absence) error {
	p := s.patch
	switch {
	case absent.unknown != nil:
		return s.withhold(absent.unknown)
	case !p.Required:
		if s.tracer != nil {
			s.tracer.skipPatch(absent.reason())
		}
		return nil
	case s.entry == nil:
		return s.fail(p.Place, errors.New(missingSource+absent.String()))
	}
	why := s.unknownBecause(p.Place, absent.String())
	why.required = true
	if s.entry.ReadsResource(p) {
		why.await(awaited{Name: s.res.Name})
	}
	return s.withhold(why)
}

func (r *run) isLeftOut(a awaited) bool {
	res := r.resources.byName[a.Name]
	return !a.IsLoop && res != nil && res.leftOutBy != nil && res.maker == nil && !res.isDesired()
}

const missingSource = "a required source is missing: "

// spellingOutRequired returns an unknown whose reason names the policy, if that is what it comes from.
func (u *unknown) spellingOutRequired() *unknown {
	if !u.required {
		return u
	}
	return &unknown{at: u.at, reason: missingSource + u.reason, required: true}
}

// holdBack keeps a resource from being created.
func (s scope) holdBack(place program.Place, why *unknown) {
	s.res.heldBack = why
	s.markNotReady()
	s.wait(place, "the resource is held back", why)
}
