// Package boltdriver is the database.Client of Bolt servers, through the official driver.
package boltdriver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// Port is where a Bolt server listens by default.
const Port = 7687

// Schemes begin the addresses of Bolt servers.
func Schemes() []string {
	return []string{"bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc"}
}

// NewDriver returns the official driver for e, with telemetry off and no limit on connections.
func NewDriver(e database.Endpoint) (neo4j.DriverWithContext, error) {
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

// A Client runs statements on one database of a Bolt server.
type Client struct {
	// Agent is what the server calls itself in the handshake.
	Agent string

	endpoint database.Endpoint
	driver   neo4j.DriverWithContext
}

// Connect logs in.
func Connect(ctx context.Context, e database.Endpoint) (*Client, error) {
	driver, err := NewDriver(e)
	if err != nil {
		return nil, err
	}
	c := &Client{endpoint: e, driver: driver}
	info, err := database.Bounded(ctx, driver.GetServerInfo)
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("connect to %s: %w", e.URI, refusal(err))
	}
	c.Agent = info.Agent()
	return c, nil
}

// Endpoint is what the client was connected with.
func (c *Client) Endpoint() database.Endpoint { return c.endpoint }

// On returns a client for another database of the same server. The two share their connections.
func (c *Client) On(name string) *Client {
	other := *c
	other.endpoint.Database = name
	return &other
}

// Close drops the connections.
func (c *Client) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.driver.Close(ctx)
}

// An Answer is a result with what else the server said.
type Answer struct {
	database.Result
	// Database is the one that answered, if the server names it.
	Database string
	Type     StatementType
	// Notifications are the codes of the server's remarks.
	Notifications []string
}

// A StatementType is how a server classes a statement.
type StatementType int

// The types. Other is for the schema and administration, or for none.
const (
	Other StatementType = iota
	ReadOnly
	Writing
)

// Ask runs a statement in auto-commit, once: the driver's own retries would repeat time-outs.
func (c *Client) Ask(ctx context.Context, text string, params map[string]any) (*Answer, error) {
	return c.ask(ctx, neo4j.AccessModeWrite, database.Statement{Text: text, Params: params})
}

// Run is Ask for the result alone.
func (c *Client) Run(ctx context.Context, text string, params map[string]any) (*database.Result, error) {
	return resultOf(c.Ask(ctx, text, params))
}

// Read asks for read access, except in a cluster: there that would lead to a follower, which may lack the latest writes.
func (c *Client) Read(ctx context.Context, text string, params map[string]any) (*database.Result, error) {
	mode := neo4j.AccessModeRead
	if strings.HasPrefix(c.endpoint.URI, "neo4j") {
		mode = neo4j.AccessModeWrite
	}
	var options []func(*neo4j.TransactionConfig)
	if timeout, limited := database.Timeout(ctx); limited {
		options = append(options, neo4j.WithTxTimeout(timeout))
	}
	return resultOf(c.ask(ctx, mode, database.Statement{Text: text, Params: params}, options...))
}

func resultOf(answer *Answer, err error) (*database.Result, error) {
	if err != nil {
		return nil, err
	}
	return &answer.Result, nil
}

func (c *Client) ask(ctx context.Context, mode neo4j.AccessMode, s database.Statement, options ...func(*neo4j.TransactionConfig)) (*Answer, error) {
	return inSession(ctx, c, mode, func(ctx context.Context, session neo4j.SessionWithContext) (*Answer, error) {
		stream, err := session.Run(ctx, s.Text, s.Params, options...)
		if err != nil {
			return nil, refusalOf(s.Text, err)
		}
		return collect(ctx, stream)
	})
}

// Transact runs statements in one explicit transaction, and then commits or rolls it back.
func (c *Client) Transact(ctx context.Context, statements []database.Statement, commit bool) ([]*database.Result, error) {
	return inSession(ctx, c, neo4j.AccessModeWrite, func(ctx context.Context, session neo4j.SessionWithContext) ([]*database.Result, error) {
		tx, err := session.BeginTransaction(ctx)
		if err != nil {
			return nil, err
		}
		results := make([]*database.Result, len(statements))
		kept := database.Kept{}
		for i, s := range statements {
			stream, err := tx.Run(ctx, s.Text, kept.AddTo(s.Params))
			if err != nil {
				return nil, refusalOf(s.Text, err)
			}
			if results[i], err = resultOf(collect(ctx, stream)); err != nil {
				return nil, err
			}
			if err := kept.Keep(s.Keeps, results[i]); err != nil {
				return nil, err
			}
		}
		if commit {
			return results, tx.Commit(ctx)
		}
		return results, tx.Rollback(ctx)
	})
}

func inSession[T any](ctx context.Context, c *Client, mode neo4j.AccessMode, run func(context.Context, neo4j.SessionWithContext) (T, error)) (T, error) {
	return database.Bounded(ctx, func(ctx context.Context) (T, error) {
		session := c.driver.NewSession(ctx, neo4j.SessionConfig{DatabaseName: c.endpoint.Database, AccessMode: mode})
		defer func() { _ = session.Close(ctx) }()
		value, err := run(ctx, session)
		return value, refusal(err)
	})
}

func collect(ctx context.Context, stream neo4j.ResultWithContext) (answer *Answer, err error) {
	answer = &Answer{}
	if answer.Columns, err = stream.Keys(); err != nil {
		return nil, err
	}
	for stream.Next(ctx) {
		answer.Rows = append(answer.Rows, stream.Record().Values)
	}
	if err := stream.Err(); err != nil {
		return nil, err
	}
	summary, err := stream.Consume(ctx)
	if err != nil {
		return nil, err
	}
	answer.Growth = Growth(summary.Counters())
	switch summary.StatementType() {
	case neo4j.StatementTypeReadOnly:
		answer.Type = ReadOnly
	case neo4j.StatementTypeReadWrite, neo4j.StatementTypeWriteOnly:
		answer.Type = Writing
	}
	if info := summary.Database(); info != nil {
		answer.Database = info.Name()
	}
	for _, note := range summary.Notifications() { //nolint:staticcheck // Its successor is a preview.
		answer.Notifications = append(answer.Notifications, note.Code())
	}
	return answer, nil
}

// Growth is what a statement created less what it deleted.
func Growth(c neo4j.Counters) database.Counts {
	return database.Counts{Nodes: int64(c.NodesCreated() - c.NodesDeleted()), Edges: int64(c.RelationshipsCreated() - c.RelationshipsDeleted())}
}

// refusal turns the driver's form of a server's error into ours, and leaves any other error as it is.
func refusal(err error) error {
	failure, ok := errors.AsType[*neo4j.Neo4jError](err)
	if !ok {
		return err
	}
	r := &database.Refusal{Code: failure.Code, Message: bolt.ShortenSyntaxError(failure.Msg)}
	switch {
	case failure.Category() == "Security":
		r.Cause = database.Forbidden
	case bolt.IsConflict(failure.Code, failure.Msg):
		r.Cause = database.Conflict
	case failure.Classification() == "ClientError":
		r.Cause = database.Invalid
	}
	return r
}

// refusalOf is refusal for the error of one statement, which can be quoted.
func refusalOf(statement string, err error) error {
	err = refusal(err)
	if r := database.Refused(err); r != nil {
		r.Message = bolt.PointAtSyntaxError(r.Message, statement)
	}
	return err
}

// AnsweringDatabase returns the database that the server names in an answer, or nothing if it names none.
func (c *Client) AnsweringDatabase(ctx context.Context) (string, error) {
	answer, err := c.Ask(ctx, "MATCH (n) RETURN 1 LIMIT 1", nil)
	if err != nil {
		return "", err
	}
	return answer.Database, nil
}
