package cluster

import (
	"iter"
	"slices"
	"sync"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster/companions"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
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

	input   func() (*structpb.Struct, error)
	compile func() (*program.Program, error)
	// emulations are by the package of the step's Function.
	emulations once.Map[string, *companions.Function]
}

// NewComposition prepares a Composition. What is wrong with an input is reported when its step runs.
func NewComposition(source *manifest.Composition) *Composition {
	c := &Composition{Composition: source}
	for _, s := range source.Steps {
		c.Steps = append(c.Steps, &Step{Step: s, input: sync.OnceValues(s.EncodeInput), compile: sync.OnceValues(s.Compile)})
	}
	return c
}

// Program returns what the step's input compiles to, or nil if the step is another function's or its input is invalid.
func (s *Step) Program() *program.Program {
	if s.Ours() {
		if p, err := s.compile(); err == nil {
			return p
		}
	}
	return nil
}

func (s *Step) emulation(pkg string) (*companions.Function, error) {
	return s.emulations.Get(pkg, func() (*companions.Function, error) { return companions.Find(s.Function, pkg, s.Input) })
}

// Strings iterates over the strings and keys with expressions in all of a step's templates, each with its node.
func (s *Step) Strings() iter.Seq2[program.Node, *program.Template] {
	return func(yield func(program.Node, *program.Template) bool) {
		if s.Program() == nil {
			return
		}
		for node := range s.Program().Nodes() {
			t := node.Template
			if node.Role == program.RolePatch {
				t = node.Patch.Template
			}
			for _, text := range t.Strings() {
				if !yield(node, text) {
					return
				}
			}
		}
	}
}

// InInput returns where the key of a place in a step's input is, or that of a path below it.
func (c *Composition) InInput(s *Step, place program.Place, below ...value.Segment) diagnostic.Position {
	return c.KeyAtPath(slices.Concat(s.InputPlace().Path(), place.Path(), below))
}
