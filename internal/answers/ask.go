package answers

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/benchgraph/benchgraph/internal/database"
)

// The limits of what is recorded.
const (
	// MaxSamples is the most executions of one query.
	MaxSamples = 10_000
	// MaxRows is the most rows that one statement may answer with.
	MaxRows = 1_000_000
	// MaxChoices is the most rows that are read to learn what else would have been right.
	MaxChoices = 100_000
)

// A Rule says what a query's text does not about which answers are right.
type Rule struct {
	// Sets names the columns whose lists have no order.
	Sets []string
	// Ignore names the columns and properties whose values may differ.
	Ignore []string
	// Among is a statement that returns every right row of the last one, from the same parameters.
	Among string

	// language is the server's.
	language database.Language
}

// An Answer is what one execution of a query returned.
type Answer struct {
	// Parameters is a map of the values that the statements were given.
	Parameters Value `json:"parameters"`
	// Tables has one table for each statement.
	Tables []*Table `json:"tables"`
}

// Ask runs one execution of a query that only reads. Where the query has
// several right answers, it also asks the server which they are.
func Ask(ctx context.Context, c database.Conn, statements []database.Statement, rule Rule) (Answer, error) {
	rule.language = database.LanguageOf(c)
	results, err := execute(ctx, c, c.Read, statements)
	if err != nil {
		return Answer{}, err
	}
	answer, err := newAnswer(statements, results, rule)
	if err != nil {
		return Answer{}, err
	}
	kept := database.Kept{}
	for i, s := range statements {
		// The statement is asked again on its own, so it needs the values that it had.
		s.Params = kept.AddTo(s.Params)
		if err := kept.Keep(s.Keeps, results[i]); err != nil {
			return Answer{}, err
		}
		finder := choiceFinder{client: c, statement: s, rule: rule, table: answer.Tables[i]}
		if rule.Among != "" && i == len(statements)-1 {
			err = finder.among(ctx)
		} else {
			err = finder.beyondLimit(ctx)
		}
		if err != nil {
			return Answer{}, fmt.Errorf("list the other right answers: %w", err)
		}
	}
	return answer, nil
}

// A runFunc is a client's Run or Read.
type runFunc func(ctx context.Context, text string, params map[string]any) (*database.Result, error)

// execute runs statements as a benchmark does: one in auto-commit, several in a transaction.
func execute(ctx context.Context, c database.Client, run runFunc, statements []database.Statement) ([]*database.Result, error) {
	if len(statements) != 1 {
		return c.Transact(ctx, statements, true)
	}
	result, err := run(ctx, statements[0].Text, statements[0].Params)
	return []*database.Result{result}, err
}

func newAnswer(statements []database.Statement, results []*database.Result, rule Rule) (Answer, error) {
	var answer Answer
	parameters := map[string]any{}
	for i, s := range statements {
		maps.Copy(parameters, s.Params)
		table, err := newTable(results[i], rule.ending(s.Text), rule)
		if err != nil {
			return Answer{}, err
		}
		answer.Tables = append(answer.Tables, table)
	}
	var err error
	answer.Parameters, err = ValueOf(parameters)
	return answer, err
}

func newTable(result *database.Result, end ending, rule Rule) (*Table, error) {
	if len(result.Rows) > MaxRows {
		return nil, fmt.Errorf("%d rows are more than the %d that can be compared", len(result.Rows), MaxRows)
	}
	rows, err := convertRows(result, end, rule)
	table := &Table{Columns: result.Columns, Rows: rows, Ordered: end.ordered(), SortKeys: end.sortKeys(result.Columns)}
	if !table.Ordered {
		table.Rows = sortRows(rows)
	}
	return table, err
}

// convertRows leaves out what may differ between right answers: ignored columns, internal ids and the order of sets.
func convertRows(result *database.Result, end ending, rule Rule) ([]Row, error) {
	c := converter{ignore: rule.Ignore}
	rows := make([]Row, len(result.Rows))
	for i := range rows {
		rows[i] = make(Row, len(result.Columns))
	}
	for column, name := range result.Columns {
		if slices.Contains(rule.Ignore, name) || end.isInternalID(column) {
			continue
		}
		set := slices.Contains(rule.Sets, name) || end.isSet(column)
		for i, values := range result.Rows {
			if rows[i][column] = c.value(values[column], 0); set {
				rows[i][column] = asSet(rows[i][column])
			}
		}
	}
	return rows, c.err
}
