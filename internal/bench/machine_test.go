package bench

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/results"
)

func codes(caveats []results.Caveat) (all []results.CaveatCode) {
	for _, c := range caveats {
		all = append(all, c.Code)
	}
	return all
}

func TestClientGetsWholeCoresOfItsOwn(t *testing.T) {
	four, two := [][]int{{0, 4}, {1, 5}, {2, 6}, {3, 7}}, [][]int{{0, 2}, {1, 3}}
	for _, c := range []struct {
		cores          [][]int
		server, client CPUChoice
		want           [][]int
	}{
		{four, CPUChoice{}, CPUChoice{}, [][]int{{0, 1, 2, 4, 5, 6}, {3, 7}}},
		{two, CPUChoice{}, CPUChoice{}, [][]int{nil, nil}},
		{two, CPUChoice{}, CPUChoice{true, []int{1}}, [][]int{{0, 2, 3}, {1}}},
		{two, CPUChoice{true, []int{1}}, CPUChoice{}, [][]int{{1}, {0, 2, 3}}},
		{four, CPUChoice{Given: true}, CPUChoice{}, [][]int{nil, nil}},
	} {
		server, client := partCores(c.cores, c.server, c.client)
		if diff := cmp.Diff(c.want, [][]int{server, client}); diff != "" {
			t.Errorf("%+v: %s", c, diff)
		}
	}
}

func TestNoiseIsWhatNeitherServerNorClientUsed(t *testing.T) {
	metered := results.Repetition{Load: &results.Load{ClientCPUSeconds: 2}, Usage: &results.Usage{CPUSeconds: 10}}
	for name, c := range map[string]struct {
		use  machineUse
		r    results.Repetition
		want []results.CaveatCode
	}{
		"quiet":     {machineUse{busy: 12.5, total: 20}, metered, nil},
		"other":     {machineUse{busy: 18, total: 20}, metered, []results.CaveatCode{"other-load"}},
		"unmetered": {machineUse{busy: 18, total: 20}, results.Repetition{Load: metered.Load}, nil},
		"crowded":   {machineUse{busy: 12, stolen: 2, total: 20, swappedBytes: 1 << 30}, metered, []results.CaveatCode{"swapping", "cpu-steal"}},
	} {
		if diff := cmp.Diff(c.want, codes(c.use.noise(c.r))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if got := codes(governorCaveats(results.Host{Governor: "powersave"})); len(got) != 1 {
		t.Errorf("a power-saving governor gave %v", got)
	}
}

func TestDrift(t *testing.T) {
	for _, c := range []struct {
		successes []int64
		want      bool
	}{
		{[]int64{1000, 1020, 980, 1010, 990, 1000, 30}, false},
		{[]int64{1000, 1100, 1200, 1300, 1400, 1500, 30}, true},
		{[]int64{1000, 900, 800, 700, 600, 500, 30}, true},
		{[]int64{4, 3, 5, 6, 7, 6, 1}, false},
	} {
		var s results.Load
		for _, n := range c.successes {
			s.Intervals = append(s.Intervals, results.Interval{Seconds: 1, Successes: n})
		}
		if change, drifted := drift(&s); drifted != c.want {
			t.Errorf("%v: drifted is %v, by %v", c.successes, drifted, change)
		}
	}
}
