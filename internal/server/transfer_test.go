package server

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/peer"

	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

const (
	largeResponse = 4 << 20
	// roomFor is how many of those may wait for their readers.
	roomFor = maxLargeBytes / 2 / largeResponse
)

// inflate gives a large response to any request that is not empty.
func inflate(_ context.Context, c Call, buf []byte) (Reply, error) {
	if len(c.Request) > 0 {
		buf = append(buf, bytes.Repeat(c.Request[:1], largeResponse)...)
	}
	return Reply{Response: buf, Normal: 1}, nil
}

// leaveUnread makes calls on a new connection, and reads none of their responses.
func leaveUnread(ctx context.Context, t *testing.T, address string, creds credentials.TransportCredentials, calls int) (*grpc.ClientConn, []grpc.ClientStream) {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(creds), grpc.WithStaticStreamWindowSize(64<<10))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	streams := make([]grpc.ClientStream, calls)
	for i := range streams {
		if streams[i], err = conn.NewStream(ctx, &grpc.StreamDesc{}, fnv1.FunctionRunnerService_RunFunction_FullMethodName, servertest.Verbatim()); err != nil {
			t.Fatal(err)
		}
	}
	for i, stream := range streams {
		_ = stream.SendMsg([]byte{byte(i)}) // RecvMsg gives the error.
	}
	return conn, streams
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestUnreadResponsesAreBounded(t *testing.T) {
	const calls = 4 * roomFor
	for _, ending := range []string{"Read", "Cancelled", "Disconnected"} {
		t.Run(ending, func(t *testing.T) {
			var made atomic.Int64
			f := start(t, func(ctx context.Context, c Call, buf []byte) (Reply, error) {
				defer made.Add(1)
				return inflate(ctx, c, buf)
			}, Options{transferTimeout: time.Hour})
			series := f.metrics.seriesOf(fnv1.FunctionRunnerService_ServiceDesc.ServiceName)
			answered := func() int { return int(testutil.ToFloat64(series.normal)) }

			idle := liveHeap()

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			conn, streams := leaveUnread(ctx, t, f.address, insecure.NewCredentials(), calls)
			eventually(t, "all have run", func() bool { return made.Load() >= calls && answered() >= roomFor })
			if _, err := servertest.Run(t.Context(), conn, nil); err != nil {
				t.Errorf("a small response must get past: %v", err)
			}
			if got := answered() - 1; got != roomFor {
				t.Errorf("want %d responses held, got %d", roomFor, got)
			}
			// The calls that wait for room must have let go of their responses.
			if held := liveHeap() - idle; held > 2*roomFor*largeResponse {
				t.Errorf("%d unread responses hold %d MiB", calls, held>>20)
			}

			switch ending {
			case "Cancelled":
				cancel()
			case "Disconnected":
				_ = conn.Close()
			default:
				var readers sync.WaitGroup
				for i, stream := range streams {
					readers.Go(func() {
						var got []byte
						if err := stream.RecvMsg(&got); err != nil || bytes.Count(got, []byte{byte(i)}) != largeResponse {
							t.Errorf("call %d got %d bytes that are not all its own, with error %v", i, len(got), err)
						}
					})
				}
				readers.Wait()
				if got := answered() - 1; got != calls {
					t.Errorf("want the results of each of %d calls counted once, got %d", calls, got)
				}
			}

			eventually(t, "all calls have ended", func() bool {
				return testutil.ToFloat64(series.handled[codes.OK])+testutil.ToFloat64(series.handled[codes.Canceled])+
					testutil.ToFloat64(series.handled[codes.Unavailable]) == calls+1
			})
			before := answered()
			leaveUnread(t.Context(), t, f.address, insecure.NewCredentials(), roomFor)
			eventually(t, "all the room is free again", func() bool { return answered() == before+roomFor })
		})
	}
}

func TestAClientThatDoesNotReadIsDisconnected(t *testing.T) {
	const calls = 2 * roomFor
	ca := servertest.NewCA(t)
	f := start(t, inflate, Options{CertsDir: ca.WriteDir(t, t.TempDir()), transferTimeout: 100 * time.Millisecond})
	_, streams := leaveUnread(t.Context(), t, f.address, credentials.NewTLS(ca.Client(t, ca)), calls)

	series := f.metrics.seriesOf(fnv1.FunctionRunnerService_ServiceDesc.ServiceName)
	eventually(t, "a call has timed out", func() bool { return testutil.ToFloat64(series.handled[codes.DeadlineExceeded]) > 0 })
	for i, stream := range streams {
		if err := stream.RecvMsg(new([]byte)); err == nil {
			t.Errorf("call %d has outlived its connection", i)
		}
	}
	if logs := f.logs(); !strings.Contains(logs, "does not read") {
		t.Errorf("want the reason in the log, got:\n%s", logs)
	}
}

func TestASmallResponseHoldsNoLargeBuffer(t *testing.T) {
	f := start(t, func(_ context.Context, _ Call, buf []byte) (Reply, error) {
		if cap(buf) >= 2*streamWindow {
			t.Errorf("the response is made in a buffer of %d bytes", cap(buf))
		}
		return Reply{Response: buf}, nil
	}, Options{})
	if _, err := servertest.Run(t.Context(), servertest.Dial(t, f.address, nil), make([]byte, maxPooledSize)); err != nil {
		t.Error(err)
	}
}

func TestAStalledUploadEnds(t *testing.T) {
	const size = maxLargeBytes / 3
	f := start(t, echo, Options{transferTimeout: 100 * time.Millisecond})
	// gRPC's client cannot send a part of a message.
	client := &http.Transport{Protocols: new(http.Protocols)}
	client.Protocols.SetUnencryptedHTTP2(true)
	defer client.CloseIdleConnections()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()

	// More than fit, so that room that is not given back shows.
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			body, sender := io.Pipe()
			go func() { _, _ = sender.Write(binary.BigEndian.AppendUint32([]byte{0}, size)) }()
			req, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+f.address+fnv1.FunctionRunnerService_RunFunction_FullMethodName, body)
			req.Header.Set("Content-Type", "application/grpc")
			rsp, err := client.RoundTrip(req)
			if err != nil {
				t.Error(err)
				return
			}
			defer rsp.Body.Close()
			got := []string{rsp.Header.Get("Grpc-Status"), rsp.Header.Get("Grpc-Message")}
			if diff := cmp.Diff([]string{"4", "the request's 33554432 bytes did not arrive within the limit of 100ms"}, got); diff != "" {
				t.Errorf("-want, +got:\n%s", diff)
			}
		})
	}
	callers.Wait()
}

func TestConnectionsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 2 * streamWindow
		a, served := &admission{maxSize: size, requests: newQuota(size)}, make(chan rune)
		connections := map[rune]*connection{'a': {waiting: semaphore.NewWeighted(1)}, 'b': {waiting: semaphore.NewWeighted(1)}}
		for _, name := range "aaaab" {
			go func() {
				ctx := peer.NewContext(t.Context(), &peer.Peer{AuthInfo: connections[name]})
				if err := a.reserve(ctx, size); err != nil {
					t.Error(err)
				}
				served <- name
				a.requests.release(size)
			}()
			synctest.Wait()
		}
		if got := string([]rune{<-served, <-served, <-served, <-served, <-served}); got != "aabaa" {
			t.Errorf("want b served after one of the calls that a has waiting, got %s", got)
		}
	})
}
