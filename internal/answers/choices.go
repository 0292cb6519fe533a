package answers

import (
	"context"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/database"
)

// A choiceFinder fills in the rows that a server could have returned in place of those it did.
type choiceFinder struct {
	client    database.Client
	statement database.Statement
	rule      Rule
	table     *Table
}

// among takes the choices from the rule's own query.
func (f choiceFinder) among(ctx context.Context) error {
	if len(f.table.Rows) == 0 {
		return nil
	}
	text := f.rule.Among
	if end := f.rule.ending(text); end.Uncut != "" && !end.cuts() {
		text = end.limitedTo(MaxChoices + 1)
	}
	rows, err := f.rows(ctx, text)
	f.keep(rows, len(rows) > MaxChoices)
	return err
}

// beyondLimit repeats a statement that ends in SKIP or LIMIT without them, to
// find the rows that tie with its first and last. Without ORDER BY all rows tie.
func (f choiceFinder) beyondLimit(ctx context.Context) error {
	t, end := f.table, f.rule.ending(f.statement.Text)
	if !end.cuts() || len(t.Rows) == 0 || t.Ordered && len(t.SortKeys) == 0 {
		return nil
	}
	t.Skips = end.Skips
	atEnd := func(row Row) bool { return t.ties(row, t.Rows[len(t.Rows)-1], DefaultTolerance) }
	atEdge := func(row Row) bool { return atEnd(row) || t.Skips && t.ties(row, t.Rows[0], DefaultTolerance) }
	// Most ties are short, and a small LIMIT spares the server a full sort.
	for limit := 2*len(t.Rows) + 32; ; limit = min(32*limit, len(t.Rows)+MaxChoices) {
		rows, err := f.rows(ctx, end.limitedTo(limit))
		if err != nil {
			return err
		}
		complete := len(rows) < limit || slices.ContainsFunc(rows, atEnd) && !atEnd(rows[len(rows)-1])
		if complete || limit >= len(t.Rows)+MaxChoices {
			f.keep(slices.DeleteFunc(rows, func(row Row) bool { return !atEdge(row) }), !complete)
			return nil
		}
	}
}

func (f choiceFinder) rows(ctx context.Context, text string) ([]Row, error) {
	result, err := f.client.Read(ctx, text, f.statement.Params)
	if err != nil {
		return nil, err
	}
	if len(result.Columns) != len(f.table.Columns) {
		return nil, fmt.Errorf("got the columns %q, want %q", result.Columns, f.table.Columns)
	}
	result.Columns = f.table.Columns
	return convertRows(result, f.rule.ending(f.statement.Text), f.rule)
}

// keep stores the choices, unless they are too many or no more than the rows that were returned.
func (f choiceFinder) keep(choices []Row, tooMany bool) {
	t := f.table
	t.TooManyChoices = tooMany
	if tooMany || tolerance(DefaultTolerance).stray(choices, t.Rows) < 0 {
		return
	}
	// No answer can hold a row more often than it has rows.
	copies := map[string]int{}
	for _, row := range sortRows(choices) {
		text := row.String()
		if copies[text]++; copies[text] <= len(t.Rows) {
			t.Choices = append(t.Choices, row)
		}
	}
}
