package metrics

import (
	"cmp"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// liveGrace is how long an interval is shown after the next one was due.
// Past it the load has stopped, and a graph should show a gap.
const liveGrace = 2 * time.Second

// A Server serves a run's figures while the run goes on.
// Its methods are safe for concurrent use and, but for URL, do nothing on a nil Server.
type Server struct {
	server   *http.Server
	listener net.Listener
	queries  *prometheus.CounterVec

	mu sync.Mutex
	// live has the latest interval until it expires, and final the results so far.
	live, final *gauges
	expires     time.Time
}

// Serve serves /metrics at HOST:PORT. With a port alone it listens on loopback.
func Serve(address string) (*Server, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fault.Input("the metrics address must be a port or HOST:PORT: %w", err)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fault.Input("cannot serve metrics: %w", err)
	}
	s := newServer()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", s.scrape)
	s.listener = listener
	s.server = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = s.server.Serve(listener) }() // It ends only through Close.
	return s, nil
}

func newServer() *Server {
	s := &Server{live: newGauges(), final: newGauges(), queries: prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: prefix + "live_queries_total", Help: "Queries that have ended, as a success or a failure.",
	}, []string{"target", "phase", "outcome"})}
	s.live.MustRegister(s.queries, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return s
}

// URL is where the metrics are served.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/metrics" }

// Observe makes an interval the current one.
func (s *Server) Observe(key results.Key, warmingUp bool, interval results.Interval) {
	if s == nil || interval.Seconds <= 0 {
		return
	}
	phase := "measure"
	if warmingUp {
		phase = "warm-up"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expires = time.Now().Add(time.Duration(interval.Seconds*float64(time.Second)) + liveGrace)
	s.queries.With(labels("target", key.Target, "phase", phase, "outcome", "success")).Add(float64(interval.Successes))
	s.queries.With(labels("target", key.Target, "phase", phase, "outcome", "failure")).Add(float64(interval.Failures))
	current := s.live.emptied(nil)
	measured := results.MeasureTally(results.Tally{Successes: interval.Successes, Latency: interval.Latency}, interval.Seconds)
	current.set(gauge{"live_throughput_qps", "Successful queries a second in the latest interval."}, keyLabels(key, "phase", phase), measured[results.QPS])
	for _, metric := range []results.Metric{results.Mean, results.P50, results.P95, results.P99, results.Max} {
		if value, supported := measured[metric]; supported {
			current.set(gauge{"live_latency_seconds", "Latency in the latest interval, where its sample supports the statistic."},
				keyLabels(key, "phase", phase, "statistic", string(metric)), value)
		}
	}
}

// Publish serves the results so far beside the live figures.
func (s *Server) Publish(run *results.Run) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.final.publish(run)
}

func (s *Server) scrape(w http.ResponseWriter, r *http.Request) {
	// Compressing would take processor time from the measurement.
	promhttp.HandlerFor(prometheus.GathererFunc(s.gather), promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(w, r)
}

// gather holds the lock so that a scrape never sees half an interval.
func (s *Server) gather() ([]*dto.MetricFamily, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().After(s.expires) {
		s.live.emptied(nil)
	}
	return prometheus.Gatherers{s.final, s.live}.Gather()
}

// Close stops serving.
func (s *Server) Close() {
	if s != nil {
		_ = s.server.Close()
		_ = s.listener.Close() // in case Serve has not begun
	}
}
