package server

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

const (
	// maxRunning bounds the Handlers that run at once. They only compute, so
	// more would not finish sooner.
	maxRunning = 16

	// maxHeavy bounds those of them that do heavy work, which leaves the other
	// turns to quick requests. Each needs heavyBytes of the memory limit: what
	// it may hold, and the collector's room.
	maxHeavy   = 4
	heavyBytes = 400 << 20

	// maxLargeBytes bounds the total size of the large requests in memory.
	// Large responses get half as much.
	maxLargeBytes = 96 << 20
)

// An admission keeps memory bounded by making requests wait their turn.
type admission struct {
	maxSize             int64
	requests, responses quota
	running             chan struct{}
	heavy               *semaphore.Weighted
}

func newAdmission(maxRequestBytes int) *admission {
	memory := debug.SetMemoryLimit(-1)
	largeBytes := min(maxLargeBytes, memory/8)
	return &admission{
		maxSize:   int64(maxRequestBytes),
		requests:  newQuota(largeBytes),
		responses: newQuota(largeBytes / 2),
		running:   make(chan struct{}, maxRunning),
		heavy:     semaphore.NewWeighted(max(1, min(maxHeavy, memory/heavyBytes, int64(runtime.GOMAXPROCS(0))))),
	}
}

// reserve waits until there is room to read a request. Flow control stops the
// caller from sending it meanwhile.
func (a *admission) reserve(ctx context.Context, size int64) error {
	if size > a.maxSize {
		return status.Errorf(codes.ResourceExhausted,
			"the request has %d bytes, over the limit of %d (--max-recv-message-size)", size, a.maxSize)
	}
	if a.requests.tryAcquire(size) {
		return nil
	}
	// Each connection has one call in the queue, so that one with many stalled
	// uploads does not cost the others a deadline for each.
	waiting := connectionOf(ctx).waiting
	if err := waiting.Acquire(ctx, 1); err != nil {
		return status.FromContextError(err).Err()
	}
	defer waiting.Release(1)
	return a.requests.acquire(ctx, size)
}

// run calls a Handler when it is its turn. Nothing tells a heavy request from a
// light one beforehand, so one that may not be heavy yet gives up its turn and
// its memory, waits, and starts again.
func (a *admission) run(ctx context.Context, h Handler, call Call, buf []byte) (Reply, error) {
	heavy := false
	defer func() {
		if heavy {
			a.heavy.Release(1)
		}
	}()
	call.MayBeHeavy = func() bool {
		wakeMonitor()
		heavy = heavy || a.heavy.TryAcquire(1)
		return heavy
	}
	reply, err := a.inTurn(ctx, h, call, buf)
	if !errors.Is(err, limit.ErrBusy) {
		return reply, err
	}
	if err := a.heavy.Acquire(ctx, 1); err != nil {
		return Reply{}, status.FromContextError(err).Err()
	}
	heavy = true
	return a.inTurn(ctx, h, call, buf)
}

func (a *admission) inTurn(ctx context.Context, h Handler, call Call, buf []byte) (Reply, error) {
	select {
	case a.running <- struct{}{}:
		defer func() { <-a.running }()
		return h(ctx, call, buf)
	case <-ctx.Done():
		return Reply{}, status.FromContextError(ctx.Err()).Err()
	}
}
