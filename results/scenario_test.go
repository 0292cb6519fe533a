package results_test

import (
	"testing"

	"github.com/benchgraph/benchgraph/results"
)

func TestAStreamHasItsOwnFiguresAndTheDoubtsAboutItsScenario(t *testing.T) {
	stream := func(name, query string, qps float64) *results.Load {
		return &results.Load{Stream: name, Throughput: qps, Queries: []results.QueryTally{{Name: query}}}
	}
	m := &results.Measurement{
		Key:     results.Key{Query: "day", Mode: results.Scenario},
		Streams: []results.Stream{{Name: "front", Workers: 16}, {Name: "back", Workers: 2}},
		Answers: []results.AnswerCheck{{Query: "browse", Agreement: results.AnswersDiffer}},
		Plans:   []results.Plan{{Query: "browse"}, {Query: "report"}},
		Checks:  []results.Check{{Condition: "front: p99<5ms"}, {Condition: "back/report: max<1s"}, {Condition: "report: rows of report: 1"}},
		Repetitions: []results.Repetition{{
			Load:  &results.Load{Throughput: 203, Streams: []*results.Load{stream("front", "browse", 200), stream("back", "report", 3)}},
			Usage: &results.Usage{PeakRAM: 1 << 20},
		}},
	}
	m.Summarise()
	back := m.ByStream()[1]
	if _, hasRAM := back.Metrics[results.PeakRAM]; hasRAM || back.Metrics[results.QPS].Mean != 3 || back.Workers != 2 || back.Whole().ID() != m.ID() {
		t.Errorf("the stream is %+v", back)
	}
	if len(back.Answers) != 1 || len(back.Plans) != 1 || back.Plans[0].Query != "report" || len(back.Checks) != 1 || back.Checks[0] != m.Checks[1] {
		t.Errorf("the stream has the answers %v, the plans %v and the checks %v", back.Answers, back.Plans, back.Checks)
	}
	if m.IsExpectation(m.Checks[0]) || m.IsExpectation(m.Checks[1]) || !m.IsExpectation(m.Checks[2]) {
		t.Error("a stream's threshold is taken for an expectation, or the other way round")
	}
}

func TestAQueryThatOnlyFailedInARepetitionKeepsThatErrorRate(t *testing.T) {
	m := &results.Measurement{}
	for _, tally := range []results.Tally{{Successes: 5}, {Failures: 5}} {
		m.Repetitions = append(m.Repetitions, results.Repetition{Load: &results.Load{Queries: []results.QueryTally{{Name: "report", Tally: tally}, {Name: "unsent"}}}})
	}
	if parts := m.Parts(); len(parts) != 1 || parts[0].Metrics[results.ErrorRate].Mean != 0.5 {
		t.Errorf("the first of %d parts is %+v", len(parts), parts[0].Metrics)
	}
}
