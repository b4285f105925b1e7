package bench

import (
	"crypto/tls"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

var (
	peer    = flag.String("peer", "", "a binary of function-patch-and-transform, to measure on the same requests")
	mutual  = flag.Bool("mtls", false, "call over mTLS")
	v1beta1 = flag.Bool("v1beta1", false, "call the v1beta1 service")
)

// callers is how many requests are in flight.
const callers = 8

// BenchmarkServer measures the CPU time that the function's process takes for a request over gRPC.
func BenchmarkServer(b *testing.B) {
	binary := build(b)
	eachWorkload(b, func(b *testing.B, w workload, _ int, requests *stream) {
		ours := start(b, binary).measure(b, requests)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ours, "cpu-µs/op")
		if *peer != "" && w.classic {
			theirs := start(b, *peer).measure(b, requests)
			b.ReportMetric(theirs, "peer-cpu-µs/op")
			b.ReportMetric(theirs/ours, "advantage")
		}
	})
}

// BenchmarkStart measures the CPU time from a process's start to its first answer.
func BenchmarkStart(b *testing.B) {
	request := workloads[0].build(b, 2).stream(b).at(0)
	for name, binary := range map[string]string{"cpu-ms/op": build(b), "peer-cpu-ms/op": *peer} {
		if binary == "" {
			continue
		}
		const starts = 10
		var total time.Duration
		for range starts {
			p := start(b, binary)
			p.check(b, request)
			total += p.cpu(b)
		}
		b.ReportMetric(total.Seconds()*1000/starts, name)
	}
	b.ReportMetric(0, "ns/op")
}

func build(b *testing.B) string {
	binary := filepath.Join(b.TempDir(), "function")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "../..").CombinedOutput(); err != nil {
		b.Fatalf("cannot build the function: %v\n%s", err, out)
	}
	return binary
}

type process struct {
	pid  int
	conn *grpc.ClientConn
}

// start runs a function on loopback until the benchmark ends.
func start(b *testing.B, binary string) *process {
	l, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	must(b, err)
	address := l.Addr().String()
	must(b, l.Close())

	args := []string{"--address", address, "--insecure"}
	var config *tls.Config
	if *mutual {
		ca := servertest.NewCA(b)
		args, config = append(args[:2], "--tls-certs-dir", ca.WriteDir(b, b.TempDir())), ca.Client(b, ca)
	}
	cmd := exec.CommandContext(b.Context(), binary, args...)
	cmd.Env = append(os.Environ(), "METRICS_ADDRESS=127.0.0.1:0")
	must(b, cmd.Start())
	b.Cleanup(func() { _ = cmd.Wait() })
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		c, err := new(net.Dialer).DialContext(b.Context(), "tcp", address)
		if err == nil {
			must(b, c.Close())
			return &process{cmd.Process.Pid, servertest.Dial(b, address, config)}
		}
		if time.Now().After(deadline) {
			b.Fatalf("%s does not listen: %v", binary, err)
		}
	}
}

func (p *process) call(b *testing.B, request []byte) (response []byte, err error) {
	method := fnv1.FunctionRunnerService_RunFunction_FullMethodName
	if *v1beta1 {
		method = fnv1beta1.FunctionRunnerService_RunFunction_FullMethodName
	}
	err = p.conn.Invoke(b.Context(), method, request, &response, servertest.Verbatim())
	return response, err
}

// check keeps a rejection from counting as a fast answer.
func (p *process) check(b *testing.B, request []byte) {
	response, err := p.call(b, request)
	must(b, err)
	rsp := &fnv1.RunFunctionResponse{}
	must(b, proto.Unmarshal(response, rsp))
	if len(rsp.GetResults()) > 0 {
		b.Fatalf("the answer has results: %v", rsp.GetResults())
	}
}

// measure returns the microseconds of CPU that a request takes, over a second of them and after some to warm up.
func (p *process) measure(b *testing.B, requests *stream) float64 {
	p.check(b, requests.at(0))
	var sent atomic.Int64
	load := func(d time.Duration) {
		var group errgroup.Group
		end := time.Now().Add(d)
		for range callers {
			group.Go(func() (err error) {
				for err == nil && time.Now().Before(end) {
					_, err = p.call(b, requests.at(int(sent.Add(1))))
				}
				return err
			})
		}
		must(b, group.Wait())
	}
	load(200 * time.Millisecond)
	before, warm := p.cpu(b), sent.Load()
	load(time.Second)
	return float64((p.cpu(b) - before).Microseconds()) / float64(sent.Load()-warm)
}

// cpu returns the time that all the process's threads have run for.
func (p *process) cpu(b *testing.B) time.Duration {
	// Linux encodes the id of a process's CPU clock like this: see clock_getcpuclockid(3).
	var used unix.Timespec
	must(b, unix.ClockGettime(int32(^p.pid)<<3|2, &used))
	return time.Duration(used.Nano())
}
