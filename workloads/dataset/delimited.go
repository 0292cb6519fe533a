package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

// maxShapes bounds the different labels or types that a column may hold.
const maxShapes = 10_000

// A sheet is an open delimited file, with the columns that become a record's values.
type sheet struct {
	*textfile.Table
	path string
	rows Rows
	// declared has the Spec's word on each column, and taken marks those that have another use than a property.
	declared []*Column
	taken    map[int]bool
	fields   []field
	names    []string
}

type field struct {
	column int
	as     textfile.Type
}

// eachSheet opens the files in turn. A part without even a header is empty, unless all are.
func (r *tableReader) eachSheet(rows Rows, want []string, read func(*sheet) error) error {
	paths, err := r.finder.require(r.ctx, rows.Files)
	if err != nil {
		return err
	}
	layout := rows.layout(want)
	empty := 0
	for _, path := range paths {
		table, err := textfile.OpenTable(path, layout)
		if errors.Is(err, textfile.ErrEmpty) && empty+1 < len(paths) {
			empty++
			continue
		}
		if err != nil {
			return err
		}
		s := &sheet{Table: table, path: path, rows: rows, taken: map[int]bool{}}
		if err = s.declare(); err == nil {
			err = read(s)
		}
		if table.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (r Rows) layout(want []string) textfile.Layout {
	layout := textfile.Layout{Separator: r.separator(), NoQuotes: r.NoQuotes}
	for _, name := range append(want, sortedKeys(r.Columns)...) {
		if name != "" && !r.Columns[name].Optional {
			layout.Want = append(layout.Want, name)
		}
	}
	// The types help to tell a header of other names from a row of data.
	for _, name := range r.Header {
		if t := r.Columns[name].Type; t != "" && t != Skip {
			name += ":" + string(t)
		}
		layout.Header = append(layout.Header, name)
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

// addProperties makes a property of each column that has no other use.
func (s *sheet) addProperties() error {
	for i, column := range s.Columns {
		c := cmp.Or(s.declared[i], &Column{})
		name := cmp.Or(c.Property, column.Name)
		if c.Type == Skip || s.declared[i] == nil && (s.taken[i] || column.Role == "IGNORE") {
			continue
		}
		if name == "" || slices.Contains(s.names, name) {
			return s.Errorf("column %d has no name or that of another; name it with columns: {'#%[1]d': {property: NAME}}, or give it the type skip", i+1)
		}
		// Validate has checked the type's name.
		as, _ := textfile.ParseType(string(cmp.Or(c.Type, column.Type, textfile.String)))
		s.fields, s.names = append(s.fields, field{i, as}), append(s.names, name)
	}
	return nil
}

// each gives the values of every row, with its cell in the column kind, if there is one.
func (s *sheet) each(kind int, visit func(kind string, values []any, at place) error) error {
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
			if values[i], err = s.Value(f.column, f.as, s.rows.ListSeparator); err != nil {
				return err
			}
			if text, ok := values[i].(string); ok {
				// Or a short value would keep a long row in memory.
				values[i] = strings.Clone(text)
			}
		}
		text := ""
		if kind >= 0 {
			text = strings.TrimSpace(cells[kind])
		}
		if err := visit(text, values, place{source: s.path, line: s.Line()}); err != nil {
			return err
		}
	}
}

// shapes makes one shape for each text in a column of labels or types.
type shapes struct {
	known map[string]*shape
	base  shape
	vary  func(s *shape, text string)
}

func (c *shapes) of(text string, at place) (*shape, error) {
	s := c.known[text]
	if s == nil {
		if len(c.known) >= maxShapes {
			return nil, at.errorf("more than %d different labels or types; is this the right column?", maxShapes)
		}
		s = new(c.base)
		c.vary(s, strings.Clone(text))
		c.known[strings.Clone(text)] = s
	}
	return s, nil
}

// reuse keeps the shapes of the file before if this one is alike, so that parts share batches.
func (c *shapes) reuse(base shape) {
	if c.known == nil || !slices.Equal(base.properties, c.base.properties) {
		c.known, c.base = map[string]*shape{}, base
	}
}

func (r *tableReader) nodesFromFiles(n Nodes, _ string) error {
	spaces, want := r.data.spaces(n.Labels), []string{n.LabelColumn}
	if len(spaces) > 0 && !n.renames(n.key()) {
		want = append(want, n.key())
	}
	kinds := shapes{vary: func(s *shape, text string) { s.labels = n.labelsWith(text) }}
	var lists *gathered
	err := r.eachSheet(n.Rows, want, func(s *sheet) (err error) {
		labels := s.take(n.LabelColumn, ":LABEL")
		base, err := r.nodeShape(n, s, spaces)
		if err == nil && lists == nil {
			lists, err = r.gather(n, s, base.key)
		}
		if err != nil {
			return err
		}
		if base.properties, err = lists.extend(s); err != nil {
			return err
		}
		kinds.reuse(base)
		return s.each(labels, func(text string, values []any, at place) error {
			shape, err := kinds.of(text, at)
			if err != nil {
				return err
			}
			return r.visit(record{shape, lists.appendTo(values, base.key), at})
		})
	})
	if missing, ok := errors.AsType[textfile.NoColumnError](err); ok && n.ID == "" && missing.Name == n.key() {
		return fmt.Errorf("%w\nEdges find these nodes by that column, unless you name another with id: beside their labels", err)
	}
	return err
}

// renames reports whether some column becomes the property.
func (r Rows) renames(property string) bool {
	return slices.ContainsFunc(sortedKeys(r.Columns), func(name string) bool { return r.Columns[name].Property == property })
}

func (r *tableReader) nodeShape(n Nodes, s *sheet, spaces []string) (shape, error) {
	// The id is spelt as the Spec has it, whatever the header's letter case.
	if i, err := s.Columns.Index(n.key()); err == nil && s.declared[i] == nil && !n.renames(n.key()) {
		s.declared[i] = &Column{Property: n.key()}
	}
	if err := s.addProperties(); err != nil {
		return shape{}, err
	}
	base := shape{spaces: spaces, properties: s.names, key: slices.Index(s.names, n.key())}
	if base.key < 0 {
		if len(spaces) > 0 || len(n.Lists) > 0 {
			return base, s.Errorf("no column becomes the property %s, by which these nodes are found", n.key())
		}
		return base, nil
	}
	if err := r.noteIDType(&base, s.fields[base.key].as); err != nil {
		return base, s.Errorf("%w", err)
	}
	return base, nil
}

// labelsWith returns the labels of a node whose label column holds text.
func (n Nodes) labelsWith(text string) []string {
	labels := slices.Clone(n.Labels)
	for label := range strings.SplitSeq(text, cmp.Or(n.ListSeparator, ";")) {
		label = strings.TrimSpace(label)
		if first, size := utf8.DecodeRuneInString(label); n.CapitaliseLabels && size > 0 {
			label = string(unicode.ToUpper(first)) + label[size:]
		}
		if label != "" && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

func (r *tableReader) edgesFromFiles(e Edges, _ string) error {
	ends := r.data.ends(e)
	rows := e.Rows
	rows.Header = r.typedHeader(e)
	kinds := shapes{vary: func(s *shape, text string) { s.edgeType = cmp.Or(e.Type, text) }}
	return r.eachSheet(rows, []string{e.From.Column, e.To.Column, e.TypeColumn}, func(s *sheet) error {
		types := s.take(e.TypeColumn, ":TYPE")
		columns, byName, ok := e.findEnds(s)
		if !ok {
			return s.Errorf("cannot tell which two columns hold the ids of the nodes; name them, as in from: {label: %s, column: NAME}", e.From.Label)
		}
		if !byName && e.Header == nil && r.headerIsEdge(s, ends, columns) {
			return s.Errorf("this row holds the ids of two nodes, but the first row must name the columns; add one, or give header: [from, to]")
		}
		for i, column := range columns {
			s.declared[column] = nil
			s.fields = append(s.fields, field{column, cmp.Or(r.idTypes[ends[i].label], textfile.String)})
		}
		if err := s.addProperties(); err != nil {
			return err
		}
		kinds.reuse(shape{ends: ends, properties: s.names})
		return s.each(types, func(text string, values []any, at place) error {
			if text == "" && e.Type == "" {
				return at.errorf("the edge has no type")
			}
			shape, err := kinds.of(text, at)
			if err != nil {
				return err
			}
			return r.visit(record{shape, values, at})
		})
	})
}

// headerIsEdge notices a file without a header whose ids are words, which would lose its first edge.
func (r *tableReader) headerIsEdge(s *sheet, ends [2]endpoint, columns [2]int) bool {
	isNode := func(end int) bool { return r.ids.has(cypher.Key(ends[end].label, s.Header()[columns[end]])) }
	return isNode(0) && isNode(1)
}

// typedHeader returns the Spec's header with the types of the ids, which Rows.layout does not know.
func (r *tableReader) typedHeader(e Edges) []string {
	header := slices.Clone(e.Header)
	named := &sheet{Table: &textfile.Table{Columns: textfile.ParseHeader(header)}, taken: map[int]bool{}}
	if columns, _, ok := e.findEnds(named); ok {
		for i, end := range []End{e.From, e.To} {
			if c := named.Columns[columns[i]]; c.Type == "" && c.Role == "" && e.Columns[c.Name].Type == "" {
				header[columns[i]] += ":" + string(cmp.Or(r.idTypes[end.Label], textfile.String))
			}
		}
	}
	return header
}

// findEnds takes the columns that the Spec names, or else a usual pair, or else the first two.
func (e Edges) findEnds(s *sheet) (columns [2]int, byName, ok bool) {
	pairs := [][2]string{{":START_ID", ":END_ID"}, {"from", "to"}, {"source", "target"}, {"src", "dst"}, {"#1", "#2"}}
	for _, pair := range pairs {
		name := cmp.Or(e.From.Column, pair[0])
		from, fromErr := s.Columns.Index(name)
		to, toErr := s.Columns.Index(cmp.Or(e.To.Column, pair[1]))
		if fromErr == nil && toErr == nil && from != to && !s.taken[from] && !s.taken[to] {
			s.taken[from], s.taken[to] = true, true
			return [2]int{from, to}, name[0] != '#', true
		}
	}
	return columns, false, false
}
