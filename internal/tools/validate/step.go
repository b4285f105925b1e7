package validate

import (
	"context"
	"errors"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// What it costs to check one use of a patch, to run a transform on a value, and to search a schema for a suggestion.
// Patch sets can multiply these far past the size of the file.
const (
	patchCost      = 2000
	valueCost      = 500
	suggestionCost = 100_000
)

// A step is one step of a pipeline. If it is another function's, it has no program.
type step struct {
	*pipeline
	effects

	source  manifest.Step
	index   int
	program *program.Program
	// function is the usual name of another function, and hasUnknownInput says that its emulation does not support the input.
	function        string
	hasUnknownInput bool
	// problems are why the function would reject the input. If there are any, the program is incomplete.
	problems program.Problems
	budget   limit.Budget

	// entries has the state of each of the program's entries.
	entries []entry
	sets    map[*program.PatchSet]patchSetUsage
	// required has the type of each required resource.
	required map[string]*objectType
	// given has what the strings of templates may give, as far as they are checked.
	given map[*program.Template]valueSet
	// keys are the computed keys above the last of those strings.
	keys []*program.Template
	// passesOn says that some node may take a value from another entry.
	passesOn bool
}

// compile compiles a step's input as the function would, and reports its problems.
func (p *pipeline) compile(index int) *step {
	s := &step{pipeline: p, source: p.doc.Steps[index], index: index, budget: limit.NewBudget(context.Background(), 0)}
	if !s.source.Ours() {
		return s
	}
	var err error
	if s.program, err = s.source.Compile(); err == nil {
		return s
	}
	s.effects = anyEffects // What it was meant to do is unknown.
	if !errors.As(err, &s.problems) {
		s.problems = program.Problems{{Message: err.Error()}}
	}
	for _, problem := range s.problems {
		s.reportProblem(problem)
	}
	return s
}

func (s *step) reportProblem(problem program.Problem) {
	at, message := s.keyAt(problem.Place), problem.Message
	if !problem.AtKey && problem.Place != "" {
		at, message = s.at(problem.Place), lastField(problem.Place.Path())+": "+message
	}
	if problem.InText != nil {
		at = s.spanAt(problem.InText.Span, problem.Place, problem.AtKey)
	}
	s.reject(at, Refused, message, didYouMean(problem.Suggestion))
}

// hasProblem reports whether there is a problem at or below a place.
func (s *step) hasProblem(place program.Place) bool {
	return slices.ContainsFunc(s.problems, func(p program.Problem) bool { return p.Place.Within(place) })
}

func (s *step) check() {
	s.indexPatchSets()
	s.indexRequired()
	s.entries, s.given = make([]entry, len(s.program.Entries)), map[*program.Template]valueSet{}
	for i := range s.entries {
		e := &s.program.Entries[i]
		s.entries[i] = entry{base: (*value.Arena)(nil).Adopt(e.Base), self: s.typeOfEntry(e), item: matrixItem(e.ForEach)}
	}
	outside := s.walk(s.program.Nodes())
	var overwrites overwriteLog
	overwrites.add(outside)
	for i := range s.entries {
		s.scopeOf(program.Node{Entry: &s.program.Entries[i]}, nil).checkEntry()
		overwrites.add(s.entries[i].patches)
	}
	s.checkUnusedSets(&overwrites)
	s.checkRepeatedEntries()
	s.checkRepeatedConditions()
	if s.spend(0) {
		s.reportOverwrites(&overwrites)
	}
}

// spend charges for some checking, and reports whether to go on.
func (s *step) spend(cost int) bool {
	if s.budget.Spend(cost) == nil {
		return true
	}
	s.report(s.keyAt(""), Unchecked, "checking a step has a limit of about a second of work, so this one is checked only in part", "")
	return false
}

// at, keyAt and spanAt are the Document's methods, for places in the step's input.
func (s *step) at(place program.Place) diagnostic.Position {
	return s.doc.At(s.source.InputPlace(), place)
}

func (s *step) keyAt(place program.Place) diagnostic.Position {
	return s.doc.KeyAt(s.source.InputPlace(), place)
}

func (s *step) spanAt(span expr.Span, place program.Place, inKey bool) diagnostic.Position {
	if inKey {
		return s.doc.KeySpanAt(span, s.source.InputPlace(), place)
	}
	return s.doc.SpanAt(span, s.source.InputPlace(), place)
}

// isSet reports whether the input has a value other than null at a place.
func (s *step) isSet(place program.Place) bool {
	_, n, ok := s.doc.Find(s.source.InputPlace(), place)
	return ok && n.ShortTag() != "!!null"
}
