package postgresql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/protocols/pgwire"
	"github.com/benchgraph/benchgraph/internal/sql"
	"github.com/benchgraph/benchgraph/results"
)

type conn struct{ *client }

func (*conn) Dialect() database.Dialect { return Vendor{} }

// UseDatabase has nothing to check, since a login fails without its database.
func (c *conn) UseDatabase(context.Context, bool) (string, error) {
	return cmp.Or(c.endpoint.Database, pgwire.Default), nil
}

func (*conn) StorageMode(context.Context) (results.StorageMode, error) { return "", nil }

func (*conn) Adapt(_ context.Context, text string) (string, error) { return text, nil }

// AwaitSchema has nothing to wait for: an index is in use when its statement ends.
func (*conn) AwaitSchema(context.Context) error { return nil }

// Counts takes every row of a table for a node or an edge, so that a user's own tables never pass for an empty database.
func (c *conn) Counts(ctx context.Context) (counts database.Counts, _ error) {
	tables, err := c.tables(ctx)
	if err != nil {
		return counts, err
	}
	for _, t := range tables {
		rows, err := database.Value[int64](database.WithTimeout(ctx, database.ScanTimeout), c, "SELECT count(*) FROM ONLY "+sql.Quote(t.name))
		if err != nil {
			return counts, err
		}
		if t.holdsEdges() {
			counts.Edges += rows
		} else {
			counts.Nodes += rows
		}
	}
	return counts, nil
}

// Schema has the functions, views and tables of the current schema. Indexes and rows go with their tables.
func (c *conn) Schema(ctx context.Context) (schema database.Schema, err error) {
	rows, err := database.Rows(ctx, c, `
		SELECT format('DROP %s IF EXISTS %s', kind, name) FROM (
			SELECT 'pg_class'::regclass, oid, relnamespace, oid::regclass::text,
				CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END
			FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S')
			UNION ALL SELECT 'pg_proc'::regclass, oid, pronamespace, oid::regprocedure::text, 'ROUTINE' FROM pg_proc
		) item (class, id, space, name, kind) JOIN pg_namespace n ON n.oid = space
		WHERE nspname = current_schema() AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = class AND objid = id AND deptype IN ('e', 'i'))
		ORDER BY 1`)
	for _, row := range rows {
		schema = append(schema, row[0].(string))
	}
	return schema, err
}

const dropTable = "DROP TABLE IF EXISTS "

// dropAll tries the statements until all have passed, which finds their order, or until none can.
const dropAll = `DECLARE
	waiting text[] := ARRAY[%s]::text[]; failed text[]; item text; dependents text;
BEGIN
	WHILE waiting <> '{}' LOOP
		failed := '{}';
		FOREACH item IN ARRAY waiting LOOP
			BEGIN EXECUTE item;
			EXCEPTION WHEN dependent_objects_still_exist THEN failed := failed || item; GET STACKED DIAGNOSTICS dependents = PG_EXCEPTION_DETAIL;
			END;
		END LOOP;
		IF failed = waiting THEN RAISE '%%', dependents; END IF;
		waiting := failed;
	END LOOP;
END`

// Drop drops all or nothing. CASCADE would take along whatever depends on an item, even another schema's tables.
func (c *conn) Drop(ctx context.Context, schema database.Schema) error {
	var statements, tables []string
	for _, item := range schema {
		if name, isTable := strings.CutPrefix(item, dropTable); isTable {
			tables = append(tables, name)
		} else {
			statements = append(statements, sql.Literal(item))
		}
	}
	if len(tables) > 0 {
		// Tables that refer to each other can only go together.
		statements = append(statements, sql.Literal(dropTable+strings.Join(tables, ", ")))
	}
	_, err := c.Run(database.WithTimeout(ctx, database.ScanTimeout), "DO "+sql.Literal(fmt.Sprintf(dropAll, strings.Join(statements, ", "))), nil)
	if refusal := database.Refused(err); refusal != nil && refusal.Code == "PostgreSQL.P0001" {
		dependents, _, _ := strings.Cut(refusal.Message, "; PL/pgSQL")
		return fmt.Errorf("benchgraph deletes nothing, because %s", dependents)
	}
	return err
}

// DeleteGraph leaves alone the tables that Drop was not given, which are somebody else's.
func (*conn) DeleteGraph(context.Context) error { return nil }

// RefreshStatistics also marks the pages that an index can answer for alone.
func (c *conn) RefreshStatistics(ctx context.Context) error {
	return c.vacuum(ctx, "VACUUM (ANALYZE) ", false)
}

func (Vendor) TidyTables(ctx context.Context, c database.Conn, made database.Schema) error {
	return c.(*conn).vacuumTables(ctx, made, "VACUUM ", true)
}

func (c *conn) vacuum(ctx context.Context, command string, renew bool) error {
	schema, err := c.Schema(ctx)
	return cmp.Or(err, c.vacuumTables(ctx, schema, command, renew))
}

// vacuumTables gives the command to the tables that have rows. Of an empty one, the planner would then believe that it stays so,
// and scan it as it fills. With renew, such a table is made anew, unless another refers to it.
func (c *conn) vacuumTables(ctx context.Context, schema database.Schema, command string, renew bool) (err error) {
	ctx = database.WithTimeout(ctx, database.ScanTimeout)
	for i := 0; i < len(schema) && err == nil; i++ {
		name, isTable := strings.CutPrefix(schema[i], dropTable)
		if !isTable {
			continue
		}
		var filled bool
		if filled, err = database.Value[bool](ctx, c, "SELECT EXISTS (TABLE "+name+")"); filled {
			err = database.Execute(ctx, c, command+name)
		} else if err == nil && renew {
			if err = database.Execute(ctx, c, "TRUNCATE "+name); database.CauseOf(err) == database.Invalid {
				err = database.Execute(ctx, c, command+name)
			}
		}
	}
	return err
}

// Lacks the kinds for which SQL has no single form. A dataset's sql can create them.
func (v Vendor) Lacks(item cypher.Schema, version string) string {
	since := cypher.Never
	if item.Label+item.Type != "" && (item.Is(cypher.Index) || item.Is(cypher.Unique) || item.Is(cypher.Exists)) {
		since = ""
	}
	return item.Lacking(v.Title(), since, version)
}

// Create adds the item to each table of its label or type that has the columns. A label or a type needs no index.
func (c *conn) Create(ctx context.Context, item cypher.Schema) error {
	if reason := (Vendor{}).Lacks(item, ""); reason != "" {
		return &database.UnsupportedError{Reason: reason}
	}
	tables, err := c.tables(ctx)
	for i := 0; i < len(tables) && err == nil && len(item.Properties) > 0; i++ {
		t := tables[i]
		lacksColumn := slices.ContainsFunc(item.Properties, func(p string) bool { return !slices.Contains(t.columns, p) })
		switch {
		case lacksColumn || t.holdsEdges() != (item.Type != "") || !slices.Contains(t.labels(), item.Label+item.Type):
		case item.Is(cypher.Exists):
			err = database.Execute(ctx, c, fmt.Sprintf("ALTER TABLE %s ALTER %s SET NOT NULL", sql.Quote(t.name), columnList(item.Properties)))
		default:
			err = c.index(ctx, t.name, item.Is(cypher.Unique), item.Properties...)
		}
	}
	return err
}

// index creates an index, unless the table has one that is as good.
func (c *conn) index(ctx context.Context, table string, unique bool, columns ...string) error {
	names := make([]any, len(columns))
	for i, column := range columns {
		names[i] = column
	}
	found, err := c.Run(ctx, `
		SELECT 1 FROM pg_index WHERE indrelid = $table::text::regclass AND indisunique >= $unique AND indpred IS NULL AND $columns = ARRAY(
			SELECT attname::text FROM unnest(indkey) WITH ORDINALITY k (number, place)
			JOIN pg_attribute ON attrelid = indrelid AND attnum = number ORDER BY place)`,
		map[string]any{"table": sql.Quote(table), "unique": unique, "columns": names})
	if err != nil || len(found.Rows) > 0 {
		return err
	}
	kind := "INDEX"
	if unique {
		kind = "UNIQUE INDEX"
	}
	return database.Execute(ctx, c, fmt.Sprintf("CREATE %s ON %s (%s)", kind, sql.Quote(table), columnList(columns)))
}

func columnList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = sql.Quote(name)
	}
	return strings.Join(quoted, ", ")
}
