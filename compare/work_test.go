package compare_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

func writes(count int64, seconds, qps float64) []*results.Run {
	return side(with(query("q", samples{results.QPS: around(qps, 10)}), func(m *results.Measurement) {
		m.Writes, m.Count, m.Settings.TimeLimit = true, count, seconds
	}))
}

func TestWritesAreJudgedOnlyAtOneCount(t *testing.T) {
	for name, c := range map[string]struct {
		base, head []*results.Run
		verdict    compare.Verdict
		code       int
	}{
		"one count":        {writes(1500, 0, 1000), writes(1500, 0, 660), compare.Slower, fault.ExitGate},
		"one time":         {writes(1500, 5, 1000), writes(1000, 5, 660), compare.Slower, fault.ExitGate},
		"looks slower":     {writes(1500, 0, 1000), writes(3000, 0, 660), compare.NotJudged, fault.ExitNoVerdict},
		"looks the same":   {writes(3000, 0, 1000), writes(1500, 0, 1000), compare.NotJudged, fault.ExitNoVerdict},
		"two times":        {writes(0, 5, 1000), writes(0, 10, 1000), compare.NotJudged, fault.ExitNoVerdict},
		"alike on average": {slices.Concat(writes(1000, 0, 1000), writes(3000, 0, 1000)), writes(2000, 0, 1000), compare.NotJudged, fault.ExitNoVerdict},
	} {
		got := compared(t, c.base, c.head)
		if verdict := got.Rows[0].Delta(results.QPS).Verdict; verdict != c.verdict || fault.ExitCode(got.Err()) != c.code || got.Passed() {
			t.Errorf("%s: %s and %v", name, verdict, got.Err())
		}
		if c.code == fault.ExitNoVerdict && !strings.HasPrefix(got.Headline(), "Undecided") {
			t.Errorf("%s: %s", name, got.Headline())
		}
	}
}

func TestAHistoryDoesNotJudgeWritesAcrossCounts(t *testing.T) {
	historyOf := func(laterCount int64) *compare.History {
		var runs []*results.Run
		for night, noise := range around(1, 16) {
			count, qps := int64(1500), 1000.0
			if night >= 10 {
				count, qps = laterCount, 660
			}
			runs = append(runs, writes(count, 0, qps*noise)...)
		}
		h, err := compare.NewHistory(runs, compare.DefaultHistoryOptions())
		must(t, err)
		return h
	}
	wantError(t, historyOf(1500).RecentErr(10), fault.ExitGate, "1 regression")
	recounted := historyOf(3000)
	wantError(t, recounted.RecentErr(10), fault.ExitNoVerdict, "its count changed")
	wantCaveat(t, recounted.Caveats, compare.UnlikeCounts, "basic/q")
	must(t, recounted.RecentErr(5))
	if !strings.HasPrefix(recounted.Headline(), "No change point") {
		t.Error(recounted.Headline())
	}
}

func TestAGateThatJudgesNothingDoesNotPass(t *testing.T) {
	options := compare.DefaultOptions()
	options.Gate = []results.Metric{results.P99}
	_, err := compare.Compare(side(search(1000)), side(search(500)), options)
	wantError(t, err, fault.ExitInput, "is not judged, because it was taken at the highest rate")
}

func TestACachedImportIsNoSample(t *testing.T) {
	imported := func(seconds float64, cached bool) []*results.Run {
		runs := side(query("q", nil))
		runs[0].Datasets = []results.Dataset{{Target: "memgraph", Name: "social", Import: results.Import{Seconds: seconds, Cached: cached}}}
		return runs
	}
	for _, r := range compared(t, imported(10, false), imported(20, true)).Rows {
		if d := r.Delta(results.ImportTime); d != nil && (d.HasChange || d.Head.Values != nil) {
			t.Errorf("got %+v", d)
		}
	}
	_, err := compare.NewHistory(imported(20, true), compare.HistoryOptions{Metrics: []results.Metric{results.ImportTime}})
	wantError(t, err, fault.ExitInput, "has import time")
}

func TestTheRangeOfASearchIsShown(t *testing.T) {
	unsettled := side(with(search(3916), func(m *results.Measurement) { m.Capacity.UpTo = 7763 }))
	wantCaveat(t, compared(t, side(search(3916)), unsettled).Rows[0].Caveats, compare.Unsettled, "3,916 to 7,763")
	h, err := compare.NewHistory(unsettled, compare.DefaultHistoryOptions())
	must(t, err)
	wantCaveat(t, h.Caveats, compare.Unsettled, "3,916 to 7,763")
}

// Looking for outliers anew after each one would take minutes.
func TestAVeryLargeSample(t *testing.T) {
	large := side(query("q", samples{results.QPS: append(around(1000, 500_000), 1e9)}))
	if d := compared(t, large, large).Rows[0].Delta(results.QPS); !strings.Contains(d.Note, "1 outlier of the head") {
		t.Error(d.Note)
	}
}

func TestADuelIsAdvisedOnlyWhereItCanRun(t *testing.T) {
	for mode, advice := range map[results.Mode]string{results.Isolated: "in a duel", results.Replayed: "on a quieter machine"} {
		once := side(with(query("q", samples{results.QPS: {1000}}), func(m *results.Measurement) { m.Mode = mode }))
		wantError(t, compared(t, once, once).Err(), fault.ExitNoVerdict, "--repeat 10, or "+advice)
	}
}
