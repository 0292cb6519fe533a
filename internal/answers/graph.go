package answers

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/database"
)

// The limits up to which a write's effect is compared value by value, and not only by counts.
const (
	// MaxScanned is the most nodes and relationships that the graph may have.
	MaxScanned = 250_000
	// MaxChanges is the most changes that the write may make.
	MaxChanges = 20_000
)

// An Effect is how a write changed the graph.
type Effect struct {
	// Counts has a row for each combination of labels or type and property names whose number changed.
	Counts *Table `json:"counts"`
	// Changes has a row for each node or relationship that was added or removed; a changed
	// one is both. It is nil past MaxScanned or MaxChanges.
	Changes *Table `json:"changes,omitempty"`
	// Growth is by the server's counters, and is not compared.
	Growth database.Counts `json:"-"`
}

// A Graph is a database's content at one moment, to tell afterwards what a write did.
type Graph struct {
	Counts database.Counts
	census map[string]int64
	// nodes and edges are by internal id, which holds within one server. They are nil in a large graph.
	nodes map[string]dbtype.Node
	edges map[string]dbtype.Relationship
	// statements read a later state in as much detail, and merge makes their results those of censusStatements and scanStatements.
	statements []database.Statement
	merge      func([]*database.Result) []*database.Result
}

var (
	censusStatements = []database.Statement{
		{Text: "MATCH (n) RETURN labels(n) AS labels, keys(n) AS keys, count(*) AS total"},
		{Text: "MATCH ()-[e]->() RETURN [type(e)] AS labels, keys(e) AS keys, count(*) AS total"},
	}
	scanStatements = []database.Statement{
		{Text: fmt.Sprintf("MATCH (n) RETURN n LIMIT %d", MaxScanned+1)},
		{Text: fmt.Sprintf("MATCH ()-[e]->() RETURN e LIMIT %d", MaxScanned+1)},
	}
)

// Survey reads the graph as it is now.
func Survey(ctx context.Context, c database.Conn) (*Graph, error) {
	counts, err := c.Counts(ctx)
	if err != nil {
		return nil, err
	}
	statements, merge, err := surveyOf(ctx, c, counts.Nodes+counts.Edges <= MaxScanned)
	var results []*database.Result
	if err == nil {
		results, err = c.Transact(database.WithTimeout(ctx, database.ScanTimeout), statements, false)
	}
	if err != nil {
		return nil, fmt.Errorf("read the graph before writing: %w", err)
	}
	g := newGraph(merge(results))
	g.Counts = counts
	g.statements, g.merge = statements, merge
	return g, nil
}

func surveyOf(ctx context.Context, c database.Conn, scan bool) ([]database.Statement, func([]*database.Result) []*database.Result, error) {
	if surveyor, ok := c.(database.Surveyor); ok {
		return surveyor.Survey(ctx, scan, MaxScanned)
	}
	statements := censusStatements
	if scan {
		statements = slices.Concat(censusStatements, scanStatements)
	}
	return statements, slices.Clone, nil
}

// newGraph takes the results of censusStatements and, after a scan, of scanStatements.
func newGraph(results []*database.Result) *Graph {
	g := &Graph{census: map[string]int64{}}
	for i, what := range []string{"nodes", "relationships"} {
		for _, row := range results[i].Rows {
			labels, _ := ValueOf(row[0])
			keys, _ := ValueOf(row[1])
			total, _ := row[2].(int64)
			g.census[fmt.Sprintf("%s %s with the properties %s", what, asSet(labels), asSet(keys))] += total
		}
	}
	if scans := results[len(censusStatements):]; len(scans) > 0 && len(scans[0].Rows)+len(scans[1].Rows) <= MaxScanned {
		g.nodes, g.edges = byID[dbtype.Node](scans[0]), byID[dbtype.Relationship](scans[1])
	}
	return g
}

func byID[E dbtype.Entity](result *database.Result) map[string]E {
	entities := make(map[string]E, len(result.Rows))
	for _, row := range result.Rows {
		if entity, ok := row[0].(E); ok {
			entities[entity.GetElementId()] = entity
		}
	}
	return entities
}

// effect returns how after differs from g.
func (g *Graph) effect(after *Graph, rule Rule) (*Effect, error) {
	effect := &Effect{Counts: g.countChanges(after)}
	if g.nodes == nil || after.nodes == nil {
		return effect, nil
	}
	c := converter{ignore: rule.Ignore}
	var rows []Row
	for _, entity := range g.notIn(after) {
		rows = append(rows, Row{text("removed"), c.value(entity, 0)})
	}
	for _, entity := range after.notIn(g) {
		rows = append(rows, Row{text("added"), c.value(entity, 0)})
	}
	if len(rows) <= MaxChanges {
		effect.Changes = &Table{Columns: []string{"change", "element"}, Rows: sortRows(rows)}
	}
	return effect, c.err
}

func (g *Graph) countChanges(after *Graph) *Table {
	changes := maps.Clone(after.census)
	for group, total := range g.census {
		changes[group] -= total
	}
	table := &Table{Columns: []string{"elements", "change in number"}}
	for _, group := range slices.Sorted(maps.Keys(changes)) {
		if changes[group] != 0 {
			table.Rows = append(table.Rows, Row{text(group), integer(changes[group])})
		}
	}
	return table
}

// notIn returns the nodes, and the relationships as paths, that other lacks or holds with other content.
func (g *Graph) notIn(other *Graph) []any {
	var entities []any
	for id, node := range g.nodes {
		if twin, ok := other.nodes[id]; !ok || !unchanged(node, twin) {
			entities = append(entities, node)
		}
	}
	for id, edge := range g.edges {
		// An id can be used again, and a procedure can move an end.
		twin, ok := other.edges[id]
		if !ok || edge.StartElementId != twin.StartElementId || edge.EndElementId != twin.EndElementId || !unchanged(edge, twin) {
			ends := []dbtype.Node{g.nodes[edge.StartElementId], g.nodes[edge.EndElementId]}
			entities = append(entities, dbtype.Path{Nodes: ends, Relationships: []dbtype.Relationship{edge}})
		}
	}
	return entities
}

// unchanged looks twice, because the quick test takes NaN and reordered labels for changes.
func unchanged(before, after any) bool {
	if reflect.DeepEqual(before, after) {
		return true
	}
	a, _ := ValueOf(before)
	b, _ := ValueOf(after)
	return a.String() == b.String()
}
