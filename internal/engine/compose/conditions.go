package compose

import (
	"cmp"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// reservedConditions are the types that Crossplane drops in silence, besides those that an input may not have.
var reservedConditions = []string{"Healthy", "UpToDate", "Responsive"}

// setConditions sets the input's status conditions.
func (s scope) setConditions() error {
	for i := range s.program.StatusConditions {
		c := &s.program.StatusConditions[i]
		s.at = s.siteAt(c.Status.Place)
		holds, why, err := s.test(c.Status)
		if err != nil {
			return err
		}
		status, reason := fnv1.Status_STATUS_CONDITION_FALSE, "Unavailable"
		if holds {
			status, reason = fnv1.Status_STATUS_CONDITION_TRUE, "Available"
		} else if why != nil {
			status, reason = fnv1.Status_STATUS_CONDITION_UNKNOWN, "Pending"
		}
		condition := &fnv1.Condition{Type: c.Type, Status: status, Reason: cmp.Or(c.Reason, reason), Target: fnv1.Target_TARGET_COMPOSITE.Enum()}
		if c.ToClaim {
			condition.Target = fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum()
		}
		if condition.Message, err = s.message(c.Message); err != nil {
			return err
		}
		s.rsp.Conditions = append(s.rsp.Conditions, condition)
		if slices.Contains(reservedConditions, c.Type) && !s.saysReady(s.xr.observed) {
			s.inform("", c.Status.Place, "Crossplane v2 does not let a function set the condition "+c.Type+"; choose another type")
		}
	}
	return nil
}

// message returns a condition's message, or nil if it has none or that is not known.
func (s scope) message(e *program.Expression) (*string, error) {
	if e == nil {
		return nil, nil
	}
	v, _, err := s.eval(e)
	if v.IsNil() {
		return nil, err
	}
	text, err := s.textOf(v)
	if err == nil {
		err = s.admitExtra(value.NewString(text))
	}
	if err != nil {
		return nil, s.fail(e.Place, err)
	}
	return &text, nil
}

// textOf returns a string as it is, and any other value as JSON.
func (r *run) textOf(v value.Value) (string, error) {
	if err := r.chargeFor(v); err != nil {
		return "", err
	}
	return transform.TextOrJSON(v)
}
