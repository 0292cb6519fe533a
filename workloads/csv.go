package workloads

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/delimited"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
	"github.com/benchgraph/benchgraph/querygen"
)

// A csvSource is a delimited file with a header.
type csvSource struct {
	At        yamlfile.Position
	File      []string         `yaml:"file" short:"true" doc:"A path from the definition's directory, or globs with * that are looked for in the dataset's archives and --dataset-dir."`
	Separator string           `yaml:"separator" doc:"The default is the comma, semicolon, tab or bar that the file uses."`
	Columns   []string         `yaml:"columns" doc:"The column for each name of the key. The default is the name."`
	Types     []cellType       `yaml:"types" doc:"The type for each name: any that a column of a data file can have, and with [] a list split at semicolons."`
	Syntax    delimited.Syntax `yaml:",inline"`
}

func (c *csvSource) Validate() error {
	if len(c.File) == 0 {
		return errors.New("file is missing")
	}
	return nil
}

type cellType celltype.Type

// UnmarshalText takes any spelling that a header may use.
func (t *cellType) UnmarshalText(text []byte) error {
	parsed, err := celltype.Named(string(text))
	*t = cellType(parsed)
	return err
}

func (c *csvSource) inDataset() bool { return strings.Contains(c.File[0], "*") }

// beside returns the files as seen from the definition's directory.
func (c *csvSource) beside() []string {
	paths := slices.Clone(c.File)
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			paths[i] = filepath.Join(filepath.Dir(c.At.File), path)
		}
	}
	return paths
}

// read returns the rows of all the files, with a value for each name.
func (c *csvSource) read(paths, names []string) (rows [][]querygen.Literal, err error) {
	if len(c.Columns) > 0 {
		names = c.Columns
	}
	columns := make([]csvColumn, len(names))
	for i, name := range names {
		if columns[i].name = name; len(c.Types) > 0 {
			columns[i].given = celltype.Type(c.Types[i])
		}
	}
	separator := delimited.SeparatorCalled(c.Separator)
	for _, path := range paths {
		if rows, err = readRows(rows, path, delimited.Layout{Syntax: c.Syntax, Separator: separator, Want: names}, columns); err != nil {
			return nil, err
		}
	}
	if len(rows) == 0 {
		return nil, fault.Input("%s has no row below its header", paths[0])
	}
	return rows, nil
}

func readRows(rows [][]querygen.Literal, path string, layout delimited.Layout, columns []csvColumn) ([][]querygen.Literal, error) {
	table, err := delimited.Open(path, layout)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	for i := range columns {
		if columns[i].index, err = table.Column(columns[i].name); err != nil {
			return nil, err
		}
	}
	for {
		cells, err := table.Next()
		switch {
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, err
		case len(rows) == maxRows:
			return nil, table.Errorf("a parameter file may have %d rows", maxRows)
		}
		row := make([]querygen.Literal, len(columns))
		for i := range columns {
			if row[i], err = columns[i].literal(table, cells); err != nil {
				return nil, err
			}
		}
		if !isBlank(row) {
			rows = append(rows, row)
		}
	}
}

type csvColumn struct {
	name  string
	index int
	// given is the type in the definition, and seen the one that the cells so far have had.
	given, seen celltype.Type
}

var (
	plainInteger = regexp.MustCompile(`^(0|-?[1-9]\d{0,18})$`)
	// numeric also matches what spreadsheets make of integers: 1,234 or 1.0 or 1.2E+11.
	numeric = regexp.MustCompile(`^[-+]?[\d.,'\x{a0}\x{202f} ]*\d([eE][-+]?\d+)?$`)
)

// literal reads the column's cell. Without a stated type, a column holds plain
// integers throughout or text throughout: a guess between 1 and "1" would make
// queries that silently match nothing.
func (c *csvColumn) literal(table *delimited.Table, cells []string) (querygen.Literal, error) {
	as := cmp.Or(c.given, table.Columns[c.index].Type)
	if cell := strings.TrimSpace(cells[c.index]); as == "" && cell != "" {
		if as = celltype.String; plainInteger.MatchString(cell) {
			as = celltype.Int
		}
		if c.seen = cmp.Or(c.seen, as); c.seen != as || as == celltype.String && numeric.MatchString(cell) {
			return nil, table.Errorf("%.60q leaves the type of column %s unclear: state it, as in csv: {file: ..., types: [int, float, string]}", cell, c.name)
		}
	}
	parser := table.Columns[c.index].Parser
	parser.Type = as
	value, err := table.Value(c.index, parser)
	if err != nil {
		return nil, err
	}
	return querygen.NewLiteral(value)
}
