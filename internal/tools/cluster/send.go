package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

// Send calls the function at an address, without TLS unless an option gives
// credentials. Like Crossplane it falls back to the v1beta1 service, whose
// messages are the same on the wire, and takes a response of at most 4 MiB.
// Unlike Crossplane it does not wait for a function that is not listening.
func Send(ctx context.Context, address string, req *fnv1.RunFunctionRequest, opts ...grpc.DialOption) (*fnv1.RunFunctionResponse, error) {
	if scheme, rest, _ := strings.Cut(address, "://"); slices.Contains([]string{"http", "https", "grpc", "tcp"}, scheme) && rest != "" {
		return nil, fmt.Errorf("cannot connect to %s: an address is HOST:PORT, with no %s://", address, scheme)
	}
	conn, err := grpc.NewClient(address, append([]grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials())}, opts...)...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", address, err)
	}
	defer conn.Close()

	rsp := &fnv1.RunFunctionResponse{}
	err = conn.Invoke(ctx, fnv1.FunctionRunnerService_RunFunction_FullMethodName, req, rsp)
	if status.Code(err) == codes.Unimplemented {
		err = conn.Invoke(ctx, fnv1beta1.FunctionRunnerService_RunFunction_FullMethodName, req, rsp)
	}
	if s := status.Convert(err); err != nil {
		return nil, fmt.Errorf("cannot call the function at %s: %s: %s", address, s.Code(), s.Message())
	}
	return rsp, nil
}
