package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// Delta returns the row's figure for a metric, or nil.
func (r Row) Delta(metric results.Metric) *Delta { return findDelta(r.Deltas, metric) }

// Delta returns the cell's figure for a metric, or nil.
func (c VendorCell) Delta(metric results.Metric) *Delta { return findDelta(c.Deltas, metric) }

func findDelta(deltas []Delta, metric results.Metric) *Delta {
	if i := slices.IndexFunc(deltas, func(d Delta) bool { return d.Metric == metric }); i >= 0 {
		return &deltas[i]
	}
	return nil
}

// Fails says whether the row fails the gate.
func (r Row) Fails() bool {
	return r.State == Failed || r.State == Vanished || slices.ContainsFunc(r.Deltas, func(d Delta) bool { return d.Fails })
}

// Verdict sums up the row's gated figures by the one that matters most. It is empty if there is none.
func (r Row) Verdict() Verdict {
	return firstAmong([]Row{r}, Slower, Missing, Faster, NotEnoughData, Unproven, NoChange, NotJudged)
}

// Verdict sums up the gated figures of all rows. It is Faster or NoChange only if none of them is undecided.
func (c *Comparison) Verdict() Verdict {
	return firstAmong(c.Rows, Slower, Missing, NotEnoughData, Unproven, Faster, NoChange, NotJudged)
}

// firstAmong returns the first of the verdicts that a gated figure has. Missing counts only where it fails the gate.
func firstAmong(rows []Row, verdicts ...Verdict) Verdict {
	for _, v := range verdicts {
		has := func(d Delta) bool { return d.Gated && d.Verdict == v && (v != Missing || d.Fails) }
		if slices.ContainsFunc(rows, func(r Row) bool { return slices.ContainsFunc(r.Deltas, has) }) {
			return v
		}
	}
	return ""
}

// LacksEvidence says that the row keeps the gate from passing, because its sides were not measured alike.
func (r Row) LacksEvidence() bool {
	return slices.ContainsFunc(r.Deltas, func(d Delta) bool { return d.LacksEvidence })
}

// Passed says that nothing stops the gate. It does not say that everything was decided; Verdict does.
func (c *Comparison) Passed() bool { return c.Err() == nil }

// Err returns the error of a gate that failed, which has exit code 1, or that lacks evidence, or nil.
func (c *Comparison) Err() error {
	if slices.ContainsFunc(c.Rows, Row.Fails) {
		return fault.Gate("the gate failed: %s", c.tally())
	}
	if i := slices.IndexFunc(c.Rows, Row.LacksEvidence); i >= 0 {
		return fault.WithCode(fault.ExitNoVerdict, fmt.Errorf("no verdict on %s: writes are judged only at one count; measure again with --counts-from", c.Rows[i].Name))
	}
	return nil
}

// Headline is the verdict in one sentence, for the top of a report.
func (c *Comparison) Headline() string {
	opening := "No regression"
	switch verdict := c.Verdict(); {
	case verdict == Slower:
		opening = "Regression"
	case slices.ContainsFunc(c.Rows, Row.Fails):
		opening = "Gate failed"
	case !c.Passed():
		opening = "No verdict"
	case verdict == Faster:
		opening = "Improvement"
	case verdict == Unproven:
		opening = "Unproven without repeated runs"
	case verdict != NoChange:
		opening = "No regression proven"
	}
	return opening + ": " + c.tally() + "."
}

// tally counts the measurements by what became of them, as in "1 slower, 48 unchanged, 1 new".
func (c *Comparison) tally() string {
	counts := map[string]int{}
	for _, r := range c.Rows {
		counts[r.outcome()]++
	}
	var parts []string
	for _, outcome := range []string{
		"slower", "with more RAM", "failed", "vanished", "without a gated metric", "faster", "with less RAM",
		"unchanged", "without enough data", "unproven", "not judged", "new", "skipped",
	} {
		if n := counts[outcome]; n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, outcome))
		}
	}
	return strings.Join(parts, ", ")
}

// outcome is the row's word in a tally.
func (r Row) outcome() string {
	verdict := r.Verdict()
	onlyRAM := !slices.ContainsFunc(r.Deltas, func(d Delta) bool { return d.Gated && d.Verdict == verdict && d.Metric != results.PeakRAM })
	switch {
	case r.State != Compared:
		return string(r.State)
	case verdict == Slower && onlyRAM:
		return "with more RAM"
	case verdict == Faster && onlyRAM:
		return "with less RAM"
	case verdict == Missing:
		return "without a gated metric"
	case verdict == NoChange:
		return "unchanged"
	case verdict == NotEnoughData:
		return "without enough data"
	}
	return string(verdict)
}
