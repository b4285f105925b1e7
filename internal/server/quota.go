package server

import (
	"context"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/status"
)

// isLarge is false for a request that gRPC buffers whether or not it is read,
// where waiting would save nothing, and for a response that holds no more than that.
func isLarge(size int64) bool { return size > streamWindow }

// A quota bounds the total size of large messages in memory. Small ones take
// none of it, and so never wait. One that is larger than the quota takes all of it.
type quota struct {
	total int64
	used  *semaphore.Weighted
}

func newQuota(total int64) quota { return quota{total, semaphore.NewWeighted(total)} }

// tryAcquire takes room for a message if it is there, and nobody waits for it.
func (q quota) tryAcquire(size int64) bool {
	return !isLarge(size) || q.used.TryAcquire(min(size, q.total))
}

// acquire waits for room. The calls of a connection pass its gate one at a
// time, so connections take turns however many calls each has waiting.
func (q quota) acquire(ctx context.Context, gate *semaphore.Weighted, size int64) error {
	err := gate.Acquire(ctx, 1)
	if err == nil {
		defer gate.Release(1)
		err = q.used.Acquire(ctx, min(size, q.total))
	}
	return status.FromContextError(err).Err()
}

// release undoes tryAcquire or acquire.
func (q quota) release(size int64) {
	if isLarge(size) {
		q.used.Release(min(size, q.total))
	}
}
