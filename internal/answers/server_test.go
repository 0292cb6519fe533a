package answers

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

// Six people in a ring, two of each age, so that 0 reaches 3 by two shortest paths.
const ring = `
	UNWIND range(0, 5) AS id CREATE (:P {id: id, age: id / 2})
	WITH count(*) AS created
	MATCH (a:P), (b:P) WHERE b.id = (a.id + 1) % 6 CREATE (a)-[:NEXT]->(b)`

func TestOnNeo4j(t *testing.T)    { testOnServer(t, testbed.Neo4j(t)) }
func TestOnMemgraph(t *testing.T) { testOnServer(t, testbed.Memgraph(t)) }

func testOnServer(t *testing.T, endpoint database.Endpoint) {
	c := testbed.Connect(t, endpoint)
	if _, err := c.Run(t.Context(), ring, nil); err != nil {
		t.Fatal(err)
	}
	t.Run("values", func(t *testing.T) { testValues(t, c) })
	t.Run("choices", func(t *testing.T) { testChoices(t, c) })
	t.Run("writes", func(t *testing.T) { testWrites(t, c) })
}

func ask(t *testing.T, c database.Conn, text string, rule Rule) *Table {
	t.Helper()
	answer, err := Ask(t.Context(), c, []database.Statement{{Text: text}}, rule)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return answer.Tables[0]
}

// Both vendors must give the same text for each value.
func testValues(t *testing.T, c database.Conn) {
	got := ask(t, c, `MATCH path = (:P {id: 1})<-[:NEXT]-(n)
		RETURN path, id(n), 1, 1.0, date('2024-02-29'), localdatetime('2024-02-29T01:02:03.004'), duration('PT36H')`, Rule{})
	const want = `[<(:P {age: 0, id: 1})<-[:NEXT]-(:P {age: 0, id: 0})>, null, 1, 1.0, ` +
		`date("2024-02-29"), localdatetime("2024-02-29T01:02:03.004"), duration("P0M0DT129600S")]`
	if len(got.Rows) != 1 || got.Rows[0].String() != want {
		t.Errorf("got %s, want %s", got.Rows, want)
	}
}

// Each pair of texts stands for two servers that scan in opposite directions, or for one that errs.
func testChoices(t *testing.T, c database.Conn) {
	const (
		up    = "MATCH (n:P) WITH n ORDER BY n.id "
		down  = "MATCH (n:P) WITH n ORDER BY n.id DESC "
		wrong = "MATCH (n:P) WITH {id: n.id + 10, age: n.age} AS n "
		paths = "MATCH (:P {id: 0})--(a)--(b)--(:P {id: 3}) "
	)
	among := Rule{Among: paths + "RETURN [a.id, b.id] AS via"}
	for name, tc := range map[string]struct {
		a, b string
		rule Rule
		want Verdict
	}{
		"any row":           {up + "RETURN n.id LIMIT 1", down + "RETURN n.id LIMIT 1", Rule{}, Same},
		"no such row":       {up + "RETURN n.id LIMIT 1", wrong + "RETURN n.id LIMIT 1", Rule{}, Differs},
		"a shortest path":   {"RETURN [1, 2] AS via", "RETURN [5, 4] AS via", among, Same},
		"no shortest path":  {"RETURN [1, 2] AS via", "RETURN [1, 4] AS via", among, Differs},
		"too many to prove": {"UNWIND range(0, 100100) AS i RETURN i LIMIT 1", "UNWIND range(100100, 0, -1) AS i RETURN i LIMIT 1", Rule{}, Unproven},
	} {
		if got := verdict(ask(t, c, tc.a, tc.rule), ask(t, c, tc.b, tc.rule)); got != tc.want {
			t.Errorf("%s: %s, want %s", name, got, tc.want)
		}
	}
	for ending, want := range map[string]string{
		"LIMIT 3":        "[[2, 1] [3, 1]]",
		"LIMIT 4":        "[]",
		"SKIP 1 LIMIT 4": "[[0, 0] [1, 0] [4, 2] [5, 2]]",
	} {
		choices := ask(t, c, "MATCH (n:P) RETURN n.id, n.age ORDER BY n.age "+ending, Rule{}).Choices
		if got := fmt.Sprint(choices); got != want {
			t.Errorf("%s: the choices are %s, want %s", ending, got, want)
		}
	}
}

func testWrites(t *testing.T, c database.Conn) {
	before, err := Survey(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	try := func(text string) *Record {
		answers, effect, err := Try(t.Context(), c, [][]database.Statement{{{Text: text}}}, Rule{}, before)
		if err != nil {
			t.Fatal(err)
		}
		return &Record{Queries: []*Query{{Name: "q", Answers: answers, Effect: effect}}}
	}
	const link = "MATCH (a:P {id: 0}), (b:P {id: 3}) CREATE (a)-[:NEXT]->(b)"
	for _, tc := range []struct {
		a, b string
		want Verdict
	}{
		{link, link, Same},
		{link, strings.Replace(link, "3", "4", 1), Differs},
		{"MATCH (n:P {id: 0}) SET n.age = 7", "MATCH (n:P {id: 0}) SET n.age = 8", Differs},
		{"MATCH (n:P {id: 0}) DETACH DELETE n", "MATCH (n:P {id: 0})-[e]-() DELETE e", Differs},
		{"MATCH (n:P {id: 9}) SET n.age = 7", "MATCH (n:P {id: 0}) SET n.age = 0", Empty},
	} {
		if got := Compare(try(tc.a), try(tc.b)).Outcomes[0]; got.Verdict != tc.want {
			t.Errorf("%s against %s: %+v, want %s", tc.a, tc.b, got, tc.want)
		}
	}
	// Only this one stays, so its effect would also show whatever the others left behind.
	_, effect, err := Commit(t.Context(), c, [][]database.Statement{{{Text: link}}}, Rule{}, before)
	if err != nil {
		t.Fatal(err)
	}
	const want = `[["added", <(:P {age: 0, id: 0})-[:NEXT]->(:P {age: 1, id: 3})>]]`
	if got := fmt.Sprint(effect.Changes.Rows); got != want {
		t.Errorf("the effect is %s, want %s", got, want)
	}
}
