package explain

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// maxValueLength is how many characters of a value are shown, unless a field is in focus.
const maxValueLength = 120

type printer struct {
	*Explanation
	terminal.Palette

	w *bufio.Writer
}

// WriteText writes each patch in the order in which it ran, under its step and resource.
func (e *Explanation) WriteText(w io.Writer, colours terminal.Palette) error {
	p := &printer{e, colours, bufio.NewWriter(w)}
	for i, s := range e.result.Steps {
		// A step that ran elsewhere may have set anything.
		if e.focus == nil || s.Trace == nil || e.showsPartOf(i) {
			p.step(i, s)
		}
	}
	for _, u := range e.unusedWriters() {
		fmt.Fprintf(p.w, "line %d would set %s, but %s\n", u.line, terminal.Line(e.focus.field.String()), p.message(u.reason))
	}
	for _, f := range e.finalValues() {
		fmt.Fprintf(p.w, "%s of %s is %s\n", terminal.Line(e.focus.field.String()), p.Bold(p.message(f.document)), p.value(f.value, e.secrets.Covers(f.field)))
	}
	if !e.failed() {
		p.summary()
	}
	return p.w.Flush()
}

// row writes a line of output, with the number of the Composition's line that it is about unless that is 0.
func (p *printer) row(line, depth int, text string) {
	number := ""
	if line > 0 {
		number = strconv.Itoa(line)
	}
	fmt.Fprintf(p.w, "%s  %s%s\n", p.Dim(fmt.Sprintf("%5s", number)), strings.Repeat("  ", depth), text)
}

// message makes text safe to show that may quote values.
func (p *printer) message(text string) string { return terminal.Line(p.secrets.Text(text)) }

func (p *printer) value(v value.Value, secret bool) string {
	if secret || p.secrets.Holds(v) {
		return p.Dim(redact.Masked)
	}
	text := jsonOf(v)
	if cut := fmt.Sprintf("%.*s", maxValueLength, text); cut != text && (p.focus == nil || len(p.focus.field) == 0) {
		text = cut + "…"
	}
	return p.Green(terminal.Printable(text))
}

func jsonOf(v value.Value) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(v.Interface()) != nil {
		return v.Text() // A number that is not finite.
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func (p *printer) step(step int, s *cluster.StepRun) {
	fmt.Fprintf(p.w, "%s %s\n", p.Bold("step "+terminal.Line(s.Name)), p.Dim(terminal.Line(fmt.Sprintf("(%s:%d)", p.result.Composition.File.Name, p.result.Composition.KeyAt(s.Place).Line))))
	emulation, isEmulated := s.Runner.(cluster.Emulation)
	switch remote, isRemote := s.Runner.(cluster.Remote); {
	case s.LeftOut:
		p.row(0, 0, p.Yellow("skipped:")+" skipSteps names it")
	case s.Skipped():
		p.row(0, 0, p.Yellow("skipped:")+" it calls another function, which has no address")
	case isEmulated:
		p.row(0, 0, "ran in the built-in emulation of "+emulation.Name)
	case isRemote:
		p.row(0, 0, "ran at "+terminal.Line(remote.Address)+", which does not report what it did")
	case s.Trace != nil && s.Trace.Skipped.Code != "":
		p.row(p.line(step, "condition"), 0, p.Yellow("skipped: ")+s.Trace.Skipped.Text)
	}
	for _, section := range p.sections(step) {
		if patches, shown := p.shown(section); shown {
			p.section(step, section, patches)
		}
	}
	for i, r := range s.Response.GetResults() {
		switch {
		case p.focus != nil || r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL:
		case s.Trace != nil && len(s.Trace.Invalid) > 0: // It repeats the fatal result, for a claim.
		case s.Trace != nil && s.Trace.Results[i] == compose.CodeHeldBack: // The resource's own row says that.
		case r.GetSeverity() == fnv1.Severity_SEVERITY_NORMAL:
			fmt.Fprintln(p.w, p.Cyan("note:"), p.message(r.GetMessage()))
		default:
			fmt.Fprintln(p.w, p.Yellow("warning:"), p.message(r.GetMessage()))
		}
	}
	fmt.Fprintln(p.w)
}

func (p *printer) section(step int, s *compose.Section, patches []*patch) {
	line, title := 0, p.Bold(p.message(cmp.Or(s.Resource, string(s.Place))))
	if s.Place != "" {
		line = p.line(step, s.Place)
	}
	if isMatrix(s) {
		title += ": matrix"
	}
	if s.Outcome != "" {
		title += ": " + p.outcome(s)
	}
	p.row(line, 0, title)
	for _, c := range p.constantsOf(s) {
		path := slices.Concat(c.place.Path(), c.below)[len(s.Place.Path()):] // It starts with base or template.
		p.row(p.line(step, c.place, c.below...), 1, path[0].Field+" → "+terminal.Line(path[1:].String()))
		p.row(0, 2, p.value(c.value, p.secrets.Covers(redact.Field{In: program.Resources, Resource: s.Resource, Path: p.focus.field})))
	}
	for _, patch := range patches {
		p.patch(patch)
	}
	if p.focus != nil && (len(p.focus.field) > 0 || !p.wants(s.Resource)) {
		return
	}
	for _, d := range s.Details {
		what := p.Green("read")
		if d.Skipped.Code != "" {
			what = p.Yellow("skipped") + " because " + p.message(d.Skipped.Text)
		}
		p.row(p.line(step, d.Detail.Place), 1, "connection detail "+p.Cyan(terminal.Line(d.Detail.Name))+": "+what)
	}
}

func (p *printer) outcome(s *compose.Section) string {
	text := string(s.Outcome)
	if s.Reason.Code != "" {
		text = p.Yellow(text) + " because " + p.message(s.Reason.Text)
	}
	switch {
	case s.NotReady.Code != "":
		text += "; " + p.Yellow("not ready") + " because " + p.message(s.NotReady.Text)
	case s.Outcome == compose.OutcomeComposed:
		text += "; " + p.Green("ready")
	}
	return text
}

// summary writes the deletions, the connection details and the XR's readiness.
func (p *printer) summary() {
	needs := p.result.Needs()
	for _, r := range p.result.Removals {
		switch {
		case len(needs) > 0 || !p.wants(r.Name) || p.focus != nil && p.focus.resource == "":
		case r.Orphaned:
			fmt.Fprintf(p.w, "%s is %s because %s\n", p.Bold(p.message(r.Name)), p.Yellow("orphaned"), p.message(r.Reason))
		default:
			fmt.Fprintf(p.w, "%s is %s because %s\n", p.Bold(p.message(r.Name)), p.Red("deleted"), p.message(r.Reason))
		}
	}
	unknown := p.result.Unknown()
	if unknown == "" && len(needs) > 0 {
		unknown = needs[0].Message
	}
	if p.focus != nil {
		if len(needs) > 0 {
			p.unknown(unknown)
		}
		return
	}
	for _, key := range slices.Sorted(maps.Keys(p.result.ConnectionDetails)) {
		fmt.Fprintf(p.w, "connection detail %s is %s\n", terminal.Line(key), p.Dim(redact.Masked))
	}
	ready := (&composite.Unstructured{Unstructured: *p.result.XR}).GetCondition(xpv2.TypeReady)
	switch {
	case len(p.result.Steps) == 0:
		fmt.Fprintln(p.w, "no step runs because the XR is paused or being deleted")
	case unknown != "":
		p.unknown(unknown)
	case p.result.StatusKept:
		fmt.Fprintln(p.w, "the XR's readiness stays as it was because a write is rejected")
	case ready.Status == corev1.ConditionTrue:
		fmt.Fprintln(p.w, "the XR is", p.Green("ready"))
	default:
		fmt.Fprintf(p.w, "the XR is %s: %s\n", p.Yellow("not ready"), p.message(cmp.Or(ready.Message, p.whyNotReady())))
	}
}

func (p *printer) unknown(why string) {
	fmt.Fprintf(p.w, "the outcome is %s because %s\n", p.Yellow("unknown"), p.message(why))
}

// whyNotReady names what an XR waits for when a step has marked it as not ready, for which Crossplane gives no message.
func (e *Explanation) whyNotReady() string {
	var held, unready, parts []string
	for step := range e.result.Steps {
		for _, s := range e.sections(step) {
			if s.Outcome == compose.OutcomeHeldBack {
				held = append(held, s.Resource)
			}
		}
	}
	for _, c := range e.result.Composed {
		if !c.Ready {
			unready = append(unready, c.Name)
		}
	}
	if len(held) == 0 {
		parts = append(parts, "a step marks it not ready, which happens while a condition or a forEach is not known")
	} else {
		parts = append(parts, "Held back: "+spelling.List(held))
	}
	if len(unready) > 0 {
		parts = append(parts, "Unready resources: "+spelling.List(unready))
	}
	return strings.Join(parts, "; ")
}
