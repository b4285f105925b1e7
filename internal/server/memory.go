package server

import (
	"os"
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/crossplane/function-sdk-go/logging"
)

// The heap grows between collections by minGarbage, or by minGCPercent of the
// live heap if that is more. Go's default would collect a small heap needlessly
// often, and double a large one, which is mostly cached programs that never die.
const (
	minGarbage   = 8 << 20
	minGCPercent = 60
)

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
	return int(max(minGCPercent, 100*minGarbage/max(live, leastHeap)))
}
