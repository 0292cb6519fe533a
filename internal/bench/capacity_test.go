package bench

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

func searched(t *testing.T, f *fake, selector, objective string) *results.Run {
	threshold, err := results.ParseThreshold(objective)
	must(t, err)
	b := calibrated(t, f, selector)
	b.Method.Objective = []results.Threshold{threshold}
	b.Method.StepDuration = 2 * time.Second
	run, err := Run(t.Context(), casesOf(t, b), f.options(t))
	must(t, err)
	return run
}

func TestTheFiguresOfASearchAreThoseOfItsConfirmingStep(t *testing.T) {
	f := newFake(results.Native)
	run := searched(t, f, "main/find", "mean<1s")
	must(t, Outcome(run))
	m := run.Measurements[0]
	l := m.Repetitions[0].Load
	if rate := m.Capacity.MaxRate; rate < 960 || rate > 1000 || m.Capacity.UpTo != 0 || l.OpenLoop.Rate.QPS != rate || l.Seconds < 6 {
		t.Errorf("found %+v, with the figures %+v", m.Capacity, l)
	}
	if starts := strings.Count(f.story(), "start"); starts != 2 {
		t.Errorf("a search that only reads had %d starts", starts)
	}
}

func TestAnObjectiveThatNoRateHoldsFailsTheGate(t *testing.T) {
	run := searched(t, newFake(results.Native), "main/find", "mean<0.5ms")
	if err := Outcome(run); err == nil || !strings.Contains(err.Error(), "(it held at no rate)") {
		t.Errorf("got %v", err)
	}
	if said := describeRepetition(run.Measurements[0].Repetitions[0]); said != "no rate held" {
		t.Errorf("the progress line says %q", said)
	}
}

func TestASearchMakesNoWriteTwice(t *testing.T) {
	for _, foreign := range []bool{false, true} {
		f := newFake(results.External)
		f.foreign = foreign
		run := searched(t, f, "main/buy", "mean<1s")
		must(t, Outcome(run))
		if caveats := codes(run.Measurements[0].Caveats); slices.Contains(caveats, "not-restored") != foreign {
			t.Errorf("the caveats are %v", caveats)
		}
		last := f.loads[len(f.loads)-1]
		if distinct := slices.Compact(slices.Sorted(slices.Values(f.written))); len(distinct) != len(f.written) || (last.written > 0) != foreign || len(f.checked) == 0 {
			t.Errorf("%d of %d writes are distinct, and the last step met %+v", len(distinct), len(f.written), last)
		}
	}
}

func TestAStepThatRanOutOfParametersProvesNoRate(t *testing.T) {
	f := newFake(results.Native)
	f.cost = func(int) float64 { return 0.0001 }
	m := searched(t, f, "more/use_up", "mean<1s").Measurements[0]
	if m.Status != results.Failed || m.Capacity.MaxRate != 0 || !strings.Contains(m.Reason, "ran out of new parameter values") {
		t.Errorf("got %s: %s, with %+v", m.Status, m.Reason, m.Capacity)
	}
}

func TestTheErrorOfARunTellsWhichMeasurementFailed(t *testing.T) {
	run := &results.Run{Measurements: []*results.Measurement{
		{Key: results.Key{Target: "a", Query: "q", Mode: results.Isolated, Workers: 1}, Status: results.Done},
		{Key: results.Key{Target: "b", Query: "q", Mode: results.Isolated, Workers: 400}, Status: results.Failed},
	}}
	if err := Outcome(run); err == nil || !strings.HasSuffix(err.Error(), "q workers=400 on b") {
		t.Errorf("got %v", err)
	}
}
