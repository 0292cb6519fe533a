package report

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/results"
)

// stream invents a load of 100 queries a second. With a checkout, half of them are that, and half a browse of 1 ms.
func (m *maker) stream(s results.Stream, checkout float64) *results.Load {
	const browse = 0.001
	seconds := m.seconds - int(s.Start)
	l := &results.Load{Stream: s.Name, Started: m.run.Started.Add(time.Duration(s.Start) * time.Second), Seconds: float64(seconds), Throughput: 100}
	tally := func(count int, mean float64) results.Tally {
		return results.Tally{Successes: int64(count), Latency: m.latency(int64(count), m.near(mean))}
	}
	l.Tally = tally(100*seconds, (browse+checkout)/2)
	var split []results.QueryInterval
	if checkout > 0 {
		l.Queries = []results.QueryTally{{Name: "browse", Tally: tally(50*seconds, browse)}, {Name: "checkout", Tally: tally(50*seconds, checkout)}}
		split = []results.QueryInterval{{Successes: 50, Mean: browse}, {Successes: 50, Mean: checkout}}
	}
	for second := range seconds {
		l.Intervals = append(l.Intervals, results.Interval{Offset: float64(second), Seconds: 1, Successes: 100, Latency: l.Latency, Queries: split})
	}
	return l
}

// scenarioRun has a scenario whose checkout takes 1 ms alone, and so many times that beside the second stream.
func scenarioRun(m *maker, second string, slowdown float64) *results.Run {
	front, back := results.Stream{Name: "front", Workers: 16, Rate: results.Rate{QPS: 100}}, results.Stream{Name: second, Workers: 2, Think: 0.1, Start: 4}
	for _, streams := range [][]results.Stream{{front, back}, {front}, {back}} {
		key := m.key("day")
		key.Mode, key.Group, key.Workers = results.Scenario, results.ScenarioGroup, 0
		checkout := map[string]float64{"front": 0.001 * slowdown}
		if len(streams) == 1 {
			key.Only, checkout["front"] = []string{streams[0].Name}, 0.001
		}
		made := &results.Measurement{Key: key, Status: results.Done, Data: "d41d8cd9", Streams: streams, Settings: results.Settings{TimeLimit: 10}}
		for range m.repetitions {
			loads := mapped(streams, func(s results.Stream) *results.Load { return m.stream(s, checkout[s.Name]) })
			made.Repetitions = append(made.Repetitions, results.Repetition{Load: load.Join(loads), Usage: &results.Usage{CPUSeconds: m.near(2), PeakRAM: 400 << 20}})
		}
		made.Summarise()
		m.run.Measurements = append(m.run.Measurements, made)
	}
	return m.run
}

func TestAScenarioShowsEachStreamAndWhatItCosts(t *testing.T) {
	run := scenarioRun(exactMaker(), "back", 99)
	text := rendered(t, OfRun(run).Text)
	wantLines(t, text,
		`The p99 of front is 3.50 ms alone and 175 ms beside back`,
		`^ *day +4,800 +160 .* 400 MiB$`, `^ *day: front +3,000 +100 .* 175 ms`, `checkout +1,500 +50.0 .* 347 ms`,
		`day: front alone +100 .* 3.50 ms`, `day: front beside back +100 +×1.00 .* 175 ms +×50`, `checkout .* 347 ms +×99`,
		`stream +0–2 s +2–4 s +4–6 s +6–8 s +8 s on`, `front, QPS( +100){5}$`, `back, QPS( +100){3}$`, `checkout( +99.0 ms){5}$`,
		`back: 2 workers, think 100ms, from 4s`)
	if strings.Contains(text, "with only") {
		t.Errorf("a run of one stream is shown twice:\n%s", text)
	}
	run.Measurements[0].Checks = []results.Check{{Condition: "front: p99<20ms"}}
	wantLines(t, rendered(t, OfRun(run).Text), `1 of 1 check failed`, `^The p99 of front is 3.50 ms alone`)
	if lines := scenarioCharts(run.Measurements[0])[0].Series; lines[0].X[0] != 1 || lines[1].X[0] != 5 || lines[0].X[9] != lines[1].X[5] {
		t.Errorf("the streams are not on one axis: %+v", lines)
	}
}

func TestCSVCountsAScenarioOnce(t *testing.T) {
	run := scenarioRun(exactMaker(), "back", 99)
	run.Measurements = run.Measurements[:1]
	run.Measurements[0].Caveats = []results.Caveat{{Code: "rate-not-held"}}
	rows := records(t, written(t, Runs(run), AsCSV))
	wantFields(t, rows[1], map[string]string{"query in mix": "front", "caveats": "rate-not-held"})
	if wholes := filtered(rows, func(row map[string]string) bool { return row["query in mix"] == "" }); len(wholes) != 1 {
		t.Errorf("%d rows stand for the whole", len(wholes))
	}
}

func TestSavedScenariosAreJudgedByStreamAndQuery(t *testing.T) {
	var paths []string
	for seed, slowdown := range []float64{1, 2} {
		m := newMaker(uint64(seed))
		m.repetitions = 10
		paths = append(paths, filepath.Join(t.TempDir(), "run.json"))
		check(t, results.Write(paths[seed], scenarioRun(m, "back", slowdown)))
	}
	sides, err := results.ReadSides(paths...)
	check(t, err)
	c := compared(t, sides[0][0], sides[1][0])
	failing := mapped(filtered(c.Rows, compare.Row.Fails), func(r compare.Row) string { return r.Name })
	if want := []string{"social/small/scenarios/day stream=front rate=100 workers=16", "social/small/scenarios/day stream=front query=checkout rate=100 workers=16"}; !slices.Equal(failing, want) {
		t.Errorf("the gate fails %q", failing)
	}
	if slices.ContainsFunc(c.Caveats, func(c results.Caveat) bool { return c.Code == compare.GateIncomplete }) {
		t.Errorf("a stream is expected to have the server's figures: %v", c.Caveats)
	}
	wantLines(t, rendered(t, OfComparison(c).Text), `day: front: checkout .*slower`)

	head := sides[1][0].Measurements[0]
	sides[0][0].Measurements[0].Pool, head.Pool, head.Streams[1].Think = "one", "another", 0.2
	if _, err := compare.Compare(sides[0], sides[1], compare.DefaultOptions()); err == nil || !strings.Contains(err.Error(), "think 200ms") {
		t.Errorf("streams at another pace: %v", err)
	}

	runs, err := results.ReadAllMeans(paths[:1], func(r *results.Run) *results.Run { return r })
	check(t, err)
	if p99 := runs[0].Measurements[0].ByStream()[0].Metrics[results.P99].Mean; p99 != sides[0][0].Measurements[0].ByStream()[0].Metrics[results.P99].Mean || p99 == 0 {
		t.Errorf("without the repetitions, as in a history, the stream's p99 is %g", p99)
	}
}
