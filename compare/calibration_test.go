package compare_test

import (
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/simulate"
)

// These are quick, seeded samples of the tables that scripts/benchmarks/verdicts prints for docs/method.md.

func noise(shape simulate.Shape) simulate.Noise { return simulate.Noise{Shape: shape, Size: 0.02} }

func rates(t *testing.T, trials int, trial func(seed uint64) (simulate.Outcome, error)) simulate.Rates {
	t.Helper()
	r, err := simulate.Repeat(1, trials, trial)
	must(t, err)
	return r
}

func TestCompareIsCalibrated(t *testing.T) {
	unlike := noise(simulate.Normal)
	unlike.Unlike = simulate.WideApart
	for name, n := range map[string]simulate.Noise{
		"normal": noise(simulate.Normal), "skewed": noise(simulate.Skewed), "outliers": noise(simulate.Outliers), "wide apart": unlike,
	} {
		// One query has the regression; the other 149 figures show the false alarms.
		s := simulate.Scenario{Noise: n, Queries: 50, Regression: 0.15}
		r := rates(t, 60, func(seed uint64) (simulate.Outcome, error) { return s.Compare(seed, 1, 1, 10) })
		if r.FalseAlarm > 0.02 || r.Dismissed > 0.02 || name == "normal" && (r.Caught < 0.9 || r.Decided < 0.95) {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestNoiseSharedByAFileRaisesNoAlarm(t *testing.T) {
	s := simulate.Scenario{Noise: simulate.Noise{Shape: simulate.Normal, Size: 0.01, PerFile: 0.03}, Queries: 20}
	if r := rates(t, 50, func(seed uint64) (simulate.Outcome, error) { return s.Compare(seed, 4, 1, 5) }); r.FalseAlarm > 0.025 {
		t.Errorf("%+v", r)
	}
}

func TestTheDriftOfOneFileRaisesNoAlarm(t *testing.T) {
	s := simulate.Scenario{Noise: simulate.Noise{Shape: simulate.Normal, Size: 0.02, PerFile: 0.01}, Queries: 50, Regression: 0.15}
	if r := rates(t, 100, func(seed uint64) (simulate.Outcome, error) { return s.Compare(seed, 1, 1, 10) }); r.FalseAlarm > 0.02 || r.Caught < 0.9 {
		t.Errorf("%+v", r)
	}
}

func TestDuelIsCalibrated(t *testing.T) {
	s := simulate.Scenario{Noise: noise(simulate.Normal), Queries: 4, Regression: 0.06}
	r := rates(t, 30, func(seed uint64) (simulate.Outcome, error) { return s.Duel(t.Context(), seed, 0.005) })
	if r.FalseAlarm > 0 || r.Caught < 0.95 || r.Decided < 0.9 || r.Runs > 20 {
		t.Errorf("%+v", r)
	}
}

func TestHistoryIsCalibrated(t *testing.T) {
	for name, shape := range map[string]simulate.Shape{"skewed": simulate.Skewed, "outliers": simulate.Outliers, "two modes": simulate.TwoModes} {
		s := simulate.Scenario{Noise: noise(shape), Queries: 10, Regression: 0.06}
		if r := rates(t, 100, func(seed uint64) (simulate.Outcome, error) { return s.History(seed, 60, 20) }); r.FalseAlarm > 0.025 || r.Caught < 0.85 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}
