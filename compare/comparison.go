// Package compare decides from results whether a change made a database slower.
//
// Every repetition is a sample. Two sides are compared on the logarithm of each
// metric, by a t-test whose variance is steadied by the rest of the suite, and
// corrected for the number of figures. docs/method.md gives the method and its
// calibration. No value of this package's types is NaN or infinite.
package compare

import (
	"github.com/benchgraph/benchgraph/results"
)

// A Comparison is a head held against a base.
type Comparison struct {
	Base, Head Side
	// Differences are of hardware, version and settings. Reports show them before any figure.
	Differences []Difference
	// Options are those in force, with the defaults filled in.
	Options Options
	// Confidence is the level of each interval, such as 0.95.
	Confidence float64
	// Metrics are those that occur in Rows, in the order of results.Metrics.
	Metrics []results.Metric
	Rows    []Row
	// Overall has the geometric mean of the changes of each metric.
	Overall []Overall
	Caveats []results.Caveat
	// Rounds is how many times a duel ran both sides. It is zero for other comparisons.
	Rounds int
	// BrokeOff says that an interrupt or an error ended a duel's rounds, so that it cannot pass.
	BrokeOff bool
}

// A Side describes the runs on one side.
type Side struct {
	// Label is short: the servers and the commit.
	Label string
	Runs  []*results.Run
}

// A Difference is something other than the figures that is not the same on all sides.
type Difference struct {
	Name string
	// Values has one item for each side. It lists several where the side's own runs differ.
	Values []string
}

// A State says on which sides a measurement has figures.
type State string

// The states. Failed and Vanished fail the gate, and Unreached and NotStarted keep it from passing.
const (
	Compared State = "compared"
	// New has figures only in the head.
	New State = "new"
	// Vanished has figures only in the base.
	Vanished State = "vanished"
	// Failed failed in the head.
	Failed State = "failed"
	// Skipped has figures on neither side.
	Skipped State = "skipped"
	// Unreached did not fit into a duel's budget.
	Unreached State = "not reached"
	// NotStarted lacks a side whose server did not start.
	NotStarted State = "not started"
)

// A Row is one measurement, or one dataset with its import time (then Key.Mode is empty).
type Row struct {
	Key results.Key
	// Name is unique within the comparison.
	Name  string
	State State
	// Reason explains a state other than Compared, where there is more to say.
	Reason string
	// Deltas are in the order of results.Metrics. In a row that is not Compared, each is Missing.
	Deltas []Delta
	// Caveats are those of the measurement on either side.
	Caveats []results.Caveat
	Findings
}

// A Verdict is what the samples say about one figure.
type Verdict string

// The verdicts. Slower stands for every kind of worse, such as more RAM, and Faster for better.
const (
	Slower Verdict = "slower"
	Faster Verdict = "faster"
	// NoChange rules out a change as large as the margin.
	NoChange      Verdict = "no change"
	NotEnoughData Verdict = "not enough data"
	// Unproven is a difference with a single sample on a side.
	Unproven Verdict = "unproven"
	// NotJudged is a figure that the sides did not measure alike. Delta.Note says why.
	NotJudged Verdict = "not judged"
	// Missing is a figure that one side lacks.
	Missing Verdict = "missing"
)

// A Delta is one metric of one row on both sides.
type Delta struct {
	Metric     results.Metric
	Base, Head Sample
	// Change is Head.Centre/Base.Centre - 1, whichever way is better. It is
	// known when HasChange, which is false if a side is missing or the base is zero.
	Change    float64
	HasChange bool
	// Low and High bound Change at the comparison's Confidence, when HasInterval.
	Low, High   float64
	HasInterval bool
	// P is the p-value corrected for the number of figures, or 1 where there was no test.
	P       float64
	Verdict Verdict
	// RunsNeeded is about how many runs a side, in all, would decide a figure that has NotEnoughData. Zero is unknown.
	RunsNeeded int
	// Gated says that the metric is one of Options.Gate, and Fails that this figure fails the gate.
	Gated, Fails bool
	// Lack says why a gated figure keeps the gate from passing though it does not fail, and what would decide it.
	Lack string
	Note string
}

// A Sample is one side's values of a metric. It is empty where the side has none.
type Sample struct {
	Values []float64
	// Centre is the geometric mean that is tested.
	Centre float64
}

// An Overall is the geometric mean of one metric's change over the measurements that both sides have.
type Overall struct {
	Metric results.Metric
	Change float64
	Rows   int
}
