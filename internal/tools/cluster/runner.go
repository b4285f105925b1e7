package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster/companions"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
)

// A FunctionRunner runs a function. The request has no input and no metadata: the runner adds what it needs of those.
type FunctionRunner interface {
	RunFunction(ctx context.Context, step *Step, req *fnv1.RunFunctionRequest) (Call, error)
}

// A Call is one request to a function, and its response.
type Call struct {
	Request  *fnv1.RunFunctionRequest
	Response *fnv1.RunFunctionResponse
	// Trace is nil unless this function answered, in process.
	Trace *compose.Trace
}

// Functions says where functions run.
type Functions struct {
	// Addresses are by Function name. They win over running in process.
	Addresses map[string]string
	// DialOptions are for the Addresses.
	DialOptions []grpc.DialOption
	// Connections may be nil.
	Connections *Connections
	// Targets are addresses too, but only for steps that are not this function's.
	Targets map[string]string
	// Packages are by Function name. They tell which function a step with no input calls.
	Packages map[string]string
	// Timeout bounds a reconcile, unless it is zero.
	Timeout time.Duration
}

// WithTimeout returns a context that ends after the Timeout, if there is one.
func (f Functions) WithTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if f.Timeout <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, f.Timeout)
}

// runner returns nil for a step that is not run.
func (f Functions) runner(s *Step) FunctionRunner {
	runner, _ := f.choose(s)
	return runner
}

// NotRunReason says why a step is not run although its function has an emulation. For any other step it returns "".
func (f Functions) NotRunReason(s *Step) string {
	_, reason := f.choose(s)
	return reason
}

// IsEmulated reports whether a step is run by an emulation.
func (f Functions) IsEmulated(s *Step) bool {
	_, ok := f.runner(s).(Emulation)
	return ok
}

func (f Functions) choose(s *Step) (runner FunctionRunner, notRunReason string) {
	switch {
	case f.Addresses[s.Function] != "":
		return Remote{Address: f.Addresses[s.Function], Options: f.DialOptions, Connections: f.Connections}, ""
	case s.Ours():
		return InProcess{}, ""
	case f.Targets[s.Function] != "":
		return Remote{Address: f.Targets[s.Function]}, ""
	}
	switch emulation, err := s.emulation(f.Packages[s.Function]); {
	case err != nil:
		return nil, err.Error()
	case emulation != nil:
		return Emulation{emulation}, ""
	}
	return nil, ""
}

// capabilities are those of Crossplane v2.4.
var capabilities = []fnv1.Capability{
	fnv1.Capability_CAPABILITY_CAPABILITIES,
	fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES,
	fnv1.Capability_CAPABILITY_CREDENTIALS,
	fnv1.Capability_CAPABILITY_CONDITIONS,
	fnv1.Capability_CAPABILITY_REQUIRED_SCHEMAS,
}

// shallowCopy is cheap where proto.Clone would copy all observed and desired resources.
func shallowCopy(req *fnv1.RunFunctionRequest) *fnv1.RunFunctionRequest {
	out := &fnv1.RunFunctionRequest{}
	for field, v := range req.ProtoReflect().Range {
		out.ProtoReflect().Set(field, v)
	}
	return out
}

// InProcess runs this function's engine, and records a trace.
type InProcess struct{}

// RunFunction runs the step's program.
func (InProcess) RunFunction(ctx context.Context, step *Step, req *fnv1.RunFunctionRequest) (call Call, err error) {
	call = Call{Request: req, Trace: &compose.Trace{}}
	req = shallowCopy(req)
	req.Meta = &fnv1.RequestMeta{Capabilities: capabilities}
	request, err := marshalRequest(req)
	if err != nil {
		return call, fmt.Errorf("cannot encode the request: %w", err)
	}
	call.Response, err = compose.RunForMessage(ctx, request, compose.Options{
		Trace:    call.Trace,
		Programs: func(string, *limit.Budget) (*program.Program, error) { return step.compile() },
	})
	return call, err
}

// Emulation runs an imitation of another function, in process.
type Emulation struct{ *companions.Function }

// RunFunction runs the emulation, which has the step's input already.
func (s Emulation) RunFunction(ctx context.Context, _ *Step, req *fnv1.RunFunctionRequest) (Call, error) {
	return Call{Request: req, Response: s.Run(ctx, req)}, ctx.Err()
}

// Remote calls a function over gRPC, without TLS unless an option gives credentials.
type Remote struct {
	Address string
	Options []grpc.DialOption
	// Connections keeps the connection for later calls. If it is nil, each call has its own.
	Connections *Connections
}

// Connections has one connection for each address, with the options of its first call. gRPC closes those that are idle.
type Connections = once.Map[string, *grpc.ClientConn]

// RunFunction falls back to the v1beta1 service and takes a response of at most 4 MiB, as Crossplane does. Unlike
// Crossplane it does not wait for a function that is not listening.
func (r Remote) RunFunction(ctx context.Context, step *Step, req *fnv1.RunFunctionRequest) (Call, error) {
	if scheme, rest, _ := strings.Cut(r.Address, "://"); slices.Contains([]string{"http", "https", "grpc", "tcp"}, scheme) && rest != "" {
		return Call{}, fmt.Errorf("cannot connect to %s: an address is HOST:PORT, with no %s://", r.Address, scheme)
	}
	input, err := step.input()
	if err != nil {
		return Call{}, err
	}
	call := Call{Request: req, Response: &fnv1.RunFunctionResponse{}}
	req = shallowCopy(req)
	req.Input = input
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(req)
	if err != nil {
		return Call{}, fmt.Errorf("cannot encode request: %w", err)
	}
	req.Meta = &fnv1.RequestMeta{Tag: fmt.Sprintf("%x", sha256.Sum256(encoded)), Capabilities: capabilities}

	conn, err := cmp.Or(r.Connections, &Connections{}).Get(r.Address, func() (*grpc.ClientConn, error) {
		return grpc.NewClient(r.Address, append([]grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials())}, r.Options...)...)
	})
	if err != nil {
		return Call{}, fmt.Errorf("cannot connect to %s: %w", r.Address, err)
	}
	if r.Connections == nil {
		defer conn.Close()
	}
	err = conn.Invoke(ctx, fnv1.FunctionRunnerService_RunFunction_FullMethodName, req, call.Response)
	if status.Code(err) == codes.Unimplemented { // The messages are the same on the wire.
		err = conn.Invoke(ctx, fnv1beta1.FunctionRunnerService_RunFunction_FullMethodName, req, call.Response)
	}
	if s := status.Convert(err); err != nil {
		return Call{}, fmt.Errorf("cannot call the function at %s: %s: %s", r.Address, s.Code(), s.Message())
	}
	return call, nil
}
