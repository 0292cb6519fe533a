package workloads_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/answers"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/workloads"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

// An ldbcGraph is one of the LDBC workloads, imported into a server.
type ldbcGraph struct {
	client    database.Conn
	selection *workloads.Selection
	data      *dataset.Dataset
}

func onBothVendors(t *testing.T, test func(*testing.T, database.Endpoint)) {
	t.Run("neo4j", func(t *testing.T) { test(t, testbed.Neo4j(t)) })
	t.Run("memgraph", func(t *testing.T) { test(t, testbed.Memgraph(t)) })
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func openLDBC(t *testing.T, name, dir string) ldbcGraph {
	t.Helper()
	selection := must(must(workloads.Load())(t).Select([]string{name}, nil))(t)[0]
	options := dataset.Options{CacheDir: t.TempDir(), DatasetDir: dir, Workers: 2, Progress: progress.Discard{}}
	return ldbcGraph{selection: selection, data: must(dataset.Open(t.Context(), selection.Data, options))(t)}
}

func (g *ldbcGraph) load(t *testing.T, endpoint database.Endpoint, want database.Counts) {
	t.Helper()
	g.client = testbed.Connect(t, endpoint)
	for _, step := range []func(context.Context, database.Conn) error{g.data.Prepare, g.data.Import, g.data.Finish} {
		if err := step(t.Context(), g.client); err != nil {
			t.Fatal(err)
		}
	}
	// The published counts must not be held against other data.
	if got := must(g.client.Counts(t.Context()))(t); got != want || g.data.Verify(got) != nil {
		t.Fatalf("imported %s, want %s: %v", got, want, g.data.Verify(got))
	}
}

// executions returns the first entries of a query's pool.
func (g *ldbcGraph) executions(t *testing.T, q *workloads.Query, count int64) (all []database.Statement) {
	t.Helper()
	pool := must(querygen.New(querygen.Isolated(1, must(q.Bind(t.Context(), workloads.Gate{Conn: g.client, Writable: true}, g.data))(t), count)))(t)
	for i := range count {
		_, statements := pool.Statements(i)
		all = append(all, statements...)
	}
	return all
}

func (g *ldbcGraph) rows(t *testing.T, s database.Statement) [][]any {
	t.Helper()
	return must(g.client.Run(t.Context(), s.Text, s.Params))(t).Rows
}

func rowsText(t *testing.T, rows [][]any) string {
	t.Helper()
	var texts []string
	for _, row := range rows {
		texts = append(texts, must(answers.ValueOf(row))(t).String())
	}
	return strings.Join(texts, " ")
}

// The answers were worked out from the example graph's four people and six messages, without a database.
var biExample = map[string]struct{ parameters, want string }{
	"1": {"datetime:DATETIME\n2010-12-01T00:00:00.000+00:00",
		"[2010, false, 0, 1, 24.0, 24, 25.0] [2010, true, 0, 2, 29.0, 58, 50.0] [2010, true, 1, 1, 57.0, 57, 25.0]"},
	"2a":  {"date:DATE|tagClass:STRING\n2010-08-01|Sports", `["Snowboard", 2, 1, 1]`},
	"3":   {"tagClass:STRING|country:STRING\nSports|Spain", `[1, "Group for Skiing trips", localdatetime("2010-10-10T11:01:47"), 2, 3]`},
	"5":   {"tag:STRING\nPyrenees", "[2, 2, 2, 1, 25] [3, 1, 1, 2, 14]"},
	"6":   {"tag:STRING\nPyrenees", "[2, 3] [3, 2]"},
	"7":   {"tag:STRING\nPyrenees", `["Snowboard", 2]`},
	"9":   {"startDate:DATE|endDate:DATE\n2010-10-01|2010-12-01", `[2, "Bernardo", "last_name", 1, 4]`},
	"11":  {"country:STRING|startDate:DATE|endDate:DATE\nFrance|2010-06-01|2010-07-01", "[1]"},
	"12":  {"startDate:DATE|lengthThreshold:INT|languages:STRING[]\n2010-10-01|40|fr;en", "[1, 2] [2, 1] [0, 1]"},
	"13":  {"country:STRING|endDate:DATE\nFrance|2010-12-31", "[1, 1, 2, 0.5] [3, 0, 1, 0.0] [4, 0, 0, 0.0]"},
	"14a": {"country1:STRING|country2:STRING\nFrance|Spain", `[1, 2, "Paris", 15] [3, 2, "Lyon", 15]`},
	"18":  {"tag:STRING\nPyrenees", "[2, 4, 2] [4, 2, 2]"},
}

// withBIParameters returns a copy of the example that has parameter files, as the published archive lays them out.
func withBIParameters(t *testing.T, example string) string {
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS(example))
	for _, scale := range []string{"sf1", "sf10"} {
		folder := filepath.Join(dir, "parameters-"+scale)
		err = errors.Join(err, os.Mkdir(folder, 0o755))
		for number, c := range biExample {
			if scale != "sf1" {
				c.parameters = "these are of another scale"
			}
			err = errors.Join(err, os.WriteFile(filepath.Join(folder, "bi-"+number+".csv"), []byte(c.parameters+"\n"), 0o644))
		}
	}
	return must(dir, err)(t)
}

func TestLDBCBIOnTheExampleGraph(t *testing.T) {
	example := testbed.SharedData(t, "ldbc-example")
	onBothVendors(t, func(t *testing.T, endpoint database.Endpoint) {
		sampled, given := openLDBC(t, "ldbc_bi", example), openLDBC(t, "ldbc_bi", withBIParameters(t, example))
		sampled.load(t, endpoint, database.Counts{Nodes: 24, Edges: 58})
		given.client = sampled.client
		// No two people share an interest, which would leave query 18 without an answer.
		sampled.rows(t, database.Statement{Text: `MATCH (p:Person {id: 4}), (t:Tag {name: 'Pyrenees'}) CREATE (p)-[:HAS_INTEREST]->(t)`})
		queries := sampled.selection.Groups[0].Selected
		if len(queries) != len(biExample) {
			t.Fatalf("%d queries, want %d", len(queries), len(biExample))
		}
		for _, q := range queries {
			number := strings.Split(q.Name, "_")[1]
			want := biExample[number].want + biExample[number+"a"].want
			if got := rowsText(t, given.rows(t, given.executions(t, q, 1)[0])); got != want {
				t.Errorf("%s:\n got %s\nwant %s", q.Name, got, want)
			}
			if !slices.ContainsFunc(sampled.executions(t, q, 8), func(s database.Statement) bool { return len(sampled.rows(t, s)) > 0 }) {
				t.Errorf("%s: no sampled parameters select anything", q.Name)
			}
		}
	})
}

func TestLDBCInteractiveAgainstItsFiles(t *testing.T) {
	dir := testbed.SharedData(t, "ldbc-interactive")
	onBothVendors(t, func(t *testing.T, endpoint database.Endpoint) {
		g, files := openLDBC(t, "ldbc_interactive", dir), readNetwork(t, dir)
		g.load(t, endpoint, database.Counts{Nodes: 34735, Edges: 70842})
		queries := g.selection.Groups[0].Selected
		if len(queries) != 14+7 {
			t.Fatalf("%d queries", len(queries))
		}
		for _, q := range queries {
			rows := 0
			for _, s := range g.executions(t, q, 6) {
				got := g.rows(t, s)
				rows += len(got)
				if columns, want := files.answer(q.Name, s.Params); columns != nil && pick(got, columns) != fmt.Sprint(want) {
					t.Errorf("%s with %v:\n got %s\nwant %v", q.Name, s.Params, pick(got, columns), want)
				}
			}
			// Nobody in this graph wrote from both of the countries in query 3's parameter file.
			if (rows == 0) != (q.Name == "complex_query_3_analytical") {
				t.Errorf("%s returned %d rows in all", q.Name, rows)
			}
		}
	})
}

func pick(rows [][]any, columns []int) string {
	picked := make([][]any, len(rows))
	for i, row := range rows {
		for _, column := range columns {
			picked[i] = append(picked[i], row[column])
		}
	}
	return fmt.Sprint(picked)
}
