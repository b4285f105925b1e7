package validate

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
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

// inputFields are the fields of an input that may be indented under the step by mistake.
var inputFields = []string{
	"condition", "environment", "patchSets", "requiredResources", "resources", "status", "statusConditions",
	"validations", "vars", "writeConnectionSecretToRef",
}

// checkUnknownFields reports the fields of a Composition or an XRD that no release of Crossplane has.
func (c *checker) checkUnknownFields(doc *manifest.Document, shape manifest.Shape) {
	shape.Prune(doc.Value, make(value.Path, 0, 16), func(path value.Path, siblings manifest.Shape) {
		_, inStep := siblings["functionRef"]
		switch name := path[len(path)-1].Field; {
		case isDirective(path):
		case inStep && slices.Contains(inputFields, name):
			c.reject(doc.KeyAtPath(path), Misplaced, name+" is next to the step's input, so the function does not get it", "indent it under input")
		default:
			c.reject(doc.KeyAtPath(path), UnknownField, fmt.Sprintf("a %s has no field %.300s", doc.Kind(), path), spelling.Suggest(name, slices.Sorted(maps.Keys(siblings))))
		}
	})
}

// checkOwnFields runs the checks that also apply to a partial Composition.
func (c *checker) checkOwnFields(doc *manifest.Composition) {
	c.checkUnknownFields(doc.Document, doc.Shape())
	if modes := []string{"Pipeline", "Resources"}; !slices.Contains(modes, cmp.Or(doc.Text("spec", "mode"), modes[0])) && !substitution.MatchString(doc.Text("spec", "mode")) {
		c.reject(doc.At("spec.mode"), WrongValue, fmt.Sprintf("a Composition has no mode %.100q", doc.Text("spec", "mode")), spelling.Suggest(doc.Text("spec", "mode"), modes))
	}
}

// maxSteps is the limit of the Composition's CRD.
const maxSteps = 99

// checkAgainstCRD checks a Composition against its CRD. With only one of a name, a type and steps, it is a part of one.
func (p *pipeline) checkAgainstCRD() {
	d := p.doc
	hasName, hasType, hasSteps := d.Name() != "", !d.CompositeType.Empty(), len(d.Steps) > 0
	if p.mayChange || !hasName && !hasType || !hasSteps && (!hasName || !hasType) {
		return
	}
	if d.Kind() == xpv1.CompositionKind {
		p.checkObject(d.Document, reflect.TypeFor[xpv1.CompositionSpec](), "v1")
	}
	if d.Native {
		return
	}
	if !hasSteps || len(d.Steps) > maxSteps {
		p.reject(d.KeyAt("spec.pipeline"), Refused, fmt.Sprintf("a pipeline needs at least one step, and at most %d", maxSteps), "")
	}
	for _, s := range d.Steps {
		p.checkStepRules(s)
	}
}

// checkStepRules checks what the CRD says of a step, and its Go type does not.
func (p *pipeline) checkStepRules(s manifest.Step) {
	apiVersion, _ := s.Input["apiVersion"].(string)
	if kind, _ := s.Input["kind"].(string); s.Input != nil && (apiVersion == "" || kind == "") {
		p.reject(p.doc.KeyAt(s.InputPlace()), Refused, "the API server needs an apiVersion and a kind in an input", "")
	}
	for i, c := range s.Credentials {
		if c.Source == xpv1.FunctionCredentialsSourceSecret && c.SecretRef == nil {
			p.reject(p.doc.KeyAt(s.Place.Field("credentials").Item(i)), Refused, "the source Secret needs a secretRef", "")
		}
	}
	for i, r := range s.Requirements.RequiredResources {
		if r.Name != nil && r.MatchLabels != nil {
			p.reject(p.doc.KeyAt(s.Place, program.Place("requirements.requiredResources").Item(i)), Refused, "a required resource has a name or matchLabels, not both", "")
		}
	}
}
