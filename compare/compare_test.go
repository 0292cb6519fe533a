package compare_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

func ExampleCompare() {
	base := side(query("read", nil), query("write", nil))
	head := side(query("read", samples{results.QPS: around(900, 10)}), query("write", nil))
	c, _ := compare.Compare(base, head, compare.DefaultOptions())
	d := c.Rows[0].Delta(results.QPS)
	fmt.Println(c.Headline())
	fmt.Printf("%s: %+.1f%% (%+.1f%% to %+.1f%%)\n", c.Rows[0].Name, 100*d.Change, 100*d.Low, 100*d.High)
	fmt.Printf("%s overall: %+.1f%%\n", c.Overall[0].Metric, 100*c.Overall[0].Change)
	// Output:
	// Regression: 1 slower, 1 unchanged.
	// social/small/basic/read: -10.0% (-13.1% to -6.8%)
	// qps overall: -5.1%
}

func TestVerdicts(t *testing.T) {
	noisy := []float64{800, 1200, 900, 1100, 1000}
	constant := func(v float64, n int) []float64 { return slices.Repeat([]float64{v}, n) }
	for name, c := range map[string]struct {
		metric     results.Metric
		base, head []float64
		want       compare.Verdict
		fails      bool
	}{
		"lower throughput":          {results.QPS, around(1000, 10), around(950, 10), compare.Slower, true},
		"higher throughput":         {results.QPS, around(1000, 10), around(1050, 10), compare.Faster, false},
		"higher latency":            {results.P99, around(1, 10), around(1.05, 10), compare.Slower, true},
		"less RAM":                  {results.PeakRAM, around(1000, 10), around(900, 10), compare.Faster, false},
		"more CPU":                  {results.CPU, around(1, 10), around(2, 10), compare.Slower, true},
		"an ungated metric":         {results.Startup, around(1, 10), around(2, 10), compare.Slower, false},
		"sure but small":            {results.QPS, around(1000, 20), around(985, 20), compare.NoChange, false},
		"large but noisy":           {results.QPS, noisy, []float64{750, 1100, 850, 1000, 900}, compare.NotEnoughData, false},
		"equal but noisy":           {results.QPS, noisy, noisy, compare.NotEnoughData, false},
		"one sample a side":         {results.QPS, []float64{1000}, []float64{100}, compare.Unproven, false},
		"one sample in the head":    {results.QPS, around(1000, 10), []float64{100}, compare.Unproven, false},
		"three runs, halved":        {results.QPS, around(1000, 3), around(500, 3), compare.Slower, true},
		"no variance":               {results.PeakRAM, constant(100, 5), constant(100, 5), compare.NoChange, false},
		"one step apart by chance":  {results.PeakRAM, constant(100, 3), constant(108, 3), compare.NotEnoughData, false},
		"one step apart every time": {results.PeakRAM, constant(100, 10), constant(112, 10), compare.Slower, true},
		"no variance, doubled":      {results.PeakRAM, constant(100, 3), constant(200, 3), compare.Slower, true},
		"one outlier alone":         {results.QPS, around(1000, 10), append(around(1000, 9), 500), compare.NoChange, false},
		"behind an outlier":         {results.QPS, append(around(1000, 9), 500), around(950, 10), compare.Slower, true},
		"never an error":            {results.ErrorRate, constant(0, 2), constant(0, 2), compare.NoChange, false},
		"errors from none":          {results.ErrorRate, constant(0, 10), around(0.01, 10), compare.Slower, false},
		"throughput to nothing":     {results.QPS, around(1000, 10), constant(0, 10), compare.Slower, true},
	} {
		t.Run(name, func(t *testing.T) {
			got := compared(t, side(query("q", samples{c.metric: c.base})), side(query("q", samples{c.metric: c.head})))
			d := got.Rows[0].Delta(c.metric)
			if d.Verdict != c.want || (fault.ExitCode(got.Err()) == fault.ExitGate) != c.fails {
				t.Errorf("got %+v (%s), want %s", d, got.Headline(), c.want)
			}
			if (d.RunsNeeded > len(c.head)) != (c.want == compare.NotEnoughData) {
				t.Errorf("%s, yet %d runs are needed", d.Verdict, d.RunsNeeded)
			}
		})
	}
}

// TestIntervalIsStudents takes its bounds from a table: t is 2.306 for 95% at 8 degrees of freedom.
func TestIntervalIsStudents(t *testing.T) {
	base, head := []float64{100, 110, 121, 133.1, 146.41}, []float64{200, 220, 242, 266.2, 292.82}
	d := compared(t, side(query("q", samples{results.QPS: base})), side(query("q", samples{results.QPS: head}))).Rows[0].Delta(results.QPS)
	// The logarithms are ln 1.1 apart, so the standard error is ln 1.1 too. The drift of saved runs adds 0.03 to each side.
	if !near(d.Change, 1) || !near(d.Low, 1.60537/math.Exp(0.03)-1) || !near(d.High, 2.49163*math.Exp(0.03)-1) || !near(d.Base.Centre, 121) {
		t.Errorf("got %+v", d)
	}
}

func TestAGainDoesNotHideWhatIsUndecided(t *testing.T) {
	noisy := []float64{800, 1200, 900, 1100}
	c := compared(t, side(query("q", samples{results.QPS: noisy})), side(query("q", samples{results.QPS: noisy, results.PeakRAM: around(1<<29, 10)})))
	if !strings.HasPrefix(c.Headline(), "Undecided") || c.Verdict() != compare.NotEnoughData || c.Undecided() != 1 {
		t.Errorf("%s %s", c.Headline(), c.Verdict())
	}
}

func TestGateAndThreshold(t *testing.T) {
	base := side(query("q", samples{results.CPU: around(1, 10)}))
	head := side(query("q", samples{results.CPU: around(1.2, 10), results.QPS: around(950, 10)}))
	for _, c := range []struct {
		options compare.Options
		passes  bool
	}{
		{compare.Options{Threshold: 0.02}, false},
		{compare.Options{Threshold: 0.1}, false},
		{compare.Options{Threshold: 0.1, Gate: []results.Metric{results.QPS}}, true},
		{compare.Options{Threshold: 0.1, Gate: []results.Metric{results.CPU}}, false},
		{compare.Options{Gate: []results.Metric{results.P99}}, true},
	} {
		got, err := compare.Compare(base, head, c.options)
		must(t, err)
		if got.Passed() != c.passes {
			t.Errorf("%+v: %s", c.options, got.Headline())
		}
	}
	_, err := compare.Compare(base, head, compare.Options{Gate: []results.Metric{results.P999}})
	wantError(t, err, fault.ExitInput, "nothing to gate on")
	_, err = compare.Compare(base, head, compare.Options{Threshold: 0.1, Margin: 0.05})
	wantError(t, err, fault.ExitInput, "must be above the threshold")
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]float64{"2%": 0.02, "0.5 %": 0.005, "0.05": 0.05, "0": 0, "50%": 0.5} {
		if got, err := compare.ParseSize(text); err != nil || !near(got, want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"5": "5 could be 5% or 500%", "0.5": "0.5% or 50%", "-1%": "not a size", "NaN": "not a size", "": "not a size"} {
		_, err := compare.ParseSize(text)
		wantError(t, err, fault.ExitInput, want)
	}
}

func TestStates(t *testing.T) {
	ended := func(name string, status results.Status) *results.Measurement {
		return &results.Measurement{Key: query(name, nil).Key, Status: status, Reason: "because"}
	}
	base := side(query("fails", nil), query("flaky", nil), query("gone", nil), query("dropped", nil), ended("fixed", results.Failed), ended("never", results.Skipped))
	head := slices.Concat(
		side(ended("fails", results.Failed), query("flaky", nil), ended("dropped", results.Skipped), query("fixed", nil), ended("never", results.Skipped), query("new", nil)),
		side(ended("flaky", results.Failed)),
	)
	c := compared(t, base, head)
	var got []string
	for _, r := range c.Rows {
		got = append(got, fmt.Sprint(r.Key.Query, " ", r.State, " ", r.Fails(), " ", r.Reason))
	}
	want := []string{
		"fails failed true because", "flaky failed true because", "gone vanished true ", "dropped vanished true skipped in the head: because",
		"fixed new false failed in the base: because", "never skipped false skipped in the head: because", "new new false ",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	wantError(t, c.Err(), fault.ExitGate, "2 failed, 2 vanished, 2 new, 1 skipped")
	wantError(t, compared(t, side(query("q", nil)), side()).Err(), fault.ExitGate, "1 vanished")

	options := compare.DefaultOptions()
	options.Exclude = []string{"gone"}
	c, err := compare.Compare(side(query("q", nil), query("gone", nil)), side(query("q", nil)), options)
	must(t, err)
	must(t, c.Err())
}

func TestAGatedMetricThatASideLacksIsNeverSilent(t *testing.T) {
	whole, noRAM, noP99 := side(query("q", nil)), side(query("q", samples{results.PeakRAM: nil})), side(query("q", samples{results.P99: nil}))
	fast, slow := side(query("q", samples{results.Max: {1}})), side(query("q", samples{results.Max: {1}, results.P99: nil}))
	wantError(t, compared(t, whole, noRAM).Err(), fault.ExitGate, "1 without a gated metric")
	for want, c := range map[string]*compare.Comparison{
		"not measured in the base":    compared(t, noRAM, whole),
		"too few queries in the base": compared(t, slices.Concat(fast, slow), whole),
		"neither side has it":         compared(t, noRAM, noRAM),
		"too few queries in the head": compared(t, whole, noP99),
	} {
		must(t, c.Err())
		wantCaveat(t, c.Caveats, compare.GateIncomplete, want)
	}
}

func TestAWrongAnswerFailsTheGateHoweverFast(t *testing.T) {
	fast := func() *results.Measurement { return query("q", samples{results.QPS: around(2000, 10)}) }
	c := compared(t, side(query("q", nil)), side(with(fast(), missing("rows of q: 1"))))
	wantError(t, c.Err(), fault.ExitGate, "1 failed")
	if want := "it missed the expectation rows of q: 1 (otherwise)"; c.Rows[0].Reason != want {
		t.Errorf("got %q, want %q", c.Rows[0].Reason, want)
	}
	must(t, compared(t, side(query("q", nil)), side(with(fast(), missing("p99<1ms")))).Err())
}

func TestLostRunsAreNeverSilent(t *testing.T) {
	failed := with(query("q", nil), func(m *results.Measurement) { m.Status, m.Reason = results.Failed, "it crashed" })
	killed := side(query("q", nil))
	killed[0].Started = time.Unix(1, 0)
	c := compared(t, slices.Concat(side(query("q", nil)), side(failed)), killed)
	wantCaveat(t, c.Rows[0].Caveats, compare.BaseFailed, "it crashed")
	wantCaveat(t, c.Caveats, compare.Unfinished, "did not finish")
}

func TestSearchesAreJudgedByTheRateThatHeld(t *testing.T) {
	better := compared(t, side(search(1000), query("other", nil)), side(search(2000), query("other", nil)))
	if d := better.Rows[0].Delta(results.P99); !better.Passed() || d.Verdict != compare.NotJudged {
		t.Errorf("the p99 at twice the rate: %s %+v", better.Headline(), d)
	}
	if len(better.Caveats) != 2 {
		t.Errorf("got %v, want only the caveats on p99 and CPU", better.Caveats)
	}
	wantCaveat(t, better.Caveats, compare.GateIncomplete, "highest rate, which was 1,000/s and 2,000/s")

	// The last step of a search that fails may still be faster than a rate that holds.
	none := with(search(1000), func(m *results.Measurement) {
		m.Capacity.MaxRate, m.Metrics[results.MaxRate] = 0, results.NewSpread(make([]float64, 10))
	})
	wantError(t, compared(t, side(search(1000)), side(none)).Err(), fault.ExitGate, "1 slower")
	must(t, compared(t, side(none), side(search(500))).Err())
	none.Metrics = map[results.Metric]results.Spread{results.MaxRate: none.Metrics[results.MaxRate]}
	lost := compared(t, side(search(1000)), side(none))
	wantError(t, lost.Err(), fault.ExitGate, "1 slower")
	if len(lost.Caveats) > 0 || lost.Rows[0].Delta(results.QPS).Fails {
		t.Errorf("the figures that a search without a rate lacks are held against it: %v", lost.Caveats)
	}
	wantError(t, compared(t, side(none), side(none)).Err(), fault.ExitNoVerdict, "neither side held any rate")

	lax := with(search(1000), func(m *results.Measurement) { m.Capacity.Objective = []string{"p99<50ms"} })
	for want, head := range map[string]*results.Measurement{"and to the highest rate with p99<50ms": lax, "and without a search": query("q", nil)} {
		_, err := compare.Compare(side(search(1000)), side(head), compare.DefaultOptions())
		wantError(t, err, fault.ExitInput, want)
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*results.Measurement){
		"different pools":          func(m *results.Measurement) { m.Pool = "other" },
		"the seeds are 0 and 7":    func(m *results.Measurement) { m.Pool, m.Settings.Seed = "other", 7 },
		"different data":           func(m *results.Measurement) { m.Data = "other" },
		"with 4 on one side and 8": func(m *results.Measurement) { m.Workers, m.WarmUp = 8, "cold" },
		"different rates":          func(m *results.Measurement) { m.Rate.QPS = 100 },
		"no measurement in common": func(m *results.Measurement) { m.Variant = "large" },
	} {
		_, err := compare.Compare(side(query("q", nil)), side(with(query("q", nil), change)), compare.DefaultOptions())
		wantError(t, err, fault.ExitInput, want)
	}
	mixed := slices.Concat(side(query("q", nil)), side(with(query("q", nil), func(m *results.Measurement) { m.Data = "other" })))
	_, err := compare.Compare(mixed, side(query("q", nil)), compare.DefaultOptions())
	wantError(t, err, fault.ExitInput, "different data")
	_, err = compare.Compare(side(), side(query("q", nil)), compare.DefaultOptions())
	wantError(t, err, fault.ExitInput, "the base has no measurement")
}

func TestSweepsAndTargetsPairUp(t *testing.T) {
	on := func(target string, workers int, qps float64) *results.Measurement {
		return with(query("q", samples{results.QPS: around(qps, 10)}), func(m *results.Measurement) { m.Target, m.Workers = target, workers })
	}
	c := compared(t, side(on("a", 1, 100), on("a", 8, 800), on("b", 1, 50)), side(on("b", 1, 40), on("a", 1, 100)))
	var got []string
	for _, r := range c.Rows {
		got = append(got, fmt.Sprint(r.Name, ": ", r.State, " ", r.Verdict()))
	}
	want := []string{
		"social/small/basic/q workers=1 on a: compared no change", "social/small/basic/q workers=8 on a: vanished ",
		"social/small/basic/q workers=1 on b: compared slower",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	must(t, compared(t, side(on("old", 1, 100)), side(on("new", 1, 100))).Err())
}

func TestDifferences(t *testing.T) {
	base := side(query("q", nil))
	head := side(with(query("q", nil), func(m *results.Measurement) { m.WarmUp, m.Count = "cold", 2000 }))
	head[0].Host.Cores, head[0].Host.RAM = 4, head[0].Host.RAM-4096
	head[0].Targets[0].Version, head[0].Targets[0].Settings = "2.0", map[string]string{"threads": "2"}
	want := []compare.Difference{
		{Name: "cores", Values: []string{"8", "4"}},
		{Name: "version", Values: []string{"1.0", "2.0"}},
		{Name: "warm-up", Values: []string{"steady", "cold"}},
		{Name: "setting threads", Values: []string{"not set", "2"}},
		{Name: "query count of social/small/basic/q", Values: []string{"1,000", "2,000"}},
	}
	if diff := cmp.Diff(want, compared(t, base, head).Differences); diff != "" {
		t.Error(diff)
	}
	if c := compared(t, base, base); len(c.Differences)+len(c.Caveats) > 0 {
		t.Errorf("a side differs from itself: %v %v", c.Differences, c.Caveats)
	}
	wantCaveat(t, compared(t, base, slices.Concat(base, head[:1])).Caveats, compare.MixedSide, "hardware")
}

func TestRAMOfTimedWritesNeedsLikeCounts(t *testing.T) {
	got := compared(t, writes(0, 2, 1000), writes(0, 2, 2000))
	if d := got.Rows[0].Delta(results.PeakRAM); d.Verdict != compare.NotJudged || !got.Passed() {
		t.Errorf("%+v", d)
	}
	wantCaveat(t, got.Caveats, compare.GateIncomplete, "2,000 and 4,000")
	longer := side(with(query("q", samples{results.PeakRAM: around(2<<30, 10)}), func(m *results.Measurement) { m.Count = 2000 }))
	wantError(t, compared(t, side(query("q", nil)), longer).Err(), fault.ExitGate, "1 with more RAM")
}

func TestACachedImportIsOneSample(t *testing.T) {
	imports := func(seconds ...float64) (runs []*results.Run) {
		for _, s := range seconds {
			run := side(query("q", nil))[0]
			run.Datasets = []results.Dataset{{Target: "memgraph", Name: "social", Variant: "small", Import: results.Import{Seconds: s}}}
			runs = append(runs, run)
		}
		return runs
	}
	d := compared(t, imports(10, 10, 10, 10), imports(20, 20, 20, 20)).Rows[1].Delta(results.ImportTime)
	if d.Verdict != compare.Unproven || !near(d.Change, 1) {
		t.Errorf("cached: %+v", d)
	}
	if d := compared(t, imports(around(10, 4)...), imports(around(20, 4)...)).Rows[1].Delta(results.ImportTime); d.Verdict != compare.Slower {
		t.Errorf("imported each time: %+v", d)
	}
}

func TestOursAgainstMgbench(t *testing.T) {
	theirs, err := results.ReadAll("../results/testdata/mgbench-3.12.json")
	must(t, err)
	ours := side(with(query("get_node_by_id", nil), func(m *results.Measurement) {
		m.Dataset, m.Variant, m.Group, m.Workers = "demo", "default", "test", 2
	}))
	options := compare.DefaultOptions()
	options.Exclude = []string{"get_nodes"}
	c, err := compare.Compare(theirs, ours, options)
	must(t, err)
	if d := c.Rows[0].Delta(results.QPS); d.Verdict != compare.Unproven || !near(d.Change, 1000/3611.9877-1) || !c.Rows[0].LacksEvidence() {
		t.Errorf("%s %+v", c.Headline(), d)
	}
	wantCaveat(t, c.Caveats, results.MgbenchForm, "cannot be checked")
	wantCaveat(t, c.Caveats, compare.SingleSample, "--repeat")
}

func TestAnySamplesGiveSaneFigures(t *testing.T) {
	value := rapid.OneOf(rapid.SampledFrom([]float64{0, 1, 1, 1.04, 1e-20, 1e20, -1, 1e308}), rapid.Float64Range(0.5, 2))
	sides := rapid.Custom(func(t *rapid.T) (runs []*results.Run) {
		for range rapid.IntRange(1, 3).Draw(t, "files") {
			var measurements []*results.Measurement
			for q := range 4 {
				measurements = append(measurements, query(fmt.Sprint(q), samples{results.P99: rapid.SliceOfN(value, 0, 11).Draw(t, "values")}))
			}
			runs = append(runs, side(measurements...)...)
		}
		return runs
	})
	rapid.Check(t, func(t *rapid.T) {
		base, head := sides.Draw(t, "base"), sides.Draw(t, "head")
		forth, err1 := compare.Compare(base, head, compare.Options{})
		back, err2 := compare.Compare(head, base, compare.Options{})
		same, err3 := compare.Compare(base, base, compare.Options{})
		if err1 != nil || err2 != nil || err3 != nil || !same.Passed() {
			t.Fatal(err1, err2, err3, "or a side fails against itself")
		}
		if _, err := json.Marshal([]any{forth.Rows, forth.Overall}); err != nil { // it refuses NaN and infinity
			t.Fatal(err)
		}
		for i, r := range forth.Rows {
			d, mirrored := r.Delta(results.P99), back.Rows[i].Delta(results.P99)
			if d == nil {
				continue
			}
			if (d.Verdict == compare.Slower) != (mirrored.Verdict == compare.Faster) || d.HasInterval && (d.Low > d.Change+1e-9 || d.High < d.Change-1e-9) {
				t.Fatalf("%+v, and the other way round %+v", d, mirrored)
			}
		}
	})
}
