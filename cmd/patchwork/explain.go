package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/explain"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

type explainCmd struct {
	XR    *fleet.Name `name:"xr" placeholder:"KIND/[NAMESPACE/]NAME" help:"The XR or claim of the starting state to explain."`
	Input inputFlags  `embed:""`

	Resource string `placeholder:"NAME" help:"Show only this resource, or the items of this forEach, and the patches that affect it."`
	Field    string `placeholder:"PATH" help:"Show only what sets this field, where those values come from, and the final value."`
	Graph    bool   `help:"Print the flow between XR, environment and resources as a Mermaid flowchart."`
}

func (*explainCmd) Help() string {
	return `Runs the pipeline as "patchwork render" does, and shows each patch in the order in which it ran: its line, source, value, each transform's result and destination, or why it was skipped or overwritten. It also shows the expressions of templates and variables. It says why a resource is held back or not ready. Secret data is masked, and so is every value derived from it.

With a starting state, --xr selects an XR or a claim in that state. The output starts with why it is stuck: the chain from each waiting or unready resource to the first cause, with their conditions.

It exits with 1 if a step fails or a write would be rejected.

  patchwork explain xr.yaml composition.yaml -o observed.yaml
  patchwork explain xr.yaml composition.yaml --resource bucket --field spec.forProvider.region
  patchwork explain xr.yaml composition.yaml --graph
  patchwork explain --live --xr app/shop/checkout`
}

// Validate is called by kong.
func (c *explainCmd) Validate() error {
	switch start := c.Input.Start.isSet(); {
	case start && c.XR == nil:
		return errors.New("name an XR or a claim of the starting state with --xr KIND/[NAMESPACE/]NAME")
	case !start && c.XR != nil:
		return errors.New("--xr needs --state, --live or --from")
	case !start && c.Input.TLS.TLSCertsDir != "":
		return errors.New("--tls-certs-dir needs --state, --live or --from")
	}
	return c.Input.check()
}

func (c *explainCmd) narrowed() bool { return c.Graph || c.Resource != "" || c.Field != "" }

func (c *explainCmd) Run(ctx context.Context, con *console) error {
	if c.XR != nil {
		return c.runStored(ctx, con)
	}
	in, xr, err := c.Input.XR.load(con, c.Input.Paths...)
	if err != nil {
		return err
	}
	in.Nested = true
	result := in.ReconcileAll(ctx, xr)
	secrets := redact.New(result)
	if chain := (explain.Chain{Outermost: result, From: result, Secrets: secrets, XR: result.Input.Object}); !c.narrowed() && chain.HasCause() {
		if err := chain.Write(con.stdout, terminal.For(con.stdout)); err != nil {
			return err
		}
	}
	return c.show(con, secrets, result.All(), result.Failure(), result.Failed())
}

// runStored explains an XR of the starting state.
func (c *explainCmd) runStored(ctx context.Context, con *console) error {
	colours := terminal.For(con.stdout)
	f, err := c.Input.fleet(ctx, con)
	if err != nil {
		return err
	}
	found, err := f.Find(ctx, *c.XR)
	if unbound, ok := errors.AsType[*fleet.UnboundError](err); ok && !c.narrowed() {
		err = cmp.Or(explain.WriteClaim(con.stdout, colours, unbound.Claim), err)
	}
	if err != nil {
		return err
	}
	chain := explain.NewChain(ctx, found)
	if found.Node.Refused != nil {
		return chain.Secrets.Error(found.Node.Refused)
	}
	if !c.narrowed() {
		if err := chain.Write(con.stdout, colours); err != nil {
			return err
		}
	}
	for _, note := range f.Notes() {
		con.report(diagnostic.Diagnostic{Severity: diagnostic.Note, Message: note})
	}
	switch xr := found.Node.Object; {
	case meta.WasDeleted(xr):
		fmt.Fprintln(con.stdout, "no step runs because the XR is being deleted")
		return nil
	case meta.IsPaused(xr):
		con.report(diagnostic.Diagnostic{Severity: diagnostic.Note, Message: "the XR is paused, so these are the steps that run when it is unpaused"})
	}
	results := chain.Results()
	if i := slices.IndexFunc(results, func(r *cluster.Result) bool { return r.Err != nil }); i >= 0 {
		return c.show(con, chain.Secrets, results, nil, results[i])
	}
	return c.show(con, chain.Secrets, results, nil, nil)
}

// show explains the reconcile of an XR, and those of the XRs in it. failed is the first that has an Err, and stopped any
// other reason why they did not get to their end.
func (c *explainCmd) show(con *console, secrets *redact.Secrets, results []*cluster.Result, stopped error, failed *cluster.Result) error {
	// It has the nested ones of the XR alone, which need not be the outermost.
	top := *results[0]
	top.Nested = results[1:]
	con.reportEach(&top, secrets, (*cluster.Result).SkippedSteps)
	shown, resource := results, c.Resource
	if c.narrowed() {
		shown = results[:1]
		for _, r := range results[1:] {
			if local, ok := strings.CutPrefix(top.Prefix+c.Resource, r.Prefix); ok {
				shown, resource = []*cluster.Result{r}, local
			}
		}
	}
	for _, r := range shown {
		if len(r.Composition.Steps) == 0 && r.Err != nil { // It has no pipeline to show.
			continue
		}
		if r != shown[0] {
			fmt.Fprintf(con.stdout, "\n%s\n\n", terminal.For(con.stdout).Bold("nested XR "+terminal.Line(secrets.Text(strings.TrimSuffix(r.Prefix[len(top.Prefix):], "/")))))
		}
		if err := c.write(con, explain.New(r, secrets.For(r)), resource); err != nil {
			return err
		}
	}
	if failed != nil {
		stopped = failed.Within(diagnostic.Of(explain.New(failed, secrets.For(failed)).Failure())...)
	}
	return cmp.Or(secrets.Error(stopped), con.reportFindings(&top, secrets))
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
