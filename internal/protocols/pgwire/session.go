package pgwire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols"
	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/internal/sql"
)

// maxPrepared bounds the statements that one connection keeps. Further texts are parsed each time.
const maxPrepared = 1024

// A session is the codec of one connection. A request is one write: Bind and Execute for each statement and then
// Sync, which makes them one transaction. A text's first use on the connection also carries its Parse.
// Only a statement that keeps columns for later ones is waited for.
type session struct {
	server   protocols.Server
	loggedIn bool
	database string

	statements map[string]*statement
	// parsing has the statements whose Parse the attempt has sent.
	parsing []*statement
	values  values
	reader  reader

	// request has the statements that are not yet sent, and keeps the columns that the last sent one keeps for them.
	request protocols.Request
	keeps   []string
	kept    bolt.Kept
	// explicit says that BEGIN was sent, and commits that the server has been asked to commit a write.
	explicit, commits bool
	// inParts says that the last statement may commit by itself.
	inParts bool
}

// A statement is a text as the server knows it.
type statement struct {
	name, numbered string
	parameters     []string
	parsed         bool
	// procedural says that it can commit on its way, and so before it fails.
	procedural bool
}

func newSession(server protocols.Server) *session {
	return &session{server: server, statements: map[string]*statement{}}
}

func (s *session) Prepare(conn io.ReadWriter, settings protocols.Settings) error {
	switch {
	case !s.loggedIn:
		if err := logIn(conn, s.server, settings.Database); err != nil {
			return err
		}
		s.loggedIn = true
		s.database = settings.Database
	case s.database != settings.Database:
		return errors.New("the connection is to another database")
	}
	var timeout int64
	if settings.Timeout > 0 {
		timeout = min(settings.TimeoutMilliseconds(), math.MaxInt32)
	}
	s.reader.keepRows = settings.KeepRows
	return s.ask(conn, fmt.Sprintf("SET statement_timeout = %d", timeout))
}

// ask runs a command outside the timed path.
func (s *session) ask(conn io.ReadWriter, command string) error {
	if _, err := conn.Write(appendQuery(nil, command)); err != nil {
		return err
	}
	s.reader.owed = 1
	for buffer := make([]byte, 1024); s.reader.owed > 0; {
		n, err := conn.Read(buffer)
		if err = errors.Join(err, s.reader.read(buffer[:n])); err != nil {
			return err
		}
	}
	if failure := s.Finish().Failure; failure != nil {
		return failure
	}
	return nil
}

func (s *session) Start(out []byte, r protocols.Request) ([]byte, error) {
	s.request = r
	s.kept.Reset()
	s.explicit = r.Rollback || slices.ContainsFunc(r.Statements, func(s protocols.Statement) bool { return len(s.Keeps) > 0 })
	if s.explicit {
		out, _ = s.appendStatement(out, protocols.Statement{Text: "BEGIN"})
	}
	return s.proceed(out)
}

// proceed sends the statements up to the next that keeps columns, or else the rest and the end of the transaction.
func (s *session) proceed(out []byte) (_ []byte, err error) {
	for s.keeps = nil; len(s.request.Statements) > 0 && len(s.keeps) == 0; s.request.Statements = s.request.Statements[1:] {
		if out, err = s.appendStatement(out, s.request.Statements[0]); err != nil {
			return out, err
		}
		s.keeps = s.request.Statements[0].Keeps
	}
	out = append(out, 'S', 0, 0, 0, 4)
	s.reader.owed++
	if len(s.keeps) > 0 {
		return out, nil
	}
	s.commits = s.request.Writes && !s.request.Rollback
	return s.end(out, !s.request.Rollback), nil
}

// end follows the Sync, because after a failure the server skips all that comes before. A COMMIT then rolls back.
func (s *session) end(out []byte, commit bool) []byte {
	if !s.explicit {
		return out
	}
	s.reader.owed++
	if commit {
		return appendQuery(out, "COMMIT")
	}
	return appendQuery(out, "ROLLBACK")
}

func (s *session) appendStatement(out []byte, request protocols.Statement) (_ []byte, err error) {
	known := s.statements[request.Text]
	if known == nil {
		if known, err = s.remember(request.Text); err != nil {
			return out, err
		}
	}
	s.inParts = known.procedural && !s.explicit
	if !known.parsed {
		// The server infers the parameters' types.
		start := len(out)
		out = append(append(out, 'P', 0, 0, 0, 0), known.name+"\x00"+known.numbered+"\x00\x00\x00"...)
		setLength(out[start+1:])
		known.parsed = true
		s.parsing = append(s.parsing, known)
	}
	start := len(out)
	out = append(append(out, 'B', 0, 0, 0, 0, 0), known.name...)
	// Parameters and results are text, as pgbench's are.
	out = binary.BigEndian.AppendUint16(append(out, 0, 0, 0), uint16(len(known.parameters)))
	if out, err = s.values.append(out, known.parameters, s.kept.AddTo(request.Params)); err != nil {
		return out, err
	}
	out = append(out, 0, 0)
	setLength(out[start+1:])
	if len(request.Keeps) > 0 {
		// Only the answer to this Describe names the columns.
		out = append(out, 'D', 0, 0, 0, 6, 'P', 0)
	}
	return append(out, 'E', 0, 0, 0, 9, 0, 0, 0, 0, 0), nil
}

func (s *session) remember(text string) (*statement, error) {
	known := &statement{procedural: sql.StartsWith(text, "CALL", "DO")}
	known.numbered, known.parameters = sql.Number(text)
	switch {
	case strings.ContainsRune(text, 0):
		return nil, fault.Input("PostgreSQL cannot take a statement with a NUL character")
	case len(known.parameters) > math.MaxUint16:
		return nil, fault.Input("PostgreSQL takes at most %d parameters", math.MaxUint16)
	case len(s.statements) < maxPrepared:
		known.name = "s" + strconv.Itoa(len(s.statements))
		s.statements[strings.Clone(text)] = known
	}
	return known, nil
}

// setLength fills in the length with which a message's body begins.
func setLength(body []byte) { binary.BigEndian.PutUint32(body, uint32(len(body))) }

func appendQuery(out []byte, text string) []byte {
	start := len(out)
	out = append(append(append(out, 'Q', 0, 0, 0, 0), text...), 0)
	setLength(out[start+1:])
	return out
}

func (s *session) Receive(out, data []byte) ([]byte, protocols.Progress, error) {
	switch err := s.reader.read(data); {
	case err != nil:
		return out, protocols.Waiting, err
	case s.reader.owed == 0 && len(s.keeps) > 0:
		if s.reader.keep(s.keeps, &s.kept); s.reader.outcome.Failure == nil {
			out, err = s.proceed(out)
			return out, protocols.Waiting, err
		}
		s.keeps = nil
		return s.end(out, false), protocols.Recovering, nil
	case s.reader.owed == 0:
		return out, protocols.Over, nil
	case s.reader.outcome.Failure != nil:
		return out, protocols.Recovering, nil //nolint:nilerr // The outcome holds the failure, and the connection goes on.
	}
	return out, protocols.Waiting, nil
}

// Interrupt sends nothing, since the server's statement_timeout stops the query. No further statement is sent.
func (s *session) Interrupt(out []byte) []byte {
	if len(s.keeps) > 0 {
		s.request = protocols.Request{Rollback: true}
	}
	return out
}

func (s *session) Finish() protocols.Outcome {
	o := s.reader.outcome
	// A server that ends the connection may have committed first.
	o.MayHaveCommitted = s.commits && (o.Failure == nil || s.reader.owed > 0 || s.inParts)
	for _, unparsed := range s.parsing[min(s.reader.parsed, len(s.parsing)):] {
		unparsed.parsed = false
	}
	s.parsing = s.parsing[:0]
	s.commits = false
	s.keeps = nil
	s.reader = reader{keepRows: s.reader.keepRows, body: s.reader.body[:0], columns: s.reader.columns[:0], firstRow: s.reader.firstRow}
	return o
}

func (s *session) Goodbye(out []byte) []byte { return append(out, 'X', 0, 0, 0, 4) }
