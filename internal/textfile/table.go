package textfile

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// ErrEmpty says that a table has not even a header.
var ErrEmpty = errors.New("the file is empty")

// The header must stand within this many lines and bytes.
const (
	sampleLines = 50
	sampleBytes = 1 << 20
)

// A Layout is what the caller knows about a table. The zero value finds everything out.
type Layout struct {
	// Separator is by default the comma, semicolon, tab or bar that the file uses.
	Separator string
	// Header names the columns of a file that need not have a header. If it has one, that is skipped.
	Header []string
	// Want lists columns that must exist, as Columns.Index takes them. They tell the header from titles.
	Want []string
	// NoQuotes makes the double quote an ordinary character.
	NoQuotes bool
}

// A Table reads the rows of a delimited file. Its errors name the file and line.
type Table struct {
	Columns Columns

	file   io.Closer
	reader *cellReader
	// header is the header as written, to notice it again in joined files.
	header []string
	// doubtful says that only its width tells the header from the rows above it, and that no row has followed yet.
	doubtful bool
}

// OpenTable opens a delimited file and reads up to its first row of data.
func OpenTable(path string, layout Layout) (*Table, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	t, err := ReadTable(f, path, layout)
	if err != nil {
		f.Close()
		return nil, err
	}
	t.file = f
	return t, nil
}

// ReadTable is OpenTable for text that is already open.
func ReadTable(r io.Reader, name string, layout Layout) (*Table, error) {
	lines := NewLines(r, name)
	head, err := lines.Sample(sampleLines, sampleBytes)
	if err != nil {
		return nil, err
	}
	if len(head) > 0 {
		// Excel's way to name the separator.
		if named, ok := strings.CutPrefix(strings.TrimRight(head[0], "\r\n"), "sep="); ok && named != "" {
			layout.Separator, head[0] = named, ""
		}
	}
	best := guess{}
	for _, separator := range layout.separators() {
		if g := layout.try(head, separator); g.better(best) {
			best = g
		}
	}
	t := &Table{Columns: ParseHeader(best.header), header: best.header, doubtful: best.titled && !best.named}
	t.reader = &cellReader{name: name, separator: best.separator, noQuotes: layout.NoQuotes, padded: best.padded,
		line: best.end, start: best.start, next: Replay(head[best.end:], lines.Next)}
	if layout.Header != nil {
		t.Columns = ParseHeader(layout.Header)
	}
	return t, t.checkHeader(layout, head)
}

func (t *Table) checkHeader(layout Layout, head []string) error {
	if len(t.Columns) == 0 {
		if _, err := t.reader.row(); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if strings.Trim(strings.Join(head, ""), " \t\r\n,;|") != "" {
			return Errorf(t.reader.name, 1, "no header in the first %d lines", sampleLines)
		}
		return fault.Input("%s: %w", t.reader.name, ErrEmpty)
	}
	if layout.Header == nil && !layout.findsNames(t.Columns) && slices.ContainsFunc(t.header, isNumber) {
		return t.Errorf("this row holds data, but the first row must name the columns")
	}
	for _, name := range layout.Want {
		if _, err := t.Column(name); err != nil {
			return err
		}
	}
	return nil
}

func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
	return err == nil && strings.ContainsAny(cell, "0123456789")
}

// Column returns the index of a column, named as Columns.Index takes it.
func (t *Table) Column(name string) (int, error) {
	i, err := t.Columns.Index(name)
	if err != nil {
		return 0, t.Errorf("%w", err)
	}
	return i, nil
}

// Next returns the next row, with a cell for each column, or io.EOF. The slice is reused.
func (t *Table) Next() ([]string, error) {
	for {
		cells, err := t.reader.row()
		switch {
		case errors.Is(err, io.EOF) && t.doubtful:
			return nil, t.Errorf("the row has more cells separated by %q than those above it; put a cell that holds the separator in quotes", t.reader.separator)
		case err != nil:
			return nil, err
		case len(cells) < len(t.Columns) || used(cells) > len(t.Columns):
			return nil, t.Errorf("the row has %d cells separated by %q, but there are %d columns", len(cells), t.reader.separator, len(t.Columns))
		case len(t.header) < 2 || !slices.Equal(cells, t.header):
			t.doubtful = false
			return cells[:len(t.Columns)], nil
		}
	}
}

// Value parses a cell of the row that Next returned last, as Type.Parse does.
func (t *Table) Value(column int, as Type, listSeparator string) (any, error) {
	value, err := as.Parse(t.reader.cells[column], listSeparator)
	if err != nil {
		return nil, t.Errorf("column %s: %w", t.Columns[column], err)
	}
	return value, nil
}

// Header returns the cells of the header as the file has them.
func (t *Table) Header() []string { return t.header }

// Line returns the line on which the last row began.
func (t *Table) Line() int { return max(t.reader.start, 1) }

// Errorf returns an input error at the last row.
func (t *Table) Errorf(format string, args ...any) error {
	return Errorf(t.reader.name, t.Line(), format, args...)
}

// Close closes the file that OpenTable opened.
func (t *Table) Close() error {
	if t.file == nil {
		return nil
	}
	return t.file.Close()
}
