package testrunner

import (
	"cmp"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// Coverage knows which patches and pipeline steps the tests have reached. The zero value is ready.
type Coverage struct {
	compositions []*compositionCoverage
}

type compositionCoverage struct {
	*cluster.Composition

	patches []*patchCoverage
	byPlace map[patchPlace]*patchCoverage
	// skipped warns of the pipeline steps that have no address.
	skipped diagnostic.List
	// secrets are those of its last reconcile.
	secrets *redact.Secrets
}

type patchPlace struct{ input, patch program.Place }

type patchCoverage struct {
	patchPlace

	reached bool
	// skipped is why it last wrote nothing.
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
		for t := range s.Trace.Patches() {
			if p := cov.byPlace[patchPlace{s.InputPlace(), t.Patch.Place}]; p != nil {
				p.reached, p.skipped = p.reached || !t.WasSkipped(), t.Skipped.Text
			}
		}
	}
}

func newCompositionCoverage(composition *cluster.Composition) *compositionCoverage {
	cov := &compositionCoverage{Composition: composition, byPlace: map[patchPlace]*patchCoverage{}}
	for _, s := range composition.Steps {
		p := s.Program()
		if p == nil {
			continue
		}
		add := func(patch *program.Patch) {
			if at := (patchPlace{s.InputPlace(), patch.Place}); patch.Set == nil && cov.byPlace[at] == nil {
				cov.byPlace[at] = &patchCoverage{patchPlace: at}
				cov.patches = append(cov.patches, cov.byPlace[at])
			}
		}
		for node := range p.Nodes() {
			if node.Patch != nil {
				add(node.Patch)
			}
		}
		for _, set := range p.PatchSets { // Nodes leaves out those that nothing uses.
			for i := range set.Patches {
				add(&set.Patches[i])
			}
		}
	}
	return cov
}

// Patches returns how many patches the tested Compositions have, and a warning for each that neither wrote its value
// nor failed in any test. A patch of a patch set counts once.
func (c *Coverage) Patches() (total int, unreached diagnostic.List) {
	for _, cov := range c.compositions {
		total += len(cov.patches)
		var warnings diagnostic.List
		for _, p := range cov.patches {
			if p.reached {
				continue
			}
			d := &diagnostic.Diagnostic{Position: cov.KeyAt(p.input, p.patch), Severity: diagnostic.Warning, Message: "no test reached this patch", Label: "never ran"}
			if warnings = append(warnings, d); p.skipped != "" {
				d.Label = "skipped, as " + p.skipped
			}
		}
		slices.SortStableFunc(warnings, func(a, b *diagnostic.Diagnostic) int { return cmp.Compare(a.Position.Line, b.Position.Line) })
		unreached = append(unreached, cov.secrets.Diagnostics(warnings...)...)
	}
	return total, unreached
}

// SkippedSteps returns a warning for each pipeline step that did not run, as it has no address.
func (c *Coverage) SkippedSteps() (warnings diagnostic.List) {
	for _, cov := range c.compositions {
		warnings = append(warnings, cov.skipped...)
	}
	return warnings
}
