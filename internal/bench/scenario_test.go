package bench

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/workloads"
)

const scenarios = `
name: w
variables: {think: 5ms, orders: 1_000_000}
queries:
  g:
    find: RETURN 1
    buy: {cypher: "CREATE (:Order {id: $id})", parameters: {id: {unique: [1, $orders]}}}
    flaky: RETURN 'flaky'
scenarios:
  day:
    duration: 700ms
    streams:
      front: {queries: {find: {weight: 2.5, require: max<1ns}, buy: 1}, rate: 100, workers: 2, require: max<1m}
      back: {queries: {buy: {require: max<1m}}, think: $think, start: 100ms}
  three:
    duration: 1s
    streams: {a: {queries: {find: 1}}, b: {queries: {find: 1}, rate: 0.5, start: 200ms}, c: {queries: {find: 1}, rate: 100, start: 300ms}}
  rush: {duration: 1m, streams: {b: {queries: {buy: 1}}, c: {queries: {buy: 1}}}}
  flaky: {duration: 300ms, streams: {a: {queries: {find: 1}}, b: {queries: {flaky: 1}, think: 50ms}}}
`

// A shopStandIn counts how often each order was committed, and fails every other flaky query.
type shopStandIn struct {
	mu     sync.Mutex
	orders map[any]int
	flaky  int
}

func (s *shopStandIn) answer(q standin.Query) standin.Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case strings.HasPrefix(q.Text, "CALL dbms.components"):
		return standin.Reply{Rows: [][]any{{"5.26.0", "community"}}}
	case strings.HasPrefix(q.Text, "CREATE") && !q.InTransaction:
		s.orders[q.Params["id"]]++
		return standin.Reply{Metadata: map[string]any{"stats": map[string]any{"nodes-created": 1}}}
	case q.Text == "RETURN 'flaky'":
		if s.flaky++; s.flaky%2 == 1 {
			return standin.Reply{Code: "Neo.ClientError.Statement.ArithmeticError", Message: "no"}
		}
	}
	return standin.Value(1)
}

// scenarioBenchmark runs on data that is never restored.
func scenarioBenchmark(t *testing.T, name string) (Benchmark, *shopStandIn) {
	shop, path := &shopStandIn{orders: map[any]int{}}, filepath.Join(t.TempDir(), "w.yaml")
	must(t, os.WriteFile(path, []byte(scenarios), 0o644))
	catalog, err := workloads.Load(path)
	must(t, err)
	config := runners.Config{Place: results.External, Endpoint: standin.Start(t, standin.Config{Answer: shop.answer}).Endpoint, NoImport: true}
	return Benchmark{
		Target: Target{Name: "stand-in", Config: config, AllowWrites: true}, Catalog: catalog, Scenarios: []string{name},
		Method: Method{Load: load.Options{Workers: 1}, WarmUp: Cold, Restart: Each, Repeat: 1},
	}, shop
}

func threshold(t *testing.T, text string) []results.Threshold {
	parsed, err := results.ParseThreshold(text)
	must(t, err)
	return []results.Threshold{parsed}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q", err, text)
	}
}

func TestNoStreamSendsAWriteTwiceAndEachHasItsThresholds(t *testing.T) {
	t.Parallel()
	b, shop := scenarioBenchmark(t, "day")
	b.Alone, b.Method.Repeat, b.Method.WarmUp, b.Method.Thresholds = true, 2, "100ms", threshold(t, "errors<=0")
	options := Options{CacheDir: t.TempDir()}
	run, err := Run(t.Context(), casesOf(t, b), options)
	must(t, err)
	var bought int64
	for _, m := range run.Measurements {
		for _, r := range m.Repetitions {
			bought += load.TallyOf("buy", r.Load).Successes
		}
	}
	if len(run.Measurements) != 3 || bought == 0 || int64(len(shop.orders)) != bought {
		t.Errorf("%d measurements sent %d orders, of which %d differ", len(run.Measurements), bought, len(shop.orders))
	}
	var checks []string
	for _, m := range run.Measurements {
		for _, c := range slices.DeleteFunc(slices.Clone(m.Checks), m.IsExpectation) {
			checks = append(checks, c.Condition+map[bool]string{false: " missed"}[c.Passed])
		}
	}
	if want := []string{"front: max<1m", "front: errors<=0", "front/find: max<1ns missed", "back: errors<=0", "back/buy: max<1m"}; !slices.Equal(checks, want) {
		t.Errorf("the checks are %q", checks)
	}

	// A resumed run adds a repetition, but not of streams at another pace.
	b.Method.Repeat, options.Resume = 3, run
	run, err = Run(t.Context(), casesOf(t, b), options)
	must(t, err)
	if n := len(run.Measurements[0].ByStream()[1].Repetitions); n != 3 {
		t.Errorf("the resumed stream has %d repetitions", n)
	}
	run.Measurements[0].Streams[1].Think *= 2
	_, err = Run(t.Context(), casesOf(t, b), options)
	wantError(t, err, "have changed (streams)")
}

func TestAloneAddsEachStreamAndEachTwo(t *testing.T) {
	b, _ := scenarioBenchmark(t, "three")
	b.Alone = true
	cases := casesOf(t, b)
	var got []string
	for _, c := range cases {
		got = append(got, strings.Join(c.Key.Only, "")+" "+c.Method.Load.Duration.String())
	}
	if want := []string{" 1s", "a 1s", "b 800ms", "c 700ms", "ab 1s", "ac 1s", "bc 800ms"}; !slices.Equal(got, want) {
		t.Errorf("the runs are %q", got)
	}
	if brief := (observation{duration: time.Millisecond}).options(newMeasurement(cases[0], "")); brief.ValidateStream(brief.Streams[2]) != nil {
		t.Errorf("a short profile has the streams %+v", brief.Streams)
	}
	if warm := cases[0].Method.untimedStreams(false); !slices.Equal(warm, []load.Stream{{Name: "a", Workers: 1}, {Name: "b", Workers: 1}, {Name: "c", Workers: 32}}) {
		t.Errorf("the warm-up has the streams %+v", warm)
	}
}

func TestAStreamThatCannotGoOnFailsItsScenario(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"rush": "stream b ran out of new parameter values", "flaky": "stream b: "} {
		b, _ := scenarioBenchmark(t, name)
		b.Variables, b.Method.Load.MaxErrorRate = map[string]string{"orders": "3"}, 0.2
		run, err := Run(t.Context(), casesOf(t, b), Options{CacheDir: t.TempDir()})
		must(t, err)
		if err := Outcome(run); err == nil || strings.Contains(err.Error(), want) || !strings.Contains(run.Measurements[0].Reason, want) {
			t.Errorf("want %q in the reason %q, and not again in the closing line %q", want, run.Measurements[0].Reason, err)
		}
	}
	b, _ := scenarioBenchmark(t, "day")
	b.Variables, b.Method.Load.Duration = map[string]string{"orders": "100"}, time.Minute
	wantError(t, new(Agenda).Add(b), "w.yaml:13: stream front would send 6000 queries")
	b.Variables, b.Target.AllowWrites = nil, false
	wantError(t, new(Agenda).Add(b), "buy writes to data that benchgraph did not import")
}

func TestASearchRaisesOneStreamWhileTheOthersHold(t *testing.T) {
	b, _ := scenarioBenchmark(t, "day")
	b.Method.Objective, b.Method.StepDuration = threshold(t, "p50<1s"), time.Second
	wantError(t, new(Agenda).Add(b), "name the stream to raise with --search-stream: front, back")
	b.Method.RaisedStream = "back"
	m := newMeasurement(casesOf(t, b)[0], "")
	streams := m.Method.atRate(results.Rate{QPS: 7}).Streams
	if want := []load.Stream{{Name: "front", Workers: 2, Rate: results.Rate{QPS: 100}}, {Name: "back", Workers: 32, Rate: results.Rate{QPS: 7}}}; !slices.Equal(streams, want) {
		t.Errorf("a step has the streams %+v", streams)
	}
	m.result.Capacity = &results.Capacity{MaxRate: 9}
	if profiled := (observation{}).options(m).Streams; profiled[0].Rate.QPS != 100 || profiled[1].Rate.QPS != 9 {
		t.Errorf("a profile of the search has the streams %+v", profiled)
	}
	try := func(held bool, slowest float64) string {
		tally := results.Tally{Successes: 1}
		tally.Latency.Count, tally.Latency.Max = 1, slowest
		front := &results.Load{
			Stream: "front", Tally: tally, OpenLoop: &results.OpenLoop{Held: held, Limit: load.LimitServer},
			Queries: []results.QueryTally{{Name: "find", Tally: tally}, {Name: "buy", Tally: tally}},
		}
		back := &results.Load{Stream: "back", Tally: tally, OpenLoop: &results.OpenLoop{Held: true}}
		search := capacitySearch{m: m, last: step{Repetition: results.Repetition{Load: load.Join([]*results.Load{front, back})}}}
		return search.breach(map[results.Metric]float64{results.P50: 0.1})
	}
	got := []string{try(true, 1e-10), try(false, 1e-10), try(true, 1)}
	if want := []string{"", "the server could not keep up with front", "missed front/find: max<1ns (max is 1.00 s)"}; !slices.Equal(got, want) {
		t.Errorf("the steps gave %q", got)
	}
}
