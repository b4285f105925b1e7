package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

func (p *printer) patch(t *patch) {
	secret := p.secrets.Hides(t.flow, t.PatchTrace)
	p.row(p.line(t.step, t.Patch.Place), 1, p.heading(t, secret))
	p.strings(t, secret)
	for i, v := range t.Variables {
		p.row(0, 2, terminal.Line(t.Patch.Combine.Variables[i].Source.Text)+": "+p.value(v, secret))
	}
	switch {
	case !t.Input.Exists():
	case t.Defaulted:
		p.row(0, 2, "default: "+p.value(t.Input, secret))
	case len(t.Variables) > 0:
		p.row(0, 2, "combined: "+p.value(t.Input, secret))
	default:
		p.row(0, 2, p.value(t.Input, secret))
	}
	for i, v := range t.Transformed {
		p.row(0, 2, t.Patch.Transforms[i].Type+": "+p.value(v, secret))
	}
	switch failure := p.result.Steps[t.step].Trace.Failure; {
	case failure != nil && failure.Patch == t.PatchTrace:
		p.row(0, 2, p.Red("failed"))
		return
	case t.WasSkipped():
		p.row(0, 2, p.whySkipped(t.PatchTrace))
	}
	p.sources(t, secret)
	p.writes(t, secret)
	p.losses(t, secret)
}

func (p *printer) whySkipped(t *compose.PatchTrace) string {
	word, reason := "skipped", t.Skipped
	if i := slices.IndexFunc(t.Strings, func(s *compose.PatchTrace) bool { return s.Patch.Template == t.Patch.Template }); i >= 0 {
		reason = t.Strings[i].Skipped // A field of status that is one string.
	}
	switch {
	case t.Patch.Template == nil:
	case reason.Code == compose.CodeUnknown:
		word = "unknown"
	default:
		word = "left out"
	}
	return p.Yellow(word) + " because " + p.message(reason.Text)
}

// heading says what a patch reads and where it writes.
func (p *printer) heading(t *patch, secret bool) string {
	declared := t.Patch
	if declared.Set != nil {
		return "patch set"
	}
	from, to := declared.From.String()+" ", declared.Target.Text
	if declared.From == program.Resource {
		from = "observed "
	}
	switch {
	case declared.Source != nil:
		from += declared.Source.Text
	case declared.Combine != nil:
		for _, v := range declared.Combine.Variables {
			from += v.Source.Text + ", "
		}
		from = strings.TrimSuffix(from, ", ")
	case declared.Template != nil:
		from = p.template(declared.Template, secret)
	case declared.Expression == nil:
		from = "value"
	default:
		from = p.expression(declared.Expression.Text(), secret)
	}
	if declared.To != program.Resource && (declared.Template == nil || declared.To == program.XR) {
		to = declared.To.String() + " " + to
	}
	text := terminal.Line(from) + " → " + p.Cyan(terminal.Line(to))
	if t.Via != "" {
		text += p.Dim(fmt.Sprintf(" (patch set, used on line %d)", p.line(t.step, t.Via)))
	}
	return text
}

// expression returns an expression on one line. If its value is secret, its text may hold that as a literal.
func (p *printer) expression(text string, secret bool) string {
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	if secret {
		return p.secrets.Literal(oneLine(p.secrets.Literal(text)))
	}
	return oneLine(text)
}

// writes adds what else there is to say of a write: a live value that is kept, a merge's result, or a wildcard's paths.
func (p *printer) writes(t *patch, secret bool) {
	var expanded []string
	for _, w := range t.Writes {
		path := p.message(w.Path.String())
		switch {
		case t.WasSkipped():
			p.row(0, 2, path+" keeps its live value: "+p.value(w.Value, secret))
		case !t.Patch.Target.Plain:
			expanded = append(expanded, path)
		case !w.Merged || value.Equal(w.Value, w.Result):
		case !w.Result.Exists():
			p.row(0, 2, "merged into a value that is too large to show")
		default:
			p.row(0, 2, "merged: "+p.value(w.Result, secret || p.secrets.CoversTarget(t.flow)))
		}
	}
	if len(expanded) > 0 {
		p.row(0, 2, "written to "+spelling.List(expanded))
	}
}

func (p *printer) losses(t *patch, secret bool) {
	// Line 0 stands for a merge that left the target as it was.
	byLine := map[int][]string{}
	for _, l := range t.losses {
		line := 0
		if l.by != nil {
			line = p.line(l.by.step, l.by.place)
		}
		byLine[line] = append(byLine[line], p.message(l.path.String()))
	}
	for _, line := range slices.Sorted(maps.Keys(byLine)) {
		text, paths := p.Yellow("not merged")+" because the policy keeps the target's value", slices.Sorted(slices.Values(byLine[line]))
		if line > 0 {
			text = fmt.Sprintf("%s by line %d", p.Yellow("overwritten"), line)
		}
		switch {
		case len(paths) == t.leaves:
			p.row(0, 2, text)
		case secret: // Its keys may be secret too.
			p.row(0, 2, "partly "+text)
		default:
			p.row(0, 2, text+": "+spelling.List(paths))
		}
	}
}
