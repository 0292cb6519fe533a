package load

import (
	"slices"

	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/results"
)

// Ticks joins the intervals of several runs while they go on. They started together, so the n-th of each belong together.
type Ticks struct {
	waiting [][]results.Interval
	ended   []bool
}

// NewTicks numbers the runs from zero.
func NewTicks(runs int) *Ticks {
	return &Ticks{waiting: make([][]results.Interval, runs), ended: make([]bool, runs)}
}

// Add takes the next interval of a run.
func (t *Ticks) Add(run int, interval results.Interval) {
	t.waiting[run] = append(t.waiting[run], interval)
}

// End says that a run has no more.
func (t *Ticks) End(run int) { t.ended[run] = true }

// Ready says that there is a next interval, to which no run has anything to add.
func (t *Ticks) Ready() (ready bool) {
	for run, intervals := range t.waiting {
		if len(intervals) == 0 && !t.ended[run] {
			return false
		}
		ready = ready || len(intervals) > 0
	}
	return ready
}

// Next returns the interval that is ready.
func (t *Ticks) Next() (joined results.Interval, err error) {
	var latencies []latency.Summary
	for run, intervals := range t.waiting {
		if len(intervals) == 0 {
			continue
		}
		part := intervals[0]
		t.waiting[run] = intervals[1:]
		joined.Offset, joined.Seconds = part.Offset, max(joined.Seconds, part.Seconds)
		joined.Successes += part.Successes
		joined.Failures += part.Failures
		latencies = append(latencies, part.Latency)
	}
	joined.Latency, err = joinLatencies(latencies)
	return joined, err
}

// joinLatencies has percentiles only from histograms. Only shards keep those, since encoding one takes milliseconds.
func joinLatencies(latencies []latency.Summary) (latency.Summary, error) {
	if len(latencies) == 1 {
		return latencies[0], nil
	}
	if !slices.ContainsFunc(latencies, func(s latency.Summary) bool { return s.Count > 0 && s.Histogram == "" }) {
		return latency.Merge(latencies...)
	}
	var all results.QueryInterval
	for _, s := range latencies {
		all = all.Plus(results.QueryInterval{Successes: s.Count, Mean: s.Mean, Max: s.Max})
	}
	return latency.Summary{Count: all.Successes, Mean: all.Mean, Max: all.Max}, nil
}
