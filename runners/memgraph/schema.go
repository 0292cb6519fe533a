package memgraph

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
)

// Schema lists triggers first, so that none fires while the rest is removed.
func (c *conn) Schema(ctx context.Context) (schema database.Schema, err error) {
	list := func(text string, drop func(row []any) string) {
		var rows [][]any
		if err == nil {
			rows, err = database.Rows(ctx, c, text)
		}
		for _, row := range rows {
			schema = append(schema, drop(row))
		}
	}
	list("SHOW TRIGGERS", func(row []any) string { return dropTrigger + quoteAll(row[0], "") })
	list("SHOW CONSTRAINT INFO", dropConstraint)
	list("SHOW INDEX INFO", dropIndex)
	// Only releases that have vector indexes know the statement that names them.
	if slices.Contains(schema, "") {
		list("SHOW VECTOR INDEX INFO", func(row []any) string { return "DROP VECTOR INDEX " + quoteAll(row[0], "") })
	}
	return schema.Without(database.Schema{""}), err
}

const dropTrigger = "DROP TRIGGER "

// count returns how many items of a schema begin with one of the prefixes.
func count(schema database.Schema, prefixes ...string) (n int) {
	for _, item := range schema {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(item, prefix) }) {
			n++
		}
	}
	return n
}

// quoteAll quotes a name or a list of names, each after prefix.
func quoteAll(names any, prefix string) string {
	list, ok := names.([]any)
	if !ok {
		list = []any{names}
	}
	quoted := make([]string, len(list))
	for i, name := range list {
		quoted[i] = prefix + cypher.Quote(fmt.Sprint(name))
	}
	return strings.Join(quoted, ", ")
}

func dropConstraint(row []any) string {
	on, properties := "DROP CONSTRAINT ON (n:"+quoteAll(row[1], "")+") ASSERT ", quoteAll(row[2], "n.")
	switch row[0] {
	case "unique":
		return on + properties + " IS UNIQUE"
	case "exists":
		return on + "EXISTS (" + properties + ")"
	}
	// The server lists some types otherwise than it reads them.
	return on + properties + " IS TYPED " + strings.NewReplacer(" ", "", "BOOL", "BOOLEAN").Replace(fmt.Sprint(row[len(row)-1]))
}

var textIndexName = regexp.MustCompile(`text \(name: (.*)\)$`)

// dropIndex returns nothing for a vector index, whose name is not in the row.
func dropIndex(row []any) string {
	kind, on := fmt.Sprint(row[0]), ":"+quoteAll(row[1], "")
	if row[2] != nil {
		// A dot leads into a map.
		on += "(" + strings.ReplaceAll(quoteAll(row[2], ""), ".", "`.`") + ")"
	}
	switch name := textIndexName.FindStringSubmatch(kind); {
	case name != nil:
		return "DROP TEXT INDEX " + cypher.Quote(name[1])
	case strings.Contains(kind, "vector"):
		return ""
	case kind == "point":
		return "DROP POINT INDEX ON " + on
	case kind == "edge-property":
		return "DROP GLOBAL EDGE INDEX ON :(" + quoteAll(row[2], "") + ")"
	case strings.HasPrefix(kind, "edge-type"):
		return "DROP EDGE INDEX ON " + on
	}
	return "DROP INDEX ON " + on
}
