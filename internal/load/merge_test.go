package load

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

func throughJSON[T any](t *testing.T, value T) (copied T) {
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &copied)
	}
	if err != nil {
		t.Error(err)
	}
	return copied
}

func TestShardsOfAJobRunItOnceAndMerge(t *testing.T) {
	t.Parallel()
	var sent sightings
	server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
		if sent.note(q); index(q)%10 == 0 {
			return standin.Reply{Code: syntaxError}
		}
		return standin.Reply{Rows: [][]any{{1}}, Metadata: map[string]any{"i": index(q)}}
	}})
	query := querygen.Query{Name: "q", Statements: []string{"RETURN $i"}, Params: querygen.Params{"i": {Sequence: []int64{0}}}}
	job := Job{Endpoint: server.Endpoint, Pool: querygen.Isolated(1, query, 100), Options: Options{Workers: 2, Rate: results.Rate{QPS: 1000}, Tick: 50 * time.Millisecond}}
	shards := make([]*results.Load, 3)
	var running sync.WaitGroup
	for i := range shards {
		job.Options.Shard = results.Shard{Index: i + 1, Count: 3}
		part := throughJSON(t, job)
		running.Go(func() {
			s, err := part.Run(t.Context(), Hooks{})
			if shards[i] = throughJSON(t, s); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
	s, err := Merge(shards)
	if err != nil {
		t.Fatal(err)
	}
	sent.want(t, 100)
	wantCounts(t, s, counts{successes: 90, failures: 10})
	wantOnlyError(t, s, syntaxError)
	if s.Workers != 6 || s.MinRows != 1 || s.OpenLoop.Lag.Count != 100 || !cmp.Equal(s.Metadata["i"], results.Range{Count: 90, Average: 50, Minimum: 1, Maximum: 99}, nearly) {
		t.Errorf("%+v", s)
	}
}

// shardOf is a shard that lasted one interval, in which each of n queries took the given time.
func shardOf(index int, start time.Duration, n int, took time.Duration) *results.Load {
	h := latency.New()
	for range n {
		h.Record(took)
	}
	return &results.Load{
		Started: time.Unix(1000, 0).Add(start), Seconds: 1, Workers: 1, Part: &results.Part{Shard: results.Shard{Index: index, Count: 2}, Tick: 1},
		Tally:     results.Tally{Successes: int64(n), Latency: h.Summary()},
		Intervals: []results.Interval{{Seconds: 1, Successes: int64(n), Latency: h.Summary()}},
	}
}

func TestMergedPercentilesAreThoseOfThePooledSamples(t *testing.T) {
	s, err := Merge([]*results.Load{shardOf(2, time.Millisecond, 2, time.Second), shardOf(1, 0, 98, 1000)})
	if err != nil || *s.Latency.P95 != 1e-6 || *s.Latency.P99 != 1 || *s.Intervals[0].Latency.P99 != 1 || s.StartSkew != 0.001 || len(s.Caveats) != 0 {
		t.Fatal(err, s)
	}
}

func TestShardsThatDidNotOverlapAreNotAddedUp(t *testing.T) {
	s, err := Merge([]*results.Load{shardOf(1, 0, 100, 1), shardOf(2, 3*time.Second, 100, 1)})
	if err != nil || s.Throughput != 50 || len(s.Intervals) != 4 || s.Intervals[1].Successes != 0 || !hasCaveat(s, CaveatLateStart) {
		t.Fatal(err, s)
	}
}

func TestOnlyAWholeRunMerges(t *testing.T) {
	for want, spoil := range map[string]func(*results.Load){
		"is there twice":      func(s *results.Load) { s.Part.Index = 1 },
		"number of shards":    func(s *results.Load) { s.Part.Count = 3 },
		"their pool":          func(s *results.Load) { s.Part.Pool = "other" },
		"their rate":          func(s *results.Load) { s.OpenLoop = &results.OpenLoop{} },
		"not that of a shard": func(s *results.Load) { s.Part = nil },
		"was not kept":        func(s *results.Load) { s.Intervals[0].Latency.Histogram = "" },
		"s apart":             func(s *results.Load) { s.Started = time.Now() },
	} {
		second := shardOf(2, 0, 1, 1)
		spoil(second)
		if _, err := Merge([]*results.Load{shardOf(1, 0, 1, 1), second}); fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := Merge([]*results.Load{shardOf(1, 0, 1, 1)}); err == nil || !strings.Contains(err.Error(), "2/2 is missing") {
		t.Errorf("got %v", err)
	}
}
