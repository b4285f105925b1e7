package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// template returns a string or a key as it is written, on one line. Of a secret one it has only the expressions, because the
// text between them may be a Secret's data.
func (p *printer) template(t *program.Template, secret bool) string {
	text, isKey := t.Source()
	if t.Parts == nil {
		return "template"
	}
	if secret {
		text = ""
		for _, part := range t.Parts {
			if part.Expression != nil {
				text += "${" + part.Expression.Text() + "}"
			} else if strings.TrimSpace(part.Text) != "" {
				text += "…"
			}
		}
	}
	text = p.expression(text, secret)
	if cut := fmt.Sprintf("%.*s", maxValueLength, text); cut != text {
		text = cut + "…"
	}
	if isKey {
		return "key " + text
	}
	return text
}

// strings writes what each string gave within a field of status that is a list, or has computed keys.
func (p *printer) strings(t *patch, secret bool) {
	for _, s := range t.Strings {
		if s.Patch.Template == t.Patch.Template {
			continue
		}
		gave := p.value(s.Input, secret)
		if s.WasSkipped() {
			gave = p.whySkipped(s)
		}
		p.row(p.line(t.step, s.Patch.Place), 2, terminal.Line(p.template(s.Patch.Template, secret))+": "+gave)
	}
}

// sources writes, if a field is in focus, what is behind a template or a read of vars and has no row of its own: the
// constant vars, the loop's list, and the fields in which it all starts.
func (p *printer) sources(t *patch, secret bool) {
	if p.focus == nil || len(p.focus.field) == 0 || t.flow == nil {
		return
	}
	var vars *program.Vars
	if t.Section.Entry != nil {
		vars = t.Section.Entry.Vars
	}
	written := map[string]bool{}
	row := func(line int, text string) {
		if !written[text] {
			p.row(line, 2, text)
		}
		written[text] = true
	}
	readsVars := false
	for _, from := range t.flow.From {
		switch {
		case from.Field.In == program.Variables:
			readsVars = true
			program.VarsOf(*from.Field.Read, p.result.Steps[t.step].Trace.Program.Vars, vars, func(path value.Path, part *program.Template, _ bool) {
				if part == nil {
					return
				}
				for _, c := range constantsIn(part, nil) {
					name := slices.Concat(path, c.place.Path()[len(part.Place.Path()):])
					row(p.line(t.step, c.place), "vars."+terminal.Line(name.String())+": "+p.value(c.value, secret))
				}
			})
		case from.Field.In == program.Item && t.Patch.Template != nil && t.flow.Entry.ForEach != nil:
			p.loopSources(t, from, secret, row)
		}
	}
	if t.Patch.Template == nil && !readsVars {
		return
	}
	for _, from := range p.flows.Origins(t.flow) {
		row(0, p.Dim("from "+terminal.Line(strings.TrimSpace(from.Field.In.String()+" "+from.Field.Path.String()))))
	}
}

// loopSources gives a row for each list of a loop that a read of its item comes from.
func (p *printer) loopSources(t *patch, from flow.Source, secret bool, row func(line int, text string)) {
	loop := t.flow.Entry.ForEach
	if loop.In != nil {
		row(p.line(t.step, loop.In.Place), "each is an item of "+terminal.Line(p.expression(loop.In.Text(), secret)))
	}
	for _, part := range loop.Matrix {
		if list := part.Value.Constant; list.Exists() && from.Overlaps(flow.At(program.Item, value.Fields("value", part.Key), t.flow.Resource)) {
			row(p.line(t.step, part.Value.Place), "each.value."+terminal.Line(part.Key)+" is an item of "+p.value(list, secret))
		}
	}
}
