package postgresql

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/benchgraph/benchgraph/internal/database"
)

func node(label, property string, value any) database.Record {
	return database.Record{Shape: &database.Shape{Labels: []string{label}, Properties: []string{property}}, Values: []any{value}}
}

func layOut(records ...database.Record) (l *layout, err error) {
	l = &layout{targets: map[string]*target{}}
	for _, r := range records {
		err = cmp.Or(err, l.note(r))
	}
	return l, cmp.Or(err, l.name())
}

func TestAColumnTakesItsTypeFromAnyRow(t *testing.T) {
	l, err := layOut(node(`A"`, "list", []any{}), node(`A"`, "list", []any{nil, int64(1)}), node(`A"`, "list", []any{}),
		node(`A"`, "late", nil), node(`A"`, "late", 0.5), node(`A"`, "never", nil))
	const want = `CREATE TABLE "A""" ("list" bigint[], "late" double precision, "never" text);`
	if err != nil || len(l.tables) != 1 || !strings.HasPrefix(l.tables[0].create(), want) {
		t.Errorf("%s, %v", l.tables[0].create(), err)
	}
}

func TestWhatTablesWouldChangeIsRefused(t *testing.T) {
	end := database.End{Label: "A", Key: "id"}
	edge := database.Record{Shape: &database.Shape{Type: "A", Ends: [2]database.End{end, end}}, Values: []any{int64(1), int64(1)}}
	for want, records := range map[string][]database.Record{
		"p is a text here, and a bigint": {node("A", "p", int64(1)), node("A", "p", "1")},
		"no column can hold the place":   {node("A", "place", dbtype.Point2D{})},
		"no column can hold the mixed":   {node("A", "mixed", []any{int64(1), "1"})},
		`"_from" is reserved`:            {node("A", "_from", "x")},
		`cannot be called "A:B"`:         {node("A:B", "p", "x")},
		`cannot be called "A"`:           {node("A", "id", int64(1)), edge},
		`cannot be called "éé`:           {node(strings.Repeat("é", 32), "p", "x")},
	} {
		_, err := layOut(records...)
		if _, skipped := errors.AsType[*database.UnsupportedError](err); !skipped || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}
