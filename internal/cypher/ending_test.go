package cypher

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReadEnding(t *testing.T) {
	n, age := Projection{Text: "n"}, Projection{Text: "n . age", Owner: "n", Property: "age"}
	for text, want := range map[string]Ending{
		"CREATE (n)": {},
		"RETURN 1 AS a UNION RETURN 2 AS a ORDER BY a LIMIT 1": {},
		"MATCH (n) RETURN * ; ":                                {Uncut: "MATCH (n) RETURN *"},
		"MATCH (n) return distinct n order by n.`age` desc // why\n limit $k": {
			Columns: []Projection{n}, SortKeys: []Projection{age}, Limits: true,
			Uncut: "MATCH (n) return distinct n order by n.`age` desc",
		},
		"MATCH (n) RETURN n . age AS limit, Count( * ) SKIP 1": {
			Columns: []Projection{age, {Text: "Count ( * )", Function: "count"}}, Skips: true,
			Uncut: "MATCH (n) RETURN n . age AS limit, Count( * )",
		},
		"CALL { MATCH (n) RETURN n ORDER BY n.age LIMIT 1 } RETURN n": {
			Columns: []Projection{n}, SortsEarlier: true,
			Uncut: "CALL { MATCH (n) RETURN n ORDER BY n.age LIMIT 1 } RETURN n",
		},
		"MATCH (order) RETURN DISTINCT order.id, 1 + order.n": {
			Columns: []Projection{{Text: "order . id", Owner: "order", Property: "id"}, {Text: "1 + order . n"}},
			Uncut:   "MATCH (order) RETURN DISTINCT order.id, 1 + order.n",
		},
		"RETURN 'ORDER BY x LIMIT 1'": {
			Columns: []Projection{{Text: "'ORDER BY x LIMIT 1'"}}, Uncut: "RETURN 'ORDER BY x LIMIT 1'",
		},
	} {
		if diff := cmp.Diff(want, ReadEnding(text)); diff != "" {
			t.Errorf("%s:\n%s", text, diff)
		}
	}
}

func FuzzReadEnding(f *testing.F) {
	f.Add("MATCH (n) RETURN DISTINCT n.a AS b, [x IN n.c | x] ORDER BY b DESC, n.a SKIP 1 LIMIT 2;")
	f.Add("RETURN ORDER LIMIT ) ,,")
	f.Fuzz(func(t *testing.T, text string) {
		if end := ReadEnding(text); !strings.HasPrefix(text, end.Uncut) {
			t.Fatalf("%q is no prefix of the statement", end.Uncut)
		}
	})
}
