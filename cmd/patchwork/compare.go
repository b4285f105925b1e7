package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/function-patchwork/function-patchwork/internal/server"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/compare"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

type compareCmd struct {
	Against       string `required:"" placeholder:"ADDRESS" help:"Where the other function listens, such as localhost:9443."`
	TLSCertsDir   string `name:"tls-certs-dir" placeholder:"DIR" predictor:"file" help:"A folder with a client's tls.crt and tls.key, and ca.crt, to call it with mutual TLS."`
	TLSServerName string `name:"tls-server-name" placeholder:"NAME" help:"The name in its certificate, if that is not the address's host."`

	cluster.Flags `embed:""`
}

func (*compareCmd) Help() string {
	return `Runs the Composition's pipeline for one XR, sends each request that this function gets to the other one too, and prints where the answers differ. What Crossplane does not act on is ignored, and secrets are masked. It exits with 1 on a difference.

With --observed-resources it compares that one reconcile. Without, it starts from nothing and feeds what was composed back in, then as ready, until nothing changes.

  patchwork compare xr.yaml composition.yaml --against localhost:9443
  patchwork compare xr.yaml composition.yaml --against localhost:9443 -o observed.yaml`
}

// Validate is called by kong.
func (c *compareCmd) Validate() error {
	if c.TLSServerName != "" && c.TLSCertsDir == "" {
		return errors.New("--tls-server-name needs --tls-certs-dir")
	}
	return nil
}

func (c *compareCmd) Run(ctx context.Context, con *console) error {
	in, err := c.Load(con.files)
	if err != nil {
		return err
	}
	other, err := c.other()
	if err != nil {
		return err
	}
	report, err := compare.Run(ctx, in, other)
	con.reportSkipped(in.Composition, report.Skipped)
	if _, err := fmt.Fprint(con.stdout, report.Format(terminal.For(con.stdout), c.Against)); err != nil {
		return err
	}
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(con.stdout, report.Summary()); err != nil {
		return err
	}
	for _, warning := range report.Warnings {
		con.report(diagnostic.Diagnostic{Severity: diagnostic.Note, Message: "patchwork warned: " + warning})
	}
	con.reportUncompared(report)
	if len(report.Differences) > 0 {
		return errFailed
	}
	return nil
}

func (c *compareCmd) other() (compare.Function, error) {
	var opts []grpc.DialOption
	if c.TLSCertsDir != "" {
		loaded, err := server.LoadTLS(c.TLSCertsDir)
		if err != nil {
			return nil, err
		}
		config := &tls.Config{MinVersion: loaded.MinVersion, Certificates: loaded.Certificates, RootCAs: loaded.ClientCAs, ServerName: c.TLSServerName}
		opts = append(opts, grpc.WithTransportCredentials(credentials.NewTLS(config)))
	}
	return func(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
		if c.Timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, c.Timeout)
			defer cancel()
		}
		return cluster.Send(ctx, c.Against, req, opts...)
	}, nil
}

// reportUncompared says what the comparison did not get to, lest "no differences" promise too much.
func (c *console) reportUncompared(r *compare.Report) {
	const maxPatches = 5

	if f := r.Failure; f != nil {
		c.report(diagnostic.Diagnostic{Position: f.Position, Severity: diagnostic.Warning, Message: fmt.Sprintf("both functions fail step %q, so its resources were not compared: %s", f.Step, f.Message)})
	}
	if r.Unsettled {
		c.report(diagnostic.Diagnostic{Severity: diagnostic.Warning, Message: fmt.Sprintf("the resources were still changing after %d reconciles", compare.MaxReconciles)})
	}
	if len(r.Idle) == 0 {
		return
	}
	d := diagnostic.Diagnostic{Severity: diagnostic.Note, Message: "these patches had nothing to write; to compare them, use an XR and --observed-resources that have their sources"}
	for _, at := range r.Idle[:min(len(r.Idle), maxPatches)] {
		d.Notes = append(d.Notes, at.String())
	}
	if more := len(r.Idle) - maxPatches; more > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("and %d more", more))
	}
	c.report(d)
}
