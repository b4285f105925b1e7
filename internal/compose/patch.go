package compose

import (
	"cmp"
	"errors"

	"github.com/function-patchwork/function-patchwork/internal/plan"
)

// patchCost is what a patch costs, whatever it does.
const patchCost = 300

const notYet = "the resource does not exist yet"

// patches runs a list in order, until its resource is held back. If the condition of the PatchSet patch that led here
// is not known, unknown says so.
func (r *run) patches(list []plan.Patch, unknown *gap) error {
	for i := range list {
		if r.res != nil && !r.res.isDesired() && !r.retired {
			break
		}
		p := &list[i]
		r.place = p.Place
		if err := r.budget.Spend(patchCost); err != nil {
			return r.fail(p.Place, err)
		}
		var err error
		if p.Set != nil {
			err = r.patchSet(p)
		} else {
			r.traceStart(p)
			err = r.patch(p, unknown)
		}
		if err != nil {
			return err
		}
		r.patchTrace = nil
	}
	return nil
}

func (r *run) patchSet(p *plan.Patch) error {
	wanted, unknown, err := r.ask(p.Condition)
	if err != nil {
		return err
	}
	if !wanted && unknown == "" {
		r.traceStart(p)
		r.traceSkip("its condition is false")
		return nil
	}
	r.via = p.Place
	err = r.patches(p.Set.Patches, conditionGap(p.Condition, unknown))
	r.via = ""
	return err
}

// patch runs a patch of any type, from any list.
func (r *run) patch(p *plan.Patch, unknownOfSet *gap) error {
	unborn := p.ReadsResource && !r.res.exists()
	switch {
	case unborn && (p.Expression == nil || p.To != plan.XR):
		r.traceSkip(notYet)
		return nil
	case r.retired && !p.ReadsResource, p.To == plan.Resource && (r.res.asIs || r.item.isKept()):
		r.traceSkip("the resource is kept as it is")
		return nil
	}
	wanted, unknown, err := r.ask(p.Condition)
	if err != nil || !wanted && unknown == "" {
		r.traceSkip("its condition is false")
		return err
	}
	if p.Once {
		if whole, err := r.writeObserved(p); err != nil || whole {
			r.traceSkip("the field has a value, and policy.update is Skip")
			return err
		}
	}
	if unborn { // The expression is unknown, so it must not strip the XR's status.
		return r.doWithout(p, gap{unknownValue, notYet, true})
	}
	if lack := cmp.Or(conditionGap(p.Condition, unknown), unknownOfSet); lack != nil {
		return r.doWithout(p, *lack)
	}
	v, lack, err := r.produce(p)
	switch {
	case err != nil:
		return err
	case !v.Exists():
		return r.doWithout(p, lack)
	}
	return r.write(p, v)
}

// doWithout carries out the policy of a patch that has no value.
func (r *run) doWithout(p *plan.Patch, lack gap) error {
	if r.patchTrace != nil {
		r.traceSkip(lack.String())
	}
	toResource := p.To == plan.Resource
	// A patch that reads its own resource cannot insist before that exists: holding it back would never end.
	required := p.Required && (!lack.ofSelf || r.res.exists())
	switch {
	case r.retired, !required && !lack.isUnknown():
		return nil
	case required && r.res == nil:
		return r.fail(p.Place, errors.New("a required source is missing: "+lack.String()))
	case required && toResource && !r.res.exists():
		r.warn(p.Place, r.holdBack("a required source is missing: "+lack.String()))
		return nil
	}
	if lack.isUnknown() {
		r.noteUnknown(p.To, p.Target.Segments)
	}
	kept := false
	if toResource || lack.isUnknown() {
		var err error
		if kept, err = r.writeLive(p); err != nil {
			return err
		}
	}
	switch {
	case kept:
		r.warn(p.Place, brief(p.Target.Text)+" keeps its live value, as "+lack.String())
	case required:
		r.warn(p.Place, "the patch is skipped, as a required source is missing: "+lack.String())
	}
	return nil
}
