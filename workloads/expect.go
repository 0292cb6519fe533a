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
	"github.com/benchgraph/benchgraph/internal/yamlfile"
)

// Expectations are the conditions that a query's measurement is held to.
type Expectations struct {
	Rows       *RowBounds  `yaml:"rows" doc:"How many rows each execution returns: a number, or min and max."`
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
	var ends []int64
	if err := decodeShort(decode, new(yamlfile.Position), &ends, (*fields)(b)); err != nil || ends == nil {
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
	for _, statement := range i.Text.all() {
		if slices.ContainsFunc(cypher.Parameters(statement), func(p string) bool { return p != runsParameter }) {
			return errors.New("the only parameter of an invariant is $runs: write a variable as ${name}")
		}
	}
	return i.Text.checkLookup()
}

// withInvariants returns own, and then those of more that it lacks.
func withInvariants(own, more []Invariant) []Invariant {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(own, more), func(i Invariant) bool {
		text := strings.Join(i.Text.all(), ";")
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

// An Outcome is what the successful executions of a query came to.
type Outcome struct {
	Successes, MinRows, MaxRows int64
}

// A Check is the verdict on one expectation.
type Check struct {
	Condition string
	Passed    bool
	Found     string
}

// Check holds a finished measurement of q to its expectations. The server must still have the measurement's writes.
func (q *Query) Check(ctx context.Context, client *database.Client, outcome Outcome) ([]Check, error) {
	var checks []Check
	if rows := q.Expect.Rows; rows != nil && outcome.Successes > 0 {
		checks = append(checks, Check{
			Condition: fmt.Sprintf("rows of %s: %s", q.Name, rows),
			Passed:    outcome.MinRows >= rows.Min && (rows.Max == nil || outcome.MaxRows <= *rows.Max),
			Found:     between(outcome.MinRows, outcome.MaxRows),
		})
	}
	for _, invariant := range q.Expect.Invariants {
		if invariant.Text.unsupported(client.Dialect, "") != "" {
			continue
		}
		statement := invariant.Text.For(client.Dialect)[0]
		result, err := client.Run(ctx, statement, map[string]any{runsParameter: outcome.Successes})
		if err != nil {
			return checks, fmt.Errorf("%s: invariant of %s: %w", invariant.Text.At, q.Name, err)
		}
		checks = append(checks, judge("after "+q.Name+": "+statement, result))
	}
	return checks, nil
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
