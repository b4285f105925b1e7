package compose

import (
	"cmp"
	"fmt"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/plan"
)

// The methods in this file record into the run's Trace, and return at once if it has none.

func (r *run) traceStart(p *plan.Patch) {
	if r.trace != nil {
		r.patchTrace = r.newPatchTrace(p)
		r.trace.Patches = append(r.trace.Patches, r.patchTrace)
	}
}

func (r *run) newPatchTrace(p *plan.Patch) *PatchTrace {
	t := &PatchTrace{Place: p.Place, Via: r.via, Type: p.Type, To: p.To, Sensitive: r.patchReadsSecret(p)}
	if r.res != nil {
		t.Resource = r.res.Name
		t.Sensitive = t.Sensitive || p.To == plan.Resource && r.selfIsSecret()
	}
	if p.Target != nil {
		t.ToFieldPath = p.Target.Text
	}
	switch {
	case p.Source != nil:
		t.From, t.Sources = p.From, []string{p.Source.Text}
	case p.Expression != nil:
		t.Sources = []string{p.Expression.Text()}
	case p.Combine != nil:
		t.From = p.From
		for _, v := range p.Combine.Variables {
			t.Sources = append(t.Sources, v.Source.Text)
		}
	}
	return t
}

func (r *run) traceSkip(reason string) {
	if r.patchTrace != nil {
		r.patchTrace.Skipped = reason
	}
}

// traceMerged records what the current patch's last write has left at its path.
func (r *run) traceMerged(to plan.Location) {
	if r.patchTrace != nil {
		w := &r.patchTrace.Writes[len(r.patchTrace.Writes)-1]
		result, _ := r.writable(to).Get(w.Path) // A merge that could not get there has failed.
		w.Result = result.Freeze()
	}
}

func (r *run) traceSkippedStep(reason string) {
	if r.trace != nil {
		r.trace.Skipped = reason
	}
}

func (r *run) traceFailure(err error) {
	if r.patchTrace != nil {
		r.patchTrace.Skipped, r.patchTrace.Failed = "", err.Error()
	}
}

func (r *run) traceResource(outcome Outcome, reason string) *ResourceTrace {
	if r.trace == nil {
		return nil
	}
	t := &ResourceTrace{Name: r.res.Name, Outcome: outcome, Reason: reason}
	if r.entry != nil {
		t.Place, t.FromBase = r.entry.Place, r.entry.Base.Exists() && outcome == OutcomeComposed
	}
	r.trace.Resources = append(r.trace.Resources, t)
	return t
}

func (r *run) traceComposed(notReady string) {
	switch {
	case r.trace == nil:
	case r.item.isKept():
		r.traceResource(OutcomeKept, "the items of its forEach are not known").NotReady = notReady
	case r.res.asIs:
		r.traceResource(OutcomeKept, "it exists, and its update policy is Skip").NotReady = notReady
	default:
		r.traceResource(OutcomeComposed, "").NotReady = notReady
	}
}

// traceDetail records a connection detail of the resource that was traced last. Lack is why it has no value, if so.
func (r *run) traceDetail(d *plan.Detail, read bool, lack gap) {
	if r.trace == nil || len(r.trace.Resources) == 0 {
		return
	}
	t := DetailTrace{Place: d.Place, Name: d.Name}
	switch {
	case read:
	case !r.res.exists():
		t.Skipped = notYet
	case lack != gap{}:
		t.Skipped = lack.String()
	case d.Path != nil:
		t.Skipped = gap{detail: d.Path.Text}.String()
	default:
		t.Skipped = fmt.Sprintf("the resource's connection details have no key %.253q", d.Text)
	}
	if last := r.trace.Resources[len(r.trace.Resources)-1]; last.Name == r.res.Name && last.Place == r.entry.Place {
		last.Details = append(last.Details, t)
	}
}

// traceWaiting says what an entry's resources were held back for, which is known only after every entry has run.
func (r *run) traceWaiting(e *plan.Entry, reason string) {
	if r.trace == nil {
		return
	}
	for _, t := range r.trace.Resources {
		if t.Place == e.Place && t.Reason == waitingForDependencies {
			t.Reason = reason
		}
	}
}

// describeFailedCheck says why one of the current entry's readiness checks did not pass. It quotes no observed value.
func (r *run) describeFailedCheck(index int, err error) string {
	if r.trace == nil {
		return "a check does not pass"
	}
	check := &r.entry.Checks[index]
	var why string
	switch {
	case err != nil:
		why = err.Error()
	case check.Type == v1beta1.ReadinessAuto:
		why = "the " + r.res.observed.Field("kind").Str() + " is not ready"
	case check.Type == v1beta1.ReadinessMatchCondition:
		why = fmt.Sprintf("its %s condition is not %s", check.ConditionType, check.Want.Str())
	case check.Type == v1beta1.ReadinessExpression:
		_, unknown, _ := r.ask(check.Expression)
		why = cmp.Or(unknown, check.Expression.Text()+" is false")
	case check.Type == v1beta1.ReadinessNonEmpty:
		why = check.Path.Text + " is empty"
	default:
		why = fmt.Sprintf("%s is not %s", check.Path.Text, check.Want)
	}
	return fmt.Sprintf("readinessChecks[%d] (%s) does not pass: %s", index, check.Type, why)
}
