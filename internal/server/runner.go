package server

import (
	"bytes"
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

	response, reserved, err := r.answer(stream.Context())
	if err == nil {
		if err = r.send(stream, response); err == nil {
			r.series.sent.Inc()
		}
	}
	r.admission.responses.release(reserved)

	code := status.Code(err)
	r.series.finish(code, time.Since(began))
	if err != nil {
		// The error's text is for the caller alone, as it may quote the request.
		r.log.Debug("A request failed", "code", code.String())
	}
	return err
}

// answer admits and reads the request of ctx's stream, and returns the response.
// Even if it fails, the caller must release what it reserved of the responses' quota.
func (r *runner) answer(ctx context.Context) (response *[]byte, reserved int64, err error) {
	request, err := announced(ctx)
	if err != nil {
		return nil, 0, err
	}
	if err := r.admission.reserve(ctx, request.size); err != nil {
		return nil, 0, err
	}
	defer r.admission.requests.release(request.size)

	in := r.buffers.Get(int(request.size))
	defer r.buffers.Put(in)
	if isLarge(request.size) {
		err = request.readWithin(*in, r.timeout)
	} else {
		err = request.read(*in) // Nobody waits for it.
	}
	if err != nil {
		return nil, 0, err
	}
	r.series.received.Inc()

	// Nothing tells a response's size beforehand. One that finds no room is
	// dropped, and made again once there is: equal requests get equal responses.
	response, reply, err := r.respond(ctx, *in)
	size := int64(len(reply.Response))
	if !r.admission.responses.tryAcquire(size) {
		r.buffers.Put(response)
		if err := r.admission.responses.acquire(ctx, connectionOf(ctx).responses, size); err != nil {
			return nil, 0, err
		}
		response, reply, err = r.respond(ctx, *in)
	}
	r.series.count(reply)
	return response, size, err
}

// respond returns the Handler's reply, and the buffer that holds its response.
func (r *runner) respond(ctx context.Context, request []byte) (*[]byte, Reply, error) {
	// Few responses are larger than their request.
	out := r.buffers.Get(min(len(request), maxPooledSize))
	reply, err := r.call(ctx, Call{Request: request, V1Beta1: r.v1beta1}, (*out)[:0])
	if err != nil {
		return nil, Reply{}, err
	}
	*out = reply.Response
	if cap(*out) > max(streamWindow, 2*len(*out)) {
		// It counts by its length, so it must not hold much more while it waits.
		reply.Response = bytes.Clone(*out)
		r.buffers.Put(out)
		out = new(reply.Response)
	}
	return out, reply, nil
}

// send hands a response to gRPC, which returns its buffer to the pool once it
// is written. For a large one it waits until then, or until the call ends.
func (r *runner) send(stream grpc.ServerStream, response *[]byte) error {
	if !isLarge(int64(len(*response))) {
		return stream.SendMsg(mem.NewBuffer(response, r.buffers))
	}
	ctx, written := stream.Context(), make(chan struct{})
	if err := stream.SendMsg(mem.NewBuffer(response, watchedPool{r.buffers, written})); err != nil {
		return err
	}
	select {
	case <-written:
		return nil
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	case <-time.After(r.timeout):
		// A status would queue behind the response. Only this makes gRPC drop it.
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
