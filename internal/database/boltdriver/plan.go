package boltdriver

import (
	"context"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

// Planned sends an EXPLAIN, and returns the plan in the server's summary. Each Detail is as the server wrote it.
func (c *Client) Planned(ctx context.Context, s database.Statement) ([]results.Operator, error) {
	return inSession(ctx, c, neo4j.AccessModeWrite, func(ctx context.Context, session neo4j.SessionWithContext) ([]results.Operator, error) {
		stream, err := session.Run(ctx, s.Text, s.Params)
		if err != nil {
			return nil, err
		}
		summary, err := stream.Consume(ctx)
		if err != nil || summary.Plan() == nil {
			return nil, err
		}
		return flatten(summary.Plan(), 0, func(neo4j.Plan, *results.Operator) {}), nil
	})
}

// Profiled is Planned for a PROFILE. Closing the session rolls its transaction back.
func (c *Client) Profiled(ctx context.Context, s database.Statement) ([]results.Operator, error) {
	timeout, _ := database.Timeout(ctx)
	return inSession(ctx, c, neo4j.AccessModeWrite, func(ctx context.Context, session neo4j.SessionWithContext) ([]results.Operator, error) {
		tx, err := session.BeginTransaction(ctx, neo4j.WithTxTimeout(timeout))
		if err != nil {
			return nil, err
		}
		stream, err := tx.Run(ctx, s.Text, s.Params)
		if err != nil {
			return nil, err
		}
		// The server stops a read early if its rows are discarded.
		for stream.Next(ctx) {
		}
		summary, err := stream.Consume(ctx)
		if err != nil || summary.Profile() == nil {
			return nil, err
		}
		return flatten(summary.Profile(), 0, func(step neo4j.ProfiledPlan, o *results.Operator) {
			o.Rows = new(step.Records())
			o.Hits = new(step.DbHits())
		}), nil
	})
}

type planStep[T any] interface {
	Operator() string
	Arguments() map[string]any
	Children() []T
}

// flatten indents only the branches, so that a long chain stays narrow. The first child is the chain, and comes last.
func flatten[T planStep[T]](step T, depth int, count func(T, *results.Operator)) []results.Operator {
	operators := []results.Operator{{Name: step.Operator(), Depth: depth}}
	operators[0].Detail, _ = step.Arguments()["Details"].(string)
	count(step, &operators[0])
	children := step.Children()
	for i := len(children) - 1; i >= 0; i-- {
		operators = append(operators, flatten(children[i], depth+min(i, 1), count)...)
	}
	return operators
}

// Rows returns the rows of a statement whose summary the driver cannot read, and so takes for a broken connection.
// The server is told of the time-out, so that it does not go on with a statement that was given up.
func (c *Client) Rows(ctx context.Context, s database.Statement) (*database.Result, error) {
	timeout, _ := database.Timeout(ctx)
	return inSession(ctx, c, neo4j.AccessModeWrite, func(ctx context.Context, session neo4j.SessionWithContext) (*database.Result, error) {
		stream, err := session.Run(ctx, s.Text, s.Params, neo4j.WithTxTimeout(timeout))
		if err != nil {
			return nil, err
		}
		result := &database.Result{}
		for stream.Next(ctx) {
			result.Rows = append(result.Rows, stream.Record().Values)
		}
		if len(result.Rows) == 0 || ctx.Err() != nil || neo4j.IsNeo4jError(stream.Err()) {
			return result, stream.Err()
		}
		return result, nil
	})
}
