package server

import (
	"context"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/status"
)

// isLarge reports whether a message counts against a quota. gRPC buffers a
// smaller request whether or not it is read, so making it wait would save nothing.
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

// acquire waits for room, in order of arrival. It is for a message that tryAcquire has rejected.
func (q quota) acquire(ctx context.Context, size int64) error {
	return status.FromContextError(q.used.Acquire(ctx, min(size, q.total))).Err()
}

// release undoes tryAcquire or acquire.
func (q quota) release(size int64) {
	if isLarge(size) {
		q.used.Release(min(size, q.total))
	}
}
