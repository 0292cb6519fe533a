package load

import (
	"time"

	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/results"
)

// A series sorts outcomes into intervals by the time of their reply.
type series struct {
	tick           time.Duration
	keepHistograms bool
	// queries is the number of kinds by which an interval is split, or zero.
	queries int
	// open holds the intervals that are not yet closed. The first starts at from.
	open  []*slot
	from  instant
	spare []*slot
}

type slot struct {
	histogram *latency.Histogram
	failures  int64
	// queries is empty unless the interval is split by query.
	queries []results.QueryInterval
}

func (s *slot) add(kind int, took time.Duration) {
	s.histogram.Record(took)
	if len(s.queries) > 0 {
		s.queries[kind] = s.queries[kind].Plus(results.QueryInterval{Successes: 1, Mean: took.Seconds(), Max: took.Seconds()})
	}
}

// addQueries adds the queries of one interval to those of another, which may have none yet.
func addQueries(sums, more []results.QueryInterval) []results.QueryInterval {
	for i, q := range more {
		if i == len(sums) {
			sums = append(sums, results.QueryInterval{})
		}
		sums[i] = sums[i].Plus(q)
	}
	return sums
}

func newSeries(kinds int, o Options) series {
	s := series{tick: o.tick(), keepHistograms: o.IntervalHistograms || o.Shard.Count > 0}
	if o.QueryIntervals && kinds > 1 {
		s.queries = kinds
	}
	// Two are open around a tick. They are made, and their pages touched, before the clock starts.
	for range 2 {
		s.spare = append(s.spare, s.newSlot())
		s.spare[len(s.spare)-1].histogram.Reset()
	}
	return s
}

// sliver is how long an interval stays open after its end. A run that ends
// within that time has no last interval too short to mean anything.
func (s *series) sliver() time.Duration { return min(s.tick/10, 100*time.Millisecond) }

// at returns the interval for a reply at t: the oldest open one, if its own is closed.
func (s *series) at(t instant) *slot {
	i := 0
	if t-s.from >= s.tick {
		i = int((t - s.from) / s.tick)
	}
	if i >= len(s.open) {
		s.open = append(s.open, make([]*slot, i+1-len(s.open))...)
	}
	if s.open[i] == nil {
		s.open[i] = s.emptySlot()
	}
	return s.open[i]
}

func (s *series) newSlot() *slot {
	return &slot{histogram: latency.New(), queries: make([]results.QueryInterval, s.queries)}
}

func (s *series) emptySlot() *slot {
	last := len(s.spare) - 1
	if last < 0 {
		return s.newSlot()
	}
	reused := s.spare[last]
	s.spare = s.spare[:last]
	return reused
}

// detach closes the oldest interval, and returns it with its start.
func (s *series) detach() (*slot, instant) {
	oldest, start := s.at(s.from), s.from
	s.open = s.open[:copy(s.open, s.open[1:])]
	s.from += s.tick
	return oldest, start
}

// summarise empties a slot into an Interval.
func (s *series) summarise(from *slot, start instant, length time.Duration) results.Interval {
	interval := results.Interval{Offset: start.Seconds(), Seconds: length.Seconds(), Successes: from.histogram.Count(), Failures: from.failures}
	if s.keepHistograms {
		interval.Latency = from.histogram.Summary()
	} else {
		interval.Latency = from.histogram.Brief()
	}
	interval.Queries = addQueries(nil, from.queries)
	clear(from.queries)
	from.histogram.Reset()
	from.failures = 0
	return interval
}

// rest closes the intervals up to the end of the run.
func (s *series) rest(end instant) (intervals []results.Interval) {
	for s.from < end || len(s.open) > 0 {
		next, start := s.detach()
		length := s.tick
		if end <= s.from+s.sliver() {
			for _, later := range s.open {
				if later != nil {
					next.histogram.Add(later.histogram)
					next.failures += later.failures
					next.queries = addQueries(next.queries, later.queries)
				}
			}
			// A reply that was recorded very late can open an interval after the end.
			if length, s.open, s.from = end-start, nil, never; length <= 0 {
				length = s.sliver()
			}
		}
		intervals = append(intervals, s.summarise(next, start, length))
		s.spare = append(s.spare, next)
	}
	return intervals
}
