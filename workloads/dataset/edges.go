package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/delimited"
	"github.com/benchgraph/benchgraph/internal/fault"
)

func (r *tableReader) edgesFromFiles(e Edges) error {
	kinds := shapes{vary: func(s *shape, text string) error {
		if s.edgeType = cmp.Or(text, e.Type); s.edgeType == "" {
			return errors.New("the edge has no type")
		}
		return nil
	}}
	return r.eachSheet(e.Rows, r.edgeLayout(e), func(s *sheet) error {
		types, err := e.takeType(s)
		if err != nil {
			return err
		}
		found, err := r.takeEnds(e, s)
		if err != nil {
			return err
		}
		s.keepOnly(e.Keep)
		if err := s.addProperties(); err != nil {
			return err
		}
		s.use = s.describeEdges(e.Type, types, found.names)
		kinds.reuse(shape{ends: found.nodes, properties: s.names})
		err = s.each(func(cells []string, values []any, at place) error {
			if values[0] == nil && e.From.Optional || values[1] == nil && e.To.Optional {
				return nil
			}
			shape, err := kinds.of(cellAt(cells, types), at)
			if err != nil {
				return err
			}
			found.weighRivals(cells, func(cell string) bool { return r.isID(found.nodes[0], cell) || r.isID(found.nodes[1], cell) })
			return r.visit(record{shape, values, at})
		})
		if found.byPosition && len(s.Columns) > 2 && fault.ExitCode(err) == fault.ExitInput {
			return fmt.Errorf("%w\nThe ends were read from the columns %s and %s. %s", err, s.Columns[found.columns[0]], s.Columns[found.columns[1]], e.endsHint())
		}
		return cmp.Or(err, found.checkRivals(e, s))
	})
}

// takeType returns the column with the edges' types, or -1. For the importer a column wins over the Spec's type.
func (e Edges) takeType(s *sheet) (int, error) {
	switch column := s.take(e.TypeColumn, ":"+delimited.Type); {
	case column >= 0 && (s.importer || e.Type == ""):
		return column, nil
	case e.Type != "":
		return -1, nil
	case s.importer:
		return -1, s.Errorf("the header has no :TYPE. Give what follows --relationships= in a workload file, " +
			"as in data: {format: neo4j-admin, nodes: [{labels: LABEL, files: FILE}], edges: [{type: TYPE, files: FILE}]}")
	}
	return -1, s.Errorf("the header has no :TYPE, so give these edges a type or a type_column")
}

// edgeLayout adds the types of the ids to a header that the Spec gives, because they tell data from other lines.
func (r *tableReader) edgeLayout(e Edges) delimited.Layout {
	if r.data.Format == Neo4jAdmin {
		return e.layout(slices.Concat([]string{":" + delimited.StartID, ":" + delimited.EndID}, e.Keep)...)
	}
	layout := e.layout(slices.Concat([]string{e.From.Column, e.To.Column, e.TypeColumn}, e.Keep)...)
	columns := delimited.ParseHeader(e.Header)
	given := &sheet{Table: &delimited.Table{Columns: columns}, declared: make([]*Column, len(columns)), taken: map[int]bool{}}
	given.take(e.TypeColumn, ":"+delimited.Type)
	if found, ok := e.findEnds(given); ok {
		for i, end := range []End{e.From, e.To} {
			if name := columns[found.columns[i]].Name; e.Columns[name].Type == "" {
				layout.Types[fmt.Sprint("#", found.columns[i]+1)] = r.idType(end.Label, columns[found.columns[i]].Type)
			}
		}
	}
	return layout
}

// idType returns the type of a label's ids. Nodes that the edges create have that of the column, by default int.
func (r *tableReader) idType(label string, ofColumn celltype.Type) celltype.Type {
	if r.data.derivesNodes() {
		return cmp.Or(r.idTypes[label], ofColumn, celltype.Int)
	}
	return cmp.Or(r.idTypes[label], celltype.String)
}

// takeEnds makes the ids of the two nodes the first fields of a sheet.
func (r *tableReader) takeEnds(e Edges, s *sheet) (*endColumns, error) {
	if s.importer {
		return s.takeSpaceIDs(), nil
	}
	found, ok := e.findEnds(s)
	if !ok {
		return nil, s.Errorf("cannot tell which two columns hold the ids of the nodes. %s", e.endsHint())
	}
	ends := r.ends(e)
	found.line, found.nodes, found.names = s.Line(), ends, [2]string{e.From.Label, e.To.Label}
	inHeader := func(end int) bool { return r.ids.has(cypher.Key(ends[end].label, s.Header()[found.columns[end]])) }
	if found.byPosition && e.Header == nil && e.HeaderLine == nil && inHeader(0) && inHeader(1) {
		return nil, s.Errorf("this row holds the ids of two nodes, but the first row must name the columns; " +
			"give header: [from, to], or header_line: 1 if it does")
	}
	for i, column := range found.columns {
		// A column that is to be skipped has no type.
		declared, _ := celltype.Named(string(cmp.Or(s.declared[column], &Column{}).Type))
		t := r.idType(ends[i].label, cmp.Or(declared, s.Columns[column].Type))
		if err := r.noteIDType(&shape{spaces: []string{ends[i].label}, properties: []string{ends[i].key}}, t); err != nil {
			return nil, s.Errorf("%w", err)
		}
		s.taken[column], s.declared[column] = true, nil
		s.fields = append(s.fields, field{column, celltype.Parser{Type: t}})
	}
	return found, nil
}

// isID reports whether a cell can be the id of a node. Only a survey knows which nodes there are.
func (r *tableReader) isID(end endpoint, cell string) bool {
	id, err := celltype.Parser{Type: r.idTypes[end.label]}.Parse(cell)
	return err == nil && (r.data.derivesNodes() || r.ids.overflow || r.ids.has(cypher.Key(end.label, id)))
}
