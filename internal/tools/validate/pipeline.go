package validate

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster/companions"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A pipeline is one Composition while it is checked.
type pipeline struct {
	*checker

	doc       *manifest.Composition
	steps     []*step
	xr        *objectType
	resources resourceIndex
	context   contextLog
	loaded    map[kschema.GroupVersionKind][]loaded
}

// The effects of a step are what it may do that this package cannot see.
type effects struct{ composes, writesContext bool }

var anyEffects = effects{composes: true, writesContext: true}

// knownEffects has the well-known functions that have fewer than anyEffects.
var knownEffects = map[string]effects{
	companions.AutoReady:          {},
	companions.CELFilter:          {},
	companions.Sequencer:          {},
	companions.EnvironmentConfigs: {writesContext: true},
	"function-extra-resources":    {writesContext: true},
}

// identify finds out which other function a step calls, and its effects.
func (s *step) identify() {
	s.function = s.source.Function[max(strings.LastIndex(s.source.Function, "function-"), 0):]
	f, err := companions.Find(s.source.Function, "", s.source.Input)
	if s.hasUnknownInput = err != nil; f != nil {
		s.function = f.Name
	}
	var known bool
	if s.effects, known = knownEffects[s.function]; !known {
		s.effects = anyEffects
	}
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
	p.checkAgainstCRD()
	p.checkRepeatedSteps()
	p.checkCompositeType()
	for i := range doc.Steps {
		p.steps = append(p.steps, p.compile(i))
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
	for _, s := range p.steps {
		if !s.source.Ours() {
			s.identify()
		}
		p.resources.add(s)
	}
	for _, s := range p.steps {
		if s.program != nil {
			s.check()
		}
		p.context.unknownWrites = p.context.unknownWrites || s.writesContext
	}
	p.reportEarlyReads()
	p.checkAcrossSteps()
}

// checkAcrossSteps runs the checks that need all steps to have been walked.
func (p *pipeline) checkAcrossSteps() {
	// What is missing from an input that is rejected, or checked only in part, could make any of it right.
	if slices.ContainsFunc(p.steps, func(s *step) bool { return len(s.problems) > 0 || !s.spend(0) }) {
		return
	}
	for _, s := range p.steps {
		for i := range s.entries {
			if e := &s.program.Entries[i]; e.Base.Exists() {
				s.checkReadiness(e)
				s.checkRequiredFields(e)
				s.checkSelectors(e)
			}
		}
	}
	if d := p.newDataflow(); d != nil {
		d.checkWaits()
		d.checkDeletions()
		d.checkUnwritten()
	}
}
