package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

// searchedRun finds 6,000/s. Without a long step that holds, it finds no rate.
func searchedRun(longStepHolds bool) *results.Run {
	m := exactMaker()
	m.repetitions = 1
	search := m.capacity("lookup")
	search.Checks = []results.Check{{Condition: "p99<5ms", Passed: longStepHolds}}
	if c := search.Capacity; !longStepHolds {
		long := &c.Steps[len(c.Steps)-1]
		long.Passed, long.Reason, long.Metrics[results.P99] = false, "missed p99<5ms (p99 is 80 ms)", 0.08
		c.MaxRate, c.UpTo = 0, 6000
		search.Summarise()
	}
	return m.run
}

func TestASearchHasOneAnswerAndItsReason(t *testing.T) {
	wantLines(t, rendered(t, OfRun(searchedRun(true)).Text),
		`^6,000 queries a second is the highest rate with p99<5ms\nThe step at 7,000/s missed: p99 was `,
		`^  step 5 +6,000 .* held briefly$`, `^  step 7, long +6,000 .* held: the result$`)

	d := OfRun(searchedRun(false))
	wantLines(t, rendered(t, d.Text), `^No rate held p99<5ms for long$`, `^lookup +no rate held$`, `^lookup +none `)
	wantLines(t, d.verdict.detail, `^4 short steps held, up to 6,000/s, but no long one did\. The step at 6,000/s missed: p99<5ms \(p99 is 80 ms\)\.$`)

	interrupted := searchedRun(true)
	interrupted.Interrupted = true
	wantLines(t, OfRun(interrupted).verdict.headline, `^Interrupted`)

	unsettled := searchedRun(true)
	unsettled.Measurements[0].Capacity.UpTo = 7000
	if v := OfRun(unsettled).verdict; v.tone != warning || !strings.HasPrefix(v.headline, "6,000 queries") || !strings.Contains(v.detail, "as high as 7,000/s") {
		t.Errorf("an unsettled search gives %+v", v)
	}
}

func TestAVendorThatHeldNoRateHasNoFigures(t *testing.T) {
	m := exactMaker()
	m.capacity("lookup").Metrics[results.MaxRate] = results.NewSpread([]float64{6000, 6000, 6000})
	none := m.on(neo4j.Name, "5.26.0").capacity("lookup")
	none.Capacity.MaxRate, none.Metrics[results.MaxRate] = 0, results.NewSpread([]float64{0, 0, 0})
	m.on("third", "1").capacity("lookup").Metrics[results.MaxRate] = results.NewSpread([]float64{2000, 2000, 2000})
	view, err := compare.Vendors([][]*results.Run{{m.run}}, compare.DefaultOptions())
	check(t, err)
	wantLines(t, rendered(t, OfVendors(view).Text), `^  neo4j +no rate held$`, `^  memgraph .* 6,000 `, `^  third +3\.0 times slower`)
}

func TestAFailedCheckIsNamedUnderTheHeadline(t *testing.T) {
	wantLines(t, OfRun(eventfulRun()).verdict.detail, `^Failed in neighbours_2_with_data_and_filter: qps>100 \(throughput is 8.00/s\)\.`)
}

func TestStepsAtOneRateAreNotAveraged(t *testing.T) {
	latency := capacityCharts(searchedRun(false).Measurements[0])[0]
	brief, missed := latency.Series[0], latency.Series[1]
	if brief.Name != "held briefly" || brief.X[3] != 6000 || brief.Y[3] > 0.005 || missed.Name != "missed" || missed.X[0] != 6000 || missed.Y[0] != 0.08 {
		t.Errorf("the steps are drawn as %+v", latency.Series)
	}
	if !slices.Equal(latency.Limits, []limit{{Y: 0.005, Label: "p99<5ms"}}) || len(latency.Marks) > 0 {
		t.Errorf("the objective is %+v, and the answer %+v", latency.Limits, latency.Marks)
	}
}

func TestNoOutputHasTheFiguresOfAStepThatMissed(t *testing.T) {
	m := exactMaker()
	m.mix(4321, "part")
	scenarioRun(m, "back", 2)
	m.capacity("lookup")
	for _, search := range m.run.Measurements {
		// An older release stored the figures of that step, as this does.
		search.Capacity = &results.Capacity{Objective: []string{"p99<5ms"}}
	}
	path := filepath.Join(t.TempDir(), "run.json")
	check(t, results.Write(path, m.run))
	run, err := results.Read(path)
	check(t, err)
	for _, again := range []bool{false, true} {
		for _, search := range run.Measurements {
			if again {
				search.Summarise()
			}
		}
		for _, record := range records(t, written(t, Finished(run), AsCSV)) {
			wantFields(t, record, map[string]string{"throughput (queries/s)": "", "p99 (ms)": "", "peak RAM (MiB)": "", "successes": "", "query in mix": ""})
		}
		all := written(t, Finished(run), AsPrometheus) + written(t, Finished(run), AsJUnit) + written(t, Finished(run), AsGoBench)
		for _, figure := range []string{"throughput", "latency_seconds", "peak_ram", "p50", "sec/op"} {
			if strings.Contains(all, figure) {
				t.Errorf("there is a %s in\n%s", figure, all)
			}
		}
		wantLines(t, all, `^benchgraph_capacity_qps.* 0$`, `^# Benchmark.*: No rate held p99<5ms$`)
	}

	run.Measurements = run.Measurements[len(run.Measurements)-1:]
	check(t, results.WriteMgbench(path, run, run.Targets[0].Name, ""))
	exported, err := os.ReadFile(path)
	check(t, err)
	if strings.Contains(string(exported), "throughput") {
		t.Errorf("mgbench's form has %s", exported)
	}
}

func TestEveryOutputGivesTheLowestOfSeveralSearches(t *testing.T) {
	m := exactMaker()
	m.capacity("lookup").Metrics[results.MaxRate] = results.NewSpread([]float64{6000, 7000, 8000})
	wantFields(t, records(t, written(t, Finished(m.run), AsCSV))[0], map[string]string{"highest rate (queries/s)": "6000"})
	wantLines(t, written(t, Finished(m.run), AsPrometheus), `^benchgraph_capacity_qps.* 6000$`)
	wantLines(t, written(t, Finished(m.run), AsJUnit), `6,000 queries a second is the highest rate`)
}

func TestTheStepsShowTheLatencyOfTheObjective(t *testing.T) {
	run := searchedRun(true)
	c := run.Measurements[0].Capacity
	c.Objective = []string{"p95<5ms"}
	c.Steps[0].Metrics[results.P95] = 0.00123
	wantLines(t, rendered(t, OfRun(run).Text), `^measurement .* p95 `, `^  step 1 .* 1\.23 ms `)
}
