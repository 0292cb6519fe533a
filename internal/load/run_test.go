package load

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

func TestEveryEntryRunsOnce(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		var sent sightings
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			sent.note(q)
			rows := [][]any{{1}, {"two"}, {3.0}}
			return standin.Reply{Rows: rows[:index(q)%4], Metadata: map[string]any{"cost": float64(index(q)), "db": "x"}}
		}})
		o.Workers = 7
		var connected int
		s, err := Run(t.Context(), server.Endpoint, poolOf(400, read("even"), write("odd")), o, Hooks{Connected: func(context.Context) error {
			connected = server.Counts().Connections
			return nil
		}})
		if err != nil {
			t.Fatal(err)
		}
		sent.want(t, 400)
		wantCounts(t, s, counts{successes: 400})
		if connected != 7 || server.Counts().Connections != 7 {
			t.Errorf("%d connections before the clock and %d after, want 7", connected, server.Counts().Connections)
		}
		even, odd := s.Queries[0], s.Queries[1]
		got := []int64{s.Rows, s.MinRows, s.MaxRows, even.Rows, even.MaxRows, odd.Rows, odd.MinRows, odd.Latency.Count}
		if diff := cmp.Diff([]int64{600, 0, 3, 200, 2, 400, 1, 200}, got); diff != "" {
			t.Error(diff)
		}
		if s.Throughput != 400/s.Seconds || s.BusySeconds > s.Seconds || s.Latency.Max > s.Seconds {
			t.Errorf("inconsistent times: %+v", s)
		}
		if want := map[string]results.Range{"cost": {Count: 400, Average: 199.5, Maximum: 399}}; !o.Driver && !cmp.Equal(s.Metadata, want, nearly) {
			t.Errorf("metadata is %v, want %v", s.Metadata, want)
		}
	})
}

func TestAnEmptyPoolEndsAtOnce(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		o.Duration, o.Rate = time.Hour, results.Rate{QPS: 1}
		wantCounts(t, mustRun(t, standin.Start(t, standin.Config{}), poolOf(0, read("q")), o), counts{})
	})
}

func TestLatencyIsTheServersTime(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply { return standin.Reply{Delay: 20 * time.Millisecond} }})
		s := mustRun(t, server, poolOf(4, read("one"), write("first", "second", "third")), o)
		single, transaction := s.Queries[0].Latency, s.Queries[1].Latency
		if single.Min < 0.020 || transaction.Min < 0.060 || s.Latency.Mean*4 > s.Seconds {
			t.Errorf("a statement took %v s and a transaction %v s, in a run of %v s", single.Min, transaction.Min, s.Seconds)
		}
		if c := server.Counts(); c.Begins != 2 || c.Commits != 2 || c.Queries != 8 {
			t.Errorf("the server saw %+v", c)
		}
	})
}

func TestRehearsalRollsWritesBack(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			if q.InTransaction != (q.Text == "write") {
				t.Errorf("%s: in a transaction: %v", q.Text, q.InTransaction)
			}
			return standin.Value(1)
		}})
		o.Rehearse = true
		wantCounts(t, mustRun(t, server, poolOf(9, read("read"), write("write"), write("write", "write")), o), counts{successes: 9})
		if c := server.Counts(); c.Rollbacks != 6 || c.Commits != 0 {
			t.Errorf("the server saw %+v", c)
		}
	})
}

func TestWorkersAreSpreadOverDatabases(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		var arrived sync.WaitGroup
		arrived.Add(4)
		var inA atomic.Int32
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			if q.Extras["db"] == "a" {
				inA.Add(1)
			} else if q.Extras["db"] != "b" {
				t.Errorf("extras are %v", q.Extras)
			}
			arrived.Done()
			arrived.Wait()
			return standin.Reply{}
		}})
		o.Workers, o.Databases = 4, []string{"a", "b"}
		if mustRun(t, server, poolOf(4, read("q")), o); inA.Load() != 2 {
			t.Errorf("%d of 4 workers used database a", inA.Load())
		}
	})
}

// fixedPool has one entry.
type fixedPool querygen.Statement

func (fixedPool) Len() int64             { return 1 }
func (fixedPool) Kinds() []querygen.Kind { return []querygen.Kind{{Name: "fixed", Writes: true}} }
func (p fixedPool) Entry(_ int64, e *querygen.Entry) {
	e.Statements = append(e.Statements[:0], querygen.Statement(p))
}

func statement(t *testing.T, text string, params map[string]any) fixedPool {
	t.Helper()
	encoded, err := bolt.AppendValue(nil, params)
	if err != nil {
		t.Fatal(err)
	}
	return fixedPool{Text: text, Params: encoded}
}

func TestLargeMessagesCrossPlainAndTLSConnections(t *testing.T) {
	// Larger than a socket's buffers, so that writes and reads come in parts.
	big := strings.Repeat("0123456789", 600_000)
	pool := statement(t, "echo", map[string]any{"big": big})
	eachTransport(t, func(t *testing.T, o Options) {
		for _, encrypted := range []bool{false, true} {
			server := standin.Start(t, standin.Config{TLS: encrypted, Answer: func(q standin.Query) standin.Reply {
				if q.Params["big"] != big {
					t.Error("the parameter was damaged")
				}
				return standin.Reply{Rows: [][]any{{1}, {big[:200_000]}, {2}}}
			}})
			if s := mustRun(t, server, pool, o); s.Rows != 3 {
				t.Errorf("TLS %v: %d rows, errors %v", encrypted, s.Rows, s.Errors)
			}
		}
	})
}

func TestInspectReturnsTheRowsOfTheLastAttempt(t *testing.T) {
	var sent sightings
	server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
		if sent.note(q) == 1 {
			return standin.Reply{Rows: [][]any{{"stale"}}, Code: deadlock}
		}
		return standin.Reply{Rows: [][]any{{1, "a"}, {2, nil}}}
	}})
	s, rows, err := Inspect(t.Context(), server.Endpoint, poolOf(1, read("q")), Options{MaxAttempts: 2})
	if diff := cmp.Diff([][]any{{int64(1), "a"}, {int64(2), nil}}, rows); err != nil || diff != "" || s.Rows != 2 {
		t.Fatal(err, diff, s)
	}
}

func TestOldServersGetDateTimesOnTheLocalClock(t *testing.T) {
	at := time.Unix(1000, 5).In(time.FixedZone("", 3600))
	server := standin.Start(t, standin.Config{Version: bolt.Version{Major: 4, Minor: 3}, Answer: func(q standin.Query) standin.Reply {
		if diff := cmp.Diff([]any{bolt.Structure{Tag: 'F', Fields: []any{int64(4600), int64(5), int64(3600)}}}, q.Params["at"]); diff != "" {
			t.Error(diff)
		}
		return standin.Reply{}
	}})
	wantCounts(t, mustRun(t, server, statement(t, "q", map[string]any{"at": []any{at}}), Options{Workers: 1}), counts{successes: 1})
}

func TestTheIntervalHookEndsARunInGoodOrder(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply { return standin.Reply{Delay: 5 * time.Millisecond} }})
		o.Workers, o.Duration, o.Tick = 3, time.Hour, 20*time.Millisecond
		var ticks []results.Interval
		finished := false
		s, err := Run(t.Context(), server.Endpoint, poolOf(2, write("q")), o, Hooks{
			Interval: func(i results.Interval) bool { ticks = append(ticks, i); return len(ticks) < 3 },
			Finished: func() { finished = true },
		})
		if err != nil || !finished || len(ticks) != 3 || ticks[2].Offset != 0.04 || ticks[2].Latency.Histogram != "" {
			t.Fatalf("error %v, finished %v, ticks %+v", err, finished, ticks)
		}
		wantCounts(t, s, counts{successes: int64(server.Counts().Queries)})
	})
}

func TestAStoppedScheduleDoesNotWaitForItsNextEntry(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		o.Workers, o.Duration, o.Tick, o.Rate = 3, 10*time.Hour, 20*time.Millisecond, results.Rate{QPS: 0.001}
		s, err := Run(t.Context(), standin.Start(t, standin.Config{}).Endpoint, poolOf(1, read("q")), o, Hooks{Interval: func(i results.Interval) bool { return i.Successes == 0 }})
		if err != nil || s.Successes != 1 || s.OpenLoop.Unsent != 0 {
			t.Fatal(err, s, s.OpenLoop)
		}
	})
}

type limitedPool struct {
	testPool
	limit int64
}

func (p limitedPool) Limit() int64 { return p.limit }

func TestATimedRunEndsAtThePoolsLimit(t *testing.T) {
	s := mustRun(t, standin.Start(t, standin.Config{}), limitedPool{poolOf(5, write("q")), 20}, Options{Workers: 3, Duration: time.Hour})
	if wantCounts(t, s, counts{successes: 20}); !hasCaveat(s, CaveatPoolExhausted) {
		t.Errorf("caveats are %v", s.Caveats)
	}
}

func TestCancellingReturnsWhatWasMeasured(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			if index(q) == 10 {
				cancel()
			}
			return standin.Reply{Hang: index(q) == 10}
		}})
		s, err := Run(ctx, server.Endpoint, poolOf(100, write("q")), o, Hooks{})
		if !errors.Is(err, context.Canceled) || !hasCaveat(s, CaveatEndedEarly) {
			t.Fatal(err, s)
		}
		wantCounts(t, s, counts{successes: 10})
	})
}

func TestAnErrorOfTheConnectedHookSendsNothing(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server, refusal := standin.Start(t, standin.Config{}), errors.New("no")
		s, err := Run(t.Context(), server.Endpoint, poolOf(5, write("q")), o, Hooks{Connected: func(context.Context) error { return refusal }})
		if !errors.Is(err, refusal) || s != nil || server.Counts().Queries != 0 {
			t.Fatal(err, s, server.Counts())
		}
	})
}

func TestTheClockStartsAtTheSetTime(t *testing.T) {
	t.Parallel()
	server := standin.Start(t, standin.Config{})
	at := time.Now().Add(100 * time.Millisecond)
	if s := mustRun(t, server, poolOf(1, read("q")), Options{Workers: 1, StartAt: at}); s.Started.Before(at) {
		t.Errorf("started at %v, before %v", s.Started, at)
	}
	if s := mustRun(t, server, poolOf(1, read("q")), Options{Workers: 1, StartAt: at.Add(-time.Minute)}); !hasCaveat(s, CaveatLateStart) {
		t.Errorf("caveats are %v", s.Caveats)
	}
}

func TestBadOptionsAreRefusedBeforeConnecting(t *testing.T) {
	server := standin.Start(t, standin.Config{})
	for _, o := range []Options{
		{}, {Workers: MaxWorkers + 1}, {Workers: 1, Duration: -1}, {Workers: 1, Tick: 1}, {Workers: 1, Shard: results.Shard{Index: 3, Count: 2}},
		{Workers: 1, Rate: results.Rate{QPS: -1}}, {Workers: 1, Rate: results.Rate{RampTo: 5}}, {Workers: 1, Driver: true, BusyPoll: true},
	} {
		if _, err := Run(t.Context(), server.Endpoint, poolOf(1, read("q")), o, Hooks{}); fault.ExitCode(err) != fault.ExitInput {
			t.Errorf("%+v: %v", o, err)
		}
	}
	if server.Counts().Connections != 0 {
		t.Error("a connection was made")
	}
}

func TestRunsGoOnWhereTheLastStopped(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		var sent sightings
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			sent.note(q)
			return standin.Reply{}
		}})
		pool := limitedPool{poolOf(7, write("q")), 30}
		o.Workers = 3
		o.First += mustRun(t, server, pool, o).Entries
		var shards []*results.Load
		for i := range 2 {
			part := o
			part.Shard = results.Shard{Index: i + 1, Count: 2}
			shards = append(shards, mustRun(t, server, pool, throughJSON(t, part)))
		}
		merged, err := Merge(shards)
		if err != nil {
			t.Fatal(err)
		}
		o.First += merged.Entries
		sent.want(t, 14)
		if _, err := Run(t.Context(), server.Endpoint, limitedPool{pool.testPool, 20}, o, Hooks{}); !errors.Is(err, ErrPoolExhausted) {
			t.Errorf("7 of the 6 entries that are left: %v", err)
		}
		o.Duration = time.Hour
		o.First += mustRun(t, server, pool, o).Entries
		sent.want(t, 30)
		if _, err := Run(t.Context(), server.Endpoint, pool, o, Hooks{}); !errors.Is(err, ErrPoolExhausted) || o.First != 30 {
			t.Errorf("from %d: %v", o.First, err)
		}
	})
}

func TestChangedCountsTheWritesThatTheServerCounted(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server := standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
			created := 0
			if q.Text == "always" || q.Text == "early" && index(q) < 8 {
				created = 1
			}
			return standin.Reply{Metadata: map[string]any{"stats": map[string]any{"nodes-created": created, "nodes-deleted": 0}}}
		}})
		var shards []*results.Load
		for i := range 3 {
			o.Shard = results.Shard{Index: i + 1, Count: 3}
			shards = append(shards, mustRun(t, server, poolOf(20, read("q"), write("early"), write("always", "never"), write("MATCH (n:A) SET n += {a: ':'}")), o))
		}
		s, err := Merge(shards)
		if err != nil {
			t.Fatal(err)
		}
		got := []*int64{s.Changed, s.Queries[0].Changed, s.Queries[1].Changed, s.Queries[2].Changed, s.Queries[3].Changed}
		if diff := cmp.Diff([]*int64{new(int64(7)), nil, new(int64(2)), new(int64(5)), new(int64(0))}, got); diff != "" {
			t.Error(diff)
		}
		o.Shard = results.Shard{}
		for _, q := range []testQuery{read("q"), write("CALL my.procedure()"), write("MATCH (n) REMOVE n.p"), write("MATCH (n) set n.p = ')', n:Label")} {
			if s := mustRun(t, server, poolOf(1, q), o); s.Changed != nil {
				t.Errorf("%v: %d changed, which cannot be known", q, *s.Changed)
			}
		}
	})
}
