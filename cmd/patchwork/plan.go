package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/plan"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

type planCmd struct {
	Paths []string `arg:"" name:"path" predictor:"file" help:"A file or folder to apply: Compositions, XRDs, XRs, claims, EnvironmentConfigs and CRDs. - is standard input."`

	Start    startFlags        `embed:""`
	Output   string            `short:"o" enum:"text,markdown,json" default:"text" help:"The format: text, markdown for a pull request comment, or json."`
	FailOn   []plan.Action     `enum:"create,update,delete,orphan,keep,wait" default:"create,update,delete,orphan" placeholder:"ACTION" help:"The actions for which to exit with 3. The default is create,update,delete,orphan."`
	CRDs     []string          `name:"crds" sep:"none" placeholder:"PATH" predictor:"file" help:"A file, folder or .xpkg of the CRDs that are in the cluster but missing from the state. Repeatable."`
	Function map[string]string `mapsep:"none" placeholder:"NAME=ADDRESS" help:"Call the Function of that name over gRPC. Repeatable."`
	TLS      tlsFlags          `embed:""`
	Timeout  time.Duration     `default:"1m" help:"How long one reconcile may run."`
}

func (*planCmd) Help() string {
	return `Applies the files to a copy of a cluster's state, reconciles every XR that they affect until it settles, and prints what happens to the composed resources. It writes nothing to the cluster, and shows no secret value.

It exits with 1 if an XR would fail or an outcome is unknown. Otherwise it exits with 3 if a resource is created, updated, deleted or orphaned.

  patchwork plan apis/ --live
  patchwork plan apis/ --state dump.json --fail-on delete,orphan --output markdown
  patchwork plan apis/ examples/ --from ../main/apis/`
}

// Validate is called by kong.
func (c *planCmd) Validate() error {
	if !c.Start.isSet() {
		return errors.New("give a starting state with --state, --live or --from")
	}
	return cmp.Or(c.Start.check(), c.TLS.check(c.Start, addresses(c.Function)...))
}

func (c *planCmd) Run(ctx context.Context, con *console) error {
	options, err := c.TLS.dialOptions()
	if err != nil {
		return err
	}
	f, err := c.Start.load(ctx, con, c.Paths, c.CRDs, cluster.Functions{Addresses: c.Function, DialOptions: options, Timeout: c.Timeout}, false)
	if err != nil {
		return err
	}
	p, err := plan.Run(ctx, f, con.progress())
	if err != nil {
		return err
	}
	switch c.Output {
	case "json":
		err = p.WriteJSON(con.stdout.Verbatim)
	case "markdown":
		err = p.WriteMarkdown(con.stdout)
	default:
		err = p.WriteText(con.stdout, terminal.For(con.stdout))
	}
	switch {
	case err != nil:
		return err
	case p.Errors()+p.Summary[plan.Unknown] > 0:
		return errFailed
	}
	con.changes = slices.ContainsFunc(c.FailOn, func(action plan.Action) bool { return p.Summary[action] > 0 })
	return nil
}
