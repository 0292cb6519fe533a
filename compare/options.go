package compare

import (
	"math"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
	"github.com/benchgraph/benchgraph/results"
)

// Options tune the verdicts. Start from DefaultOptions.
type Options struct {
	// Threshold is the least change that counts, as a fraction.
	Threshold float64
	// Margin is the change that NoChange rules out. Zero means the metric's own, or twice the threshold if that is more.
	Margin float64
	// RuleOut is the slowdown in throughput or CPU that a pass must rule out. Zero lets a lack of evidence pass.
	RuleOut float64
	// Gate lists the metrics whose regression fails. Empty means throughput, p99, peak RAM and CPU.
	Gate []results.Metric
	// Exclude lists queries to leave out, by their bare names.
	Exclude []string
}

// DefaultOptions returns the options of the command line.
func DefaultOptions() Options { return Options{Threshold: 0.02, RuleOut: 0.2} }

// Validate says whether the options make sense, so that a duel can refuse before it starts a server.
func (o Options) Validate() error {
	_, err := o.complete()
	return err
}

func (o Options) complete() (Options, error) {
	if err := checkThreshold(o.Threshold); err != nil {
		return o, err
	}
	if o.Margin != 0 && !(o.Margin > o.Threshold) || math.IsInf(o.Margin, 0) {
		return o, fault.Input("the margin (%s) must be above the threshold (%s)", phrase.Percent(o.Margin), phrase.Percent(o.Threshold))
	}
	if len(o.Gate) == 0 {
		o.Gate = []results.Metric{results.QPS, results.P99, results.PeakRAM, results.CPU}
	}
	if o.RuleOut > 0 {
		// What counts as no change need not be ruled out.
		o.RuleOut = max(o.RuleOut, o.Margin, 2*o.Threshold)
	}
	return o, nil
}

func checkThreshold(threshold float64) error {
	if !(threshold >= 0) || math.IsInf(threshold, 0) {
		return fault.Input("the threshold must be 0%% or more, not %s", phrase.Percent(threshold))
	}
	return nil
}

// ParseSize reads the size of a change, as 2% or as 0.02. It refuses a bare number that could be either.
func ParseSize(text string) (float64, error) {
	const largestFraction = 0.25
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	size, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	switch {
	case err != nil || checkThreshold(size) != nil:
		return 0, fault.Input("%q is not a size such as 2%%", text)
	case isPercent:
		return size / 100, nil
	case size > largestFraction:
		return 0, fault.Input("%s could be %[1]s%% or %s: write the one you mean", number, phrase.Percent(size))
	}
	return size, nil
}
