package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// workOf is the number of queries in a repetition or, of a search, the rate that its figures were taken at.
func workOf(m *results.Measurement) float64 {
	switch {
	case m.Capacity != nil:
		return m.Metrics[results.MaxRate].Mean
	case m.Settings.TimeLimit > 0:
		return math.Round(m.Metrics[results.QPS].Mean * m.Settings.TimeLimit)
	}
	return float64(m.Count)
}

func (it *item) work() float64 {
	var sum float64
	for _, m := range it.done {
		sum += workOf(m.Measurement)
	}
	return sum / float64(max(len(it.done), 1))
}

// growsWithWork says whether more work raises the metric by itself.
func growsWithWork(m *results.Measurement, metric results.Metric) bool {
	switch metric {
	case results.QPS, results.MaxRate, results.Startup:
		return false
	case results.PeakRAM, results.LiveRAM, results.LiveHeap, results.PageCache:
		return m.Writes
	case results.Duration:
		return m.Settings.TimeLimit == 0
	}
	return m.Capacity != nil
}

// unlikeWork says whether two amounts of work are so far apart that they alone could pass the threshold.
func unlikeWork(a, b, threshold float64) bool {
	return min(a, b) > 0 && max(a, b) > min(a, b)*(1+threshold)
}

// isSearch is true of a search for the highest rate.
func (it *item) isSearch() bool { return it != nil && len(it.done) > 0 && it.done[0].Capacity != nil }

// objectiveOf is the same for two searches that look for the same rate, and empty for other measurements.
func objectiveOf(m *results.Measurement) string {
	if m.Capacity == nil {
		return ""
	}
	return strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(m.Capacity.Objective)), ","), " ", "")
}

// A length is how long a pool was told to run: for a time, or else for a count. It is zero for a search.
type length struct {
	count   int64
	seconds float64
}

func lengthOf(m *results.Measurement) length {
	switch {
	case m.Capacity != nil:
		return length{}
	case m.Settings.TimeLimit > 0:
		return length{seconds: m.Settings.TimeLimit}
	}
	return length{count: m.Count}
}

func (l length) String() string {
	if l.seconds > 0 {
		return results.Seconds.Format(l.seconds)
	}
	return phrase.Counted(l.count, "query")
}

// unlikeWrites says why no figure of a pool that writes can be judged, or nothing.
// Each write meets the graph that those before it left, so its speed depends on how many ran.
func (p pair) unlikeWrites() string {
	all := p.done()
	a, b, differ := firstUnlike(all, func(m origin) length { return lengthOf(m.Measurement) })
	if !differ || !slices.ContainsFunc(all, func(m origin) bool { return m.Writes }) {
		return ""
	}
	return fmt.Sprintf("it writes, and ran for %s and for %s", lengthOf(a.Measurement), lengthOf(b.Measurement))
}

const noRateHeld = "a search found no rate that held"

func (m origin) hasFixedHeap() bool {
	target := m.run.TargetOf(m.Key)
	return target != nil && target.RAMMetric() != results.PeakRAM
}

// unlike says why the sides' figures of a metric cannot be held against each other, or nothing.
func (p pair) unlike(metric results.Metric, threshold float64) string {
	grows := func(m origin) bool { return growsWithWork(m.Measurement, metric) }
	either := func(is func(origin) bool) bool { return slices.ContainsFunc(p.done(), is) }
	switch {
	case metric == results.PeakRAM && either(origin.hasFixedHeap):
		return "it is the configured size of the heap, and a side lacks the live heap"
	case either(origin.HeldNoRate) && metric != results.MaxRate:
		return noRateHeld
	case !either(grows) || !unlikeWork(p.base.work(), p.head.work(), threshold):
		return ""
	case p.head.isSearch():
		return fmt.Sprintf("it was taken at the highest rate, which was %s and %s", results.MaxRate.Format(p.base.work()), results.MaxRate.Format(p.head.work()))
	}
	return fmt.Sprintf("it grows with the number of queries, which was %s and %s", count(p.base.work()), count(p.head.work()))
}

func count(n float64) string { return phrase.Grouped(int64(math.Round(n))) }
