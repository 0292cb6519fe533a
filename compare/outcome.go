package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// undecidedWord is what people read wherever the evidence does not tell.
const undecidedWord = "undecided"

// Words is the verdict for people. Formats for programs keep the verdict itself, which also says why it is undecided.
func (v Verdict) Words() string {
	if v == NotEnoughData || v == Unproven {
		return undecidedWord
	}
	return string(v)
}

// Delta returns the row's figure for a metric, or nil.
func (r Row) Delta(metric results.Metric) *Delta {
	if i := slices.IndexFunc(r.Deltas, func(d Delta) bool { return d.Metric == metric }); i >= 0 {
		return &r.Deltas[i]
	}
	return nil
}

// Fails says whether the row fails the gate.
func (r Row) Fails() bool {
	return r.State == Failed || r.State == Vanished || slices.ContainsFunc(r.Deltas, func(d Delta) bool { return d.Fails })
}

// Verdict is that of the figure which is Deciding. It is empty if there is none.
func (r Row) Verdict() Verdict { return cmp.Or(r.Deciding(), &Delta{}).Verdict }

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

// LacksEvidence says that the row does not fail the gate, but keeps it from passing.
func (r Row) LacksEvidence() bool { return r.Lack() != "" }

// Lack says why the row lacks evidence and what would decide it, or is empty.
func (r Row) Lack() string {
	if !r.Fails() && slices.ContainsFunc(r.Caveats, func(c results.Caveat) bool { return c.Code == CutShort }) {
		return "one pair took over a third of the budget; raise --budget, or set --query-timeout to find a side that hangs"
	}
	if r.State == Unreached {
		return "it did not fit into the budget; raise --budget"
	}
	if i := slices.IndexFunc(r.Deltas, func(d Delta) bool { return d.Lack != "" }); i >= 0 && !r.Fails() {
		return r.Deltas[i].Lack
	}
	return ""
}

// lack names the first measurement that lacks evidence, and what would decide it.
func (c *Comparison) lack() string {
	rows := slices.DeleteFunc(slices.Clone(c.Rows), func(r Row) bool { return !r.LacksEvidence() })
	switch len(rows) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("%s is undecided: %s", rows[0].Name, rows[0].Lack())
	}
	return fmt.Sprintf("%d measurements are undecided, the first being %s: %s", len(rows), rows[0].Name, rows[0].Lack())
}

// Passed says that nothing stops the gate. It does not say that everything was decided; Verdict does.
func (c *Comparison) Passed() bool { return c.Err() == nil }

// Err returns the error of a gate that failed (exit code 1), that lacks a server (3) or evidence (4), or nil.
func (c *Comparison) Err() error {
	if slices.ContainsFunc(c.Rows, Row.Fails) {
		return fault.Gate("the gate failed: %s", c.tally())
	}
	if i := slices.IndexFunc(c.Rows, func(r Row) bool { return r.State == NotStarted }); i >= 0 {
		return fmt.Errorf("a server did not start: %s %s", c.Rows[i].Name, c.Rows[i].Reason)
	}
	if c.BrokeOff {
		return errors.New("the duel broke off")
	}
	if lack := c.lack(); lack != "" {
		return fault.WithCode(fault.ExitNoVerdict, errors.New(lack))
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
	case c.BrokeOff:
		opening = "Unfinished"
	case !c.Passed():
		opening = "Undecided"
	case c.ruledOut() != "" && verdict == Faster:
		opening = "Improvement, and no query is " + c.ruledOut()
	case c.ruledOut() != "":
		opening = "No query is " + c.ruledOut()
	case verdict == Faster:
		opening = "Improvement"
	case verdict == Unproven:
		opening = "Too few runs to compare"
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
		"slower", "with more RAM", "failed", "vanished", "without a gated metric", undecidedWord, "not started", "not reached",
		"faster", "with less RAM", "unchanged", "not judged", "new", "skipped",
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
	onlyRAM := !slices.ContainsFunc(r.Deltas, func(d Delta) bool { return d.Gated && d.Verdict == verdict && d.Metric.Unit() != results.Bytes })
	switch {
	case r.State != Compared:
		return string(r.State)
	case r.LacksEvidence():
		return undecidedWord
	case verdict == Slower && onlyRAM:
		return "with more RAM"
	case verdict == Faster && onlyRAM:
		return "with less RAM"
	case verdict == Missing:
		return "without a gated metric"
	case verdict == NoChange:
		return "unchanged"
	}
	return verdict.Words()
}
