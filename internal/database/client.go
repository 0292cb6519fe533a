package database

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/results"
)

// NewDriver returns the official driver for e, with telemetry off and no limit on connections.
func NewDriver(e Endpoint) (neo4j.DriverWithContext, error) {
	trust, err := e.TLS()
	if err != nil {
		return nil, err
	}
	auth := neo4j.NoAuth()
	if e.User != "" {
		auth = neo4j.BasicAuth(e.User, e.Password, "")
	}
	driver, err := neo4j.NewDriverWithContext(e.URI, auth, func(c *config.Config) {
		c.TlsConfig = trust
		c.TelemetryDisabled = true
		c.MaxConnectionPoolSize = -1
		c.FetchSize = neo4j.FetchAll
	})
	if err != nil {
		return nil, fault.Input("server address: %w", err)
	}
	return driver, nil
}

// A Client runs untimed statements on one database. It is safe for concurrent use.
type Client struct {
	Endpoint Endpoint
	Dialect  Dialect
	// Agent is what the server calls itself in the handshake.
	Agent string

	driver neo4j.DriverWithContext
}

// Connect logs in and finds the server's dialect.
func Connect(ctx context.Context, e Endpoint) (*Client, error) {
	driver, err := NewDriver(e)
	if err != nil {
		return nil, err
	}
	c := &Client{Endpoint: e, Dialect: Neo4j, driver: driver}
	info, err := driver.GetServerInfo(ctx)
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("connect to %s: %w", e.URI, err)
	}
	c.Agent = info.Agent()
	// Memgraph's agent also says Neo4j.
	if strings.Contains(c.Agent, "Memgraph") {
		c.Dialect = Memgraph
	}
	return c, nil
}

// On returns a client for another database of the same server. The two share their connections.
func (c *Client) On(database string) *Client {
	other := *c
	other.Endpoint.Database = database
	return &other
}

// Close drops the connections.
func (c *Client) Close() {
	_ = c.driver.Close(context.Background())
}

// A Statement is one piece of Cypher with its parameters.
type Statement struct {
	Text   string
	Params map[string]any
}

// A Result is the whole answer to a statement, in the driver's value types.
type Result struct {
	Columns []string
	Rows    [][]any
	Summary neo4j.ResultSummary
}

// Run runs one statement in auto-commit, once: the driver's own retries would repeat time-outs.
func (c *Client) Run(ctx context.Context, text string, params map[string]any) (*Result, error) {
	session := c.session(ctx)
	defer func() { _ = session.Close(ctx) }()
	stream, err := session.Run(ctx, text, params)
	if err != nil {
		return nil, err
	}
	return collect(ctx, stream)
}

// Transact runs statements in one explicit transaction, and then commits or rolls it back.
func (c *Client) Transact(ctx context.Context, statements []Statement, commit bool) ([]*Result, error) {
	session := c.session(ctx)
	defer func() { _ = session.Close(ctx) }()
	tx, err := session.BeginTransaction(ctx)
	if err != nil {
		return nil, err
	}
	results := make([]*Result, len(statements))
	for i, s := range statements {
		stream, err := tx.Run(ctx, s.Text, s.Params)
		if err != nil {
			return nil, err
		}
		if results[i], err = collect(ctx, stream); err != nil {
			return nil, err
		}
	}
	if commit {
		return results, tx.Commit(ctx)
	}
	return results, tx.Rollback(ctx)
}

func (c *Client) session(ctx context.Context) neo4j.SessionWithContext {
	return c.driver.NewSession(ctx, neo4j.SessionConfig{DatabaseName: c.Endpoint.Database})
}

func collect(ctx context.Context, stream neo4j.ResultWithContext) (*Result, error) {
	result := &Result{}
	var err error
	if result.Columns, err = stream.Keys(); err != nil {
		return nil, err
	}
	for stream.Next(ctx) {
		result.Rows = append(result.Rows, stream.Record().Values)
	}
	if err := stream.Err(); err != nil {
		return nil, err
	}
	result.Summary, err = stream.Consume(ctx)
	return result, err
}

// Value runs a statement that answers with one value of type T.
func Value[T any](ctx context.Context, c *Client, text string) (T, error) {
	var value T
	result, err := c.Run(ctx, text, nil)
	if err != nil {
		return value, err
	}
	if len(result.Rows) == 0 || len(result.Rows[0]) == 0 {
		return value, fmt.Errorf("%s: no row", text)
	}
	value, ok := result.Rows[0][0].(T)
	if !ok {
		return value, fmt.Errorf("%s: got %v, want a %T", text, result.Rows[0][0], value)
	}
	return value, nil
}

// Counts counts with MATCH, because servers' own statistics can include lost or deleted data.
func (c *Client) Counts(ctx context.Context) (Counts, error) {
	nodes, nodesErr := Value[int64](ctx, c, "MATCH (n) RETURN count(n)")
	edges, edgesErr := Value[int64](ctx, c, "MATCH ()-[e]->() RETURN count(e)")
	return Counts{Nodes: nodes, Edges: edges}, errors.Join(nodesErr, edgesErr)
}

// Counts is the size of a graph.
type Counts = results.Counts
