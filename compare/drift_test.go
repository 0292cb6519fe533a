package compare_test

import (
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/results"
)

func onMachine(speed, qps float64) []*results.Run {
	return side(query("q", samples{results.QPS: around(qps, 10), results.P99: around(5/qps, 10), results.MachineSpeed: around(speed, 10)}))
}

func TestASlowerMachineIsNoRegression(t *testing.T) {
	wantError(t, compared(t, onMachine(100, 1000), onMachine(60, 500)).Err(), fault.ExitNoVerdict, "the machine's own speed differed by 66.7%")
	wantError(t, compared(t, onMachine(100, 1000), onMachine(99, 850)).Err(), fault.ExitGate, "1 slower")
	wantError(t, compared(t, onMachine(100, 1000), onMachine(60, 100)).Err(), fault.ExitGate, "1 slower")
	must(t, compared(t, onMachine(100, 1000), onMachine(100, 975)).Err())
}

func TestOneSampleASideIsNoPass(t *testing.T) {
	one := func(qps float64) []*results.Run { return side(query("q", samples{results.QPS: {qps}})) }
	wantError(t, compared(t, one(1000), one(60)).Err(), fault.ExitNoVerdict, "--repeat 10")
	c, err := compare.Compare(one(1000), one(60), compare.Options{Threshold: 0.02})
	must(t, err)
	must(t, c.Err())
}

func TestAServerThatDidNotStartFailsTheRunAndNotTheGate(t *testing.T) {
	down := side(with(query("q", nil), func(m *results.Measurement) {
		m.Status, m.Reason, m.Caveats = results.Failed, "no space left", []results.Caveat{{Code: results.NotStarted}}
	}))
	wantError(t, compared(t, side(query("q", nil)), down).Err(), fault.ExitRun, "in the head: no space left")
	wantError(t, compared(t, down, side(query("q", nil))).Err(), fault.ExitRun, "in the base: no space left")
}

func TestARareQueryOfAMixHasItsOwnVerdict(t *testing.T) {
	mix := func(rare float64) []*results.Run {
		m := query("q", nil)
		m.Mode, m.Mix = results.Mixed, []int{1000, 0, 99, 0, 0, 1}
		for _, mean := range around(1, 10) {
			m.Repetitions = append(m.Repetitions, results.Repetition{Load: &results.Load{Queries: []results.QueryTally{
				{Name: "filler", Tally: results.Tally{Successes: 990, Latency: latency.Summary{Count: 990, Mean: mean, Max: 9}}},
				{Name: "q", Tally: results.Tally{Successes: 10, Latency: latency.Summary{Count: 10, Mean: rare * mean, Max: 9}}},
			}}})
		}
		return side(m)
	}
	c := compared(t, mix(1), mix(1.5))
	if len(c.Rows) != 3 || c.Rows[0].Fails() || c.Rows[1].Verdict() != compare.NoChange || c.Rows[2].Key.Part != "q" || !c.Rows[2].Fails() {
		t.Errorf("%s %+v", c.Headline(), c.Rows)
	}
}

func TestAtAFixedRateLatencyStandsForThroughput(t *testing.T) {
	atRate := func(mean ...float64) []*results.Run {
		return side(with(query("q", samples{results.Mean: mean, results.P99: nil}), func(m *results.Measurement) { m.Rate.QPS = 1000 }))
	}
	wantError(t, compared(t, atRate(around(1, 10)...), atRate(around(5, 10)...)).Err(), fault.ExitGate, "1 slower")
	wantError(t, compared(t, atRate(1, 2, 1), atRate(1, 9, 2)).Err(), fault.ExitNoVerdict, "its mean may be 20% worse")
}

func TestAnotherSchemaOnTheSameDataIsADifference(t *testing.T) {
	on := func(content string, schema ...string) []*results.Run {
		runs := side(with(query("q", nil), func(m *results.Measurement) { m.Data = content + schema[len(schema)-1] }))
		runs[0].Datasets = []results.Dataset{{Fingerprint: runs[0].Measurements[0].Data, Content: content, Schema: schema}}
		return runs
	}
	c := compared(t, on("same", "id", "age"), on("same", "id", "email"))
	if len(c.Differences) != 1 || c.Differences[0].Values[0] != "age" || c.Differences[0].Values[1] != "email" {
		t.Errorf("%+v", c.Differences)
	}
	_, err := compare.Compare(on("one", "id"), on("other", "id"), compare.DefaultOptions())
	wantError(t, err, fault.ExitInput, "different data")
}

func TestHistoryTellsAFallFromASlowerMachine(t *testing.T) {
	for speedAfter, want := range map[float64]int{0: fault.ExitGate, 100: fault.ExitGate, 40: fault.ExitNoVerdict} {
		var runs []*results.Run
		for night, qps := range []float64{545, 423, 510, 470, 531, 440, 498, 455, 307, 90, 240, 120, 285, 101, 190} {
			given := samples{results.QPS: {qps}, results.MachineSpeed: {100}}
			if night >= 8 {
				given[results.MachineSpeed] = []float64{speedAfter}
			}
			run := side(query("q", given), query("steady", nil))[0]
			run.Started = time.Date(2026, 1, 1+night, 0, 0, 0, 0, time.UTC)
			runs = append(runs, run)
		}
		h, err := compare.NewHistory(runs, compare.DefaultHistoryOptions())
		must(t, err)
		if changes := h.Machines[0].Series[0].Changes; fault.ExitCode(h.RecentErr(10)) != want || want == fault.ExitGate && changes[0].Index != 8 {
			t.Errorf("at speed %v: %v, %+v", speedAfter, h.RecentErr(10), changes)
		}
	}
}
