package load

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/latency"
	"github.com/benchgraph/benchgraph/results"
)

// Merge joins the summaries of all the shards of one run. Counts are added and percentiles come
// from the pooled histograms. The wall time runs from the first start to the last end, by each
// machine's own clock, and intervals are lined up to the nearest tick.
func Merge(shards []*results.Load) (*results.Load, error) {
	if err := checkShards(shards); err != nil {
		return nil, fault.Input("merge shards: %w", err)
	}
	shards = slices.SortedFunc(slices.Values(shards), func(a, b *results.Load) int { return cmp.Compare(a.Part.Index, b.Part.Index) })
	m := merger{shards: shards}
	s := m.totals()
	s.Tally = m.tally(func(shard *results.Load) results.Tally { return shard.Tally })
	for i, query := range shards[0].Queries {
		s.Queries = append(s.Queries, results.QueryTally{Name: query.Name, Writes: query.Writes, Tally: m.tally(func(shard *results.Load) results.Tally { return shard.Queries[i].Tally })})
	}
	setThroughput(s)
	s.Intervals, s.OpenLoop = m.intervals(s), m.openLoop()
	m.addCaveats(s)
	if m.err != nil {
		return nil, fault.Input("merge shards: %w", m.err)
	}
	return s, nil
}

func checkShards(shards []*results.Load) error {
	if len(shards) == 0 {
		return errors.New("there are none")
	}
	seen := map[int]bool{}
	for i, s := range shards {
		if s == nil || s.Part == nil || s.Part.Index < 1 || s.Part.Index > s.Part.Count || s.Part.Tick < minTick.Seconds() {
			return fmt.Errorf("summary %d is not that of a shard", i+1)
		}
		if what := difference(shards[0], s); what != "" {
			return fmt.Errorf("shards %d and %d differ in their %s, so they are not of one run", shards[0].Part.Index, s.Part.Index, what)
		}
		if seen[s.Part.Index] {
			return fmt.Errorf("shard %d/%d is there twice", s.Part.Index, s.Part.Count)
		}
		seen[s.Part.Index] = true
	}
	for index := 1; index <= shards[0].Part.Count; index++ {
		if !seen[index] {
			return fmt.Errorf("shard %d/%d is missing", index, shards[0].Part.Count)
		}
	}
	return nil
}

// difference names something that the shards of one run would share, and a and b do not.
func difference(a, b *results.Load) string {
	switch {
	case a.Part.Count != b.Part.Count:
		return "number of shards"
	case a.Part.Pool != b.Part.Pool || !slices.EqualFunc(a.Queries, b.Queries, func(x, y results.QueryTally) bool { return x.Name == y.Name && x.Writes == y.Writes }):
		return "pool"
	case a.Part.Tick != b.Part.Tick:
		return "length of interval"
	case (a.OpenLoop == nil) != (b.OpenLoop == nil) || a.OpenLoop != nil && a.OpenLoop.Rate != b.OpenLoop.Rate:
		return "rate"
	}
	return ""
}

// A merger keeps the first error, so that merging reads as a list of fields.
type merger struct {
	shards []*results.Load
	err    error
}

// totals merges the fields that need no histogram.
func (m *merger) totals() *results.Load {
	first := slices.MinFunc(m.shards, func(a, b *results.Load) int { return a.Started.Compare(b.Started) })
	s := &results.Load{Started: first.Started, Metadata: map[string]results.Range{}}
	for _, shard := range m.shards {
		delay := shard.Started.Sub(s.Started).Seconds()
		s.StartSkew, s.Seconds = max(s.StartSkew, delay), max(s.Seconds, delay+shard.Seconds)
		s.Entries = max(s.Entries, shard.Entries)
		s.Workers += shard.Workers
		s.BusySeconds += shard.BusySeconds * float64(shard.Workers)
		s.ClientCPUSeconds += shard.ClientCPUSeconds
		for _, group := range shard.Errors {
			s.Errors = addError(s.Errors, group)
		}
		for key, r := range shard.Metadata {
			s.Metadata[key] = addRanges(s.Metadata[key], r)
		}
	}
	s.BusySeconds /= float64(max(s.Workers, 1))
	sortErrors(s.Errors)
	return s
}

func (m *merger) pool(parts []latency.Summary) latency.Summary {
	pooled, err := latency.Merge(parts...)
	m.err = cmp.Or(m.err, err)
	return pooled
}

func (m *merger) tally(of func(*results.Load) results.Tally) (t results.Tally) {
	var parts []latency.Summary
	var changed []*int64
	for _, shard := range m.shards {
		addCounts(&t, of(shard))
		parts = append(parts, of(shard).Latency)
		changed = append(changed, of(shard).Changed)
	}
	t.Changed = sumKnown(changed)
	t.Latency = m.pool(parts)
	return t
}

// maxIdleTicks bounds the empty intervals that stand for the time between shards' starts.
const maxIdleTicks = 100_000

func (m *merger) intervals(s *results.Load) []results.Interval {
	tick := m.shards[0].Part.Tick
	if s.StartSkew/tick > maxIdleTicks {
		m.err = cmp.Or(m.err, fmt.Errorf("they started %.0f s apart, so they are not of one run", s.StartSkew))
		return nil
	}
	var merged []results.Interval
	var parts [][]latency.Summary
	for _, shard := range m.shards {
		shift := int(math.Round(shard.Started.Sub(s.Started).Seconds() / tick))
		for i, interval := range shard.Intervals {
			for len(merged) <= shift+i {
				merged, parts = append(merged, results.Interval{Offset: float64(len(merged)) * tick}), append(parts, nil)
			}
			into := &merged[shift+i]
			into.Seconds = max(into.Seconds, interval.Seconds)
			into.Successes += interval.Successes
			into.Failures += interval.Failures
			into.Queries = addQueries(into.Queries, interval.Queries)
			parts[shift+i] = append(parts[shift+i], interval.Latency)
		}
	}
	for i := range merged {
		if i < len(merged)-1 {
			merged[i].Seconds = tick
		}
		if merged[i].Successes > 0 {
			merged[i].Latency = m.pool(parts[i])
		}
	}
	return merged
}

func (m *merger) openLoop() *results.OpenLoop {
	if m.shards[0].OpenLoop == nil {
		return nil
	}
	o := &results.OpenLoop{Rate: m.shards[0].OpenLoop.Rate, Held: true}
	var service, lag []latency.Summary
	for _, shard := range m.shards {
		part := shard.OpenLoop
		o.Held, o.Unsent = o.Held && part.Held, o.Unsent+part.Unsent
		// One client at its limit is enough to leave the server's unknown.
		if o.Limit != LimitClient {
			o.Limit = cmp.Or(part.Limit, o.Limit)
		}
		service, lag = append(service, part.Service), append(lag, part.Lag)
	}
	o.Service, o.Lag = m.pool(service), m.pool(lag)
	return o
}

func (m *merger) addCaveats(s *results.Load) {
	warnOfTotals(s)
	if s.StartSkew > max(lateAfter.Seconds(), s.Seconds/100) {
		warn(s, CaveatLateStart, "The shards started %.3f s apart, so the server did not have the whole load for the whole run.", s.StartSkew)
	}
	for _, shard := range m.shards {
		for _, c := range shard.Caveats {
			if !followsFromTotals(c.Code) {
				warn(s, c.Code, "Shard %d/%d: %s", shard.Part.Index, shard.Part.Count, c.Message)
			}
		}
	}
}
