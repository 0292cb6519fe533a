// Package standin is a scriptable Bolt server for tests of faults and timing. It runs no Cypher:
// a function decides each reply. It serves the raw client and the official driver.
package standin

import (
	"cmp"
	"crypto/tls"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
)

// Config is the script of a server. The zero Config answers every query with one row that holds 1.
// Its functions are called from every connection's goroutine.
type Config struct {
	// Answer replies to a statement.
	Answer func(Query) Reply
	// Commit replies to a COMMIT of the given statements. Only Delay and the faults of its Reply count.
	Commit func([]Query) Reply
	// Route gives the routing table. The default names this server for everything.
	Route func() bolt.RoutingTable
	// Version is 5.4 unless set.
	Version bolt.Version
	// Agent is "Neo4j/5.26.0" unless set.
	Agent string
	// User, when set, must log in with Password.
	User, Password string
	// OmitsIgnored sends nothing for the requests that follow a FAILURE, as FalkorDB's Bolt port did.
	OmitsIgnored bool
	// TLS serves with a self-signed certificate, which Endpoint trusts.
	TLS bool
}

// A Query is a statement that a client sent.
type Query struct {
	Text   string
	Params map[string]any
	// Extras are those of RUN, or of BEGIN in a transaction.
	Extras        map[string]any
	InTransaction bool
	// Connection counts from 1.
	Connection int
}

// A Reply is the answer to a statement.
type Reply struct {
	// Columns are named c0, c1 and so on unless set.
	Columns []string
	Rows    [][]any
	// Metadata is added to the last SUCCESS.
	Metadata map[string]any
	// Delay passes before anything is sent. As on Memgraph, RESET does not cut it short.
	Delay time.Duration

	// Code, when set, makes the statement fail with Message, after its Rows if it has any.
	Code, Message string
	// Raw, when set, is sent in place of all replies to the statement.
	Raw []byte
	// Drop closes the connection, after Raw.
	Drop bool
	// Hang sends nothing more, after Raw.
	Hang bool
}

// Value returns a reply of one row with one value.
func Value(v any) Reply { return Reply{Rows: [][]any{{v}}} }

// Counts are what a server has seen.
type Counts struct {
	Connections, Queries, Begins, Commits, Rollbacks, Resets, Routes int
}

// A Server listens on a loopback port.
type Server struct {
	// Address is host:port.
	Address string
	// Endpoint reaches the server directly.
	Endpoint database.Endpoint

	config   Config
	listener net.Listener
	serving  sync.WaitGroup
	closed   chan struct{}

	mu     sync.Mutex
	counts Counts
	conns  map[net.Conn]bool
	thaw   time.Time
}

// Start starts a server that is closed when the test ends.
func Start(t testing.TB, config Config) *Server {
	t.Helper()
	s, err := Listen(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Listen starts a server that the caller closes.
func Listen(config Config) (*Server, error) {
	config.Version = cmp.Or(config.Version, bolt.Version{Major: 5, Minor: 4})
	config.Agent = cmp.Or(config.Agent, "Neo4j/5.26.0")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{Address: listener.Addr().String(), config: config, listener: listener, closed: make(chan struct{}), conns: map[net.Conn]bool{}}
	s.Endpoint = database.Endpoint{URI: "bolt://" + s.Address, User: config.User, Password: config.Password}
	if config.TLS {
		certificate, err := NewCertificate()
		if err != nil {
			_ = listener.Close()
			return nil, err
		}
		s.listener = tls.NewListener(listener, certificate.Config)
		s.Endpoint.URI, s.Endpoint.CA = "bolt+s://"+s.Address, string(certificate.PEM)
	}
	s.serving.Go(s.accept)
	return s, nil
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.mu.Lock()
		s.counts.Connections++
		c := &connection{server: s, conn: conn, id: s.counts.Connections}
		if s.conns == nil {
			_ = conn.Close()
		} else {
			s.conns[conn] = true
		}
		s.mu.Unlock()
		s.serving.Go(func() {
			c.serve()
			_ = conn.Close()
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.conns, conn)
		})
	}
}

// Counts returns what the server has seen so far.
func (s *Server) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

func (s *Server) count(counter *int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*counter++
}

// Freeze holds back the reply to every statement for d from now.
func (s *Server) Freeze(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.thaw = time.Now().Add(d)
}

// pause waits for d and for the end of a freeze, unless the server closes.
func (s *Server) pause(d time.Duration) {
	s.mu.Lock()
	if !s.thaw.IsZero() {
		d = max(d, time.Until(s.thaw))
	}
	s.mu.Unlock()
	if d > 0 {
		select {
		case <-time.After(d):
		case <-s.closed:
		}
	}
}

// Close stops the server as a crash would. It may be called twice, but not from the script.
func (s *Server) Close() {
	_ = s.listener.Close()
	s.mu.Lock()
	if s.conns != nil {
		close(s.closed)
	}
	for conn := range s.conns {
		_ = conn.Close()
	}
	s.conns = nil
	s.mu.Unlock()
	s.serving.Wait()
}
