package load

import (
	"fmt"
	"math"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// The caveats that a run can carry.
const (
	CaveatClientSaturated results.CaveatCode = "client-saturated"
	CaveatRateNotHeld     results.CaveatCode = "rate-not-held"
	CaveatUnknownOutcome  results.CaveatCode = "unknown-outcome"
	CaveatTimedOut        results.CaveatCode = "timed-out"
	CaveatEndedEarly      results.CaveatCode = "ended-early"
	CaveatPoolExhausted   results.CaveatCode = "pool-exhausted"
	CaveatLateStart       results.CaveatCode = "late-start"
)

// The values of OpenLoop.Limit.
const (
	LimitServer = "server"
	LimitClient = "client"
)

const (
	// lateAfter is the lag from which a query counts as having missed its time.
	lateAfter = 50 * time.Millisecond
	// saturatedFrom is the share of a run for which a saturated client is busy.
	saturatedFrom = 0.9
	// judgedFrom is the length of the shortest run whose processor time says anything.
	judgedFrom = 100 * time.Millisecond
)

func (r *run) summarise(end instant, u usage, intervals []results.Interval, err error) *results.Load {
	s := &results.Load{Started: r.started.Round(0), Seconds: end.Seconds(), Workers: len(r.workers), Intervals: intervals, ClientCPUSeconds: u.total.Seconds()}
	r.recorder.fill(s, r.kinds)
	r.countChanges(s)
	setThroughput(s)
	for _, w := range r.workers {
		s.Entries = max(s.Entries, w.reached)
		s.BusySeconds += w.lastReply.Seconds() / float64(len(r.workers))
	}
	if r.options.Shard.Count > 0 {
		s.Part = &results.Part{Shard: r.options.Shard, Pool: identify(r.pool, r.options.First), Tick: r.options.tick().Seconds()}
	}
	busy := u.busiest.Seconds() / max(end, judgedFrom).Seconds()
	saturated := busy >= saturatedFrom
	if saturated {
		warn(s, CaveatClientSaturated, "The client was busy for %.0f%% of the run, so it may have been the limit: the server could be faster than this.", 100*min(busy, 1))
	}
	if r.source.schedule != nil {
		s.OpenLoop = r.openLoop()
		judge(s.OpenLoop, saturated, r.recorder.overslept)
	}
	warnOfTotals(s)
	r.warnOfCourse(s, err)
	return s
}

func setThroughput(s *results.Load) {
	if s.Seconds > 0 {
		s.Throughput = float64(s.Successes) / s.Seconds
	}
}

func warn(s *results.Load, code results.CaveatCode, format string, args ...any) {
	s.Caveats = append(s.Caveats, results.NewCaveat(code, format, args...))
}

func (r *run) openLoop() *results.OpenLoop {
	// A run that was stopped owes only what was overdue by then.
	horizon := r.source.end
	if stopped := r.stopTime.Sub(r.started); stopped < horizon {
		horizon = stopped - lateAfter
	}
	return &results.OpenLoop{
		Rate: r.options.Rate, Unsent: r.source.untaken(horizon) + r.withdrawn.Load(),
		Service: r.recorder.service.Summary(), Lag: r.recorder.lag.Summary(),
	}
}

// judge says whether the rate was held, and if not, who was the limit. A query is late either
// because every connection was waiting for the server, or because the client did not get to it.
func judge(o *results.OpenLoop, saturated bool, overslept time.Duration) {
	o.Held = o.Unsent == 0 && typicalLag(o) <= lateAfter.Seconds()
	switch {
	case o.Held:
	case saturated || overslept > lateAfter/2 && overslept.Seconds() >= o.Lag.Max/2:
		o.Limit = LimitClient
	default:
		o.Limit = LimitServer
	}
}

// typicalLag is p95, or the maximum of a sample that is too small for that.
func typicalLag(o *results.OpenLoop) float64 {
	if o.Lag.P95 != nil {
		return *o.Lag.P95
	}
	return o.Lag.Max
}

// followsFromTotals reports whether a caveat is one that warnOfTotals adds.
func followsFromTotals(code results.CaveatCode) bool {
	return code == CaveatUnknownOutcome || code == CaveatTimedOut || code == CaveatRateNotHeld
}

// warnOfTotals adds the caveats that follow from the summary's own figures.
func warnOfTotals(s *results.Load) {
	if s.Unknown > 0 {
		warn(s, CaveatUnknownOutcome, "%d of the failed writes may have committed. None was sent again.", s.Unknown)
	}
	for _, group := range s.Errors {
		if group.Code == CodeTimeout && s.Successes > 0 {
			warn(s, CaveatTimedOut, "The latencies leave out the slowest queries: %d of %d timed out.", group.Count, s.Successes+s.Failures)
		}
	}
	o := s.OpenLoop
	if o == nil || o.Held {
		return
	}
	cause := "The server was the limit: every connection was waiting for it."
	if o.Limit == LimitClient {
		cause = "The client was the limit: it did not have the processor time to send on schedule."
	}
	if o.Unsent > 0 {
		cause += fmt.Sprintf(" %d of the %d queries that were due were never sent, so the latencies understate the wait.", o.Unsent, o.Unsent+s.Successes+s.Failures)
	}
	late := time.Duration(o.Lag.Max * float64(time.Second)).Round(time.Millisecond)
	rate := o.Rate
	rate.QPS = math.Round(100*rate.QPS) / 100 // a search's rates are not round
	warn(s, CaveatRateNotHeld, "The rate of %v was not held: %.0f a second succeeded, and queries started up to %v late. %s", rate, s.Throughput, late, cause)
}

// warnOfCourse adds the caveats about how the run started and ended.
func (r *run) warnOfCourse(s *results.Load, err error) {
	if at := r.options.StartAt; !at.IsZero() && s.Started.Sub(at) > lateAfter {
		warn(s, CaveatLateStart, "The run started %v after the time that was set for it.", s.Started.Sub(at).Round(time.Millisecond))
	}
	if r.source.end != never && r.source.exhausted() {
		warn(s, CaveatPoolExhausted, "The run ended before its time, after %d queries, because the pool had no fresh parameter values left.", r.source.count)
	}
	if err != nil {
		warn(s, CaveatEndedEarly, "The run did not finish: %v.", err)
	}
}
