package server

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
)

const methodName = "RunFunction"

// A runner serves the RunFunction method of one version of the service.
type runner struct {
	handler   Handler
	v1beta1   bool
	log       logging.Logger
	buffers   *bufferPool
	admission *admission
	timeout   time.Duration
	series    *series
}

func (r *runner) serve(_ any, stream grpc.ServerStream) error {
	began := time.Now()
	r.series.started.Inc()

	response, err := r.answer(stream.Context())
	if err == nil {
		if err = r.send(stream, response); err == nil {
			r.series.sent.Inc()
		}
	}

	code := status.Code(err)
	r.series.finish(code, time.Since(began))
	if err != nil {
		// The error's text is for the caller alone, because it may quote the request.
		r.log.Debug("A request failed", "code", code.String())
	}
	return err
}

// answer admits and reads the request of ctx's stream. It returns the response,
// for which it has taken room in the responses' quota.
func (r *runner) answer(ctx context.Context) (*[]byte, error) {
	request, err := announced(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.admission.reserve(ctx, request.size); err != nil {
		return nil, err
	}
	defer r.admission.requests.release(request.size)

	in := r.buffers.Get(int(request.size))
	defer r.buffers.Put(in)
	if isLarge(request.size) {
		err = request.readWithin(*in, r.timeout)
	} else {
		err = request.read(*in) // It holds no quota, so nobody waits for it.
	}
	if err != nil {
		return nil, err
	}
	r.series.received.Inc()

	// Few responses are larger than their request. Small ones take no quota, so
	// they must not hold a large buffer.
	out := r.buffers.Get(min(len(*in), streamWindow))
	call := Call{Request: *in, V1Beta1: r.v1beta1}
	reply, err := r.call(ctx, call, (*out)[:0])
	if err != nil {
		return nil, err
	}

	// A response's size is not known until it is made. One that finds no room is
	// dropped, and made again once there is: equal requests get equal responses.
	if size := int64(len(reply.Response)); !r.admission.responses.tryAcquire(size) {
		if err := r.admission.responses.acquire(ctx, size); err != nil {
			return nil, err
		}
		if reply, err = r.call(ctx, call, (*out)[:0]); err != nil {
			r.admission.responses.release(size)
			return nil, err
		}
	}
	r.series.count(reply)
	*out = reply.Response
	return out, nil
}

// send hands a response to gRPC, which queues it for as long as the client does
// not read. A large one keeps its room in the quota until gRPC lets go of it.
func (r *runner) send(stream grpc.ServerStream, response *[]byte) error {
	size := int64(len(*response))
	if !isLarge(size) {
		return stream.SendMsg(mem.NewBuffer(response, r.buffers))
	}
	defer r.admission.responses.release(size)

	ctx, released := stream.Context(), make(chan struct{})
	if err := stream.SendMsg(mem.NewBuffer(response, releaseSignal{released: released})); err != nil {
		return err
	}
	select {
	case <-released:
		return nil
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	case <-time.After(r.timeout):
		// A status would queue behind the response. Only closing makes gRPC drop it.
		socket := connectionOf(ctx).socket
		r.log.Info("Closing a connection whose client does not read its responses", "client", socket.RemoteAddr().String())
		_ = socket.Close()
		return status.Error(codes.DeadlineExceeded, "the response was not read in time")
	}
}

// call calls the Handler, and turns a panic into an error.
func (r *runner) call(ctx context.Context, call Call, buf []byte) (reply Reply, err error) {
	defer func() {
		if p := recover(); p != nil {
			// The panic's value may quote the request, so only its type is logged.
			r.log.Info("A request made the function panic, which is a bug", "type", fmt.Sprintf("%T", p), "stack", callers())
			err = status.Error(codes.Internal, "the function panicked, which is a bug: see its log for the location")
		}
	}()
	return r.admission.run(ctx, r.handler, call, buf)
}

// callers lists the stack. Unlike debug.Stack, it leaves out arguments.
func callers() []string {
	pcs := make([]uintptr, 64)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)])
	var stack []string
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		stack = append(stack, fmt.Sprintf("%s %s:%d", f.Function, f.File, f.Line))
	}
	return stack
}
