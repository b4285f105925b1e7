package validate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// patchCost is what it costs to check one use of a patch. Patch sets can multiply them past the size of the file.
const patchCost = 2000

// A step is one step of a pipeline. If it is another function's, it has no input and no program.
type step struct {
	*pipeline
	reach

	source  manifest.Step
	index   int
	in      *v1beta1.Resources
	program *program.Program
	// faulty has each place that is or holds a problem. It is empty if the function takes the input.
	faulty map[program.Place]bool
	budget limit.Budget

	sets map[*program.PatchSet]*setUse
	// loops has what each forEach so far composes.
	loops map[string]*subject
	// required has the kind of each required resource.
	required map[string]*subject
	fates    fates
}

// compile compiles a step's input as the function would, and reports why it would refuse it.
func (p *pipeline) compile(index int) *step {
	source := p.doc.Steps[index]
	s := &step{pipeline: p, source: source, index: index, reach: reachOf(source.Function), budget: limit.NewBudget(context.Background(), 0)}
	if !source.Ours() {
		return s
	}
	input, err := encode(source.Input)
	if err == nil {
		s.in, s.program, err = program.Inspect(string(input))
	}
	if err == nil {
		s.reach = reach{}
		return s
	}

	// There is no telling what a refused input was meant to do.
	s.reach, s.faulty = reach{composes: true, fills: true}, map[program.Place]bool{}
	problems, ok := errors.AsType[program.Problems](err)
	if !ok {
		problems = program.Problems{{Message: err.Error()}}
	}
	for _, problem := range problems {
		s.refuse(problem)
	}
	return s
}

// encode returns an input as Crossplane sends it.
func encode(input map[string]any) ([]byte, error) {
	message, err := structpb.NewStruct(input)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the input: %w", err)
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(message)
}

func (s *step) refuse(problem program.Problem) {
	f := Finding{Position: s.keyAt(problem.Place), Rule: Refused, Message: problem.Message, Suggestion: didYouMean(problem.Suggestion)}
	if !problem.AtKey && problem.Place != "" {
		f.Position = s.at(problem.Place)
		if problem.InText != nil {
			f.Position = s.within(problem.Place, func(string) int { return problem.InText.Span.Start })
		}
		f.Message = string(problem.Place[strings.LastIndexByte(string(problem.Place), '.')+1:]) + ": " + f.Message
	}
	s.add(f)

	s.faulty[problem.Place] = true
	for i := range len(problem.Place) {
		if problem.Place[i] == '.' {
			s.faulty[problem.Place[:i]] = true
		}
	}
}

// check goes through the input in the order in which it runs.
func (s *step) check() {
	s.loops = map[string]*subject{}
	s.findSets()
	s.findRequired()
	top := scope{step: s}
	for _, q := range s.program.Requirements {
		top.expressions(q.MatchName, q.MatchLabels, q.Namespace)
	}
	top = top.under(s.program.Condition)
	if s.in.Environment != nil {
		top.patches(bind(s.program.Environment, func(i int) *v1beta1.Patch { return &s.in.Environment.Patches[i].Patch }))
	}
	for i := range s.program.Entries {
		top.checkEntry(&s.program.Entries[i], &s.in.Resources[i])
	}
	if s.program.Secret != nil {
		top.patches(bind(s.program.Secret.Patches, func(i int) *v1beta1.Patch { return &s.in.WriteConnectionSecretToRef.Patches[i].Patch }))
	}
	for _, c := range s.program.StatusConditions {
		top.expressions(c.Status, c.Message)
	}
	top.unusedSets()
	s.repeatedNames()
	if s.afford(0) {
		s.reportOverwritten()
	}
}

// afford charges for some checking, and reports whether to go on.
func (s *step) afford(cost int) bool {
	if s.budget.Spend(cost) == nil {
		return true
	}
	s.add(Finding{Position: s.keyAt(""), Rule: Unchecked, Message: "checking a step has a limit of about a second of work, so this one is checked only in part"})
	return false
}
