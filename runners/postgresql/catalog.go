package postgresql

import (
	"context"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/database"
)

// The columns that are not properties: the keys of an edge's ends, and that of a node which has none among its properties.
const (
	fromColumn = "_from"
	toColumn   = "_to"
	idColumn   = "_id"
)

// unlabelled is the table of the nodes without a label.
const unlabelled = "_nodes"

// endsSeparator divides the comment of an edge's table, such as `User.id -> User.id`, which says where its ends are.
const endsSeparator = " -> "

func isKeyColumn(name string) bool { return name == fromColumn || name == toColumn || name == idColumn }

// A table holds the nodes of one set of labels, named as in `Message:Post`, or edges of one type.
// A type with several kinds of ends has a table for each, named as in `LIKES(Person,Post)`.
type table struct {
	name, comment string
	columns       []string
}

func (t table) holdsEdges() bool { return slices.Contains(t.columns, fromColumn) }

func labelsOf(table string) []string {
	if table == unlabelled {
		return nil
	}
	return strings.Split(table, ":")
}

// labels has the type of edges.
func (t table) labels() []string {
	if edgeType, _, _ := strings.Cut(t.name, "("); t.holdsEdges() {
		return []string{edgeType}
	}
	return labelsOf(t.name)
}

// tables lists those of the current schema, which together are the graph. An extension's own are left out.
func (c *conn) tables(ctx context.Context) (tables []table, err error) {
	rows, err := database.Rows(ctx, c, `
		SELECT relname::text, coalesce(obj_description(c.oid, 'pg_class'), ''),
			ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'p') AND nspname = current_schema()
			AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
		ORDER BY 1`)
	for _, row := range rows {
		t := table{name: row[0].(string), comment: row[1].(string)}
		for _, column := range row[2].([]any) {
			t.columns = append(t.columns, column.(string))
		}
		tables = append(tables, t)
	}
	return tables, err
}
