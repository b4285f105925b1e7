package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc/codes"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// ServeMetrics serves Prometheus metrics at the TCP address until ctx is done.
// The function is of use without them, so a failure is only logged.
func (s *Server) ServeMetrics(ctx context.Context, address string) {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err == nil {
		s.log.Info("Serving metrics", "address", l.Addr().String())
		srv := &http.Server{
			Handler:           promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}),
			ReadHeaderTimeout: handshakeTimeout,
		}
		defer context.AfterFunc(ctx, func() { _ = srv.Close() })()
		err = srv.Serve(l)
	}
	if !errors.Is(err, http.ErrServerClosed) {
		s.log.Info("Cannot serve metrics, continuing without them", "address", address, "error", err)
	}
}

// metrics has the grpc_server_ series of function-sdk-go, by the same names and
// labels. The SDK's interceptor looks each one up on every request.
type metrics struct {
	registry                         *prometheus.Registry
	started, received, sent, handled *prometheus.CounterVec
	seconds                          *prometheus.HistogramVec
	results                          *prometheus.CounterVec
}

func newMetrics(cache func() program.CacheStats) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	registerCache(with, cache)

	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	method := []string{"grpc_type", "grpc_service", "grpc_method"}
	return &metrics{
		registry: registry,
		started:  counter("grpc_server_started_total", "Calls started.", method...),
		received: counter("grpc_server_msg_received_total", "Requests read.", method...),
		sent:     counter("grpc_server_msg_sent_total", "Responses sent.", method...),
		handled:  counter("grpc_server_handled_total", "Calls finished, by gRPC code.", append(method, "grpc_code")...),
		seconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "grpc_server_handling_seconds",
			Help:    "Time from the start of a call until its response is queued, or written if it is large.",
			Buckets: []float64{.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5},
		}, method),
		results: counter("function_patchwork_results_total", "Results in responses, by severity.", "severity"),
	}
}

func registerCache(with promauto.Factory, stats func() program.CacheStats) {
	const prefix = "function_patchwork_plan_cache_"
	with.NewCounterFunc(prometheus.CounterOpts{Name: prefix + "hits_total", Help: "Requests whose input was already compiled."},
		func() float64 { return float64(stats().Hits) })
	with.NewCounterFunc(prometheus.CounterOpts{Name: prefix + "misses_total", Help: "Requests whose input had to be compiled."},
		func() float64 { return float64(stats().Misses) })
	with.NewCounterFunc(prometheus.CounterOpts{Name: prefix + "evictions_total", Help: "Programs dropped to make room."},
		func() float64 { return float64(stats().Evictions) })
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: prefix + "plans", Help: "Programs in the cache."},
		func() float64 { return float64(stats().Programs) })
	with.NewGaugeFunc(prometheus.GaugeOpts{Name: prefix + "bytes", Help: "Estimated size of the programs in the cache."},
		func() float64 { return float64(stats().Bytes) })
}

// series are the metrics of one service's RunFunction, looked up once.
type series struct {
	started, received, sent prometheus.Counter
	handled                 [codes.Unauthenticated + 1]prometheus.Counter
	seconds                 prometheus.Observer
	fatal, warning, normal  prometheus.Counter
}

func (m *metrics) seriesOf(service string) *series {
	labels := []string{"unary", service, methodName}
	s := &series{
		started:  m.started.WithLabelValues(labels...),
		received: m.received.WithLabelValues(labels...),
		sent:     m.sent.WithLabelValues(labels...),
		seconds:  m.seconds.WithLabelValues(labels...),
		fatal:    m.results.WithLabelValues("fatal"),
		warning:  m.results.WithLabelValues("warning"),
		normal:   m.results.WithLabelValues("normal"),
	}
	for code := range s.handled {
		s.handled[code] = m.handled.WithLabelValues(append(labels, codes.Code(code).String())...)
	}
	return s
}

func (s *series) count(r Reply) {
	s.fatal.Add(float64(r.Fatal))
	s.warning.Add(float64(r.Warning))
	s.normal.Add(float64(r.Normal))
}

func (s *series) finish(code codes.Code, took time.Duration) {
	s.handled[code].Inc()
	s.seconds.Observe(took.Seconds())
}
