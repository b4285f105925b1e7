package server

import (
	"context"
	"runtime/debug"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// maxRunning bounds the Handlers that run at once, and so the memory that
	// they work in. They only compute, so more would not finish sooner; this
	// many leave room for quick requests beside a few slow ones.
	maxRunning = 16

	// maxLargeBytes bounds the total size of the large requests in memory.
	maxLargeBytes = 96 << 20
)

// An admission keeps memory bounded by making requests wait their turn.
type admission struct {
	maxSize int64
	large   *semaphore.Weighted
	running chan struct{}
}

func newAdmission(maxRequestBytes int) *admission {
	maxSize := int64(maxRequestBytes)
	budget := min(maxLargeBytes, debug.SetMemoryLimit(-1)/8)
	return &admission{
		maxSize: maxSize,
		large:   semaphore.NewWeighted(max(budget, maxSize)),
		running: make(chan struct{}, maxRunning),
	}
}

// isLarge is false for a request that gRPC buffers whether or not it is read,
// where waiting would save nothing. Small requests so never queue behind large ones.
func isLarge(size int64) bool { return size > streamWindow }

// reserve waits until there is room to read a request. Flow control stops the
// caller from sending it meanwhile.
func (a *admission) reserve(ctx context.Context, size int64) error {
	if size > a.maxSize {
		return status.Errorf(codes.ResourceExhausted,
			"the request has %d bytes, over the limit of %d (--max-recv-message-size)", size, a.maxSize)
	}
	if !isLarge(size) {
		return nil
	}
	return status.FromContextError(a.large.Acquire(ctx, size)).Err()
}

// release undoes reserve.
func (a *admission) release(size int64) {
	if isLarge(size) {
		a.large.Release(size)
	}
}

// start waits until a Handler may run.
func (a *admission) start(ctx context.Context) error {
	select {
	case a.running <- struct{}{}:
		return nil
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	}
}

// finish undoes start.
func (a *admission) finish() { <-a.running }
