package cypher

import (
	"errors"
	"strings"
	"testing"
)

func TestShape(t *testing.T) {
	for text, want := range map[string]string{
		"MATCH (n:User2 {id: 17, name: 'it\\'s'})\n  RETURN n.x1 LIMIT 5 ; ": "MATCH (n:User2 {id: ?, name: ?}) RETURN n.x1 LIMIT ?",
		"/* user 7 */ RETURN \"a\", TRUE, 0x1F, 1.5e-3, $p, $1 // secret":    "RETURN ?, ?, ?, ?, $p, $1",
		"WITH 1 AS a WHERE a = -2 RETURN a -3, f(a)-4, a IS NULL":            "WITH ? AS a WHERE a = ? RETURN a -?, f(a)-?, a IS NULL",
		"RETURN [1, -2,'c'], [a, a], [[1], [2, 3]], [1, a, 2]":               "RETURN [?], [a, a], [[?]], [?, a, ?]",
		"UNWIND [{a: 1}, {a: 2}, {b: 3}, {b: 4}] AS x RETURN x[0]":           "UNWIND [{a: ?}, {b: ?}] AS x RETURN x[?]",
		"MATCH ()-[*1..3 {w: 2*5}]->()-[e WHERE e.w*4 > 1]-() RETURN 1":      "MATCH ()-[*1..3 {w: ?*?}]->()-[e WHERE e.w*? > ?]-() RETURN ?",
		"RETURN 'never closed": "RETURN ?",
		"RETURN /* open 5":     "RETURN ?",
		"]), ,":                "]), ,",
	} {
		if got, err := AppendShape([]byte("before; "), text); string(got) != "before; "+want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
	if _, err := AppendShape(nil, strings.Repeat("[", maxNesting+1)); !errors.Is(err, ErrTooDeep) {
		t.Errorf("got %v for deep brackets", err)
	}
}
