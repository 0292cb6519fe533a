package report

import (
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

// scale multiplies each repetition's figure by its factor, or all of them by the only one.
func scale(m *results.Measurement, metric results.Metric, factors ...float64) {
	values := m.Metrics[metric].Values
	for i := range values {
		values[i] *= factors[i%len(factors)]
	}
	m.Metrics[metric] = results.NewSpread(values)
}

// provenRegressions has query_0 a little slower, and query_2 with far more CPU at the same throughput.
func provenRegressions(t testing.TB) *compare.Comparison {
	head := suiteRun(2, 4, 8, usual)
	scale(head.Measurements[0], results.QPS, 0.85)
	scale(head.Measurements[2], results.CPU, 2)
	return compared(t, suiteRun(1, 4, 8, usual), head)
}

// doubtfulFall has a server that did not start for query_0, and query_1 with far less throughput in two wild runs but surely less RAM.
func doubtfulFall(t testing.TB) *compare.Comparison {
	base, head := suiteRun(1, 2, 2, usual), suiteRun(2, 2, 2, usual)
	*base.Measurements[0] = results.Measurement{
		Key: base.Measurements[0].Key, Status: results.Failed, Reason: "the port is taken",
		Caveats: []results.Caveat{results.NewCaveat(results.NotStarted, "The server did not start.")},
	}
	scale(head.Measurements[1], results.QPS, 0.3, 0.003)
	scale(head.Measurements[1], results.PeakRAM, 0.1)
	return compared(t, base, head)
}

func TestTheWorstRegressionComesFirstWithItsOwnInterval(t *testing.T) {
	text := rendered(t, OfComparison(provenRegressions(t)).Text)
	wantLines(t, text,
		`^Regression: the CPU per query of query_2 is \S+% higher in the head$`, `In all: 2 slower`,
		`^Changes\n.*\n.*\nquery_2 `, `^Measurements\n.*\n.*\nquery_2 .* CPU \+\d\d\S*% to \+1\d\d% +CPU higher\nquery_0 .* QPS -\S+% to -\S+% +slower$`)
}

func TestALargeFallOutranksAGainAndAFailedStart(t *testing.T) {
	c := doubtfulFall(t)
	if ram := c.Rows[1].Delta(results.PeakRAM); ram.Verdict != compare.Faster {
		t.Fatalf("the gain is not proven: %+v", ram)
	}
	d := OfComparison(c)
	wantLines(t, d.verdict.headline, `: the throughput of query_1 may be 9\d\S*% lower in the head$`)
	wantLines(t, d.verdict.detail, `^query_0 failed in the base, which did not start\. In all: 1 undecided, 1 not started\.`)
	text := rendered(t, d.Markdown)
	wantLines(t, text, `^### Changes\n\n.*\n.*\n\| query_1 \| throughput .*\| too few runs \|`)
	if strings.Contains(text, "RAM lower") || strings.Contains(text, "-100%") {
		t.Errorf("the gain is the verdict, or an interval says nothing:\n%s", text)
	}
}

func TestAFailureNamesItsSide(t *testing.T) {
	head := newMaker(2)
	head.end("query_0", results.Failed, "out of memory")
	wantLines(t, rendered(t, OfComparison(compared(t, suiteRun(1, 1, 3, usual), head.run)).Text),
		`^Gate failed: query_0 failed in the head$`, `failed: query_0: in the head: out of memory`)
}

func TestAnIntervalLeavesOutAnEndThatSaysNothing(t *testing.T) {
	for want, ends := range map[string][2]float64{
		"too few runs": {-1, 1385407}, "+50% or more": {0.5, 1385407}, "-99.9% to -50%": {-0.999, -0.5}, "-40% to +200%": {-0.4, 2},
	} {
		if got := intervalCell(ends[0], ends[1]).text; got != want {
			t.Errorf("%v is %q, want %q", ends, got, want)
		}
	}
	if got := bounds(compare.Gap{Factor: 2, Low: 0.001, High: 4000}); got != "(too few runs)" {
		t.Errorf("a wild ratio between vendors has the bounds %q", got)
	}
}
