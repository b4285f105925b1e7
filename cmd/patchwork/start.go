package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/function-patchwork/function-patchwork/internal/server"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/repository"
)

// startFlags name a starting state. The fields are those of fleet.Source.
type startFlags struct {
	State     []string `xor:"start" sep:"none" placeholder:"PATH" predictor:"file" help:"Start from what \"kubectl get -o json --show-managed-fields\" or -o yaml wrote. Repeatable."`
	Live      bool     `xor:"start" help:"Start from the cluster of your kubeconfig. It is only read."`
	Context   string   `placeholder:"NAME" help:"The kubeconfig context for --live."`
	Namespace string   `short:"n" placeholder:"NAME" help:"Use only the XRs and claims in this namespace. Files with no namespace get this one."`
	From      []string `xor:"start" sep:"none" placeholder:"PATH" predictor:"file" help:"Start from a simulated cluster with these older files applied and every resource ready. Repeatable."`
}

func (s startFlags) isSet() bool { return fleet.Source(s).IsSet() }

// check rejects flags that would have no effect.
func (s startFlags) check() error {
	switch {
	case s.Context != "" && !s.Live:
		return errors.New("--context needs --live")
	case s.Namespace != "" && !s.isSet():
		return errors.New("--namespace needs --state, --live or --from")
	}
	return nil
}

// load applies the paths to the starting state. With all, it takes in every XR, and not only those that they affect.
func (s startFlags) load(ctx context.Context, con *console, paths, crds []string, functions cluster.Functions, all bool) (*fleet.Fleet, error) {
	docs, err := con.files.Read(paths...)
	if err != nil {
		return nil, err
	}
	definitions, err := repository.ReadDefinitions(con.files, "--crds", crds...)
	if err != nil {
		return nil, err
	}
	return fleet.Load(ctx, con.files, con.stdin, fleet.Options{Source: fleet.Source(s), Documents: docs, Definitions: definitions, Functions: functions, All: all})
}

// tlsFlags say how to call the functions whose addresses are on the command line.
type tlsFlags struct {
	TLSCertsDir   string `name:"tls-certs-dir" placeholder:"DIR" predictor:"file" help:"A folder with a client's tls.crt and tls.key, and ca.crt, to call functions with mutual TLS."`
	TLSServerName string `name:"tls-server-name" placeholder:"NAME" help:"The name in their certificate, if that is not the address's host."`
}

// check rejects flags that would have no effect. With a starting state, requests have a cluster's data, so it rejects an
// address on another machine too, unless there is TLS.
func (t tlsFlags) check(start startFlags, addresses ...string) error {
	if t.TLSServerName != "" && t.TLSCertsDir == "" {
		return errors.New("--tls-server-name needs --tls-certs-dir")
	}
	for _, address := range addresses {
		if start.isSet() && t.TLSCertsDir == "" && !isLocal(address) {
			return fmt.Errorf("%s is not on this machine, so it gets a cluster's data only over TLS; pass --tls-certs-dir, or forward a local port", address)
		}
	}
	return nil
}

func isLocal(address string) bool {
	host, _, _ := net.SplitHostPort(strings.TrimPrefix(address, "dns:///")) // What does not parse is not local.
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || ip.IsLoopback() || strings.HasPrefix(address, "unix:")
}

func (t tlsFlags) dialOptions() ([]grpc.DialOption, error) {
	if t.TLSCertsDir == "" {
		return nil, nil
	}
	loaded, err := server.LoadTLS(t.TLSCertsDir)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{MinVersion: loaded.MinVersion, Certificates: loaded.Certificates, RootCAs: loaded.ClientCAs, ServerName: t.TLSServerName}
	return []grpc.DialOption{grpc.WithTransportCredentials(credentials.NewTLS(config))}, nil
}

func addresses(functions map[string]string) []string { return slices.Sorted(maps.Values(functions)) }

// progress returns what shows on a terminal how far a long run is. It clears its line at the end.
func (c *console) progress() fleet.Progress {
	f, ok := c.stderr.Verbatim.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return nil
	}
	const quiet, pause, clearLine = time.Second, 100 * time.Millisecond, "\r\x1b[K"
	next, shown := time.Now().Add(quiet), false
	return func(done, total int) {
		switch {
		case done == total && shown:
			fmt.Fprint(f, clearLine)
		case done < total && time.Now().After(next):
			fmt.Fprintf(f, "%s%d of %d XRs", clearLine, done, total)
			next, shown = time.Now().Add(pause), true
		}
	}
}
