package bench

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

func scheduleOf(t *testing.T, budget time.Duration, benchmarks ...Benchmark) *Schedule {
	t.Helper()
	s, err := NewSchedule(casesOf(t, benchmarks...), budget)
	must(t, err)
	return s
}

// A ring has a fake for each side of a duel. A query takes a millisecond unless a test says otherwise.
type ring struct {
	base, head *fake
	benchmarks []Benchmark
	options    Options
}

func newRing(t *testing.T, selectors ...string) *ring {
	r := &ring{base: newFake(results.Native), head: newFake(results.Native)}
	fakes := map[string]*fake{compare.Base: r.base, compare.Head: r.head}
	for _, name := range []string{compare.Base, compare.Head} {
		fakes[name].inSlice = func(string) float64 { return 0.001 }
		b := fakes[name].benchmark(t, slices.Clone(selectors)...)
		b.Target.Name, b.Target.Config.Binary = name, name
		b.Method.Count, b.Method.WarmUp = 0, Steady
		r.benchmarks = append(r.benchmarks, b)
	}
	r.options = Options{CacheDir: t.TempDir(), newRunner: func(_ context.Context, c runners.Config) (runner, error) { return fakes[c.Binary], nil }}
	r.options.machineSpeed = func(time.Duration) float64 { return 1 }
	return r
}

func (r *ring) duel(t *testing.T) (c *compare.Comparison, err error) {
	t.Helper()
	const budget = time.Minute
	schedule := scheduleOf(t, budget, r.benchmarks...)
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		c, err = Duel(t.Context(), schedule, r.options, compare.DefaultOptions())
		if took := time.Since(began); took > budget || r.base.up+r.head.up != 0 || r.base.paused || r.head.paused {
			t.Errorf("it took %s of %s, and left %d servers", took, budget, r.base.up+r.head.up)
		}
	})
	return c, err
}

func TestReadsShareAFreshPairAndEachWriteEndsOne(t *testing.T) {
	r := newRing(t, "*")
	r.head.inSlice = func(string) float64 {
		if r.head.paused || !r.base.paused {
			t.Error("only the server whose slice it is may run")
		}
		return 0.001
	}
	c, err := r.duel(t)
	must(t, err)
	must(t, c.Err())
	round := " start find log_in buy start use_up"
	for _, f := range []*fake{r.base, r.head} {
		if want := "import start" + strings.Repeat(round, 3); !strings.HasPrefix(f.story(), want) {
			t.Errorf("got %q", f.story())
		}
	}
	if !slices.Equal(r.base.written, r.head.written) || len(r.base.written) == 0 {
		t.Errorf("the sides wrote %d and %d entries", len(r.base.written), len(r.head.written))
	}
}

func TestSlicesSeeASmallChangeOnAMachineThatStalls(t *testing.T) {
	r, random := newRing(t, "main/find", "more/log_in"), rand.New(rand.NewPCG(1, 0))
	machine := func() float64 {
		speed := 1 + math.Mod(float64(time.Now().Unix()), 3)
		if random.IntN(20) == 0 {
			speed *= 5
		}
		return 0.0002 * speed * (1 + 0.02*random.NormFloat64())
	}
	r.base.inSlice = func(string) float64 { return machine() }
	r.head.inSlice = func(query string) float64 { return machine() * map[string]float64{"find": 1.04, "log_in": 1}[query] }
	c, err := r.duel(t)
	must(t, err)
	if d := c.Rows[0].Delta(results.Typical); !d.Fails || math.Abs(d.Change+0.04) > 0.01 || c.Rows[1].Verdict() != compare.NoChange {
		t.Errorf("%s %+v", c.Headline(), d)
	}
}

func TestABusyFirstPairDoesNotShortenTheOthers(t *testing.T) {
	r := newRing(t, "main/buy")
	r.base.inSlice = func(string) float64 { return map[bool]float64{true: 0.1, false: 0.001}[len(r.base.loads) == 1] }
	r.head.inSlice = r.base.inSlice
	c, err := r.duel(t)
	must(t, err)
	if !c.Passed() || len(r.head.written) < 500 {
		t.Errorf("the last pair wrote %d: %s", len(r.head.written), c.Headline())
	}
}

func TestARareStallIsNotTrimmedAway(t *testing.T) {
	r, n := newRing(t, "main/find"), 0
	r.head.inSlice = func(string) float64 {
		if n++; n%50 == 0 {
			return 0.02
		}
		return 0.001
	}
	c, err := r.duel(t)
	must(t, err)
	if row := c.Rows[0]; !row.Delta(results.QPS).Fails || row.Delta(results.Typical).Fails {
		t.Errorf("%+v", row.Deltas)
	}
}

func TestASlowQueryDoesNotStarveTheOthers(t *testing.T) {
	r, random := newRing(t, "main/find", "more/log_in"), rand.New(rand.NewPCG(1, 0))
	for _, f := range []*fake{r.base, r.head} {
		f.inSlice = func(query string) float64 {
			return map[string]float64{"find": 2 + 4*random.Float64(), "log_in": 0.001}[query]
		}
	}
	c, err := r.duel(t)
	must(t, err)
	if fault.ExitCode(c.Err()) != fault.ExitNoVerdict || c.Rows[1].Verdict() != compare.NoChange {
		t.Errorf("%s %v", c.Headline(), c.Err())
	}
}

func TestAHeadThatHangsLaterDoesNotPassOnItsFirstPairs(t *testing.T) {
	r := newRing(t, "main/find")
	r.head.inSlice = func(string) float64 {
		if len(r.head.loads) == 4 {
			return 21
		}
		return 0.001
	}
	c, err := r.duel(t)
	must(t, err)
	if fault.ExitCode(c.Err()) != fault.ExitNoVerdict || !strings.Contains(c.Err().Error(), "a side that hangs") {
		t.Errorf("%s %v", c.Headline(), c.Err())
	}
}

func TestADuelTellsWhoFailed(t *testing.T) {
	for side, want := range map[string]compare.State{compare.Base: compare.New, compare.Head: compare.Failed} {
		r := newRing(t, "main")
		map[string]*fake{compare.Base: r.base, compare.Head: r.head}[side].inSlice = func(query string) float64 {
			return map[string]float64{"find": -1, "buy": 0.001}[query]
		}
		c, err := r.duel(t)
		must(t, err)
		if c.Rows[0].State != want || c.Rows[1].Verdict() != compare.NoChange {
			t.Errorf("the %s failed: %s", side, c.Headline())
		}
	}
}

func TestAServerThatDoesNotStartIsNoRegression(t *testing.T) {
	for _, goodStarts := range []int{0, 2} {
		r, starts := newRing(t, "main/find"), 0
		r.head.refuse = func() bool {
			starts++
			return starts > goodStarts
		}
		if _, err := r.duel(t); fault.ExitCode(err) != fault.ExitRun || !strings.Contains(err.Error(), "the head: out of memory") {
			t.Errorf("after %d starts: %v", goodStarts, err)
		}
	}
}

func TestWholeTurnsWhereSlicesCannotWork(t *testing.T) {
	for why, change := range map[string]func(*ring){
		"memory": func(r *ring) { r.options.freeRAM = func() int64 { return 2 << 20 } },
		"search": func(r *ring) {
			for i := range r.benchmarks {
				objective, _ := results.ParseThreshold("errors<1%")
				r.benchmarks[i].Method.Objective = []results.Threshold{objective}
				r.benchmarks[i].Method.StepDuration = 100 * time.Millisecond
			}
		},
		"rate": func(r *ring) {
			r.benchmarks[0].Method.Load.Rate.QPS = 100
			r.benchmarks[1].Method.Load.Rate.QPS = 100
		},
	} {
		r := newRing(t, "main")
		change(r)
		r.base.inSlice, r.head.inSlice = nil, nil
		c, err := r.duel(t)
		must(t, err)
		i := slices.Index(codes(c.Rows[0].Caveats), "whole-turns")
		if !c.Passed() || i < 0 || !strings.Contains(c.Rows[0].Caveats[i].Message, why) {
			t.Errorf("%s: %s %v", why, c.Headline(), c.Rows[0].Caveats)
		}
	}
}

func TestSlicesHaveAVulcanicWarmUpAndAnEarlierCount(t *testing.T) {
	r := newRing(t, "main/find")
	earlier := r.benchmarks[0]
	earlier.Method.Count = 77
	r.benchmarks[0].Method.WarmUp, r.benchmarks[1].Method.WarmUp = Vulcanic, Vulcanic
	_, err := r.duel(t)
	if err != nil || r.head.rehearsed[0] != time.Second {
		t.Errorf("got %v after the warm-ups %v", err, r.head.rehearsed)
	}

	r.options.CountsFrom = []*results.Run{measured(t, r.options, earlier)}
	r.options.Save = func(side *results.Run) error {
		if got := side.Measurements[0].Count; got != 77 {
			t.Errorf("%s ran %d queries", side.ID, got)
		}
		return nil
	}
	_, err = r.duel(t)
	must(t, err)
}

func TestSidesMayNotWriteToOneDatabaseThatCannotBeRestored(t *testing.T) {
	for selector, want := range map[string]int{"main/buy": fault.ExitInput, "main/find": 0} {
		r := newRing(t, selector)
		for i := range r.benchmarks {
			r.benchmarks[i].Target.Config = runners.Config{Place: results.External, NoImport: true}
		}
		if _, err := NewSchedule(casesOf(t, r.benchmarks...), 0); fault.ExitCode(err) != want {
			t.Errorf("%s: got %v", selector, err)
		}
	}
}

func TestABudgetTooSmallForAVerdictIsRefused(t *testing.T) {
	if _, err := NewSchedule(casesOf(t, newRing(t, "*").benchmarks...), time.Second); fault.ExitCode(err) != fault.ExitInput {
		t.Errorf("got %v", err)
	}
}

func TestTypicalRatesAreOfTheMiddleHalf(t *testing.T) {
	ms := func(times ...time.Duration) []time.Duration {
		for i := range times {
			times[i] *= time.Millisecond
		}
		return times
	}
	rates := typicalRates([]int64{10, 10, 40, 10}, ms(10, 90, 10, 10), ms(20, 10, 20, 70))
	if math.Abs(rates[0]-2000) > 1e-6 || math.Abs(rates[1]-1000) > 1e-6 {
		t.Errorf("got %v", rates)
	}
}
