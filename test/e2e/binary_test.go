//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

// encodeRequest returns a request of the input, for an XR with the spec.
func encodeRequest(t testing.TB, input string, spec fields) []byte {
	in, err := structpb.NewStruct(parse(t, input).Object)
	must(t, err)
	xr, err := structpb.NewStruct(fields{"apiVersion": apiVersion, "kind": "App", "metadata": fields{"name": "app"}, "spec": spec})
	must(t, err)
	b, err := proto.Marshal(&fnv1.RunFunctionRequest{Input: in, Observed: &fnv1.State{Composite: &fnv1.Resource{Resource: xr}}})
	must(t, err)
	return b
}

// composedSize returns what a response to the input pair has for spec.size.
func composedSize(response []byte) (string, error) {
	rsp := &fnv1.RunFunctionResponse{}
	err := proto.Unmarshal(response, rsp)
	return text(&object{Object: rsp.GetDesired().GetResources()["first"].GetResource().AsMap()}, "spec.size"), err
}

// peakMemory returns the most that the process has had resident, in MiB.
func (p *process) peakMemory(t testing.TB) int {
	_, rest, _ := strings.Cut(readFile(t, fmt.Sprintf("/proc/%d/status", p.Process.Pid)), "VmHWM:")
	var kib int
	_, err := fmt.Sscan(rest, &kib)
	must(t, err)
	return kib >> 10
}

func TestLargeRequestsStayWithinMemory(t *testing.T) {
	const callers, limitMiB = 100, 1024
	for name, tc := range map[string]struct{ unread, copied int }{
		"LargestRequests":  {unread: 32<<20 - 4096, copied: 1},
		"LargestResponses": {copied: 4<<20 - 4096},
	} {
		t.Run(name, func(t *testing.T) {
			// This is what the function works out for itself in a container with that limit.
			fn := serve(t, function(t), newAddress(), []string{fmt.Sprintf("GOMEMLIMIT=%dMiB", limitMiB*9/10)}, "--insecure")
			size := strings.Repeat("s", tc.copied)
			request := encodeRequest(t, pair, fields{"size": size, "unread": strings.Repeat("u", tc.unread)})

			var wg sync.WaitGroup
			for range callers {
				conn := servertest.Dial(t, fn.address, nil)
				wg.Go(func() {
					response, err := servertest.Run(t.Context(), conn, request)
					if got, _ := composedSize(response); got != size {
						t.Errorf("got a size of %d bytes, and error %v", len(got), err)
					}
				})
			}
			wg.Wait()

			peak := fn.peakMemory(t)
			t.Logf("%d callers sent %d bytes each, and memory peaked at %d MiB", callers, len(request), peak)
			if peak > limitMiB {
				t.Errorf("that is over the limit of %d MiB", limitMiB)
			}
		})
	}
}

func TestSIGTERMFinishesRequestsInFlight(t *testing.T) {
	fn := serve(t, function(t), newAddress(), nil, "--insecure")
	conn := servertest.Dial(t, fn.address, nil)

	// The call is open, and its request is sent only after the signal.
	stream, err := conn.NewStream(t.Context(), &grpc.StreamDesc{}, fnv1.FunctionRunnerService_RunFunction_FullMethodName, servertest.Verbatim())
	must(t, err)
	fn.awaitCalls(t, 1)
	must(t, fn.Process.Signal(syscall.SIGTERM))
	eventually(t, func() error {
		if _, err := servertest.Run(t.Context(), conn, nil); status.Code(err) != codes.Unavailable {
			return fmt.Errorf("a new call got %s", status.Code(err))
		}
		return nil
	})

	var response []byte
	must(t, stream.SendMsg(encodeRequest(t, pair, fields{"size": "small"})))
	must(t, stream.RecvMsg(&response))
	if got, err := composedSize(response); got != "small" {
		t.Errorf("the request in flight gave the size %q, with error %v", got, err)
	}
	must(t, fn.Wait())
}

func TestDebugLogsQuoteNoValues(t *testing.T) {
	const secret = "hunter2"
	fn := serve(t, function(t), newAddress(), nil, "--insecure", "--debug")
	conn := servertest.Dial(t, fn.address, nil)
	good := encodeRequest(t, pair, fields{"size": secret})
	failing := encodeRequest(t, database("Thing"), fields{"size": secret})
	for _, request := range [][]byte{good, failing, encodeRequest(t, secret+": []", nil), good[:len(good)-1]} {
		_, _ = servertest.Run(t.Context(), conn, request)
	}
	if fatal := fn.metric(t, `function_patchwork_results_total{severity="fatal"}`); fatal < 2 {
		t.Errorf("want two fatal results to log about, got %v", fatal)
	}
	must(t, fn.Process.Signal(os.Interrupt))
	must(t, fn.Wait())
	if log := readFile(t, fn.logFile); strings.Contains(log, secret) || !strings.Contains(log, "DEBUG") {
		t.Errorf("want debug lines with no values, got:\n%s", log)
	}
}

func TestProgramCacheMetrics(t *testing.T) {
	fn := serve(t, function(t), newAddress(), nil, "--insecure")
	conn := servertest.Dial(t, fn.address, nil)
	for _, size := range []string{"small", "medium", "large"} {
		_, err := servertest.Run(t.Context(), conn, encodeRequest(t, pair, fields{"size": size}))
		must(t, err)
	}
	for name, want := range map[string]float64{"hits_total": 2, "misses_total": 1, "plans": 1} {
		if got := fn.metric(t, "function_patchwork_plan_cache_"+name); got != want {
			t.Errorf("%s: want %v, got %v", name, want, got)
		}
	}
}

func TestTheUsersCollectorSettingsWin(t *testing.T) {
	fn := serve(t, function(t), newAddress(), []string{"GOGC=50", "GOMEMLIMIT=100MiB"}, "--insecure")
	for name, want := range map[string]float64{"go_gc_gogc_percent": 50, "go_gc_gomemlimit_bytes": 100 << 20} {
		if got := fn.metric(t, name); got != want {
			t.Errorf("%s: want %v, got %v", name, want, got)
		}
	}
}
