package bolt

import (
	"encoding/binary"
	"math"

	"github.com/benchgraph/benchgraph/internal/protocols"
)

// A Tag says what a message is.
type Tag byte

// The requests.
const (
	Hello    Tag = 0x01
	Goodbye  Tag = 0x02
	Reset    Tag = 0x0F
	Run      Tag = 0x10
	Begin    Tag = 0x11
	Commit   Tag = 0x12
	Rollback Tag = 0x13
	Discard  Tag = 0x2F
	Pull     Tag = 0x3F
	Route    Tag = 0x66
	Logon    Tag = 0x6A
)

// The replies.
const (
	Success Tag = 0x70
	Record  Tag = 0x71
	Ignored Tag = 0x7E
	Failure Tag = 0x7F
)

const (
	maxChunk = math.MaxUint16
	// chunkHeader is the size of a chunk's length, and of the zero length that ends a message.
	chunkHeader = 2
	pullAll     = "\x00\x06\xB1\x3F\xA1\x81n\xFF\x00\x00"
)

// AppendMessage appends any message, framed. The functions for single messages are faster.
func AppendMessage(dst []byte, tag Tag, fields ...any) ([]byte, error) {
	message, err := AppendValue(nil, Structure{Tag: byte(tag), Fields: fields})
	if err != nil {
		return dst, err
	}
	f := newFrame(dst)
	add(&f, message)
	return f.end(), nil
}

// AppendSignal appends a message without fields, such as Commit or Reset.
func AppendSignal(dst []byte, tag Tag) []byte {
	return append(dst, 0, 2, tinyStruct, byte(tag), 0, 0)
}

// appendBegin appends BEGIN with an encoded map of extras.
func appendBegin(dst, extras []byte) []byte {
	f := newFrame(dst)
	f.bytes = AppendStructHeader(f.bytes, byte(Begin), 1)
	f.addMap(extras)
	return f.end()
}

// appendQuery appends RUN and a PULL of all its rows. Params and extras are encoded maps, or empty.
func appendQuery(dst []byte, text string, params, extras []byte) []byte {
	f := newFrame(dst)
	f.bytes = AppendStringHeader(AppendStructHeader(f.bytes, byte(Run), 3), len(text))
	add(&f, text)
	f.addMap(params)
	f.addMap(extras)
	return append(f.end(), pullAll...)
}

// A frame cuts a message into chunks as it is appended, so a large one is copied only once.
type frame struct {
	bytes []byte
	// chunk is where the content of the open chunk starts.
	chunk int
}

func newFrame(dst []byte) frame {
	return frame{bytes: append(dst, 0, 0), chunk: len(dst) + chunkHeader}
}

func add[Piece string | []byte](f *frame, piece Piece) {
	for {
		n := min(len(piece), f.chunk+maxChunk-len(f.bytes))
		if f.bytes, piece = append(f.bytes, piece[:n]...), piece[n:]; len(piece) == 0 {
			return
		}
		// The zero that would end the message becomes the next chunk's header.
		f.bytes = f.end()
		f.chunk = len(f.bytes)
	}
}

func (f *frame) addMap(encoded []byte) {
	if len(encoded) == 0 {
		add(f, "\xA0")
	} else {
		add(f, encoded)
	}
}

func (f *frame) end() []byte {
	binary.BigEndian.PutUint16(f.bytes[f.chunk-chunkHeader:], uint16(len(f.bytes)-f.chunk))
	return append(f.bytes, 0, 0)
}

// encodeExtras returns the settings of a transaction, which go with BEGIN or an auto-commit RUN.
// It leaves out what is the server's default.
func encodeExtras(s protocols.Settings, readOnly bool) []byte {
	extras := map[string]any{}
	if s.Database != "" {
		extras["db"] = s.Database
	}
	if readOnly {
		extras["mode"] = "r"
	}
	if s.Timeout > 0 {
		extras["tx_timeout"] = s.TimeoutMilliseconds()
	}
	encoded, _ := AppendValue(nil, extras) // strings and integers always encode
	return encoded
}
