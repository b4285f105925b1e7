package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/server"
	"github.com/function-patchwork/function-patchwork/internal/testing/casetest"
	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

var soakRequests = flag.Int("soak", 5000, "how many requests TestSoak sends")

// token stands in a request for its number, which makes each request and each answer differ from all others.
const token = "############"

// An exchange is a request with the answer that it gets alone.
type exchange struct {
	name              string
	request, response []byte
	err               error
}

// exchanges returns the engine's cases and random scenarios, good and bad, some with an input that never comes again,
// and some cut short.
func exchanges(t *testing.T) []exchange {
	cases := casetest.Load(t, "internal/engine/compose/testdata")
	claimed := len(cases)
	for seed := range uint64(200) {
		c := casetest.NewScenario(seed).Case
		c.XR = casetest.Overlay(c.XR, casetest.Object{"metadata": casetest.Object{"uid": token}})
		cases = append(cases, c)
	}
	var all []exchange
	alone := NewFunction(logging.NewNopLogger(), 0)
	for i, c := range cases {
		req := c.Message()
		req.Meta = &fnv1.RequestMeta{Tag: token, Capabilities: req.GetMeta().GetCapabilities()}
		if i%10 == 0 {
			req.Input.Fields["kind"] = structpb.NewStringValue(token)
		}
		request := casetest.Encode(req)
		reply, err := alone.RunFunction(t.Context(), server.Call{Request: request}, nil)
		rsp := &fnv1.RunFunctionResponse{}
		if err != nil || proto.Unmarshal(reply.Response, rsp) != nil || i < claimed && c.Check(rsp) != nil {
			t.Fatalf("%s is answered wrongly even alone (%v)", c.Name, err)
		}
		all = append(all, exchange{c.Name, request, reply.Response, nil})
		if i%25 == 0 {
			request = request[:len(request)-1]
			_, err = alone.RunFunction(t.Context(), server.Call{Request: request}, nil)
			all = append(all, exchange{c.Name + ", cut short", request, nil, err})
		}
	}
	return all
}

// TestSoak sends mixed requests from many callers at once, checks every byte of every answer, and watches the heap.
// For a long one: go test -run TestSoak -v -timeout 0 . -soak 1000000
func TestSoak(t *testing.T) {
	const callers, rounds = 100, 10
	s, all := serveFunction(t), exchanges(t)
	conns := []*grpc.ClientConn{s.conn, servertest.Dial(t, s.address, nil), servertest.Dial(t, s.address, nil)}

	// The heap has the clients' memory too. It is taken less the program cache, which fills up to a bound of its own.
	var heaps []int
	var sent atomic.Int64
	began := time.Now()
	for round := 1; round <= rounds && !t.Failed(); round++ {
		var left atomic.Int64
		left.Store(int64(*soakRequests / rounds))
		var running sync.WaitGroup
		for caller := range callers {
			running.Go(func() {
				random := rand.New(rand.NewPCG(uint64(round), uint64(caller)))
				for left.Add(-1) >= 0 && !t.Failed() {
					e, number := all[random.IntN(len(all))], fmt.Appendf(nil, "%0*d", len(token), sent.Add(1))
					got, err := servertest.Run(t.Context(), conns[caller%len(conns)], bytes.ReplaceAll(e.request, []byte(token), number))
					if status.Code(err) != status.Code(e.err) || !bytes.Equal(got, bytes.ReplaceAll(e.response, []byte(token), number)) {
						t.Errorf("request %s (%s) got a wrong answer: %v, %q", number, e.name, err, got)
					}
				}
			})
		}
		running.Wait()
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The first only ages what is pooled.
		runtime.ReadMemStats(&stats)
		cache := s.CacheStats()
		heaps = append(heaps, int(stats.HeapAlloc)-cache.Bytes)
		t.Logf("%d requests in %s: heap %.1f MiB, from the system %.0f MiB, %d goroutines, cache %+v",
			sent.Load(), time.Since(began).Round(time.Second), float64(stats.HeapAlloc)/(1<<20), float64(stats.Sys)/(1<<20), runtime.NumGoroutine(), cache)
		if cache.Bytes > program.DefaultCacheBytes {
			t.Errorf("the program cache is over its size")
		}
	}
	// A million requests would exceed this by keeping 9 bytes each.
	const slack = 8 << 20
	if growth := slices.Max(heaps) - heaps[0]; growth > slack {
		t.Errorf("the heap grew by %d bytes", growth)
	}
}
