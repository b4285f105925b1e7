package server

import (
	"runtime"
	runtimemetrics "runtime/metrics"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"
)

func TestPacingFollowsTheLiveHeap(t *testing.T) {
	gogc := func() uint64 {
		runtime.GC()
		s := []runtimemetrics.Sample{{Name: "/gc/gogc:percent"}}
		runtimemetrics.Read(s)
		return s[0].Value.Uint64()
	}
	t.Setenv("AUTOMEMLIMIT", "off")
	t.Setenv("GOGC", "")
	TuneMemory(logging.NewNopLogger())
	eventually(t, "a small heap is collected less often", func() bool { return gogc() > 100 })
	large := make([]byte, 2*minGarbage)
	eventually(t, "a large heap is collected more often", func() bool { return gogc() == minGCPercent })
	runtime.KeepAlive(large)
}
