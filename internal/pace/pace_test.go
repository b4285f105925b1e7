package pace

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestPaceFollowsTheLiveHeap(t *testing.T) {
	await := func(reason string, want uint64) {
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 1000 {
			runtime.GC()
			if metrics.Read(percent); percent[0].Value.Uint64() == want {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		t.Fatalf("%s: GOGC is %d, want %d", reason, percent[0].Value.Uint64(), want)
	}
	t.Setenv("GOGC", "")
	Pace{Garbage: 8 << 20, MinPercent: 60, MaxPercent: 150}.Set()
	await("A small heap is collected less often", 150)
	large := make([]byte, 16<<20)
	await("A large heap is collected more often", 60)
	Pace{MinPercent: 70, MaxPercent: 70}.Set()
	await("The last pace holds", 70)
	runtime.KeepAlive(large)
}
