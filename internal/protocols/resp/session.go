package resp

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols"
)

// DefaultGraph is the graph of an endpoint that names none.
const DefaultGraph = "benchgraph"

// A session is the codec of one connection. A query is one GRAPH.QUERY and its reply.
type session struct {
	reader reader
	// head and tail are what comes before and after the query in a command.
	head, tail []byte
	// rowLimit is the server's RESULTSET_SIZE, which is negative for no limit.
	rowLimit int64
	writes   bool
}

func (s *session) Prepare(conn io.ReadWriter, settings protocols.Settings) (err error) {
	if settings.KeepRows {
		return fault.Input("FalkorDB's rows are only counted, so they cannot be printed")
	}
	if s.rowLimit, err = setting(conn, "RESULTSET_SIZE"); err != nil {
		return err
	}
	options := []string{"--compact"}
	if settings.Timeout > 0 {
		timeout := settings.TimeoutMilliseconds()
		longest, err := setting(conn, "TIMEOUT_MAX")
		if err != nil {
			return err
		}
		// The server refuses every query that asks for more.
		if longest > 0 {
			timeout = min(timeout, longest)
		}
		options = append(options, "TIMEOUT", strconv.FormatInt(timeout, 10))
	}
	s.head = appendStrings(appendHeader(nil, '*', 3+len(options)), "GRAPH.QUERY", cmp.Or(settings.Database, DefaultGraph))
	s.tail = appendStrings([]byte("\r\n"), options...)
	s.reader.numbers = settings.Numbers
	return nil
}

func (s *session) Start(out []byte, r protocols.Request) ([]byte, error) {
	switch {
	case len(r.Statements) != 1:
		return out, fault.Input("FalkorDB has no transactions of several statements")
	case r.Rollback:
		return out, fault.Input("FalkorDB cannot roll a write back, so it cannot be rehearsed")
	}
	out = append(out, s.head...)
	query := len(out)
	out, err := AppendParameters(out, r.Statements[0].Params)
	if err != nil {
		return out, err
	}
	// The query's length comes first, but is known only now.
	text := r.Statements[0].Text
	var header [24]byte
	out = slices.Insert(out, query, appendHeader(header[:0], '$', len(out)-query+len(text))...)
	s.writes = r.Writes
	s.reader.next = wholeReply
	return append(append(out, text...), s.tail...), nil
}

func (s *session) Receive(out, data []byte) ([]byte, protocols.Progress, error) {
	if err := s.reader.read(data); err != nil || !s.reader.done() {
		return out, protocols.Waiting, err
	}
	return out, protocols.Over, nil
}

// Interrupt sends nothing: only the server's own time-out stops a query.
func (s *session) Interrupt(out []byte) []byte { return out }

func (s *session) Finish() protocols.Outcome {
	o := s.reader.outcome
	o.MayHaveCommitted = s.writes && o.Failure == nil
	if o.Failure == nil && s.reader.done() && s.rowLimit >= 0 && o.Rows >= s.rowLimit {
		o.Failure = &protocols.Failure{Code: codeRowLimit, Message: RowLimitMessage(s.rowLimit)}
	}
	s.reader = reader{partial: s.reader.partial[:0], numbers: s.reader.numbers}
	return o
}

func (s *session) Goodbye(out []byte) []byte { return out }

// RowLimitMessage words the failure of an answer that reached RESULTSET_SIZE, at which the server cuts it without saying so.
func RowLimitMessage(limit int64) string {
	return fmt.Sprintf("the result has the %d rows at which the server cuts it; lift that with GRAPH.CONFIG SET RESULTSET_SIZE -1", limit)
}
