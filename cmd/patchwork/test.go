package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/explain"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
	"github.com/function-patchwork/function-patchwork/internal/tools/render"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
	"github.com/function-patchwork/function-patchwork/internal/tools/testrunner"
)

type testCmd struct {
	Paths []string `arg:"" name:"path" predictor:"file" help:"A test file, or a folder to search at any depth. - is standard input."`

	Only          *regexp.Regexp    `name:"run" placeholder:"REGEXP" help:"Run only the tests whose names match. Patches that they do not reach are not reported."`
	Update        bool              `help:"Write golden files instead of comparing with them."`
	Explain       bool              `help:"Under a test that fails, show what each patch did in the failing step's last reconcile."`
	JUnit         string            `name:"junit" placeholder:"FILE" predictor:"file" help:"Also write the outcome to this file, as JUnit XML."`
	Strict        bool              `help:"Fail if there is a patch, an expression of a template or a validation that no test reached."`
	MissingValues bool              `help:"After each test, remove, one at a time, each value that the Composition reads from a resource, a required resource or the environment. Fail if that changes or deletes a resource."`
	Function      map[string]string `mapsep:"none" placeholder:"NAME=ADDRESS" help:"Call the Function of that name over gRPC. Repeatable."`
	Timeout       time.Duration     `default:"1m" help:"How long one reconcile may run."`

	Start startFlags `embed:""`
	TLS   tlsFlags   `embed:""`
}

func (*testCmd) Help() string {
	return `Takes an XR through the steps of each document of kind PatchworkTest, in a simulated cluster. Each step observes the resources that the previous step composed, and can set their status. Afterwards it lists the patches, expressions of templates and validations that no test reached. "patchwork schema test" prints the format.

With a starting state, a test's first step starts from its XR and composed resources in that state.

It exits with 1 if a test fails, or if a path has no test.

  patchwork test .
  patchwork test network.test.yaml --update
  patchwork test . --strict --junit report.xml
  patchwork test upgrade.test.yaml --live`
}

func (c *testCmd) Validate() error {
	if c.Strict && c.Only != nil {
		return errors.New("--strict needs all the tests, so it cannot be used with --run")
	}
	return cmp.Or(c.Start.check(), c.TLS.check(c.Start, addresses(c.Function)...))
}

func (c *testCmd) Run(ctx context.Context, con *console) error {
	cases := testrunner.Find(con.files, c.Paths)
	if c.Only != nil {
		// What has no name is broken, and may be the test that was meant.
		if cases = slices.DeleteFunc(cases, func(t testrunner.Case) bool { return t.Name != "" && !c.Only.MatchString(t.Name) }); len(cases) == 0 {
			return fmt.Errorf("no test's name matches %q", c.Only)
		}
	}

	colours := terminal.For(con.stdout)
	runner, err := c.runner(con)
	if err != nil {
		return err
	}
	var outcomes []testrunner.Outcome
	failed, takenAway := 0, 0
	for _, t := range cases {
		out := runner.Run(ctx, t)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if outcomes = append(outcomes, out); !out.Passed() {
			failed++
		}
		takenAway += out.TakenAway
		fmt.Fprint(con.stdout, out.Text(colours))
		if c.Explain && out.Result != nil {
			if err := explain.New(out.Result, redact.New(out.Result)).WriteText(con.stdout, colours); err != nil {
				return err
			}
			fmt.Fprintln(con.stdout)
		}
	}
	con.reportAll(runner.Coverage.SkippedSteps())

	summary, gaps := fmt.Sprintf("%d passed, %d failed", len(cases)-failed, failed), 0
	if c.Only == nil && failed == 0 { // Else the gaps would be those of steps that did not run.
		reached, unreached := runner.Coverage.Report()
		gaps = len(unreached)
		for _, d := range unreached {
			if c.Strict {
				d.Severity = diagnostic.Error
			}
			fmt.Fprint(con.stdout, colours.Diagnostic(*d))
		}
		summary += "; " + reached
	}
	if c.MissingValues {
		summary += fmt.Sprintf("; %d missing values tried", takenAway)
	}
	fmt.Fprintln(con.stdout, colours.Bold(summary+con.skippedFiles()))

	if err := c.writeJUnit(outcomes); err != nil {
		return err
	}
	if failed > 0 || c.Strict && gaps > 0 {
		return errFailed
	}
	return nil
}

func (c *testCmd) runner(con *console) (*testrunner.Runner, error) {
	options, err := c.TLS.dialOptions()
	return &testrunner.Runner{
		Files: con.files, Functions: cluster.Functions{Addresses: c.Function, DialOptions: options, Timeout: c.Timeout},
		Render: render.Options{}.Print, Update: c.Update, MissingValues: c.MissingValues,
		Start: fleet.Source(c.Start), Stdin: con.stdin,
		NoState: c.TLS.check(startFlags{Live: true}, addresses(c.Function)...), // A test's own state counts as any other.
	}, err
}

func (c *testCmd) writeJUnit(outcomes []testrunner.Outcome) error {
	if c.JUnit == "" {
		return nil
	}
	var report bytes.Buffer
	err := testrunner.WriteJUnit(&report, outcomes)
	if err == nil {
		err = os.WriteFile(c.JUnit, report.Bytes(), 0o644)
	}
	if err != nil {
		return fmt.Errorf("cannot write the JUnit report: %w", err)
	}
	return nil
}
