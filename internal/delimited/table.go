// Package delimited reads tables as people save them: with any usual separator, titles and empty rows.
//
// It tries each separator on the start of a file and looks for the header. A line is skipped only where
// something shows that it is no data. If two readings remain, the error names the line and the key of a
// workload file that settles it.
package delimited

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

// ErrEmpty says that a table has not even a header.
var ErrEmpty = errors.New("the file is empty")

// The header must stand within this many lines and bytes, unless its line is given.
const (
	sampleLines = 50
	sampleBytes = 1 << 20
)

// Blanks is the separator that stands for any run of spaces and tabs.
const Blanks = "blanks"

// SeparatorCalled returns the separator that a workload file means, where a tab is hard to write.
func SeparatorCalled(name string) string {
	if name == "tab" || name == `\t` {
		return "\t"
	}
	return name
}

// An Escape is how a quote is written inside a quoted cell.
type Escape string

// Backslash writes a quote as \". By default it is doubled.
const Backslash Escape = "backslash"

// Choices lists the ways.
func (Escape) Choices() []string { return []string{"double", string(Backslash)} }

// Syntax is what a workload file can say about any table. Keys that are not set stay out of fingerprints.
type Syntax struct {
	HeaderLine  *uint    `yaml:"header_line,omitempty" json:",omitzero" doc:"The line of the header, below which the data begin. 0 says that there is none."`
	Comment     string   `yaml:"comment,omitempty" json:",omitzero" doc:"Lines that begin with this are skipped."`
	QuoteEscape Escape   `yaml:"quote_escape,omitempty" json:",omitzero" doc:"How a quote is written inside a quoted cell: double, the default, or backslash."`
	NullMarkers []string `yaml:"null_markers,omitempty" json:",omitzero" doc:"Texts that stand for no value, such as 'NULL'. In quotes they are still strings."`
}

// A Layout is what the caller knows about a table. The zero value finds everything out.
type Layout struct {
	Syntax
	// Separator is by default the comma, semicolon, tab or bar that the file uses.
	Separator string
	// Header names the columns of a file that need not have a header. If it has one, that is skipped.
	Header []string
	// Want lists columns that must exist, as Columns.Index takes them. They tell the header from titles.
	Want []string
	// Key is the one of Want for which a column with the role ID will also do.
	Key string
	// Types has the types of some columns, by the same names. They tell data from other lines.
	Types map[string]celltype.Type
	// NoQuotes makes the double quote an ordinary character.
	NoQuotes bool
	// Importer reads as neo4j-admin does: spaces and line ends stay, and only the first file has a header.
	Importer bool
	// After is the file before this one, if a table has several.
	After *Table
}

// A Table reads the rows of a delimited file. Its errors name the file and line.
type Table struct {
	Columns Columns

	file   io.Closer
	reader *cellReader
	// header is the header as written, to notice it again in joined files.
	header []string
	// headerLine is zero if the file has none. inherited says that it has the header of the file before.
	headerLine int
	inherited  bool
	// spaced says that a space follows every separator, and no header shows whether that is layout.
	spaced bool
	rows   int
	// totalLine is the line of the last row, if that looks like the sum of those above.
	totalLine int
}

// Open opens a delimited file and reads up to its first row of data.
func Open(path string, layout Layout) (*Table, error) {
	f, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	t, err := Read(f, path, layout)
	if err != nil {
		f.Close()
		return nil, err
	}
	t.file = f
	return t, nil
}

// Read is Open for text that is already open.
func Read(r io.Reader, name string, layout Layout) (*Table, error) {
	lines, titles := textfile.NewLines(r, name), 0
	if layout.HeaderLine != nil {
		titles = max(int(min(*layout.HeaderLine, sampleBytes))-1, 0)
	}
	head, err := lines.Sample(titles+sampleLines, sampleBytes)
	if err != nil {
		return nil, err
	}
	if len(head) > 0 {
		// Excel's way to name the separator.
		if named, ok := strings.CutPrefix(strings.TrimRight(head[0], "\r\n"), "sep="); ok && named != "" {
			layout.Separator, head[0] = named, ""
		}
	}
	clear(head[:min(titles, len(head))])
	found := layout.interpret(head)
	if found.doubt != nil {
		return nil, textfile.Errorf(name, found.doubt.line, "%s", found.doubt.text)
	}
	t := &Table{Columns: found.columns, header: found.header.cells, headerLine: found.header.start, inherited: found.inherited}
	if t.inherited {
		t.header = layout.After.header
	}
	t.spaced = t.header == nil && !layout.Importer && allSpaced(found.data)
	// Or each part would keep all those before it in memory.
	layout.After = nil
	t.reader = &cellReader{
		name: name, layout: &layout, separator: found.separator, padded: found.padded,
		line: found.skipped, start: found.header.start, next: textfile.Replay(head[found.skipped:], lines.Next),
	}
	return t, t.checkHeader(head)
}

func (t *Table) checkHeader(head []string) error {
	if len(t.Columns) == 0 {
		if _, err := t.reader.row(); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if strings.Trim(strings.Join(head, ""), " \t\r\n,;|") != "" {
			return textfile.Errorf(t.reader.name, 1, "no header in the first %d lines; give header_line, or name the columns with header", sampleLines)
		}
		return fault.Input("%s: %w", t.reader.name, ErrEmpty)
	}
	for _, name := range t.reader.layout.wanted(t.Columns) {
		if _, err := t.Column(name); err != nil {
			return err
		}
	}
	return nil
}

// wanted returns the names that these columns must have.
func (l *Layout) wanted(columns Columns) []string {
	if l.Key == "" || len(columns.named(l.Key)) > 0 || len(columns.WithRole(ID)) != 1 {
		return l.Want
	}
	want := slices.Clone(l.Want)
	want[slices.Index(want, l.Key)] = ":" + ID
	return want
}

// Column returns the index of a column, named as Columns.Index takes it.
func (t *Table) Column(name string) (int, error) {
	i, err := t.Columns.Index(name)
	if err != nil {
		return 0, t.Errorf("%w", err)
	}
	return i, nil
}

// Next returns the next row, with a cell for each column, or io.EOF. A null marker is an empty cell. The slice is reused.
func (t *Table) Next() ([]string, error) {
	for {
		cells, err := t.reader.row()
		switch {
		case errors.Is(err, io.EOF) && t.totalLine > 0:
			return nil, textfile.Errorf(t.reader.name, t.totalLine, "this last row could be a total or data; delete it if it is a total, and otherwise move it up")
		case err != nil:
			return nil, err
		case len(cells) < len(t.Columns) || used(cells) > len(t.Columns):
			return nil, t.wrongWidth(len(cells))
		case len(t.header) > 1 && slices.Equal(cells, t.header):
			continue
		}
		for i, cell := range cells {
			if !t.reader.inQuotes[i] && slices.Contains(t.reader.layout.NullMarkers, cell) {
				cells[i] = ""
			}
		}
		t.totalLine = 0
		if t.rows > 0 && len(t.Columns) > 1 && !t.reader.layout.Importer && isTotal(cells) {
			t.totalLine = t.Line()
		}
		t.rows++
		return cells[:len(t.Columns)], nil
	}
}

func (t *Table) wrongWidth(cells int) error {
	hint := ""
	if cells > len(t.Columns) {
		hint = "; put a cell that holds the separator in quotes"
	}
	if t.reader.layout.HeaderLine == nil && t.rows < sampleLines {
		hint += "; if the table begins further down, give header_line"
	}
	return t.Errorf("the row has %d cells separated by %s, but there are %d columns%s", cells, separatorName(t.reader.separator), len(t.Columns), hint)
}

// Value parses a cell of the row that Next returned last.
func (t *Table) Value(column int, parser celltype.Parser) (any, error) {
	cell := t.reader.cells[column]
	value, err := parser.Parse(cell)
	switch {
	case err == nil && cell == "" && parser.Importer && t.reader.inQuotes[column] && parser.Type == celltype.String:
		return "", nil
	case t.spaced && column > 0 && cmp.Or(parser.Type, celltype.String) == celltype.String && strings.HasPrefix(cell, " ") && !t.reader.inQuotes[column]:
		err = errors.New("a space follows every separator, which could be layout or text; remove the spaces, or put the cells in quotes with them")
	case err == nil:
		return value, nil
	case slices.Contains(t.reader.layout.NullMarkers, cell):
		return nil, nil
	case slices.Contains([]string{"null", `\n`, "na", "n/a", "none", "nan", "nil", "-"}, strings.ToLower(cell)):
		err = fmt.Errorf("%w; if it stands for no value, give null_markers: ['%s']", err, cell)
	}
	return nil, t.Errorf("column %s: %w", t.Columns[column], err)
}

// Header returns the cells of the header as the file has them.
func (t *Table) Header() []string { return t.header }

// Separator returns what stands between the cells.
func (t *Table) Separator() string { return t.reader.separator }

// String says where the header is and what separates the cells.
func (t *Table) String() string {
	header := fmt.Sprint("header on line ", t.headerLine)
	switch {
	case t.inherited:
		header = "header of the file before"
	case t.headerLine == 0:
		header = "no header"
	case t.reader.layout.Header != nil:
		header += " replaced"
	}
	if len(t.Columns) == 1 {
		return header + ", one column"
	}
	return header + ", separated by " + separatorName(t.reader.separator)
}

func separatorName(separator string) string {
	switch separator {
	case "\t":
		return "tabs"
	case Blanks:
		return Blanks
	}
	return fmt.Sprintf("%q", separator)
}

// Line returns the line on which the last row began.
func (t *Table) Line() int { return max(t.reader.start, 1) }

// Errorf returns an input error at the last row.
func (t *Table) Errorf(format string, args ...any) error {
	return textfile.Errorf(t.reader.name, t.Line(), format, args...)
}

// Close closes the file that Open opened.
func (t *Table) Close() error {
	if t.file == nil {
		return nil
	}
	return t.file.Close()
}
