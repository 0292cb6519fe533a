package workloads

import (
	"context"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

// A plannedConn is a stand-in that says the same of every statement.
type plannedConn struct {
	database.Conn
	effect database.Effect
	err    error
}

func (plannedConn) Dialect() database.Dialect { return neo4j.Vendor{} }

func (c plannedConn) Explain(context.Context, string) (database.Plan, error) {
	return database.Plan{Effect: c.effect}, c.err
}

func TestDoubtAboutALoggedQueryIsAWrite(t *testing.T) {
	refusing := plannedConn{err: &database.Refusal{Code: "SyntaxError"}}
	for _, c := range []struct {
		conn   plannedConn
		text   string
		writes bool
	}{
		{plannedConn{effect: database.Reads}, "MATCH (n) RETURN n", false},
		{plannedConn{effect: database.Writes}, "MATCH (n) RETURN n", true},
		{plannedConn{effect: database.Reads}, "MATCH (n) DELETE n", true},
		{plannedConn{effect: database.Reads}, "CALL my.procedure()", true},
		{plannedConn{effect: database.Unknown}, "REBUILD n", true},
		{refusing, "MATCH (n) RETURN n", false},
		{refusing, "REBUILD n", true},
	} {
		j, err := Gate{Conn: c.conn}.Judge(t.Context(), []string{c.text})
		if err != nil || j.Writes != c.writes || (j.Refusal != nil) != (c.conn.err != nil) {
			t.Errorf("%s on %+v: got %+v, %v", c.text, c.conn, j, err)
		}
	}
}
