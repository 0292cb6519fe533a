package falkordb_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
	"github.com/redis/go-redis/v9"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/protocols/resp"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, statements ...string) database.Conn {
	t.Helper()
	conn := testbed.Connect(t, testbed.FalkorDB(t))
	must(t, database.Execute(t.Context(), conn, append([]string{"RETURN 1"}, statements...)...))
	return conn
}

func wantCounts(t *testing.T, conn database.Conn, want database.Counts) {
	t.Helper()
	if got, err := conn.Counts(t.Context()); got != want || err != nil {
		t.Errorf("the graph has %s, want %s: %v", got, want, err)
	}
}

var sameValues = cmp.Options{
	cmpopts.EquateNaNs(), cmpopts.EquateApprox(1e-7, 0),
	cmp.Comparer(func(a, b dbtype.Date) bool { return a.Time().Equal(b.Time()) }),
	cmp.Comparer(func(a, b dbtype.LocalDateTime) bool { return a.Time().Equal(b.Time()) }),
	cmp.Comparer(func(a, b dbtype.LocalTime) bool { return a.String() == b.String() }),
}

func TestEveryTypeOfValue(t *testing.T) {
	conn := connect(t, "CREATE (:A:`B b` {id: 1, tags: ['x']})-[:KNOWS {since: 0.5}]->()")
	from := dbtype.Node{ElementId: "0", Labels: []string{"A", "B b"}, Props: map[string]any{"id": int64(1), "tags": []any{"x"}}}
	to := dbtype.Node{ElementId: "1", Props: map[string]any{}}
	edge := dbtype.Relationship{ElementId: "0", Type: "KNOWS", StartElementId: "0", EndElementId: "1", Props: map[string]any{"since": 0.5}}
	for expression, want := range map[string]any{
		"null": nil, "'é\\n'": "é\n", "''": "", "9223372036854775807": int64(math.MaxInt64), "true": true, "false": false,
		"1.0": 1.0, "-1.5e-300": -1.5e-300, "0.0 / 0": math.NaN(), "-1.0 / 0": math.Inf(-1),
		"[]": []any{}, "[1, [null, 'a']]": []any{int64(1), []any{nil, "a"}}, "{}": map[string]any{},
		"{k: {n: b}, e: [e]}": map[string]any{"k": map[string]any{"n": to}, "e": []any{edge}},
		"a":                   from, "e": edge, "p": dbtype.Path{Nodes: []dbtype.Node{from, to}, Relationships: []dbtype.Relationship{edge}},
		"point({latitude: 45.5, longitude: -16.25})": dbtype.Point2D{SpatialRefId: 4326, X: -16.25, Y: 45.5},
		"vecf32([0.5, -2])":                          []any{0.5, -2.0},
		"date('1969-12-31')":                         dbtype.Date(time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)),
		"localdatetime('2010-01-02T03:04:05')":       dbtype.LocalDateTime(time.Date(2010, 1, 2, 3, 4, 5, 0, time.UTC)),
		"localtime('03:04:05')":                      dbtype.LocalTime(time.Date(0, 1, 1, 3, 4, 5, 0, time.UTC)),
		"duration({hours: 1, seconds: 2})":           dbtype.Duration{Seconds: 3602},
	} {
		result, err := conn.Read(t.Context(), "MATCH p = (a)-[e]->(b) RETURN "+expression+" AS v", nil)
		must(t, err)
		if diff := cmp.Diff(&database.Result{Columns: []string{"v"}, Rows: [][]any{{want}}}, result, sameValues); diff != "" {
			t.Errorf("%s: %s", expression, diff)
		}
	}
	for _, value := range []any{
		nil, true, int64(math.MinInt64), 1.0, 1e-7, "", "\"'\\ \\u0041 \r\n\t é😀 $x` RETURN 1 //",
		[]any{int64(1), []any{}}, map[string]any{"a b": map[string]any{"from": nil}},
	} {
		result, err := conn.Read(t.Context(), "RETURN $v", map[string]any{"v": value})
		must(t, err)
		if diff := cmp.Diff([][]any{{value}}, result.Rows); diff != "" {
			t.Errorf("the parameter %q: %s", value, diff)
		}
	}
}

func TestExplainRunsNothing(t *testing.T) {
	conn := connect(t, "CREATE (:A {id: 1})-[:E]->(:A {id: 2})", "CREATE INDEX FOR (a:A) ON (a.id)")
	schema, err := conn.Schema(t.Context())
	must(t, err)
	for want, texts := range map[database.Effect][]string{
		database.Reads: {"MATCH (a:A {id: $id}) RETURN a LIMIT $n", "MATCH (Create) RETURN Create", "CALL db.labels()", "UNWIND $rows AS r RETURN r.id"},
		database.Writes: {
			"CREATE ()", "EXPLAIN CREATE ()", "MERGE (:B {id: $id})", "MATCH (as:A) WITH as SET as.id = 0", "MATCH (a) REMOVE a:A", "MATCH (a) DELETE a",
			"FOREACH (i IN [1] | CREATE ())", "MATCH (a) CALL { WITH a CREATE () } RETURN a", "RETURN 1 AS x UNION CREATE () RETURN 2 AS x",
			"CREATE INDEX FOR (b:B) ON (b.id)", "DROP INDEX FOR (a:A) ON (a.id)", "CALL db.idx.fulltext.createNodeIndex('A', 'name')",
		},
	} {
		for _, text := range texts {
			if plan, err := conn.Explain(t.Context(), text); plan.Effect != want || err != nil {
				t.Errorf("%s: the effect is %d, want %d: %v", text, plan.Effect, want, err)
			}
		}
	}
	if _, err := conn.Read(t.Context(), "EXPLAIN CREATE ()", nil); database.Refused(err) == nil {
		t.Errorf("a write with read access gave %v", err)
	}
	wantCounts(t, conn, database.Counts{Nodes: 2, Edges: 1})
	if after, err := conn.Schema(t.Context()); !cmp.Equal(after, schema) {
		t.Errorf("the schema went from %q to %q: %v", schema, after, err)
	}
}

// Left to its defaults, the server would go on with the write, and hold up every later one.
func TestAServerOfOursStopsAWriteAtItsTimeout(t *testing.T) {
	conn := connect(t)
	client := redis.NewClient(&redis.Options{Addr: strings.TrimPrefix(conn.Endpoint().URI, "redis://"), ReadTimeout: time.Minute, MaxRetries: -1})
	defer client.Close()
	const slow = "UNWIND range(1, 5000) AS a UNWIND range(1, 5000) AS b WITH max(a + b) AS most CREATE (:A {most: most})"
	if err := client.Do(t.Context(), "GRAPH.QUERY", resp.DefaultGraph, slow, "TIMEOUT", 20).Err(); err == nil || err.Error() != "Query timed out" {
		t.Errorf("the write gave %v", err)
	}
	wantCounts(t, conn, database.Counts{})
}

func TestAnAnswerThatMayBeCutIsAnError(t *testing.T) {
	conn := testbed.Connect(t, testbed.FalkorDB(t, "RESULTSET_SIZE=5"))
	must(t, database.Execute(t.Context(), conn, "UNWIND range(1, 4) AS i RETURN i", "UNWIND range(1, 9) AS i CREATE (:A {id: i})"))
	if err := database.Execute(t.Context(), conn, "MATCH (a) RETURN a.id"); err == nil || !strings.Contains(err.Error(), "RESULTSET_SIZE") {
		t.Errorf("nine rows gave %v", err)
	}
}

func TestSchemaIsInUseOnceAwaited(t *testing.T) {
	conn := connect(t, "UNWIND range(1, 30000) AS i CREATE (:A {id: i, same: 1})")
	must(t, conn.Create(t.Context(), cypher.Schema{Kind: cypher.Unique, Label: "A", Properties: []string{"id"}}))
	must(t, conn.AwaitSchema(t.Context()))
	for _, procedure := range []string{"indexes", "constraints"} {
		if status, err := database.Value[string](t.Context(), conn, "CALL db."+procedure+"() YIELD status"); status != "OPERATIONAL" {
			t.Errorf("%s are %q: %v", procedure, status, err)
		}
	}
	must(t, conn.Create(t.Context(), cypher.Schema{Kind: cypher.Unique, Label: "A", Properties: []string{"same"}}))
	if err := conn.AwaitSchema(t.Context()); err == nil || !strings.Contains(err.Error(), "breaks a constraint on A") {
		t.Errorf("a broken constraint gave %v", err)
	}
	testbed.Wipe(t, conn)
	if schema, err := conn.Schema(t.Context()); len(schema) > 0 || err != nil {
		t.Errorf("a wipe left %q: %v", schema, err)
	}
	wantCounts(t, conn, database.Counts{})
}
