package report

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

// A Phase is the part of a measurement that an interval belongs to.
type Phase string

// The phases.
const (
	WarmingUp Phase = "warm-up"
	Measuring Phase = "measure"
)

// liveGrace is how long an interval is shown after the next one was due.
// Past it the load has stopped, and a graph should show a gap.
const liveGrace = 2 * time.Second

// An Exporter serves a run's figures to Prometheus while the run goes on.
// Its methods are safe for concurrent use, and do nothing on a nil Exporter.
type Exporter struct {
	server   *http.Server
	listener net.Listener
	served   chan struct{}

	live       *prometheus.Registry
	queries    *prometheus.CounterVec
	throughput *prometheus.GaugeVec
	latency    *prometheus.GaugeVec

	mu      sync.Mutex
	expires time.Time
	final   *prometheus.Registry
}

// ServeMetrics serves /metrics at HOST:PORT. With a port alone it listens on loopback.
func ServeMetrics(address string) (*Exporter, error) {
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
	e := newExporter()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", e.scrape)
	e.listener, e.server, e.served = listener, &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}, make(chan struct{})
	go func() {
		defer close(e.served)
		_ = e.server.Serve(listener) // It ends only through Close.
	}()
	return e, nil
}

func newExporter() *Exporter {
	const prefix = metricPrefix + "live_"
	e := &Exporter{
		live:  prometheus.NewRegistry(),
		final: prometheus.NewRegistry(),
		queries: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: prefix + "queries_total", Help: "Queries that have ended, as a success or a failure.",
		}, []string{"target", "phase", "outcome"}),
		throughput: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: prefix + "throughput_qps", Help: "Successful queries a second in the latest interval.",
		}, keyLabels("phase")),
		latency: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: prefix + "latency_seconds", Help: "Latency in the latest interval, where its sample supports the statistic.",
		}, keyLabels("phase", "statistic")),
	}
	e.live.MustRegister(e.queries, e.throughput, e.latency,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return e
}

// URL is where the metrics are served.
func (e *Exporter) URL() string {
	if e == nil {
		return ""
	}
	return "http://" + e.listener.Addr().String() + "/metrics"
}

// Observe makes an interval the current one. It is meant for load.Hooks.Interval.
func (e *Exporter) Observe(key results.Key, phase Phase, interval results.Interval) {
	if e == nil || interval.Seconds <= 0 {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.forgetInterval()
	e.expires = time.Now().Add(time.Duration(interval.Seconds*float64(time.Second)) + liveGrace)
	e.queries.WithLabelValues(plain(key.Target), string(phase), "success").Add(float64(interval.Successes))
	e.queries.WithLabelValues(plain(key.Target), string(phase), "failure").Add(float64(interval.Failures))
	e.throughput.WithLabelValues(keyValues(key, string(phase))...).Set(float64(interval.Successes) / interval.Seconds)
	if l := interval.Latency; l.Count > 0 {
		for metric, value := range map[results.Metric]*float64{results.Mean: &l.Mean, results.P50: l.P50, results.P95: l.P95, results.P99: l.P99, results.Max: &l.Max} {
			if value != nil {
				e.latency.WithLabelValues(keyValues(key, string(phase), string(metric))...).Set(*value)
			}
		}
	}
}

func (e *Exporter) forgetInterval() {
	e.throughput.Reset()
	e.latency.Reset()
}

// Publish serves the results so far beside the live figures. It keeps no reference to the run.
func (e *Exporter) Publish(run *results.Run) {
	if e == nil {
		return
	}
	final := finalMetrics(run)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.final = final
}

func (e *Exporter) scrape(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	if time.Now().After(e.expires) {
		e.forgetInterval()
	}
	// Gathering under the lock keeps a scrape from seeing half an interval; sending does not hold it.
	families, err := e.live.Gather()
	all := prometheus.Gatherers{e.final, prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) { return families, err })}
	e.mu.Unlock()
	// Compressing would take processor time from the measurement.
	promhttp.HandlerFor(all, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(w, r)
}

// Close stops serving.
func (e *Exporter) Close() error {
	if e == nil {
		return nil
	}
	err := e.server.Close()
	<-e.served
	return err
}
