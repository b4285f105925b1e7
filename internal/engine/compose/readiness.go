package compose

import (
	"errors"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A verdict is why a resource is not ready. The zero verdict says that it is.
type verdict struct {
	reason string
	// check is the one that does not pass, if that is the reason, and err or why what stopped it.
	check *program.Check
	index int
	err   error
	why   *unknown
}

// checkReadiness sets the resource's ready flag.
func (s scope) checkReadiness() error {
	e, res := s.entry, s.res
	s.at = s.siteAt(e.Place)
	v, err := s.whyNotReady()
	switch patchesOnly := !e.Base.Exists(); {
	case err != nil:
		return err
	case v.reason == "" && patchesOnly && s.doubt != nil: // Its checks may not apply.
	case v.reason == "":
		res.Ready = fnv1.Ready_READY_TRUE
	case !patchesOnly || len(e.Checks) > 0:
		res.Ready = fnv1.Ready_READY_UNSPECIFIED
	case res.isReady():
		v = verdict{}
	}
	s.tracer.composed(&s, v)
	return nil
}

func (s scope) whyNotReady() (verdict, error) {
	e, res := s.entry, s.res
	switch {
	case !res.exists():
		return verdict{reason: "it does not exist yet"}, nil
	case s.program.CRDs == v1beta1.CRDsSkip && makesCRD(e, res.observed):
		return verdict{}, nil
	case len(e.Checks) == 0 && !s.saysReady(res.observed):
		return verdict{reason: "its Ready condition is not True"}, nil
	}
	for i := range e.Checks {
		check := &e.Checks[i]
		place := func() program.Place { return e.Place.Field("readinessChecks").Item(i) }
		if err := s.budget.Spend(patchCost + res.observed.Size()/8); err != nil {
			return verdict{}, s.fail(place(), err)
		}
		passed, why, err := s.passes(check)
		switch {
		case err != nil && check.Expression != nil:
			return verdict{}, err
		case errors.Is(err, limit.ErrExceeded):
			return verdict{}, s.fail(place(), err)
		case err != nil:
			s.warn(place(), err.Error())
		}
		if !passed {
			return verdict{"a check does not pass", check, i, err, why}, nil
		}
	}
	return verdict{}, nil
}

func (s scope) passes(check *program.Check) (bool, *unknown, error) {
	observed := s.res.observed
	switch check.Type {
	case v1beta1.ReadinessNone:
		return true, nil, nil
	case v1beta1.ReadinessAuto:
		s.charge(observed.Field("status").Size())
		return kinds.IsHealthy(observed), nil, nil
	case v1beta1.ReadinessMatchCondition:
		return s.conditionStatus(observed, check.ConditionType) == check.Want.Str(), nil, nil
	case v1beta1.ReadinessExpression:
		return s.test(check.Expression)
	default:
	}
	v, err := s.read(observed, check.Path, false)
	switch {
	case err != nil || !v.Exists():
		return false, nil, err
	case check.Type == v1beta1.ReadinessNonEmpty:
		return !v.IsEmpty() || v.Kind() == value.Bool || v.IsContainer(), nil, nil
	case v.Kind() != check.Want.Kind():
		return false, nil, fmt.Errorf("%.300s is %s, not %s", check.Path.Text, v.Kind(), check.Want.Kind())
	}
	return value.Equal(v, check.Want), nil, nil
}
