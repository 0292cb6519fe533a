package load

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// scenarioOf gives each stream the queries whose texts are listed under its name.
func scenarioOf(server *standin.Server, o Options, texts map[string][]string) Job {
	job := Job{Endpoint: server.Endpoint, Options: o}
	for _, stream := range o.Streams {
		part := querygen.Part{Stream: stream.Name}
		for _, text := range texts[stream.Name] {
			part.Queries = append(part.Queries, querygen.Query{Name: text, Statements: []string{text}})
		}
		job.Pool.Parts = append(job.Pool.Parts, part)
	}
	return job
}

func TestStreamsRunAtOnceOnConnectionsOfTheirOwn(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		const start = 200 * time.Millisecond
		var mu sync.Mutex
		sent, firstSent, streamOf := map[string]int64{}, map[string]time.Time{}, map[int]string{}
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			mu.Lock()
			defer mu.Unlock()
			stream, _, _ := strings.Cut(q.Text, " ")
			if other := streamOf[q.Connection]; other != "" && other != stream {
				t.Errorf("%s and %s share a connection", other, stream)
			}
			streamOf[q.Connection] = stream
			if sent[q.Text]++; firstSent[stream].IsZero() {
				firstSent[stream] = time.Now()
			}
			return standin.Value(1)
		}})
		o.Duration, o.Tick = time.Second, 100*time.Millisecond
		o.Streams = []Stream{{Name: "front", Workers: 3, Rate: results.Rate{QPS: 200}}, {Name: "back", Workers: 2, Think: 100 * time.Millisecond, Start: start}}
		var connected time.Time
		var finished, inIntervals int64
		s, err := scenarioOf(server, o, map[string][]string{"front": {"front a", "front b"}, "back": {"back c"}}).Run(t.Context(), Hooks{
			Connected: func(context.Context) error { connected = time.Now(); return nil },
			Interval:  func(i results.Interval) bool { inIntervals += min(i.Successes, i.Latency.Count); return true },
			Finished:  func() { finished++ },
		})
		if err != nil {
			t.Fatal(err)
		}
		mu.Lock()
		defer mu.Unlock()
		front, back := s.OfStream("front"), s.OfStream("back")
		if firstSent["back"].Sub(connected) < start || back.Seconds < (o.Duration-start).Seconds() {
			t.Errorf("back started after %v and lasted %g s", firstSent["back"].Sub(connected), back.Seconds)
		}
		// Two workers that think for 0.1 s send at most 16 queries in 0.8 s.
		if back.Successes < 1 || back.Successes > 16 || front.Successes+front.OpenLoop.Unsent != 200 {
			t.Errorf("back ran %d queries and front %d", back.Successes, front.Successes)
		}
		if finished != 1 || inIntervals != s.Successes || s.Successes != front.Successes+back.Successes || s.Latency.Count != 0 {
			t.Errorf("finished %d times, with %d queries in intervals and %+v in all", finished, inIntervals, s.Tally)
		}
		for text, n := range sent {
			if got := TallyOf(text, s).Successes; got != n {
				t.Errorf("%s was sent %d times and counted %d", text, n, got)
			}
		}
		for i, query := range front.Queries {
			var sum results.QueryInterval
			for _, interval := range front.Intervals {
				sum = sum.Plus(interval.Queries[i])
			}
			if sum.Successes != query.Successes || sum.Max != query.Latency.Max {
				t.Errorf("the intervals of %s hold %+v, and its tally %+v", query.Name, sum, query.Latency)
			}
		}
	})
}

func TestStreamsThatShareAThreadSurviveALostConnectionAndSpinning(t *testing.T) {
	t.Parallel()
	for _, busyPoll := range []bool{false, hasEventLoop} {
		var dropped atomic.Bool
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			return standin.Reply{Drop: q.Text == "b" && dropped.CompareAndSwap(false, true)}
		}})
		streams := []Stream{{Name: "a", Workers: 1, Rate: results.Rate{QPS: 1000}}, {Name: "b", Workers: 3 * runtime.NumCPU()}}
		// Without a duration, each stream goes once through its pool.
		s, err := scenarioOf(server, Options{BusyPoll: busyPoll, MaxAttempts: 2, Streams: streams}, map[string][]string{"a": {"a", "c"}, "b": {"b", "c"}}).Run(t.Context(), Hooks{})
		if err != nil {
			t.Fatal(err)
		}
		wantCounts(t, s.OfStream("a"), counts{successes: 100})
		wantCounts(t, s.OfStream("b"), counts{successes: 100, retries: 1})
	}
}

func TestThinkingIsNoLatency(t *testing.T) {
	t.Parallel()
	const think = 100 * time.Millisecond
	s := mustRun(t, standin.Start(t, standin.Config{}), poolOf(3, read("RETURN 1")), Options{Workers: 1, Think: think})
	// The queries and the two pauses between them follow each other.
	if s.Successes != 3 || s.Seconds < 3*s.Latency.Mean+2*think.Seconds() {
		t.Errorf("three queries took %g s, with the latency %+v", s.Seconds, s.Latency)
	}
}

func TestAScenarioEndsAsOne(t *testing.T) {
	t.Parallel()
	var sent atomic.Int64
	server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
		if sent.Add(1); q.Text == "bad" {
			return standin.Reply{Code: "Neo.ClientError.Statement.SyntaxError", Message: "no"}
		}
		return standin.Value(1)
	}})
	job := func(second string) Job {
		streams := []Stream{{Name: "a", Workers: 1, Think: time.Millisecond}, {Name: "b", Workers: 1}, {Name: "late", Workers: 1, Start: time.Minute}}
		return scenarioOf(server, Options{Duration: time.Hour, Tick: minTick, Streams: streams}, map[string][]string{"a": {"good"}, "b": {second}, "late": {"good"}})
	}
	refusal := errors.New("no meter")
	if s, err := job("good").Run(t.Context(), Hooks{Connected: func(context.Context) error { return refusal }}); s != nil || !errors.Is(err, refusal) || sent.Load() > 0 {
		t.Errorf("a refused start sent %d queries: %v", sent.Load(), err)
	}
	if s, err := job("bad").Run(t.Context(), Hooks{}); !errors.Is(err, ErrAllFailed) || !strings.HasPrefix(err.Error(), "stream b: ") || s.OfStream("late").Successes > 0 {
		t.Errorf("a stream that only fails: %v", err)
	}
	if _, err := job("good").Run(t.Context(), Hooks{Interval: func(results.Interval) bool { return false }}); err != nil {
		t.Errorf("stopped by the hook: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := job("good").Run(ctx, Hooks{Interval: func(results.Interval) bool { cancel(); return true }}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}
