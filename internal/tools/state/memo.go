package state

import (
	"context"
	"sync"
)

// A memo remembers the result of one call for each key, which concurrent callers share.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]*result[V]
}

type result[V any] struct {
	// lock is a channel so that a caller can stop waiting for it.
	lock  chan struct{}
	done  bool
	value V
	err   error
}

// do remembers an error too, unless ctx has ended: that says nothing to the next caller.
func (m *memo[K, V]) do(ctx context.Context, key K, call func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.results == nil {
		m.results = map[K]*result[V]{}
	}
	r := m.results[key]
	if r == nil {
		r = &result[V]{lock: make(chan struct{}, 1)}
		m.results[key] = r
	}
	m.mu.Unlock()

	select {
	case r.lock <- struct{}{}:
		defer func() { <-r.lock }()
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
	if !r.done {
		r.value, r.err = call()
		r.done = r.err == nil || ctx.Err() == nil
	}
	return r.value, r.err
}
