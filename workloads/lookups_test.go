package workloads

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

func TestLookupsOfAQuery(t *testing.T) {
	for text, want := range map[string]string{
		"MATCH (:V {id: $id})-->(m) RETURN count(m)":                                                   "V node.id=id",
		"match (a:`My V`:W{`k 1`:$x, n: 'a, b: $y'})-[e:E {w: $w}]->({z: $z}) return a":                "My V node.k 1=x E edge.w=w node.z=z",
		"MATCH (a:V)-[e:E]->(b) WHERE a.id = $x AND $y = e.w AND b.k IN $z AND a.n > $n RETURN a":      "V node.id=x E edge.w=y node.k=z",
		"MATCH (a:V) WHERE a.id = $x\nOPTIONAL MATCH (b:W {id: $y}) SET a.n = 1":                       "V node.id=x W node.id=y",
		"MATCH (a:V {id: toString($x), k: $y + 1, m: $z.id}) WHERE a.n = $n + '' RETURN a":             "",
		"MATCH (a:V) WHERE a.id = $x OR a.id = toString($x) RETURN a":                                  "",
		"MATCH (a:V) WHERE NOT a.id = $x AND NOT (a.b AND a.c = $c AND a.d) RETURN a.id = $x":          "",
		"MATCH (a:V) WHERE a.id = $x AND a.s STARTS WITH $s OR a.id = toString($x) RETURN a":           "",
		"MATCH (a:V {k: {x: 1, id: $x}, n: f(1, 2), id: $y}) WHERE (a.b OR a.c) AND a.d = $d RETURN a": "V node.id=y V node.d=d",
		"MATCH (a:V), (b:W) WITH b AS a MATCH (c) WHERE a.id = $x RETURN a":                            "",
		"UNWIND $ids AS i MATCH (a:V {id: i}), (b:W) WHERE b.id = i RETURN count(*)":                   "V node.id=ids W node.id=ids",
		"UNWIND $ids AS i WITH toString(i) AS i MATCH (a:V {id: i}) RETURN a":                          "",
		"UNWIND $ids + ['a'] AS i MATCH (a:V {id: i}) RETURN a":                                        "",
		"CREATE (:V {id: $x}) WITH 1 AS one MATCH (a:V {id: $x}) RETURN a":                             "",
		"// MATCH (a:V {id: $x})\nMATCH (a:V|W {id: $x}) RETURN 'MATCH (a:V {id: $x})'":                "",
	} {
		var got []string
		for _, l := range lookupsIn(text) {
			got = append(got, fmt.Sprintf("%s.%s=%s", l.owner, l.Property, l.Parameter))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestLookupsThatCannotMatchOnNeo4j(t *testing.T) {
	server{Conn: testbed.Connect(t, testbed.Neo4j(t))}.testLookups(t)
}

func TestLookupsThatCannotMatchOnMemgraph(t *testing.T) {
	server{Conn: testbed.Connect(t, testbed.Memgraph(t))}.testLookups(t)
}

func (s server) testLookups(t *testing.T) {
	const tables = "dataset/testdata/tables/ids-as-parameters/"
	check := func(q *Query) error {
		_, err := q.Bind(t.Context(), s.gate(), nil)
		return err
	}
	selection := must(must(fromFiles([]string{tables + "d.yaml"}, tables+"q.cypher")).Select(nil, nil))[0]
	s.load(t, selection.Data)
	wantInputError(t, check(selection.query("queries/query_1")), "$id is a number (int or float), but the id of every V node is a string")

	must(s.Run(t.Context(), "UNWIND range(1, 10001) AS i CREATE (n:N {id: i, mixed: i, day: date('2020-01-01')})-[:E {w: 0.5 * i}]->(n)", nil))
	must(s.Run(t.Context(), "CREATE (:N {mixed: 'last'})", nil))
	for _, c := range [][3]string{
		{"(n:N {id: $x})", "{uniform: [1, 9]}", ""},
		{"(n:N {id: $x})", "1.0", ""},
		{"(n:N {id: $x})", "{choice: [a, 1]}", ""},
		{"(n:N {mixed: $x})", "last", ""},
		{"(n:N {absent: $x})", "1", ""},
		{"(n:N) WHERE n.id IN $x", "{list: {uniform: [1, 9]}, length: [1, 5]}", ""},
		{"(n:N {id: $x})", "{string: 3}", "$x is a string, but the id of every N node is a number"},
		{"(n:V) WHERE n.id IN $x", "{list: {uniform: [1, 9]}, length: [1, 5]}", "every V node is a string"},
		{"(n:N {day: $x})", "'2020-01-01'", "every N node is a date"},
		{"(n)-[:E {w: $x}]->()", "true", "$x is a bool, but the w of every E edge"},
	} {
		err := check(oneQuery(t, fmt.Sprintf(`{cypher: "MATCH %s RETURN n", parameters: {x: %s}}`, c[0], c[1])))
		if c[2] != "" {
			wantInputError(t, err, c[2])
		} else if err != nil {
			t.Errorf("%s: %v", c[0], err)
		}
	}
}
