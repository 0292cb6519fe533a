package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/delimited"
)

// maxShapes bounds the different labels or types that a column may hold.
const maxShapes = 10_000

// A sheet is an open delimited file, with the columns that become a record's values.
type sheet struct {
	*delimited.Table
	path     string
	rows     Rows
	importer bool
	// declared has the Spec's word on each column, and taken marks those that have another use than a property.
	declared []*Column
	taken    map[int]bool
	fields   []field
	names    []string
	// use says for people what the rows become.
	use string
}

type field struct {
	column int
	parser celltype.Parser
}

// eachSheet opens the files in turn. A part without even a header is empty, unless all are.
func (r *tableReader) eachSheet(rows Rows, layout delimited.Layout, read func(*sheet) error) error {
	paths, err := r.finder.require(r.ctx, rows.Files)
	if err != nil {
		return err
	}
	layout.Importer = r.data.Format == Neo4jAdmin
	empty := 0
	for _, path := range paths {
		table, err := delimited.Open(path, layout)
		if errors.Is(err, delimited.ErrEmpty) && empty+1 < len(paths) {
			empty++
			continue
		}
		if err != nil {
			return err
		}
		s := &sheet{Table: table, path: path, rows: rows, importer: layout.Importer, taken: map[int]bool{}}
		if err = s.declare(); err == nil {
			err = read(s)
		}
		if table.Close(); err != nil {
			return err
		}
		r.noteReading(s)
		layout.After = table
	}
	return nil
}

// layout returns what the Spec knows of a table, which must also have the wanted columns.
func (r Rows) layout(want ...string) delimited.Layout {
	layout := delimited.Layout{
		Syntax: r.Syntax, Separator: delimited.SeparatorCalled(r.Separator), NoQuotes: r.NoQuotes, Header: r.Header, Types: map[string]celltype.Type{},
	}
	for _, name := range slices.Concat(want, sortedKeys(r.Columns)) {
		if name != "" && !r.Columns[name].Optional {
			layout.Want = append(layout.Want, name)
		}
		if t, err := celltype.Named(string(r.Columns[name].Type)); err == nil {
			layout.Types[name] = t
		}
	}
	return layout
}

// declare finds the columns that the Spec names.
func (s *sheet) declare() error {
	s.declared = make([]*Column, len(s.Columns))
	for _, name := range sortedKeys(s.rows.Columns) {
		c := s.rows.Columns[name]
		i, err := s.Column(name)
		if err != nil {
			continue // an optional one: the others were wanted when the file was opened
		}
		if s.declared[i] != nil {
			return s.Errorf("the column %s is declared twice", s.Columns[i])
		}
		if !strings.Contains(name, "#") {
			c.Property = cmp.Or(c.Property, name)
		}
		s.declared[i] = &c
	}
	return nil
}

// take returns the first of the columns that exists, which is then no property, or -1.
func (s *sheet) take(names ...string) int {
	for _, name := range names {
		if i, err := s.Columns.Index(name); name != "" && err == nil && !s.taken[i] {
			s.taken[i] = true
			return i
		}
	}
	return -1
}

// isFree reports whether a column has no other use than as a property.
func (s *sheet) isFree(column int) bool {
	if c := s.declared[column]; c != nil {
		return c.Type != Skip
	}
	return !s.taken[column] && s.Columns[column].Role != delimited.Ignore
}

// keepOnly skips the columns that are not named. Nil keeps all.
func (s *sheet) keepOnly(names []string) {
	kept := map[int]bool{}
	for _, name := range names {
		// They were wanted when the file was opened, unless they are optional.
		if i, err := s.Columns.Index(name); err == nil {
			kept[i] = true
			s.declared[i] = cmp.Or(s.declared[i], &Column{})
		}
	}
	for i := range s.Columns {
		if names != nil && !kept[i] {
			s.declared[i] = &Column{Type: Skip}
		}
	}
}

// addProperties makes a property of each column that has no other use.
func (s *sheet) addProperties() error {
	if err := s.checkForImporter(); err != nil {
		return err
	}
	for i, column := range s.Columns {
		if !s.isFree(i) {
			continue
		}
		c := cmp.Or(s.declared[i], &Column{})
		name := cmp.Or(c.Property, column.Name)
		if name == "" || slices.Contains(s.names, name) {
			return s.Errorf("column %d has no name or that of another; name it with columns: {'#%[1]d': {property: NAME}}, or give it the type skip", i+1)
		}
		// A colon is part of names such as dc:title, but not with options or where the importer would take it for a type.
		if column.Mistake != nil && s.declared[i] == nil && (s.importer || strings.HasSuffix(name, "}")) {
			return s.Errorf("column %s: %w", name, column.Mistake)
		}
		parser := column.Parser
		// Validate has checked the type's name.
		if t, _ := celltype.Named(string(cmp.Or(c.Type, column.Type, celltype.String))); t != parser.Type {
			parser = celltype.Parser{Type: t}
		}
		parser.ListSeparator, parser.Unit, parser.Importer = s.rows.ListSeparator, c.Unit, s.importer
		s.fields, s.names = append(s.fields, field{i, parser}), append(s.names, name)
	}
	return nil
}

// each gives the cells of every row, and the values of its fields.
func (s *sheet) each(visit func(cells []string, values []any, at place) error) error {
	for {
		cells, err := s.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		values := make([]any, len(s.fields), len(s.fields)+1)
		for i, f := range s.fields {
			values[i], err = s.Value(f.column, f.parser)
			if errors.Is(err, celltype.ErrUnit) {
				return fmt.Errorf("%w; say what it counts, as in columns: {%s: {type: %s, unit: seconds}}", err, s.Columns[f.column], f.parser.Type)
			} else if err != nil {
				return err
			}
			values[i] = detached(values[i])
		}
		if err := visit(cells, values, place{source: s.path, line: s.Line()}); err != nil {
			return err
		}
	}
}

// detached copies the strings of a value, or a short one would keep its long row in memory.
func detached(value any) any {
	switch v := value.(type) {
	case string:
		return strings.Clone(v)
	case []any:
		for i := range v {
			v[i] = detached(v[i])
		}
	}
	return value
}

// cellAt returns the cell of a column that need not exist, without spaces around it.
func cellAt(cells []string, column int) string {
	if column < 0 {
		return ""
	}
	return strings.TrimSpace(cells[column])
}

// shapes makes one shape for each text in a column of labels or types.
type shapes struct {
	known map[string]*shape
	base  shape
	vary  func(s *shape, text string) error
}

func (c *shapes) of(text string, at place) (*shape, error) {
	s := c.known[text]
	if s == nil {
		if len(c.known) >= maxShapes {
			return nil, at.errorf("more than %d different labels or types; is this the right column?", maxShapes)
		}
		s, text = new(c.base), strings.Clone(text)
		if err := c.vary(s, text); err != nil {
			return nil, at.errorf("%w", err)
		}
		c.known[text] = s
	}
	return s, nil
}

// reuse keeps the shapes of the file before if this one is alike, so that parts share batches.
func (c *shapes) reuse(base shape) {
	if c.known == nil || !slices.Equal(base.properties, c.base.properties) {
		c.known, c.base = map[string]*shape{}, base
	}
}
