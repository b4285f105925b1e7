package compose

import (
	"errors"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/limit"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// checkReadiness sets the current resource's ready flag, and returns why it is not ready if it is not.
func (r *run) checkReadiness() (string, error) {
	e, res := r.entry, r.res
	r.place = e.Place
	notReady, err := r.whyNotReady()
	switch {
	case err != nil:
		return "", err
	case notReady == "":
		res.Ready = fnv1.Ready_READY_TRUE
	case e.Base.Exists() || len(e.Checks) > 0:
		res.Ready = fnv1.Ready_READY_UNSPECIFIED
	case res.isReady():
		return "", nil
	}
	return notReady, nil
}

func (r *run) whyNotReady() (string, error) {
	e, res := r.entry, r.res
	switch {
	case !res.exists():
		return "it does not exist yet", nil
	case r.plan.CRDs == v1beta1.CRDsSkip && r.makesCRD(e, res.observed):
		return "", nil
	case len(e.Checks) == 0 && !r.hasCondition(res.observed, "Ready"):
		return "its Ready condition is not True", nil
	}
	for i := range e.Checks {
		check := &e.Checks[i]
		place := func() string { return fmt.Sprintf("%s.readinessChecks[%d]", e.Place, i) }
		if err := r.budget.Spend(patchCost + res.observed.Size()/8); err != nil {
			return "", r.fail(place(), err)
		}
		passed, err := r.passes(check)
		switch {
		case err != nil && check.Expression != nil:
			return "", err
		case errors.Is(err, limit.ErrExceeded):
			return "", r.fail(place(), err)
		case err != nil:
			r.warn(place(), err.Error())
		}
		if !passed {
			return r.describeFailedCheck(i, err), nil
		}
	}
	return "", nil
}

func (r *run) passes(check *plan.Check) (bool, error) {
	observed := r.res.observed
	switch check.Type {
	case v1beta1.ReadinessNone:
		return true, nil
	case v1beta1.ReadinessAuto:
		return r.isReadyByKind(observed), nil
	case v1beta1.ReadinessMatchCondition:
		return r.conditionStatus(observed, check.ConditionType) == check.Want.Str(), nil
	case v1beta1.ReadinessExpression:
		passed, _, err := r.ask(check.Expression)
		return passed, err
	default:
	}
	v, err := r.read(observed, check.Path)
	switch {
	case err != nil || !v.Exists():
		return false, err
	case check.Type == v1beta1.ReadinessNonEmpty:
		return !v.IsEmpty() || v.Kind() == value.Bool || v.IsContainer(), nil
	case v.Kind() != check.Want.Kind():
		return false, fmt.Errorf("%.300s is %s, not %s", check.Path.Text, v.Kind(), check.Want.Kind())
	}
	return value.Equal(v, check.Want), nil
}
