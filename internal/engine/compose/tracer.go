package compose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// mostCopied is how many fields and items a trace copies of what a merge has left.
const mostCopied = 256

// The reasons that several places give.
var (
	conditionFalse = Reason{CodeConditionFalse, "its condition is false"}
	skippedCRD     = Reason{CodeLifecycle, "it is a CRD, and crds is Skip"}
)

// A tracer fills in a Trace. A nil one does nothing.
type tracer struct {
	*Trace
	// current is the patch that is running, if one is.
	current *PatchTrace
	// unnamed is the section of a resource that has no name yet, if there is one.
	unnamed *Section
	// muted says that only vars are recorded.
	muted bool
	// unknowns has the reasons whose text ends in why something is not known, which is worded last.
	unknowns map[*Reason]*unknown
}

func newTracer(t *Trace, p *program.Program) *tracer {
	if t == nil {
		return nil
	}
	*t = Trace{Program: p}
	return &tracer{Trace: t, unknowns: map[*Reason]*unknown{}}
}

func (t *tracer) finish(r *run) {
	if t == nil {
		return
	}
	defer value.Catch(new(error)) // The run has failed on the same value.
	for reason, why := range t.unknowns {
		reason.Text += r.explain(why)
	}
	for _, section := range t.Sections {
		if why := t.unknowns[&section.Reason]; why != nil {
			for _, a := range why.waitsFor {
				section.WaitsFor = append(section.WaitsFor, a.Name)
			}
		}
	}
}

func (t *tracer) explain(reason *Reason, why *unknown) {
	if why != nil {
		if t.unknowns[reason] = why; reason.Code == "" {
			reason.Code = CodeUnknown
		}
	}
}

// section returns the section of a scope, which is a new one unless it is the last.
func (t *tracer) section(s *scope) *Section {
	next := Section{Entry: s.entry}
	switch {
	case s.entry != nil && s.res == nil && s.entry.ForEach != nil && s.item == nil:
		next.Place, next.Resource = s.entry.Place.Field("forEach"), s.entry.Name
	case s.entry != nil && s.res == nil:
		if t.unnamed == nil {
			t.unnamed = &Section{Place: s.entry.Place, Entry: s.entry, Resource: s.entry.Name}
			t.Sections = append(t.Sections, t.unnamed)
		}
		return t.unnamed
	case s.entry != nil:
		next.Place, next.Resource = s.entry.Place, s.res.Name
		if t.unnamed != nil {
			t.unnamed.Resource, t.unnamed = s.res.Name, nil
		}
	case s.sees != nil:
		if len(t.Sections) == 0 || t.Sections[0].Place != s.program.Vars.Place {
			t.Sections = slices.Insert(t.Sections, 0, &Section{Place: s.program.Vars.Place})
		}
		return t.Sections[0]
	case s.patch == nil:
		next.Resource = s.res.Name
	case s.patch.To == program.SecretRef:
		next.Place = secretPlace
	case s.patch.Template != nil:
		next.Place = "status"
	default:
		next.Place = "environment"
	}
	if n := len(t.Sections); n == 0 || t.Sections[n-1].Place != next.Place || t.Sections[n-1].Resource != next.Resource {
		t.Sections = append(t.Sections, new(next))
	}
	return t.Sections[len(t.Sections)-1]
}

func (t *tracer) skipStep(reason Reason) {
	if t != nil {
		t.Skipped = reason
	}
}

func (t *tracer) result(code Code) {
	if t != nil {
		t.Results = append(t.Results, code)
	}
}

func (t *tracer) invalid(rule *program.Expression) {
	if t != nil {
		t.Invalid = append(t.Invalid, rule)
	}
}

// onlyVars returns the tracer for work that has no effect. The vars that such work reads are remembered all the same, and
// so would never be recorded.
func (t *tracer) onlyVars(s *scope) *tracer {
	if t == nil {
		return nil
	}
	if s.entry.ResourceName != nil {
		t.section(s) // That names it.
	}
	return &tracer{Trace: t.Trace, current: &PatchTrace{Patch: s.patch}, muted: true, unknowns: t.unknowns}
}

func (t *tracer) fail(f *failure) {
	if t == nil {
		return
	}
	t.skipPatch(Reason{})
	t.Failure = &Failure{Place: f.at.place, Patch: t.current}
	if inText, ok := errors.AsType[*expr.Error](f.err); ok {
		t.Failure.Span = inText.Span
	}
}

func (t *tracer) patchTrace() *PatchTrace {
	if t == nil {
		return nil
	}
	return t.current
}

func (t *tracer) startPatch(s *scope) {
	if t != nil {
		section := t.section(s)
		t.current = &PatchTrace{Patch: s.patch, Via: s.via, Section: section}
		section.Patches = append(section.Patches, t.current)
	}
}

func (t *tracer) endPatch() {
	if t != nil {
		t.current = nil
	}
}

// skipPatch says why the patch does not write its own value.
func (t *tracer) skipPatch(reason Reason) {
	if t != nil && t.current != nil {
		t.current.Skipped = reason
		delete(t.unknowns, &t.current.Skipped)
	}
}

// withholdPatch is skipPatch for an unknown. A patch that has written its value first was not skipped.
func (t *tracer) withholdPatch(why *unknown) {
	if t != nil && len(t.current.Writes) == 0 {
		t.explain(&t.current.Skipped, why)
	}
}

// write records a write that has been made to a document.
func (t *tracer) write(doc value.Value, path value.Path, v value.Value, merged bool) {
	if t == nil {
		return
	}
	w := Write{Path: path, Value: v, Merged: merged, Stands: v}
	if merged {
		result, _ := doc.Get(path) // A merge that could not get there has failed.
		w.Stands, w.Result = standing(result, v, t.current.Patch.MergeOptions.AppendLists), copyOf(result, new(mostCopied))
	}
	t.current.Writes = append(t.current.Writes, w)
}

// standing returns what the result of a merge has in the fields of the value that was merged.
func standing(result, v value.Value, appends bool) value.Value {
	switch {
	case appends && result.Kind() == value.List && !result.IsSealed():
		return v
	case result.Kind() != value.Object || v.Kind() != value.Object:
		return result.Freeze()
	}
	var fields []value.Member
	for _, m := range v.Members() {
		if field := result.Field(m.Key); field.Exists() {
			fields = append(fields, value.Member{Key: m.Key, Value: standing(field, m.Value, appends)})
		}
	}
	return value.NewObject(fields...)
}

// copyOf copies a value, or gives an absent one if it has more members than are left. Freezing it instead would make the
// next write copy it, whatever its size.
func copyOf(v value.Value, left *int) value.Value {
	if !v.IsContainer() {
		return v
	}
	if *left -= v.Len(); *left < 0 {
		return value.Value{}
	}
	members, items := make([]value.Member, v.Len()), make([]value.Value, v.Len())
	for i, m := range v.Members() {
		items[i] = copyOf(m.Value, left)
		members[i] = value.Member{Key: m.Key, Value: items[i]}
	}
	switch {
	case *left < 0:
		return value.Value{}
	case v.Kind() == value.List:
		return value.NewList(items...)
	}
	return value.NewObject(members...)
}

// evaluated records the value of one of a template's strings or keys. The path is where that goes, or for a key the object's.
func (t *tracer) evaluated(s *scope, template *program.Template, path value.Path, v value.Value, absent absence) {
	if t == nil {
		return
	}
	isVar := s.sees != nil
	if !isVar && (t.muted || s.entry == nil && s.patch == nil) { // The last is a validation's message.
		return
	}
	section, within := t.section(s), program.Place("")
	p := &PatchTrace{Patch: &program.Patch{Place: template.Place, Template: template, Target: &program.Path{Plain: true}}, Section: section, Input: v}
	if s.entry != nil {
		within = s.entry.Place
	}
	switch _, isKey := template.Source(); {
	case isVar: // One that is unknown is evaluated again and again.
		section.Patches = slices.DeleteFunc(section.Patches, func(old *PatchTrace) bool {
			return old.Patch.Template == template && old.Input.Exists() == v.Exists()
		})
	case s.res != nil && s.entry != nil && template.Place.Within(s.entry.BasePlace):
		within, p.Patch.To, p.Patch.Target.Segments = s.entry.BasePlace, program.Resource, slices.Clone(path)
		if v.Exists() && isKey {
			p.Patch.Target.Segments = append(p.Patch.Target.Segments, value.Segment{Field: v.Str()})
		} else if v.Exists() {
			p.Writes = []Write{{Path: p.Patch.Target.Segments, Value: v, Stands: v}}
		}
	}
	p.Patch.Target.Text = strings.TrimPrefix(string(template.Place[len(within):]), ".")
	if t.explain(&p.Skipped, absent.unknown); !v.Exists() && absent.unknown == nil {
		p.Skipped = absent.reason()
	}
	if s.patch != nil {
		t.current.Strings = append(t.current.Strings, p)
	} else {
		section.Patches = append(section.Patches, p)
	}
}

// outcome says what has become of the scope's resource. If why is not nil, that is the reason.
func (t *tracer) outcome(s *scope, outcome Outcome, reason Reason, why *unknown) {
	if t == nil {
		return
	}
	section := t.section(s)
	section.Outcome, section.Reason, section.FromBase = outcome, reason, outcome == OutcomeComposed && s.entry.Base.Exists()
	t.explain(&section.Reason, why)
}

// heldBack records a resource that is held back, for the entry that has done that.
func (t *tracer) heldBack(s *scope) {
	if why := s.res.heldBack; s.entry.Base.Exists() || why.at.entry == s.entry || why.at.entry == nil {
		t.outcome(s, OutcomeHeldBack, Reason{}, why)
	} else {
		t.outcome(s, OutcomeUntouched, Reason{CodeNoResource, "it is held back"}, nil)
	}
}

func (t *tracer) composed(s *scope, v verdict) {
	switch {
	case t == nil:
		return
	case s.res.asIs && cmp.Or(s.doubt, s.res.keptFor) != nil:
		t.outcome(s, OutcomeKept, Reason{}, cmp.Or(s.doubt, s.res.keptFor))
	case s.res.asIs && !s.res.certain:
		t.outcome(s, OutcomeKept, Reason{CodeUnknown, "an earlier entry keeps it"}, nil)
	case s.res.asIs:
		t.outcome(s, OutcomeKept, Reason{CodeUpdateSkip, "it exists, and its update policy is Skip"}, nil)
	default:
		t.outcome(s, OutcomeComposed, Reason{}, nil)
	}
	if section := t.section(s); v.reason != "" {
		section.NotReady = Reason{CodeNotReady, v.describe(s.res)}
		t.explain(&section.NotReady, v.why)
	}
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

func (t *tracer) detail(s *scope, d *program.Detail, read bool, absent absence) {
	if t == nil || s.res.heldBack != nil {
		return
	}
	section, detail := t.section(s), &DetailTrace{Detail: d}
	if t.explain(&detail.Skipped, absent.unknown); !read && absent.unknown == nil {
		detail.Skipped = absent.reason()
	}
	section.Details = append(section.Details, detail)
}
