package compare

import (
	"fmt"
	"math"

	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// worst is the largest change for the worse that the interval allows, as a positive fraction.
func (d Delta) worst() float64 {
	if d.Metric.HigherIsBetter() {
		return -d.Low
	}
	return d.High
}

// speedIsLatency is true where throughput is set from outside: for a query within a mix, for a stream, and at a fixed rate.
func speedIsLatency(key results.Key) bool { return key.IsPart() || key.Rate.QPS > 0 }

// speeds returns the row's figures of speed: one with every stall, and one without where there is such a one. Either may be nil.
func (r Row) speeds() (whole, middle *Delta) {
	switch {
	case r.Delta(results.MaxRate) != nil:
		return r.Delta(results.MaxRate), nil
	case speedIsLatency(r.Key):
		return r.Delta(results.Mean), r.Delta(results.P50)
	}
	return r.Delta(results.QPS), r.Delta(results.Typical)
}

// noteLacks marks the gated figures that say too little for a pass: those of a
// single sample, and the speed and CPU whose interval reaches RuleOut.
func (p pair) noteLacks(row *Row, options Options, how design) {
	if options.RuleOut == 0 || row.State != Compared || row.Key.Mode == "" {
		return
	}
	speed, median := row.speeds()
	if speedIsLatency(row.Key) && median != nil && median.HasInterval {
		// One stall of the machine moves the mean of a few queries too far to rule anything out.
		speed = median
	}
	for i := range row.Deltas {
		d := &row.Deltas[i]
		decisive := d == speed || d.Metric == results.QPS || d.Metric == results.CPU
		switch {
		case !d.Gated:
		case d.Verdict == Unproven:
			d.Lack = "a side has one sample; " + p.remedy(*d, options, how)
		case decisive && d.HasInterval && d.worst() >= options.RuleOut:
			d.Lack = fmt.Sprintf("its %s may be %s worse; %s", d.Metric.Label(), phrase.Percent(options.RuleOut), p.remedy(*d, options, how))
		}
	}
}

// remedy says what would decide a figure.
func (p pair) remedy(d Delta, options Options, how design) string {
	const usualRuns, mostRuns = 10, 100
	otherwise := "in a duel"
	if p.key().Mode == results.Replayed {
		// A duel takes no log.
		otherwise = "on a quieter machine"
	}
	switch runs := max(d.RunsNeeded, usualRuns); {
	case how.paired:
		return "raise --budget, or select fewer queries"
	case p.drift(d.Metric, how) > options.RuleOut/2:
		return fmt.Sprintf("the machine's own speed differed by %s between the sides, so measure them %s", phrase.Percent(math.Expm1(math.Abs(p.speedChange()))), otherwise)
	case runs <= mostRuns:
		return fmt.Sprintf("measure each side with --repeat %d, or %s", runs, otherwise)
	}
	return "measure the sides " + otherwise
}

// slowest is the largest loss of speed that the row's gated intervals allow: in all, and leaving out stalls where slices tell them apart.
func (r Row) slowest() (all, typical float64, known bool) {
	whole, middle := r.speeds()
	if whole == nil || !whole.Gated || !whole.HasInterval {
		return 0, 0, false
	}
	if middle == nil || !middle.HasInterval {
		return whole.worst(), whole.worst(), true
	}
	return whole.worst(), middle.worst(), true
}

// ruledOut is the slowdown that no query has, as in "more than 4% slower". It is empty unless every query has an interval.
func (c *Comparison) ruledOut() string {
	all, typical := 0.01, 0.01
	for _, r := range c.Rows {
		if r.State != Compared || r.Key.Mode == "" {
			continue
		}
		a, t, known := r.slowest()
		if !known {
			return ""
		}
		all = max(all, a)
		typical = max(typical, t)
	}
	all, typical = math.Ceil(100*all), math.Ceil(100*typical)
	if typical < all {
		return fmt.Sprintf("more than %.0f%% slower, or %.0f%% without stalls", all, typical)
	}
	return fmt.Sprintf("more than %.0f%% slower", all)
}
