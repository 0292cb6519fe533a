package compare_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

func on(target, name string, qps float64, changes ...func(*results.Measurement)) *results.Measurement {
	m := query(name, samples{results.QPS: around(qps, 10)})
	m.Target, m.StorageMode = target, ""
	for _, change := range changes {
		change(m)
	}
	return m
}

func writing(m *results.Measurement) { m.Writes = true }

func answered(agreement results.Agreement) func(*results.Measurement) {
	return func(m *results.Measurement) {
		m.Answers = []results.AnswerCheck{{Query: m.Query, Class: "analytical", Agreement: agreement, Detail: "in row 1"}}
	}
}

func sideBySide(t *testing.T, sides ...[]*results.Run) *compare.VendorView {
	t.Helper()
	view, err := compare.Vendors(sides, compare.DefaultOptions())
	must(t, err)
	return view
}

func ranks(view *compare.VendorView, r *compare.Ranking) string {
	if r == nil {
		return "none"
	}
	text := view.Names[r.Best]
	for _, gap := range r.Gaps {
		text += fmt.Sprintf(", %s %.1f", view.Names[gap.Vendor], gap.Factor)
	}
	return text
}

func conditionOf(view *compare.VendorView, name string) string {
	for _, c := range view.Conditions {
		if c.Name == name {
			return fmt.Sprint(c.Equality, ": ", c.Detail)
		}
	}
	return ""
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

func TestVendorsAreRankedOnWhatEachHas(t *testing.T) {
	skipped := &results.Measurement{Key: on("a", "second", 1).Key, Status: results.Skipped, Reason: "no such function"}
	view := sideBySide(t, side(
		on("a", "first", 1000), skipped, on("a", "third", 100),
		on("b", "first", 250), on("b", "second", 9000), on("b", "third", 400),
		on("c", "first", 125), on("c", "second", 10), on("c", "third", 50)))
	var got []string
	for _, r := range view.Rows {
		got = append(got, r.Key.Query+": "+ranks(view, r.Speed)+r.Cells[0].Absent)
	}
	// The second query, which a lacks, must not put b ahead of it.
	reads := view.Standings[0]
	got = append(got, fmt.Sprint(reads.Kind, reads.Leaders(), reads.Rows, reads.All, reads.Wins, math.Round(reads.Gaps[1].Factor)))
	want := []string{"first: a, b 4.0, c 8.0", "second: b, c 900.0skipped: no such function", "third: b, a 4.0, c 8.0"}
	if leaders := reads.Leaders(); len(leaders) != 2 || slices.Contains(leaders, 2) {
		t.Errorf("leaders %v", leaders)
	}
	want = append(want, fmt.Sprint("reads", reads.Leaders(), 2, 3, []int{1, 1, 0}, 4))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestVendorsRefuseWhatCannotBeCompared(t *testing.T) {
	_, err := compare.Vendors([][]*results.Run{side(query("a", nil))}, compare.DefaultOptions())
	wantError(t, err, fault.ExitInput, "two servers or more")
	drawn := func(pool, draws string) func(*results.Measurement) {
		return func(m *results.Measurement) { m.Pool, m.Draws, m.Text = pool, draws, pool }
	}
	first := side(on("memgraph", "a", 1, drawn("old", "x")))
	for _, draws := range []string{"", "y"} {
		_, err = compare.Vendors([][]*results.Run{first, side(on("neo4j", "a", 1, drawn("new", draws)))}, compare.DefaultOptions())
		wantError(t, err, fault.ExitInput, "neo4j 1.0 against memgraph 1.0: cannot compare different pools")
	}
	// One vendor's mended text changes the pool of all, but not what the others ran.
	mended := side(on("neo4j", "a", 2, drawn("new", "x")))
	view := sideBySide(t, first, mended)
	wantText(t, ranks(view, view.Rows[0].Speed), "neo4j, memgraph 2.0")
	_, err = compare.Vendors([][]*results.Run{first, append(mended, side(on("neo4j", "a", 2, drawn("old", "x")))...)}, compare.DefaultOptions())
	wantError(t, err, fault.ExitInput, "ran the text new and the text old")
}

func TestWritesOfUnlikeDurabilityGetNoRatio(t *testing.T) {
	for _, c := range []struct {
		a, b            results.Durability
		noRatio, stated string
	}{
		{"on", "on", "", "equal: on"},
		{"off", "off", "", "equal: off"},
		{"off", "on", "durability is off for a; on for b", "not equal: off for a; on for b"},
		{"", "on", "durability is unknown for a; on for b", "not known: unknown for a; on for b"},
		{"", "", "durability is unknown for a and b", "not known"},
	} {
		runs := side(on("a", "write", 900, writing), on("a", "read", 100), on("b", "write", 30, writing), on("b", "read", 200))
		runs[0].Targets[0].Durability, runs[0].Targets[1].Durability = c.a, c.b
		view := sideBySide(t, runs)
		wantText(t, conditionOf(view, "Durability"), c.stated)
		wantText(t, ranks(view, view.Rows[1].Speed), "b, a 2.0")
		write, standing := view.Rows[0], view.Standings[1]
		if c.noRatio == "" {
			wantText(t, ranks(view, write.Speed)+" and "+ranks(view, standing.Ranking), "a, b 30.0 and a, b 30.0")
		} else if write.Speed != nil || standing.Ranking != nil || !strings.Contains(write.NoRatio.Detail, c.noRatio) {
			t.Errorf("%q against %q: %+v", c.a, c.b, write)
		}
	}
}

func TestOnlyCheckedAnswersThatAgreeGetARatio(t *testing.T) {
	for agreement, want := range map[results.Agreement][2]string{
		results.SameAnswers:   {"a, b 2.0", "equal: checked before measuring: the same for 1 query"},
		results.NotCompared:   {"a, b 2.0", "not known: checked before measuring: not compared for 1 query (q)"},
		results.AnswerFailed:  {"none", "not known"},
		results.AnswersDiffer: {"none", "not equal: checked before measuring: different for 1 query (q)"},
	} {
		view := sideBySide(t, side(on("a", "q", 200, answered(results.SameAnswers)), on("b", "q", 100, answered(agreement))))
		wantText(t, ranks(view, view.Rows[0].Speed), want[0])
		wantText(t, view.Standings[0].Kind+" "+ranks(view, view.Standings[0].Ranking), "analytical queries "+want[0])
		wantText(t, conditionOf(view, "Answers"), want[1])
	}
	// Each of two runs may have checked its answers against other servers.
	a, b := side(on("a", "q", 200, answered(results.SameAnswers))), side(on("b", "q", 100, answered(results.SameAnswers)))
	a[0].ID, b[0].ID = "first", "second"
	wantText(t, conditionOf(sideBySide(t, a, b), "Answers"), "not known")
	wantText(t, conditionOf(sideBySide(t, a, b), "Time of measuring"), "not equal")
}

func TestMemoryIsNeverAConfiguredSize(t *testing.T) {
	runs := side(on("a", "q", 100), on("b", "q", 100))
	runs[0].Targets[1].Heap = "2048m"
	view := sideBySide(t, runs)
	if len(view.Standings) != 1 || view.Rows[0].Cells[1].Samples[compare.MemoryMetric].Centre != 0 {
		t.Errorf("got %+v", view.Standings)
	}
	wantText(t, conditionOf(view, compare.MemoryMeasure), "whole heap of 2048m")
	runs[0].Measurements[1].Metrics[results.LiveRAM] = results.NewSpread(around(1<<28, 10))
	view = sideBySide(t, runs)
	wantText(t, ranks(view, view.Standings[1].Ranking), "b, a 4.0")
}

func TestConditionsShowOnlySettingsThatCouldBeEqual(t *testing.T) {
	a, b, c := side(on("x", "q", 1)), side(on("x", "q", 1)), side(on("y", "q", 1))
	a[0].Targets[0].Settings = map[string]string{"threads": "1"}
	c[0].Targets[0].Settings = map[string]string{"own": "1"}
	c[0].Targets[0].MemoryLimit, c[0].Measurements[0].Count = 1<<30, 5
	view := sideBySide(t, a, c)
	if got := conditionOf(view, "Setting threads") + conditionOf(view, "Setting own"); got != "" {
		t.Error(got)
	}
	wantText(t, conditionOf(view, "Memory limit"), "not equal: none for x; 1.00 GiB for y")
	wantText(t, conditionOf(view, "Parameters and counts"), "not equal: the counts differ in 1 of 1 measurement")
	wantText(t, conditionOf(sideBySide(t, a, b, c), "Setting threads"), "not equal: 1 for x 1.0 (1); not set for x 1.0 (2) and y 1.0")
}

func TestTheOrderOfVendorsDecidesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		sides := noisySides(random, 3, func() float64 { return math.Exp(3 * random.NormFloat64()) })
		forward := sideBySide(t, sides...)
		slices.Reverse(sides)
		backward := sideBySide(t, sides...)
		a, b := forward.Standings[0], backward.Standings[0]
		if ranks(forward, a.Ranking) != ranks(backward, b.Ranking) || math.Abs(a.Gaps[0].Low/b.Gaps[0].Low-1) > 1e-9 {
			t.Fatalf("%+v, and the other way round %+v", a.Ranking, b.Ranking)
		}
		if gap := a.Gaps[0]; gap.Factor < 1 || gap.Low > gap.Factor || gap.High < gap.Factor {
			t.Fatalf("%+v", gap)
		}
	}
}

// The fastest of four equal servers is picked after the fact, which an interval for one pair would not allow for.
func TestEqualVendorsAreSeldomToldApart(t *testing.T) {
	const trials = 400
	random, wrong := rand.New(rand.NewPCG(3, 4)), 0
	for range trials {
		view := sideBySide(t, noisySides(random, 4, func() float64 { return 1 })...)
		if len(view.Rows[0].Speed.Leaders()) < 4 {
			wrong++
		}
	}
	if wrong > trials*5/100 {
		t.Errorf("%d of %d", wrong, trials)
	}
}

func noisySides(random *rand.Rand, vendors int, speed func() float64) (sides [][]*results.Run) {
	for vendor := range vendors {
		qps, values := 1000*speed(), make([]float64, 3)
		for i := range values {
			values[i] = qps * math.Exp(0.3*random.NormFloat64())
		}
		m := on(fmt.Sprint("v", vendor), "q", 1)
		m.Metrics[results.QPS] = results.NewSpread(values)
		sides = append(sides, side(m))
	}
	return sides
}

func TestTheMachinesSpeedWidensOnlySeparateRuns(t *testing.T) {
	at := func(speed float64) func(*results.Measurement) {
		return func(m *results.Measurement) {
			m.Settings.Restart = "each"
			m.Metrics[results.MachineSpeed] = results.NewSpread(around(speed, 10))
		}
	}
	fast, slow := on("a", "q", 200, at(100)), on("b", "q", 100, at(60))
	a, b := side(fast), side(slow)
	a[0].ID, b[0].ID = "first", "second"
	if apart, inTurns := sideBySide(t, a, b).Rows[0].Speed, sideBySide(t, side(fast, slow)).Rows[0].Speed; apart.Gaps[0].Clear() || !inTurns.Gaps[0].Clear() {
		t.Errorf("%+v apart, and %+v in turns", apart, inTurns)
	}
}

func TestStreamsShareTheAnswersOfTheirScenario(t *testing.T) {
	scenario := func(agreement results.Agreement) func(*results.Measurement) {
		return func(m *results.Measurement) {
			answered(agreement)(m)
			m.Mode = results.Scenario
			m.Streams = []results.Stream{{Name: "front", Metrics: map[results.Metric]results.Spread{results.Mean: results.NewSpread(around(0.001, 10))}}}
		}
	}
	for agreement, ranked := range map[results.Agreement]bool{results.SameAnswers: true, results.AnswersDiffer: false} {
		view := sideBySide(t, side(on("a", "q", 200, scenario(agreement)), on("b", "q", 100, scenario(agreement))))
		if whole, stream := view.Rows[0], view.Rows[1]; whole.Speed != nil || stream.Key.Stream != "front" || (stream.Speed != nil) != ranked {
			t.Errorf("%s: the scenario has %+v and its stream %+v", agreement, whole.Speed, stream.Speed)
		}
	}
}

func TestAVendorThatRanNothingKeepsItsNameAndTiltsNoCondition(t *testing.T) {
	skipped := on("z", "q", 1, func(m *results.Measurement) { m.Status, m.Metrics = results.Skipped, nil })
	runs := side(skipped, on("x", "q", 1), on("y", "q", 1))
	// A server that is never started is not among the targets.
	runs[0].Targets = slices.DeleteFunc(runs[0].Targets, func(t results.Target) bool { return t.Name == "z" })
	for i := range runs[0].Targets {
		runs[0].Targets[i].Place = results.Native
	}
	view := sideBySide(t, runs)
	wantText(t, strings.Join(view.Names, " "), "x y z")
	wantText(t, conditionOf(view, "Memory limit"), "equal: none")
	for _, c := range view.Conditions {
		if strings.Contains(c.Detail, "for z") {
			t.Errorf("got %+v", c)
		}
	}
}
