package cypher

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/benchgraph/benchgraph/internal/textfile"
)

// A lineReader reads lines that end in LF, CRLF or CR. Unlike textfile.Lines it lets NUL through, which a string may hold.
type lineReader struct {
	reader *bufio.Reader
	name   string
	// number is that of the last line read.
	number int
	line   []byte
}

func newLineReader(r io.Reader, name string) *lineReader {
	return &lineReader{reader: bufio.NewReader(r), name: name}
}

// next returns a line with its ending, or io.EOF.
func (l *lineReader) next() (string, error) {
	l.number++
	switch err := l.fill(); {
	case err != nil && !errors.Is(err, io.EOF):
		return "", l.errorf("the file is damaged or unreadable: %w", err)
	case len(l.line) == 0:
		return "", io.EOF
	case len(l.line) > textfile.MaxLine:
		return "", l.errorf("the line is longer than the limit of %d MiB", textfile.MaxLine>>20)
	case !utf8.Valid(l.line):
		return "", l.errorf("this is not UTF-8 text; save the file with the encoding UTF-8")
	}
	return string(l.line), nil
}

func (l *lineReader) fill() error {
	l.line = l.line[:0]
	for len(l.line) <= textfile.MaxLine && !bytes.HasSuffix(l.line, []byte("\n")) {
		if _, err := l.reader.Peek(1); err != nil {
			return err
		}
		part, _ := l.reader.Peek(l.reader.Buffered())
		if bytes.HasSuffix(l.line, []byte("\r")) && part[0] != '\n' {
			break
		}
		if at := bytes.IndexAny(part, "\r\n"); at >= 0 {
			part = part[:at+1]
		}
		l.line = append(l.line, part...)
		_, _ = l.reader.Discard(len(part))
	}
	return nil
}

func (l *lineReader) errorf(format string, args ...any) error {
	return textfile.Errorf(l.name, l.number, format, args...)
}
