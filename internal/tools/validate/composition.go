package validate

import (
	"fmt"
	"slices"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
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

// checkCompositeType warns of an undefined compositeTypeRef that is a near miss of an XRD which has no Composition.
func (p *pipeline) checkCompositeType() {
	own, candidates := p.doc.CompositeType.GroupKind(), p.definitions.uncomposed
	isNear := func(a, b string) bool {
		return max(len(a)-len(b), len(b)-len(a)) <= 2 && spelling.Nearest(a, []string{b}) != ""
	}
	i := slices.IndexFunc(candidates, func(gk kschema.GroupKind) bool {
		return gk.Group == own.Group && isNear(own.Kind, gk.Kind) || gk.Kind == own.Kind && isNear(own.Group, gk.Group)
	})
	if i >= 0 && len(p.definitions.byKind[own]) == 0 {
		p.report(p.doc.KeyAt("spec.compositeTypeRef"), UnknownName, fmt.Sprintf("none of the XRDs defines %.253s", own), didYouMean(candidates[i].String()))
	}
}

// checkNativeFields warns of the fields of a native Composition, which a pipeline ignores.
func (p *pipeline) checkNativeFields() {
	for _, place := range []program.Place{"spec.resources", "spec.patchSets"} {
		if _, n, ok := p.doc.Find(place); ok && len(n.Content) > 0 {
			p.report(p.doc.KeyAt(place), Native, string(place)+" has no effect in a pipeline", "move it into a step's input")
		}
	}
}

// checkStepFields warns of the input's fields that are in the step itself.
func (s *step) checkStepFields() {
	for _, name := range []string{
		"condition", "environment", "patchSets", "requiredResources", "resources", "status", "statusConditions",
		"validations", "vars", "writeConnectionSecretToRef",
	} {
		if key, _, ok := s.doc.Find(s.source.Place.Field(name)); ok {
			s.report(s.doc.File.Position(key), Misplaced, name+" stands beside the step's input, so the function does not get it", "indent it under input")
		}
	}
}
