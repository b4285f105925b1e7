package testrunner

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// maxReconciles is how long a step may take to settle.
const maxReconciles = 10

// A Runner runs tests, one at a time.
type Runner struct {
	Files     *manifest.Reader
	Functions cluster.Functions
	// Render prints a reconcile for a golden file.
	Render func(io.Writer, *cluster.Result) error
	// Update writes golden files in place of comparing with them.
	Update bool

	// Coverage is of all the tests so far.
	Coverage Coverage

	// compositions has each one that a test has used, so that it is compiled once.
	compositions map[*yaml.Node]*cluster.Composition
	// goldens has what this run has made of each golden file.
	goldens map[string][]*manifest.Document
}

// An Outcome is how a Case went.
type Outcome struct {
	Case

	// Step is the number of the step that failed, from 1, or 0 if none did. StepName is its name, if it has one.
	Step     int
	StepName string
	// Failures hold no secret data. The Notes of one with CodeDiff are a unified diff from what was wanted to what is.
	Failures diagnostic.List
	// Result is that step's last reconcile, if it got to one.
	Result *cluster.Result
	// Broken says that the test could not be run as it is written, so that its Failures say nothing of the Composition.
	Broken bool
	// Written are the golden files that it changed.
	Written  []string
	Duration time.Duration
}

// CodeDiff is the code of a failure that comes with a diff.
const CodeDiff diagnostic.Code = "diff"

// A testRun is the state of one test.
type testRun struct {
	*Runner
	Outcome

	definitions *manifest.Definitions

	cluster  *cluster.Cluster
	xr       *cluster.XR
	required []*unstructured.Unstructured
	names    knownNames
	// ready is what the pipeline last said of each resource, and details are the XR's last connection details.
	ready   map[string]bool
	details map[string][]byte

	// at is the current step's place, and changes are what all its reconciles did.
	at      value.Path
	changes cluster.Changes
	// secrets are those of the test's last reconcile, if there has been one.
	secrets *redact.Secrets
}

// Run runs a test up to its first step that fails.
func (r *Runner) Run(ctx context.Context, c Case) Outcome {
	if r.compositions == nil {
		r.compositions, r.goldens = map[*yaml.Node]*cluster.Composition{}, map[string][]*manifest.Document{}
	}
	start, t := time.Now(), &testRun{Runner: r, Outcome: Outcome{Case: c}, ready: map[string]bool{}}
	err := c.err
	if err == nil {
		err = t.run(ctx)
	}
	if t.Broken = err != nil; t.Broken {
		t.Failures = append(t.Failures, diagnostic.Of(err)...)
	}
	if t.Passed() {
		t.Step, t.StepName, t.Result = 0, "", nil
	}
	if t.secrets != nil {
		t.Failures = t.secrets.Diagnostics(t.Failures...)
	}
	sources := redact.NewSources(r.Files)
	for i, d := range t.Failures {
		t.Failures[i] = new(sources.Diagnostic(*d))
	}
	t.Duration = time.Since(start)
	return t.Outcome
}

func (t *testRun) run(ctx context.Context) error {
	test, err := decode(t.doc)
	if err == nil {
		err = t.setUp(test)
	}
	for i := 0; err == nil && t.Passed() && i < len(test.Steps); i++ {
		t.Step, t.StepName, t.Result, t.at = i+1, test.Steps[i].Name, nil, item(value.Fields("steps"), i)
		err = t.runStep(ctx, test.Steps[i])
	}
	slices.SortStableFunc(t.Failures, func(a, b *diagnostic.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Position.File, b.Position.File), a.Position.Line-b.Position.Line)
	})
	return err
}

func (t *testRun) runStep(ctx context.Context, step Step) error {
	if err := t.applyGiven(step.Given, under(t.at, "given")); err != nil {
		return err
	}
	limit, before := 1, t.cluster.Resources(t.xr)
	if step.Settle {
		limit = maxReconciles
	}
	last, err := t.cluster.Settle(ctx, t.xr, limit, t.record)
	failed, _ := t.Result.Fatal()
	if err != nil && failed == nil {
		return err
	}
	if step.Settle && !last.None() {
		changing := slices.Concat(last.Created, last.Updated, last.Deleted)
		if last.XR {
			changing = append(changing, "the XR")
		}
		t.failf(under(t.at, "settle"), "after %d reconciles these still change: %s", limit, spelling.List(changing))
	}
	t.changes = cluster.Diff(before, t.cluster.Resources(t.xr))

	expect := cmp.Or(step.Expect, &Expect{})
	if t.check(expect); expect.Golden == "" || failed != nil {
		return nil
	}
	return t.checkGolden(expect.Golden)
}

// record keeps what the checks need of a reconcile.
func (t *testRun) record(result *cluster.Result) error {
	t.Result, t.secrets = result, redact.New(result)
	t.Coverage.record(result, t.secrets)
	t.names.add(result, t.cluster.Resources(t.xr))
	if result.Err == nil {
		t.details = result.ConnectionDetails
	}
	refused := result.Refused()
	for _, c := range result.Composed {
		if !refused[c.Name] {
			t.ready[c.Name] = c.Ready
		}
	}
	return nil
}

func (t *testRun) failf(at value.Path, format string, args ...any) {
	t.Failures = append(t.Failures, errorAt(t.doc, at, format, args...))
}
