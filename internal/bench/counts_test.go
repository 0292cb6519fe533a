package bench

import (
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/results"
)

func calibrated(t *testing.T, f *fake, selector string) Benchmark {
	b := f.benchmark(t, selector)
	b.Method.Count = 0
	return b
}

func TestEveryBuildOnAMachineGetsOneCount(t *testing.T) {
	for _, place := range []results.Place{results.Native, results.External} {
		f := newFake(place)
		options := f.options(t)
		first := measured(t, options, calibrated(t, f, "main"))
		f.info.Build = "five times slower"
		f.info.Settings = map[string]string{"new": "1"}
		f.cost = func(int) float64 { return 0.005 }
		second := measured(t, options, calibrated(t, f, "main"))
		for i, m := range second.Measurements {
			if want := first.Measurements[i].Count; want < 990 || want > 1010 || m.Count != want || m.Repetitions[0].Load.Successes != want {
				t.Errorf("%s: %s had %d and then %d", place, m.Query, want, m.Count)
			}
		}
		options.LoadCounts = false
		if again := measured(t, options, calibrated(t, f, "main/find")).Measurements[0].Count; again > 210 {
			t.Errorf("%s: a new calibration gave %d", place, again)
		}
	}
}

func TestAWriteThatSlowsDownIsCutOnceAndForAll(t *testing.T) {
	f := newFake(results.Native)
	f.cost = func(written int) float64 { return 0.0001 + 0.00001*float64(written) }
	options, b := f.options(t), calibrated(t, f, "main/buy")
	b.Method.Repeat = 3
	first := measured(t, options, b).Measurements[0]
	f.info.Build = "faster"
	f.cost = nil
	second := measured(t, options, b).Measurements[0]
	for _, r := range slices.Concat(first.Repetitions, second.Repetitions) {
		if r.Load.Successes != first.Count || r.Load.Seconds > 2.2 || second.Count != first.Count {
			t.Errorf("%d of %d writes took %v s", r.Load.Successes, first.Count, r.Load.Seconds)
		}
	}
}

func TestCalibrationLeavesNoWriteBehind(t *testing.T) {
	for _, c := range []struct {
		place   results.Place
		foreign bool
		want    string
	}{
		{results.Native, false, "import start calibrate start buy"},
		{results.External, false, "import calibrate import buy"},
		{results.External, true, "import buy"},
	} {
		f := newFake(c.place)
		f.foreign = c.foreign
		f.traits.Rollback = false
		m := measured(t, f.options(t), calibrated(t, f, "main/buy")).Measurements[0]
		if f.story() != c.want || f.loads[0].written > 0 || slices.Contains(codes(m.Caveats), "not-calibrated") != c.foreign {
			t.Errorf("%+v: got %q and %v", c, f.story(), m.Caveats)
		}
	}
}

func TestAJVMIsCalibratedAfterItsOwnWarmUp(t *testing.T) {
	f := newFake(results.Native)
	f.traits.JIT = true
	b := calibrated(t, f, "main/find")
	b.Method.WarmUp = Steady
	b.Method.Repeat = 2
	if m := measured(t, f.options(t), b).Measurements[0]; f.story() != "import start calibrate find start find" || m.Count < 990 {
		t.Errorf("got %q and a count of %d", f.story(), m.Count)
	}
}

func TestCountsComeFromAnEarlierResult(t *testing.T) {
	f := newFake(results.Native)
	options := f.options(t)
	options.CountsFrom = []*results.Run{measured(t, options, f.benchmark(t, "main/buy"))}
	run := measured(t, options, calibrated(t, f, "main"))
	buy, find := run.Measurements[0], run.Measurements[1]
	if buy.Count != 10 || strings.Count(f.story(), "calibrate") != 1 || !slices.Contains(codes(find.Caveats), "no-earlier-count") {
		t.Errorf("got %q, a count of %d and %v", f.story(), buy.Count, find.Caveats)
	}
}
