package report

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

// hostile tries to be markup, a formula or a command in every format at once.
const hostile = "=1+1|<img src=x onerror=\"document.title='owned'\"></script>\x1b[2J\u202e**[a](http://example.invalid)** `@me` &lt;"

// A maker invents results. Its figures are random within the noise, but the same for a seed.
type maker struct {
	*rand.Rand
	noise       float64
	repetitions int
	seconds     int
	run         *results.Run
}

func newMaker(seed uint64) *maker {
	started := time.Date(2026, 3, 1, 2, 0, 0, 0, time.UTC).AddDate(0, 0, int(seed))
	m := &maker{Rand: rand.New(rand.NewPCG(seed, 1)), noise: 0.01, repetitions: 3, seconds: 10}
	m.run = &results.Run{
		ID: fmt.Sprintf("run-%d", seed), Started: started, Finished: started.Add(95 * time.Second), Tool: "benchgraph test",
		Command: []string{"benchgraph", "run", "social/small/*/*", "--repeat", "3"},
		Git:     results.Git{Commit: fmt.Sprintf("%016x%016x%08x", m.Uint64(), m.Uint64(), m.Uint32()), Branch: "main", Time: started, Depth: int(seed) + 1},
		Host:    results.Host{Name: "secret-host", OS: "linux", Arch: "amd64", CPU: "Test CPU", Cores: 8, RAM: 32 << 30},
	}
	return m.on(memgraph.Name, "3.1.0")
}

// on makes the following measurements those of another target.
func (m *maker) on(vendor string, version string) *maker {
	m.run.Targets = append(m.run.Targets, results.Target{Name: vendor, Info: results.Info{
		Vendor: vendor, Place: results.Native, Version: version, Source: "/home/somebody/server", Settings: map[string]string{"workers": "8"},
	}})
	m.run.Datasets = append(m.run.Datasets, results.Dataset{
		Target: vendor, Name: "social", Variant: "small", Fingerprint: "d41d8cd9", LoadedRAM: 300 << 20,
		Import: results.Import{Counts: database.Counts{Nodes: 10_000, Edges: 121_716}, Route: "cypher", Seconds: m.near(2.5), EmptyRAM: 120 << 20},
	})
	return m
}

func (m *maker) near(value float64) float64 { return value * math.Exp(m.noise*m.NormFloat64()) }

func (m *maker) key(query string) results.Key {
	return results.Key{
		Target: m.run.Targets[len(m.run.Targets)-1].Name, Dataset: "social", Variant: "small", Group: "basic",
		Query: query, Mode: results.Isolated, Workers: 4, WarmUp: "steady",
	}
}

func (m *maker) latency(count int64, mean float64) latency.Summary {
	at := func(factor float64, needed int64) *float64 {
		if count < needed {
			return nil
		}
		return new(m.near(mean * factor))
	}
	return latency.Summary{
		Count: count, Min: m.near(mean / 4), Mean: mean, Max: mean * (12 + 10*m.Float64()),
		P50: at(0.8, 2), P75: at(1.1, 4), P90: at(1.6, 10), P95: at(2, 20), P99: at(3.5, 100), P999: at(8, 1000),
	}
}

func (m *maker) repetition(key results.Key, qps float64) results.Repetition {
	count := int64(m.near(qps) * float64(m.seconds))
	qps = float64(count) / float64(m.seconds)
	mean := float64(key.Workers) / qps
	summary := &results.Load{Seconds: float64(m.seconds), Workers: key.Workers, Throughput: qps, Tally: results.Tally{Successes: count, Latency: m.latency(count, mean)}}
	usage := &results.Usage{CPUSeconds: m.near(2) * float64(m.seconds), PeakRAM: int64(m.near(400 << 20))}
	for second := range m.seconds {
		done := int64(m.near(qps) * (0.96 + 0.08*m.Float64()))
		summary.Intervals = append(summary.Intervals, results.Interval{Offset: float64(second), Seconds: 1, Successes: done, Latency: m.latency(done, mean)})
		usage.Track = append(usage.Track, results.UsageSample{Offset: float64(second), RAM: usage.PeakRAM - int64(m.seconds-second)<<21})
	}
	return results.Repetition{Started: m.run.Started, StartupSeconds: m.near(0.4), Load: summary, Usage: usage}
}

func (m *maker) measureKey(key results.Key, qps float64) *results.Measurement {
	made := &results.Measurement{Key: key, Status: results.Done, Data: "d41d8cd9", Pool: "pool of " + key.Query, Count: 1000,
		Settings: results.Settings{Seed: 42, Restart: "each", Client: "raw"}}
	for range m.repetitions {
		made.Repetitions = append(made.Repetitions, m.repetition(key, qps))
	}
	made.Summarise()
	m.run.Measurements = append(m.run.Measurements, made)
	return made
}

func (m *maker) measure(query string, qps float64) *results.Measurement {
	return m.measureKey(m.key(query), qps)
}

// mix measures a realistic mix in which each query has half the share of the one before.
func (m *maker) mix(qps float64, queries ...string) *results.Measurement {
	key := m.key("")
	key.Mode, key.Mix = results.Realistic, []int{5000, 30, 40, 10, 20}
	made := m.measureKey(key, qps)
	for _, r := range made.Repetitions {
		for i, name := range queries {
			count := r.Load.Successes >> min(i+1, 9)
			tally := results.Tally{Successes: count, Latency: m.latency(count, r.Load.Latency.Mean*float64(i+1)/2)}
			r.Load.Queries = append(r.Load.Queries, results.QueryTally{Name: name, Tally: tally})
		}
	}
	return made
}

func (m *maker) end(query string, status results.Status, reason string) {
	m.run.Measurements = append(m.run.Measurements, &results.Measurement{Key: m.key(query), Status: status, Reason: reason})
}

func (m *maker) capacity(query string) *results.Measurement {
	made := m.measure(query, 6000)
	made.Capacity = &results.Capacity{Objective: []string{"p99<5ms"}, MaxRate: 6000}
	for i, rate := range []float64{1000, 2000, 4000, 8000, 6000, 7000, 6000} {
		p99 := m.near(0.001 / (1.02 - min(1, rate/7800)))
		step := results.CapacityStep{Rate: rate, Passed: p99 < 0.005, Confirming: i == 6, Metrics: map[results.Metric]float64{
			results.QPS: min(rate, 7600), results.P50: p99 / 4, results.P99: p99,
		}}
		step.Reason = when(!step.Passed, "p99 was "+results.P99.Format(p99))
		made.Capacity.Steps = append(made.Capacity.Steps, step)
	}
	made.Summarise()
	return made
}

func (m *maker) openLoop(query string, asked, reached float64) *results.Measurement {
	key := m.key(query)
	key.Rate = results.Rate{QPS: asked}
	made := m.measureKey(key, reached)
	for _, r := range made.Repetitions {
		r.Load.OpenLoop = &results.OpenLoop{
			Rate: key.Rate, Held: asked == reached, Limit: when(asked > reached, "server"),
			Service: m.latency(1000, 0.0002), Lag: m.latency(1000, 0.00001),
		}
	}
	return made
}

// eventfulRun has something of everything that a run can report.
func eventfulRun() *results.Run {
	m := newMaker(1)
	m.mix(9000, "single_vertex_read", "single_edge_write", "expansion_2")
	fast := m.measure("expansion_1", 21_000)
	fast.Checks = []results.Check{{Condition: "p99<5ms", Passed: true, Found: "667 µs"}}
	slow := m.measure("neighbours_2_with_data_and_filter", 8)
	slow.Checks = []results.Check{{Condition: "qps>100", Found: "throughput is 8.00/s"}}
	unmetered := m.measure("single_vertex_write", 7000)
	for i := range unmetered.Repetitions {
		unmetered.Repetitions[i].Usage = nil
		unmetered.Repetitions[i].Load.Retries = 4
	}
	unmetered.Summarise()
	for i, made := range []*results.Measurement{fast, slow, unmetered} {
		made.Caveats = []results.Caveat{results.NewCaveat("drift", "Throughput drifted by %d%% during the measurement.", 11+i)}
	}
	m.end("aggregate", results.Failed, "the server died; its log ends:\nout of memory\nterminating")
	m.end("vector_search", results.Skipped, "needs Memgraph 3.2")
	m.end("text_search", results.Skipped, "needs Memgraph 3.2")
	m.openLoop("expansion_3", 5000, 3000)
	m.capacity("pattern_short")
	m.run.Targets[0].Caveats = []results.Caveat{results.NewCaveat("shared-cpus", "The client and the server share their processors.")}
	return m.run
}

func sweptRun() *results.Run {
	m := newMaker(2)
	m.noise = 0.04
	for i, speed := range []float64{4000, 2500} {
		if i > 0 {
			m.on(neo4j.Name, "5.26.0")
		}
		for _, query := range []string{"expansion_1", "expansion_2"} {
			for _, workers := range []int{16, 1, 2, 4, 8} {
				key := m.key(query)
				key.Workers = workers
				m.measureKey(key, speed*float64(workers)/(1+float64(workers)/6))
			}
		}
	}
	return m.run
}

// hostileRun has hostile text wherever a user or a server could put it.
func hostileRun(seed uint64) *results.Run {
	m := newMaker(seed)
	m.run.Targets, m.run.Datasets = nil, nil
	m.on(hostile, hostile)
	m.run.ID, m.run.Tool, m.run.Command = hostile+m.run.ID, hostile, []string{hostile}
	m.run.Git.Commit, m.run.Git.Branch, m.run.Host.CPU = hostile+m.run.Git.Commit, hostile, hostile
	m.run.Targets[0].Settings = map[string]string{hostile: hostile}
	m.run.Caveats = []results.Caveat{{Code: hostile, Message: hostile}}
	for _, value := range []string{hostile, hostile + "2"} {
		key := m.key(hostile)
		key.Group, key.Variables = hostile, map[string]string{hostile: value}
		m.measureKey(key, 1000).Checks = []results.Check{{Condition: hostile, Found: hostile}}
	}
	m.mix(1000, hostile, "plain")
	m.end("broken", results.Failed, hostile+"\n```\n"+hostile+"\xff")
	return m.run
}

// suiteRun measures n queries. speed gives each one's throughput relative to its usual one.
func suiteRun(seed uint64, n, repetitions int, speed func(query int) float64) *results.Run {
	m := newMaker(seed)
	m.repetitions, m.seconds = repetitions, 3
	for i := range n {
		m.measure(fmt.Sprintf("query_%d", i), speed(i)*float64(1000+700*((i*7)%10)))
	}
	return m.run
}

func usual(int) float64 { return 1 }

// regression has query_1 slower, query_2 faster, query_7 gone and a new server version.
func regression(t testing.TB) *compare.Comparison {
	head := suiteRun(2, 7, 8, func(query int) float64 { return []float64{1, 0.9, 1.15, 1, 1, 1, 1}[query] })
	head.Targets[0].Version = "3.2.0"
	return compared(t, suiteRun(1, 8, 8, usual), head)
}

func compared(t testing.TB, base, head *results.Run) *compare.Comparison {
	c, err := compare.Compare([]*results.Run{base}, []*results.Run{head}, compare.DefaultOptions())
	check(t, err)
	return c
}

func vendorView(t testing.TB) *compare.VendorView {
	v, err := compare.Vendors([][]*results.Run{{sweptRun()}}, compare.DefaultOptions())
	check(t, err)
	return v
}

// nightly has query_1 slow down by a fifth from the night in the middle.
func nightly(t testing.TB, nights, queries int) *compare.History {
	var runs []*results.Run
	for night := range nights {
		run := suiteRun(uint64(night), queries, 2, func(query int) float64 {
			if query == 1 && night >= nights/2 {
				return 0.8
			}
			return 1
		})
		for _, m := range run.Measurements {
			m.Repetitions = nil
		}
		runs = append(runs, run)
	}
	h, err := compare.NewHistory(runs, compare.DefaultHistoryOptions())
	check(t, err)
	return h
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rendered(t testing.TB, render func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	check(t, render(&out))
	return out.String()
}
