package load

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// dueTimes returns a whole schedule, without a clock.
func dueTimes(count int64, o Options) (times []time.Duration) {
	count, _ = entries(poolOf(count, read("q")), o)
	s := newSource(count, o)
	for _, due, ok := s.take(0); ok; _, due, ok = s.take(0) {
		times = append(times, due)
	}
	return times
}

func TestAPaceIsTheInverseOfItsArrivals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate := results.Rate{QPS: rapid.Float64Range(1, 1e6).Draw(t, "from"), RampTo: rapid.Float64Range(1, 1e6).Draw(t, "to")}
		p, at := newPace(rate, time.Minute, 0), time.Duration(rapid.Int64Range(0, 120e9).Draw(t, "at"))
		if got := p.time(p.arrivals(at)); (got - at).Abs() > time.Microsecond {
			t.Fatalf("got %v", got)
		}
	})
}

func TestSchedulesHaveTheirShape(t *testing.T) {
	const ms = time.Millisecond
	if got := dueTimes(1, Options{Rate: results.Rate{QPS: 4}, Duration: time.Second}); !slices.Equal(got, []time.Duration{0, 250 * ms, 500 * ms, 750 * ms}) {
		t.Errorf("even: %v", got)
	}
	if got := dueTimes(5, Options{Rate: results.Rate{QPS: 10}, Shard: results.Shard{Index: 2, Count: 3}}); !slices.Equal(got, []time.Duration{100 * ms, 400 * ms}) {
		t.Errorf("a shard: %v", got)
	}
	for _, o := range []Options{{Rate: results.Rate{QPS: 100, RampTo: 900}, Duration: 2 * time.Second}, {Rate: results.Rate{QPS: 100, RampTo: 900}}} {
		ramp := dueTimes(1000, o)
		if inFirstSecond, _ := slices.BinarySearch(ramp, time.Second); len(ramp) != 1000 || inFirstSecond != 300 {
			t.Errorf("a ramp: %d of %d in the first second", inFirstSecond, len(ramp))
		}
	}
	o := Options{Rate: results.Rate{QPS: 2000, Poisson: true}, Seed: 7, Shard: results.Shard{Index: 1, Count: 2}}
	poisson, long := dueTimes(40_000, o), 0.0
	for i := 1; i < len(poisson); i++ {
		if poisson[i]-poisson[i-1] > ms {
			long++
		}
	}
	if end := poisson[len(poisson)-1].Seconds(); math.Abs(end-20) > 0.5 || math.Abs(long/20_000-1/math.E) > 0.02 || !slices.Equal(poisson, dueTimes(40_000, o)) {
		t.Errorf("Poisson: it ends at %v s, with %v gaps above the mean", end, long)
	}
}

// A closed loop would send nothing during the freeze, and so show one slow query for each worker.
func TestAFrozenServerShowsInThePercentiles(t *testing.T) {
	t.Parallel()
	var server *standin.Server
	server = standin.Start(t, standin.Config{Answer: func(q standin.Query) standin.Reply {
		if index(q) == 400 {
			server.Freeze(time.Second)
		}
		return standin.Value(1)
	}})
	s := mustRun(t, server, poolOf(1600, read("q")), Options{Workers: 4, Rate: results.Rate{QPS: 400}, Tick: 250 * time.Millisecond})
	wantCounts(t, s, counts{successes: 1600})
	if *s.Latency.P90 < 0.5 || *s.Latency.P99 < 0.9 || *s.OpenLoop.Lag.P90 < 0.5 || *s.OpenLoop.Service.P90 > 0.5 {
		t.Errorf("p90 %v, p99 %v, p90 of lag %v, of service %v", *s.Latency.P90, *s.Latency.P99, *s.OpenLoop.Lag.P90, *s.OpenLoop.Service.P90)
	}
	if s.OpenLoop.Held || !hasCaveat(s, CaveatRateNotHeld) || !slices.ContainsFunc(s.Intervals, func(i results.Interval) bool { return i.Successes == 0 }) {
		t.Errorf("the stall does not show: %+v, %+v", s.Caveats, s.Intervals)
	}
}

func TestAnOverloadedScheduleEndsOnTimeAndCountsTheRest(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server := standin.Start(t, standin.Config{Answer: func(standin.Query) standin.Reply { return standin.Reply{Delay: 20 * time.Millisecond} }})
		o.Workers, o.Duration, o.Rate = 2, 200*time.Millisecond, results.Rate{QPS: 1e6}
		s := mustRun(t, server, poolOf(1, read("q")), o)
		if s.Successes > 28 || s.Successes+s.OpenLoop.Unsent != 200_000 || s.OpenLoop.Held || !strings.Contains(s.Caveats[len(s.Caveats)-1].Message, "never sent") {
			t.Errorf("%d sent, %d unsent, %v", s.Successes, s.OpenLoop.Unsent, s.Caveats)
		}
	})
}

func TestNoQueryStartsBeforeItsTime(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		o.Workers, o.Rate = 3, results.Rate{QPS: 100}
		s := mustRun(t, standin.Start(t, standin.Config{}), poolOf(21, read("q")), o)
		if wantCounts(t, s, counts{successes: 21}); s.Seconds < 0.2 || s.Latency.Mean < s.OpenLoop.Service.Mean {
			t.Errorf("it took %v s; latency %v, service %v", s.Seconds, s.Latency.Mean, s.OpenLoop.Service.Mean)
		}
	})
}

func TestTheLimitIsNamed(t *testing.T) {
	late, punctual := latency.Summary{P95: new(0.5), Max: 1}, latency.Summary{P95: new(0.001), Max: 1}
	for _, c := range []struct {
		results.OpenLoop
		saturated bool
		overslept time.Duration
		want      string
	}{
		{OpenLoop: results.OpenLoop{Lag: punctual}, saturated: true},
		{OpenLoop: results.OpenLoop{Lag: punctual, Unsent: 1}, want: LimitServer},
		{OpenLoop: results.OpenLoop{Lag: late}, overslept: 30 * time.Millisecond, want: LimitServer},
		{OpenLoop: results.OpenLoop{Lag: late}, overslept: time.Second, want: LimitClient},
		{OpenLoop: results.OpenLoop{Lag: late}, saturated: true, want: LimitClient},
	} {
		if judge(&c.OpenLoop, c.saturated, c.overslept); c.Limit != c.want || c.Held != (c.want == "") {
			t.Errorf("%+v", c)
		}
	}
}

func TestTheLastSliverJoinsTheIntervalBefore(t *testing.T) {
	const ms = time.Millisecond
	for end, want := range map[time.Duration][]int64{3010 * ms: {1, 0, 2}, 3500 * ms: {1, 0, 1, 1}} {
		s := newSeries(1, Options{})
		for _, at := range []time.Duration{999 * ms, 2000 * ms, end} {
			s.at(at).histogram.Record(ms)
		}
		var got []int64
		var seconds float64
		for _, interval := range s.rest(end) {
			got, seconds = append(got, interval.Successes), seconds+interval.Seconds
		}
		if !slices.Equal(got, want) || math.Abs(seconds-end.Seconds()) > 1e-9 {
			t.Errorf("to %v: %v in %v s", end, got, seconds)
		}
	}
}

// This test runs alone, because the portable transport is charged with the processor time of the whole process.
func TestASlowReconnectionIsNotBlamedOnTheClient(t *testing.T) {
	for _, portable := range []bool{false, true} {
		o := Options{Workers: 1, Portable: portable}
		var server *standin.Server
		var dropped atomic.Bool
		server = standin.Start(t, standin.Config{
			Answer: func(standin.Query) standin.Reply {
				if dropped.Swap(true) {
					return standin.Value(1)
				}
				return standin.Reply{Delay: 200 * time.Millisecond, Drop: true}
			},
			Route: func() bolt.RoutingTable {
				if dropped.Load() {
					time.Sleep(time.Second)
				}
				return bolt.RoutingTable{TTL: time.Hour, Writers: []string{server.Address}}
			},
		})
		o.Rate = results.Rate{QPS: 10}
		s, err := Run(t.Context(), database.Endpoint{URI: "neo4j://" + server.Address}, poolOf(2, read("q")), o, Hooks{})
		if err != nil || s.OpenLoop.Limit != LimitServer {
			t.Errorf("portable is %v: %v, %v", portable, err, s.Caveats)
		}
	}
}

func TestTheThroughputOfAnEvenScheduleIsNotAboveItsRate(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server := standin.Start(t, standin.Config{})
		o.Rate = results.Rate{QPS: 10}
		counted := mustRun(t, server, poolOf(3, read("q")), o)
		o.Duration = time.Hour
		exhausted := mustRun(t, server, limitedPool{poolOf(1, read("q")), 3}, o)
		if counted.Throughput > 10.001 || exhausted.Throughput > 10.001 {
			t.Errorf("%v and %v a second", counted.Throughput, exhausted.Throughput)
		}
	})
}

// A stallingPool holds up the client for each entry, as a busy machine may.
type stallingPool struct {
	testPool
	stall time.Duration
}

func (p stallingPool) Entry(i int64, e *querygen.Entry) {
	time.Sleep(p.stall)
	p.testPool.Entry(i, e)
}

func TestAClientThatStartsAfterTheEndSendsEachWorkersFirstEntry(t *testing.T) {
	eachClient(t, func(t *testing.T, o Options) {
		server := standin.Start(t, standin.Config{})
		o.Workers, o.Duration = 2, time.Millisecond
		for _, o.Rate = range []results.Rate{{}, {QPS: 10_000}} {
			wantCounts(t, mustRun(t, server, stallingPool{poolOf(9, read("q")), 2 * lateAfter}, o), counts{successes: 2})
		}
	})
}
