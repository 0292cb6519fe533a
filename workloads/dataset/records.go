package dataset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// Indexes are those that the Spec declares and that the scripts leave.
func (d *Dataset) Indexes() []cypher.Schema { return d.survey.Schema }

// SQL is that of the Spec.
func (d *Dataset) SQL() []string { return d.spec.SQL }

// EachRecord reads the generators and tables, and scripts in which each statement makes one node or one edge, as Pokec's do.
func (d *Dataset) EachRecord(ctx context.Context, visit func(database.Record) error) error {
	task := d.options.Progress.Begin("read "+d.Name(), d.survey.Rows, progress.Rows)
	defer task.End()
	count := 0
	counted := func(r database.Record, at place) error {
		if count++; count%4096 == 0 {
			task.Add(4096)
		}
		if err := visit(r); err != nil {
			return fmt.Errorf("%s: %w", at, err)
		}
		return nil
	}
	if err := d.scriptRecords(ctx, counted); err != nil {
		return err
	}
	shapes := map[string]*database.Shape{}
	err := d.readTables(ctx, func(r record) error {
		if shapes[r.signature()] == nil {
			shapes[r.signature()] = r.exported()
		}
		return counted(database.Record{Shape: shapes[r.signature()], Values: r.values}, r.at)
	})
	if err != nil {
		return err
	}
	return d.finder.store.checkUnchanged()
}

func (s *shape) exported() *database.Shape {
	e := &database.Shape{Labels: s.labels, Type: s.edgeType, Properties: s.properties}
	if s.inSpace() {
		e.Labels, e.Properties = s.labels[:len(s.labels)-1], s.properties[:s.key]
		e.Space = spaceName(s.spaces[0])
	}
	for i, end := range s.ends {
		if e.Ends[i] = (database.End{Label: end.label, Key: end.key}); end.key == spaceKey {
			e.Ends[i] = database.End{Label: spaceName(end.label)}
		}
	}
	return e
}

// spaceName is never empty, though an ID space may have no name.
func spaceName(label string) string { return "ID_" + strings.TrimPrefix(label, spaceLabel) }

func (d *Dataset) scriptRecords(ctx context.Context, visit func(database.Record, place) error) error {
	refuse := func(at place) error {
		return &database.UnsupportedError{Reason: fmt.Sprintf("%s: a Cypher dump cannot become tables, unless each statement creates one node, "+
			"or one edge between nodes that it finds by a label and a property: give the graph as CSV files", at)}
	}
	var last *cypher.Template
	var shape *database.Shape
	row := func(row cypher.Row, at place) error {
		e := row.Template.Element
		if e == nil {
			return refuse(at)
		} else if row.Template != last {
			last, shape = row.Template, shapeOf(e)
		}
		if e.Reversed {
			slices.Reverse(row.Values[:2])
		}
		return visit(database.Record{Shape: shape, Values: row.Values}, at)
	}
	other := func(s statement, _ role) error { return refuse(s.at) }
	return d.readScripts(ctx, batchVisitor{row: row, schema: func(cypher.SchemaChange) {}, other: other}.visitor(false))
}

func shapeOf(e *cypher.Element) *database.Shape {
	if e.Ends == nil {
		return &database.Shape{Labels: e.Labels, Properties: e.Properties}
	}
	s := &database.Shape{Type: e.Labels[0], Properties: e.Properties}
	for i, end := range e.Ends {
		s.Ends[i] = database.End{Label: end.Labels[0], Key: end.Properties[0]}
	}
	if e.Reversed {
		slices.Reverse(s.Ends[:])
	}
	return s
}
