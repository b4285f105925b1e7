package compose

import (
	"fmt"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A tracer fills in a Trace. A nil one does nothing.
type tracer struct {
	*Trace
	// current is the patch that is running, if one is.
	current *PatchTrace
	// places has the place of each of the trace's patches.
	places []place
	// reasons has the texts that end in why something is not known, which is worded last.
	reasons map[*string]*unknown
}

func newTracer(t *Trace) *tracer {
	if t == nil {
		return nil
	}
	*t = Trace{}
	return &tracer{Trace: t, reasons: map[*string]*unknown{}}
}

func (t *tracer) finish(r *run) {
	if t == nil {
		return
	}
	defer value.Catch(new(error)) // The run has failed on the same value.
	for i, p := range t.Patches {
		p.Sensitive = p.ToFieldPath != "" && r.secrets().carries(p.Place, t.places[i])
	}
	for text, why := range t.reasons {
		if why != nil {
			*text += r.explain(why)
		}
	}
}

func (t *tracer) say(text *string, reason string, why *unknown) {
	*text, t.reasons[text] = reason, why
}

func (t *tracer) skipStep(reason string) {
	if t != nil {
		t.Skipped = reason
	}
}

func (t *tracer) fail(path string, err error) {
	if t == nil {
		return
	}
	if t.FailedAt = path; t.current != nil {
		t.skipPatch("", nil)
		t.current.Failed = err.Error()
	}
}

func (t *tracer) patchTrace() *PatchTrace {
	if t == nil {
		return nil
	}
	return t.current
}

func (t *tracer) startPatch(s scope) {
	if t != nil {
		t.current = newPatchTrace(s)
		t.Patches, t.places = append(t.Patches, t.current), append(t.places, s.place(s.patch.Place))
	}
}

func newPatchTrace(s scope) *PatchTrace {
	p := s.patch
	t := &PatchTrace{Place: p.Place, Type: p.Type, To: p.To, Sensitive: true}
	if s.via != nil {
		t.Via = s.via.Place
	}
	if s.entry != nil {
		t.Resource = s.res.Name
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

func (t *tracer) endPatch() {
	if t != nil {
		t.current = nil
	}
}

// skipPatch says why the patch does not write its own value.
func (t *tracer) skipPatch(reason string, why *unknown) {
	if t != nil && t.current != nil {
		t.say(&t.current.Skipped, reason, why)
	}
}

// write records a write to a document, which has been made.
func (t *tracer) write(doc value.Value, path value.Path, v value.Value, merged bool) {
	if t == nil {
		return
	}
	result := v
	if merged {
		result, _ = doc.Get(path) // A merge that could not get there has failed.
	}
	t.current.Merged, t.current.Writes = merged, append(t.current.Writes, Write{Path: path, Value: v, Result: result.Freeze()})
}

func (t *tracer) resource(s scope, outcome Outcome, reason string, why *unknown) *ResourceTrace {
	if t == nil {
		return nil
	}
	rt := &ResourceTrace{Name: s.res.Name, Outcome: outcome}
	if t.say(&rt.Reason, reason, why); s.entry != nil {
		rt.Place, rt.FromBase = s.entry.Place, s.entry.Base.Exists() && outcome == OutcomeComposed
	}
	t.Resources = append(t.Resources, rt)
	return rt
}

// heldBack records a resource that is held back, for the entry that has done that.
func (t *tracer) heldBack(s scope) {
	if why := s.res.heldBack; s.entry.Base.Exists() || why.at.entry == s.entry || why.at.entry == nil {
		t.resource(s, OutcomeHeldBack, "", why)
	} else {
		t.resource(s, OutcomeUntouched, "it is held back", nil)
	}
}

func (t *tracer) composed(s scope, v verdict) {
	var rt *ResourceTrace
	switch {
	case t == nil:
		return
	case s.res.asIs && s.doubt != nil:
		rt = t.resource(s, OutcomeKept, "", s.doubt)
	case s.res.asIs && !s.res.certain:
		rt = t.resource(s, OutcomeKept, "an earlier entry keeps it", nil)
	case s.res.asIs:
		rt = t.resource(s, OutcomeKept, "it exists, and its update policy is Skip", nil)
	default:
		rt = t.resource(s, OutcomeComposed, "", nil)
	}
	t.say(&rt.NotReady, v.describe(s.res), v.why)
}

// describe says why a resource is not ready, up to the verdict's unknown if it has one. It quotes no observed value.
func (v verdict) describe(res *resource) string {
	var why string
	switch check := v.check; {
	case check == nil:
		return v.reason
	case v.why != nil:
	case v.err != nil:
		why = v.err.Error()
	case check.Type == v1beta1.ReadinessAuto:
		why = "the " + res.observed.Field("kind").Str() + " is not ready"
	case check.Type == v1beta1.ReadinessMatchCondition:
		why = fmt.Sprintf("its %s condition is not %s", check.ConditionType, check.Want.Str())
	case check.Type == v1beta1.ReadinessExpression:
		why = check.Expression.Text() + " is false"
	case check.Type == v1beta1.ReadinessNonEmpty:
		why = check.Path.Text + " is empty"
	default:
		why = fmt.Sprintf("%s is not %s", check.Path.Text, check.Want)
	}
	return fmt.Sprintf("readinessChecks[%d] (%s) does not pass: %s", v.index, v.check.Type, why)
}

// detail records a connection detail of the resource that was traced last.
func (t *tracer) detail(s scope, d *plan.Detail, read bool, absent absence) {
	if t == nil || len(t.Resources) == 0 {
		return
	}
	last := t.Resources[len(t.Resources)-1]
	if last.Name != s.res.Name || last.Place != s.entry.Place || s.res.heldBack != nil {
		return
	}
	if last.Details == nil { // Its texts must not move.
		last.Details = make([]DetailTrace, 0, len(s.entry.Details))
	}
	last.Details = append(last.Details, DetailTrace{Place: d.Place, Name: d.Name})
	switch skipped := &last.Details[len(last.Details)-1].Skipped; {
	case absent.unknown != nil:
		t.say(skipped, "", absent.unknown)
	case !read:
		*skipped = absent.String()
	}
}
