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
	series    *series
}

func (r *runner) serve(_ any, stream grpc.ServerStream) error {
	began := time.Now()
	r.series.started.Inc()

	response, err := r.answer(stream.Context())
	if err == nil {
		// gRPC returns the buffer to the pool once it is written.
		if err = stream.SendMsg(mem.NewBuffer(response, r.buffers)); err == nil {
			r.series.sent.Inc()
		}
	}

	code := status.Code(err)
	r.series.finish(code, time.Since(began))
	if err != nil {
		// The error's text is for the caller alone, as it may quote the request.
		r.log.Debug("A request failed", "code", code.String())
	}
	return err
}

// answer admits and reads the request of ctx's stream, and returns the response.
func (r *runner) answer(ctx context.Context) (*[]byte, error) {
	request, err := announced(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.admission.reserve(ctx, request.size); err != nil {
		return nil, err
	}
	defer r.admission.release(request.size)

	in := r.buffers.Get(int(request.size))
	defer r.buffers.Put(in)
	if err := request.read(*in); err != nil {
		return nil, err
	}
	r.series.received.Inc()

	// Few responses are larger than their request.
	out := r.buffers.Get(min(len(*in), maxPooledSize))
	reply, err := r.call(ctx, Call{Request: *in, V1Beta1: r.v1beta1}, (*out)[:0])
	if err != nil {
		return nil, err
	}
	r.series.count(reply)
	*out = reply.Response
	return out, nil
}

// call calls the Handler, and turns a panic into an error.
func (r *runner) call(ctx context.Context, call Call, buf []byte) (reply Reply, err error) {
	defer func() {
		if p := recover(); p != nil {
			// The panic's value may quote the request, so only its type is logged.
			r.log.Info("A request made the function panic, which is a bug", "type", fmt.Sprintf("%T", p), "stack", callers())
			err = status.Error(codes.Internal, "the function panicked, which is a bug: its log says where")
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
