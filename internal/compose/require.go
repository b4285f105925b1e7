package compose

import (
	"errors"
	"fmt"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/expr"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/transform"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// require asks for the input's required resources, and returns whether the request has all the answers.
//
// Each is asked for on every call, and under a name with a hash of its selector, because Crossplane replays the last
// reconcile's answers by name.
func (r *run) require() (answered bool, err error) {
	if len(r.plan.Requirements) == 0 {
		return true, nil
	}
	if r.opts.V1Beta1 {
		return false, r.fail("requiredResources", errors.New("a caller of the v1beta1 service may ignore requirements, and would then delete resources; this needs Crossplane v1.17 or later"))
	}
	answers, selectors := r.answers(), map[string]*fnv1.ResourceSelector{}
	open := make([]*plan.Requirement, len(r.plan.Requirements))
	for i := range open {
		open[i] = &r.plan.Requirements[i]
	}
	answered = true
	// A selector may read the answer to a later requirement, so those that are not known get another try.
	for tried := 0; len(open) != tried; {
		tried = len(open)
		unknown := open[:0]
		for _, q := range open {
			name, err := r.request(q, selectors)
			if err != nil {
				return false, err
			}
			if name == "" {
				unknown = append(unknown, q)
			} else if answer := answers.Field(name); !answer.Exists() {
				answered = false
			} else if err := r.publishAnswer(q, answer); err != nil {
				return false, err
			}
		}
		open = unknown
	}
	if len(selectors) > 0 {
		r.rsp.Requirements = &fnv1.Requirements{Resources: selectors}
		if !r.req.HonorsRequired {
			r.rsp.Requirements.ExtraResources = selectors //nolint:staticcheck // Crossplane v1 knows no other field.
		}
	}
	return answered, nil
}

// request adds a requirement's selector and returns the name that it is under, or "" if it is not known yet.
func (r *run) request(q *plan.Requirement, selectors map[string]*fnv1.ResourceSelector) (string, error) {
	r.place = q.Place
	selector, match, err := r.selectorOf(q)
	if selector == nil {
		return "", err
	}
	name := q.Name + "-" + transform.ShortHash(strings.Join([]string{q.APIVersion, q.Kind, selector.GetNamespace(), match}, "/"))
	selectors[name] = selector
	return name, nil
}

func (r *run) publishAnswer(q *plan.Requirement, answer value.Value) error {
	r.variable(expr.Required)
	return r.arena.Set(&r.globals.required, value.Fields(q.Name), answer)
}

// answers returns the lists that Crossplane sent, by the names that they were asked for under.
func (r *run) answers() value.Value {
	fields := make([]value.Member, len(r.req.Required))
	for i, answer := range r.req.Required {
		objects := make([]value.Value, len(answer.Objects))
		for j, object := range answer.Objects {
			objects[j] = r.arena.Adopt(value.Encoded(object))
		}
		fields[i] = value.Member{Key: answer.Name, Value: value.NewList(objects...)}
	}
	return value.NewObject(fields...)
}

// answersOfStep returns the answers to the Composition's own requirements, which are all but the input's.
func (r *run) answersOfStep() value.Value {
	ours := make(map[string]bool, len(r.plan.Requirements))
	for _, q := range r.plan.Requirements {
		ours[q.Name] = true
	}
	var fields []value.Member
	for _, m := range r.answers().Members() {
		cut := max(len(m.Key)-transform.HashSuffixLength, 0)
		hash, dashed := strings.CutPrefix(m.Key[cut:], "-")
		if hashed := dashed && strings.Trim(hash, "0123456789abcdef") == ""; !ours[m.Key] && (!hashed || !ours[m.Key[:cut]]) {
			fields = append(fields, m)
		}
	}
	return value.NewObject(fields...)
}

// selectorOf returns a requirement's selector and its match as text, or nil if that is not known yet.
func (r *run) selectorOf(q *plan.Requirement) (selector *fnv1.ResourceSelector, match string, err error) {
	selector = &fnv1.ResourceSelector{ApiVersion: q.APIVersion, Kind: q.Kind}
	if q.Namespace != nil {
		namespace, lack, err := r.evalFor(q.Namespace, value.String)
		if err != nil || !namespace.Exists() && lack.isUnknown() {
			return nil, "", err
		}
		if namespace.Str() != "" {
			selector.Namespace = new(namespace.Str())
		}
	}
	if q.MatchName != nil {
		name, _, err := r.evalFor(q.MatchName, value.String)
		if name.Str() == "" {
			return nil, "", err
		}
		selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: name.Str()}
		return selector, name.Str(), nil
	}

	object, _, err := r.evalFor(q.MatchLabels, value.Object)
	if !object.Exists() {
		return nil, "", err
	}
	labels, pairs := map[string]string{}, make([]string, object.Len())
	for i, m := range object.Members() {
		if m.Value.IsNil() || m.Value.IsContainer() {
			return nil, "", r.fail(q.MatchLabels.Place, fmt.Errorf("a label's value must be text, not %s", m.Value.Kind()))
		}
		labels[m.Key], pairs[i] = m.Value.Text(), m.Key+"="+m.Value.Text()
	}
	selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: labels}}
	return selector, strings.Join(pairs, ","), nil
}

// evalFor evaluates an expression whose value goes into the response as it is. Null counts as no value.
func (r *run) evalFor(e *plan.Expression, kind value.Kind) (value.Value, gap, error) {
	v, lack, err := r.evalSource(e)
	if v.IsNil() {
		return value.Value{}, lack, err
	}
	if v.Kind() != kind {
		err = fmt.Errorf("must give %s, not %s", kind, v.Kind())
	} else if err = r.chargeFor(v); err == nil {
		err = r.makeRoom(v)
	}
	if err != nil {
		return value.Value{}, lack, r.fail(e.Place, err)
	}
	return v, lack, nil
}
