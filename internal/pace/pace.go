// Package pace sets how often the garbage collector runs by the size of the heap, which one GOGC cannot: what suits a
// small heap lets a large one grow to many times its size.
package pace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// A Pace lets the heap grow by Garbage bytes between collections, but by MinPercent to MaxPercent of the live heap.
type Pace struct {
	Garbage                uint64
	MinPercent, MaxPercent int
}

var current atomic.Pointer[Pace]

// Set makes it the process's pace, unless GOGC is set.
func (p Pace) Set() {
	if os.Getenv("GOGC") != "" {
		return
	}
	if current.Swap(&p) == nil {
		adjustAlways()
	} else {
		adjust()
	}
}

func adjust() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(current.Load().percent(live[0].Value.Uint64()))
}

// adjustAlways adjusts now, and after each collection.
func adjustAlways() {
	adjust()
	// The object holds a pointer so that it is not batched with others, and is freed by the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) { adjustAlways() }, struct{}{})
}

func (p *Pace) percent(live uint64) int {
	// Go multiplies its least heap of 4 MiB by GOGC too.
	const leastHeap = 4 << 20
	return min(max(p.MinPercent, int(100*p.Garbage/max(live, leastHeap))), p.MaxPercent)
}
