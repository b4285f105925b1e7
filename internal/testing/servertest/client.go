package servertest

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/mem"
)

// Dial returns a connection that ends with the test. With no config it is insecure.
func Dial(t testing.TB, address string, config *tls.Config) *grpc.ClientConn {
	creds := insecure.NewCredentials()
	if config != nil {
		creds = credentials.NewTLS(config)
	}
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(creds),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// Run sends the bytes to the v1 service, and returns those of the response.
func Run(ctx context.Context, conn *grpc.ClientConn, request []byte) ([]byte, error) {
	var response []byte
	err := conn.Invoke(ctx, fnv1.FunctionRunnerService_RunFunction_FullMethodName, request, &response, Verbatim())
	return response, err
}

// Verbatim makes a call send a []byte, and receive into a *[]byte.
func Verbatim() grpc.CallOption { return grpc.ForceCodecV2(verbatim{}) }

type verbatim struct{}

func (verbatim) Name() string { return "proto" }

func (verbatim) Marshal(v any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(v.([]byte))}, nil
}

func (verbatim) Unmarshal(data mem.BufferSlice, v any) error {
	*v.(*[]byte) = data.Materialize()
	return nil
}

// Scrape returns the metrics at the address, by name and labels as they are printed.
func Scrape(ctx context.Context, address string) (map[string]float64, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/metrics", nil)
	if err != nil {
		return nil, err
	}
	rsp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer rsp.Body.Close()
	text, err := io.ReadAll(rsp.Body)
	if err != nil {
		return nil, err
	}
	metrics := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		space := strings.LastIndexByte(line, ' ')
		if metrics[line[:max(space, 0)]], err = strconv.ParseFloat(strings.TrimSpace(line[space+1:]), 64); err != nil {
			return nil, fmt.Errorf("cannot read the metric %q: %w", line, err)
		}
	}
	return metrics, nil
}
