package textfile

import (
	"bytes"
	"fmt"
	"io"
)

// MaxInflated returns how long a compressed file or an archive of this size may become.
func MaxInflated(size int64) int64 { return size*200 + 64<<20 }

// ErrInflated says that something is longer than MaxInflated.
const ErrInflated = LimitError("it grows to more than 200 times its size")

// Limits bound a text that its reader keeps in memory.
type Limits struct {
	Bytes int64
	// Values, unless zero, bounds the commas of JSON, whose values take far more memory than their text.
	Values int64
}

// A LimitError says which limit a text has passed.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// A Meter holds the text that is written to it against its limits, which may change meanwhile.
type Meter struct {
	Limits
	bytes, commas int64
}

func (m *Meter) Write(p []byte) (int, error) {
	m.bytes += int64(len(p))
	m.commas += int64(bytes.Count(p, []byte{','}))
	switch {
	case m.bytes > m.Bytes:
		return 0, LimitError(fmt.Sprintf("longer than the limit of %d bytes", m.Bytes))
	case m.Values != 0 && m.commas > m.Values:
		return 0, LimitError(fmt.Sprintf("more than the limit of %d values", m.Values))
	}
	return len(p), nil
}

// Open is the package's Open, but a read past a limit fails with a LimitError. So does one past
// MaxInflated of the stored bytes so far, which stops a bomb early however large its file is.
func (m *Meter) Open(path string) (io.ReadCloser, error) {
	f, err := inflate(path)
	if err != nil {
		return nil, err
	}
	return &meteredText{f.decoded(), m}, nil
}

type meteredText struct {
	*file
	meter *Meter
}

// Read fills p, because a JSON decoder moves all of an unfinished value after each read.
func (t *meteredText) Read(p []byte) (n int, err error) {
	for more := 0; n < len(p) && err == nil; n += more {
		more, err = t.file.Read(p[n:])
	}
	if _, err := t.meter.Write(p[:n]); err != nil {
		return 0, err
	}
	if t.meter.bytes > MaxInflated(t.stored.read) {
		return 0, ErrInflated
	}
	return n, err
}
