package results_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners/memgraph"
)

const mib = 1 << 20

func key(query string) results.Key {
	return results.Key{
		Target: "memgraph", Dataset: "social", Variant: "small", Group: "basic", Query: query,
		Mode: results.Isolated, Workers: 4, WarmUp: "steady", StorageMode: results.Transactional,
	}
}

// repetition runs 1,000 queries at a throughput.
func repetition(qps float64) results.Repetition {
	started := time.Date(2026, 3, 1, 2, 0, 5, 0, time.UTC)
	times := latency.Summary{
		Count: 1000, Min: 0.0001, Mean: 4 / qps, Max: 0.02,
		P50: new(0.001), P75: new(0.002), P90: new(0.003), P95: new(0.004), P99: new(0.005),
	}
	tally := results.Tally{Successes: 1000, Retries: 2, Rows: 3000, MinRows: 1, MaxRows: 9, Latency: times}
	return results.Repetition{
		Started: started, StartupSeconds: 0.25, WarmUpSeconds: 2,
		Load: &results.Load{
			Started: started, Seconds: 1000 / qps, BusySeconds: 990 / qps, Workers: 4, Throughput: qps, Tally: tally,
			Queries: []results.QueryTally{{Name: "read", Tally: tally}},
			Metadata: map[string]results.Range{
				"parsing_time":        {Count: 1000, Average: 1e-5, Minimum: 5e-6, Maximum: 1e-3},
				"planning_time":       {Count: 1000, Average: 2e-5, Minimum: 6e-6, Maximum: 2e-3},
				"plan_execution_time": {Count: 1000, Average: 3e-5, Minimum: 7e-6, Maximum: 3e-3},
			},
			Intervals:        []results.Interval{{Seconds: 1000 / qps, Successes: 1000, Latency: times}},
			ClientCPUSeconds: 0.01,
		},
		Usage: &results.Usage{CPUSeconds: 0.5, PeakRAM: 130 * mib, Track: []results.UsageSample{{Offset: 0.1, CPUSeconds: 0.2, RAM: 125 * mib}}},
	}
}

func measurement(k results.Key, throughputs ...float64) *results.Measurement {
	m := &results.Measurement{
		Key: k, Status: results.Done, Data: "d1", Pool: "p1", Count: 1000,
		Settings: results.Settings{Seed: 1 << 63, Restart: "each", Client: "raw", SingleThreadedSeconds: 10},
	}
	for _, qps := range throughputs {
		m.Repetitions = append(m.Repetitions, repetition(qps))
	}
	m.Summarise()
	return m
}

func runOf(measurements ...*results.Measurement) *results.Run {
	started := time.Date(2026, 3, 1, 2, 0, 0, 0, time.UTC)
	return &results.Run{
		ID: "run-1", Started: started, Finished: started.Add(time.Minute), Tool: "benchgraph 0.1.0",
		Command: []string{"benchgraph", "run", "social/small"},
		Git:     results.Git{Commit: "0123456789abcdef", Branch: "main", Time: started.Add(-time.Hour), Depth: 7},
		Host:    results.Host{Name: "bench-1", OS: "linux", Kernel: "6.8.0", Arch: "amd64", CPU: "Some CPU", Cores: 8, RAM: 32 << 30},
		Targets: []results.Target{{Name: "memgraph", Info: results.Info{
			Vendor: memgraph.Name, Place: results.Native, Version: "3.12.0", Source: "memgraph",
			StorageMode: results.Transactional, Settings: map[string]string{"bolt-num-workers": "4"},
		}}},
		Datasets: []results.Dataset{{
			Target: "memgraph", StorageMode: results.Transactional, Name: "social", Variant: "small", Fingerprint: "d1", LoadedRAM: 120 * mib,
			Import: results.Import{
				Counts: database.Counts{Nodes: 100, Edges: 900}, Route: "cypher", Seconds: 2, EmptyRAM: 90 * mib,
				Usage: &results.Usage{CPUSeconds: 1.5, PeakRAM: 160 * mib},
			},
		}},
		Measurements: measurements,
	}
}

// goldenRun is what testdata/version1.json holds. Neither may ever change.
func goldenRun() *results.Run {
	read := measurement(key("read"), 2000, 4000)
	read.Checks = []results.Check{{Condition: "p99<6ms", Passed: true, Found: "p99 is 5.00 ms"}}
	read.Caveats = []results.Caveat{{Code: "drift", Message: "Throughput drifted."}}
	mix := key("")
	mix.Mode, mix.Mix, mix.Rate = results.Realistic, []int{500, 30, 40, 10, 20}, results.Rate{QPS: 1000, Poisson: true}
	mix.Variables = map[string]string{"depth": "2"}
	search := measurement(mix, 1000)
	search.Capacity = &results.Capacity{Objective: []string{"p99<6ms"}, MaxRate: 1000, Steps: []results.CapacityStep{
		{Rate: 1000, Passed: true, Metrics: map[results.Metric]float64{results.P99: 0.005}},
	}}
	search.Summarise()
	return runOf(read, search, &results.Measurement{Key: key("broken"), Status: results.Failed, Reason: "syntax error"})
}

func saved(t *testing.T, run *results.Run) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "result.json")
	must(t, results.Write(path, run))
	return path
}

func fileWith(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func contentOf(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantInputError(t *testing.T, err error, text string) {
	t.Helper()
	if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an input error with %q", err, text)
	}
}
