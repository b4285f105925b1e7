package compose

import (
	"cmp"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/transform"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// reservedConditions are the types that Crossplane drops in silence, besides those that an input may not have.
var reservedConditions = []string{"Healthy", "UpToDate", "Responsive"}

// setConditions sets the input's status conditions.
func (r *run) setConditions() error {
	for i := range r.plan.StatusConditions {
		c := &r.plan.StatusConditions[i]
		r.place = c.Status.Place
		holds, unknown, err := r.ask(c.Status)
		if err != nil {
			return err
		}
		status, reason := fnv1.Status_STATUS_CONDITION_FALSE, "Unavailable"
		if holds {
			status, reason = fnv1.Status_STATUS_CONDITION_TRUE, "Available"
		} else if unknown != "" {
			status, reason = fnv1.Status_STATUS_CONDITION_UNKNOWN, "Pending"
		}
		condition := &fnv1.Condition{Type: c.Type, Status: status, Reason: cmp.Or(c.Reason, reason), Target: fnv1.Target_TARGET_COMPOSITE.Enum()}
		if c.ToClaim {
			condition.Target = fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum()
		}
		if condition.Message, err = r.message(c.Message); err != nil {
			return err
		}
		r.rsp.Conditions = append(r.rsp.Conditions, condition)
		if slices.Contains(reservedConditions, c.Type) && !r.hasCondition(r.xr, "Ready") {
			r.say(fnv1.Severity_SEVERITY_NORMAL, c.Status.Place+": Crossplane v2 lets no function set the condition "+c.Type+"; choose another type")
		}
	}
	return nil
}

// message returns a condition's message, or nil if it has none or that is not known.
func (r *run) message(e *plan.Expression) (*string, error) {
	if e == nil {
		return nil, nil
	}
	v, _, err := r.evalSource(e)
	if v.IsNil() {
		return nil, err
	}
	text := ""
	if err = r.chargeFor(v); err == nil {
		text, err = transform.TextOrJSON(v)
	}
	if err = cmp.Or(err, r.makeRoom(value.NewString(text))); err != nil {
		return nil, r.fail(e.Place, err)
	}
	return &text, nil
}
