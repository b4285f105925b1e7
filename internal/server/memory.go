package server

import (
	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-patchwork/function-patchwork/internal/pace"
)

// TuneMemory makes the garbage collector keep the process within its container's
// memory limit, unless GOMEMLIMIT is set, and paces it for a small heap, unless
// GOGC is set. Call it once, before New.
func TuneMemory(log logging.Logger) {
	if _, err := memlimit.Set(); err != nil {
		log.Debug("Cannot find the container's memory limit", "error", err)
	}
	// Go's default would collect a small heap needlessly often, and double a large
	// one, which is mostly cached programs that never die.
	pace.Pace{Garbage: 8 << 20, MinPercent: 60, MaxPercent: 200}.Set()
}
