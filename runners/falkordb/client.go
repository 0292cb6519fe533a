package falkordb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/protocols/resp"
)

// A client is the database.Client of one graph.
type client struct {
	endpoint database.Endpoint
	graph    string
	pool     *redis.Client
	// rowLimit and longestTimeout, in milliseconds, are the server's. They are -1 and 0 where it has none.
	rowLimit, longestTimeout int64
}

// The library would print each refused connection to a server that is starting.
var silenceLibrary = sync.OnceFunc(logging.Disable)

func dial(ctx context.Context, e database.Endpoint) (*client, error) {
	silenceLibrary()
	address, err := url.Parse(e.URI)
	if err != nil {
		return nil, fault.Input("server address: %w", err)
	}
	options := &redis.Options{
		Addr: net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), strconv.Itoa(port))), Username: e.User, Password: e.Password,
		Protocol: 2, DisableIdentity: true,
		// A statement is sent once, and only its context bounds it.
		MaxRetries: -1, DialerRetries: 1, ReadTimeout: -1, WriteTimeout: -1, ContextTimeoutEnabled: true,
	}
	if address.Scheme == "rediss" {
		if options.TLSConfig, err = e.TLS(); err != nil {
			return nil, err
		}
		options.TLSConfig.ServerName = address.Hostname()
	}
	c := &client{endpoint: e, graph: cmp.Or(e.Database, resp.DefaultGraph), pool: redis.NewClient(options)}
	if c.rowLimit, err = c.setting(ctx, rowLimitSetting); err == nil {
		c.longestTimeout, err = c.setting(ctx, "TIMEOUT_MAX")
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("connect to %s: %w", e.URI, err)
	}
	return c, nil
}

func (c *client) setting(ctx context.Context, name string) (int64, error) {
	reply, err := c.do(ctx, "GRAPH.CONFIG", "GET", name)
	if database.CauseOf(err) == database.Invalid {
		return 0, fault.Input("the server is no FalkorDB: %w", err)
	}
	return item[int64](reply, 1), err
}

func (c *client) Endpoint() database.Endpoint { return c.endpoint }

func (c *client) Close() { _ = c.pool.Close() }

// do runs a command. It waits apart from the library, which heeds a deadline but not a cancellation.
func (c *client) do(ctx context.Context, command ...any) (any, error) {
	return database.Bounded(ctx, func(ctx context.Context) (any, error) {
		done := make(chan *redis.Cmd, 1)
		go func() { done <- c.pool.Do(ctx, command...) }()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case answer := <-done:
			return answer.Val(), refusal(answer.Err())
		}
	})
}

// refusal classes a server's error by its first words, since it has no codes.
func refusal(err error) error {
	failure, ok := errors.AsType[redis.Error](err)
	if !ok {
		return err
	}
	r := &database.Refusal{Message: strings.TrimPrefix(failure.Error(), "errMsg: "), Cause: database.Invalid}
	switch word, _, _ := strings.Cut(r.Message, " "); {
	case word == "NOAUTH" || word == "WRONGPASS" || word == "NOPERM":
		r.Cause = database.Forbidden
	case strings.HasPrefix(r.Message, "Max pending queries"):
		r.Cause = database.Conflict
	case word == "LOADING" || word == "OOM" || strings.HasPrefix(r.Message, "Query timed out") || strings.HasPrefix(r.Message, "Query's mem"):
		r.Cause = database.OtherCause
	}
	return r
}

func (c *client) Run(ctx context.Context, text string, params map[string]any) (*database.Result, error) {
	return c.query(ctx, "GRAPH.QUERY", text, params)
}

func (c *client) Read(ctx context.Context, text string, params map[string]any) (*database.Result, error) {
	return c.query(ctx, "GRAPH.RO_QUERY", text, params, c.timeout(ctx)...)
}

// timeout is the option that replaces the server's default time-out for reads, which is a second in the official image.
func (c *client) timeout(ctx context.Context) []any {
	timeout, _ := database.Timeout(ctx)
	// The server refuses more than its maximum.
	return []any{"TIMEOUT", min(max(timeout.Milliseconds(), 1), cmp.Or(c.longestTimeout, longestTimeout))}
}

// Transact takes only reads, for which it is all the same whether they commit. The server refuses anything else.
func (c *client) Transact(ctx context.Context, statements []database.Statement, _ bool) (results []*database.Result, err error) {
	results = make([]*database.Result, len(statements))
	for i, s := range statements {
		if results[i], err = c.Read(ctx, s.Text, s.Params); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (c *client) send(ctx context.Context, command, text string, params map[string]any, options ...any) (any, error) {
	packed, err := bolt.AppendValue(nil, params)
	if err != nil {
		return nil, err
	}
	prefix, err := resp.AppendParameters(nil, packed)
	if err != nil {
		return nil, &database.UnsupportedError{Reason: err.Error()}
	}
	return c.do(ctx, append([]any{command, c.graph, append(prefix, text...)}, options...)...)
}

func (c *client) query(ctx context.Context, command, text string, params map[string]any, options ...any) (*database.Result, error) {
	reply, err := c.send(ctx, command, text, params, append(options, "--compact")...)
	if err != nil {
		return nil, err
	}
	if rows := int64(len(item[[]any](reply, 1))); c.rowLimit >= 0 && rows >= c.rowLimit && len(list(reply)) > 1 {
		return nil, errors.New(resp.RowLimitMessage(c.rowLimit))
	}
	return decodeReply(reply, func(procedure string) ([][]any, error) {
		names, err := c.Read(ctx, "CALL db."+procedure+"()", nil)
		if err != nil {
			return nil, err
		}
		return names.Rows, nil
	})
}
