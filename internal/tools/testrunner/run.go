package testrunner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// How long a step may take to settle. A value needs one more reconcile for each nested XR that it goes up through.
const (
	maxReconciles       = 10
	maxNestedReconciles = 30
)

// A Runner runs tests, one at a time.
type Runner struct {
	Files     *manifest.Reader
	Functions cluster.Functions
	// Render prints a reconcile for a golden file.
	Render func(io.Writer, *cluster.Result) error
	// Update writes golden files in place of comparing with them.
	Update bool
	// MissingValues takes away each value that the Composition reads, after a test's last step.
	MissingValues bool

	// Start is the starting state of every test, if it is set. It wins over a test's own. Stdin is for a dump on "-".
	Start fleet.Source
	Stdin io.Reader
	// NoState is why Functions must not get a cluster's data, or nil.
	NoState error

	// Coverage is of all the tests so far.
	Coverage Coverage

	// compositions has each one that a test has used, so that it is compiled once.
	compositions map[*yaml.Node]*cluster.Composition
	// states has those that have been read: Start under "", and a test's own by its path.
	states map[string]state.State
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
	// TakenAway counts the missing values that were tried. If none could be, NotChecked says why.
	TakenAway  int
	NotChecked string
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

	// stored says that the XR comes from a starting state.
	stored bool

	cluster  *cluster.Cluster
	xr       *cluster.XR
	required []*unstructured.Unstructured
	names    knownNames
	// ready is what the pipeline last said of each resource, and details are the XR's last connection details.
	ready   map[string]bool
	details map[string][]byte

	// pipelineSteps are the names of those in the Compositions that it has run.
	pipelineSteps map[string]bool

	// at is the current step's place, changes are what all its reconciles did, and resources what the last has left.
	at        value.Path
	changes   cluster.Changes
	resources cluster.Resources
	// secrets are those of the test's last reconcile, if there has been one.
	secrets *redact.Secrets
}

// Run runs a test up to its first step that fails.
func (r *Runner) Run(ctx context.Context, c Case) Outcome {
	if r.compositions == nil {
		r.compositions, r.goldens = map[*yaml.Node]*cluster.Composition{}, map[string][]*manifest.Document{}
		r.states = map[string]state.State{}
	}
	start, t := time.Now(), &testRun{Runner: r, Outcome: Outcome{Case: c}, ready: map[string]bool{}, pipelineSteps: map[string]bool{}}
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
		err = t.setUp(ctx, test)
	}
	if err == nil {
		t.cluster.Nested, t.cluster.SkipSteps = test.Nested, test.SkipSteps
	}
	for i := 0; err == nil && t.Passed() && i < len(test.Steps); i++ {
		t.Step, t.StepName, t.Result, t.at = i+1, test.Steps[i].Name, nil, item(value.Fields("steps"), i)
		err = t.runStep(ctx, test.Steps[i])
	}
	if err == nil && t.Passed() {
		err = t.checkSkipSteps(test.SkipSteps)
	}
	if err == nil && t.Passed() && t.MissingValues {
		t.Step, t.StepName, t.Result = 0, "", nil
		t.checkMissingValues(ctx)
	}
	slices.SortStableFunc(t.Failures, func(a, b *diagnostic.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Position.File, b.Position.File), a.Position.Line-b.Position.Line)
	})
	return err
}

func (t *testRun) runStep(ctx context.Context, step Step) error {
	if err := t.applyGiven(ctx, step.Given, under(t.at, "given")); err != nil {
		return err
	}
	limit, before := 1, t.cluster.AllResources(t.xr)
	if step.Settle {
		limit = t.settleLimit()
	}
	t.changes, t.resources = cluster.Changes{}, before
	last, err := t.cluster.Settle(ctx, t.xr, limit, t.record)
	switch {
	case errors.Is(err, errUnknown):
		return nil
	case err != nil && t.Result.Failed() == nil:
		return err
	case step.Settle && err == nil && !last.None():
		changing := slices.Concat(last.Created, last.Updated, last.Deleted, last.Orphaned)
		if last.XR {
			changing = append(changing, "the XR")
		}
		t.failf(under(t.at, "settle"), "after %d reconciles these still change: %s", limit, spelling.List(changing))
	}
	t.changes.Updated = t.cluster.Diff(before, t.resources).Updated

	expect := cmp.Or(step.Expect, &Expect{})
	if expect.ConnectionDetails != nil && t.lacksOwnSecret() {
		return nil
	}
	t.check(expect)
	if expect.Golden == "" || t.Result.Failed() != nil {
		return nil
	}
	return t.checkGolden(expect.Golden)
}

func (t *testRun) settleLimit() int {
	if t.cluster.Nested {
		return maxNestedReconciles
	}
	return maxReconciles
}

// errUnknown ends a step at a reconcile of which nothing can be checked.
var errUnknown = errors.New("the outcome is unknown")

// record keeps what the checks need of a reconcile.
func (t *testRun) record(result *cluster.Result) error {
	t.Result, t.secrets = result, redact.New(result)
	before := t.resources
	t.resources = t.cluster.AllResources(t.xr)
	changes := t.cluster.Diff(before, t.resources)
	t.changes.Created = union(t.changes.Created, changes.Created)
	t.changes.Deleted = union(t.changes.Deleted, changes.Deleted)
	t.changes.Orphaned = union(t.changes.Orphaned, changes.Orphaned)
	if result.Composes() && !result.StatusKept {
		t.details = result.ConnectionDetails
	}
	t.names.add(result, t.resources)
	for _, r := range result.All() {
		t.Coverage.record(r, t.secrets.For(r))
		for _, s := range r.Composition.Steps {
			t.pipelineSteps[s.Name] = true
		}
		refused := r.Refused()
		for _, c := range r.Composed {
			if !refused[c.Name] {
				t.ready[r.Prefix+c.Name] = c.Ready
			}
		}
	}
	return t.checkKnown()
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// checkKnown fails the step and returns errUnknown if a pipeline step could not be run, or the starting state lacks
// what the reconcile needs.
func (t *testRun) checkKnown() (err error) {
	seen := map[*cluster.Step]bool{}
	for _, r := range t.Result.All() {
		for _, gap := range r.Needs() {
			t.lacks(gap.Message)
			err = errUnknown
		}
		if gap := fleet.GapOf(r.Err); gap != nil {
			t.lacks(gap.Message)
			err = errUnknown
		}
		for _, s := range r.Steps {
			if s.Skipped() && !s.LeftOut && !seen[s.Step] {
				seen[s.Step], err = true, errUnknown
				t.Failures = append(t.Failures, diagnostic.Errorf(r.Composition.KeyAt(s.Place),
					"the outcome is unknown: pipeline step %q was not run%s; pass --function %s=ADDRESS, or name the step under skipSteps to test without it",
					s.Name, r.WhyNotRun(s), s.Function))
			}
		}
	}
	return err
}

func (t *testRun) checkSkipSteps(names []string) error {
	for i, name := range names {
		if !t.pipelineSteps[name] {
			t.Step, t.StepName = 0, ""
			return errorAt(t.doc, item(value.Fields("skipSteps"), i), "no pipeline has a step %q; %s", name, spelling.Suggest(name, slices.Sorted(maps.Keys(t.pipelineSteps))))
		}
	}
	return nil
}

func (t *testRun) failf(at value.Path, format string, args ...any) {
	t.Failures = append(t.Failures, errorAt(t.doc, at, format, args...))
}
