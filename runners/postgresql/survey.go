package postgresql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/sql"
)

// Survey asks each table for its census and, in a scan, for its rows.
func (c *conn) Survey(ctx context.Context, scan bool, limit int) (statements []database.Statement, _ func([]*database.Result) []*database.Result, _ error) {
	tables, err := c.tables(ctx)
	for _, t := range tables {
		statements = append(statements, database.Statement{Text: t.census()})
		scan = scan && (!t.holdsEdges() || strings.Contains(t.comment, endsSeparator))
	}
	for i := 0; i < len(tables) && scan; i++ {
		// A bare t would be a column of that name, if there is one.
		text := fmt.Sprintf("SELECT coalesce(t.*) FROM ONLY %s t LIMIT %d", sql.Quote(tables[i].name), limit+1)
		statements = append(statements, database.Statement{Text: text})
	}
	return statements, func(results []*database.Result) []*database.Result {
		nodes, edges := &database.Result{}, &database.Result{}
		for i, t := range tables {
			if t.holdsEdges() {
				edges.Rows = append(edges.Rows, results[i].Rows...)
			} else {
				nodes.Rows = append(nodes.Rows, results[i].Rows...)
			}
		}
		if !scan {
			return []*database.Result{nodes, edges}
		}
		return append([]*database.Result{nodes, edges}, link(tables, results[len(tables):])...)
	}, err
}

func (t table) census() string {
	var labels, keys []string
	for _, label := range t.labels() {
		labels = append(labels, sql.Literal(label))
	}
	for _, column := range slices.DeleteFunc(slices.Clone(t.columns), isKeyColumn) {
		keys = append(keys, fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s END", sql.Quote(column), sql.Literal(column)))
	}
	return fmt.Sprintf("SELECT ARRAY[%s]::text[], array_remove(ARRAY[%s]::text[], NULL), count(*) FROM ONLY %s GROUP BY 2",
		strings.Join(labels, ", "), strings.Join(keys, ", "), sql.Quote(t.name))
}

// link gives the nodes and edges of a scan their ids, and the edges those of their ends.
// A node that edges can find is known by its key, so that it stays the same when it changes. All else is known by its content.
func link(tables []table, scans []*database.Result) []*database.Result {
	nodes, edges := &database.Result{}, &database.Result{}
	copies, found := map[string]int{}, map[[2]string]string{}
	unique := func(id string) string {
		copies[id]++
		return fmt.Sprint(copies[id], " ", id)
	}
	for i, t := range tables {
		ends := t.endsIn(tables)
		for _, row := range scans[i].Rows {
			node, isNode := row[0].(dbtype.Node)
			if !isNode {
				continue
			}
			keys, known := map[string]string{}, fmt.Sprint(t.name, " ", node.Props)
			for _, end := range ends {
				if keys[end] = node.ElementId; !strings.HasSuffix(end, "."+idColumn) {
					keys[end] = fmt.Sprint(node.Props[end[strings.LastIndex(end, ".")+1:]])
				}
				known = t.name + " " + keys[end]
			}
			node.ElementId = unique(known)
			for end, key := range keys {
				found[[2]string{end, key}] = node.ElementId
			}
			nodes.Rows = append(nodes.Rows, []any{node})
		}
	}
	for i, t := range tables {
		from, to, _ := strings.Cut(t.comment, endsSeparator)
		for _, row := range scans[i].Rows {
			if edge, isEdge := row[0].(dbtype.Relationship); isEdge {
				edge.ElementId = unique(fmt.Sprint(t.name, " ", edge.StartElementId, " ", edge.EndElementId, " ", edge.Props))
				edge.StartElementId = found[[2]string{from, edge.StartElementId}]
				edge.EndElementId = found[[2]string{to, edge.EndElementId}]
				edges.Rows = append(edges.Rows, []any{edge})
			}
		}
	}
	return []*database.Result{nodes, edges}
}

// endsIn returns the ends, such as User.id, by which the tables' edges find t's nodes.
func (t table) endsIn(tables []table) (ends []string) {
	for _, other := range tables {
		for end := range strings.SplitSeq(other.comment, endsSeparator) {
			label := end[:max(0, strings.LastIndex(end, "."))]
			if other.holdsEdges() && (label == t.name || slices.Contains(t.labels(), label)) && !slices.Contains(ends, end) {
				ends = append(ends, end)
			}
		}
	}
	return ends
}
