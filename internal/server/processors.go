package server

import (
	"context"
	"os"
	"runtime"
	"sync"
	"time"
)

const (
	// One processor is not enough if Handlers have it for busyTime of a loadWindow.
	loadWindow = time.Second
	busyTime   = 800 * time.Millisecond
	// calmTime is how long all processors stay in use after that, or after heavy work.
	calmTime = 10 * time.Second
)

// OnOneProcessor returns a Handler that keeps the process on one processor for as long as that is enough, unless
// GOMAXPROCS is set. A call passes through three goroutines, and the runtime wakes an idle processor for each, which
// then finds nothing to do. Sparing that takes a fifth off a call's CPU time.
func OnOneProcessor(h Handler) Handler {
	if os.Getenv("GOMAXPROCS") != "" {
		return h
	}
	p := &processors{useOne: func() { runtime.GOMAXPROCS(1) }, useAll: runtime.SetDefaultGOMAXPROCS}
	return p.watch(h)
}

// processors decides how many the process uses. It starts with all, until the first call ends.
type processors struct {
	useOne, useAll func()

	mu  sync.Mutex
	one bool
	// needed is when all were last needed. busy is the Handlers' time since window.
	needed, window time.Time
	busy           time.Duration
}

func (p *processors) watch(h Handler) Handler {
	return func(ctx context.Context, call Call, buf []byte) (Reply, error) {
		began, mayBeHeavy, heavy := time.Now(), call.MayBeHeavy, false
		call.MayBeHeavy = func() bool {
			heavy = true
			p.record(0, true)
			return mayBeHeavy()
		}
		reply, err := h(ctx, call, buf)
		p.record(time.Since(began), heavy)
		return reply, err
	}
}

func (p *processors) record(took time.Duration, heavy bool) {
	now := time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	if now.Sub(p.window) > loadWindow {
		p.window, p.busy = now, 0
	}
	if p.busy += took; heavy || p.busy > busyTime {
		p.needed = now
	}
	switch one := now.Sub(p.needed) > calmTime; {
	case one == p.one:
	case one:
		p.one = true
		p.useOne()
	default:
		p.one = false
		p.useAll()
	}
}
