package bench

import (
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// BenchmarkEngine measures a request from its bytes to those of its response. A flat ns/n means that the time grows
// in step with the job.
func BenchmarkEngine(b *testing.B) {
	eachWorkload(b, func(b *testing.B, _ workload, n int, requests *stream) {
		options := compose.Options{Programs: program.NewCache(program.DefaultCacheBytes).Get}
		var buf []byte
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			reply, err := compose.Run(b.Context(), requests.at(i), buf[:0], options)
			if err != nil || reply.Fatal > 0 {
				b.Fatalf("%d fatal results, and the error %v", reply.Fatal, err)
			}
			buf = reply.Response
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/n")
	})
}
