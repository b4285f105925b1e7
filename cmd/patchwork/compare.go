package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/compare"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

type compareCmd struct {
	Against string `required:"" placeholder:"ADDRESS" help:"Where the other function listens, such as localhost:9443."`

	Input inputFlags `embed:""`
}

func (*compareCmd) Help() string {
	return `Runs the Composition's pipeline for one XR, sends each request that this function gets to the other one too, and prints where the responses differ. It ignores differences that Crossplane does not act on, and masks secrets. It exits with 1 if there is a difference, or if it cannot tell whether there is one.

With --observed-resources it compares that one reconcile. Otherwise it starts with no resources, then observes the composed resources, then marks them ready, until nothing changes. With a starting state it compares every XR in that state, and reports whether the cluster can switch.

  patchwork compare xr.yaml composition.yaml --against localhost:9443
  patchwork compare xr.yaml composition.yaml --against localhost:9443 -o observed.yaml
  patchwork compare --live --against localhost:9443`
}

// Validate is called by kong.
func (c *compareCmd) Validate() error {
	if c.Against == "" {
		return errors.New("missing flags: --against=ADDRESS")
	}
	return c.Input.check(c.Against)
}

func (c *compareCmd) Run(ctx context.Context, con *console) error {
	options, err := c.Input.TLS.dialOptions()
	if err != nil {
		return err
	}
	other := cluster.Remote{Address: c.Against, Options: options, Connections: &cluster.Connections{}}
	if c.Input.Start.isSet() {
		return c.runFleet(ctx, con, other)
	}
	in, xr, err := c.Input.XR.load(con, c.Input.Paths...)
	if err != nil {
		return err
	}
	in.Nested = true
	report, err := compare.Run(ctx, in, xr, other)
	con.reportAll(report.Skipped)
	if fmt.Fprint(con.stdout, report.Format(terminal.For(con.stdout), c.Against)); err != nil {
		return err
	}
	fmt.Fprintln(con.stdout, report.Summary())
	con.reportAll(report.Notes)
	if len(report.Differences) > 0 || report.Unknown != "" {
		return errFailed
	}
	return nil
}

func (c *compareCmd) runFleet(ctx context.Context, con *console, other cluster.Remote) error {
	f, err := c.Input.fleet(ctx, con)
	if err != nil {
		return err
	}
	report, err := compare.RunFleet(ctx, f, other, con.progress())
	if err != nil {
		return err
	}
	fmt.Fprint(con.stdout, report.Format(terminal.For(con.stdout), c.Against))
	con.reportAll(report.Notes)
	if fmt.Fprintln(con.stdout, report.Summary()); !report.CanSwitch() {
		return errFailed
	}
	return nil
}
