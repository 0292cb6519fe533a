package workloads

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/querygen"
)

func checkSample(text Text) error {
	cutsCypher := func(s string) bool { return cypher.Uses(s, "LIMIT", "SKIP") && !cypher.Uses(s, "ORDER") }
	cutsSQL := func(s string) bool {
		end := database.SQL.Ending(s)
		return (end.Limits || end.Skips) && end.SortKeys == nil
	}
	switch {
	case len(text.parameters()) > 0:
		return errors.New("a sample takes no $parameters: write a variable as ${name}")
	case slices.ContainsFunc(text.all(), cutsCypher) || slices.ContainsFunc(text.SQL.Text, cutsSQL):
		return errors.New("a sample with LIMIT or SKIP needs ORDER BY, or each server would give other rows")
	}
	return text.checkLookup()
}

// sample returns the rows of the parameter's query, in an order that depends on their values alone.
func (p *parameter) sample(ctx context.Context, gate Gate) ([][]querygen.Literal, error) {
	result, err := gate.lookUp(ctx, p.At, "the sample of "+p.key(), *p.Sample, nil)
	if err != nil {
		return nil, err
	}
	columns, ok := sampleColumns(result.Columns, p.names)
	switch {
	case !ok:
		return nil, p.At.Errorf("the sample of %s returns the columns %v: return one for each name", p.key(), result.Columns)
	case len(result.Rows) > maxRows:
		return nil, p.At.Errorf("the sample of %s returns over %d rows: add ORDER BY and LIMIT", p.key(), maxRows)
	}
	rows := make([][]querygen.Literal, len(result.Rows))
	for i, values := range result.Rows {
		rows[i] = make([]querygen.Literal, len(columns))
		for j, column := range columns {
			if rows[i][j], err = querygen.NewLiteral(values[column]); err != nil {
				return nil, p.At.Errorf("the sample of %s: %w: return properties, not nodes, edges or paths", p.key(), err)
			}
		}
	}
	if rows = slices.DeleteFunc(rows, isBlank); len(rows) == 0 {
		return nil, p.At.Errorf("the sample of %s returns no row, or only nulls, on this data", p.key())
	}
	compare := func(a, b []querygen.Literal) int {
		return slices.CompareFunc(a, b, func(a, b querygen.Literal) int { return bytes.Compare(a, b) })
	}
	slices.SortFunc(rows, compare)
	if p.Generator.Pick == querygen.PickUnique {
		rows = slices.CompactFunc(rows, func(a, b []querygen.Literal) bool { return compare(a, b) == 0 })
	}
	return rows, nil
}

// sampleColumns finds each name's column: by name if all are there, otherwise by position.
func sampleColumns(columns, names []string) ([]int, bool) {
	found := make([]int, len(names))
	for i, name := range names {
		found[i] = slices.Index(columns, name)
	}
	if !slices.Contains(found, -1) {
		return found, true
	}
	for i, column := range found {
		if column >= 0 && column != i {
			return nil, false
		}
		found[i] = i
	}
	return found, len(columns) == len(names)
}
