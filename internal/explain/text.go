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

	"github.com/function-patchwork/function-patchwork/internal/compose"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/spelling"
	"github.com/function-patchwork/function-patchwork/internal/style"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// longestValue is how many characters of a value are shown, unless a field is in focus.
const longestValue = 120

type printer struct {
	*Explanation
	style.Palette

	w *bufio.Writer
}

// WriteText writes each patch in the order in which it ran, under its step and resource.
func (e *Explanation) WriteText(w io.Writer, colours style.Palette) error {
	p := &printer{e, colours, bufio.NewWriter(w)}
	for _, s := range e.steps {
		// A step that ran elsewhere may have set anything.
		if s.ran != nil && (e.focus == nil || s.ran.Trace == nil || e.showsPartOf(s)) {
			p.step(s)
		}
	}
	for _, i := range e.idlers() {
		fmt.Fprintf(p.w, "line %d would set %s, but %s\n", i.line, style.Line(e.focus.field.String()), p.message(i.reason))
	}
	for _, f := range e.finals() {
		fmt.Fprintf(p.w, "%s of %s is %s\n", style.Line(e.focus.field.String()), p.Bold(p.message(f.document)), p.value(f.value, e.secrecy.covers(f.spot)))
	}
	if e.err == nil {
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
func (p *printer) message(text string) string { return style.Line(p.secrecy.messages.Replace(text)) }

func (p *printer) value(v value.Value, secret bool) string {
	if secret || p.secrecy.holds(v) {
		return p.Dim(Masked)
	}
	text := jsonOf(v)
	if cut := fmt.Sprintf("%.*s", longestValue, text); cut != text && (p.focus == nil || len(p.focus.field) == 0) {
		text = cut + "…"
	}
	return p.Green(style.Printable(text))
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

func (p *printer) step(s *step) {
	fmt.Fprintf(p.w, "%s %s\n", p.Bold("step "+style.Line(s.Name)), p.Dim(style.Line(fmt.Sprintf("(%s:%d)", p.in.Composition.File.Name, p.in.Composition.KeyAt(s.Place).Line))))
	switch {
	case s.ran.Skipped:
		p.row(0, 0, p.Yellow("skipped:")+" it is another function's, and has no address")
	case s.ran.Address != "":
		p.row(0, 0, "ran at "+style.Line(s.ran.Address)+", which does not tell what it did")
	case s.trace().Skipped != "":
		p.row(p.line(s, "condition"), 0, p.Yellow("skipped: ")+s.trace().Skipped)
	}
	for _, sec := range s.sections {
		if runs, shown := p.shown(s, sec); shown {
			p.section(s, sec, runs)
		}
	}
	for _, r := range s.ran.Last().Response.GetResults() {
		switch {
		case p.focus != nil || r.GetSeverity() == fnv1.Severity_SEVERITY_FATAL || s.repeatsHoldBack(r.GetMessage()):
		case r.GetSeverity() == fnv1.Severity_SEVERITY_NORMAL:
			fmt.Fprintln(p.w, p.Cyan("note:"), p.message(r.GetMessage()))
		default:
			fmt.Fprintln(p.w, p.Yellow("warning:"), p.message(r.GetMessage()))
		}
	}
	fmt.Fprintln(p.w)
}

// repeatsHoldBack reports whether a result says only why a resource is held back, as that resource's own row does.
func (s *step) repeatsHoldBack(message string) bool {
	return slices.ContainsFunc(s.trace().Resources, func(t *compose.ResourceTrace) bool {
		return t.Outcome == compose.OutcomeHeldBack && strings.HasPrefix(message, t.Place) && strings.HasSuffix(message, t.Reason)
	})
}

func (p *printer) section(s *step, sec *section, runs []*run) {
	line, title := 0, p.Bold(p.message(cmp.Or(sec.name, sec.place)))
	if sec.place != "" {
		line = p.line(s, sec.place)
	}
	if sec.outcome != nil {
		title += ": " + p.outcome(sec.outcome)
	}
	p.row(line, 0, title)
	if v := p.baseValue(s, sec); v.Exists() {
		field := p.focus.field
		p.row(p.line(s, sec.place, "base", field.String()), 1, "base → "+style.Line(field.String()))
		p.row(0, 2, p.value(v, p.secrecy.covers(p.flows.resource(sec.name).at(field))))
	}
	for _, r := range runs {
		p.run(r)
	}
	if sec.outcome != nil && (p.focus == nil || len(p.focus.field) == 0 && p.wants(sec.name)) {
		p.details(s, sec.outcome.Details)
	}
}

func (p *printer) details(s *step, details []compose.DetailTrace) {
	for _, d := range details {
		fate := p.Green("read")
		if d.Skipped != "" {
			fate = p.Yellow("skipped") + ", as " + p.message(d.Skipped)
		}
		p.row(p.line(s, d.Place), 1, "connection detail "+p.Cyan(style.Line(d.Name))+": "+fate)
	}
}

func (p *printer) outcome(t *compose.ResourceTrace) string {
	text := string(t.Outcome)
	if t.Reason != "" {
		text = p.Yellow(text) + ", as " + p.message(t.Reason)
	}
	switch {
	case t.NotReady != "":
		text += "; " + p.Yellow("not ready") + ", as " + p.message(t.NotReady)
	case t.Outcome == compose.OutcomeComposed:
		text += "; " + p.Green("ready")
	}
	return text
}

func (p *printer) run(r *run) {
	secret := p.secrecy.hides(r)
	p.row(p.line(r.step, r.Place), 1, p.route(r, secret))
	for i, v := range r.Variables {
		p.row(0, 2, style.Line(r.Sources[i])+": "+p.value(v, secret))
	}
	switch {
	case !r.Input.Exists():
	case r.Defaulted:
		p.row(0, 2, "default: "+p.value(r.Input, secret))
	case len(r.Variables) > 0:
		p.row(0, 2, "combined: "+p.value(r.Input, secret))
	default:
		p.row(0, 2, p.value(r.Input, secret))
	}
	for _, t := range r.Transforms {
		p.row(0, 2, t.Type+": "+p.value(t.Result, secret))
	}
	switch {
	case r.Failed != "":
		p.row(0, 2, p.Red("failed"))
		return
	case r.Skipped != "":
		p.row(0, 2, p.Yellow("skipped")+", as "+p.message(r.Skipped))
	}
	p.writes(r, secret)
	p.losses(r, secret)
}

// route says what a patch reads and where it writes.
func (p *printer) route(r *run, secret bool) string {
	if r.Type == "PatchSet" {
		return "patch set"
	}
	from := strings.Join(r.Sources, ", ")
	switch {
	case len(r.Sources) == 0:
		from = "value"
	case r.From == plan.Nowhere:
		if from = strings.Join(strings.Fields(from), " "); secret {
			from = p.secrecy.values.Replace(from) // An expression may spell a secret out.
		}
	case r.From == plan.Resource:
		from = "observed " + from
	default:
		from = r.From.String() + " " + from
	}
	to := r.ToFieldPath
	if r.To != plan.Resource {
		to = r.To.String() + " " + to
	}
	text := style.Line(from) + " → " + p.Cyan(style.Line(to))
	if r.Via != "" {
		text += p.Dim(fmt.Sprintf(" (patch set, used on line %d)", p.line(r.step, r.Via)))
	}
	return text
}

// writes tells what the route and the last value do not.
func (p *printer) writes(r *run, secret bool) {
	target, _ := value.ParsePath(r.ToFieldPath) // A patch that wrote has a valid one.
	var expanded []string
	for _, w := range r.Writes {
		path := p.message(w.Path.String())
		switch {
		case r.Skipped != "":
			p.row(0, 2, path+" keeps its live value: "+p.value(w.Value, secret))
		case !target.IsPlain():
			expanded = append(expanded, path)
		case !value.Equal(w.Value, w.Result):
			p.row(0, 2, "merged: "+p.value(w.Result, secret || p.secrecy.covers(r.flow.to)))
		}
	}
	if len(expanded) > 0 {
		p.row(0, 2, "written to "+spelling.List(expanded))
	}
}

func (p *printer) losses(r *run, secret bool) {
	type cause struct {
		line int
		text string
	}
	paths := map[cause][]string{}
	for _, l := range r.losses {
		c := cause{text: p.Yellow("not merged") + ", as the target stays"}
		if l.by.step != nil {
			c.line = p.line(l.by.step, l.by.path)
			c.text = fmt.Sprintf("%s by line %d", p.Yellow("overwritten"), c.line)
		}
		paths[c] = append(paths[c], p.message(l.path.String()))
	}
	for _, c := range slices.SortedFunc(maps.Keys(paths), func(a, b cause) int { return a.line - b.line }) {
		slices.Sort(paths[c])
		switch {
		case len(paths[c]) == r.leaves:
			p.row(0, 2, c.text)
		case secret: // Its keys may be secret too.
			p.row(0, 2, "partly "+c.text)
		default:
			p.row(0, 2, c.text+": "+spelling.List(paths[c]))
		}
	}
}

// summary says what the reconcile comes to.
func (p *printer) summary() {
	for _, name := range p.result.Deleted {
		if p.wants(name) && (p.focus == nil || p.focus.resource != "") {
			fmt.Fprintf(p.w, "%s is %s, as it exists and no step desires it\n", p.Bold(p.message(name)), p.Red("deleted"))
		}
	}
	if p.focus != nil {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(p.result.ConnectionDetails)) {
		fmt.Fprintf(p.w, "connection detail %s is %s\n", style.Line(key), p.Dim(Masked))
	}
	ready := (&composite.Unstructured{Unstructured: *p.result.XR}).GetCondition(xpv2.TypeReady)
	switch {
	case len(p.result.Steps) == 0:
		fmt.Fprintln(p.w, "no step runs, as the XR is paused or being deleted")
	case ready.Status == corev1.ConditionTrue:
		fmt.Fprintln(p.w, "the XR is", p.Green("ready"))
	default:
		fmt.Fprintf(p.w, "the XR is %s: %s\n", p.Yellow("not ready"), p.message(cmp.Or(ready.Message, p.awaited())))
	}
}

// awaited names what an XR waits for when a step has marked it as not ready, for which Crossplane gives no message.
func (e *Explanation) awaited() string {
	var held, unready, parts []string
	for _, s := range e.steps {
		for _, t := range s.trace().Resources {
			if t.Outcome == compose.OutcomeHeldBack {
				held = append(held, t.Name)
			}
		}
	}
	for _, c := range e.result.Composed {
		if !c.Ready {
			unready = append(unready, c.Name)
		}
	}
	if len(held) == 0 {
		parts = append(parts, "a step says so, as it does while a forEach is not known")
	} else {
		parts = append(parts, "Held back: "+spelling.List(held))
	}
	if len(unready) > 0 {
		parts = append(parts, "Unready resources: "+spelling.List(unready))
	}
	return strings.Join(parts, "; ")
}
