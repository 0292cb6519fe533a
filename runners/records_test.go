package runners_test

import (
	"context"
	"fmt"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
)

func (r *ring) Indexes() []cypher.Schema {
	return []cypher.Schema{{Kind: cypher.Unique, Label: "Item", Properties: []string{"id"}}}
}

func (r *ring) SQL() []string { return []string{`CREATE TABLE "Written" ()`} }

func (r *ring) EachRecord(_ context.Context, visit func(database.Record) error) (err error) {
	// An import reads the records twice.
	if r.passes++; r.passes%2 == 1 {
		r.imports++
	}
	item := &database.Shape{Labels: []string{"Item"}, Properties: []string{"id", "name"}}
	end := database.End{Label: "Item", Key: "id"}
	next := &database.Shape{Type: "NEXT", Ends: [2]database.End{end, end}, Properties: []string{"step"}}
	for i := int64(0); i < r.size && err == nil; i++ {
		if err = visit(database.Record{Shape: item, Values: []any{i, fmt.Sprint("a,\"b\"\n", i)}}); err == nil {
			err = visit(database.Record{Shape: next, Values: []any{i, (i + 1) % r.size, i}})
		}
	}
	return err
}

// inSQL has the statements of the conformance suite for a server that speaks no Cypher.
var inSQL = map[string]string{
	soundLinks: `SELECT count(*) FROM "Item" a JOIN "NEXT" e ON e._from = a.id JOIN "Item" b ON b.id = e._to
		WHERE e.step = a.id AND (b.id = a.id + 1 OR b.id = 0) AND a.name = E'a,"b"\n' || a.id`,
	createNode:   `INSERT INTO "Written" DEFAULT VALUES`,
	busyQuery:    "SELECT sum(i) FROM generate_series(1, 300000) i",
	createTheirs: "INSERT INTO theirs VALUES (1)",
	deleteTheirs: "DELETE FROM theirs",
}

// spoken returns a statement in the server's language.
func spoken(c database.Conn, text string) string {
	if database.LanguageOf(c) == database.SQL {
		return inSQL[text]
	}
	return text
}
