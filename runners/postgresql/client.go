package postgresql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/pgwire"
	"github.com/benchgraph/benchgraph/internal/sql"
)

// A client is the database.Client of one database. It has one connection, since each is a process that counts as the server's.
type client struct {
	endpoint database.Endpoint
	config   *pgconn.Config
	// idle holds the connection while nobody uses it. That is nil before the first use.
	idle chan *pgconn.PgConn
}

func dial(ctx context.Context, e database.Endpoint) (*client, error) {
	address, err := url.Parse(e.URI)
	if err != nil {
		return nil, fault.Input("server address: %w", err)
	}
	if e.Database, err = pgwire.Database(address, e.Database); err != nil {
		return nil, err
	}
	config, err := pgwire.Config(e.User, e.Password, e.Database)
	if err != nil {
		return nil, err
	}
	number, err := strconv.ParseUint(cmp.Or(address.Port(), strconv.Itoa(port)), 10, 16)
	if err != nil {
		return nil, fault.Input("%s: the port must be from 1 to 65535", e.URI)
	}
	config.Host, config.Port = address.Hostname(), uint16(number)
	if _, security, secure := strings.Cut(address.Scheme, "+"); secure {
		if config.TLSConfig, err = e.TLS(); err != nil {
			return nil, err
		}
		config.TLSConfig.ServerName = address.Hostname()
		config.TLSConfig.InsecureSkipVerify = security == "ssc"
	}
	c := &client{endpoint: e, config: config, idle: make(chan *pgconn.PgConn, 1)}
	c.idle <- nil
	if err := c.use(ctx, func(context.Context, *pgconn.PgConn) error { return nil }); err != nil {
		return nil, fmt.Errorf("connect to %s: %w", e.URI, err)
	}
	return c, nil
}

func (c *client) Endpoint() database.Endpoint { return c.endpoint }

func (c *client) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	select {
	case pg := <-c.idle:
		if c.idle <- nil; pg != nil {
			_ = pg.Close(ctx)
		}
	case <-ctx.Done():
	}
}

// use lends out the connection under the context's time-out. It replaces one that broke, or that was left in a transaction.
func (c *client) use(ctx context.Context, work func(context.Context, *pgconn.PgConn) error) error {
	_, err := database.Bounded(ctx, func(ctx context.Context) (_ any, err error) {
		var pg *pgconn.PgConn
		select {
		case pg = <-c.idle:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		defer func() { c.idle <- pg }()
		if pg == nil || pg.IsClosed() {
			if pg, err = pgconn.ConnectConfig(ctx, c.config); err != nil {
				return nil, refusal(err)
			}
		}
		err = work(ctx, pg)
		if pg.TxStatus() != 'I' && script(ctx, pg, "ROLLBACK") != nil {
			_ = pg.Close(ctx)
		}
		return nil, refusal(err)
	})
	return err
}

// refusal classes a server's error by its SQLSTATE. One with which the server goes away is no refusal.
func refusal(err error) error {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || strings.HasPrefix(failure.Code, "57P") {
		return err
	}
	r := &database.Refusal{Code: "PostgreSQL." + failure.Code, Message: failure.Message}
	for _, more := range []string{failure.Detail, failure.Hint, failure.Where} {
		if more != "" {
			r.Message += "; " + more
		}
	}
	switch class := failure.Code[:min(2, len(failure.Code))]; {
	case class == "28" || failure.Code == "42501":
		r.Cause = database.Forbidden
	case pgwire.IsConflict(failure.Code):
		r.Cause = database.Conflict
	case class == "3D":
		return fault.Input("%w: create it, or name another with --database", r)
	case class == "42" || class == "22" || class == "23" || class == "25" || class == "0A":
		r.Cause = database.Invalid
	}
	return r
}

// script runs statements that have no parameters, and drops their rows.
func script(ctx context.Context, pg *pgconn.PgConn, text string) error {
	return pg.Exec(ctx, text).Close()
}

// begin opens a transaction in which the server knows the time-out. It is rolled back unless it is committed.
func begin(ctx context.Context, pg *pgconn.PgConn, mode string) error {
	timeout, _ := database.Timeout(ctx)
	// The client's own time-out comes first, and names the cause.
	return script(ctx, pg, fmt.Sprintf("BEGIN %s; SET LOCAL statement_timeout = %d", mode, min((timeout+time.Second).Milliseconds(), math.MaxInt32)))
}

func (c *client) Run(ctx context.Context, text string, params map[string]any) (result *database.Result, err error) {
	err = c.use(ctx, func(ctx context.Context, pg *pgconn.PgConn) error {
		result, err = query(ctx, pg, text, params)
		return err
	})
	return result, err
}

func (c *client) Read(ctx context.Context, text string, params map[string]any) (*database.Result, error) {
	results, err := c.transact(ctx, "READ ONLY", []database.Statement{{Text: text, Params: params}}, false)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func (c *client) Transact(ctx context.Context, statements []database.Statement, commit bool) ([]*database.Result, error) {
	return c.transact(ctx, "", statements, commit)
}

func (c *client) transact(ctx context.Context, mode string, statements []database.Statement, commit bool) ([]*database.Result, error) {
	results := make([]*database.Result, len(statements))
	return results, c.use(ctx, func(ctx context.Context, pg *pgconn.PgConn) error {
		err := begin(ctx, pg, mode)
		kept := database.Kept{}
		for i := 0; i < len(statements) && err == nil; i++ {
			s := statements[i]
			if results[i], err = query(ctx, pg, s.Text, kept.AddTo(s.Params)); err == nil {
				err = kept.Keep(s.Keeps, results[i])
			}
		}
		if err != nil || !commit {
			return err
		}
		return script(ctx, pg, "COMMIT")
	})
}

// query sends parameters as the timed path does, so that the server infers the same types.
func query(ctx context.Context, pg *pgconn.PgConn, text string, params map[string]any) (*database.Result, error) {
	numbered, names := sql.Number(text)
	values, err := pgwire.Texts(names, params)
	if err != nil {
		return nil, &database.UnsupportedError{Reason: err.Error()}
	}
	reader := pg.ExecParams(ctx, numbered, values, nil, nil, nil)
	result := &database.Result{}
	var types []uint32
	for _, field := range reader.FieldDescriptions() {
		result.Columns, types = append(result.Columns, field.Name), append(types, field.DataTypeOID)
	}
	answer := reader.Read()
	if answer.Err != nil {
		return nil, answer.Err
	}
	d := newDecoder(ctx, pg)
	for _, cells := range answer.Rows {
		row := make([]any, len(cells))
		for i, cell := range cells {
			if row[i], err = d.value(types[i], cell); err != nil {
				return nil, fmt.Errorf("column %s: %w", result.Columns[i], err)
			}
		}
		result.Rows = append(result.Rows, row)
	}
	return result, nil
}
