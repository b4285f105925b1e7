package cluster

import (
	"context"
	"fmt"
	"math"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A Composition is one that is ready to run. Each step's input is encoded and compiled at most once, however many XRs
// and clusters use it.
type Composition struct {
	*manifest.Composition

	Steps []*Step
}

// A Step is one step of a Composition's pipeline.
type Step struct {
	manifest.Step

	input    func() (encodedInput, error)
	programs *program.Cache
}

type encodedInput struct {
	message *structpb.Struct
	wire    string
}

// NewComposition prepares a Composition. What is wrong with an input is reported when its step runs.
func NewComposition(source *manifest.Composition) *Composition {
	c, programs := &Composition{Composition: source}, program.NewCache(math.MaxInt)
	for _, s := range source.Steps {
		c.Steps = append(c.Steps, &Step{s, sync.OnceValues(func() (encodedInput, error) { return encodeInput(s.Input) }), programs})
	}
	return c
}

func encodeInput(input map[string]any) (encodedInput, error) {
	if input == nil {
		return encodedInput{}, nil
	}
	message, err := structpb.NewStruct(input)
	if err != nil {
		return encodedInput{}, fmt.Errorf("cannot encode input: %w", err)
	}
	wire, err := proto.Marshal(message)
	return encodedInput{message, string(wire)}, err
}

// Program returns what the step's input compiles to, or nil if the step is another function's or its input is invalid.
func (s *Step) Program() *program.Program {
	if !s.Ours() {
		return nil
	}
	p, _ := s.compile(new(limit.NewBudget(context.Background(), 0)))
	return p
}

func (s *Step) compile(budget *limit.Budget) (*program.Program, error) {
	input, err := s.input()
	if err != nil {
		return nil, err
	}
	return s.programs.Get(input.wire, budget)
}
