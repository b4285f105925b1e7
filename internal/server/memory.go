package server

import (
	"os"
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/crossplane/function-sdk-go/logging"
)

// minGarbage is the least that the heap grows between collections. Go lets it
// grow by the size of the live heap, which here is so small that the collector
// would run every few dozen requests.
const minGarbage = 12 << 20

// TuneMemory makes the garbage collector keep the process within its container's
// memory limit, unless GOMEMLIMIT is set, and paces it for a small heap, unless
// GOGC is set. Call it once, before New.
func TuneMemory(log logging.Logger) {
	if _, err := memlimit.Set(); err != nil {
		log.Debug("Cannot find the container's memory limit", "error", err)
	}
	if os.Getenv("GOGC") == "" {
		pace()
	}
}

// pace sets GOGC to suit the live heap, now and after each collection.
func pace() {
	live := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))

	// The object holds a pointer so that it is not batched with others, and is
	// freed by the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) { pace() }, struct{}{})
}

func gcPercent(live uint64) int {
	// Go multiplies its least heap of 4 MiB by GOGC too.
	const leastHeap = 4 << 20
	return int(max(100, 100*minGarbage/max(live, leastHeap)))
}
