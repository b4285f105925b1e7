package testrunner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// mostReconciles is how long a step may take to settle.
const mostReconciles = 10

// A Runner runs tests, one at a time.
type Runner struct {
	Files *manifest.Reader
	// Functions has the addresses of other functions, by name.
	Functions map[string]string
	// Timeout bounds each reconcile, unless it is zero.
	Timeout time.Duration
	// Update writes golden files in place of comparing with them.
	Update bool

	// Coverage is of all the tests so far.
	Coverage Coverage

	// goldens has what this run has made of each golden file.
	goldens map[string]string
}

// An Outcome is how a Case went.
type Outcome struct {
	Case

	// Step names the step that failed, if one did.
	Step     string
	Failures []Failure
	// Inputs are those of that step's last reconcile, if it got to one.
	Inputs *cluster.Inputs
	// Broken says that the test could not be run as it is written, so that its Failures are no verdict on the Composition.
	Broken bool
	// Written are the golden files that it changed.
	Written  []string
	Duration time.Duration
}

// A Failure is one reason why a test did not pass.
type Failure struct {
	Position diagnostic.Position
	Message  string
	// Diff is a unified diff from what was wanted to what is, or empty.
	Diff string
}

// Run runs a test up to its first step that fails.
func (r *Runner) Run(ctx context.Context, c Case) Outcome {
	start, out := time.Now(), Outcome{Case: c}
	err := c.err
	if err == nil {
		err = r.run(ctx, &out)
	}
	if err != nil {
		out.Broken = true
		for _, e := range diagnostic.Of(err) {
			out.Failures = append(out.Failures, Failure{Position: e.Position, Message: e.Message})
		}
	}
	if len(out.Failures) == 0 {
		out.Step, out.Inputs = "", nil
	}
	out.Duration = time.Since(start)
	return out
}

func (r *Runner) run(ctx context.Context, out *Outcome) error {
	t, err := decode(out.doc)
	if err != nil {
		return err
	}
	src := sources{r.Files, out.doc}
	c, err := src.cluster(t)
	if err != nil {
		return err
	}
	names := knownNames{}
	for i, step := range t.Steps {
		if out.Step = fmt.Sprintf("step %d", i+1); step.Name != "" {
			out.Step += fmt.Sprintf(" (%s)", step.Name)
		}
		out.Inputs = nil
		v := &verdict{sources: src, cluster: c, names: names, at: item(value.Fields("steps"), i), out: out}
		if err := src.give(c, step.Given, under(v.at, "given")); err != nil {
			return err
		}
		if err := r.reconcile(ctx, v, step.Settle); err != nil {
			return err
		}
		var expect Expect
		if step.Expect != nil {
			expect = *step.Expect
		}
		if v.check(expect); expect.Golden != "" && v.fatal == nil {
			if err := r.golden(v, expect.Golden); err != nil {
				return err
			}
		}
		if len(out.Failures) > 0 {
			slices.SortStableFunc(out.Failures, func(a, b Failure) int {
				return cmp.Or(cmp.Compare(a.Position.File, b.Position.File), a.Position.Line-b.Position.Line)
			})
			break
		}
	}
	return nil
}

// reconcile runs a step's reconciles, and leaves what they did in the verdict.
func (r *Runner) reconcile(ctx context.Context, v *verdict, settle bool) error {
	c := v.cluster
	first := maps.Clone(c.resources)
	defer func() { v.changes = c.since(first) }()
	for n := 1; ; n++ {
		xr, resources := c.xr, maps.Clone(c.resources)
		var err error
		v.out.Inputs = &cluster.Inputs{Functions: r.Functions, Timeout: r.Timeout}
		v.result, err = c.reconcile(ctx, v.out.Inputs)
		v.names.learn(r.Coverage.record(c.composition, v.result.Steps), c.resources)
		if fatal, ok := errors.AsType[*cluster.FatalError](err); ok {
			v.fatal = fatal
			return nil
		}
		if err != nil || !settle {
			return err
		}
		ch := c.since(resources)
		changing := slices.Concat(ch.created, ch.updated, ch.deleted)
		if !reflect.DeepEqual(xr.Object, c.xr.Object) {
			changing = append(changing, "the XR")
		}
		if len(changing) == 0 {
			return nil
		}
		if n == mostReconciles {
			v.failf(under(v.at, "settle"), "after %d reconciles these still change: %s", n, spelling.List(changing))
			return nil
		}
	}
}
