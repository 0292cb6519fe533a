package workloads

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/sql"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

// Expectations are the conditions that a query's measurement is held to.
type Expectations struct {
	Rows       *RowBounds  `yaml:"rows" doc:"How many rows each execution returns: a number, or min and max."`
	Changes    *bool       `yaml:"changes" doc:"False if a write is meant to change nothing. Otherwise some execution must change the graph."`
	Invariants []Invariant `yaml:"invariants" doc:"Queries that must return true after the measurement. $runs is how often this query succeeded."`
}

// RowBounds bound the rows of one execution.
type RowBounds struct {
	Min int64  `yaml:"min" doc:"The fewest rows."`
	Max *int64 `yaml:"max" doc:"The most rows."`
}

// UnmarshalYAML also reads a number, or [min, max].
func (b *RowBounds) UnmarshalYAML(decode func(any) error) error {
	type fields RowBounds
	var node *yamlfile.Node
	if decode(&node) == nil && node.Kind == yamlfile.Mapping {
		return decode((*fields)(b))
	}
	var ends []int64
	if err := decode(&ends); err != nil || ends == nil {
		return err
	}
	if len(ends) == 0 || len(ends) > 2 {
		return errors.New("give a number, [min, max] or {min: 1}")
	}
	b.Min, b.Max = ends[0], &ends[len(ends)-1]
	return nil
}

// Validate refuses bounds that nothing can meet.
func (b *RowBounds) Validate() error {
	if b.Min < 0 || b.Max != nil && *b.Max < b.Min {
		return errors.New("no number of rows is within these bounds")
	}
	return nil
}

func (b *RowBounds) String() string {
	if b.Max == nil {
		return fmt.Sprintf("at least %d", b.Min)
	}
	return between(b.Min, *b.Max)
}

func between(least, most int64) string {
	if least == most {
		return strconv.FormatInt(least, 10)
	}
	return fmt.Sprintf("%d to %d", least, most)
}

// runsParameter gives an invariant the number of successes.
const runsParameter = "runs"

// An Invariant is a query that returns true while the graph is as it should be.
type Invariant struct {
	Text Text `yaml:",inline"`
}

// UnmarshalYAML reads a Text that only reads.
func (i *Invariant) UnmarshalYAML(decode func(any) error) error {
	if err := decode(&i.Text); err != nil {
		return err
	}
	if slices.ContainsFunc(i.Text.parameters(), func(p string) bool { return p != runsParameter }) {
		return errors.New("the only parameter of an invariant is $runs: write a variable as ${name}")
	}
	return i.Text.checkLookup()
}

// withInvariants returns own, and then those of more that it lacks.
func withInvariants(own, more []Invariant) []Invariant {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(own, more), func(i Invariant) bool {
		text := strings.Join(slices.Concat(i.Text.all(), i.Text.SQL.Text), ";")
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

// An Outcome is what the successful executions of a query came to.
type Outcome struct {
	Successes, MinRows, MaxRows int64
	// Changed counts the executions that changed the graph. It is nil where the server does not tell.
	Changed *int64
}

// A Check is the verdict on one expectation.
type Check struct {
	Condition string
	Passed    bool
	Found     string
}

// Check holds a finished measurement of q to its expectations. The server must still have the measurement's writes.
func (q *Query) Check(ctx context.Context, gate Gate, outcome Outcome) ([]Check, error) {
	var checks []Check
	if rows := q.Expect.Rows; rows != nil && outcome.Successes > 0 {
		checks = append(checks, Check{
			Condition: fmt.Sprintf("rows of %s: %s", q.Name, rows),
			Passed:    outcome.MinRows >= rows.Min && (rows.Max == nil || outcome.MaxRows <= *rows.Max),
			Found:     between(outcome.MinRows, outcome.MaxRows),
		})
	}
	if changed := outcome.Changed; changed != nil && *changed == 0 && q.mustChange(gate.Dialect().Name()) {
		checks = append(checks, Check{
			Condition: q.Name + " changes the graph",
			Found:     "no execution changed anything; if that is meant, add expect: {changes: false}",
		})
	}
	for _, invariant := range q.invariantsFor(gate.Dialect()) {
		result, err := gate.lookUp(ctx, invariant.At, "an invariant of "+q.Name, invariant, map[string]any{runsParameter: outcome.Successes})
		if err != nil {
			return checks, err
		}
		checks = append(checks, judge("after "+q.Name+": "+invariant.For(gate.Dialect().Name())[0], result))
	}
	return checks, nil
}

// mustChange says that the query has a clause that writes to the graph, and does not say that it changes nothing.
func (q *Query) mustChange(vendor string) bool {
	changes := func(s string) bool { return cypher.Writes(s) && !isCommand(s) }
	if languageOf(vendor) == database.SQL {
		changes = sql.ChangesRows
	}
	return (q.Expect.Changes == nil || *q.Expect.Changes) && slices.ContainsFunc(q.Text.For(vendor), changes)
}

// untranslatedInvariant says that an invariant is meant for every vendor, and yet this one could not check it.
func (q *Query) untranslatedInvariant(dialect database.Dialect) string {
	for _, invariant := range q.Expect.Invariants {
		if own := invariant.Text.vendor(dialect.Name()); invariant.Text.Cypher != nil && own.Cypher == nil && own.Skip == "" {
			return "an invariant has no text for " + dialect.Title() + ": give it sql, or sql: {skip: REASON}"
		}
	}
	return ""
}

// invariantsFor leaves out the invariants that a vendor has no text for.
func (q *Query) invariantsFor(dialect database.Dialect) (texts []Text) {
	for _, invariant := range q.Expect.Invariants {
		if invariant.Text.unsupported(dialect, "") == "" {
			texts = append(texts, invariant.Text)
		}
	}
	return texts
}

// judge passes a result whose rows all start with true. Further columns explain a failure.
func judge(condition string, result *database.Result) Check {
	if len(result.Rows) == 0 {
		return Check{condition, false, "no row"}
	}
	for _, row := range result.Rows {
		if row[0] != true {
			found := fmt.Sprintf("%.200v", fmt.Sprint(row[0]))
			for i, value := range row[1:] {
				found += fmt.Sprintf(", %s = %.200v", result.Columns[i+1], fmt.Sprint(value))
			}
			return Check{condition, false, found}
		}
	}
	return Check{condition, true, "true"}
}
