package bolt

import (
	"errors"
	"fmt"
	"io"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// A session is the codec of one connection. It knows neither sockets nor time.
//
// An auto-commit statement is one write of RUN and PULL. A transaction takes a round trip
// for each statement and one for COMMIT, so no two queries are ever in flight.
type session struct {
	reader  Reader
	version Version
	routed  bool
	// legacyDateTimes is set on a Bolt 4 server without the utc patch.
	legacyDateTimes bool
	prepared        bool
	numbers         protocols.NumberSink
	// The extras are the encoded settings of BEGIN or an auto-commit RUN.
	readExtras, writeExtras []byte
	keepRows                bool
	keeper                  keeper

	attempt
}

// An attempt is the state of the request in flight. It is zero between requests.
type attempt struct {
	protocols.Request
	outcome protocols.Outcome
	// sent counts the statements that have been sent, and ending says that COMMIT or ROLLBACK has followed them.
	sent   int
	ending bool
	// owed counts the replies to come, apart from that to a RESET.
	owed int
	// reset says that a RESET was sent, after a failure or to stop the attempt.
	reset, resetOwed bool
}

func (s *session) Prepare(conn io.ReadWriter, settings protocols.Settings) (err error) {
	if s.prepared {
		_, err = s.ask(conn, Reset)
	}
	s.prepared = true
	s.numbers = settings.Numbers
	s.keepRows = settings.KeepRows
	// Only a cluster needs the mode, and Memgraph sets a session up again whenever its extras change.
	s.readExtras = encodeExtras(settings, s.routed)
	s.writeExtras = encodeExtras(settings, false)
	return err
}

func (s *session) extras() []byte {
	if s.Writes {
		return s.writeExtras
	}
	return s.readExtras
}

func (s *session) Start(out []byte, r protocols.Request) ([]byte, error) {
	s.Request = r
	s.keeper.Reset()
	if r.NeedsTransaction() {
		out = appendBegin(out, s.extras())
		s.owed++
	}
	return s.proceed(out)
}

// proceed appends the next statement, or the end of the transaction.
func (s *session) proceed(out []byte) (_ []byte, err error) {
	if s.sent == len(s.Statements) {
		s.ending = true
		s.owed++
		if s.Rollback {
			return AppendSignal(out, Rollback), nil
		}
		s.outcome.MayHaveCommitted = s.Writes
		return AppendSignal(out, Commit), nil
	}
	statement := s.Statements[s.sent]
	var extras []byte
	if !s.NeedsTransaction() {
		extras = s.extras()
		s.outcome.MayHaveCommitted = s.Writes
	}
	if s.legacyDateTimes {
		if statement.Params, err = legacyDateTimes(statement.Params); err != nil {
			return out, err
		}
	}
	s.sent++
	s.owed += 2
	s.keeper.expect(statement.Keeps)
	s.reader.KeepRecords = s.keepRows || s.keeping()
	return appendQuery(out, statement.Text, s.keeper.AddTo(statement.Params), extras), nil
}

// keeping says that the statement in flight keeps columns for later ones.
func (s *session) keeping() bool {
	return len(s.keeper.names) > 0 && !s.ending && s.outcome.Failure == nil
}

// Interrupt sends RESET, once. The attempt then ends without further statements.
func (s *session) Interrupt(out []byte) []byte {
	if s.reset {
		return out
	}
	s.reset, s.resetOwed = true, true
	return AppendSignal(out, Reset)
}

func (s *session) Receive(out, data []byte) (_ []byte, _ protocols.Progress, err error) {
	for len(data) > 0 {
		var m Message
		if m, data, err = s.reader.Next(data); err == nil && m.Tag != 0 {
			err = s.accept(m)
		}
		if err != nil {
			return out, protocols.Waiting, err
		}
	}
	awaited := s.owed > 0 || s.resetOwed
	switch {
	case s.outcome.Failure != nil && (awaited || !s.reset):
		// RESET does not wait for the IGNORED that is owed, which some servers never send.
		return s.Interrupt(out), protocols.Recovering, nil
	case awaited || s.Statements == nil:
		return out, protocols.Waiting, nil
	case s.NeedsTransaction() && !s.ending && !s.reset:
		out, err = s.proceed(out)
		return out, protocols.Waiting, err
	}
	return out, protocols.Over, nil
}

func (s *session) Finish() protocols.Outcome {
	outcome := s.outcome
	s.attempt = attempt{}
	return outcome
}

func (s *session) Goodbye(out []byte) []byte { return AppendSignal(out, Goodbye) }

func (s *session) accept(m Message) error {
	pulling := !s.ending && s.owed == 1
	switch {
	case (m.Records > 0 || m.Tag == Record) && !pulling:
		return errors.New("rows that were not asked for")
	case m.Tag == Record:
		return s.acceptRow(m)
	case s.owed > 0:
		s.owed--
		s.outcome.Rows += m.Records
		return s.acceptSummary(m, pulling)
	case !s.resetOwed:
		return errors.New("a reply that was not asked for")
	case m.Tag != Success:
		return errors.New("RESET was refused")
	}
	s.resetOwed = false
	return nil
}

func (s *session) acceptSummary(m Message, pulling bool) (err error) {
	failed := s.outcome.Failure != nil
	switch {
	case m.Tag == Success && failed:
		// It could answer either the request or RESET, so later replies could not be matched to theirs.
		return errors.New("a request was not ignored after a failure")
	case m.Tag == Success:
		return s.acceptSuccess(m, pulling)
	case m.Tag == Ignored && !failed && !s.reset:
		return errors.New("a request was ignored for no reason")
	case m.Tag != Ignored && m.Tag != Failure:
		return fmt.Errorf("a reply of the unknown type %#02x", byte(m.Tag))
	case m.Tag == Failure && !failed:
		s.outcome.Failure, err = m.failure(s.routed)
	}
	if err == nil {
		s.outcome.MayHaveCommitted = false
	}
	return err
}

func (s *session) acceptSuccess(m Message, pulling bool) error {
	var numbers protocols.NumberSink
	if pulling {
		numbers = s.numbers
	}
	hasMore, err := m.scan(numbers, &s.outcome)
	switch {
	case hasMore:
		return errors.New("only some of the rows were sent")
	case err != nil || !s.keeping():
	case pulling:
		s.outcome.Failure = s.keeper.verdict(m.Records)
	case s.owed == 1:
		s.keeper.readColumns(m)
	}
	return err
}

func (s *session) acceptRow(m Message) error {
	s.outcome.Rows++
	// Of a statement that keeps columns, only the first row is of use.
	s.reader.KeepRecords = s.keepRows
	if s.keeping() {
		if err := s.keeper.readRow(m); err != nil {
			return err
		}
	}
	if !s.keepRows {
		return nil
	}
	fields, err := m.Fields()
	if err != nil {
		return err
	}
	if len(fields) == 1 {
		if row, ok := fields[0].([]any); ok {
			s.outcome.Records = append(s.outcome.Records, row)
			return nil
		}
	}
	return errors.New("a row that is no list")
}
