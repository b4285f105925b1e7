// Command function-patchwork is a Crossplane composition function that composes
// resources from bases, patches and expressions.
package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // CEL's timestamps take time zones, and the image has no files.

	"github.com/alecthomas/kong"
	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-patchwork/function-patchwork/internal/server"
	"github.com/function-patchwork/function-patchwork/internal/version"
)

// cli is the command line, which takes all of function-patch-and-transform's flags.
type cli struct {
	Debug bool `short:"d" help:"Also emit debug logs. They contain no field values."`

	Network        string `default:"tcp" help:"Network on which to listen for gRPC connections."`
	Address        string `default:":9443" help:"Address at which to listen for gRPC connections."`
	TLSCertsDir    string `env:"TLS_SERVER_CERTS_DIR" placeholder:"DIR" help:"Directory with the server's tls.crt and tls.key, and the ca.crt that signs clients' certificates."`
	Insecure       bool   `help:"Serve without mTLS, and ignore --tls-certs-dir."`
	MetricsAddress string `default:":8080" env:"METRICS_ADDRESS" help:"Address at which to serve Prometheus metrics. Empty for none."`

	MaxRecvMessageSize megabytes `default:"32" help:"Size of the largest request, in MB."`
	MaxResponseSize    megabytes `default:"4" help:"Size of the largest response, in MB. Crossplane accepts 4."`

	Version kong.VersionFlag `help:"Print the version and exit."`
}

// megabytes is the size of a message, in units of 1,048,576 bytes.
type megabytes int

// Validate is called by kong.
func (m megabytes) Validate() error {
	if m < 1 || m > 2047 {
		return errors.New("must be from 1 to 2047 because a protobuf message is under 2 GiB")
	}
	return nil
}

func (m megabytes) bytes() int { return int(m) << 20 }

// Run serves the function until the process is told to stop.
func (c *cli) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.

	log, err := logging.NewLogger(c.Debug)
	if err != nil {
		return err
	}
	server.TuneMemory(log)

	fn := NewFunction(log, c.MaxResponseSize.bytes())
	srv, err := server.New(server.OnOneProcessor(fn.RunFunction), server.Options{
		Log:             log,
		CertsDir:        c.TLSCertsDir,
		Insecure:        c.Insecure,
		MaxRequestBytes: c.MaxRecvMessageSize.bytes(),
		CacheStats:      fn.CacheStats,
	})
	if err != nil {
		return err
	}

	l, err := new(net.ListenConfig).Listen(ctx, c.Network, c.Address)
	if err != nil {
		return fmt.Errorf("cannot listen for gRPC connections: %w", err)
	}
	log.Info("Serving gRPC", "address", l.Addr().String(), "mtls", !c.Insecure, "version", version.String())
	if c.MetricsAddress != "" {
		go srv.ServeMetrics(ctx, c.MetricsAddress)
	}
	return srv.Serve(ctx, l)
}

func newParser(c *cli) *kong.Kong {
	return kong.Must(c,
		kong.Name("function-patchwork"),
		kong.Description("A Crossplane composition function that composes resources from bases, patches and expressions."),
		kong.Vars{"version": version.String()},
	)
}

func main() {
	var c cli
	parser := newParser(&c)
	_, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	parser.FatalIfErrorf(c.Run())
}
