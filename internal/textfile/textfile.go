// Package textfile reads text as people save it: compressed, with a byte order mark
// or in UTF-16, and with any line ending.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// MaxLine is the length of the longest line, row or statement, in bytes.
const MaxLine = 16 << 20

// maxWindow is the history that `zstd --long` needs, and bounds the decoder's memory.
const maxWindow = 128 << 20

// A file is the content of a stored file.
type file struct {
	io.Reader
	stored *storedFile
	// packing is what undoes the compression.
	packing io.Closer
}

func (f *file) Close() error { return errors.Join(f.packing.Close(), f.stored.file.Close()) }

// A storedFile counts the bytes that are taken from the disk.
type storedFile struct {
	file *os.File
	read int64
}

func (s *storedFile) Read(p []byte) (int, error) {
	n, err := s.file.Read(p)
	s.read += int64(n)
	return n, err
}

// Open returns the text of a file in UTF-8, without compression or byte order mark.
func Open(path string) (io.ReadCloser, error) {
	f, err := inflate(path)
	if err != nil {
		return nil, err
	}
	return f.decoded(), nil
}

func (f *file) decoded() *file {
	return &file{transform.NewReader(f.Reader, unicode.BOMOverride(transform.Nop)), f.stored, f.packing}
}

// ReadAll returns the text of a file that may be at most limit bytes long.
func ReadAll(path string, limit int64) ([]byte, error) { return Limits{Bytes: limit}.ReadAll(path) }

// ReadAll returns the text of a file that is within the limits.
func (l Limits) ReadAll(path string) ([]byte, error) {
	f, err := (&Meter{Limits: l}).Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(f)
	if err != nil {
		return nil, fault.Input("%s: %w", path, err)
	}
	return text, nil
}

// Inflate returns the bytes of a file, undoing gzip or zstd.
func Inflate(path string) (io.ReadCloser, error) {
	f, err := inflate(path)
	if err != nil {
		return nil, err
	}
	return f, nil
}

func inflate(path string) (*file, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	stored := &storedFile{file: f}
	buffered := bufio.NewReaderSize(stored, 64<<10)
	magic, _ := buffered.Peek(4)
	var content io.ReadCloser
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		content, err = gzip.NewReader(buffered)
	case string(magic) == "\x28\xb5\x2f\xfd", string(magic) == "\x50\x2a\x4d\x18":
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow)); err == nil {
			content = decoder.IOReadCloser()
		}
	default:
		content = io.NopCloser(buffered)
	}
	if err != nil {
		f.Close()
		return nil, fault.Input("%s: %w", path, err)
	}
	return &file{content, stored, content}, nil
}

// Lines reads a text line by line. Lines end in LF, CRLF or CR.
type Lines struct {
	// Name is the file's name in errors, and Number is that of the last line read.
	Name   string
	Number int
	// KeepNUL lets lines with a NUL byte through, for a reader that knows where one may stand.
	KeepNUL bool

	scanner *bufio.Scanner
	// searched is how much of an unfinished line is known to hold no ending.
	searched int
}

// ErrNUL says that a file is no text.
var ErrNUL = errors.New("a NUL byte: the file is binary, or UTF-16 without a byte order mark; save it as UTF-8 text")

// NewLines returns the lines of r.
func NewLines(r io.Reader, name string) *Lines {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(nil, MaxLine)
	l := &Lines{Name: name, scanner: scanner}
	scanner.Split(l.split)
	return l
}

// Next returns the next line with its ending, or io.EOF.
func (l *Lines) Next() (string, error) {
	found := l.scanner.Scan()
	// After a failed read the scanner still hands out the cut-off line.
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", Errorf(l.Name, l.Number+1, "the line is longer than the limit of %d MiB", MaxLine>>20)
	case err != nil:
		return "", Errorf(l.Name, l.Number+1, "the file is damaged or unreadable: %w", err)
	case !found:
		return "", io.EOF
	}
	l.Number++
	line := l.scanner.Bytes()
	if !l.KeepNUL && bytes.IndexByte(line, 0) >= 0 {
		return "", Errorf(l.Name, l.Number, "%w", ErrNUL)
	}
	if !utf8.Valid(line) {
		return "", Errorf(l.Name, l.Number, "this is not UTF-8 text; save the file with the encoding UTF-8")
	}
	return string(line), nil
}

// split is called after every read, so starting over would take time quadratic in the line's length.
func (l *Lines) split(data []byte, atEOF bool) (int, []byte, error) {
	found := bytes.IndexAny(data[l.searched:], "\r\n")
	end := l.searched + found + 1
	l.searched = 0
	switch {
	case found < 0 || end == len(data) && data[end-1] == '\r':
		if !atEOF || len(data) == 0 {
			l.searched = max(0, len(data)-1)
			return 0, nil, nil
		}
		end = len(data)
	case data[end-1] == '\r' && data[end] == '\n':
		end++
	}
	return end, data[:end], nil
}

// Errorf returns an input error at a line of a file.
func Errorf(name string, line int, format string, args ...any) error {
	return fault.Input("%s:%d: %w", name, line, fmt.Errorf(format, args...))
}

// Sample reads lines until it has that many lines or bytes, for a look at the file's layout.
func (l *Lines) Sample(lines, size int) ([]string, error) {
	var sample []string
	for len(sample) < lines && size > 0 {
		line, err := l.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		sample = append(sample, line)
		size -= len(line)
	}
	return sample, nil
}

// Replay returns a function that gives the sampled lines and then those of rest, which may be nil.
func Replay(sample []string, rest func() (string, error)) func() (string, error) {
	return func() (line string, err error) {
		switch {
		case len(sample) > 0:
			line, sample = sample[0], sample[1:]
			return line, nil
		case rest != nil:
			return rest()
		}
		return "", io.EOF
	}
}
