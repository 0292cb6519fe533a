package cypher

import (
	"fmt"
	"strings"
	"testing"
)

func TestInspect(t *testing.T) {
	for text, want := range map[string]string{
		"MATCH (n {a: $a, b: $`b c`}) WHERE n.s = '$no' AND n.t = $a RETURN $0 // $nor": "[a b c 0] false []",
		"MATCH (set:Create {merge: 1}) RETURN set.delete AS remove, 'CREATE', `SET`":    "[] false []",
		"match (n) detach delete n": "[] true []",
		"WITH 1 AS as CREATE ()":    "[] true []",
		"CALL { CREATE () } CALL db.index.`vector`.queryNodes($q) YIELD node RETURN count(*)": "[q] true [db.index.vector.queryNodes]",
	} {
		if got := fmt.Sprint(Parameters(text), " ", Writes(text), " ", Procedures(text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestCheck(t *testing.T) {
	for text, want := range map[string]string{
		"CREATE (:A {s: ')'})": "<nil>",
		"CRAETE (n)":           "did you mean CREATE?",
		"CREATE (:A {id: 1":    "} is missing",
		"CREATE (:A {id: 1)}":  "closes nothing",
	} {
		if got := fmt.Sprint(Check(text)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestSearchesOfAnyStatement(t *testing.T) {
	got := ""
	for _, s := range Searches("LOAD CSV FROM 'f' AS r MATCH (a:A:B {id: r[0]})-[e]->(b) WHERE e.w IN $w " +
		"MERGE (:C {name: r[1]}) CREATE (a)-[:E]->(:D {id: 1})") {
		got += fmt.Sprint(*s)
	}
	if want := "{false [A B] [{id  false}] false}{true [] [{w w true}] false}{false [C] [{name  false}] true}"; got != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestSubstitute(t *testing.T) {
	got, err := Substitute("RETURN $a * 2, '$a', $b", map[string]string{"a": "$c", "b": "[1]"}, 100)
	if want := "RETURN $c * 2, '$a', [1]"; got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
