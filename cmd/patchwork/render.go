package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
	"github.com/function-patchwork/function-patchwork/internal/tools/render"
)

type renderCmd struct {
	XR          string `arg:"" name:"xr" predictor:"file" help:"A file or folder with the composite resource, or with a claim if its XRD is given. - is standard input."`
	Composition string `arg:"" predictor:"file" help:"A file or folder with its Composition, and optionally other Compositions, XRDs and CRDs."`
	Functions   string `arg:"" optional:"" predictor:"file" help:"A file or folder of Functions. Those with the Development runtime are called at their target."`

	Input xrFlags    `embed:""`
	Print printFlags `embed:""`

	Nested bool `help:"Also render each composed resource that is an XR, if its Composition is given."`
}

// printFlags has the fields of render.Options.
type printFlags struct {
	IncludeFunctionResults bool `short:"r" help:"Also print the steps' results and Crossplane's events, as kind: Result."`
	IncludeContext         bool `short:"c" help:"Also print the last step's context, as kind: Context."`
	IncludeFullXR          bool `short:"x" name:"include-full-xr" help:"Print the XR's spec and metadata too."`
}

func (*renderCmd) Help() string {
	return `Runs the Composition's pipeline for one XR, and prints the same output as "crossplane render". Steps of this function run in process. So do those of four small functions, such as function-auto-ready. Others run at --function or their development target, and are skipped if they have neither, which makes the outcome unknown. Each deletion is reported on standard error.

With --xrd and --crds it also reports each write that the API server would drop or reject, and the patch that made it. It exits with 1 if a step fails or a write would be rejected.

  patchwork render xr.yaml composition.yaml
  patchwork render claim.yaml composition.yaml --xrd xrd.yaml --crds crds/ -o observed.yaml
  patchwork render xr.yaml composition.yaml --function function-go-templating=localhost:9443`
}

func (c *renderCmd) Run(ctx context.Context, con *console) error {
	in, xr, err := c.Input.load(con, c.XR, c.Composition, c.Functions)
	if err != nil {
		return err
	}
	in.Nested = c.Nested
	result := in.ReconcileAll(ctx, xr)
	secrets := redact.New(result)
	con.reportEach(result, secrets, (*cluster.Result).SkippedSteps)
	if err = result.Failure(); err == nil {
		err = render.Options(c.Print).Print(con.stdout.Verbatim, result)
	}
	if err != nil || !c.Print.IncludeFunctionResults {
		con.reportEach(result, secrets, (*cluster.Result).Warnings)
	}
	for _, r := range result.All() {
		con.reportAll(secrets.Diagnostics(r.RemovalWarnings()...))
		if why := r.Unknown(); why != "" && r.Err == nil {
			con.reportAll(secrets.Diagnostics(r.Within(&diagnostic.Diagnostic{Severity: diagnostic.Note, Message: "the outcome is unknown because " + why})...))
		}
	}
	return cmp.Or(secrets.Error(err), con.reportFindings(result, secrets))
}

// reportEach reports some diagnostics of a reconcile, and of each nested one.
func (c *console) reportEach(result *cluster.Result, secrets *redact.Secrets, list func(*cluster.Result) diagnostic.List) {
	for _, r := range result.All() {
		c.reportAll(secrets.Diagnostics(r.Within(list(r)...)...))
	}
}

// reportFindings returns errFailed if the API server would reject a write.
func (c *console) reportFindings(result *cluster.Result, secrets *redact.Secrets) error {
	c.reportEach(result, secrets, (*cluster.Result).FindingDiagnostics)
	if slices.ContainsFunc(result.All(), func(r *cluster.Result) bool { return slices.ContainsFunc(r.Findings, cluster.Finding.IsRejection) }) {
		return errFailed
	}
	return nil
}
