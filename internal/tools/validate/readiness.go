package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster/companions"
)

// withoutReady has those of Crossplane's own kinds that have no Ready condition, and the check that suits each.
var withoutReady = map[kinds.GroupKind]string{
	{Group: "apiextensions.crossplane.io", Kind: "CompositeResourceDefinition"}: "{type: MatchCondition, matchCondition: {type: Established}}",
	{Group: "apiextensions.crossplane.io", Kind: "Composition"}:                 checkNone,
	{Group: "apiextensions.crossplane.io", Kind: "EnvironmentConfig"}:           checkNone,
	{Group: "pkg.crossplane.io", Kind: "Configuration"}:                         checkHealthy,
	{Group: "pkg.crossplane.io", Kind: "DeploymentRuntimeConfig"}:               checkNone,
	{Group: "pkg.crossplane.io", Kind: "Function"}:                              checkHealthy,
	{Group: "pkg.crossplane.io", Kind: "ImageConfig"}:                           checkNone,
	{Group: "pkg.crossplane.io", Kind: "Provider"}:                              checkHealthy,
}

const (
	checkAuto    = "{type: Auto}"
	checkNone    = "{type: None}"
	checkHealthy = "{type: MatchCondition, matchCondition: {type: Healthy}}"
)

// checkReadinessPaths checks the fields that the entry's readiness checks read.
func (sc *scope) checkReadinessPaths() {
	for i, check := range sc.Entry.Checks {
		place := sc.Entry.Place.Field("readinessChecks").Item(i)
		if check.Path == nil || sc.hasProblem(place) {
			continue
		}
		kinds := sc.checkRead(program.Resource, check.Path, place.Field("fieldPath")).possibleKinds()
		if check.Want.Exists() && len(kinds) > 0 && !slices.Contains(kinds, check.Want.Kind()) {
			sc.report(sc.at(place.Field("fieldPath")), WrongType,
				fmt.Sprintf("%s needs %s, and this field is %s, so the resource is never ready", check.Type, check.Want.Kind(), value.AnyOf(kinds)), "")
		}
	}
}

// checkReadiness warns of an entry that waits for a Ready condition which its kind does not have.
func (s *step) checkReadiness(e *program.Entry) {
	instead := s.suggestedCheck(e)
	if instead == "" || e.IsCRD && s.program.CRDs == v1beta1.CRDsSkip {
		return
	}
	i := slices.IndexFunc(e.Checks, func(c program.Check) bool {
		return c.ConditionType == "Ready" && c.Want.Str() == "True" || c.Type == v1beta1.ReadinessAuto && instead != checkAuto
	})
	if i < 0 && len(e.Checks) > 0 || slices.ContainsFunc(s.steps[s.index:], func(l *step) bool { return s.isCheckedAgain(e, l) }) {
		return
	}
	if s.entries[e.Index].self.isUntyped {
		if typo, _ := s.definitions.undefined(baseType(e)); typo != nil {
			return // There is no such kind.
		}
	}
	at, suggestion := s.at(e.BasePlace.Field("kind")), "give the entry readinessChecks: ["+instead+"]"
	if i >= 0 {
		at, suggestion = s.at(e.Place.Field("readinessChecks").Item(i).Field("type")), "write "+instead+" instead of this check"
	}
	s.report(at, NeverReady, fmt.Sprintf("the kind %.253s has no Ready condition, so neither this resource nor the XR is ever ready", kinds.Of(e.Base).Kind), suggestion)
}

// suggestedCheck returns the check that suits an entry's kind, or "" if that may have a Ready condition.
func (s *step) suggestedCheck(e *program.Entry) string {
	kind, self := kinds.Of(e.Base), s.entries[e.Index].self
	switch {
	case kind.Group == "" && e.Base.Field("apiVersion").Str() != "v1", s.changesType(e.Patches):
		return ""
	case kinds.NeedsAuto(kind):
		return checkAuto
	case withoutReady[kind] != "":
		return withoutReady[kind]
	}
	if _, bad := follow(self.root, conditionsPath); bad != nil && self.definition != nil {
		return checkNone
	}
	return ""
}

// isCheckedAgain reports whether a step, which is this one or a later one, may find an entry's resource ready after all.
func (s *step) isCheckedAgain(e *program.Entry, in *step) bool {
	apiVersion, kind := e.Base.Field("apiVersion").Str(), e.Base.Field("kind").Str()
	if in.program == nil {
		return in.composes || in.function == companions.AutoReady && (in.hasUnknownInput || companions.AutoReadyKnows(apiVersion, kind))
	}
	others := in.program.Entries
	if in == s {
		others = others[e.Index+1:]
	}
	for i := range others {
		switch other := &others[i]; {
		case !s.spend(valueCost / 10):
			return true
		case other.Base.Exists() || len(other.Checks) == 0:
		case other.Select != nil:
			if other.Select.Kind == "" || other.Select.Kind == kind {
				return true
			}
		case other.Name == e.Name || other.ResourceName != nil || other.ForEach != nil || e.CouldName(other.Name):
			return true
		}
	}
	return false
}
