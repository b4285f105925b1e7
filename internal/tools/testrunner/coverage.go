package testrunner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// Coverage knows which patches, templates, validations and pipeline steps the tests have reached. The zero value is ready.
type Coverage struct {
	compositions []*compositionCoverage
}

type compositionCoverage struct {
	*cluster.Composition

	parts []*partCoverage
	byKey map[part]*partCoverage
	// skipped warns of the pipeline steps that have no address.
	skipped diagnostic.List
	// secrets are those of its last reconcile.
	secrets *redact.Secrets
}

// A partKind is a kind of thing that tests can reach, with the words for one that they have not.
type partKind struct{ plural, message, label string }

var (
	patchKind      = &partKind{"patches", "no test reached this patch", "never ran"}
	stringKind     = &partKind{"expressions", "no test got a value from this expression", "never evaluated"}
	validationKind = &partKind{"validations", "no test failed this validation", "never false"}
)

// A part is a patch, a string or key of a template, or a validation.
type part struct {
	kind  *partKind
	step  *cluster.Step
	place program.Place
	// isKey tells a key from its value, whose place it has.
	isKey bool
}

func stringPart(s *cluster.Step, t *program.Template) part {
	_, isKey := t.Source()
	return part{stringKind, s, t.Place, isKey}
}

type partCoverage struct {
	part

	reached bool
	// skipped is why it last gave nothing.
	skipped string
}

func (c *Coverage) record(result *cluster.Result, secrets *redact.Secrets) {
	i := slices.IndexFunc(c.compositions, func(cov *compositionCoverage) bool { return cov.Composition == result.Composition })
	if i < 0 {
		i, c.compositions = len(c.compositions), append(c.compositions, newCompositionCoverage(result.Composition))
	}
	cov := c.compositions[i]
	cov.secrets = secrets
	if skipped := result.SkippedSteps(); len(skipped) > len(cov.skipped) { // A reconcile that fails gets to fewer.
		cov.skipped = skipped
	}
	for _, s := range result.Steps {
		if s.Trace != nil {
			cov.recordStep(s.Step, s.Trace)
		}
	}
}

func (cov *compositionCoverage) recordStep(s *cluster.Step, trace *compose.Trace) {
	ran := func(at part, skipped compose.Reason) {
		if p := cov.byKey[at]; p != nil {
			p.reached, p.skipped = p.reached || skipped.Code == "", skipped.Text
		}
	}
	for t := range trace.Patches() {
		switch {
		case t.Patch.Template == nil:
			ran(part{kind: patchKind, step: s, place: t.Patch.Place}, t.Skipped)
		case t.Patch.To != program.XR:
			ran(stringPart(s, t.Patch.Template), t.Skipped)
		}
		for _, inStatus := range t.Strings {
			ran(stringPart(s, inStatus.Patch.Template), inStatus.Skipped)
		}
	}
	for _, rule := range trace.Invalid {
		ran(part{kind: validationKind, step: s, place: rule.Place}, compose.Reason{})
	}
	if trace.Failure != nil {
		ran(part{kind: stringKind, step: s, place: trace.Failure.Place}, compose.Reason{})
	}
}

func newCompositionCoverage(composition *cluster.Composition) *compositionCoverage {
	cov := &compositionCoverage{Composition: composition, byKey: map[part]*partCoverage{}}
	add := func(at part) {
		if cov.byKey[at] == nil {
			cov.byKey[at] = &partCoverage{part: at}
			cov.parts = append(cov.parts, cov.byKey[at])
		}
	}
	for _, s := range composition.Steps {
		p := s.Program()
		if p == nil {
			continue
		}
		addPatch := func(patch *program.Patch) {
			if patch != nil && patch.Set == nil && patch.Template == nil {
				add(part{kind: patchKind, step: s, place: patch.Place})
			}
		}
		for node := range p.Nodes() {
			addPatch(node.Patch)
		}
		for _, set := range p.PatchSets { // Nodes leaves out those that nothing uses.
			for i := range set.Patches {
				addPatch(&set.Patches[i])
			}
		}
		for node, t := range s.Strings() {
			if node.Role != program.RoleValidation {
				add(stringPart(s, t))
			}
		}
		for _, v := range p.Validations {
			add(part{kind: validationKind, step: s, place: v.Rule.Place})
		}
	}
	return cov
}

// Report says how much of the tested Compositions was reached, with a warning for each part that was not. A patch or a
// template's string is reached when it gives its value or fails, and a validation when it is false. A patch of a patch
// set counts once.
func (c *Coverage) Report() (summary string, unreached diagnostic.List) {
	total, reached := map[*partKind]int{}, map[*partKind]int{}
	for _, cov := range c.compositions {
		var warnings diagnostic.List
		for _, p := range cov.parts {
			if total[p.kind]++; p.reached {
				reached[p.kind]++
				continue
			}
			d := &diagnostic.Diagnostic{Position: cov.InInput(p.step, p.place), Severity: diagnostic.Warning, Message: p.kind.message, Label: p.kind.label}
			if warnings = append(warnings, d); p.skipped != "" {
				d.Label = "skipped because " + p.skipped
			}
		}
		slices.SortStableFunc(warnings, func(a, b *diagnostic.Diagnostic) int { return cmp.Compare(a.Position.Line, b.Position.Line) })
		unreached = append(unreached, cov.secrets.Diagnostics(warnings...)...)
	}
	var counts []string
	for _, kind := range []*partKind{patchKind, stringKind, validationKind} {
		if total[kind] > 0 || len(total) == 0 && kind == patchKind {
			counts = append(counts, fmt.Sprintf("%d of %d %s", reached[kind], total[kind], kind.plural))
		}
	}
	return strings.Join(counts, ", ") + " reached", unreached
}

// SkippedSteps returns a warning for each pipeline step that did not run, because it has no address.
func (c *Coverage) SkippedSteps() (warnings diagnostic.List) {
	for _, cov := range c.compositions {
		warnings = append(warnings, cov.skipped...)
	}
	return warnings
}
