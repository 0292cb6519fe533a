package standin

import (
	"fmt"
	"io"
	"maps"
	"net"
	"time"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// A connection follows Bolt's states for one client.
type connection struct {
	server *Server
	conn   net.Conn
	id     int
	out    []byte
	// failed ignores requests until RESET.
	failed bool
	// closing ends the connection once out is sent.
	closing bool
	// reply is that of the last RUN.
	reply Reply
	// extras is not nil in a transaction, whose statements are in transaction.
	extras      map[string]any
	transaction []Query
}

func (c *connection) serve() {
	buffer := make([]byte, 16<<10)
	if _, err := io.ReadFull(c.conn, buffer[:len(bolt.Handshake)]); err != nil || string(buffer[:4]) != bolt.Magic {
		return
	}
	version := c.server.config.Version
	c.out = append(c.out, 0, 0, version.Minor, version.Major)
	var reader bolt.Reader
	for {
		if len(c.out) > 0 {
			if _, err := c.conn.Write(c.out); err != nil {
				return
			}
		}
		if c.out = c.out[:0]; c.closing {
			return
		}
		n, err := c.conn.Read(buffer)
		for data := buffer[:n]; err == nil && len(data) > 0 && !c.closing; {
			var m bolt.Message
			if m, data, err = reader.Next(data); m.Tag != 0 {
				err = c.handle(m)
			}
		}
		if err != nil {
			return
		}
	}
}

func (c *connection) handle(m bolt.Message) error {
	fields, err := m.Fields()
	if err != nil {
		return err
	}
	s := c.server
	switch {
	case m.Tag == bolt.Goodbye:
		c.closing = true
	case m.Tag == bolt.Reset:
		s.count(&s.counts.Resets)
		c.failed, c.extras = false, nil
		c.succeed(nil)
	case c.failed && s.config.OmitsIgnored:
	case c.failed:
		c.out = bolt.AppendSignal(c.out, bolt.Ignored)
	case m.Tag == bolt.Hello, m.Tag == bolt.Logon:
		c.logIn(field[map[string]any](fields, 0))
	case m.Tag == bolt.Run:
		c.run(Query{Text: field[string](fields, 0), Params: field[map[string]any](fields, 1), Extras: field[map[string]any](fields, 2), Connection: c.id})
	case m.Tag == bolt.Pull, m.Tag == bolt.Discard:
		c.stream(m.Tag == bolt.Pull)
	case m.Tag == bolt.Begin:
		s.count(&s.counts.Begins)
		c.extras, c.transaction = field[map[string]any](fields, 0), nil
		c.succeed(nil)
	case m.Tag == bolt.Commit:
		c.commit()
	case m.Tag == bolt.Rollback:
		s.count(&s.counts.Rollbacks)
		c.extras = nil
		c.succeed(nil)
	case m.Tag == bolt.Route:
		c.route()
	default:
		c.succeed(nil)
	}
	return nil
}

func field[T any](fields []any, i int) (value T) {
	if i < len(fields) {
		value, _ = fields[i].(T)
	}
	return value
}

func (c *connection) logIn(entries map[string]any) {
	config := c.server.config
	if entries["scheme"] != nil && config.User != "" && (entries["principal"] != config.User || entries["credentials"] != config.Password) {
		c.fail("Neo.ClientError.Security.Unauthorized", "The client is unauthorized due to authentication failure.")
		c.closing = true
		return
	}
	c.succeed(map[string]any{"server": config.Agent, "connection_id": fmt.Sprint("bolt-", c.id)})
}

func (c *connection) run(q Query) {
	s := c.server
	s.count(&s.counts.Queries)
	if c.extras != nil {
		q.Extras, q.InTransaction = c.extras, true
		c.transaction = append(c.transaction, q)
	}
	if c.reply = Value(1); s.config.Answer != nil {
		c.reply = s.config.Answer(q)
	}
	if c.misbehave(c.reply) {
		return
	}
	if c.reply.Code != "" && len(c.reply.Rows) == 0 {
		c.fail(c.reply.Code, c.reply.Message)
		return
	}
	columns := c.reply.Columns
	for i := 0; c.reply.Columns == nil && len(c.reply.Rows) > 0 && i < len(c.reply.Rows[0]); i++ {
		columns = append(columns, fmt.Sprint("c", i))
	}
	c.succeed(map[string]any{"fields": columns})
}

// misbehave waits as the reply says, and reports whether a fault has taken the place of an answer.
func (c *connection) misbehave(r Reply) bool {
	c.server.pause(r.Delay)
	if r.Hang {
		_, _ = c.conn.Write(r.Raw)
		_, _ = io.Copy(io.Discard, c.conn)
	}
	c.out, c.closing = append(c.out, r.Raw...), r.Drop || r.Hang
	return c.closing || r.Raw != nil
}

func (c *connection) stream(withRows bool) {
	if c.reply.Raw != nil {
		return
	}
	for i := 0; withRows && i < len(c.reply.Rows); i++ {
		c.send(bolt.Record, c.reply.Rows[i])
	}
	if c.reply.Code != "" {
		c.fail(c.reply.Code, c.reply.Message)
		return
	}
	metadata := map[string]any{"type": "rw"}
	maps.Copy(metadata, c.reply.Metadata)
	c.succeed(metadata)
}

func (c *connection) commit() {
	s := c.server
	s.count(&s.counts.Commits)
	var reply Reply
	if s.config.Commit != nil {
		reply = s.config.Commit(c.transaction)
	}
	switch c.extras = nil; {
	case c.misbehave(reply):
	case reply.Code != "":
		c.fail(reply.Code, reply.Message)
	default:
		c.succeed(nil)
	}
}

func (c *connection) route() {
	s := c.server
	s.count(&s.counts.Routes)
	self := []string{s.Address}
	table := bolt.RoutingTable{TTL: time.Hour, Routers: self, Readers: self, Writers: self}
	if s.config.Route != nil {
		table = s.config.Route()
	}
	c.succeed(map[string]any{"rt": map[string]any{"ttl": int64(table.TTL.Seconds()), "db": "neo4j", "servers": []any{
		map[string]any{"role": "ROUTE", "addresses": table.Routers},
		map[string]any{"role": "READ", "addresses": table.Readers},
		map[string]any{"role": "WRITE", "addresses": table.Writers},
	}}})
}

func (c *connection) succeed(metadata map[string]any) { c.send(bolt.Success, metadata) }

func (c *connection) fail(code, message string) {
	c.failed = true
	if c.server.config.Version.AtLeast(5, 7) {
		c.send(bolt.Failure, map[string]any{"neo4j_code": code, "message": message, "gql_status": "50N42", "description": message})
	} else {
		c.send(bolt.Failure, map[string]any{"code": code, "message": message})
	}
}

// send panics on a value that Bolt cannot carry, which is a mistake in the test's script.
func (c *connection) send(tag bolt.Tag, field any) {
	var err error
	if c.out, err = bolt.AppendMessage(c.out, tag, field); err != nil {
		panic(fmt.Sprint("standin: ", err))
	}
}
