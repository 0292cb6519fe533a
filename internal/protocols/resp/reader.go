package resp

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

const (
	// maxLine bounds a line that arrives in pieces. Only an error's text can be long.
	maxLine = 1 << 20
	// maxCount bounds the size of an array or a string, and the values that are owed.
	maxCount = 1 << 40
)

// A part is what a reader expects next. A reply is [header, rows, statistics], [statistics] or an error.
type part uint8

const (
	nothing part = iota
	wholeReply
	rowCount
	statisticCount
	statistics
)

// A reader follows one reply to GRAPH.QUERY, which arrives in pieces of any size. RESP gives
// no length for an array's bytes, so the header and the rows are skipped value by value.
type reader struct {
	next part
	// Before the next part come bytesOwed of a string and then valuesOwed values.
	bytesOwed, valuesOwed int64
	// linesOwed counts the lines of the statistics to come. Each has one for its length and one for its text.
	linesOwed int64
	// partial is the start of a line.
	partial []byte

	numbers protocols.NumberSink
	outcome protocols.Outcome
}

func (r *reader) done() bool { return r.next == nothing }

func (r *reader) read(data []byte) error {
	for len(data) > 0 {
		switch {
		case r.done():
			return errors.New("a reply that was not asked for")
		case r.bytesOwed > 0:
			n := min(r.bytesOwed, int64(len(data)))
			r.bytesOwed -= n
			data = data[n:]
			continue
		case r.valuesOwed > 0 && len(r.partial) == 0:
			data, r.valuesOwed = skipShortValues(data, r.valuesOwed)
		}
		end := bytes.IndexByte(data, '\n')
		if end < 0 {
			r.partial = append(r.partial, data...)
			if len(r.partial) > maxLine {
				return fmt.Errorf("a line of over %d MiB", maxLine>>20)
			}
			return nil
		}
		line := data[:end]
		data = data[end+1:]
		if len(r.partial) > 0 {
			line = append(r.partial, line...)
			r.partial = line[:0]
		}
		if err := r.accept(line); err != nil {
			return err
		}
	}
	return nil
}

// skipShortValues passes over the values that rows mostly consist of: small arrays, short strings and
// integers that lie whole in data. It stops at anything else, and returns the rest and what is still owed.
// A row of one node has some 25 values, most of four bytes, so it tries two of those at a time.
func skipShortValues(data []byte, owed int64) ([]byte, int64) {
	// window holds any short value.
	const window = 16
	at := 0
	for owed > 0 && at <= len(data)-window {
		next := (*[window]byte)(data[at:])
		first, second := binary.LittleEndian.Uint32(next[:]), binary.LittleEndian.Uint32(next[4:])
		switch {
		case isTiny(first):
			at += 4
			owed += itemsOfTiny(first) - 1
			if owed > 0 && isTiny(second) {
				at += 4
				owed += itemsOfTiny(second) - 1
			}
		case next[0] == ':':
			end := 1
			for end < window-1 && next[end] != '\n' {
				end++
			}
			if next[end] != '\n' || next[end-1] != '\r' {
				return data[at:], owed
			}
			at += end + 1
			owed--
		case next[0] == '$' && next[1]-'0' <= 9 && first>>16 == '\r'|'\n'<<8:
			at += 4 + int(next[1]-'0') + 2
			owed--
		default:
			return data[at:], owed
		}
	}
	return data[at:], owed
}

// integerBit is all that tells ':' from '*'.
const integerBit = ':' ^ '*'

// isTiny reports whether four bytes are an integer or the head of an array, with one digit.
func isTiny(line uint32) bool {
	const zero = ':' | '0'<<8 | '\r'<<16 | '\n'<<24
	// Only a difference in the digit's byte rotates to a small number.
	return bits.RotateLeft32((line|integerBit)-zero, -8) <= 9
}

// itemsOfTiny is the digit of an array, and zero for an integer.
func itemsOfTiny(line uint32) int64 {
	if line&integerBit != 0 {
		return 0
	}
	return int64(line >> 8 & 0x0F)
}

// accept takes a line without its line feed.
func (r *reader) accept(line []byte) error {
	if len(line) < 2 || line[len(line)-1] != '\r' {
		return unexpected(line)
	}
	line = line[:len(line)-1]
	switch {
	case r.valuesOwed > 0:
		return r.skip(line)
	case r.next == statistics:
		return r.acceptStatistic(line)
	case line[0] == '-' && r.next != rowCount:
		r.fail(line)
		r.next = nothing
		return nil
	}
	n, ok := count(line)
	switch {
	case !ok || line[0] != '*':
		return unexpected(line)
	case r.next == wholeReply && n == 3:
		r.valuesOwed, r.next = 1, rowCount
	case r.next == wholeReply && n == 1:
		r.next = statisticCount
	case r.next == rowCount:
		r.outcome.Rows = n
		r.valuesOwed, r.next = n, statisticCount
	case r.next == statisticCount && n > 0:
		r.linesOwed, r.next = 2*n, statistics
	default:
		return unexpected(line)
	}
	return nil
}

// skip takes the first line of a value of the header or the rows.
func (r *reader) skip(line []byte) error {
	r.valuesOwed--
	n, sized := count(line)
	switch kind := line[0]; {
	case kind == '*' && sized && r.valuesOwed < maxCount:
		r.valuesOwed += n
	case kind == '$' && sized:
		r.bytesOwed = n + int64(len("\r\n"))
	case kind == '-':
		r.fail(line)
	case kind != ':' && kind != '+' && string(line) != "$-1" && string(line) != "*-1":
		return unexpected(line)
	}
	return nil
}

// acceptStatistic takes the length of a statistic, or its text, such as "Nodes created: 2".
func (r *reader) acceptStatistic(line []byte) error {
	r.linesOwed--
	if r.linesOwed%2 == 1 {
		if line[0] != '$' {
			return unexpected(line)
		}
		return nil
	}
	if r.linesOwed == 0 {
		r.next = nothing
	}
	name, value, _ := bytes.Cut(line, []byte(": "))
	switch string(name[bytes.LastIndexByte(name, ' ')+1:]) {
	case "created", "deleted", "added", "removed", "set":
		r.outcome.Changed = r.outcome.Changed || string(value) != "0"
		count, _ := strconv.ParseInt(string(value), 10, 64)
		if bytes.HasSuffix(name, []byte("deleted")) {
			count = -count
		}
		if bytes.HasPrefix(name, []byte("Nodes ")) {
			r.outcome.Growth.Nodes += count
		} else if bytes.HasPrefix(name, []byte("Relationships ")) {
			r.outcome.Growth.Edges += count
		}
	case "time":
		milliseconds, err := strconv.ParseFloat(string(bytes.TrimSuffix(value, []byte(" milliseconds"))), 64)
		if err == nil && r.outcome.Failure == nil {
			r.numbers.Number(executionTimeKey, milliseconds/1000)
		}
	}
	return nil
}

// ExecutionTime is the key of the seconds that the server took to parse, plan and run a query.
const ExecutionTime = "internal_execution_time"

var executionTimeKey = []byte(ExecutionTime)

func (r *reader) fail(line []byte) {
	if r.outcome.Failure == nil {
		r.outcome.Failure = classify(string(line[1:]))
	}
}

// count reads the size that follows a line's first byte.
func count(line []byte) (n int64, ok bool) {
	for _, b := range line[1:] {
		n = 10*n + int64(b-'0')
		if b-'0' > 9 || n > maxCount {
			return 0, false
		}
	}
	return n, len(line) > 1
}

func unexpected(line []byte) error {
	return fmt.Errorf("%q is no part of a reply of FalkorDB", string(line[:min(len(line), 40)]))
}
