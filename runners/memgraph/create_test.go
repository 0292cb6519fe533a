package memgraph

import (
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

// render writes what a vendor would be sent for a schema, without what is the same in every statement.
func render(schema []cypher.Schema, vendor database.Dialect) string {
	var texts []string
	for _, item := range schema {
		switch {
		case vendor.Lacks(item, "") != "":
		case vendor.Name() == Name:
			texts = append(texts, createStatements(item)...)
		case item.Only == cypher.ForSyntax:
			texts = append(texts, item.Native)
		case len(item.Properties) > 0:
			texts = append(texts, neo4j.CreateStatement(item))
		}
	}
	return strings.NewReplacer("`", "", " IF NOT EXISTS", "", "CREATE ", "").Replace(strings.Join(texts, "; "))
}

func TestSchemaIsTranslated(t *testing.T) {
	const uniqueInNeo4j = "CONSTRAINT FOR (n:L) REQUIRE (n.p) IS UNIQUE"
	for _, c := range []struct{ script, memgraph, neo4j string }{
		{"CREATE INDEX ON :L", "INDEX ON :L", ""},
		{"create index on :`L`(`p`, q)", "INDEX ON :L(p, q)", "INDEX FOR (n:L) ON (n.p, n.q)"},
		{"CREATE RANGE INDEX i IF NOT EXISTS FOR (x:L) ON (x.p)", "INDEX ON :L(p)", "INDEX i FOR (n:L) ON (n.p)"},
		{"CREATE EDGE INDEX ON :T(p)", "EDGE INDEX ON :T(p)", "INDEX FOR ()-[n:T]-() ON (n.p)"},
		{"CREATE INDEX FOR ()-[r:T]->() ON r.p", "EDGE INDEX ON :T(p)", "INDEX FOR ()-[n:T]-() ON (n.p)"},
		{"CREATE LOOKUP INDEX l FOR (n) ON EACH labels(n)", "", ""},
		{"CREATE GLOBAL EDGE INDEX ON :(p)", "GLOBAL EDGE INDEX ON :(p)", ""},
		{"CREATE INDEX ON :L(a.b)", "INDEX ON :L(a.b)", ""},
		{"CREATE POINT INDEX ON :L(p)", "POINT INDEX ON :L(p)", "POINT INDEX FOR (n:L) ON (n.p)"},
		{"CREATE TEXT INDEX t FOR (x:L) ON (x.p)", "INDEX ON :L(p)", "TEXT INDEX t FOR (x:L) ON (x.p)"},
		{"CREATE TEXT INDEX t ON :L", "TEXT INDEX t ON :L", ""},
		{"CREATE FULLTEXT INDEX t FOR (x:L) ON EACH [x.p, x.q]", "TEXT INDEX t ON :L(p, q)", "FULLTEXT INDEX t FOR (n:L) ON EACH [n.p, n.q]"},
		{"CREATE FULLTEXT INDEX t FOR (x:L|M) ON EACH [x.p]", "", "FULLTEXT INDEX t FOR (x:L|M) ON EACH [x.p]"},
		{`CREATE VECTOR INDEX v ON :L(p) WITH CONFIG {"dimension": 3, "metric": "cos", "capacity": 9}`,
			`VECTOR INDEX v ON :L(p) WITH CONFIG {"dimension": 3, "metric": "cos", "capacity": 9}`,
			`VECTOR INDEX v FOR (n:L) ON (n.p) OPTIONS {indexConfig: {vector.dimensions: 3, vector.similarity_function: "cosine"}}`},
		{"CREATE VECTOR INDEX v FOR (x:L) ON x.p OPTIONS {indexConfig: {`vector.dimensions`: 3}}",
			`VECTOR INDEX v ON :L(p) WITH CONFIG {"dimension": 3, "capacity": 1000, "metric": "cos"}`,
			"VECTOR INDEX v FOR (x:L) ON x.p OPTIONS {indexConfig: {vector.dimensions: 3}}"},
		{"CREATE CONSTRAINT ON (u:L) ASSERT u.p IS UNIQUE", "CONSTRAINT ON (n:L) ASSERT n.p IS UNIQUE", uniqueInNeo4j},
		{"CREATE CONSTRAINT FOR (u:L) REQUIRE u.p IS UNIQUE", "CONSTRAINT ON (n:L) ASSERT n.p IS UNIQUE; INDEX ON :L(p)", uniqueInNeo4j},
		{"CREATE CONSTRAINT ON (u:L) ASSERT EXISTS (u.p)", "CONSTRAINT ON (n:L) ASSERT EXISTS (n.p)", "CONSTRAINT FOR (n:L) REQUIRE n.p IS NOT NULL"},
		{"CREATE CONSTRAINT FOR (u:L) REQUIRE (u.p) IS NODE KEY", "CONSTRAINT ON (n:L) ASSERT n.p IS UNIQUE; INDEX ON :L(p); CONSTRAINT ON (n:L) ASSERT EXISTS (n.p)",
			uniqueInNeo4j + "; CONSTRAINT FOR (n:L) REQUIRE n.p IS NOT NULL"},
		{"CREATE CONSTRAINT ON (u:L) ASSERT u.p IS TYPED integer", "CONSTRAINT ON (n:L) ASSERT n.p IS TYPED INTEGER", "CONSTRAINT FOR (n:L) REQUIRE n.p IS :: INTEGER"},
		{"CREATE INDEX i FOR (n:L) ON (n.p); CREATE INDEX ON :M(p); DROP INDEX i IF EXISTS", "INDEX ON :M(p)", "INDEX FOR (n:M) ON (n.p)"},
		{"CREATE INDEX ON :L(p); CREATE CONSTRAINT ON (n:L) ASSERT n.p IS UNIQUE; DROP INDEX ON :L(p)", "CONSTRAINT ON (n:L) ASSERT n.p IS UNIQUE", uniqueInNeo4j},
	} {
		var schema []cypher.Schema
		for text := range strings.SplitSeq(c.script, "; ") {
			change, ok := cypher.ParseSchema(text)
			if !ok {
				t.Errorf("%s was not understood", text)
			}
			schema = change.Apply(schema)
		}
		if memgraph, neo4j := render(schema, Vendor{}), render(schema, neo4j.Vendor{}); memgraph != c.memgraph || neo4j != c.neo4j {
			t.Errorf("%s:\n got %s | %s\nwant %s | %s", c.script, memgraph, neo4j, c.memgraph, c.neo4j)
		}
	}
	for _, text := range []string{"CREATE (index)", "CREATE index = (a)-[:E]->(b)", "CREATE INDEX ON", "DROP GRAPH"} {
		if _, ok := cypher.ParseSchema(text); ok {
			t.Errorf("%s was taken for schema", text)
		}
	}
}

func TestOldServersLackIndexes(t *testing.T) {
	vector := cypher.Schema{Kind: cypher.Vector, Name: "v", Label: "L", Properties: []string{"p"}}
	for version, lacks := range map[string]bool{"2.14.1": true, "v3.0.0+7~abc": false, "3.12.0": false, "": false} {
		if reason := (Vendor{}).Lacks(vector, version); (reason != "") != lacks {
			t.Errorf("%s: got %q", version, reason)
		}
	}
}
