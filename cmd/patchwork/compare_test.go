package main

import (
	"bytes"
	"context"
	"net"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/server"
	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

type ownFunction struct {
	fnv1.UnimplementedFunctionRunnerServiceServer
}

func (ownFunction) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	return compose.RunMessage(ctx, req, compose.Options{})
}

// listen serves a function on a free loopback port until the test ends, and returns its address.
func listen(t *testing.T, fn fnv1.FunctionRunnerServiceServer, opts ...grpc.ServerOption) string {
	t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := grpc.NewServer(opts...)
	fnv1.RegisterFunctionRunnerServiceServer(s, fn)
	go s.Serve(listener) //nolint:errcheck // A call to it fails the test.
	t.Cleanup(s.Stop)
	return listener.Addr().String()
}

func TestCompareOverMutualTLS(t *testing.T) {
	ca := servertest.NewCA(t)
	config, err := server.LoadTLS(ca.WriteDir(t, t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	address := listen(t, ownFunction{}, grpc.Creds(credentials.NewTLS(config)))

	trusted := "--tls-certs-dir=" + ca.WriteDir(t, t.TempDir())
	cases := map[string]struct {
		reason string
		flags  []string
		code   int
		want   string
	}{
		"Trusted":   {reason: "Both sides have the CA's certificates.", flags: []string{trusted}, want: "No differences"},
		"Plain":     {reason: "The function takes only TLS.", code: exitFailed, want: "cannot call the function"},
		"OtherCA":   {reason: "The function is verified.", flags: []string{"--tls-certs-dir=" + servertest.NewCA(t).WriteDir(t, t.TempDir())}, code: exitFailed, want: "unknown authority"},
		"OtherName": {reason: "And so is its name.", flags: []string{trusted, "--tls-server-name=other"}, code: exitFailed, want: "other"},
		"NoFiles":   {reason: "The folder is named.", flags: []string{"--tls-certs-dir=" + t.TempDir()}, code: exitFailed, want: "cannot load tls.crt"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var out bytes.Buffer
			args := []string{"compare", "../../example/xr.yaml", "../../example/composition.yaml", "--against", address}
			if code := run(append(args, tc.flags...), nil, &out, &out); code != tc.code || !strings.Contains(out.String(), tc.want) {
				t.Errorf("%s\nwant exit code %d and %q, got %d:\n%s", tc.reason, tc.code, tc.want, code, &out)
			}
		})
	}
}
