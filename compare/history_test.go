package compare_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/testsupport/simulate"
	"github.com/benchgraph/benchgraph/results"
)

// nights returns runs of two queries with 1% noise. The first query's throughput is lower by worse(night), counted from 0.
func nights(n int, worse func(night int) float64) []*results.Run {
	suite := simulate.NewSuite(1, 2, simulate.Noise{Shape: simulate.Normal, Size: 0.01})
	runs := make([]*results.Run, n)
	for night := range runs {
		runs[night] = suite.Run(1, simulate.Regression(worse(night)))
	}
	return runs
}

func during(from, to int, size float64) func(int) float64 {
	return func(night int) float64 {
		if from <= night && night < to {
			return size
		}
		return 0
	}
}

func historyOf(t *testing.T, runs []*results.Run) *compare.History {
	t.Helper()
	h, err := compare.NewHistory(runs, compare.DefaultHistoryOptions())
	must(t, err)
	return h
}

func wantChanges(t *testing.T, h *compare.History, want ...string) {
	t.Helper()
	var got []string
	for _, m := range h.Machines {
		for _, s := range m.Series {
			for _, c := range s.Changes {
				got = append(got, fmt.Sprintf("%s %s %s at %d", s.Key.Query, s.Metric, c.Verdict, c.Index))
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestChangePoints(t *testing.T) {
	wantChanges(t, historyOf(t, nights(60, during(40, 60, 0.06))), "q00 qps slower at 40")
	wantChanges(t, historyOf(t, nights(8, during(4, 8, 0.3))), "q00 qps slower at 4")
	wantChanges(t, historyOf(t, nights(60, during(57, 60, 0.2))), "q00 qps slower at 57")
	wantChanges(t, historyOf(t, nights(1000, during(500, 506, 0.1))), "q00 qps slower at 500", "q00 qps faster at 506")
	wantChanges(t, historyOf(t, nights(90, func(night int) float64 { return 0.1 * float64(night/30) })), "q00 qps slower at 30", "q00 qps slower at 60")
	// Two bad nights, the last night alone, and a step under the threshold.
	wantChanges(t, historyOf(t, nights(60, during(30, 32, 0.5))))
	wantChanges(t, historyOf(t, nights(60, during(59, 60, 0.5))))
	wantChanges(t, historyOf(t, nights(400, during(200, 400, 0.015))))
}

func TestHistoryNamesCommitsSizeAndCause(t *testing.T) {
	runs := nights(40, during(30, 40, 0.2))
	for i, run := range runs {
		run.Started = run.Started.Add(-time.Duration(i) * 48 * time.Hour) // old commits were measured last
		if i >= 30 {
			run.Host.Kernel = "7.0"
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
	h := historyOf(t, runs)
	c := h.Machines[0].Series[0].Changes[0]
	if c.Range() != "0000000030..0000000031" || c.Low > -0.2 || c.High < -0.2 || c.High-c.Low > 0.02 || !near(c.After/c.Before-1, c.Change) {
		t.Errorf("got %s %+v", c.Range(), c)
	}
	if diff := cmp.Diff([]compare.Difference{{Name: "kernel", Values: []string{"not set", "7.0"}}}, c.Differences); diff != "" {
		t.Error(diff)
	}
	must(t, h.RecentErr(9))
	wantError(t, h.RecentErr(10), fault.ExitGate, "throughput of simulated/default/suite/q00 in 0000000030..0000000031")
	must(t, historyOf(t, nights(40, during(30, 35, 0.2))).RecentErr(20))
}

func TestARegressionThatIsHalfMendedStillHolds(t *testing.T) {
	h := historyOf(t, nights(40, func(night int) float64 { return during(30, 35, 0.4)(night) + during(35, 40, 0.25)(night) }))
	wantChanges(t, h, "q00 qps slower at 30", "q00 qps faster at 35")
	wantError(t, h.RecentErr(10), fault.ExitGate, "throughput of simulated/default/suite/q00")
}

func TestASeriesThatBeganAgainIsUndecidedUntilItCanShowAStep(t *testing.T) {
	for _, change := range []func(*results.Run){
		func(r *results.Run) { r.Host.CPU = "another CPU" },
		func(r *results.Run) { r.Measurements[0].Pool = "another" },
	} {
		runs := nights(26, during(20, 26, 0.5))
		for _, run := range runs[20:] {
			change(run)
		}
		wantError(t, historyOf(t, runs[:25]).RecentErr(10), fault.ExitNoVerdict, "machine, pool or data changed")
		must(t, historyOf(t, runs).RecentErr(10))
		// The first nights have nothing to fall from.
		must(t, historyOf(t, runs[:2]).RecentErr(10))
	}
}

func TestHistoryKeepsUnlikeThingsApart(t *testing.T) {
	for name, change := range map[string]func(*results.Run){
		"machine":      func(r *results.Run) { r.Host.CPU = "another CPU" },
		"pool":         func(r *results.Run) { r.Measurements[0].Pool = "another" },
		"workers":      func(r *results.Run) { r.Measurements[0].Workers = 1 },
		"objective":    func(r *results.Run) { r.Measurements[0].Capacity = &results.Capacity{Objective: []string{"p99<5ms"}} },
		"wrong answer": func(r *results.Run) { missing("rows of q00: 1")(r.Measurements[0]) },
		"failure":      func(r *results.Run) { r.Measurements[0].Status = results.Failed },
	} {
		t.Run(name, func(t *testing.T) {
			runs := nights(40, during(25, 40, 0.5))
			for i, run := range runs[25:] {
				run.Host.Name, run.Host.RAM = fmt.Sprint("runner-", i), run.Host.RAM-int64(i)<<12
				change(run)
			}
			h := historyOf(t, runs)
			wantChanges(t, h)
			if (len(h.Machines) == 2) != (name == "machine") || len(h.Machines) > 2 {
				t.Errorf("%d machines", len(h.Machines))
			}
		})
	}
}

func TestHistoryStartsAnewWhereAVendorsOwnTextChanged(t *testing.T) {
	for earlier, changes := range map[string]bool{"another text": false, "this text": true, "": true} {
		runs := nights(40, during(25, 40, 0.5))
		for i, run := range runs {
			run.Measurements[0].Text = "this text"
			if i < 25 {
				run.Measurements[0].Text = earlier
			}
		}
		if err := historyOf(t, runs).RecentErr(20); (err != nil) != changes {
			t.Errorf("after %q got %v", earlier, err)
		}
	}
}

func TestHistoryDoesNotMistakeCountsAndCachesForChanges(t *testing.T) {
	runs := nights(40, during(0, 0, 0))
	for i, run := range runs {
		seconds := 10.0
		if i >= 20 {
			seconds = 12
			for _, m := range run.Measurements {
				m.Count *= 2
				m.Metrics[results.PeakRAM] = results.NewSpread([]float64{2 * m.Metrics[results.PeakRAM].Mean})
			}
		}
		run.Measurements[0].Writes = true
		run.Datasets = []results.Dataset{{Target: "memgraph", Name: "simulated", Variant: "default", Import: results.Import{Seconds: seconds}}}
	}
	wantChanges(t, historyOf(t, runs), "q01 ram slower at 20")
}

func TestAFailureInTheLatestResultFailsTheHistorysGate(t *testing.T) {
	runs := nights(10, during(0, 0, 0))
	runs[8].Measurements[1].Status, runs[8].Measurements[1].Reason = results.Failed, "it crashed"
	must(t, historyOf(t, runs).RecentErr(10))
	h := historyOf(t, runs[:9])
	wantError(t, h.RecentErr(10), fault.ExitGate, "q01: it crashed")
	must(t, h.RecentErr(0))
}

func TestLatencyThatRisesWithTheHighestRateIsNoRegression(t *testing.T) {
	var runs []*results.Run
	for night, wobble := range around(1, 20) {
		runs = append(runs, side(search(wobble*float64(1000*(1+night/10))))...)
	}
	wantChanges(t, historyOf(t, runs), "q qps faster at 10", "q max-rate faster at 10")
}

func TestHistoryCaveats(t *testing.T) {
	h, err := compare.ReadHistory([]string{"../results/testdata/mgbench-3.12.json"}, compare.DefaultHistoryOptions())
	must(t, err)
	wantCaveat(t, h.Caveats, compare.ShortHistory, "at least 3 runs before it and 3 after, and there are 1 in all on Linux")
	wantCaveat(t, h.Caveats, compare.Undated, "file names")
	everyTenth := nights(60, func(night int) float64 { return during(5, 6, 0.3)(night % 10) })
	wantCaveat(t, historyOf(t, everyTenth).Caveats, compare.Spiky, "runs in throughput")
	_, err = compare.NewHistory(side(), compare.DefaultHistoryOptions())
	wantError(t, err, fault.ExitInput, "no successful measurement")
}

func TestAnySeriesGivesOrderedFiniteChanges(t *testing.T) {
	level := rapid.SampledFrom([]float64{0, 1, 1.04, 2, 1e-20, 1e20})
	rapid.Check(t, func(t *rapid.T) {
		var runs []*results.Run
		for _, value := range rapid.SliceOfN(level, 1, 6).Draw(t, "levels") {
			runs = append(runs, slices.Repeat(side(query("q", samples{results.QPS: {value}})), rapid.IntRange(1, 12).Draw(t, "length"))...)
		}
		h, err := compare.NewHistory(runs, compare.HistoryOptions{Metrics: []results.Metric{results.QPS}})
		if err != nil {
			t.Fatal(err)
		}
		last := 0
		for _, c := range h.Machines[0].Series[0].Changes {
			if _, err := json.Marshal([]float64{c.Before, c.After, c.Change, c.Low, c.High}); err != nil || c.Index < last+3 || c.Index > len(runs)-3 {
				t.Fatalf("%+v after %d: %v", c, last, err)
			}
			last = c.Index
		}
	})
}
