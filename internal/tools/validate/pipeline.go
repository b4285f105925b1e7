package validate

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A pipeline is one Composition while it is checked.
type pipeline struct {
	*checker

	doc       *manifest.Composition
	xr        *objectType
	resources resourceIndex
	context   contextLog
	loaded    map[kschema.GroupVersionKind][]loaded
}

// The effects of a step are what it may do that this package cannot see.
type effects struct{ composes, writesContext bool }

var anyEffects = effects{composes: true, writesContext: true}

// knownEffects has the well-known functions that have fewer than anyEffects, by the end of their names.
var knownEffects = map[string]effects{
	"function-auto-ready":          {},
	"function-cel-filter":          {},
	"function-sequencer":           {},
	"function-environment-configs": {writesContext: true},
	"function-extra-resources":     {writesContext: true},
}

func effectsOf(function string) effects {
	if e, ok := knownEffects[function[max(strings.LastIndex(function, "function-"), 0):]]; ok {
		return e
	}
	return anyEffects
}

func (c *checker) checkComposition(d *manifest.Document) {
	if c.isPatch {
		c.checkOwnFields(&manifest.Composition{Document: d})
		return
	}
	doc, err := d.Composition()
	if err != nil {
		c.reportError(Unreadable, err)
		return
	}
	c.compositions = append(c.compositions, candidate{doc.Name(), doc.CompositeType.GroupKind(), labels.Set(doc.Labels()).String()})

	p := &pipeline{checker: c, doc: doc, resources: newResourceIndex(), loaded: map[kschema.GroupVersionKind][]loaded{}}
	if doc.Native {
		doc.Steps = []manifest.Step{doc.NativeStep()}
		defer p.reportNative()
	}
	p.checkOwnFields(doc)
	p.checkRequiredFields()
	p.checkRepeatedSteps()
	p.checkCompositeType()
	steps := make([]*step, len(doc.Steps))
	for i := range steps {
		steps[i] = p.compile(i)
		p.checkInputKind(doc.Steps[i])
	}
	if !slices.ContainsFunc(doc.Steps, manifest.Step.Ours) {
		return
	}
	p.xr = cmp.Or(p.typeOf(doc.CompositeType, "spec.compositeTypeRef"), &objectType{name: "the XR", root: anyObject})
	if c.Checked++; p.xr.definition != nil {
		c.Typed++
	}

	p.checkYAML(doc.Node)
	p.checkNativeFields()
	// Before v1.18, Crossplane itself filled the environment from this field.
	_, _, p.context.unknownWrites = doc.Find("spec.environment")
	for _, s := range steps {
		p.resources.add(s)
	}
	for _, s := range steps {
		if s.program != nil {
			s.check()
		}
		p.context.unknownWrites = p.context.unknownWrites || s.writesContext
	}
	p.reportEarlyReads()
	p.checkWhole(steps)
}
