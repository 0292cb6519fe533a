// Package protocols is what the load client asks of a wire protocol. The client owns sockets, time
// and retries. A protocol turns requests into bytes and bytes into outcomes, and classifies failures.
package protocols

import (
	"context"
	"errors"
	"io"
	"net/url"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// A Server is what a protocol knows of the server that the user named.
type Server struct {
	// Address is host:port.
	Address        string
	User, Password string
	// Query holds the options of the URI.
	Query url.Values
}

// A Protocol opens sessions on one server or cluster. It is safe for concurrent use.
type Protocol interface {
	// LogIn holds the first conversation on a connection, outside the timed window.
	LogIn(conn io.ReadWriter) (Codec, error)
}

// A Checker is a Protocol that cannot send every request, and can say so before a run starts.
type Checker interface {
	Check(Request) error
}

// A DatabaseNamer is a Protocol whose URIs can name the database. It returns that, or the one that was named apart.
type DatabaseNamer interface {
	Database(uri *url.URL, named string) (string, error)
}

// A TLSAsker is a Protocol whose servers must be asked for TLS before its handshake.
type TLSAsker interface {
	AskForTLS(conn io.ReadWriter) error
}

// A Counter is a Protocol that knows of which transactions Outcome.Changed tells the whole truth. For any other, Cypher's rules say so.
type Counter interface {
	Counts(transaction []string) bool
}

// ErrClosed says that the server ended a connection.
var ErrClosed = errors.New("the server closed the connection")

// A Codec is a protocol's state on one connection, which has one attempt at a time.
// Its methods append what is to be sent to out, and allocate nothing for an attempt that succeeds.
type Codec interface {
	// Prepare comes before each run, outside the timed window. It fails if an earlier run's connection is dead.
	Prepare(conn io.ReadWriter, s Settings) error
	// Start begins an attempt. It fails only for a request that can never be sent.
	Start(out []byte, r Request) ([]byte, error)
	// Receive takes bytes from the server, in pieces of any size. After an error the connection is of no use.
	Receive(out, data []byte) ([]byte, Progress, error)
	// Interrupt asks the server to stop the attempt, if the protocol can.
	Interrupt(out []byte) []byte
	// Finish ends the attempt, whether it is over or its connection broke.
	Finish() Outcome
	// Goodbye comes before the connection is closed.
	Goodbye(out []byte) []byte
}

// Settings hold for all the requests of a run on one connection.
type Settings struct {
	// Database is empty for the default.
	Database string
	// Timeout is passed on to the server, unless it is zero.
	Timeout time.Duration
	// Numbers takes the figures that the server sends with a success.
	Numbers NumberSink
	// KeepRows fills Outcome.Records.
	KeepRows bool
}

// TimeoutMilliseconds rounds up, because zero would mean no limit.
func (s Settings) TimeoutMilliseconds() int64 { return int64((s.Timeout-1)/time.Millisecond) + 1 }

// A NumberSink takes the numbers of a reply. The key is valid only during the call.
type NumberSink interface {
	Number(key []byte, value float64)
}

// A Statement is a query's text with its parameters as an encoded PackStream map.
type Statement struct {
	Text   string
	Params []byte
	// Keeps names the columns that are parameters of the request's later statements. The statement must then return one row.
	Keeps []string
}

// A Request is one attempt at some statements, which succeed or fail together.
type Request struct {
	Statements []Statement
	Writes     bool
	// Rollback undoes the statements at the end.
	Rollback bool
}

// NeedsTransaction reports whether r is more than one auto-commit statement.
func (r Request) NeedsTransaction() bool { return r.Rollback || len(r.Statements) != 1 }

// Progress is how far an attempt has come.
type Progress uint8

const (
	// Waiting expects more of the answer.
	Waiting Progress = iota
	// Recovering has had a failure, and waits only until the connection can be used again.
	Recovering
	// Over expects nothing more.
	Over
)

// An Outcome is what the server has said of an attempt.
type Outcome struct {
	Rows    int64
	Records [][]any
	// Changed says that the server's counters show a change to the graph.
	Changed bool
	// Growth is what they show to have been created less what was deleted.
	Growth results.Counts
	// MayHaveCommitted says that the server was asked to commit a write, and has not refused.
	MayHaveCommitted bool
	Failure          *Failure
}

// A Failure is why an attempt did not succeed.
type Failure struct {
	Code, Message string
	Remedy        Remedy
}

func (f *Failure) Error() string { return f.Code + ": " + f.Message }

// A Remedy is what could make a failed attempt succeed.
type Remedy uint8

// The remedies. Reconnect tries again on new connections, after a new look at the routing table.
const (
	NoRemedy Remedy = iota
	TryAgain
	Reconnect
)

// A Cluster is a Protocol whose requests go to the servers of a routing table.
type Cluster interface {
	Router(database string, visit Visit) Router
}

// Visit connects to an address, and holds one conversation of limited time there.
type Visit func(ctx context.Context, address string, converse func(io.ReadWriter) error) error

// A Router keeps the routing table of one database. It is safe for concurrent use.
type Router interface {
	// Choose returns the address for the nth worker's reads or writes. With stale set, it reads the table again first.
	Choose(ctx context.Context, nth int, writes, stale bool) (address string, version int64, err error)
	// Version changes when earlier choices no longer hold.
	Version() int64
	// Renew reads the table again whenever it expires, until the context ends.
	Renew(ctx context.Context)
}

// A Driver sends one worker's requests through a vendor's own library, which decodes every row.
type Driver interface {
	// Connect comes first, and again after a lost connection or the remedy Reconnect.
	Connect(context.Context) error
	// Prepare takes the next request, before its clock starts.
	Prepare(Request) error
	// Send makes one attempt. An error says that the connection broke.
	Send(context.Context) (Outcome, error)
	Close()
}
