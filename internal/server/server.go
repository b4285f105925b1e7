package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

const (
	// streamWindow is how much of a request a caller may send before the server
	// reads it. Windows are static because gRPC's own sizing pings the caller
	// for most requests, and may grow this to 16 MiB for each waiting stream.
	streamWindow = 512 << 10
	connWindow   = 16 << 20

	// maxStreams bounds what one connection can have the server buffer, to this
	// many stream windows. Callers queue the rest.
	maxStreams = 256

	// ioBufferSize lets one system call move several usual messages.
	ioBufferSize = 128 << 10

	// Crossplane looks for new replicas only when a connection ends. A rotated
	// CA, too, applies only to new connections. Calls in flight get as long
	// again, which is more than Crossplane gives a whole reconcile.
	maxConnectionAge = 5 * time.Minute

	handshakeTimeout = 10 * time.Second

	// defaultTransferTimeout lets the largest request arrive at 3.2 MiB a second.
	defaultTransferTimeout = 10 * time.Second

	// drainTimeout is within the 30 seconds that Kubernetes gives a pod to stop.
	drainTimeout = 25 * time.Second
)

// Options configure a Server.
type Options struct {
	Log logging.Logger

	// CertsDir holds tls.crt and tls.key, and the ca.crt that signs callers'
	// certificates. It is required unless Insecure is set.
	CertsDir string
	Insecure bool

	// MaxRequestBytes is the size of the largest request that is accepted.
	MaxRequestBytes int

	// CacheStats reports on the program cache, for the metrics.
	CacheStats func() program.CacheStats

	// transferTimeout is how long a client may take to send a large request, or
	// to read a large response. Tests replace the default.
	transferTimeout time.Duration
}

// A Server serves a Handler as both versions of the FunctionRunnerService,
// along with gRPC's health and reflection services.
type Server struct {
	log      logging.Logger
	grpc     *grpc.Server
	health   *health.Server
	metrics  *metrics
	stopping chan struct{}
}

// New returns a Server of the Handler.
func New(h Handler, o Options) (*Server, error) {
	creds := insecure.NewCredentials()
	if !o.Insecure {
		if o.CertsDir == "" {
			return nil, errors.New("cannot serve without certificates: set --tls-certs-dir, or --insecure")
		}
		var err error
		if creds, err = mutualTLS(o.CertsDir, o.Log); err != nil {
			return nil, err
		}
	}

	s := &Server{
		log:      o.Log,
		health:   health.NewServer(),
		metrics:  newMetrics(o.CacheStats),
		stopping: make(chan struct{}),
	}
	buffers := &bufferPool{}
	s.grpc = grpc.NewServer(
		grpc.Creds(withConnections{creds}),
		grpc.ForceServerCodecV2(newCodec()),
		experimental.BufferPool(buffers),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connWindow),
		grpc.MaxConcurrentStreams(maxStreams),
		grpc.ReadBufferSize(ioBufferSize),
		grpc.WriteBufferSize(ioBufferSize),
		// A worker keeps the stack that it has grown; a new goroutine must grow its own.
		grpc.NumStreamWorkers(uint32(max(maxRunning, runtime.GOMAXPROCS(0)))),
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: maxConnectionAge, MaxConnectionAgeGrace: maxConnectionAge}),
		grpc.ConnectionTimeout(handshakeTimeout),
		grpc.StreamInterceptor(s.endOnStop),
	)

	admission := newAdmission(o.MaxRequestBytes)
	for _, desc := range []*grpc.ServiceDesc{
		&fnv1.FunctionRunnerService_ServiceDesc,
		&fnv1beta1.FunctionRunnerService_ServiceDesc,
	} {
		r := &runner{
			handler:   h,
			v1beta1:   desc == &fnv1beta1.FunctionRunnerService_ServiceDesc,
			log:       o.Log,
			buffers:   buffers,
			admission: admission,
			timeout:   cmp.Or(o.transferTimeout, defaultTransferTimeout),
			series:    s.metrics.seriesOf(desc.ServiceName),
		}
		s.grpc.RegisterService(&grpc.ServiceDesc{
			ServiceName: desc.ServiceName,
			Metadata:    desc.Metadata,
			// A stream on which neither side streams is a unary call.
			Streams: []grpc.StreamDesc{{StreamName: methodName, Handler: r.serve}},
		}, nil)
		s.health.SetServingStatus(desc.ServiceName, healthv1.HealthCheckResponse_SERVING)
	}
	healthv1.RegisterHealthServer(s.grpc, s.health)
	reflection.Register(s.grpc)
	return s, nil
}

// Serve serves gRPC until ctx is done. It then finishes the requests in flight
// before it returns. It may be called once.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- s.grpc.Serve(l) }()
	select {
	case err := <-failed:
		s.grpc.Stop()
		return fmt.Errorf("cannot serve gRPC: %w", err)
	case <-ctx.Done():
	}

	s.log.Info("Finishing the requests in flight")
	s.health.Shutdown()
	close(s.stopping)
	deadline := time.AfterFunc(drainTimeout, s.grpc.Stop)
	defer deadline.Stop()
	s.grpc.GracefulStop()
	return nil
}

// endOnStop ends health watches and reflection streams, which a caller may hold
// open for ever, when the server stops. gRPC does not call it for RunFunction.
func (s *Server) endOnStop(srv any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	done := make(chan error, 1)
	go func() { done <- handle(srv, stream) }()
	select {
	case err := <-done:
		return err
	case <-s.stopping:
		return status.Error(codes.Unavailable, "the function is stopping")
	}
}
