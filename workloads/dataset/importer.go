package dataset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/celltype"
	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/delimited"
)

// In the format of neo4j-admin, edges find a node by its :ID within an ID space, whatever its labels, and the
// id need not become a property. So a node gets a label for its space and a property for its id, and loses
// both once the edges are in.
const (
	spaceLabel = "benchgraph_space_"
	spaceKey   = "benchgraph_id"
)

func space(c delimited.Column) endpoint { return endpoint{spaceLabel + c.Group, spaceKey} }

// inSpace reports whether the last label and the last value of a node are only there for the import.
func (s *shape) inSpace() bool {
	return len(s.spaces) > 0 && strings.HasPrefix(s.spaces[0], spaceLabel)
}

// roleIn writes a role as a header does.
func roleIn(role, group string) string {
	if group == "" {
		return role
	}
	return role + "(" + group + ")"
}

func (r *tableReader) importerNodes(n Nodes) error {
	separator := cmp.Or(n.ListSeparator, ";")
	kinds := shapes{vary: func(s *shape, text string) error {
		if n.ListSeparator == "" && strings.Contains(text, "|") {
			return fmt.Errorf("%.60q could be one label or several; %s", text, listSeparatorHint)
		}
		s.labels = slices.Concat(n.labelsWith(strings.Split(text, separator)), s.spaces)
		return nil
	}}
	return r.eachSheet(n.Rows, n.layout(), func(s *sheet) error {
		ids, labels := s.Columns.WithRole(delimited.ID), s.Columns.WithRole(delimited.Label)
		for _, i := range slices.Concat(ids, labels) {
			c := s.Columns[i]
			if c.Role == delimited.ID && c.Group != s.Columns[ids[0]].Group {
				return s.Errorf("the :ID columns of one header must have one ID space")
			}
			if c.Role == delimited.ID && c.Name != "" {
				s.declared[i] = &Column{Type: cmp.Or(c.Type, r.data.IDType)}
			}
			s.taken[i] = true
		}
		if err := s.addProperties(); err != nil {
			return err
		}
		base := shape{properties: s.names}
		s.use = s.describeNodes(n.Labels, labels...)
		if len(ids) > 0 && len(r.data.Edges) > 0 {
			base = shape{properties: slices.Concat(s.names, []string{spaceKey}), key: len(s.names), spaces: []string{space(s.Columns[ids[0]]).label}}
			s.use += ", found by " + roleIn(":ID", s.Columns[ids[0]].Group)
		}
		kinds.reuse(base)
		return s.each(func(cells []string, values []any, at place) error {
			shape, err := kinds.of(joinCells(cells, labels, separator), at)
			if err != nil {
				return err
			}
			if shape.inSpace() {
				values = append(values, spaceID(cells, ids))
			}
			return r.visit(record{shape, values, at})
		})
	})
}

const listSeparatorHint = "give the importer's --array-delimiter as list_separator, in a workload file with format: neo4j-admin"

// checkForImporter takes a sheet whose roles are all taken.
func (s *sheet) checkForImporter() error {
	if !s.importer {
		return nil
	}
	for i, c := range s.Columns {
		if _, list := c.Type.Item(); list && s.rows.ListSeparator == "" && s.Separator() == ";" {
			return s.Errorf("semicolons separate the cells, so what separates the items of %s is not known; %s", c, listSeparatorHint)
		}
		if c.Role != "" && c.Role != delimited.Ignore && !s.taken[i] {
			return s.Errorf("column %d: nodes have :ID and :LABEL, and edges one each of :START_ID, :END_ID and :TYPE", i+1)
		}
	}
	return nil
}

func joinCells(cells []string, columns []int, separator string) string {
	if len(columns) == 1 {
		return cells[columns[0]]
	}
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = cells[column]
	}
	return strings.Join(parts, separator)
}

// spaceID returns the id by which edges know a node: the text of all of its :ID cells.
func spaceID(cells []string, ids []int) any {
	if id := joinCells(cells, ids, ""); id != "" {
		return strings.Clone(id)
	}
	return nil
}

// takeSpaceIDs is takeEnds for a header that gives the roles.
func (s *sheet) takeSpaceIDs() *endColumns {
	found := &endColumns{}
	for i, role := range []string{delimited.StartID, delimited.EndID} {
		column := s.take(":" + role)
		found.nodes[i], found.names[i] = space(s.Columns[column]), roleIn(":ID", s.Columns[column].Group)
		s.fields = append(s.fields, field{column, celltype.Parser{Type: celltype.String}})
	}
	return found
}

// leaveSpaces takes the labels and ids of the ID spaces off the nodes, once the edges are in.
func (d *Dataset) leaveSpaces(ctx context.Context, conn database.Conn) error {
	for _, space := range d.survey.Spaces {
		if err := removeFromAll(ctx, conn, space, spaceKey); err != nil {
			return err
		}
	}
	return nil
}

// removeFromAll takes a label, and any properties, off the nodes that have the label.
func removeFromAll(ctx context.Context, conn database.Conn, label string, properties ...string) error {
	text := fmt.Sprintf("MATCH (n:%s) REMOVE n:%[1]s", cypher.Quote(label))
	for _, property := range properties {
		// The names are plain. In back quotes, ArcadeDB 26.11 would silently keep the property.
		text += ", n." + property
	}
	text, err := conn.Adapt(ctx, text)
	if err != nil {
		return err
	}
	return database.Execute(ctx, conn, text)
}
