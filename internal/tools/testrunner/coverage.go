package testrunner

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// Coverage knows which patches the tests have reached. The zero value is ready.
type Coverage struct {
	compositions []*covered
	byNode       map[*yaml.Node]*covered
}

// covered is one Composition's part.
type covered struct {
	*manifest.Composition

	programs []*program.Program
	patches  []*patch
	byPlace  map[[2]program.Place]*patch
	// skipped has the places of the pipeline steps that have no address.
	skipped map[program.Place]bool
}

type patch struct {
	input, place program.Place
	reached      bool
	// skipped is why it last wrote nothing.
	skipped string
}

// A Gap is a part of a Composition that no test reached.
type Gap struct {
	Position diagnostic.Position
	// Reason is why the patch was last skipped. It is empty if it never ran.
	Reason string
}

// record takes in a reconcile, and returns the programs of its Composition.
func (c *Coverage) record(composition *manifest.Composition, steps []*cluster.StepRun) []*program.Program {
	cov := c.byNode[composition.Node]
	if cov == nil {
		if c.byNode == nil {
			c.byNode = map[*yaml.Node]*covered{}
		}
		cov = newCovered(composition)
		c.byNode[composition.Node], c.compositions = cov, append(c.compositions, cov)
	}
	for _, s := range steps {
		if cov.skipped[s.Place] = s.Skipped; s.Trace == nil {
			continue
		}
		for t := range s.Trace.Patches() {
			if p := cov.byPlace[[2]program.Place{s.InputPlace(), t.Patch.Place}]; p != nil {
				p.reached, p.skipped = p.reached || !t.WasSkipped(), t.Skipped.Text
			}
		}
	}
	return cov.programs
}

func newCovered(composition *manifest.Composition) *covered {
	cov := &covered{Composition: composition, byPlace: map[[2]program.Place]*patch{}, skipped: map[program.Place]bool{}}
	for _, s := range composition.Steps {
		p := cluster.ProgramOf(s)
		if p == nil {
			continue
		}
		cov.programs = append(cov.programs, p)
		lists := [][]program.Patch{p.Environment}
		for _, set := range p.PatchSets {
			lists = append(lists, set.Patches)
		}
		for i := range p.Entries {
			lists = append(lists, p.Entries[i].Patches)
		}
		if p.Secret != nil {
			lists = append(lists, p.Secret.Patches)
		}
		for _, declared := range slices.Concat(lists...) {
			if declared.Set == nil {
				p := &patch{input: s.InputPlace(), place: declared.Place}
				cov.byPlace[[2]program.Place{p.input, p.place}], cov.patches = p, append(cov.patches, p)
			}
		}
	}
	return cov
}

// Patches returns how many patches the tested Compositions have, and those that neither wrote their value nor failed
// in any test. A patch of a patch set counts once.
func (c *Coverage) Patches() (total int, gaps []Gap) {
	for _, cov := range c.compositions {
		total += len(cov.patches)
		first := len(gaps)
		for _, p := range cov.patches {
			if !p.reached {
				gaps = append(gaps, Gap{cov.KeyAt(p.input, p.place), p.skipped})
			}
		}
		slices.SortStableFunc(gaps[first:], func(a, b Gap) int { return cmp.Compare(a.Position.Line, b.Position.Line) })
	}
	return total, gaps
}

// EachSkipped visits each tested Composition, with its pipeline steps that did not run for want of an address.
func (c *Coverage) EachSkipped(visit func(*manifest.Composition, []*cluster.StepRun)) {
	for _, cov := range c.compositions {
		var steps []*cluster.StepRun
		for _, s := range cov.Steps {
			if cov.skipped[s.Place] {
				steps = append(steps, &cluster.StepRun{Step: s, Skipped: true})
			}
		}
		visit(cov.Composition, steps)
	}
}
