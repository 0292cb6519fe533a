package bolt

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// MaxMessage bounds the size of a message that a Reader keeps, which is any but a skipped RECORD.
const MaxMessage = 16 << 20

// maxRecord bounds a skipped RECORD, so that one without an end is noticed.
const maxRecord = 4 << 30

// ErrTooLarge says that a message passed its limit.
var ErrTooLarge = errors.New("a message is too large")

// A Message is a whole message. The zero Message is none.
type Message struct {
	Tag Tag
	// Records counts the RECORDs that were skipped since the message before.
	Records int64
	// encoded is the whole structure. It is valid until the Reader's next call.
	encoded []byte
}

// A Reader finds the messages in a stream that arrives in pieces of any size. It frames and
// counts RECORDs without copying or decoding them. The zero Reader is ready for use.
type Reader struct {
	// KeepRecords returns RECORDs like any other message.
	KeepRecords bool

	records int64
	// chunkLeft is how much of the current chunk is still to come.
	chunkLeft int
	// halfHeader says that highByte is the first half of a chunk's header.
	halfHeader bool
	highByte   byte
	// size counts the current message's bytes so far. Unless it is skipped, they are in partial.
	size     int64
	skipping bool
	partial  []byte
}

// Next reads from data up to the end of the next message, and returns the rest.
// Without a whole message it takes all of data and returns the zero Message.
func (r *Reader) Next(data []byte) (m Message, rest []byte, err error) {
	for len(data) > 0 {
		if r.size == 0 && r.chunkLeft == 0 && !r.halfHeader {
			if !r.KeepRecords {
				size, records := skipRecords(data)
				data, r.records = data[size:], r.records+records
			}
			if n := wholeChunk(data); n > 0 {
				return r.message(data[chunkHeader:chunkHeader+n], data[n+2*chunkHeader:])
			}
		}
		var ended bool
		if data, ended, err = r.step(data); err != nil {
			return Message{}, nil, err
		}
		if ended {
			return r.message(r.partial, data)
		}
	}
	return Message{}, nil, nil
}

// skipRecords measures the run of RECORDs that starts data. It takes those
// that lie whole in data and have one chunk, as nearly all do.
func skipRecords(data []byte) (size int, records int64) {
	const recordStart, shortest = (tinyStruct|1)<<8 | uint32(Record), 3 << 16
	for size+4 <= len(data) {
		head := binary.BigEndian.Uint32(data[size : size+4])
		end := size + int(head>>16) + 2*chunkHeader
		if head&0xFFFF != recordStart || head < shortest || end > len(data) || data[end-2]|data[end-1] != 0 {
			break
		}
		size, records = end, records+1
	}
	return size, records
}

// wholeChunk returns the size of a message of one chunk that lies whole at the start of data, or 0.
func wholeChunk(data []byte) int {
	if len(data) < chunkHeader {
		return 0
	}
	n := int(binary.BigEndian.Uint16(data))
	if end := n + chunkHeader; len(data) < end+chunkHeader || binary.BigEndian.Uint16(data[end:]) != 0 {
		return 0
	}
	return n
}

// step takes a piece of a chunk or a byte of a header. It reports the end of a message that was kept.
func (r *Reader) step(data []byte) (rest []byte, ended bool, err error) {
	switch {
	case len(data) == 0:
		return nil, false, nil
	case r.chunkLeft > 0:
		n := min(r.chunkLeft, len(data))
		r.chunkLeft -= n
		return data[n:], false, r.absorb(data[:n])
	case !r.halfHeader:
		r.highByte, r.halfHeader = data[0], true
		return data[1:], false, nil
	}
	r.chunkLeft, r.halfHeader = int(r.highByte)<<8|int(data[0]), false
	// A zero length with no message before it is a keep-alive.
	if r.chunkLeft == 0 && r.size > 0 {
		if ended = !r.skipping; r.skipping {
			r.records++
		}
		r.size, r.skipping = 0, false
	}
	return data[1:], ended, nil
}

func (r *Reader) absorb(piece []byte) error {
	const headSize = 3 // the marker, the tag and the start of the first field
	if r.size == 0 {
		r.partial = r.partial[:0]
	}
	r.size += int64(len(piece))
	if missing := headSize - len(r.partial); missing > 0 {
		n := min(missing, len(piece))
		r.partial, piece = append(r.partial, piece[:n]...), piece[n:]
		if r.partial[0]&0xF0 != tinyStruct {
			return notAMessage(r.partial)
		}
		r.skipping = n == missing && !r.KeepRecords && r.partial[0] == tinyStruct|1 && Tag(r.partial[1]) == Record
	}
	switch {
	case r.size > maxRecord:
		return fmt.Errorf("%w: a row of over %d GiB", ErrTooLarge, maxRecord>>30)
	case r.skipping:
	case r.size > MaxMessage:
		return fmt.Errorf("%w: over %d MiB", ErrTooLarge, MaxMessage>>20)
	default:
		r.partial = append(r.partial, piece...)
	}
	return nil
}

func (r *Reader) message(encoded, rest []byte) (Message, []byte, error) {
	if len(encoded) < 2 || encoded[0]&0xF0 != tinyStruct || encoded[1] == 0 {
		return Message{}, nil, notAMessage(encoded)
	}
	m := Message{Tag: Tag(encoded[1]), Records: r.records, encoded: encoded}
	r.records = 0
	return m, rest, nil
}

func notAMessage(b []byte) error {
	return fmt.Errorf("bytes that are no Bolt message: % X", b[:min(len(b), 8)])
}
