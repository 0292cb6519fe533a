package postgresql

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/protocols/pgwire"
	"github.com/benchgraph/benchgraph/internal/sql"
	"github.com/benchgraph/benchgraph/runners"
)

// RouteCopy is the one route into PostgreSQL.
const RouteCopy = "copy"

// copyBytes is how much is collected before it is sent.
const copyBytes = 4 << 20

// Load reads the graph twice. The first pass only finds the tables, and is no part of the import's time.
func (Vendor) Load(ctx context.Context, j *runners.Importer) error {
	data, ok := j.Data.(database.Records)
	if !ok {
		return unsupported("it is not made of records")
	}
	l := &layout{targets: map[string]*target{}}
	if err := data.EachRecord(ctx, l.note); err != nil {
		return err
	}
	if err := l.name(); err != nil {
		return err
	}
	return j.Perform(ctx, RouteCopy, func(ctx context.Context, general database.Conn) error {
		c := general.(*conn)
		if err := c.use(ctx, func(ctx context.Context, pg *pgconn.PgConn) error { return l.fill(ctx, pg, data) }); err != nil {
			return err
		}
		return c.finish(ctx, l, data)
	})
}

// fill takes one transaction, so that a failure leaves no table, and the rows can be written as visible to all.
func (l *layout) fill(ctx context.Context, pg *pgconn.PgConn, data database.Records) error {
	err := begin(ctx, pg, "")
	for i := 0; i < len(l.tables) && err == nil; i++ {
		err = script(ctx, pg, l.tables[i].create())
	}
	if err != nil {
		return err
	}
	collected := 0
	err = data.EachRecord(ctx, func(r database.Record) error {
		t, err := l.target(r.Shape)
		if err != nil {
			return err
		}
		before := len(t.rows)
		t.rows, err = appendRow(t.rows, r.Values)
		if collected += len(t.rows) - before; err != nil || collected < copyBytes {
			return err
		}
		collected = 0
		return l.send(ctx, pg)
	})
	if err == nil {
		err = l.send(ctx, pg)
	}
	for i := 0; i < len(l.tables) && err == nil; i++ {
		err = l.checkEnds(ctx, pg, l.tables[i])
	}
	if err != nil {
		return err
	}
	return script(ctx, pg, "COMMIT")
}

var copyEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

func appendRow(dst []byte, values []any) (_ []byte, err error) {
	for i, value := range values {
		if i > 0 {
			dst = append(dst, '\t')
		}
		start := len(dst)
		if value == nil {
			dst = append(dst, `\N`...)
		} else if dst, err = pgwire.AppendText(dst, value); err != nil {
			return dst, err
		} else if bytes.ContainsAny(dst[start:], "\\\t\n\r") {
			dst = append(dst[:start], copyEscapes.Replace(string(dst[start:]))...)
		}
	}
	return append(dst, '\n'), nil
}

func (l *layout) send(ctx context.Context, pg *pgconn.PgConn) error {
	for _, t := range l.targets {
		if len(t.rows) == 0 {
			continue
		}
		command := fmt.Sprintf("COPY %s (%s) FROM STDIN (FREEZE)", sql.Quote(t.name), columnList(t.filled))
		if len(t.filled) == 0 {
			// COPY cannot name no column.
			command = fmt.Sprintf("INSERT INTO %s SELECT FROM generate_series(1, %d)", sql.Quote(t.name), len(t.rows))
		}
		if _, err := pg.CopyFrom(ctx, bytes.NewReader(t.rows), command); err != nil {
			return err
		}
		t.rows = nil
	}
	return nil
}

// checkEnds does the work of a foreign key once. A graph database would have refused the edge, or made several.
func (l *layout) checkEnds(ctx context.Context, pg *pgconn.PgConn, edges *newTable) error {
	for i := 0; i < 2 && edges.holdsEdges(); i++ {
		end, column := edges.shape.Ends[i], []string{fromColumn, toColumn}[i]
		tables, key := l.nodesAt(end)
		keys := []string{"SELECT NULL::" + edges.types[column]}
		for _, name := range tables {
			keys = append(keys, fmt.Sprintf("SELECT %s FROM %s", sql.Quote(key), sql.Quote(name)))
		}
		// The tables have no statistics yet, so a join could be planned as a loop within a loop. EXCEPT cannot.
		stray, err := query(ctx, pg, fmt.Sprintf(`WITH nodes (key) AS (%s)
			SELECT %s FROM %s EXCEPT SELECT key FROM nodes GROUP BY 1 HAVING count(key) = 1 LIMIT 1`,
			strings.Join(keys, " UNION ALL "), column, sql.Quote(edges.name)), nil)
		if err != nil {
			return err
		} else if len(stray.Rows) > 0 {
			return fault.Input("a %s edge needs exactly one %s node with the %s %v", edges.shape.Type, end.Label, key, stray.Rows[0][0])
		}
	}
	return nil
}

// finish creates the indexes, and runs the dataset's own SQL.
func (c *conn) finish(ctx context.Context, l *layout, data database.Records) error {
	// Constraints go first, so that they serve for the indexes on the same columns.
	for _, unique := range []bool{true, false} {
		for _, item := range data.Indexes() {
			if item.Is(cypher.Unique) != unique || (Vendor{}).Lacks(item, "") != "" {
				continue
			}
			if err := c.Create(ctx, item); err != nil {
				return fmt.Errorf("create the %s: %w", item, err)
			}
		}
	}
	for _, t := range l.tables {
		if err := c.indexEdges(ctx, l, t); err != nil {
			return err
		}
	}
	for _, text := range data.SQL() {
		err := c.use(ctx, func(ctx context.Context, pg *pgconn.PgConn) error { return script(ctx, pg, text) })
		if database.CauseOf(err) == database.Invalid {
			return fault.Input("the dataset's sql: %w", err)
		} else if err != nil {
			return err
		}
	}
	return c.RefreshStatistics(ctx)
}

// indexEdges gives what a graph database has without asking: a way from a node to its edges in both directions, and on to their ends.
func (c *conn) indexEdges(ctx context.Context, l *layout, t *newTable) error {
	if !t.holdsEdges() {
		return nil
	}
	err := errors.Join(c.index(ctx, t.name, false, fromColumn, toColumn), c.index(ctx, t.name, false, toColumn, fromColumn))
	for _, end := range t.shape.Ends {
		tables, key := l.nodesAt(end)
		for i := 0; i < len(tables) && err == nil; i++ {
			err = c.index(ctx, tables[i], false, key)
		}
	}
	return err
}
