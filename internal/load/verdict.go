package load

import (
	"fmt"
	"time"

	"github.com/benchgraph/benchgraph/internal/caveat"
)

// The caveats that a run can carry.
const (
	CaveatClientSaturated caveat.Code = "client-saturated"
	CaveatRateNotHeld     caveat.Code = "rate-not-held"
	CaveatUnknownOutcome  caveat.Code = "unknown-outcome"
	CaveatTimedOut        caveat.Code = "timed-out"
	CaveatEndedEarly      caveat.Code = "ended-early"
	CaveatPoolExhausted   caveat.Code = "pool-exhausted"
	CaveatLateStart       caveat.Code = "late-start"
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

func (r *run) summarise(end instant, u usage, intervals []Interval, err error) *Summary {
	s := &Summary{Started: r.started.Round(0), Seconds: end.Seconds(), Workers: len(r.workers), Intervals: intervals, ClientCPUSeconds: u.total.Seconds()}
	r.recorder.fill(s, r.kinds)
	s.setThroughput()
	for _, w := range r.workers {
		s.BusySeconds += w.lastReply.Seconds() / float64(len(r.workers))
	}
	if r.options.Shard.Count > 0 {
		s.Part = &Part{Shard: r.options.Shard, Pool: identify(r.pool), Tick: r.options.tick().Seconds()}
	}
	busy := u.busiest.Seconds() / max(end, judgedFrom).Seconds()
	saturated := busy >= saturatedFrom
	if saturated {
		s.warn(CaveatClientSaturated, "The client was busy for %.0f%% of the run, so it may have been the limit: the server could be faster than this.", 100*min(busy, 1))
	}
	if r.source.schedule != nil {
		s.OpenLoop = r.openLoop()
		s.OpenLoop.judge(saturated, r.recorder.overslept)
	}
	s.warnOfTotals()
	r.warnOfCourse(s, err)
	return s
}

func (s *Summary) setThroughput() {
	if s.Seconds > 0 {
		s.Throughput = float64(s.Successes) / s.Seconds
	}
}

func (s *Summary) warn(code caveat.Code, format string, args ...any) {
	s.Caveats = append(s.Caveats, caveat.New(code, format, args...))
}

func (r *run) openLoop() *OpenLoop {
	// A run that was stopped owes only what was overdue by then.
	horizon := r.source.end
	if stopped := r.stopTime.Sub(r.started); stopped < horizon {
		horizon = stopped - lateAfter
	}
	return &OpenLoop{
		Rate: r.options.Rate, Unsent: r.source.untaken(horizon) + r.withdrawn.Load(),
		Service: r.recorder.service.Summary(), Lag: r.recorder.lag.Summary(),
	}
}

// judge says whether the rate was held, and if not, who was the limit. A query is late either
// because every connection was waiting for the server, or because the client did not get to it.
func (o *OpenLoop) judge(saturated bool, overslept time.Duration) {
	o.Held = o.Unsent == 0 && o.typicalLag() <= lateAfter.Seconds()
	switch {
	case o.Held:
	case saturated || overslept > lateAfter/2 && overslept.Seconds() >= o.Lag.Max/2:
		o.Limit = LimitClient
	default:
		o.Limit = LimitServer
	}
}

// typicalLag is p95, or the maximum of a sample that is too small for that.
func (o *OpenLoop) typicalLag() float64 {
	if o.Lag.P95 != nil {
		return *o.Lag.P95
	}
	return o.Lag.Max
}

func (r Rate) String() string {
	if r.RampTo > 0 {
		return fmt.Sprintf("%.10g to %.10g queries a second", r.QPS, r.RampTo)
	}
	return fmt.Sprintf("%.10g queries a second", r.QPS)
}

// followsFromTotals reports whether a caveat is one that warnOfTotals adds.
func followsFromTotals(code caveat.Code) bool {
	return code == CaveatUnknownOutcome || code == CaveatTimedOut || code == CaveatRateNotHeld
}

// warnOfTotals adds the caveats that follow from the summary's own figures.
func (s *Summary) warnOfTotals() {
	if s.Unknown > 0 {
		s.warn(CaveatUnknownOutcome, "%d of the failed writes may have committed. None was sent again.", s.Unknown)
	}
	for _, group := range s.Errors {
		if group.Code == CodeTimeout && s.Successes > 0 {
			s.warn(CaveatTimedOut, "The latencies leave out the slowest queries: %d of %d timed out.", group.Count, s.Successes+s.Failures)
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
	s.warn(CaveatRateNotHeld, "The rate of %v was not held: %.0f a second succeeded, and queries started up to %v late. %s", o.Rate, s.Throughput, late, cause)
}

// warnOfCourse adds the caveats about how the run started and ended.
func (r *run) warnOfCourse(s *Summary, err error) {
	if at := r.options.StartAt; !at.IsZero() && s.Started.Sub(at) > lateAfter {
		s.warn(CaveatLateStart, "The run started %v after the time that was set for it.", s.Started.Sub(at).Round(time.Millisecond))
	}
	if r.source.end != never && r.source.exhausted() {
		s.warn(CaveatPoolExhausted, "The run ended before its time, after %d queries, because the pool had no fresh parameter values left.", r.source.count)
	}
	if err != nil {
		s.warn(CaveatEndedEarly, "The run did not finish: %v.", err)
	}
}
