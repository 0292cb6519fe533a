package falkordb

import (
	"context"
	"fmt"
	"regexp"
	"strconv"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

var (
	operatorLine  = regexp.MustCompile(`(?s)^( *)(.*?)(?: \| (.*?))??(?: \| Records produced: (\d+), .*)?$`)
	generatedName = regexp.MustCompile(`@anon_\d+`)
)

func (c *conn) Operators(ctx context.Context, s database.Statement) ([]results.Operator, error) {
	return operatorsOf(c.redis.send(ctx, "GRAPH.EXPLAIN", s.Text, s.Params))
}

func (c *conn) Profile(ctx context.Context, s database.Statement) ([]results.Operator, error) {
	return operatorsOf(c.redis.send(ctx, "GRAPH.PROFILE", s.Text, s.Params, c.redis.timeout(ctx)...))
}

func operatorsOf(reply any, err error) (operators []results.Operator, _ error) {
	const indent = 4
	for _, line := range list(reply) {
		match := operatorLine.FindStringSubmatch(fmt.Sprint(line))
		o := results.Operator{Name: match[2], Depth: len(match[1]) / indent, Detail: generatedName.ReplaceAllString(match[3], "")}
		if rows, err := strconv.ParseInt(match[4], 10, 64); err == nil {
			o.Rows = &rows
		}
		operators = append(operators, o)
	}
	return operators, err
}
