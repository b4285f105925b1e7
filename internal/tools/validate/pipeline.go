package validate

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A pipeline is one Composition while it is checked.
type pipeline struct {
	*checker

	doc   *manifest.Composition
	xr    *subject
	steps []*step
	made  roster
	flow  flow
}

// The reach of another function's step: whether it may compose resources, and whether it may fill the context.
type reach struct{ composes, fills bool }

// reaches has the well-known functions that cannot do both, by the end of their names.
var reaches = map[string]reach{
	"function-auto-ready":          {},
	"function-cel-filter":          {},
	"function-sequencer":           {},
	"function-environment-configs": {fills: true},
	"function-extra-resources":     {fills: true},
}

func reachOf(function string) reach {
	if r, ok := reaches[function[max(strings.LastIndex(function, "function-"), 0):]]; ok {
		return r
	}
	return reach{composes: true, fills: true}
}

// lookalike warns of a document that would be a Composition if its type were spelled right.
func (c *checker) lookalike(d *manifest.Document) {
	_, _, composes := d.Find("spec.compositeTypeRef")
	if _, _, piped := d.Find("spec.pipeline"); composes && piped {
		c.add(Finding{
			Position: d.KeyAt("kind"), Rule: NoComposition,
			Message:    fmt.Sprintf("this looks like a Composition, but is a %.253q of %.253q, so it is not checked", d.Kind(), d.Text("apiVersion")),
			Suggestion: "a Composition has kind: Composition and apiVersion: apiextensions.crossplane.io/v1",
		})
	}
}

func (c *checker) composition(d *manifest.Document) {
	doc, err := d.Composition()
	switch {
	case err != nil:
		c.addError(Unreadable, err)
		return
	case doc.Native:
		c.add(Finding{
			Position: d.KeyAt("spec.resources"), Rule: Native,
			Message:    "this Composition is a native one, which calls no function, so it is not checked",
			Suggestion: `"patchwork migrate" turns it into a pipeline`,
		})
		return
	}

	p := &pipeline{checker: c, doc: doc}
	ours := false
	for i := range doc.Steps {
		p.steps = append(p.steps, p.compile(i))
		ours = ours || doc.Steps[i].Ours()
		p.otherKind(doc.Steps[i])
	}
	if !ours {
		return
	}
	p.xr = p.subject(doc.CompositeType, "the XR", "spec.compositeTypeRef")
	if c.Checked++; p.xr.definition != nil {
		c.Typed++
	}
	p.check()
}

func (p *pipeline) check() {
	p.repeatedKeys(p.doc.Node)
	p.takenForTags(p.doc.Node)
	p.repeatedSteps()
	p.leftovers()
	p.misspelledType()
	// Before v1.18, Crossplane itself filled the environment from this field.
	_, _, p.flow.open = p.doc.Find("spec.environment")
	for _, s := range p.steps {
		p.made.enrol(s)
	}
	for _, s := range p.steps {
		if s.program != nil {
			s.besideInput()
			s.check()
		}
		p.flow.open = p.flow.open || s.fills
	}
	p.earlyReads()
}

// leftovers warns of the fields of a native Composition, which a pipeline ignores.
func (p *pipeline) leftovers() {
	for _, place := range []program.Place{"spec.resources", "spec.patchSets"} {
		if _, n, ok := p.doc.Find(place); ok && len(n.Content) > 0 {
			p.add(Finding{Position: p.doc.KeyAt(place), Rule: Native, Message: string(place) + " has no effect in a pipeline", Suggestion: "move it into a step's input"})
		}
	}
}

// repeatedKeys warns of each key that an object has twice. Most often the dash before a patch is missing.
func (p *pipeline) repeatedKeys(n *yaml.Node) {
	for _, child := range n.Content {
		p.repeatedKeys(child)
	}
	if n.Kind != yaml.MappingNode {
		return
	}
	lines := make(map[string]int, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if line, ok := lines[key.Value]; ok && key.Kind == yaml.ScalarNode && key.Value != "<<" {
			p.add(Finding{
				Position: p.doc.File.Position(key), Rule: RepeatedKey,
				Message:    fmt.Sprintf("the key %.253q is repeated, so its value on line %d is lost", key.Value, line),
				Suggestion: "remove one, or put a dash before the next item of a list",
			})
		}
		lines[key.Value] = key.Line
	}
}

func (p *pipeline) repeatedSteps() {
	places := map[string]program.Place{}
	for _, s := range p.doc.Steps {
		if earlier, ok := places[s.Name]; ok {
			p.add(Finding{
				Position: p.doc.At(s.Place, "step"), Rule: RepeatedName,
				Message: fmt.Sprintf("the step on line %d is named %.253q too, and Crossplane refuses that", p.doc.At(earlier).Line, s.Name),
			})
		}
		places[s.Name] = s.Place
	}
}
