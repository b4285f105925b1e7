package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/explain"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

type explainCmd struct {
	XR xrFlags `embed:""`

	Resource string `placeholder:"NAME" help:"Show only this resource, or the items of this forEach, and the patches that feed it."`
	Field    string `placeholder:"PATH" help:"Show only what sets this field, what feeds that, and the value that it ends with."`
	Graph    bool   `help:"Print the flow between XR, environment and resources as a Mermaid flowchart."`
}

func (*explainCmd) Help() string {
	return `Runs the pipeline as "patchwork render" does, and shows each patch in the order in which it ran: its line, source, value, each transform's result and destination, or why it was skipped or overwritten. It shows the expressions of templates and variables likewise. It says why a resource is held back or not ready. Secret data is masked, and so is all that is made of it.

It exits with 1 if a step fails or a write would be refused.

  patchwork explain xr.yaml composition.yaml -o observed.yaml
  patchwork explain xr.yaml composition.yaml --resource bucket --field spec.forProvider.region
  patchwork explain xr.yaml composition.yaml --graph`
}

func (c *explainCmd) Run(ctx context.Context, con *console) error {
	in, xr, err := c.XR.load(con)
	if err != nil {
		return err
	}
	in.Nested = true
	result := in.ReconcileAll(ctx, xr)
	secrets := redact.New(result)
	con.reportEach(result, secrets, (*cluster.Result).SkippedSteps)
	shown := result.All()
	owner, resource := result.Owner(c.Resource)
	if c.Graph || c.Resource != "" || c.Field != "" {
		shown = []*cluster.Result{owner}
	}
	for _, r := range shown {
		if r != shown[0] {
			fmt.Fprintf(con.stdout, "\n%s\n\n", terminal.For(con.stdout).Bold("nested XR "+terminal.Line(secrets.Text(strings.TrimSuffix(r.Prefix, "/")))))
		}
		if err := c.write(con, explain.New(r, secrets.For(r)), resource); err != nil {
			return err
		}
	}
	err = secrets.Error(result.Failure())
	if r := result.Failed(); r != nil {
		err = secrets.Error(r.Within(diagnostic.Of(explain.New(r, secrets.For(r)).Failure())...))
	}
	return cmp.Or(err, con.reportFindings(result, secrets))
}

func (c *explainCmd) write(con *console, e *explain.Explanation, resource string) error {
	if err := e.Narrow(resource, c.Field); err != nil {
		return err
	}
	if c.Graph {
		return e.WriteGraph(con.stdout)
	}
	return e.WriteText(con.stdout, terminal.For(con.stdout))
}
