package falkordb

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
)

type conn struct {
	database.Plain
	redis *client
}

func (*conn) Dialect() database.Dialect { return Vendor{} }

// UseDatabase looks first, because any query would create a graph that is missing.
func (c *conn) UseDatabase(ctx context.Context, createIfMissing bool) (string, error) {
	graph := c.redis.graph
	graphs, err := c.redis.do(ctx, "GRAPH.LIST")
	switch {
	case err != nil || slices.Contains(list(graphs), any(graph)):
		return graph, err
	case createIfMissing:
		return graph, database.Execute(ctx, c, "RETURN 1")
	}
	return "", fault.Input("the server has no graph %q: name one of %q with --database", graph, list(graphs))
}

// Adapt decodes the escapes that the server would keep as text. It leaves IN TRANSACTIONS for the server to refuse,
// because 4.22 runs a MERGE in a plain subquery for the first row only.
func (c *conn) Adapt(ctx context.Context, text string) (string, error) {
	return c.Plain.Adapt(ctx, cypher.WithoutUnicodeEscapes(text))
}

// Counts only reads, so that the server's default time-out can be replaced.
func (c *conn) Counts(ctx context.Context) (database.Counts, error) {
	return database.Plain{Client: readOnly{c.redis}}.Counts(ctx)
}

type readOnly struct{ *client }

func (r readOnly) Run(ctx context.Context, text string, params map[string]any) (*database.Result, error) {
	return r.Read(ctx, text, params)
}

var writingOperator = regexp.MustCompile(`^\s*(Create|Drop|Merge|Update|Delete|Foreach)`)

// Explain has a command of its own: the server would run a statement that begins with EXPLAIN.
func (c *conn) Explain(ctx context.Context, text string) (database.Plan, error) {
	// A LIMIT needs its value, and any other parameter takes this one as well as none.
	prefix := ""
	for _, name := range cypher.Parameters(text) {
		prefix += cypher.Quote(name) + "=1 "
	}
	reply, err := c.redis.do(ctx, "GRAPH.EXPLAIN", c.redis.graph, text)
	if err != nil && prefix != "" {
		reply, err = c.redis.do(ctx, "GRAPH.EXPLAIN", c.redis.graph, "CYPHER "+prefix+text)
	}
	if err != nil {
		return database.Plan{}, err
	}
	// A change of the schema has one line in place of a list.
	if len(list(reply)) == 0 || slices.ContainsFunc(list(reply), func(line any) bool { return writingOperator.MatchString(fmt.Sprint(line)) }) {
		return database.Plan{Effect: database.Writes}, nil
	}
	for _, procedure := range cypher.Procedures(text) {
		modes, err := database.NamedValues(ctx, c, "CALL dbms.procedures() YIELD name, mode")
		if err != nil || modes[procedure] == "" {
			return database.Plan{Effect: database.Unknown}, err
		} else if modes[procedure] != "READ" {
			return database.Plan{Effect: database.Writes}, nil
		}
	}
	return database.Plan{Effect: database.Reads}, nil
}
