//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// cpu returns the processor time that the process has used, user and system.
func (p *process) cpu(t testing.TB) time.Duration {
	// The kernel's id for another process's clock: see clock_getcpuclockid(3).
	var ts unix.Timespec
	must(t, unix.ClockGettime(int32(^p.Process.Pid<<3|2), &ts))
	return time.Duration(ts.Nano())
}

// BenchmarkReconcile shows how much of a reconcile is the function, for 200 XRs
// of testdata/switch.yaml, with E2E_OTHER_FUNCTION beside ours. Each
// function has a new control plane.
//
//	test/e2e/run -run '^$' -bench Reconcile -benchtime 1x
func BenchmarkReconcile(b *testing.B) {
	const count, rounds = 200, 3
	for _, f := range []struct{ name, binary string }{{"Patchwork", function(b)}, {"Other", otherFunction(b)}} {
		b.Run(f.name, func(b *testing.B) {
			s := startPlane(b, commonDefinitions()...).scope(b)
			fn := s.ownFunction(f.binary)
			s.compose("App", switchInput(b, "Thing"))
			s.converge(s.createXR("App", switchSpec)) // Warms every program up.

			var xrs []*object
			s.measure(b, "create", fn, func() {
				for i := range count {
					xrs = append(xrs, s.submit(s.newXR("App", fmt.Sprint("app-", i), switchSpec)))
				}
				s.converge(xrs...)
			})
			s.reconcile(xrs...)
			s.measure(b, "steady", fn, func() {
				for range rounds {
					s.reconcileOnce(xrs...)
				}
			})
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(fn.peakMemory(b)), "function-peak-MiB")
		})
	}
}

// measure logs the CPU time that each program spends on the work. The API
// server's and etcd's include the test's own requests.
func (s *scope) measure(b *testing.B, phase string, fn *server, work func()) {
	const callsMetric = "function_run_function_request_total"
	programs := []*process{fn.process, s.core.process, s.apiServer, s.etcd}
	spent := make([]time.Duration, len(programs))
	calls := -s.core.metric(b, callsMetric)
	for i, p := range programs {
		spent[i] = -p.cpu(b)
	}
	work()
	var total time.Duration
	for i, p := range programs {
		spent[i] += p.cpu(b)
		total += spent[i]
	}
	calls += s.core.metric(b, callsMetric)

	for i, name := range []string{"function", "Crossplane", "API server", "etcd"} {
		b.Logf("%s, %.0f calls: %-10s %6.2f s %6.0f µs/call %5.1f%%",
			phase, calls, name, spent[i].Seconds(), float64(spent[i].Microseconds())/calls, 100*float64(spent[i])/float64(total))
	}
	b.ReportMetric(float64(spent[0].Microseconds())/calls, phase+"-function-µs/call")
}
