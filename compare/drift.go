package compare

import (
	"math"
	"slices"

	"github.com/benchgraph/benchgraph/results"
)

// Runs from different hours differ by more than their repetitions show. So a comparison of saved
// runs puts part of each difference down to the machine. All sizes here are differences of logarithms.

// leastDrift is that between two files whose machine was equally fast, or did not say.
const leastDrift = 0.03

// drift is how much of the difference in a metric may be the machine's.
func (p pair) drift(metric results.Metric, how design) float64 {
	if how.paired {
		return 0
	}
	return p.driftFloor(how) + sensitivity(metric)*math.Abs(p.speedChange())
}

// driftFloor shrinks with the number of files, as their own drifts cancel.
func (p pair) driftFloor(how design) float64 {
	if how.paired {
		return 0
	}
	return leastDrift / math.Sqrt(float64(max(1, min(len(p.base.done), len(p.head.done)))))
}

// speedChange is that of the machine from base to head, or zero if a side did not record it.
func (p pair) speedChange() float64 {
	if !p.bothHave(results.MachineSpeed) {
		return 0
	}
	change := medianLog(slices.Concat(p.head.values[results.MachineSpeed]...)) - medianLog(slices.Concat(p.base.values[results.MachineSpeed]...))
	if math.IsNaN(change) {
		return 0
	}
	return change
}

// sensitivity bounds how much more a metric may move than the machine's speed. A server waits for its client
// and for a processor, which the probe does not, and the tail of its latencies is made of those waits.
func sensitivity(metric results.Metric) float64 {
	const ofThroughput = 2
	if metric.Unit() == results.Bytes {
		return 0
	}
	return ofThroughput * max(1, metric.Margin()/results.Mean.Margin())
}

// medianLog leaves out zeros, which stand for unknown speeds. It is NaN if there is no other value.
func medianLog[F float32 | float64](speeds []F) float64 {
	var logs []float64
	for _, speed := range speeds {
		if speed > 0 {
			logs = append(logs, math.Log(float64(speed)))
		}
	}
	if len(logs) == 0 {
		return math.NaN()
	}
	return median(logs)
}

// explainedByMachine is true for a step that the machine's speed went along with, far enough to account for it.
func (t *track) explainedByMachine(s step, threshold float64) bool {
	faster := medianLog(t.speeds[s.at:s.to]) - medianLog(t.speeds[s.from:s.at])
	better := s.test.difference
	if !t.Metric.HigherIsBetter() {
		better = -better
	}
	return faster*better > 0 && math.Abs(better)-sensitivity(t.Metric)*math.Abs(faster) <= math.Log1p(threshold)
}
