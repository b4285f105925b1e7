package server

import (
	"math/bits"
	"sync"

	"google.golang.org/grpc/mem"
)

const (
	minPooledBits = 12
	maxPooledBits = 22
	maxPooledSize = 1 << maxPooledBits
)

// A bufferPool is a mem.BufferPool with a tier for each power of two. gRPC's own
// has nothing between 32 KiB and 1 MiB, where most requests fall, and clears a
// whole buffer for each use. This one's buffers hold what they held before.
type bufferPool struct {
	tiers [maxPooledBits + 1]sync.Pool
}

// Get returns a buffer of the length.
func (p *bufferPool) Get(length int) *[]byte {
	if length > maxPooledSize {
		return new(make([]byte, length))
	}
	tier := bits.Len(uint(max(length, 1<<minPooledBits) - 1))
	if b, ok := p.tiers[tier].Get().(*[]byte); ok {
		*b = (*b)[:length]
		return b
	}
	return new(make([]byte, length, 1<<tier))
}

// Put takes a buffer of any capacity for reuse.
func (p *bufferPool) Put(b *[]byte) {
	if tier := bits.Len(uint(cap(*b))) - 1; tier >= minPooledBits && tier <= maxPooledBits {
		p.tiers[tier].Put(b)
	}
}

// A releaseSignal is a pool for one buffer, which it does not reuse. It closes
// released when gRPC is done with the buffer.
type releaseSignal struct {
	mem.NopBufferPool
	released chan struct{}
}

// Put signals the release.
func (s releaseSignal) Put(*[]byte) { close(s.released) }
