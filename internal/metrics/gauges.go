// Package metrics gives a run's figures to Prometheus: as text, to a Pushgateway, or live while the run goes on.
package metrics

import (
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

const prefix = "benchgraph_"

// keyLabels name a measurement. The first two are unique together; the others are for selecting.
func keyLabels(k results.Key, more ...string) prometheus.Labels {
	return labels(append(more, "target", k.Target, "measurement", k.StableName(), "dataset", k.Dataset,
		"variant", k.Variant, "group", k.Group, "query", k.Query, "workers", strconv.Itoa(k.Workers))...)
}

// labels takes names and values in turn.
func labels(pairs ...string) prometheus.Labels {
	made := prometheus.Labels{}
	for i := 0; i < len(pairs); i += 2 {
		made[pairs[i]] = phrase.Plain(pairs[i+1])
	}
	return made
}

// A gauge is a metric's name, after the prefix, and its help text.
type gauge struct{ name, help string }

var (
	latencyGauge = gauge{"latency_seconds", "Latency of successful queries, as the mean of the repetitions."}
	meanGauges   = map[results.Metric]gauge{
		results.QPS:       {"throughput_qps", "Successful queries a second, as the mean of the repetitions."},
		results.ErrorRate: {"error_ratio", "The share of queries that failed."},
		results.PeakRAM:   {"peak_ram_bytes", "The server's peak resident memory within the measured window."},
		results.LiveHeap:  {"live_heap_bytes", "What survived a full collection of a JVM's heap while the queries ran."},
		results.PageCache: {"page_cache_bytes", "The part of a JVM server's own page cache that is in use."},
		results.CPU:       {"query_cpu_seconds", "The server's processor time for each successful query."},
		results.Startup:   {"startup_seconds", "The time from the server's start to its first answer."},
	}
)

// gauges hold figures in groups, each of which is replaced as a whole. What was not measured is absent, never zero.
type gauges struct {
	*prometheus.Registry
	vectors map[gauge]*prometheus.GaugeVec
	// groups has the figures of each measurement, and under nil those of the run.
	groups map[*results.Measurement]*group
}

type group struct {
	*gauges
	revision results.Revision
	deletes  []func()
}

func newGauges() *gauges {
	return &gauges{prometheus.NewRegistry(), map[gauge]*prometheus.GaugeVec{}, map[*results.Measurement]*group{}}
}

func (g *group) set(of gauge, labels prometheus.Labels, value float64) {
	vector := g.vectors[of]
	if vector == nil {
		vector = prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: prefix + of.name, Help: of.help}, slices.Collect(maps.Keys(labels)))
		g.vectors[of] = vector
		g.MustRegister(vector)
	}
	vector.With(labels).Set(value)
	g.deletes = append(g.deletes, func() { vector.Delete(labels) })
}

// emptied deletes a group's figures, and returns it for new ones.
func (g *gauges) emptied(m *results.Measurement) *group {
	if old := g.groups[m]; old != nil {
		for _, remove := range old.deletes {
			remove()
		}
	}
	g.groups[m] = &group{gauges: g}
	return g.groups[m]
}

// publish sets the gauges of the run, and of the measurements that have changed since the last call.
func (g *gauges) publish(run *results.Run) *gauges {
	g.emptied(nil).setRun(run)
	for _, m := range run.Measurements {
		if old := g.groups[m]; old == nil || old.revision != m.Revision() {
			g.emptied(m).setMeasurement(run, m)
		}
	}
	if len(g.groups) > 1+len(run.Measurements) { // a measurement has left the run
		for m := range g.groups {
			g.emptied(m)
		}
		clear(g.groups)
		return g.publish(run)
	}
	return g
}

func (g *group) setRun(run *results.Run) {
	g.set(gauge{"run_info", "The run that the results come from."}, labels("run", run.ID, "commit", run.Git.Commit, "branch", run.Git.Branch, "tool", run.Tool), 1)
	if !run.Started.IsZero() {
		g.set(gauge{"run_start_time_seconds", "When the run started, in Unix time."}, nil, float64(run.Started.Unix()))
	}
	for _, t := range run.Targets {
		g.set(gauge{"target_info", "The servers under test."}, labels("target", t.Name, "vendor", t.Vendor, "version", t.Version, "build", t.Build), 1)
	}
	for _, d := range run.Datasets {
		if d.ImportSeconds() > 0 {
			g.set(gauge{"import_seconds", "The time that this run took to import a dataset."},
				labels("target", d.Target, "dataset", d.Name, "variant", d.Variant, "storage_mode", string(d.StorageMode)), d.Seconds)
		}
	}
}

func (g *group) setMeasurement(run *results.Run, m *results.Measurement) {
	g.revision = m.Revision()
	key := keyLabels(m.Key)
	g.set(gauge{"measurement_status", "1 for the way in which a measurement ended: done, failed or skipped."}, keyLabels(m.Key, "status", string(m.Status)), 1)
	g.set(gauge{"failed_checks", "The thresholds and expectations that a measurement missed."}, key, float64(len(m.Missed())))
	for _, c := range run.CaveatsOf(m) {
		g.set(gauge{"caveat", "1 for each reason to read a measurement with care."}, keyLabels(m.Key, "code", string(c.Code)), 1)
	}
	// The figures of a failed measurement would pass for a trend.
	if m.Status != results.Done {
		return
	}
	g.setFigures(m)
	for _, stream := range m.ByStream() {
		g.setFigures(stream)
	}
}

func (g *group) setFigures(m *results.Measurement) {
	key := keyLabels(m.Key)
	for metric, spread := range m.Metrics {
		if metric.IsPercentile() || metric == results.Min || metric == results.Mean || metric == results.Max {
			g.set(latencyGauge, keyLabels(m.Key, "statistic", string(metric)), spread.Mean)
		} else if of, shown := meanGauges[metric]; shown {
			g.set(of, key, spread.Mean)
		}
	}
	if m.Capacity != nil {
		g.set(gauge{"capacity_qps", "The highest rate that held the objective, in every repetition."}, key, m.Capacity.MaxRate)
	}
	if m.Unsettled() {
		g.set(gauge{"capacity_up_to_qps", "The top of the range of a search that could not settle."}, key, m.Capacity.UpTo)
	}
	if qps := m.Metrics[results.QPS]; len(qps.Values) > 1 {
		g.set(gauge{"throughput_deviation_qps", "The standard deviation of throughput between repetitions."}, key, qps.Deviation)
	}
}

// Write writes the results of a run in Prometheus's text format.
func Write(w io.Writer, run *results.Run) error {
	families, err := newGauges().publish(run).Gather()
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
