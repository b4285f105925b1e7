package compose

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// required has the resources that the step has asked for.
type required struct {
	// answers are the lists that Crossplane sent, by the names that they were asked for under.
	answers value.Value
	// lists is the variable, and marks has the names in it that are not known.
	lists value.Value
	marks expr.Marks
	// matches has what each of the input's requirements has selected by.
	matches map[string]match
	// asked has the names that this step's last call asked for, if it could not ask for all, and asking is for the next.
	asked, asking []string
}

// A match is the name or the labels that a requirement selects by, as text.
type match struct {
	*program.Requirement
	text string
}

// require asks for the input's required resources, and returns whether the request has all the answers.
//
// Each is asked for on every call, and under a name with a hash of its selector, because Crossplane replays the last
// reconcile's answers by name.
func (s scope) require() (answered bool, err error) {
	if len(s.program.Requirements) == 0 {
		return true, nil
	}
	if s.opts.V1Beta1 {
		return false, s.fail("requiredResources", errors.New("a caller of the v1beta1 service may ignore requirements, and would then delete resources; this needs Crossplane v1.17 or later"))
	}
	s.required.matches = map[string]match{}
	selectors := map[string]*fnv1.ResourceSelector{}
	open := make([]*program.Requirement, len(s.program.Requirements))
	for i := range open {
		open[i] = &s.program.Requirements[i]
		s.required.marks.Put(value.Fields(open[i].Name), s.unknownBecause(open[i].Place, "the selector is not known yet"))
	}
	// A selector may read the answer to a later requirement, so those that are not known get another try.
	for tried := 0; len(open) != tried; {
		tried = len(open)
		unknown := open[:0]
		for _, q := range open {
			known, err := s.ask(q, selectors)
			if err != nil {
				return false, err
			}
			if !known {
				unknown = append(unknown, q)
			}
		}
		open = unknown
	}
	if len(selectors) > 0 {
		s.rsp.Requirements = &fnv1.Requirements{Resources: selectors}
		if !s.req.HonorsRequired {
			s.rsp.Requirements.ExtraResources = selectors //nolint:staticcheck // Crossplane v1 knows no other field.
		}
	}

	// Crossplane calls again, with this response's context, until two calls ask for the same. A replayed answer must not
	// make the step run before that, or it would run twice on one context.
	names := slices.Sorted(maps.Keys(selectors))
	changed := s.required.asked != nil && !slices.Equal(s.required.asked, names)
	if !changed && !slices.ContainsFunc(names, func(name string) bool { return !s.answers().Field(name).Exists() }) {
		return true, nil
	}
	if len(open) > 0 {
		s.required.asking = names
	}
	s.rsp.TTL = 0 // The response cache of Crossplane 1.20 to 2.1 would take it as final, and delete everything.
	return false, s.respond()
}

// ask adds a requirement's selector, and makes its answer known if the request has it. It returns false if the
// selector is not known yet.
func (s scope) ask(q *program.Requirement, selectors map[string]*fnv1.ResourceSelector) (known bool, err error) {
	s.at = s.siteAt(q.Place)
	path := value.Fields(q.Name)
	defer func() { s.learned++ }()
	selector, text, why, err := s.selectorOf(q)
	switch {
	case err != nil:
		return false, err
	case why != nil:
		s.required.marks.Put(path, why)
		return false, nil
	case selector == nil:
		s.required.marks.Delete(path)
		return true, nil
	}
	name := q.Name + "-" + transform.ShortHash(strings.Join([]string{q.APIVersion, q.Kind, selector.GetNamespace(), text}, "/"))
	selectors[name], s.required.matches[q.Name] = selector, match{q, text}
	answer := s.answers().Field(name)
	if !answer.Exists() {
		return true, nil
	}
	s.required.marks.Delete(path)
	s.requiredLists()
	return true, s.arena.Set(&s.required.lists, path, s.inOrder(answer, selector.GetNamespace()))
}

// inOrder sorts an answer, and drops what is in another namespace than the one asked for. Crossplane v1 does neither.
func (r *run) inOrder(answer value.Value, namespace string) value.Value {
	type found struct {
		identity
		object value.Value
	}
	r.charge(resourceCost * answer.Len())
	var all []found
	for _, object := range answer.Items() {
		if id := identityOf(object); namespace == "" || id.namespace == "" || id.namespace == namespace {
			all = append(all, found{id, object})
		}
	}
	slices.SortStableFunc(all, func(a, b found) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	})
	objects := make([]value.Value, len(all))
	for i := range all {
		objects[i] = all[i].object
	}
	return value.NewList(objects...)
}

func (r *run) answers() value.Value {
	return once(&r.required.answers, func() value.Value {
		fields := make([]value.Member, len(r.req.Required))
		for i, answer := range r.req.Required {
			objects := make([]value.Value, len(answer.Objects))
			for j, object := range answer.Objects {
				objects[j] = r.arena.Adopt(value.Encoded(object))
			}
			fields[i] = value.Member{Key: answer.Name, Value: value.NewList(objects...)}
		}
		return value.NewObject(fields...)
	})
}

// requiredLists returns the variable. It starts with the answers to the requirements of the Composition's step, which
// are all but the input's.
func (r *run) requiredLists() value.Value {
	return once(&r.required.lists, func() value.Value {
		ours := make(map[string]bool, len(r.program.Requirements))
		for _, q := range r.program.Requirements {
			ours[q.Name] = true
		}
		var fields []value.Member
		for _, m := range r.answers().Members() {
			if name, hashed := transform.CutHash(m.Key); !ours[m.Key] && (!hashed || !ours[name]) {
				fields = append(fields, m)
			}
		}
		return value.NewObject(fields...)
	})
}

// explainRequired says that a requirement has matched nothing, if so.
func (r *run) explainRequired(name string) string {
	if list := r.requiredLists().Field(name); !list.Exists() || list.Len() > 0 {
		return ""
	}
	m, ours := r.required.matches[name]
	if !ours {
		return ", and the requirement matched nothing"
	}
	by, e := "name", m.MatchName
	if e == nil {
		by, e = "labels", m.MatchLabels
	}
	if r.secrets().carries(e.Place, site{}) {
		return fmt.Sprintf(", and the requirement matched no %.253s", m.Kind)
	}
	return fmt.Sprintf(", and the requirement matched no %.253s with the %s %.253q", m.Kind, by, m.text)
}

// selectorOf returns a requirement's selector, and its name or labels as text. There is none if why says that it is not
// known, or if the expression for the name or labels gives no value.
func (s scope) selectorOf(q *program.Requirement) (selector *fnv1.ResourceSelector, text string, why *unknown, err error) {
	selector = &fnv1.ResourceSelector{ApiVersion: q.APIVersion, Kind: q.Kind}
	if q.Namespace != nil {
		namespace, why, err := s.evalSelector(q.Namespace, value.String)
		if err != nil || why != nil {
			return nil, "", why, err
		}
		if namespace.Str() != "" {
			selector.Namespace = new(namespace.Str())
		}
	}
	if q.MatchName != nil {
		name, why, err := s.evalSelector(q.MatchName, value.String)
		if name.Str() == "" {
			return nil, "", why, err
		}
		selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: name.Str()}
		return selector, name.Str(), nil, nil
	}

	object, why, err := s.evalSelector(q.MatchLabels, value.Object)
	if !object.Exists() {
		return nil, "", why, err
	}
	labels, pairs := map[string]string{}, make([]string, object.Len())
	for i, m := range object.Members() {
		if m.Value.IsNil() || m.Value.IsContainer() {
			return nil, "", nil, s.fail(q.MatchLabels.Place, fmt.Errorf("a label's value must be a string, not %s", m.Value.Kind()))
		}
		labels[m.Key], pairs[i] = m.Value.Text(), m.Key+"="+m.Value.Text()
	}
	selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: labels}}
	return selector, strings.Join(pairs, ","), nil, nil
}

// evalSelector evaluates a part of a selector, which goes into the response as it is. Null counts as no value.
func (s scope) evalSelector(e *program.Expression, kind value.Kind) (value.Value, *unknown, error) {
	v, absent, err := s.eval(e)
	if v.IsNil() {
		return value.Value{}, absent.unknown, err
	}
	if v.Kind() != kind {
		err = fmt.Errorf("must give %s, not %s", kind, v.Kind())
	} else if err = s.chargeFor(v); err == nil {
		err = s.admitExtra(v)
	}
	if err != nil {
		return value.Value{}, nil, s.fail(e.Place, err)
	}
	return v, nil, nil
}
