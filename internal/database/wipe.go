package database

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Quote returns a name as a Cypher identifier.
func Quote(name string) string {
	// Neo4j reads the escape of a backtick as one.
	return "`" + strings.NewReplacer("`", "``", `\u0060`, "``").Replace(name) + "`"
}

// A Schema has, for each constraint and index of a database, the statement that drops it.
type Schema []string

// Schema lists constraints before indexes. It leaves out Neo4j's built-in lookup indexes.
func (c *Client) Schema(ctx context.Context) (Schema, error) {
	type listing struct {
		text string
		drop func(row []any) string
	}
	byName := func(kind string) func([]any) string {
		return func(row []any) string { return "DROP " + kind + " " + quoteAll(row[0], "") }
	}
	listings := []listing{
		{"SHOW CONSTRAINTS YIELD name", byName("CONSTRAINT")},
		{"SHOW INDEXES YIELD name, type, owningConstraint WHERE type <> 'LOOKUP' AND owningConstraint IS NULL RETURN name", byName("INDEX")},
	}
	if c.Dialect == Memgraph {
		listings = []listing{{"SHOW CONSTRAINT INFO", dropMemgraphConstraint}, {"SHOW INDEX INFO", dropMemgraphIndex}}
	}
	var schema Schema
	for i := 0; i < len(listings); i++ {
		result, err := c.Run(ctx, listings[i].text, nil)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", listings[i].text, err)
		}
		for _, row := range result.Rows {
			if drop := listings[i].drop(row); drop != "" {
				schema = append(schema, drop)
			} else if len(listings) == 2 {
				// Only releases that have vector indexes know the statement that names them.
				listings = append(listings, listing{"SHOW VECTOR INDEX INFO", byName("VECTOR INDEX")})
			}
		}
	}
	return schema, nil
}

// quoteAll quotes a name or a list of names, each after prefix.
func quoteAll(names any, prefix string) string {
	list, ok := names.([]any)
	if !ok {
		list = []any{names}
	}
	quoted := make([]string, len(list))
	for i, name := range list {
		quoted[i] = prefix + Quote(fmt.Sprint(name))
	}
	return strings.Join(quoted, ", ")
}

func dropMemgraphConstraint(row []any) string {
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

// dropMemgraphIndex returns nothing for a vector index, whose name is not in the row.
func dropMemgraphIndex(row []any) string {
	kind, on := fmt.Sprint(row[0]), ":"+quoteAll(row[1], "")
	if row[2] != nil {
		// A dot leads into a map.
		on += "(" + strings.ReplaceAll(quoteAll(row[2], ""), ".", "`.`") + ")"
	}
	switch name := textIndexName.FindStringSubmatch(kind); {
	case name != nil:
		return "DROP TEXT INDEX " + Quote(name[1])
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

// Wipe deletes every node and edge, and every constraint and index but those in keep.
func (c *Client) Wipe(ctx context.Context, keep Schema) error {
	schema, err := c.Schema(ctx)
	if err != nil {
		return err
	}
	for _, drop := range schema {
		if slices.Contains(keep, drop) {
			continue
		}
		if _, err := c.Run(ctx, drop, nil); err != nil {
			return fmt.Errorf("%s: %w", drop, err)
		}
	}
	// Edges go first, so that no node brings an unbounded number of them into one transaction.
	const batch = 50_000
	for _, pattern := range []string{"()-[x]->()", "(x)"} {
		text := fmt.Sprintf("MATCH %s WITH x LIMIT %d DELETE x RETURN count(*)", pattern, batch)
		for deleted := int64(batch); deleted == batch; {
			if deleted, err = Value[int64](ctx, c, text); err != nil {
				return fmt.Errorf("empty the database: %w", err)
			}
		}
	}
	return nil
}
