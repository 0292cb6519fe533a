package dataset

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

// In a form, #L stands for labels, #i for an id, #v for any value and #n for the statement's number.
// #pair finds two nodes, and #rows unwinds two pairs of ids and finds their nodes.
var (
	nodeForms = []string{
		"CREATE (#L {id: #i, n: #n})",
		"CREATE (#L {n: #n, v: #v, id: #i})",
		"CREATE (x#L {id: #i, n: #n})-[:OWN {v: #v}]->(#L {id: #i}) SET x.v = #v",
		"CREATE (x#L {id: #i}) SET x = {id: #i, n: #n}, x:B",
		"CREATE (x#L {id: #i, n: #n}) SET x += {id: #i, v: #v}",
		"CREATE (x#L {n: #n}) SET x.id = #i RETURN x",
		"UNWIND range(1, 2) AS i CREATE (#L {id: i, n: #n + 0})",
		"UNWIND [#i, #i] AS i CREATE (#L {id: i, n: #n})",
		"UNWIND [{id: #i, p: {v: #v}}, {p: {id: #i}}] AS r CREATE (x#L {id: r.id, n: #n}) SET x += r.p",
	}
	edgeForms = []string{
		"#pair CREATE (a)-[:E {n: #n}]->(b)",
		"#pair CREATE (a)<-[:E {v: #v}]-(b)",
		"#pair CREATE (a)-[e:F]->(b), (b)-[:F]->(b) SET e += {n: #n, v: #v}",
		"#rows CREATE (a)-[e:E]->(b) SET e.n = #n",
	}
	otherForms = []string{
		"MERGE (x#L {id: #i}) ON CREATE SET x.n = #n ON MATCH SET x.again = #n",
		"MERGE (a#L {id: #i}) MERGE (b#L {id: #i}) CREATE (a)-[:R {n: #n}]->(b)",
		"MERGE (a#L {id: #i}) SET a.v = #v MERGE (b#L {id: #i}) SET b.y = #n MERGE (a)-[:R]->(b)",
		"MERGE (a#L {id: #i})-[:R]->(b#L {id: #i})",
		"#pair MERGE (a)-[e:R]->(b) SET e.n = #n",
		"#rows MERGE (a)-[e:R]->(b) SET e.n = #n",
		"#pair CREATE (a)-[:G]->(#L {id: #i, n: #n})-[:G]->(b)",
		"#pair CREATE (a)-[:E]->(b) SET a.mark = #n",
		"MATCH (x#L {id: #i}) CREATE (#L {id: #i, n: #n})",
		"MATCH (x#L {id: #i}) SET x.id = #i",
		"MATCH (x#L) WHERE x.id = #i SET x:A, x += {v: #v}",
		"MATCH (x#L {id: #i}) SET x.sum = #n + coalesce(x.sum, 0)",
		"MATCH (x#L {id: #i}) REMOVE x:A, x.v",
		"MATCH (x#L {id: #i}) DETACH DELETE x",
		"MATCH (#L {id: #i})-[e]->() DELETE e",
		"UNWIND [#i, #i, #i] AS i MERGE (x#L {id: i}) SET x.n = #n",
	}
	// orderForms depend on the order in which a scan meets nodes.
	orderForms = []string{
		"MATCH (a#L) MERGE (c:C {id: 1}) SET c.last = a.n",
		"MATCH (a#L) WITH a LIMIT 2 SET a.early = #n",
		"#rows MERGE (a)-[e:S]-(b) SET e.n = #n",
		"#pair MERGE (a)-[:S]-(b)",
	}
	choices = map[string][]string{
		"#L": {":A", ":A", ":A", ":B", ":A:B", ""},
		"#i": {"1", "1", "1", "2", "2", "3", "1.0", "2.0", "2.5", "'1'", "true", "null"},
		"#v": {"null", "-7", "1e3", "0.1", "''", `'a;\'b\n'`, "false", "[]", "[1, 2]", "['x']", "date('2020-01-02')"},
	}
	placeholder = regexp.MustCompile(`#[Liv]`)
)

// matchesOneAtATime compares the graphs of random scripts with those of running each statement by itself.
// BENCHGRAPH_TEST_SCRIPTS sets their number, and BENCHGRAPH_TEST_SEED the first seed.
// scansInOrder says that the server meets nodes in the order of their creation, unless it uses an index.
func matchesOneAtATime(t *testing.T, client database.Conn, count int, scansInOrder bool) {
	if n, err := strconv.Atoi(os.Getenv("BENCHGRAPH_TEST_SCRIPTS")); err == nil {
		count = n
	}
	first, _ := strconv.Atoi(os.Getenv("BENCHGRAPH_TEST_SEED"))
	for seed := first; seed < first+count; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			testbed.Wipe(t, client)
			g := &scriptGenerator{t: t, client: client, Rand: rand.New(rand.NewPCG(uint64(seed), 1)), onlyCreates: seed%2 == 0}
			g.generate(scansInOrder)
			want, text := graph(t, client), strings.Join(g.statements, ";\n")+";\n"
			defer func() {
				if t.Failed() {
					t.Log("the script:\n" + text)
				}
			}()
			d := open(t, script(t, text))
			if (d.survey.AsWritten == "") != g.onlyCreates {
				t.Errorf("it takes the wrong route: %q", d.survey.AsWritten)
			}
			if err := tryLoad(t, client, d); g.dangling {
				wantInputError(t, err, "a node is missing")
			} else {
				must(t, err)
				wantSame(t, graph(t, client), want)
			}
		})
	}
}

// A scriptGenerator runs the statements as it makes them, which leaves the right graph in the database.
type scriptGenerator struct {
	*rand.Rand
	t           *testing.T
	client      database.Conn
	onlyCreates bool

	statements []string
	// waiting has the edges of a script that only creates whose nodes did not exist yet, each after its lookup.
	waiting [][2]string
	// dangling says that the nodes of one never come.
	dangling bool
}

func (g *scriptGenerator) pick(list []string) string { return list[g.IntN(len(list))] }

func (g *scriptGenerator) fill(form string) string {
	form = strings.ReplaceAll(form, "#n", strconv.Itoa(len(g.statements)))
	return placeholder.ReplaceAllStringFunc(form, func(name string) string { return g.pick(choices[name]) })
}

func (g *scriptGenerator) generate(scansInOrder bool) {
	others := otherForms
	// With an index that mixes values up, the statements one by one give a wrong graph themselves.
	if g.IntN(3) == 0 && !g.client.Dialect().Traits("").IndexMixesBools {
		index := map[string]string{memgraph.Name: "CREATE INDEX ON :A(id)", neo4j.Name: "CREATE INDEX FOR (n:A) ON (n.id)"}[g.client.Dialect().Name()]
		g.try(index)
		must(g.t, g.client.AwaitSchema(g.t.Context()))
	} else if scansInOrder {
		others = slices.Concat(otherForms, orderForms, orderForms)
	}
	form, share := nodeForms[0], g.Float64()
	for n := range 10 + g.IntN(15) {
		switch {
		// Runs of one form make batches.
		case g.IntN(3) == 0:
		case n > 3 && !g.onlyCreates && g.Float64() < share:
			form = g.pick(others)
		case n > 3 && g.IntN(3) > 0:
			form = g.pick(edgeForms)
		default:
			form = g.pick(nodeForms)
		}
		g.add(form)
	}
	for done := g.onlyCreates; !done; {
		done = g.add(g.pick(others))
	}
	g.dangling = len(g.waiting) > 0 && g.IntN(10) == 0 && !g.finds(g.waiting[0][0])
	for _, edge := range g.waiting {
		if g.finds(edge[0]) {
			run(g.t, g.client, edge[1])
		} else if !g.dangling {
			g.statements = slices.DeleteFunc(g.statements, func(s string) bool { return s == edge[1] })
		}
	}
}

func (g *scriptGenerator) finds(lookup string) bool {
	return len(run(g.t, g.client, lookup+" RETURN 1 LIMIT 1")) > 0
}

func (g *scriptGenerator) add(form string) bool {
	// Some forms square the size of the graph.
	if !g.onlyCreates && g.finds("MATCH (n) WITH n SKIP 40") {
		return g.try("MATCH (x:A) DETACH DELETE x") && g.try("MATCH (x:B) DETACH DELETE x")
	}
	lookups, match := []string{}, ""
	switch word, _, _ := strings.Cut(form, " "); word {
	case "#pair":
		match = g.fill(g.pick([]string{"MATCH (a#L {id: #i}), (b#L {id: #i})", "MATCH (a#L), (b#L) WHERE a.id = #i AND b.id = #i", "MATCH (a#L {id: #i}) MATCH (b:B)"}))
		lookups = []string{match}
	case "#rows":
		rest := g.fill("] AS r MATCH (a#L {id: r.a}) MATCH (b#L {id: r.b})")
		one, two := g.fill("{a: #i, b: #i}"), g.fill("{a: #i, b: #i}")
		match, lookups = "UNWIND ["+one+", "+two+rest, []string{"UNWIND [" + one + rest, "UNWIND [" + two + rest}
	}
	text := g.fill(strings.NewReplacer("#pair", match, "#rows", match).Replace(form))
	if !g.onlyCreates || !slices.ContainsFunc(lookups, func(lookup string) bool { return !g.finds(lookup) }) {
		return g.try(text)
	}
	// An edge that waits for its nodes is the one difference that is meant.
	if len(lookups) == 1 && !slices.Contains(g.statements, text) {
		g.statements, g.waiting = append(g.statements, text), append(g.waiting, [2]string{match, text})
	}
	return false
}

// try keeps a statement unless it merges on null, which no server takes.
func (g *scriptGenerator) try(text string) bool {
	if slices.ContainsFunc(g.waiting, func(edge [2]string) bool { return edge[1] == text }) {
		return false
	}
	_, err := g.client.Run(g.t.Context(), text, nil)
	if err != nil && (!strings.Contains(text, "MERGE") || !strings.Contains(text, "null")) {
		g.t.Fatal(fmt.Errorf("%s: %w", text, err))
	}
	if err == nil {
		g.statements = append(g.statements, text)
	}
	return err == nil
}
