// Package pgwire speaks PostgreSQL's protocol, as bytes in and bytes out. pgx logs in, and has no part in a query.
package pgwire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/internal/sql"
)

// Default is the user and the database of an endpoint that names none.
const Default = "postgres"

// Config returns pgx's settings for a login without TLS. Nothing in them comes from PG variables or files.
func Config(user, password, database string) (*pgconn.Config, error) {
	config, err := pgconn.ParseConfig("host=localhost port=5432 sslmode=disable target_session_attrs=any connect_timeout=0")
	if err != nil {
		return nil, err
	}
	config.User = cmp.Or(user, Default)
	config.Password = password
	config.Database = cmp.Or(database, Default)
	config.RuntimeParams = map[string]string{
		"application_name": "benchgraph", "client_encoding": "UTF8", "TimeZone": "UTC", "DateStyle": "ISO", "IntervalStyle": "postgres",
	}
	return config, nil
}

// Database returns the database that the user named, in the path of a URI or apart from it.
func Database(uri *url.URL, named string) (string, error) {
	inPath := strings.Trim(uri.Path, "/")
	switch {
	case uri.RawQuery != "":
		return "", fault.Input("PostgreSQL's address takes no options: for TLS, put +s before its :// or, to trust any certificate, +ssc")
	case inPath != "" && named != "" && inPath != named:
		return "", fault.Input("%s names another database than --database %s", uri, named)
	}
	return cmp.Or(named, inPath), nil
}

// New returns the protocol of a PostgreSQL server.
func New(s protocols.Server) protocols.Protocol { return client{s} }

type client struct{ protocols.Server }

// LogIn leaves the login to Prepare, which knows the database.
func (c client) LogIn(io.ReadWriter) (protocols.Codec, error) { return newSession(c.Server), nil }

// Check encodes the request, which is what finds a value that PostgreSQL cannot take.
func (c client) Check(r protocols.Request) error {
	_, err := newSession(c.Server).Start(nil, r)
	return err
}

func (client) Database(uri *url.URL, named string) (string, error) { return Database(uri, named) }

// Counts holds if the statements that write end with the number of rows that they changed, and the others only select.
func (client) Counts(texts []string) bool {
	return slices.ContainsFunc(texts, sql.ChangesRows) && !slices.ContainsFunc(texts, func(text string) bool {
		return sql.Writes(text) && !sql.StartsWith(text, "INSERT", "UPDATE", "DELETE", "MERGE")
	})
}

// AskForTLS sends an SSLRequest.
func (client) AskForTLS(conn io.ReadWriter) error {
	if _, err := conn.Write([]byte{0, 0, 0, 8, 0x04, 0xd2, 0x16, 0x2f}); err != nil {
		return err
	}
	var answer [1]byte
	if _, err := io.ReadFull(conn, answer[:]); err != nil || answer[0] == 'S' {
		return err
	}
	return errors.New("the server does not use TLS")
}

func logIn(conn io.ReadWriter, s protocols.Server, database string) error {
	config, err := Config(s.User, s.Password, database)
	if err != nil {
		return err
	}
	config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{s.Address}, nil }
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return borrowed{conn}, nil }
	loggedIn, err := pgconn.ConnectConfig(context.Background(), config)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Errorf("log in: %w", classify(refusal.Code, refusal.Message))
	} else if err != nil {
		return fmt.Errorf("log in: %w", err)
	}
	_, err = loggedIn.Hijack()
	return err
}

// borrowed lends pgx a connection whose deadlines and end stay with the load client.
type borrowed struct{ io.ReadWriter }

func (borrowed) Close() error                     { return nil }
func (borrowed) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (borrowed) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (borrowed) SetDeadline(time.Time) error      { return nil }
func (borrowed) SetReadDeadline(time.Time) error  { return nil }
func (borrowed) SetWriteDeadline(time.Time) error { return nil }
