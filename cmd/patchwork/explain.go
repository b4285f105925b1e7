package main

import (
	"cmp"
	"context"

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
	result := in.Reconcile(ctx, xr)
	secrets := redact.New(result)
	e := explain.New(result, secrets)
	con.reportAll(result.SkippedSteps())
	if err := e.Narrow(c.Resource, c.Field); err != nil {
		return err
	}
	if c.Graph {
		err = e.WriteGraph(con.stdout)
	} else {
		err = e.WriteText(con.stdout, terminal.For(con.stdout))
	}
	if err != nil {
		return err
	}
	return cmp.Or(e.Failure(), con.reportFindings(result, secrets))
}
