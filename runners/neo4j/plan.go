package neo4j

import (
	"context"
	"regexp"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

func (c *conn) Operators(ctx context.Context, s database.Statement) ([]results.Operator, error) {
	s.Text = "EXPLAIN " + s.Text
	return withoutGeneratedNames(c.bolt.Planned(ctx, s))
}

func (c *conn) Profile(ctx context.Context, s database.Statement) ([]results.Operator, error) {
	s.Text = "PROFILE " + s.Text
	return withoutGeneratedNames(c.bolt.Profiled(ctx, s))
}

// generatedName matches what the planner calls an unnamed variable, and the number of a literal that it made a parameter.
var generatedName = regexp.MustCompile(`\banon_\d+\b|(\$auto[a-z]+)_\d+\b`)

func withoutGeneratedNames(operators []results.Operator, err error) ([]results.Operator, error) {
	for i := range operators {
		o := &operators[i]
		o.Name, _, _ = strings.Cut(o.Name, "@") // the database follows
		o.Detail = generatedName.ReplaceAllString(o.Detail, "$1")
	}
	return operators, err
}
