package sql

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/internal/cypher"
)

func TestParametersAreOnlyThoseOutsideQuotesAndComments(t *testing.T) {
	const inert = `'it''s $a', E'\'$b', "$c""", $$ $d $$, $f$ $$ $e $f$, a$g /* /* $h */ $i */ -- $j` + "\n"
	numbered, names := Number("SELECT $to::int, " + inert + "$from, $to, $1")
	if want := "SELECT $1::int, " + inert + "$2, $1, $3"; numbered != want || !slices.Equal(names, []string{"to", "from", "1"}) {
		t.Errorf("got %s with %q", numbered, names)
	}
}

func TestSplit(t *testing.T) {
	got, err := Split("-- one;\nSELECT ';' ;; DO $$ a; b $$;\r\n/* ; */")
	if want := []string{"SELECT ';'", "DO $$ a; b $$"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, open := range []string{"SELECT 'a", `SELECT "a`, "SELECT $a$ $b$", "SELECT /* /* */", `SELECT E'\'`} {
		if _, err := Split(open); err == nil {
			t.Errorf("%s was taken for whole", open)
		}
	}
}

func TestWrites(t *testing.T) {
	for text, want := range map[string]bool{
		"select 1": false, "(SELECT 1) UNION (SELECT 2)": false, "SELECT t.update, 'DELETE' AS delete FROM t": false, "SHOW jit": false,
		"TABLE t": false, "WITH a AS (SELECT 1) SELECT * FROM a": false,
		"insert into t values (1)": true, "WITH a AS (DELETE FROM t RETURNING *) SELECT 1": true, "WITH a AS (SELECT 1) UPDATE t SET x = 1": true,
		"SELECT 1 INTO t": true, "CREATE TABLE t AS SELECT 1": true, "CALL p()": true, "EXPLAIN ANALYZE DELETE FROM t": true, "TRUNCATE t": true,
	} {
		if Writes(text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestColumns(t *testing.T) {
	for text, want := range map[string]string{
		`WITH a AS (SELECT 1 AS x) SELECT DISTINCT ON (b) B, t.c, f(d, e) AS "Next", 1 + 2 FROM t`: "b c Next",
		"INSERT INTO t SELECT a FROM u RETURNING id":                                               "id",
		"INSERT INTO t SELECT a FROM u":                                                            "",
	} {
		if got := strings.Join(Columns(text), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestReadEnding(t *testing.T) {
	type p = cypher.Projection
	const uncut = "WITH t AS (SELECT 1 ORDER BY 1 LIMIT 1) SELECT n.Age AS a, array_agg(x) FROM t n ORDER BY 1 DESC, n.id"
	age := p{Text: "n . age", Owner: "n", Property: "age"}
	want := cypher.Ending{
		Columns:  []p{age, {Text: "array_agg (x)", Function: "collect"}},
		SortKeys: []p{age, {Text: "n . id", Owner: "n", Property: "id"}},
		Skips:    true, Limits: true, Uncut: uncut,
	}
	if diff := cmp.Diff(want, ReadEnding(uncut+" LIMIT $n OFFSET 2;")); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(cypher.Ending{}, ReadEnding("INSERT INTO t SELECT 1 ORDER BY 1 LIMIT 1")); diff != "" {
		t.Error(diff)
	}
}

func FuzzNumberingKeepsTheStatement(f *testing.F) {
	for _, seed := range []string{"SELECT DISTINCT ON ($a) 'b''', $c$ $d $c$ ORDER BY 2 LIMIT 1", "SELECT (", `E'\`, "SELECT DISTINCT ON", "/*/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		numbered, names := Number(text)
		if again, numbers := Number(numbered); again != numbered || len(numbers) != len(names) {
			t.Errorf("%q became %q and then %q", text, numbered, again)
		}
		if end := ReadEnding(text); !strings.HasPrefix(text, end.Uncut) {
			t.Errorf("%q was cut to %q", text, end.Uncut)
		}
		Columns(text)
		if tokens := lex(Literal(text) + Quote(text)); len(tokens) != 2 || tokens[1].plain() != text {
			t.Errorf("%q left its quotes", text)
		}
	})
}
