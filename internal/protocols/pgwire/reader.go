package pgwire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

const (
	// headerSize is a message's type and its length, which counts itself.
	headerSize = 5
	// maxKept is how much is read of a message that is not a row.
	maxKept = 64 << 10
)

// A reader takes the answer to one attempt, in pieces of any size. It counts rows by their headers.
type reader struct {
	keepRows bool
	// owed counts the ReadyForQuery messages that are still to come, and parsed the ParseComplete ones that came.
	owed, parsed int
	outcome      protocols.Outcome

	// header has the first filled bytes of the current message, and remaining is what is to come of its body.
	header            [headerSize]byte
	filled, remaining int
	body              []byte

	// columns is the RowDescription of a statement that keeps some, and rowsBefore counts the rows of earlier ones.
	columns, firstRow []byte
	rowsBefore        int64
}

// wantsRow says that the next row is read, and not only counted.
func (r *reader) wantsRow() bool {
	return r.keepRows || len(r.columns) > 0 && r.outcome.Rows == r.rowsBefore
}

func (r *reader) read(data []byte) error {
	for len(data) > 0 {
		if r.owed == 0 {
			return errors.New("it sent more than was asked for")
		}
		if r.filled == 0 && !r.wantsRow() {
			data = r.skipRows(data)
		}
		if r.filled < headerSize {
			n := copy(r.header[r.filled:], data)
			data = data[n:]
			if r.filled += n; r.filled < headerSize {
				return nil
			}
			if r.remaining = int(int32(binary.BigEndian.Uint32(r.header[1:]))) - 4; r.remaining < 0 {
				return fmt.Errorf("a message of type %q has no length", r.header[0])
			}
		}
		n := min(r.remaining, len(data))
		if r.header[0] != 'D' {
			r.body = append(r.body, data[:min(n, maxKept-len(r.body))]...)
		} else if r.wantsRow() {
			r.body = append(r.body, data[:n]...)
		}
		data = data[n:]
		if r.remaining -= n; r.remaining > 0 {
			return nil
		}
		if err := r.take(r.header[0], r.body); err != nil {
			return err
		}
		r.filled = 0
		r.body = r.body[:0]
	}
	return nil
}

// skipRows counts the whole rows with which data begins, and returns the rest.
func (r *reader) skipRows(data []byte) []byte {
	for len(data) >= headerSize && data[0] == 'D' {
		size := 1 + uint64(binary.BigEndian.Uint32(data[1:]))
		if size < headerSize || size > uint64(len(data)) {
			break
		}
		r.outcome.Rows++
		data = data[size:]
	}
	return data
}

func (r *reader) take(kind byte, body []byte) error {
	switch kind {
	case 'D':
		if r.wantsRow() {
			r.firstRow = append(r.firstRow[:0], body...)
		}
		r.outcome.Rows++
		if r.keepRows {
			r.outcome.Records = append(r.outcome.Records, textsOf(body))
		}
	case 'T':
		r.columns = append(r.columns[:0], body...)
		r.rowsBefore = r.outcome.Rows
	case 'C':
		r.outcome.Changed = r.outcome.Changed || changedRows(body)
	case '1':
		r.parsed++
	case 'Z':
		r.owed--
	case 'E':
		if r.outcome.Failure == nil {
			r.outcome.Failure = classify(errorField(body, 'C'), errorField(body, 'M'))
		}
	case 'G', 'H', 'W':
		return errors.New("it began a COPY, which cannot be measured")
	case '2', 'I', 'n', 'N', 'S', 'A':
		// These say that a statement is bound, is empty or has no columns, or are notices.
	default:
		return fmt.Errorf("no message has the type %q", kind)
	}
	return nil
}

// changedRows reads a tag such as "INSERT 0 5" or "UPDATE 0".
func changedRows(tag []byte) bool {
	switch verb, _, _ := bytes.Cut(tag, []byte(" ")); string(verb) {
	case "INSERT", "UPDATE", "DELETE", "MERGE":
		return !bytes.HasSuffix(tag, []byte(" 0\x00"))
	}
	return false
}

func errorField(body []byte, name byte) string {
	for field := range bytes.SplitSeq(body, []byte{0}) {
		if len(field) > 0 && field[0] == name {
			return string(field[1:])
		}
	}
	return ""
}

// IsConflict reports whether an SQLSTATE is a clash with another transaction.
func IsConflict(state string) bool { return state == "40001" || state == "40P01" || state == "55P03" }

func classify(state, message string) *protocols.Failure {
	failure := &protocols.Failure{Code: "PostgreSQL." + state, Message: message}
	switch {
	case IsConflict(state):
		failure.Remedy = protocols.TryAgain
	case strings.HasPrefix(state, "57P"):
		// The server has ended the connection.
		failure.Remedy = protocols.Reconnect
	}
	return failure
}
