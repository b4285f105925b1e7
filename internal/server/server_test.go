package server

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"github.com/go-logr/logr/funcr"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"

	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

// A fixture is a Server on loopback.
type fixture struct {
	*Server
	address string
	conn    *grpc.ClientConn // Insecure.
	stop    context.CancelFunc
	stopped chan struct{}

	mu     sync.Mutex
	logged []string
}

// start serves h until the test ends, with mTLS if o has a CertsDir.
func start(t testing.TB, h Handler, o Options) *fixture {
	f := &fixture{stopped: make(chan struct{})}
	o.Log = logging.NewLogrLogger(funcr.New(func(_, line string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.logged = append(f.logged, line)
	}, funcr.Options{Verbosity: 10}))
	o.Insecure = o.CertsDir == ""
	if o.MaxRequestBytes == 0 {
		o.MaxRequestBytes = 32 << 20
	}

	var err error
	if f.Server, err = New(h, o); err != nil {
		t.Fatal(err)
	}
	l := listen(t)
	f.address = l.Addr().String()
	f.conn = servertest.Dial(t, f.address, nil)
	var ctx context.Context
	ctx, f.stop = context.WithCancel(t.Context())
	go func() {
		defer close(f.stopped)
		if err := f.Serve(ctx, l); err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() { <-f.stopped })
	return f
}

func (f *fixture) logs() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Join(f.logged, "\n")
}

func listen(t testing.TB) net.Listener {
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func echo(_ context.Context, c Call, buf []byte) (Reply, error) {
	return Reply{Response: append(buf, c.Request...)}, nil
}

// Buffers are pooled and never cleared, so a mistake shows as another caller's bytes.
func TestCallersGetTheirOwnBytes(t *testing.T) {
	f := start(t, echo, Options{})
	var wg sync.WaitGroup
	for caller := range byte(8) {
		wg.Go(func() {
			for i, size := range []int{0, 1, 1024, 1025, 16<<10 - 5, 16 << 10, 100_000, streamWindow, streamWindow + 1, maxPooledSize + 1, 7, 5000} {
				want := bytes.Repeat([]byte{caller, byte(i), 0xff}, size)[:size]
				got, err := servertest.Run(t.Context(), f.conn, want)
				if err != nil || !bytes.Equal(want, got) {
					t.Errorf("caller %d sent %d bytes and got %d other ones, with error %v", caller, size, len(got), err)
				}
			}
		})
	}
	wg.Wait()
}

func TestGeneratedClients(t *testing.T) {
	// Requests and responses both have their tag at field 1 of field 1.
	beta := make(chan bool, 2)
	f := start(t, func(ctx context.Context, c Call, buf []byte) (Reply, error) {
		beta <- c.V1Beta1
		return echo(ctx, c, buf)
	}, Options{})

	a, err := fnv1.NewFunctionRunnerServiceClient(f.conn).RunFunction(t.Context(), &fnv1.RunFunctionRequest{Meta: &fnv1.RequestMeta{Tag: "a"}})
	if err != nil {
		t.Fatal(err)
	}
	b, err := fnv1beta1.NewFunctionRunnerServiceClient(f.conn).RunFunction(t.Context(), &fnv1beta1.RunFunctionRequest{Meta: &fnv1beta1.RequestMeta{Tag: "b"}})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"a", "b"}, []string{a.GetMeta().GetTag(), b.GetMeta().GetTag()}); diff != "" {
		t.Errorf("tags: -want, +got:\n%s", diff)
	}
	if diff := cmp.Diff([]bool{false, true}, []bool{<-beta, <-beta}); diff != "" {
		t.Errorf("V1Beta1: -want, +got:\n%s", diff)
	}
}

func TestBadCalls(t *testing.T) {
	cases := map[string]struct {
		reason   string
		messages [][]byte
		want     codes.Code
		says     string
	}{
		"AtTheLimit": {
			reason:   "The limit is inclusive, so the Handler's own error comes back.",
			messages: [][]byte{make([]byte, 1000)},
			want:     codes.InvalidArgument, says: "from the handler",
		},
		"OverTheLimit": {
			reason:   "A refusal names the flag that lifts it.",
			messages: [][]byte{make([]byte, 1001)},
			want:     codes.ResourceExhausted, says: "limit of 1000 (--max-recv-message-size)",
		},
		"NoRequest": {
			reason: "A call with no message is not an empty request.",
			want:   codes.Internal, says: "cannot read",
		},
		"TwoRequests": {
			reason:   "The method is unary.",
			messages: [][]byte{{1}, {2}},
			want:     codes.Internal, says: "more than one",
		},
	}
	f := start(t, func(context.Context, Call, []byte) (Reply, error) {
		return Reply{}, status.Error(codes.InvalidArgument, "from the handler")
	}, Options{MaxRequestBytes: 1000})
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			stream, err := f.conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true},
				fnv1.FunctionRunnerService_RunFunction_FullMethodName, servertest.Verbatim())
			if err != nil {
				t.Fatal(err)
			}
			for _, m := range tc.messages {
				_ = stream.SendMsg(m) // RecvMsg gives the error.
			}
			_ = stream.CloseSend()
			got := status.Convert(stream.RecvMsg(new([]byte)))
			if got.Code() != tc.want || !strings.Contains(got.Message(), tc.says) {
				t.Errorf("%s\nwant %s with %q, got %s", tc.reason, tc.want, tc.says, got)
			}
		})
	}
}

func TestFailuresStayInTheirRequestAndOutOfTheLog(t *testing.T) {
	const secret = "hunter2"
	cases := map[string]struct {
		reason string
		fail   func(request string) error
		want   codes.Code
		logs   string
	}{
		"Panic": {
			reason: "A panic's place is logged, and its value is not.",
			fail:   func(request string) error { panic(fmt.Errorf("cannot use %s", request)) },
			want:   codes.Internal, logs: "server_test.go:",
		},
		"Error": {
			reason: "An error's code is logged, and its text is not.",
			fail:   func(request string) error { return status.Error(codes.InvalidArgument, request) },
			want:   codes.InvalidArgument, logs: "InvalidArgument",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			f := start(t, func(ctx context.Context, c Call, buf []byte) (Reply, error) {
				if len(c.Request) == 0 {
					return echo(ctx, c, buf)
				}
				return Reply{}, tc.fail(string(c.Request))
			}, Options{})
			// More than may run at once, so that a slot that is not given back shows.
			for range maxRunning + 1 {
				if _, err := servertest.Run(t.Context(), f.conn, []byte(secret)); status.Code(err) != tc.want {
					t.Fatalf("want %s, got %v", tc.want, err)
				}
			}
			if _, err := servertest.Run(t.Context(), f.conn, nil); err != nil {
				t.Errorf("the next request failed: %v", err)
			}
			if logs := f.logs(); strings.Contains(logs, secret) || !strings.Contains(logs, tc.logs) {
				t.Errorf("%s\n%s", tc.reason, logs)
			}
		})
	}
}

func TestHealth(t *testing.T) {
	client := healthv1.NewHealthClient(start(t, echo, Options{}).conn)
	for _, service := range []string{"", "apiextensions.fn.proto.v1.FunctionRunnerService", "apiextensions.fn.proto.v1beta1.FunctionRunnerService"} {
		got, err := client.Check(t.Context(), &healthv1.HealthCheckRequest{Service: service})
		if got.GetStatus() != healthv1.HealthCheckResponse_SERVING {
			t.Errorf("service %q is %s, with error %v", service, got.GetStatus(), err)
		}
	}
}

func TestReflection(t *testing.T) {
	stream, err := reflectionv1.NewServerReflectionClient(start(t, echo, Options{}).conn).ServerReflectionInfo(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	ask := func(req *reflectionv1.ServerReflectionRequest) *reflectionv1.ServerReflectionResponse {
		if err := stream.Send(req); err != nil {
			t.Fatal(err)
		}
		rsp, err := stream.Recv()
		if err != nil {
			t.Fatal(err)
		}
		return rsp
	}
	services := ask(&reflectionv1.ServerReflectionRequest{
		MessageRequest: &reflectionv1.ServerReflectionRequest_ListServices{},
	}).GetListServicesResponse().GetService()

	for _, name := range []string{fnv1.FunctionRunnerService_ServiceDesc.ServiceName, fnv1beta1.FunctionRunnerService_ServiceDesc.ServiceName} {
		if !slices.ContainsFunc(services, func(s *reflectionv1.ServiceResponse) bool { return s.GetName() == name }) {
			t.Errorf("%s is not among %v", name, services)
		}
		rsp := ask(&reflectionv1.ServerReflectionRequest{
			MessageRequest: &reflectionv1.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: name + ".RunFunction"},
		})
		if len(rsp.GetFileDescriptorResponse().GetFileDescriptorProto()) == 0 {
			t.Errorf("%s is not described: %v", name, rsp)
		}
	}
}

func TestStopFinishesRequestsInFlight(t *testing.T) {
	running, proceed := make(chan struct{}), make(chan struct{})
	f := start(t, func(ctx context.Context, c Call, buf []byte) (Reply, error) {
		close(running)
		<-proceed
		if err := ctx.Err(); err != nil {
			return Reply{}, err
		}
		return echo(ctx, c, buf)
	}, Options{})

	// A watch that its caller never ends must not hold the server up.
	watch, err := healthv1.NewHealthClient(f.conn).Watch(t.Context(), &healthv1.HealthCheckRequest{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := watch.Recv(); err != nil {
		t.Fatal(err)
	}
	var inFlight sync.WaitGroup
	inFlight.Go(func() {
		if got, err := servertest.Run(t.Context(), f.conn, []byte("in flight")); string(got) != "in flight" {
			t.Errorf("the request in flight got %q, with error %v", got, err)
		}
	})
	<-running

	f.stop()
	for err == nil {
		_, err = watch.Recv()
	}
	eventually(t, "new connections are refused", func() bool {
		_, err := healthv1.NewHealthClient(servertest.Dial(t, f.address, nil)).Check(t.Context(), &healthv1.HealthCheckRequest{})
		return status.Code(err) == codes.Unavailable
	})
	select {
	case <-f.stopped:
		t.Error("Serve returned with a request in flight")
	default:
	}
	close(proceed)
	inFlight.Wait()
	<-f.stopped
}

// BenchmarkRoundTrip includes the client's share, which is the larger one.
func BenchmarkRoundTrip(b *testing.B) {
	for _, size := range []int{4 << 10, 64 << 10, 2 << 20} {
		b.Run(fmt.Sprintf("%dKiB", size>>10), func(b *testing.B) {
			f, request := start(b, echo, Options{}), make([]byte, size)
			b.SetBytes(int64(size))
			b.SetParallelism(4)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if _, err := servertest.Run(b.Context(), f.conn, request); err != nil {
						b.Error(err)
					}
				}
			})
		})
	}
}
