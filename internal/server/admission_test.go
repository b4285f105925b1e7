package server

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

func TestAdmission(t *testing.T) {
	cases := map[string]struct {
		reason                string
		size, callers         int
		wantRead, wantRunning int
		smallOnesGetPast      bool
	}{
		"Large": {
			reason: "Large requests past the budget wait unread, and hold no small one up.",
			size:   maxLargeBytes / 6, callers: 10,
			wantRead: 6, wantRunning: 6, smallOnesGetPast: true,
		},
		"Small": {
			reason: "Small requests are all read, and wait only for a turn to run.",
			size:   100, callers: 3 * maxRunning,
			wantRead: 3 * maxRunning, wantRunning: maxRunning,
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			var running atomic.Int64
			proceed := make(chan struct{})
			f := start(t, func(_ context.Context, c Call, buf []byte) (Reply, error) {
				if len(c.Request) > 0 {
					running.Add(1)
					<-proceed
				}
				return Reply{Response: buf}, nil
			}, Options{})
			series := f.metrics.seriesOf("apiextensions.fn.proto.v1.FunctionRunnerService")

			request := make([]byte, tc.size)
			var callers sync.WaitGroup
			for range tc.callers {
				callers.Go(func() {
					if _, err := servertest.Run(t.Context(), f.conn, request); err != nil {
						t.Error(err)
					}
				})
			}
			read := func() int { return int(testutil.ToFloat64(series.received)) }
			eventually(t, "the server is full", func() bool {
				return int(testutil.ToFloat64(series.started)) == tc.callers && read() >= tc.wantRead && int(running.Load()) >= tc.wantRunning
			})

			// One more of the same waits too, and can give up.
			ctx, cancel := context.WithCancel(t.Context())
			callers.Go(func() { _, _ = servertest.Run(ctx, f.conn, request) })
			eventually(t, "one more has arrived", func() bool { return int(testutil.ToFloat64(series.started)) > tc.callers })
			cancel()
			eventually(t, "it has given up", func() bool { return testutil.ToFloat64(series.handled[codes.Canceled]) == 1 })

			if got := int(running.Load()); got != tc.wantRunning {
				t.Errorf("%s\nwant %d running, got %d", tc.reason, tc.wantRunning, got)
			}
			if tc.smallOnesGetPast {
				if got := read(); got != tc.wantRead {
					t.Errorf("%s\nwant %d read, got %d", tc.reason, tc.wantRead, got)
				}
				if _, err := servertest.Run(t.Context(), f.conn, nil); err != nil {
					t.Errorf("%s\n%v", tc.reason, err)
				}
			}
			close(proceed)
			callers.Wait()
		})
	}
}

func TestHeavyRequestsHoldNoLightOneUp(t *testing.T) {
	const callers = 2 * maxRunning
	var heavy, refused atomic.Int64
	proceed := make(chan struct{})
	f := start(t, func(_ context.Context, c Call, buf []byte) (Reply, error) {
		switch {
		case len(c.Request) == 0:
		case c.MayBeHeavy():
			heavy.Add(1)
			<-proceed
		default:
			refused.Add(1)
			return Reply{}, limit.ErrBusy
		}
		return Reply{Response: buf}, nil
	}, Options{})

	var wg sync.WaitGroup
	for range callers {
		wg.Go(func() {
			if _, err := servertest.Run(t.Context(), f.conn, []byte("heavy")); err != nil {
				t.Error(err)
			}
		})
	}
	eventually(t, "all have asked", func() bool { return heavy.Load()+refused.Load() == callers })
	if got := heavy.Load(); got > maxHeavy {
		t.Errorf("%d heavy requests run at once", got)
	}
	if _, err := servertest.Run(t.Context(), f.conn, nil); err != nil {
		t.Errorf("a light request must get past: %v", err)
	}
	close(proceed)
	wg.Wait()
	if got := heavy.Load(); got != callers {
		t.Errorf("%d of %d heavy requests ran in the end", got, callers)
	}
}

func TestTheLargestRequestAlwaysFits(t *testing.T) {
	const size = 2 * maxLargeBytes
	a := newAdmission(size)
	if err := a.reserve(t.Context(), size); err != nil {
		t.Errorf("a limit above the usual budget must still admit a request of that size: %v", err)
	}
	if err := a.reserve(t.Context(), size+1); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("want a refusal past the limit, got %v", err)
	}
}
