package remote

import (
	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/results"
)

// ticks joins the clients' intervals while a run goes on. They started together, so the n-th of each belong together.
type ticks struct {
	waiting [][]results.Interval
	ended   []bool
}

func newTicks(clients int) *ticks {
	return &ticks{waiting: make([][]results.Interval, clients), ended: make([]bool, clients)}
}

func (t *ticks) add(client int, interval results.Interval) {
	t.waiting[client] = append(t.waiting[client], interval)
}

func (t *ticks) end(client int) { t.ended[client] = true }

// ready says that there is a next interval, to which no client has anything to add.
func (t *ticks) ready() (ready bool) {
	for client, intervals := range t.waiting {
		if len(intervals) == 0 && !t.ended[client] {
			return false
		}
		ready = ready || len(intervals) > 0
	}
	return ready
}

func (t *ticks) next() (joined results.Interval, err error) {
	var latencies []latency.Summary
	for client, intervals := range t.waiting {
		if len(intervals) == 0 {
			continue
		}
		part := intervals[0]
		t.waiting[client] = intervals[1:]
		joined.Offset, joined.Seconds = part.Offset, max(joined.Seconds, part.Seconds)
		joined.Successes += part.Successes
		joined.Failures += part.Failures
		latencies = append(latencies, part.Latency)
	}
	// A lone client keeps no histograms of its intervals.
	if joined.Latency = latencies[0]; len(latencies) > 1 {
		joined.Latency, err = latency.Merge(latencies...)
	}
	return joined, err
}
