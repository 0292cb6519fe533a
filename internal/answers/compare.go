package answers

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/phrase"
)

// A Verdict is the outcome for one query.
type Verdict string

// The verdicts, in the order in which a report counts them.
const (
	// Answered is for a record that was compared with nothing.
	Answered Verdict = "answered"
	Same     Verdict = "same"
	// Empty is agreement that shows little: no row came back and nothing changed.
	Empty Verdict = "empty"
	// Unproven is for rows that differ but may both be right.
	Unproven Verdict = "unproven"
	Differs  Verdict = "differs"
	Failed   Verdict = "failed"
	Skipped  Verdict = "skipped"
)

var verdicts = []Verdict{Answered, Same, Empty, Unproven, Differs, Failed, Skipped}

// An Outcome is the verdict on one query, with its grounds.
type Outcome struct {
	Name    string
	Verdict Verdict
	// Detail says what was compared, or why nothing was.
	Detail string
	// Difference is set when the verdict is Differs.
	Difference *Difference
}

// A Report is the comparison of two records.
type Report struct {
	// Want and Got name the targets. An inventory has no Want.
	Want, Got string
	Outcomes  []Outcome
}

// Compare checks each query of got against the query of that name in want.
func Compare(want, got *Record) *Report {
	report := &Report{Want: want.Target, Got: got.Target}
	if report.Want == report.Got {
		report.Want, report.Got = report.Want+" (first)", report.Got+" (second)"
	}
	for _, q := range got.Queries {
		outcome := report.outcome(want.Find(q.Name), q)
		outcome.Name = q.Name
		report.Outcomes = append(report.Outcomes, outcome)
	}
	return report
}

// Inventory reports what one record holds.
func Inventory(record *Record) *Report {
	report := &Report{Got: record.Target}
	for _, q := range record.Queries {
		outcome := Outcome{Name: q.Name, Verdict: Answered, Detail: q.extent()}
		switch {
		case q.Error != "":
			outcome.Verdict, outcome.Detail = Failed, q.Error
		case q.Skipped != "":
			outcome.Verdict, outcome.Detail = Skipped, q.Skipped
		case q.empty():
			outcome.Verdict = Empty
		}
		report.Outcomes = append(report.Outcomes, outcome)
	}
	return report
}

func (r *Report) outcome(want, got *Query) Outcome {
	switch {
	case want == nil && got.Skipped != "":
		return Outcome{Verdict: Skipped, Detail: r.Got + ": " + got.Skipped}
	case want == nil:
		return Outcome{Verdict: Failed, Detail: r.Want + " has no answers to this query"}
	case got.Error != "":
		return Outcome{Verdict: Failed, Detail: r.Got + ": " + got.Error}
	case want.Error != "":
		return Outcome{Verdict: Failed, Detail: r.Want + ": " + want.Error}
	case got.Skipped != "" && got.Skipped == want.Skipped:
		return Outcome{Verdict: Skipped, Detail: got.Skipped}
	case got.Skipped != "":
		return Outcome{Verdict: Skipped, Detail: r.Got + ": " + got.Skipped}
	case want.Skipped != "":
		return Outcome{Verdict: Skipped, Detail: r.Want + ": " + want.Skipped}
	}
	c := comparison{within: tolerance(*cmp.Or(got.Tolerance, new(DefaultTolerance)))}
	if d := c.query(want, got); d != nil {
		return Outcome{Verdict: Differs, Detail: d.Where, Difference: d}
	}
	return c.agreement(got)
}

// A comparison is the work on one query.
type comparison struct {
	within   tolerance
	unproven bool
}

func (c *comparison) query(want, got *Query) *Difference {
	if len(want.Answers) != len(got.Answers) {
		problem := fmt.Sprintf("%s against %d", phrase.Counted(len(want.Answers), "execution"), len(got.Answers))
		return &Difference{Where: "the query has changed", Problem: problem}
	}
	for i := range want.Answers {
		where := fmt.Sprintf("execution %d", i+1)
		if d := c.answer(where, want.Answers[i], got.Answers[i]); d != nil {
			return d
		}
	}
	return c.effect(want.Effect, got.Effect)
}

func (c *comparison) answer(where string, want, got Answer) *Difference {
	if a, b := (Row{want.Parameters}), (Row{got.Parameters}); !c.within.equal(a, b) {
		const problem = "the parameters differ, so the data that they are sampled from or the workload does"
		return &Difference{Where: where, Problem: problem, Want: a, Got: b}
	}
	if len(want.Parameters.Items) > 0 {
		where += " with " + shorten(want.Parameters.String(), 0)
	}
	if len(want.Tables) != len(got.Tables) {
		problem := fmt.Sprintf("%s against %d", phrase.Counted(len(want.Tables), "statement"), len(got.Tables))
		return &Difference{Where: where, Problem: problem}
	}
	for i := range want.Tables {
		at := where
		if len(want.Tables) > 1 {
			at = fmt.Sprintf("statement %d of %s", i+1, where)
		}
		if d := c.table(at, want.Tables[i], got.Tables[i]); d != nil {
			return d
		}
	}
	return nil
}

func (c *comparison) effect(want, got *Effect) *Difference {
	const where = "the effect on the graph"
	switch {
	case want == nil && got == nil:
		return nil
	case want == nil || got == nil:
		return &Difference{Where: where, Problem: "the query writes on one side only"}
	case want.Changes != nil && got.Changes != nil:
		if d := c.table(where, want.Changes, got.Changes); d != nil {
			return d
		}
	case want.Changes != nil || got.Changes != nil:
		return &Difference{Where: where, Problem: "only one side has too many elements or changes to list"}
	}
	return c.table(where, want.Counts, got.Counts)
}

func (c *comparison) table(where string, want, got *Table) *Difference {
	d, proven := compareTables(want, got, c.within)
	if d != nil {
		d.Where = where
	}
	c.unproven = c.unproven || !proven
	return d
}

// agreement says how much it means that no difference was found.
func (c *comparison) agreement(q *Query) Outcome {
	outcome := Outcome{Verdict: Same, Detail: q.extent()}
	switch {
	case c.unproven:
		outcome.Verdict = Unproven
		outcome.Detail += fmt.Sprintf("; the rows differ, and over %d were right, so only their number and sort keys were compared", MaxChoices)
	case q.empty():
		outcome.Verdict = Empty
	}
	return outcome
}

func (q *Query) empty() bool {
	return q.rows() == 0 && (q.Effect == nil || q.Effect.Changes != nil && len(q.Effect.Changes.Rows) == 0)
}

// extent says how much the answers to a query hold.
func (q *Query) extent() string {
	extent := phrase.Counted(len(q.Answers), "execution") + ", " + phrase.Counted(q.rows(), "row")
	switch {
	case q.Effect == nil:
		return extent
	case q.Effect.Changes == nil:
		return extent + ", changes by counts only"
	}
	return extent + ", " + phrase.Counted(len(q.Effect.Changes.Rows), "change")
}

func (q *Query) rows() (n int) {
	for _, answer := range q.Answers {
		for _, table := range answer.Tables {
			n += len(table.Rows)
		}
	}
	return n
}

// Count returns how many queries got one of the verdicts.
func (r *Report) Count(verdicts ...Verdict) (n int) {
	for _, outcome := range r.Outcomes {
		if slices.Contains(verdicts, outcome.Verdict) {
			n++
		}
	}
	return n
}

// Err returns nil only if something was compared and nothing differed or failed.
func (r *Report) Err() error {
	switch total := len(r.Outcomes); {
	case r.Count(Differs) > 0:
		return fault.Gate("the answers differ for %d of %s", r.Count(Differs), phrase.Counted(total, "query"))
	case r.Count(Failed) > 0:
		return fmt.Errorf("%d of %s failed", r.Count(Failed), phrase.Counted(total, "query"))
	case r.Count(Skipped) == total:
		return fault.Input("nothing was compared: every selected query was skipped")
	}
	return nil
}
