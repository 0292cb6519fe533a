package load

import (
	"errors"
	"fmt"

	"github.com/benchgraph/benchgraph/internal/protocols/bolt"
	"github.com/benchgraph/benchgraph/querygen"
)

// A request is one attempt at an entry.
type request struct {
	statements []querygen.Statement
	// extras is the encoded map for BEGIN or an auto-commit RUN.
	extras []byte
	writes bool
	// rollback wraps the statements in a transaction that is rolled back.
	rollback bool
}

func (r request) explicit() bool { return r.rollback || len(r.statements) != 1 }

type phase uint8

const (
	idle phase = iota
	// running awaits a statement's replies, and BEGIN's before the first.
	running
	// ending awaits the reply to COMMIT or ROLLBACK.
	ending
	// failed has had a FAILURE, and awaits the reply to RESET.
	failed
)

// A session is the protocol's state on one connection. It turns a request into bytes to send,
// and received bytes into more bytes to send or an outcome. It knows neither sockets nor time.
//
// An auto-commit statement is one write of RUN and PULL. A transaction takes a round trip
// for each statement and one for COMMIT, so no two queries are ever in flight.
type session struct {
	reader bolt.Reader
	// legacyDateTimes is set on a Bolt 4 server without the utc patch.
	legacyDateTimes bool
	// numbers takes the metadata of each statement.
	numbers bolt.NumberSink

	request
	phase phase
	// sent counts the statements that have been sent.
	sent int
	// owed counts the replies to come, apart from that to a RESET.
	owed      int
	resetOwed bool
	// interrupted says that a RESET was sent to stop the attempt.
	interrupted bool

	rows    int64
	changed bool
	// records holds the rows when the reader keeps them.
	records [][]any
	failure *bolt.ServerError
	// ignored says that the server dropped a request because of the interruption.
	ignored bool
}

// start appends the first messages of an attempt.
func (s *session) start(out []byte, r request) ([]byte, error) {
	s.request, s.sent, s.rows, s.records = r, 0, 0, nil
	s.failure, s.interrupted, s.ignored, s.changed = nil, false, false, false
	if r.explicit() {
		out = bolt.AppendBegin(out, r.extras)
		s.owed++
	}
	return s.proceed(out)
}

// proceed appends the next statement, or the end of the transaction.
func (s *session) proceed(out []byte) (_ []byte, err error) {
	if s.sent == len(s.statements) {
		s.phase = ending
		s.owed++
		if s.rollback {
			return bolt.AppendSignal(out, bolt.Rollback), nil
		}
		return bolt.AppendSignal(out, bolt.Commit), nil
	}
	statement, extras := s.statements[s.sent], s.extras
	if s.explicit() {
		extras = nil
	}
	if s.legacyDateTimes {
		if statement.Params, err = bolt.LegacyDateTimes(statement.Params); err != nil {
			return out, err
		}
	}
	s.phase = running
	s.sent++
	s.owed += 2
	return bolt.AppendQuery(out, statement.Text, statement.Params, extras), nil
}

// interrupt appends what asks the server to stop. The attempt then ends without further statements.
func (s *session) interrupt(out []byte) []byte {
	s.interrupted = true
	return s.reset(out)
}

func (s *session) reset(out []byte) []byte {
	if s.resetOwed {
		return out
	}
	s.resetOwed = true
	return bolt.AppendSignal(out, bolt.Reset)
}

// mayHaveCommitted reports whether, for all that the server has said, the attempt changed the graph.
func (s *session) mayHaveCommitted() bool {
	asked := !s.explicit() || s.phase == ending
	return s.writes && !s.rollback && asked && s.failure == nil && !s.ignored
}

// receive takes bytes from the server and appends what must be sent in return.
// It reports whether the attempt is over. After an error the connection is of no use.
func (s *session) receive(out, data []byte) (_ []byte, over bool, err error) {
	for len(data) > 0 {
		var m bolt.Message
		if m, data, err = s.reader.Next(data); err == nil && m.Tag != 0 {
			err = s.accept(m)
		}
		if err != nil {
			return out, false, protocolError{err}
		}
	}
	switch {
	case s.phase == idle || s.owed > 0 || s.resetOwed:
		return out, false, nil
	case s.failure != nil && s.phase != failed && !s.interrupted:
		s.phase = failed
		return s.reset(out), false, nil
	case s.phase == running && s.explicit() && !s.interrupted:
		out, err = s.proceed(out)
		return out, false, err
	}
	return out, true, nil
}

// finish makes the session ready for another attempt.
func (s *session) finish() { s.phase = idle }

func (s *session) accept(m bolt.Message) error {
	pulling := s.phase == running && s.owed == 1
	switch {
	case (m.Records > 0 || m.Tag == bolt.Record) && !pulling:
		return errors.New("rows that were not asked for")
	case m.Tag == bolt.Record:
		return s.keep(m)
	case s.owed > 0:
		s.owed--
		s.rows += m.Records
		return s.acceptSummary(m, pulling)
	case !s.resetOwed:
		return errors.New("a reply that was not asked for")
	case m.Tag != bolt.Success:
		return errors.New("RESET was refused")
	}
	s.resetOwed = false
	return nil
}

func (s *session) acceptSummary(m bolt.Message, pulling bool) (err error) {
	switch m.Tag {
	case bolt.Success:
		var numbers bolt.NumberSink
		if pulling {
			numbers = s.numbers
		}
		hasMore, changed, err := m.Scan(numbers)
		s.changed = s.changed || changed
		if hasMore {
			return errors.New("only some of the rows were sent")
		}
		return err
	case bolt.Failure:
		if s.failure == nil {
			s.failure, err = m.Failure()
		}
		return err
	case bolt.Ignored:
		if s.ignored = true; s.failure == nil && !s.interrupted {
			return errors.New("a request was ignored for no reason")
		}
		return nil
	}
	return fmt.Errorf("a reply of the unknown type %#02x", byte(m.Tag))
}

func (s *session) keep(m bolt.Message) error {
	fields, err := m.Fields()
	if err != nil {
		return err
	}
	if len(fields) == 1 {
		if row, ok := fields[0].([]any); ok {
			s.rows, s.records = s.rows+1, append(s.records, row)
			return nil
		}
	}
	return errors.New("a row that is no list")
}
