package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

var signs = map[Action]string{Delete: "-", Orphan: "/", Unknown: "?", Create: "+", Update: "~", Keep: "=", Wait: "."}

// verbs say what a sign alone would not.
var verbs = map[Action]string{Orphan: "is orphaned", Unknown: "unknown", Keep: "is kept", Wait: "waits"}

// A row is one line of a group. Only the first of a resource has a sign and a name.
type row struct {
	action               Action
	sign, name, text, at string
	// alarming says that it is an error, or a changed external name.
	alarming bool
}

// rows returns the group's lines, with no control character in them.
func (g *group) rows() (rows []row) {
	first := g.xrs[0]
	resources := first.Resources
	if len(resources) > 1 && !slices.ContainsFunc(g.xrs, func(xr *XR) bool { return !xr.isUnknown() }) {
		resources = nil
		for _, text := range g.variants(func(xr *XR) string { return Change{Action: Unknown, Reason: xr.Resources[0].Reason}.describe() }) {
			rows = append(rows, row{action: Unknown, text: terminal.Line(text)})
		}
		rows[0].sign, rows[0].name = signs[Unknown], spelling.Count(len(first.Resources), "resource")
	}
	for i := range resources {
		rows = append(rows, g.resourceRows(i)...)
	}
	if first.Error != "" {
		for _, text := range g.variants(func(xr *XR) string { return string(xr.Error) }) {
			sign, name := "!", "error"
			for text := range strings.SplitSeq(text, "\n") {
				rows, sign, name = append(rows, row{sign: sign, name: name, text: terminal.Line(text), alarming: true}), "", ""
			}
		}
	}
	return rows
}

// resourceRows returns the lines of the change that each XR has at an index.
func (g *group) resourceRows(i int) (rows []row) {
	c := g.xrs[0].Resources[i]
	add := func(at string, alarming bool, text func(Change) string) {
		for _, t := range g.variants(func(xr *XR) string { return text(xr.Resources[i]) }) {
			rows, at = append(rows, row{action: c.Action, text: terminal.Line(t), at: terminal.Line(at), alarming: alarming}), ""
		}
	}
	if c.Action != Update || slices.ContainsFunc(g.xrs, func(xr *XR) bool { return xr.Resources[i].Reason != "" }) {
		add(c.At, false, Change.describe)
	}
	for _, f := range c.Fields {
		if c.Action == Update || f.Pending {
			add(f.At, c.Action == Update && f.Path == externalName.String(), func(c Change) string {
				// One item may go from an index that another comes to.
				i := slices.IndexFunc(c.Fields, func(other Field) bool { return other.Path == f.Path && (other.After == nil) == (f.After == nil) })
				if i < 0 {
					i = slices.IndexFunc(c.Fields, func(other Field) bool { return other.Path == f.Path })
				}
				return c.Fields[i].describe(c.Action)
			})
		}
	}
	rows[0].sign, rows[0].name = signs[c.Action], terminal.Line(c.Name)
	if len(g.xrs) > 1 {
		rows[0].name = cmp.Or(c.label, rows[0].name)
	}
	return rows
}

// isUnknown reports whether all that is listed of an XR is unknown, for one reason.
func (xr *XR) isUnknown() bool {
	return !slices.ContainsFunc(xr.Resources, func(c Change) bool { return c.Action != Unknown || c.Reason != xr.Resources[0].Reason })
}

func (c Change) describe() string {
	text := strings.TrimSpace(c.Kind + " " + verbs[c.Action])
	if c.Action == Unknown && c.Kind != "" {
		text = c.Kind + ", unknown"
	}
	if c.Reason == "" {
		return text
	}
	switch c.Action {
	case Delete: // It has no verb for "because" to follow.
		return text + ", as " + c.Reason
	case Orphan, Keep:
		return text + " because " + c.Reason
	default:
		return text + ": " + c.Reason
	}
}

func (f Field) describe(action Action) string {
	before, after := show(f.Before), show(f.After)
	if f.Pending {
		after = KnownAfterApply
	}
	before, after = shorten(before, after)
	switch {
	case action != Update:
		return f.Path + ": " + after
	case f.Path == externalName.String():
		return fmt.Sprintf("EXTERNAL NAME: %s → %s; the provider will manage another external resource", before, after)
	}
	return fmt.Sprintf("%s: %s → %s", f.Path, before, after)
}

func show(v any) string {
	if v == nil {
		return "(absent)"
	}
	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	_ = e.Encode(v) // It is decoded JSON.
	return strings.TrimSuffix(text.String(), "\n")
}

// shorten cuts two long texts down to where they start to differ.
func shorten(before, after string) (string, string) {
	const most, lead = 100, 20
	a, b := []rune(before), []rune(after)
	if max(len(a), len(b)) <= most {
		return before, after
	}
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	cut := func(text []rune) string {
		start, from, to := "", max(same-lead, 0), ""
		if from > 0 {
			start = "…"
		}
		if text = text[from:]; len(text) > most {
			text, to = text[:most], "…"
		}
		return start + string(text) + to
	}
	return cut(a), cut(b)
}

// layOut returns rows as lines, in columns.
func layOut(rows []row, colours terminal.Palette) []string {
	const widestName, widestText = 30, 70
	width := utf8.RuneCountInString
	names, texts := 0, 0
	for _, r := range rows {
		if width(r.name) <= widestName {
			names = max(names, width(r.name))
		}
		if r.at != "" && width(r.text) <= widestText {
			texts = max(texts, width(r.text))
		}
	}
	pad := func(s string, to int) string { return strings.Repeat(" ", max(to-width(s), 0)+2) }
	lines := make([]string, len(rows))
	for i, r := range rows {
		paint := map[Action]func(string) string{"": colours.Red, Delete: colours.Red, Orphan: colours.Red, Create: colours.Green, Update: colours.Yellow}[r.action]
		if paint == nil {
			paint = colours.Cyan
		}
		text := r.text
		if r.alarming {
			text = colours.Bold(colours.Red(text))
		}
		if lines[i] = paint(cmp.Or(r.sign, " ")+" "+r.name) + pad(r.name, names) + text; r.at != "" {
			lines[i] += pad(r.text, texts) + colours.Dim(r.at)
		}
	}
	return lines
}

// WriteText writes the plan for people.
func (p *Plan) WriteText(w io.Writer, colours terminal.Palette) error {
	var out bytes.Buffer
	for _, g := range p.groups() {
		fmt.Fprintln(&out, colours.Bold(terminal.Line(g.title())))
		for _, line := range layOut(g.rows(), colours) {
			fmt.Fprintln(&out, "  "+line)
		}
		fmt.Fprintln(&out)
	}
	for _, note := range p.Notes {
		fmt.Fprintln(&out, colours.Cyan("Note:"), terminal.Line(note))
	}
	fmt.Fprintln(&out, colours.Bold(p.summary()))
	_, err := out.WriteTo(w)
	return err
}

func (p *Plan) summary() string {
	var parts []string
	for _, count := range []struct {
		n    int
		what string
	}{
		{p.Summary[Create], "to create"}, {p.Summary[Update], "to update"}, {p.Summary[Delete], "to delete"}, {p.Summary[Orphan], "to orphan"},
		{p.Summary[Keep], "kept"}, {p.Summary[Wait], "waiting"}, {p.Summary[Unknown], "unknown"},
	} {
		if count.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count.n, count.what))
		}
	}
	if n := p.Errors(); n > 0 {
		parts = append(parts, spelling.Count(n, "XR")+" with an error")
	}
	switch {
	case len(p.XRs) == 0:
		return "Plan: no changes because the files affect no XR."
	case len(parts) == 0:
		return fmt.Sprintf("Plan: no changes to the resources of %s.", spelling.Count(len(p.XRs), "XR"))
	}
	return "Plan: " + strings.Join(parts, ", ") + "."
}
