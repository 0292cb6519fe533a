package report

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/push"
	"github.com/prometheus/common/expfmt"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

const (
	metricPrefix = "benchgraph_"
	pushTimeout  = 30 * time.Second
)

// keyLabels name a measurement. The first two are unique together; the others are for selecting.
func keyLabels(more ...string) []string {
	return append([]string{"target", "measurement", "dataset", "variant", "group", "query", "workers"}, more...)
}

func keyValues(k results.Key, more ...string) []string {
	return mapped(append([]string{k.Target, stableName(k), k.Dataset, k.Variant, k.Group, k.Query, strconv.Itoa(k.Workers)}, more...), plain)
}

func latencyMetrics() []results.Metric { return append(percentileSteps(), results.Mean) }

// finalMetrics are the results of a run as gauges. What was not measured is absent, never zero.
func finalMetrics(run *results.Run) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		vec := prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: metricPrefix + name, Help: help}, labels)
		registry.MustRegister(vec)
		return vec
	}
	describeRun(run, gauge)
	means := map[results.Metric]*prometheus.GaugeVec{
		results.QPS:       gauge("throughput_qps", "Successful queries a second, as the mean of the repetitions.", keyLabels()...),
		results.ErrorRate: gauge("error_ratio", "The share of queries that failed.", keyLabels()...),
		results.PeakRAM:   gauge("peak_ram_bytes", "The server's peak resident memory within the measured window.", keyLabels()...),
		results.CPU:       gauge("query_cpu_seconds", "The server's processor time for each successful query.", keyLabels()...),
		results.Startup:   gauge("startup_seconds", "The time from the server's start to its first answer.", keyLabels()...),
		results.MaxRate:   gauge("capacity_qps", "The highest rate that held the objective.", keyLabels()...),
	}
	deviation := gauge("throughput_deviation_qps", "The standard deviation of throughput between repetitions.", keyLabels()...)
	upTo := gauge("capacity_up_to_qps", "The top of the range of a search that could not settle.", keyLabels()...)
	latency := gauge("latency_seconds", "Latency of successful queries, as the mean of the repetitions.", keyLabels("statistic")...)
	status := gauge("measurement_status", "1 for the way in which a measurement ended: done, failed or skipped.", keyLabels("status")...)
	missed := gauge("failed_checks", "The thresholds and expectations that a measurement missed.", keyLabels()...)
	caveats := gauge("caveat", "1 for each reason to read a measurement with care.", keyLabels("code")...)
	for _, m := range run.Measurements {
		status.WithLabelValues(keyValues(m.Key, string(m.Status))...).Set(1)
		missed.WithLabelValues(keyValues(m.Key)...).Set(float64(len(failedChecks(m))))
		for _, c := range m.Caveats {
			caveats.WithLabelValues(keyValues(m.Key, string(c.Code))...).Set(1)
		}
		// The figures of a failed measurement would pass for a trend.
		if m.Status != results.Done {
			continue
		}
		for metric, spread := range m.Metrics {
			if slices.Contains(latencyMetrics(), metric) {
				latency.WithLabelValues(keyValues(m.Key, string(metric))...).Set(spread.Mean)
			} else if vec := means[metric]; vec != nil {
				vec.WithLabelValues(keyValues(m.Key)...).Set(spread.Mean)
			}
		}
		if m.Unsettled() {
			upTo.WithLabelValues(keyValues(m.Key)...).Set(m.Capacity.UpTo)
		}
		if qps := m.Metrics[results.QPS]; len(qps.Values) > 1 {
			deviation.WithLabelValues(keyValues(m.Key)...).Set(qps.Deviation)
		}
	}
	return registry
}

func describeRun(run *results.Run, gauge func(name, help string, labels ...string) *prometheus.GaugeVec) {
	gauge("run_info", "The run that the results come from.", "run", "commit", "branch", "tool").
		WithLabelValues(mapped([]string{run.ID, run.Git.Commit, run.Git.Branch, run.Tool}, plain)...).Set(1)
	if !run.Started.IsZero() {
		gauge("run_start_time_seconds", "When the run started, in Unix time.").WithLabelValues().Set(float64(run.Started.Unix()))
	}
	targets := gauge("target_info", "The servers under test.", "target", "vendor", "version", "build")
	for _, t := range run.Targets {
		targets.WithLabelValues(mapped([]string{t.Name, string(t.Vendor), t.Version, t.Build}, plain)...).Set(1)
	}
	imports := gauge("import_seconds", "The time that this run took to import a dataset.", "target", "dataset", "variant", "storage_mode")
	for _, d := range run.Datasets {
		if d.Seconds > 0 && !d.Cached {
			imports.WithLabelValues(mapped([]string{d.Target, d.Name, d.Variant, string(d.StorageMode)}, plain)...).Set(d.Seconds)
		}
	}
}

func failedChecks(m *results.Measurement) []results.Check {
	return filtered(m.Checks, func(c results.Check) bool { return !c.Passed })
}

// Prometheus writes the results of a run in Prometheus's text format.
func Prometheus(w io.Writer, run *results.Run) error {
	families, err := finalMetrics(run).Gather()
	if err != nil {
		return err
	}
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	return nil
}

// WriteMetricsFile saves the results of a run for node_exporter's textfile collector, which never sees half of them.
func WriteMetricsFile(path string, run *results.Run) error {
	return WriteFile(path, func(w io.Writer) error { return Prometheus(w, run) })
}

// A Pushgateway takes the results of runs that are over before Prometheus would scrape them.
type Pushgateway struct {
	address *url.URL
	user    *url.Userinfo
}

// NewPushgateway checks an address without connecting. A user and password in
// it are sent as basic authentication and appear in no message.
func NewPushgateway(address string) (*Pushgateway, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fault.Input("the Pushgateway's address must look like http://127.0.0.1:9091")
	}
	p := &Pushgateway{address: u, user: u.User}
	u.User = nil
	return p, nil
}

// Push replaces the results of the last run of the same targets and branch on the same machine.
func (p *Pushgateway) Push(ctx context.Context, run *results.Run) error {
	targets := distinct(mapped(run.Targets, func(t results.Target) string { return t.Name }))
	slices.Sort(targets)
	pusher := push.New(p.address.String(), "benchgraph").
		Client(&http.Client{Timeout: pushTimeout}).
		Grouping("instance", plain(run.Host.Name)).
		Grouping("suite", plain(joinKnown("@", strings.Join(targets, ","), run.Git.Branch))).
		Gatherer(finalMetrics(run))
	if p.user != nil {
		password, _ := p.user.Password()
		pusher.BasicAuth(p.user.Username(), password)
	}
	if err := pusher.PushContext(ctx); err != nil {
		return fmt.Errorf("pushing the results to %s: %w", p.address, err)
	}
	return nil
}
