package workloads

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

func oneQuery(t *testing.T, body string, beside ...string) *Query {
	t.Helper()
	return define(t, "queries: {g: {q: "+body+"}}", beside...).query("g/q")
}

func TestEffects(t *testing.T) {
	type effects struct{ Writes, AutoCommit bool }
	for body, want := range map[string]effects{
		`"MATCH (n {set: 'create'}) RETURN n.delete // merge"`:            {},
		`{class: read, cypher: "MATCH (n) SET n.a = 1"}`:                  {Writes: true},
		`{neo4j: RETURN 1, memgraph: CREATE ()}`:                          {Writes: true},
		`"RETURN 1; CREATE ()"`:                                           {Writes: true},
		`{cypher: RETURN 1, writes: true}`:                                {Writes: true},
		`"CALL db.index.fulltext.queryNodes('i', 'x')"`:                   {},
		`"CALL apoc.periodic.iterate('a', 'b', {})"`:                      {true, true},
		`{cypher: CALL pagerank.get(), writes: false}`:                    {},
		`"CALL { CREATE () } IN 2 CONCURRENT TRANSACTIONS OF 10 ROWS"`:    {true, true},
		`"USING PERIODIC COMMIT 10 CREATE ()"`:                            {true, true},
		`"MATCH (transactions) WITH transactions WHERE true CREATE (:A)"`: {Writes: true},
		`"MATCH (n {a: 1}) WHERE n IN transactions CREATE (:A)"`:          {Writes: true},
		`"CREATE INDEX ON :A(b)"`:                                         {true, true},
		`FREE MEMORY`:                                                     {true, true},
		`show indexes`:                                                    {AutoCommit: true},
	} {
		q := bind(t, oneQuery(t, body), neo4j.Name)
		if got := (effects{q.Writes, q.AutoCommit}); got != want {
			t.Errorf("%s: got %+v", body, got)
		}
	}
}

func TestClassInAnyLetterCase(t *testing.T) {
	if q := oneQuery(t, "{class: Analytical, cypher: RETURN 1}"); q.Class != querygen.Analytical {
		t.Errorf("the class is %q", q.Class)
	}
}

func TestLinesAreOneStatement(t *testing.T) {
	got := oneQuery(t, `"// two nodes\nCREATE (:A)\nCREATE (:B)\n"`).Text.For(neo4j.Name)
	if diff := cmp.Diff([]string{"CREATE (:A)\nCREATE (:B)"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestUnsupported(t *testing.T) {
	q := oneQuery(t, `{memgraph: {cypher: RETURN 1, since: 3.10}}`)
	for _, c := range []struct {
		dialect       string
		version, want string
	}{
		{memgraph.Name, "3.9.1", "it needs Memgraph 3.10 or later"},
		{memgraph.Name, "v3.12.0", ""},
		{memgraph.Name, "", ""},
		{neo4j.Name, "5.26.30", "it has no text for Neo4j"},
	} {
		if got := q.Unsupported(vendors.All().Named(c.dialect), c.version); got != c.want {
			t.Errorf("%s %s: got %q", c.dialect, c.version, got)
		}
	}
}

func TestAQueryDoesNotRunWithoutItsInvariant(t *testing.T) {
	for invariant, runs := range map[string]bool{
		"RETURN true": false,
		"{cypher: RETURN true, sql: SELECT true}": true,
		"{cypher: RETURN true, sql: {skip: why}}": true,
		"{neo4j: RETURN true}":                    true,
	} {
		q := oneQuery(t, "{cypher: RETURN 1, sql: SELECT 1, expect: {invariants: ["+invariant+"]}}")
		if reason := q.Unsupported(vendors.All().Named("postgresql"), ""); (reason == "") != runs {
			t.Errorf("%s: got %q", invariant, reason)
		}
	}
}

func TestFingerprintCoversEveryVendor(t *testing.T) {
	const body = `{neo4j: "RETURN $a", memgraph: "RETURN $a, $b", description: x, parameters: {a: {uniform: [1, 1000]}, b: 2}}`
	fingerprint := func(body string, dialect string) string {
		return querygen.Isolated(1, bind(t, oneQuery(t, body), dialect), 1).Fingerprint()
	}
	base := fingerprint(body, neo4j.Name)
	if fingerprint(body, memgraph.Name) != base || fingerprint(strings.Replace(body, "x", "y", 1), neo4j.Name) != base {
		t.Error("the vendor or the description changed the fingerprint")
	}
	for old, edited := range map[string]string{"$a, $b": "$b, $a", `"RETURN $a"`: `"RETURN -$a"`, "1000": "1001", "b: 2": "b: 2.0"} {
		if fingerprint(strings.Replace(body, old, edited, 1), neo4j.Name) == base {
			t.Errorf("changing %s to %s kept the fingerprint", old, edited)
		}
	}
	q := oneQuery(t, body)
	onNeo4j, onMemgraph := firstParams(bind(t, q, neo4j.Name)), firstParams(bind(t, q, memgraph.Name))
	if len(onNeo4j) != 1 || onNeo4j["a"] != onMemgraph["a"] {
		t.Errorf("Neo4j gets %v and Memgraph %v", onNeo4j, onMemgraph)
	}
}

func TestParameterFiles(t *testing.T) {
	const body = `{cypher: "RETURN $id, $name", parameters: {"id, name": {csv: p.csv, pick: sequence}}}`
	for name, text := range map[string]string{
		"clean":           "id,name\n1,Ann\n2,Bo\n",
		"other order":     "name,x,id\n,note,\nAnn,,1\nBo,,2",
		"typed header":    "id:INT|name:STRING\n1|Ann\n2|Bo\n",
		"from Excel":      "\ufeffPeople;\r\n;\r\nID;Name\r\n1;Ann\r\n;\r\n2;Bo\r\n",
		"quoted and tabs": "\"id\"\t\"name\"\n\"1\"\t\"Ann\"\n\"2\"\t\"Bo\"\n",
	} {
		q := bind(t, oneQuery(t, body, "p.csv", text), neo4j.Name)
		if got := firstParams(q); q.Limit() != 2 || !cmp.Equal(got, map[string]any{"id": int64(1), "name": "Ann"}) {
			t.Errorf("%s: %d rows, starting with %v", name, q.Limit(), got)
		}
	}
	for text, want := range map[string]string{
		"id,names\n1,Ann\n":          `no column "name"; did you mean names?`,
		"id,name\n":                  "no row below its header",
		"id,name\n1,Ann\nn/a,Bo\n":   `p.csv:3: "n/a" leaves the type of column id unclear`,
		"id,name\n\"1,234\",Ann\n":   "unclear",
		"id,name\n1.23457E+11,Ann\n": "unclear",
		"id,name\n007,Ann\n":         "unclear",
	} {
		_, err := Load(write(t, "w.yaml", "queries: {g: {q: "+body+"}}", "p.csv", text))
		wantInputError(t, err, want)
	}
}

// someFiles stands in for a dataset.
type someFiles []string

func (f someFiles) Find(context.Context, ...string) ([]string, error) { return f, nil }

func TestParameterFilesOfTheDataset(t *testing.T) {
	q := oneQuery(t, `{cypher: "RETURN $since, $tags", parameters: {"since, tags": {csv: {
		file: "**/p.txt", columns: [startDate, tags], types: [localdatetime, "string[]"]}}}}`)
	client := offline(neo4j.Name)
	got := firstParams(must(q.Bind(t.Context(), client, someFiles{write(t, "p.txt", "tags|startDate\na;b|1275393600000\n")})))
	if text := fmt.Sprint(got); !strings.Contains(text, "2010-06-01T12:00:00") || !strings.Contains(text, "tags:[a b]") {
		t.Error(text)
	}
	_, err := q.Bind(t.Context(), client, someFiles{})
	wantInputError(t, err, "the dataset has no file **/p.txt")
}

func TestFileParameterIsKnownByItsContent(t *testing.T) {
	q := oneQuery(t, `{cypher: RETURN $path, parameters: {path: {file: f}}}`)
	bindTo := func(path string) querygen.Query {
		return must(q.Bind(t.Context(), offline(neo4j.Name), someFiles{path}))
	}
	path := write(t, "f", "same")
	if !q.NeedsLocalServer() || firstParams(bindTo(path))["path"] != path {
		t.Errorf("the parameters are %v", firstParams(bindTo(path)))
	}
	if id := bindTo(path).Identity; bindTo(write(t, "f", "same")).Identity != id || bindTo(write(t, "f", "other")).Identity == id {
		t.Error("the identity must follow the content and not the path")
	}
}

func TestRowExpectations(t *testing.T) {
	for rows, want := range map[string]Check{
		"2":        {"rows of q: 2", false, "2 to 5"},
		"[2, 5]":   {"rows of q: 2 to 5", true, "2 to 5"},
		"{min: 3}": {"rows of q: at least 3", false, "2 to 5"},
		"{max: 9}": {"rows of q: 0 to 9", true, "2 to 5"},
	} {
		q := oneQuery(t, "{cypher: RETURN 1, expect: {rows: "+rows+"}}")
		if diff := cmp.Diff([]Check{want}, must(q.Check(t.Context(), offline(neo4j.Name), Outcome{Successes: 9, MinRows: 2, MaxRows: 5}))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAWriteMustChangeSomething(t *testing.T) {
	for _, c := range []struct {
		body    string
		changed *int64
		missed  bool
	}{
		{"MATCH (n) DELETE n", new(int64(0)), true},
		{"MATCH (n) DELETE n", new(int64(1)), false},
		{"MATCH (n) DELETE n", nil, false},
		{"{cypher: MATCH (n) DELETE n, expect: {changes: false}}", new(int64(0)), false},
		{"FREE MEMORY", new(int64(0)), false},
	} {
		checks := must(oneQuery(t, c.body).Check(t.Context(), offline(neo4j.Name), Outcome{Successes: 9, Changed: c.changed}))
		if missed := len(checks) > 0 && !checks[0].Passed; missed != c.missed {
			t.Errorf("%s: %+v", c.body, checks)
		}
	}
}
