package server

import (
	"context"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

func TestMetrics(t *testing.T) {
	f := start(t, func(_ context.Context, _ Call, buf []byte) (Reply, error) {
		return Reply{Response: buf, Fatal: 1, Warning: 2, Normal: 3}, nil
	}, Options{
		MaxRequestBytes: 1,
		CacheStats: func() program.CacheStats {
			return program.CacheStats{Hits: 1, Misses: 2, Evictions: 3, Programs: 4, Bytes: 5}
		},
	})
	for _, request := range []string{"a", "b", "too large"} {
		_, _ = servertest.Run(t.Context(), f.conn, []byte(request))
	}

	go f.ServeMetrics(t.Context(), "127.0.0.1:0")
	var address string
	eventually(t, "the address is logged", func() bool {
		address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(f.logs())
		return address != ""
	})
	got, err := servertest.Scrape(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	if got["go_goroutines"] == 0 {
		t.Error("the Go runtime's metrics are missing")
	}

	const v1 = `grpc_method="RunFunction",grpc_service="apiextensions.fn.proto.v1.FunctionRunnerService",grpc_type="unary"}`
	want := map[string]float64{
		`grpc_server_started_total{` + v1:                               3,
		`grpc_server_msg_received_total{` + v1:                          2,
		`grpc_server_msg_sent_total{` + v1:                              2,
		`grpc_server_handled_total{grpc_code="OK",` + v1:                2,
		`grpc_server_handled_total{grpc_code="ResourceExhausted",` + v1: 1,
		`grpc_server_handled_total{grpc_code="Internal",` + v1:          0,
		`grpc_server_handling_seconds_count{` + v1:                      3,
		`function_patchwork_results_total{severity="fatal"}`:            2,
		`function_patchwork_results_total{severity="warning"}`:          4,
		`function_patchwork_results_total{severity="normal"}`:           6,
		`function_patchwork_plan_cache_hits_total`:                      1,
		`function_patchwork_plan_cache_misses_total`:                    2,
		`function_patchwork_plan_cache_evictions_total`:                 3,
		`function_patchwork_plan_cache_plans`:                           4,
		`function_patchwork_plan_cache_bytes`:                           5,
	}
	maps.DeleteFunc(got, func(name string, _ float64) bool { _, wanted := want[name]; return !wanted })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}

func TestATakenMetricsPortIsLogged(t *testing.T) {
	f, taken := start(t, echo, Options{}), listen(t).Addr().String()
	f.ServeMetrics(t.Context(), taken)
	if logs := f.logs(); !strings.Contains(logs, "Cannot serve metrics") || !strings.Contains(logs, taken) {
		t.Errorf("the log does not name the port:\n%s", logs)
	}
	if _, err := servertest.Run(t.Context(), f.conn, nil); err != nil {
		t.Errorf("the function must carry on: %v", err)
	}
}
