package memgraph

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

var (
	operatorLine = regexp.MustCompile(`(?s)^([ |]*)\* (\w+)(.*)`)
	// generatedName matches an unnamed variable, and the number of an aggregation.
	generatedName = regexp.MustCompile(`\banon\d+\b|\b([A-Z_]+)-\d+\b`)
)

func (c *conn) Operators(ctx context.Context, s database.Statement) ([]results.Operator, error) {
	return operatorsOf(c.Run(ctx, "EXPLAIN "+s.Text, s.Params))
}

// Profile relies on the server, which rolls a profiled statement back and takes none within a transaction.
// Its summary has a text where the driver expects a map.
func (c *conn) Profile(ctx context.Context, s database.Statement) ([]results.Operator, error) {
	s.Text = "PROFILE " + s.Text
	return operatorsOf(c.bolt.Rows(ctx, s))
}

// operatorsOf reads the rows of either form. A profile's second column counts how often an operator was asked for a row.
func operatorsOf(result *database.Result, err error) (operators []results.Operator, _ error) {
	if err != nil {
		return nil, err
	}
	for _, row := range result.Rows {
		match := operatorLine.FindStringSubmatch(fmt.Sprint(row[0]))
		if match == nil {
			continue
		}
		o := results.Operator{Name: match[2], Depth: strings.Count(match[1], "|"), Detail: generatedName.ReplaceAllString(strings.TrimSpace(match[3]), "$1")}
		if hits, counted := row[min(1, len(row)-1)].(int64); counted {
			o.Hits = &hits
		}
		operators = append(operators, o)
	}
	return operators, nil
}
