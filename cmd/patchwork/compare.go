package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/function-patchwork/function-patchwork/internal/server"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/compare"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

type compareCmd struct {
	Against       string `required:"" placeholder:"ADDRESS" help:"Where the other function listens, such as localhost:9443."`
	TLSCertsDir   string `name:"tls-certs-dir" placeholder:"DIR" predictor:"file" help:"A folder with a client's tls.crt and tls.key, and ca.crt, to call it with mutual TLS."`
	TLSServerName string `name:"tls-server-name" placeholder:"NAME" help:"The name in its certificate, if that is not the address's host."`

	XR xrFlags `embed:""`
}

func (*compareCmd) Help() string {
	return `Runs the Composition's pipeline for one XR, sends each request that this function gets to the other one too, and prints where the answers differ. What Crossplane does not act on is ignored, and secrets are masked. It exits with 1 on a difference, or if it cannot tell.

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
	in, xr, err := c.XR.load(con)
	if err != nil {
		return err
	}
	other, err := c.other()
	if err != nil {
		return err
	}
	in.Nested = true
	report, err := compare.Run(ctx, in, xr, other)
	con.reportAll(report.Skipped)
	if _, err := fmt.Fprint(con.stdout, report.Format(terminal.For(con.stdout), c.Against)); err != nil {
		return err
	}
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(con.stdout, report.Summary()); err != nil {
		return err
	}
	con.reportAll(report.Notes)
	if len(report.Differences) > 0 || report.Unknown != "" {
		return errFailed
	}
	return nil
}

func (c *compareCmd) other() (cluster.Remote, error) {
	other := cluster.Remote{Address: c.Against}
	if c.TLSCertsDir != "" {
		loaded, err := server.LoadTLS(c.TLSCertsDir)
		if err != nil {
			return other, err
		}
		config := &tls.Config{MinVersion: loaded.MinVersion, Certificates: loaded.Certificates, RootCAs: loaded.ClientCAs, ServerName: c.TLSServerName}
		other.Options = []grpc.DialOption{grpc.WithTransportCredentials(credentials.NewTLS(config))}
	}
	return other, nil
}
