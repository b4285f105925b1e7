package validate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// The checks in this file are of a Composition's own fields, outside its steps' inputs.

// checkOtherDocument warns of a document that would be a Composition if its type were spelled right.
func (c *checker) checkOtherDocument(d *manifest.Document) {
	_, _, hasType := d.Find("spec.compositeTypeRef")
	if _, _, hasPipeline := d.Find("spec.pipeline"); hasType && hasPipeline {
		c.report(d.KeyAt("kind"), NoComposition,
			fmt.Sprintf("this looks like a Composition, but is a %.253q of %.253q, so it is not checked", d.Kind(), d.Text("apiVersion")),
			"a Composition has kind: Composition and apiVersion: apiextensions.crossplane.io/v1")
	}
}

// checkInputKind warns of a step that would be this function's if its input's kind were spelled right.
func (p *pipeline) checkInputKind(s manifest.Step) {
	if !s.Ours() && s.HasOurGroup() {
		p.report(p.doc.At(s.InputPlace(), "kind"), Unchecked,
			"the input is not of kind Resources, the only one of its group, so this step is not checked", "write kind: Resources")
	}
}

// inputFields are the fields of an input that may slip out of it, into the step.
var inputFields = []string{
	"condition", "environment", "patchSets", "requiredResources", "resources", "status", "statusConditions",
	"validations", "vars", "writeConnectionSecretToRef",
}

// checkOwnFields reports the fields that no release of Crossplane has, outside the steps' inputs.
func (c *checker) checkOwnFields(doc *manifest.Composition) {
	doc.Shape().Prune(doc.Value, make(value.Path, 0, 16), func(path value.Path, siblings manifest.Shape) {
		_, inStep := siblings["functionRef"]
		switch name := path[len(path)-1].Field; {
		case isDirective(path):
		case inStep && slices.Contains(inputFields, name):
			c.refuse(doc.KeyAtPath(path), Misplaced, name+" stands beside the step's input, so the function does not get it", "indent it under input")
		default:
			c.refuse(doc.KeyAtPath(path), UnknownField, fmt.Sprintf("a %s has no field %.300s", doc.Kind(), path), spelling.Suggest(name, slices.Sorted(maps.Keys(siblings))))
		}
	})
	if modes := []string{"Pipeline", "Resources"}; !slices.Contains(modes, cmp.Or(doc.Text("spec", "mode"), modes[0])) {
		c.refuse(doc.At("spec.mode"), WrongValue, fmt.Sprintf("a Composition has no mode %.100q", doc.Text("spec", "mode")), spelling.Suggest(doc.Text("spec", "mode"), modes))
	}
}

// checkRequiredFields reports what a pipeline cannot do without. With no type or name, it is only a part of one.
func (p *pipeline) checkRequiredFields() {
	if p.doc.Native || p.mayChange || p.doc.CompositeType.Empty() || p.doc.Name() == "" {
		return
	}
	if len(p.doc.Steps) == 0 {
		p.refuse(p.doc.KeyAt("spec.pipeline"), Refused, "a pipeline needs at least one step", "")
	}
	for _, s := range p.doc.Steps {
		if s.Name == "" {
			p.refuse(p.doc.KeyAt(s.Place, "step"), Refused, "a step needs a name, in the field step", "")
		}
		if s.Function == "" {
			p.refuse(p.doc.KeyAt(s.Place, "functionRef"), Refused, "a step needs a functionRef with a name", "")
		}
	}
}

// reportNative says that a Composition is a native one. What native mode lets pass is no error until it is migrated.
func (p *pipeline) reportNative() {
	for _, f := range p.Findings {
		if f.Code == DroppedWrite {
			f.Notes = append(f.Notes, "native mode stores it, so this matters once the Composition is a pipeline")
		}
		if (f.Code == UnknownField || f.Code == Misplaced) && f.Severity == diagnostic.Error {
			f.Severity, f.Notes = diagnostic.Warning, append(f.Notes, "native mode drops the field in silence")
		}
	}
	p.report(p.doc.KeyAt("spec.resources"), Native,
		"this Composition is a native one, which Crossplane v2 refuses; it is checked as the pipeline that it would become", `"patchwork migrate" turns it into that`)
}

// checkNativeFields warns of the fields of a native Composition, which a pipeline ignores.
func (p *pipeline) checkNativeFields() {
	for _, place := range []program.Place{"spec.resources", "spec.patchSets"} {
		if _, n, ok := p.doc.Find(place); ok && len(n.Content) > 0 && !p.doc.Native {
			p.report(p.doc.KeyAt(place), Native, string(place)+" has no effect in a pipeline", "move it into a step's input")
		}
	}
}
