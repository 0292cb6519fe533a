package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchgraph/benchgraph/results"
)

// Worst returns the measurements that got worse, the one with the largest change in a gated figure first.
func (c *Comparison) Worst() []Row {
	return slices.DeleteFunc(c.WorstFirst(), func(r Row) bool { return r.State != Compared || r.Key.Mode == "" || r.Verdict() != Slower })
}

// WorstFirst returns all rows: those that got worse, then those that may have, each by the size of the change, and then the rest.
func (c *Comparison) WorstFirst() []Row {
	rows := slices.Clone(c.Rows)
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(b.harm(Delta.isWorse), a.harm(Delta.isWorse)), cmp.Compare(b.harm(Delta.Suspect), a.harm(Delta.Suspect)))
	})
	return rows
}

func (d Delta) isWorse() bool { return d.Gated && d.Verdict == Slower }

// Suspect says that a gated figure is much worse in the head, although the samples cannot prove it.
func (d Delta) Suspect() bool {
	const large = 0.1
	return d.Gated && (d.Verdict == NotEnoughData || d.Verdict == Unproven) && d.HasChange &&
		d.Change < 0 == d.Metric.HigherIsBetter() && d.size() >= math.Log1p(large)
}

// size is the logarithm of how many times a figure changed. Tail latencies swing too far to rank by, and count least.
func (d Delta) size() float64 {
	if !d.HasChange {
		return math.Ln2 // a rise from nothing has no factor
	}
	size := math.Abs(math.Log(max(1+d.Change, 1e-9)))
	if d.Metric.IsPercentile() && d.Metric != results.P50 {
		size /= 10
	}
	return size
}

// harm is the size of the largest change among the wanted figures.
func (r Row) harm(wanted func(Delta) bool) (most float64) {
	for _, d := range r.Deltas {
		if wanted(d) {
			most = max(most, d.size())
		}
	}
	return most
}

// Deciding returns the gated figure that gives the row its verdict, or nil. A proven gain comes after
// a large loss that is not proven, and after a figure that keeps the gate from passing.
func (r Row) Deciding() *Delta {
	first := func(wanted func(Delta) bool) *Delta {
		if i := slices.IndexFunc(r.Deltas, func(d Delta) bool { return d.Gated && wanted(d) }); i >= 0 {
			return &r.Deltas[i]
		}
		return nil
	}
	// Speed comes first among the metrics, and speaks for the others unless one changed far more.
	largest := func(wanted func(Delta) bool) *Delta {
		least := r.harm(wanted) / 2
		return first(func(d Delta) bool { return wanted(d) && d.size() >= least })
	}
	var mostRuns int
	for _, d := range r.Deltas {
		if d.Gated && d.Verdict == NotEnoughData {
			mostRuns = max(mostRuns, d.RunsNeeded)
		}
	}
	with := func(v Verdict) *Delta { return first(func(d Delta) bool { return d.Verdict == v }) }
	return cmp.Or(
		largest(Delta.isWorse),
		first(func(d Delta) bool { return d.Verdict == Missing && d.Fails }),
		largest(Delta.Suspect),
		first(func(d Delta) bool { return d.Lack != "" }),
		with(Faster),
		first(func(d Delta) bool { return d.Verdict == NotEnoughData && d.RunsNeeded == mostRuns }),
		with(Unproven), with(NoChange), with(NotJudged),
	)
}
