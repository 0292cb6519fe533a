package workloads

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// scenarioHead puts what follows it on line 6.
const scenarioHead = `variables: {rate: 200}
queries:
  g: {browse: RETURN 1, checkout: CREATE (), same: RETURN 2}
  h: {report: RETURN 3, same: RETURN 4}
scenarios:
`

func TestAScenarioIsReadInOrder(t *testing.T) {
	catalog := must(Load(write(t, "w.yaml", scenarioHead+`  day:
    duration: 1m
    streams:
      front: {queries: {checkout: {require: p50<1ms}, browse: 9.5}, rate: $rate, workers: 16, require: [p99<20ms]}
      back: {queries: {h/report: , checkout: 2}, think: 100 ms, start: 20s}`)))
	selections := must(catalog.Select(nil, map[string]string{"rate": "50"}))
	day := must(WithScenario(selections, "day"))[0].Scenario("day")
	limit := func(text string) []results.Threshold { return []results.Threshold{must(results.ParseThreshold(text))} }
	query := selections[0].query
	want := &Scenario{Name: "day", Duration: time.Minute, Streams: []*Stream{
		{At: day.Streams[0].At, Name: "front", Workers: 16, Rate: results.Rate{QPS: 50}, Require: limit("p99<20ms"), Shares: []Share{
			{Query: query("g/checkout"), Weight: 1, Require: limit("p50<1ms"), Stride: querygen.Stride{First: 0, Step: 2}},
			{Query: query("g/browse"), Weight: 9.5},
		}},
		{At: day.Streams[1].At, Name: "back", Think: 100 * time.Millisecond, Start: 20 * time.Second, Shares: []Share{
			{Query: query("h/report"), Weight: 1},
			{Query: query("g/checkout"), Weight: 2, Stride: querygen.Stride{First: 1, Step: 2}},
		}},
	}}
	if diff := cmp.Diff(want, day, cmp.Comparer(func(a, b *Query) bool { return a == b }), cmp.AllowUnexported(results.Threshold{})); diff != "" {
		t.Error(diff)
	}
	var list strings.Builder
	if err := WriteQueries(&list, selections, nil); err != nil || !strings.Contains(list.String(), "1m0s of front, back") {
		t.Errorf("the list lacks the scenario: %v\n%s", err, &list)
	}
	_, err := WithScenario(selections, "dya")
	wantInputError(t, err, "did you mean day?")
	_, err = WithScenario(must(catalog.Select([]string{"w/default/g"}, nil)), "day")
	wantInputError(t, err, "select only the workload")
	_, err = WithScenario(must(catalog.Select([]string{"social"}, nil)), "day")
	wantInputError(t, err, "no selected workload has scenarios")
}

func TestMistakesInScenarios(t *testing.T) {
	// streams puts its lines from line 9 on.
	streams := func(lines ...string) string {
		return "  day:\n    duration: 60s\n    streams:\n      " + strings.Join(lines, "\n      ")
	}
	for text, want := range map[string]string{
		"  - day": "w.yaml:6: scenarios: expected",
		"  day:":  "w.yaml:6: day: duration is missing",
		"  a/b: {duration: 1s, streams: {a: {queries: {browse: 1}}}}": "cannot be a name",
		"  day: {duration: 60}":                                                      `w.yaml:6: duration: "60" is not a time with its unit`,
		"  day: {duration: 1s}":                                                      "w.yaml:6: day: streams is missing",
		streams("a:"):                                                                "w.yaml:9: a: queries is missing",
		streams("a: {queries: [browse]}"):                                            "w.yaml:9: queries: expected",
		streams("a: {queries: {browse: 1}, wrokers: 2}"):                             `w.yaml:9: unknown key "wrokers": did you mean workers?`,
		streams("a: {queries: {browse: 1}, workers: 0}"):                             "w.yaml:9: a: workers must be at least 1",
		streams("a: {queries: {browse: 1}, rate: 0}"):                                "w.yaml:9: a: a rate must be above 0",
		streams("a: {queries: {browse: 1}, ramp_to: 5}"):                             "ramp_to needs rate",
		streams("a: {queries: {browse: 1}, rate: 5, think: 1s}"):                     "give rate or think, not both",
		streams("a: {queries: {browse: 1}, think: -1s}"):                             "is not a time",
		streams("a: {queries: {browse: 1}, require: p99<5}"):                         `w.yaml:9: require: threshold "p99<5"`,
		streams("a: {queries: {browse: 1}, require: ram<1GiB}"):                      "peak RAM belongs to the whole scenario",
		streams("a: {queries: {browse: {require: qps>5}}}"):                          "require this of the stream",
		streams("a:", "  queries:", "    browse: 1", "    chekout: 1"):               `w.yaml:12: a: unknown query "chekout": did you mean checkout?`,
		streams("a: {queries: {browse: 0}}"):                                         "w.yaml:9: browse: a weight must be above 0",
		streams("a: {queries: {browse: 1e9, checkout: 1}}"):                          "under a millionth",
		streams("a: {queries: {same: 1}}"):                                           "w.yaml:9: a: several groups have a query same: write g/same or h/same",
		streams("a: {queries: {browse: 1, g/browse: 1}}"):                            "g/browse is there twice",
		streams("a: {queries: {g/same: 1}}", "b: {queries: {h/same: 1}}"):            "g/same and h/same have one name",
		streams("a: {queries: {browse: 1}, start: 1s}"):                              "w.yaml:6: day: no stream runs from the beginning",
		streams("a: {queries: {browse: 1}}", "b: {queries: {browse: 1}, start: 1m}"): "b starts at 1m0s, but the scenario ends at 1m0s",
	} {
		_, err := Load(write(t, "w.yaml", scenarioHead+text))
		wantInputError(t, err, want)
	}
}
