package report

import (
	"math"
	"testing"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

// brokenSweep fails at 4 workers in expansion_2.
func brokenSweep() *results.Run {
	m := exactMaker()
	for _, query := range []string{"expansion_2", "lookup"} {
		for _, workers := range []int{1, 2, 4, 8, 32} {
			key := m.key(query)
			key.Workers = workers
			made := m.measureKey(key, 2222*float64(workers)/(1+float64(workers)/6))
			if workers == 4 && query == "expansion_2" {
				*made = results.Measurement{Key: key, Status: results.Failed, Reason: "the server died; its log ends:\nout of memory"}
			}
		}
	}
	return m.run
}

func TestAFailedPointIsAGap(t *testing.T) {
	run := brokenSweep()
	for _, c := range append(findSweeps(run.Measurements)[0].charts("why"), findScalings(run.Measurements)[0].charts("why")...) {
		if line := c.Series[0]; len(line.Y) != 5 || line.X[2] != 4 || !math.IsNaN(line.Y[2]) || math.IsNaN(line.Y[3]) {
			t.Errorf("%s has the line %+v", c.Title, line)
		}
		if len(c.Gaps) != 1 || c.Gaps[0] != (gap{Text: "failed at workers 4: the server died; its log ends: out of memory", Anchor: "why"}) {
			t.Errorf("%s has the gaps %+v", c.Title, c.Gaps)
		}
	}
	wantLines(t, rendered(t, OfRun(run).Text), `^  2 workers .*\n  4 workers +failed\n  8 workers `)
}

func TestAVendorThatFailedAPointHasAGapAndKeepsItsColour(t *testing.T) {
	run := sweptRun()
	for _, m := range run.Measurements {
		if first := m.Target == run.Targets[0].Name; first && (m.Workers == 4 || m.Query == "expansion_2") {
			*m = results.Measurement{Key: m.Key, Status: results.Failed, Reason: "out of memory"}
		}
	}
	view, err := compare.Vendors([][]*results.Run{{run}}, compare.DefaultOptions())
	check(t, err)
	wantLines(t, rendered(t, OfVendors(view).HTML), `"text":"failed at workers 4 · memgraph: out of memory","anchor":"reasons"`, `<section id="reasons">`,
		`"Throughput of each run"[^[]*\[[^[]*"series":\[{"name":"neo4j","style":"points","colour":1,`)
}

func TestASweepOfSearchesDrawsTheirRates(t *testing.T) {
	m := exactMaker()
	for workers, rate := range []float64{500, 0, 900} {
		search := m.capacity("lookup")
		search.Workers, search.Capacity.MaxRate = workers+1, rate
		search.Metrics[results.MaxRate] = results.NewSpread([]float64{rate})
	}
	c := findSweeps(m.run.Measurements)[0].charts("why")[0]
	if y := c.Series[0].Y; y[0] != 500 || !math.IsNaN(y[1]) || y[2] != 900 || c.Gaps[0].Text != "no rate held at workers 2" {
		t.Errorf("%+v", c)
	}
}
