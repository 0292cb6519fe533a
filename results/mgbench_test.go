package results_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/results"
)

// realMgbench is what mgbench v3.12.0 exported for its demo workload on a real Memgraph.
const realMgbench = "testdata/mgbench-3.12.json"

func exported(t *testing.T, run *results.Run) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "export.json")
	must(t, results.WriteMgbench(path, run, "memgraph", results.Transactional))
	return path
}

// wantJSON compares the value under a path of member names.
func wantJSON(t *testing.T, file, path, want string) {
	t.Helper()
	var got, wanted any
	must(t, json.Unmarshal([]byte(contentOf(t, file)), &got))
	must(t, json.Unmarshal([]byte(want), &wanted))
	for name := range strings.FieldsSeq(path) {
		got = got.(map[string]any)[name]
	}
	if diff := cmp.Diff(wanted, got, cmpopts.EquateApprox(1e-3, 0)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

func mixKey(query string, mode results.Mode, mix ...int) results.Key {
	k := key(query)
	k.Mode, k.Mix = mode, mix
	return k
}

func TestExportHasMgbenchsShape(t *testing.T) {
	other := key("read")
	other.Target = "neo4j"
	broken := measurement(key("broken"), 10)
	broken.Status = results.Failed
	file := exported(t, runOf(measurement(key("read"), 2000, 4000), measurement(other, 1), broken))
	wantJSON(t, file, "", `{
	"__run_configuration__": {"vendor": "memgraph", "condition": "steady", "num_workers_for_benchmark": 4,
		"single_threaded_runtime_sec": 10, "benchgraph_run": "run-1", "benchmark_mode": "Isolated", "benchmark_mode_config": null,
		"platform": "linux-6.8.0-amd64", "storage_mode": "IN_MEMORY_TRANSACTIONAL"},
	"social": {"small": {
		"empty_db": {"database": {"cpu": null, "memory": 94371840}},
		"__import__": {"client": [{"count": 1000, "duration": 2, "total_time": 2, "throughput": 500}], "database": {"cpu": 1.5, "memory": 167772160}},
		"imported_data": {"database": {"cpu": null, "memory": 31457280}},
		"basic": {"read": {"without_fine_grained_authorization": {
			"count": 1000, "duration": 0.37125, "total_time": 0.375, "throughput": 3000, "retries": 2, "num_workers": 4,
			"latency_stats": {"iterations": 1000, "min": 0.0001, "max": 0.02, "mean": 0.0015,
				"p50": 0.001, "p75": 0.002, "p90": 0.003, "p95": 0.004, "p99": 0.005},
			"metadata": {"parsing_time": {"average": 1e-5, "minimum": 5e-6, "maximum": 1e-3},
				"planning_time": {"average": 2e-5, "minimum": 6e-6, "maximum": 2e-3},
				"plan_execution_time": {"average": 3e-5, "minimum": 7e-6, "maximum": 3e-3}},
			"database": {"cpu": 0.5, "memory": 10485760}}}}}}}`)
	if strings.Count(contentOf(t, file), "\n") != 1 {
		t.Error("the export is not one line")
	}
}

func TestExportOfMixes(t *testing.T) {
	authorized := key("read")
	authorized.Authorized = true
	file := exported(t, runOf(measurement(mixKey("", results.Realistic, 500, 30, 70, 0, 0), 2000), measurement(authorized, 1000)))
	wantJSON(t, file, "__run_configuration__ benchmark_mode", `"Realistic"`)
	wantJSON(t, file, "__run_configuration__ benchmark_mode_config", `[500,30,70,0,0]`)
	wantJSON(t, file, "social small basic 500_30_70_0_0", `{"without_fine_grained_authorization": {"count": 1000, "duration": 0.495,
		"retries": 2, "throughput": 2000, "num_workers": 4, "database": {"cpu": 0.5, "memory": 10485760}}}`)
	wantJSON(t, file, "social small basic read with_fine_grained_authorization throughput", "1000")
}

func TestExportInventsNoZero(t *testing.T) {
	m := measurement(key("read"), 2000)
	m.Repetitions[0].Usage = nil
	run := runOf(m)
	run.Datasets[0].Import, run.Datasets[0].LoadedRAM = results.Import{Route: "none"}, 0
	file := exported(t, run)
	wantJSON(t, file, "social small __import__", `{"client": "custom_load", "database": "custom_load"}`)
	if text := contentOf(t, file); !strings.Contains(text, `"database":null`) || strings.Contains(text, "memory") || strings.Contains(text, "cpu") {
		t.Errorf("the export of an unmetered server has usage: %s", text)
	}
	back, err := results.Read(file)
	must(t, err)
	if _, ok := back.Measurements[0].Metrics[results.PeakRAM]; ok {
		t.Error("peak RAM came out of nothing")
	}
}

func TestExportOfFewSamples(t *testing.T) {
	withSamples := func(name string, n time.Duration) *results.Measurement {
		histogram := latency.New()
		for i := range n {
			histogram.Record((i + 1) * time.Millisecond)
		}
		m := measurement(key(name), 100)
		m.Repetitions[0].Load.Latency = histogram.Summary()
		return m
	}
	file := exported(t, runOf(withSamples("ten", 10), withSamples("thirty", 30)))
	wantJSON(t, file, "social small basic ten without_fine_grained_authorization latency_stats", `{"iterations": 10}`)
	wantJSON(t, file, "social small basic thirty without_fine_grained_authorization latency_stats",
		`{"iterations": 30, "min": 0.001, "max": 0.03, "mean": 0.0155, "p50": 0.015, "p75": 0.023, "p90": 0.027, "p95": 0.029, "p99": 0.03}`)
}

func TestExportNeverOverwritesAMeasurement(t *testing.T) {
	changed := func(change func(*results.Key)) []results.Key {
		k := key("read")
		change(&k)
		return []results.Key{key("read"), k}
	}
	for want, keys := range map[string][]results.Key{
		"workers=8":   changed(func(k *results.Key) { k.Workers = 8 }),
		"rate=100":    changed(func(k *results.Key) { k.Rate.QPS = 100 }),
		"depth=2":     changed(func(k *results.Key) { k.Variables = map[string]string{"depth": "2"} }),
		"one warm-up": changed(func(k *results.Key) { k.Query, k.WarmUp = "other", "cold" }),
		"reserves":    changed(func(k *results.Key) { k.Group = "empty_db" }),
	} {
		wantInputError(t, results.CheckMgbench(keys), want)
		run := runOf(measurement(keys[0], 1), measurement(keys[1], 2))
		wantInputError(t, results.WriteMgbench(filepath.Join(t.TempDir(), "x.json"), run, "memgraph", ""), want)
	}
	must(t, results.CheckMgbench(changed(func(k *results.Key) { k.Target = "neo4j" })))
	must(t, results.CheckMgbench(changed(func(k *results.Key) { k.StorageMode = results.Analytical })))
	must(t, results.CheckMgbench(changed(func(k *results.Key) { k.Authorized = true })))
}

func TestExportReadsBack(t *testing.T) {
	timed := measurement(key("timed"), 700)
	timed.Settings.TimeLimit = 5
	run := runOf(
		measurement(mixKey("", results.Realistic, 500, 30, 70, 0, 0), 500),
		measurement(mixKey("expansion_1", results.Mixed, 500, 30, 0, 0, 0, 70), 2000, 3000),
		timed,
	)
	back, err := results.Read(exported(t, run))
	must(t, err)
	for i, m := range run.Measurements {
		want := m.Means()
		for metric := range want {
			kept := metric == results.QPS || metric == results.Duration || metric == results.PeakRAM || metric == results.CPU
			if metric == results.Startup || metric == results.ErrorRate || m.Mode == results.Realistic && !kept {
				delete(want, metric)
			}
		}
		if diff := cmp.Diff(m.Key, back.Measurements[i].Key) + cmp.Diff(want, back.Measurements[i].Means()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", m.Name(), diff)
		}
	}
}

func TestReadRealMgbench(t *testing.T) {
	run, err := results.Read(realMgbench)
	must(t, err)
	m := run.Measurements[0]
	if m.Name() != "demo/default/test/get_node_by_id" || m.Workers != 2 || m.WarmUp != "cold" || m.Count != 1911 || !run.FromMgbench() {
		t.Errorf("got %+v", m)
	}
	want := map[results.Metric]float64{
		results.QPS: 3611.99, results.Duration: 0.529072, results.CPU: 0.52 / 1911, results.PeakRAM: 47497216 + 12279808 + 9601024,
		results.Min: 0.000108313, results.Mean: 0.000552603, results.Max: 0.00944113,
		results.P50: 0.000209172, results.P75: 0.000297728, results.P90: 0.001650055, results.P95: 0.002916881, results.P99: 0.004645744,
		results.Parsing: 1.41833e-05, results.Planning: 2.08647e-05, results.Execution: 1.06315e-05,
	}
	if diff := cmp.Diff(want, m.Means(), cmpopts.EquateApprox(1e-5, 0)); diff != "" {
		t.Error(diff)
	}
	if got := run.Datasets[0].Seconds; got != 30.401722866 {
		t.Errorf("the import took %v", got)
	}
	if short := run.Measurements[1]; len(m.Caveats) != 0 || len(short.Caveats) != 1 || short.Caveats[0].Code != results.MgbenchThinTail {
		t.Errorf("caveats %v and %v, want one for the p99 of 30 queries", m.Caveats, short.Caveats)
	}
}

func TestReadOlderAndExternalMgbench(t *testing.T) {
	run, err := results.Read(fileWith(t, t.TempDir(), "old.json", `{"pokec": {"small": {
		"__import__": {"client": "custom_load", "database": "custom_load"},
		"g": {"absolute": {"without_fine_grained_authorization": {"count": 5, "throughput": 10, "latency_stats": {"iterations": 5}, "database": {"cpu": 1, "memory": 5000}}},
		      "timed": {"without_fine_grained_authorization": {"count": 5, "queries_executed": 50, "time_limit": 2, "raw_throughput": 24, "throughput": 23, "database": null}}}}},
		"__run_configuration__": {"vendor": "neo4j-docker", "num_workers_for_benchmark": 3}}`))
	must(t, err)
	want := []map[results.Metric]float64{{results.QPS: 10, results.PeakRAM: 5000, results.CPU: 0.2}, {results.QPS: 24}}
	for i, m := range run.Measurements {
		if diff := cmp.Diff(want[i], m.Means()); diff != "" || m.Workers != 3 || m.Target != "neo4j" {
			t.Errorf("%+v: %s", m.Key, diff)
		}
	}
}

func TestAnExportTellsWritesAndHoldsNoCachedImport(t *testing.T) {
	run := runOf(measurement(key("expansion"), 1000), measurement(key("single_vertex_write"), 1000))
	run.Datasets[0].Cached = true
	read, err := results.Read(exported(t, run))
	must(t, err)
	if read.Measurements[0].Writes || !read.Measurements[1].Writes || read.Datasets[0].Seconds != 0 {
		t.Errorf("got %+v and %+v", read.Measurements, read.Datasets)
	}
}
