package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
)

// lookupIndexes returns the indexes that the import needs: those that stay, and those made for it alone.
// A constraint never serves, because a script may break it on the way and analytical mode has none.
func (s survey) lookupIndexes() (lasting, temporary []cypher.Schema) {
	for _, l := range s.Lookups {
		for _, index := range s.indexesFor(l) {
			declared := slices.IndexFunc(s.Schema, func(item cypher.Schema) bool {
				return item.Is(cypher.Index) && item.Covers(index) && item.Native == ""
			})
			if declared >= 0 && !constrains(s.Schema, index) {
				lasting = cypher.SchemaChange{Items: s.Schema[declared : declared+1]}.Apply(lasting)
			} else {
				index.Name = fmt.Sprintf("%s_%d", scaffoldLabel, len(temporary))
				temporary = cypher.SchemaChange{Items: []cypher.Schema{index}}.Apply(temporary)
			}
		}
	}
	return lasting, temporary
}

// indexesFor trusts the schema to know which property is selective, and without its word takes all.
func (s survey) indexesFor(l cypher.Lookup) (indexes []cypher.Schema) {
	for _, item := range s.Schema {
		if (item.Is(cypher.Index) || item.Is(cypher.Unique)) && len(item.Properties) == 1 &&
			slices.Contains(l.Labels, item.Label) && slices.Contains(l.Properties, item.Properties[0]) {
			return []cypher.Schema{{Label: item.Label, Properties: item.Properties}}
		}
	}
	for _, property := range l.Properties {
		if len(l.Labels) > 0 {
			indexes = append(indexes, cypher.Schema{Label: l.Labels[0], Properties: []string{property}})
		}
	}
	return indexes
}

// constrains reports whether a uniqueness constraint is on the same properties as an index.
func constrains(schema []cypher.Schema, index cypher.Schema) bool {
	return slices.ContainsFunc(schema, func(item cypher.Schema) bool { return item.Is(cypher.Unique) && item.Covers(index) })
}

// isPartOfConstraint reports whether a constraint of the schema is that index, on a server where the two cannot stand together.
func isPartOfConstraint(conn database.Conn, item cypher.Schema, schema []cypher.Schema) bool {
	return conn.Dialect().Traits("").UniqueIsIndex && item.Is(cypher.Index) && item.Native == "" && constrains(schema, item)
}

// Prepare creates the indexes by which the import finds nodes, and waits for them.
func (d *Dataset) Prepare(ctx context.Context, conn database.Conn) error {
	for _, l := range d.survey.Lookups {
		if len(l.Labels) == 0 {
			d.options.Progress.Note("%s finds nodes by %s without a label, which no index can serve; the import will be slow", d.Name(), l.Properties[0])
		}
	}
	lasting, temporary := d.survey.lookupIndexes()
	for _, index := range lasting {
		if _, err := createSchema(ctx, conn, index); err != nil {
			return err
		}
	}
	made, err := addSchema(ctx, conn, temporary...)
	d.temporary[conn] = made
	return cmp.Or(err, conn.AwaitSchema(ctx))
}

// Finish drops the indexes that only the import needed, creates all of the schema that the
// server can have, and waits until it is in use. It needs no Prepare before it.
func (d *Dataset) Finish(ctx context.Context, conn database.Conn) error {
	defer d.options.Progress.Begin("index "+d.Name(), 0, "").End()
	if err := d.dropTemporaryIndexes(ctx, conn); err != nil {
		return err
	}
	for _, item := range d.survey.Schema {
		if isPartOfConstraint(conn, item, d.survey.Schema) {
			continue
		}
		skipped, err := createSchema(ctx, conn, item)
		if err != nil {
			return err
		}
		if skipped != "" {
			d.options.Progress.Note("%s: skipped: %s", d.Name(), skipped)
		}
	}
	lasting, _ := d.survey.lookupIndexes()
	madeEarly := len(lasting) > 0 || d.survey.AsWritten != "" && len(d.survey.Schema) > 0
	if err := conn.AwaitSchema(ctx); err != nil || !madeEarly {
		return err
	}
	// An index that was made before its nodes has the statistics of an empty one, and the planner would believe them.
	return conn.RefreshStatistics(ctx)
}

func (d *Dataset) dropTemporaryIndexes(ctx context.Context, conn database.Conn) error {
	defer delete(d.temporary, conn)
	return conn.Drop(ctx, d.temporary[conn])
}

// createSchema creates an index or constraint unless it is there, or says why the server cannot have it.
func createSchema(ctx context.Context, conn database.Conn, item cypher.Schema) (skipped string, err error) {
	err = conn.Create(ctx, item)
	if unsupported, ok := errors.AsType[*database.UnsupportedError](err); ok {
		return unsupported.Reason, nil
	} else if err != nil {
		return "", fmt.Errorf("create the %s: %w", item, err)
	}
	return "", nil
}

// addSchema creates items and waits for them. It returns only what is new by the server's own lists, so that nobody else's is ever dropped.
func addSchema(ctx context.Context, conn database.Conn, items ...cypher.Schema) (made database.Schema, err error) {
	if len(items) == 0 {
		return nil, nil
	}
	before, err := conn.Schema(ctx)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		// Finish reports what a server cannot have.
		if _, err := createSchema(ctx, conn, item); err != nil {
			return nil, err
		}
	}
	after, err := conn.Schema(ctx)
	return after.Without(before), cmp.Or(err, conn.AwaitSchema(ctx))
}
