package compare_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

type samples = map[results.Metric][]float64

// around returns n values within 1% of a level, which is their geometric mean when n is even.
func around(level float64, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = level * math.Exp(0.01/float64(1+i/2)*float64(1-i%2*2))
	}
	return values
}

// query returns a measurement with ten steady samples of each gated metric, but for those given. Nil leaves one out.
func query(name string, given samples) *results.Measurement {
	m := &results.Measurement{
		Key: results.Key{
			Target: "memgraph", Dataset: "social", Variant: "small", Group: "basic", Query: name,
			Mode: results.Isolated, Workers: 4, WarmUp: "steady", StorageMode: results.Transactional,
		},
		Status: results.Done, Data: "d1", Pool: "p-" + name, Count: 1000, Metrics: map[results.Metric]results.Spread{},
	}
	all := samples{results.QPS: around(1000, 10), results.Mean: around(0.001, 10), results.P99: around(0.005, 10), results.PeakRAM: around(1<<30, 10), results.CPU: around(0.001, 10)}
	maps.Copy(all, given)
	for metric, values := range all {
		if values != nil {
			m.Metrics[metric] = results.NewSpread(values)
		}
	}
	return m
}

func with(m *results.Measurement, change func(*results.Measurement)) *results.Measurement {
	change(m)
	return m
}

// search returns a search for the highest rate that found about that rate, with figures to match.
func search(rate float64) *results.Measurement {
	m := query("q", samples{results.QPS: around(rate, 10), results.MaxRate: around(rate, 10), results.P99: around(rate/1e6, 10)})
	m.Capacity = &results.Capacity{Objective: []string{"p99<5ms"}, MaxRate: rate}
	return m
}

func missing(condition string) func(*results.Measurement) {
	return func(m *results.Measurement) { m.Checks = []results.Check{{Condition: condition, Found: "otherwise"}} }
}

// side returns one run of the measurements.
func side(measurements ...*results.Measurement) []*results.Run {
	run := &results.Run{Host: results.Host{OS: "linux", CPU: "Some CPU", Cores: 8, RAM: 32 << 30}, Measurements: measurements}
	for _, m := range measurements {
		if run.TargetOf(m.Key) == nil {
			run.Targets = append(run.Targets, results.Target{Name: m.Target, Info: results.Info{Vendor: m.Target, Version: "1.0"}})
		}
	}
	return []*results.Run{run}
}

func compared(t *testing.T, base, head []*results.Run) *compare.Comparison {
	t.Helper()
	c, err := compare.Compare(base, head, compare.DefaultOptions())
	must(t, err)
	return c
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, code int, text string) {
	t.Helper()
	if fault.ExitCode(err) != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want exit code %d and %q", err, code, text)
	}
}

func wantCaveat(t *testing.T, caveats []results.Caveat, code results.CaveatCode, text string) {
	t.Helper()
	if !slices.ContainsFunc(caveats, func(c results.Caveat) bool { return c.Code == code && strings.Contains(c.Message, text) }) {
		t.Errorf("no caveat %s with %q among %v", code, text, caveats)
	}
}

func near(got, want float64) bool { return math.Abs(got-want) < 1e-4 }
