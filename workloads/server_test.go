package workloads

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

func TestOnNeo4j(t *testing.T) {
	testOn(t, testbed.Neo4j(t))
}

func TestOnFalkorDB(t *testing.T) { testOn(t, testbed.FalkorDB(t)) }

func TestOnMemgraph(t *testing.T) {
	config := runners.Config{Binary: testbed.MemgraphBinary(t), CacheDir: t.TempDir()}
	if modules := must(filepath.Glob(filepath.Join(filepath.Dir(config.Binary), "query_modules"))); modules != nil {
		config.Settings = map[string]string{"query-modules-directory": modules[0]}
	}
	memgraph, stop, err := testbed.StartEmpty(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = stop() }()
	testOn(t, memgraph.Endpoint)
}

func testOn(t *testing.T, endpoint database.Endpoint) {
	client := testbed.Connect(t, endpoint)
	s := server{client, must(client.Dialect().(runners.Vendor).Describe(t.Context(), client)).Version}
	c := must(Load(write(t, "example.yaml", example)))
	t.Run("social", func(t *testing.T) {
		// A sparse graph, so that the answers for three, four and five hops differ.
		s.testSocial(t, must(c.Select([]string{"social*/tiny"}, map[string]string{"users": "400", "friendships": "1200"})))
	})
	small := map[string]string{"nodes": "200", "edges": "600", "rows": "2000", "customers": "100", "products": "20"}
	others := []string{"demo", "supernode", "cartesian", "high_write_set_property", "load_parquet", "*_index", "example"}
	for _, selection := range must(c.Select(others, small)) {
		t.Run(selection.Name, func(t *testing.T) { s.testWorkload(t, selection) })
	}
	t.Run("mistakes", s.testMistakes)
	t.Run("gate", s.testGate)
}

type server struct {
	database.Conn
	version string
}

func (s server) gate() Gate { return Gate{Conn: s.Conn, Writable: true} }

func (s server) bindError(t *testing.T, q *Query) error {
	_, err := q.Bind(t.Context(), s.gate(), nil)
	return err
}

func (s server) load(t *testing.T, spec dataset.Spec) *dataset.Dataset {
	t.Helper()
	if reason := spec.Unsupported(s.Dialect(), s.version); reason != "" {
		t.Skip(reason)
	}
	d := must(dataset.Open(t.Context(), spec, dataset.Options{CacheDir: t.TempDir(), Workers: 1, Progress: progress.Discard{}}))
	testbed.Wipe(t, s.Conn)
	if err := errors.Join(d.Prepare(t.Context(), s.Conn), d.Import(t.Context(), s.Conn), d.Finish(t.Context(), s.Conn)); err != nil {
		if unsupported, ok := errors.AsType[*database.UnsupportedError](err); ok {
			t.Skip(unsupported.Reason)
		}
		t.Fatal(err)
	}
	return d
}

// each binds every query and hands it to test, unless the server cannot run it.
func (s server) each(t *testing.T, selection *Selection, files Files, test func(*testing.T, *Query, *querygen.Pool)) {
	for _, group := range selection.Groups {
		for _, q := range group.Selected {
			t.Run(group.Name+"/"+q.Name, func(t *testing.T) {
				if reason := q.Unsupported(s.Dialect(), s.version); reason != "" {
					t.Skip(reason)
				}
				bound, err := q.Bind(t.Context(), s.gate(), files)
				if unsupported, ok := errors.AsType[*database.UnsupportedError](err); ok {
					t.Skip(unsupported.Reason)
				} else if err != nil {
					t.Fatal(err)
				}
				test(t, q, must(querygen.New(querygen.Isolated(1, bound, 1))))
			})
		}
	}
}

func (s server) transact(t *testing.T, statements []database.Statement, commit bool) []*database.Result {
	t.Helper()
	// A planner that misses the breadth-first search would not finish.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	results, err := s.Transact(ctx, statements, commit)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func rowsOf(result *database.Result) (rows []string) {
	for _, values := range result.Rows {
		rows = append(rows, row(values...))
	}
	return rows
}

func (s server) testSocial(t *testing.T, selections []*Selection) {
	d, m := s.load(t, selections[0].Data), newModel(selections[0].Data)
	tested := map[string]bool{}
	for _, selection := range selections {
		t.Run(selection.Name, func(t *testing.T) {
			if selection.Name == "social_parallel_runtime" && s.Dialect().Name() == neo4j.Name {
				if _, ok := errors.AsType[*database.UnsupportedError](s.bindError(t, selection.query("arango/aggregate"))); !ok {
					t.Error("Neo4j Community has no parallel runtime, but the query was accepted")
				}
				return
			}
			s.each(t, selection, d, func(t *testing.T, q *Query, pool *querygen.Pool) {
				text := strings.Join(q.Text.For(s.Dialect().Name()), ";")
				if q.Writes {
					s.testSocialWrite(t, q, pool)
					if !s.Dialect().Traits("").Rollback {
						s.load(t, selections[0].Data)
					}
				} else {
					s.testSocialRead(t, m, q, pool, tested[text])
				}
				tested[text] = true
			})
		})
	}
}

// testSocialRead goes on until it has compared some answers that have rows, or one if the text is a repeat.
func (s server) testSocialRead(t *testing.T, m model, q *Query, pool *querygen.Pool, repeat bool) {
	empty, full, enough := 0, 0, 4
	if repeat || strings.Contains(q.Name, "_5_") {
		enough = 1
	}
	for i := int64(0); full < enough; i++ {
		_, statements := pool.Statements(i)
		want := m.answer(q.Name, statements[0].Params)
		if len(want.rows) > 0 {
			full++
		} else if empty++; empty > 1000 {
			t.Fatal("it hardly ever has rows")
		} else if empty > enough {
			continue
		}
		if got := rowsOf(s.transact(t, statements, false)[0]); !want.allows(got) {
			t.Fatalf("with %v\ngot  %.300s\nwant %.300s", statements[0].Params, fmt.Sprint(got), fmt.Sprint(want))
		}
		if among := q.Answer.Among.For(s.Dialect().Name()); among != nil {
			statements[0].Text, want.one = among[0], false
			if got := rowsOf(s.transact(t, statements, false)[0]); !want.allows(got) {
				t.Fatalf("with %v the right answers are\n%v, not\n%v", statements[0].Params, want.rows, got)
			}
		}
		if len(statements[0].Params) == 0 {
			return
		}
	}
}

func (s server) testSocialWrite(t *testing.T, q *Query, pool *querygen.Pool) {
	counts := []database.Statement{
		{Text: "MATCH (n) RETURN count(n)"}, {Text: "MATCH ()-[e]->() RETURN count(e)"}, {Text: "MATCH (n {property: -1}) RETURN count(n)"},
	}
	_, statements := pool.Statements(0)
	before := s.transact(t, counts, false)
	if !s.Dialect().Traits("").Rollback {
		must(s.Run(t.Context(), statements[0].Text, statements[0].Params))
		statements = nil
	}
	after := s.transact(t, append(statements, counts...), false)[len(statements):]
	var got [3]int64
	for i := range got {
		got[i] = after[i].Rows[0][0].(int64) - before[i].Rows[0][0].(int64)
	}
	if want := socialEffects(q.Name); got != want {
		t.Errorf("nodes, edges and properties: got %v, want %v", got, want)
	}
}

// testWorkload checks that each read finds what the data holds, and each write does something.
func (s server) testWorkload(t *testing.T, selection *Selection) {
	wantRows := map[string]int{
		"get_nodes": 400, "plain_cartesian_filtering": 100 * 100, "plain_cartesian_join": 200,
		"plain_cartesian_different_props_join": 200, "search_top10": 10,
	}
	s.each(t, selection, s.load(t, selection.Data), func(t *testing.T, q *Query, pool *querygen.Pool) {
		_, statements := pool.Statements(0)
		var result *database.Result
		var before []string
		if q.Writes {
			before = s.contents(t)
		}
		if len(statements) == 1 {
			var err error
			if result, err = s.Run(t.Context(), statements[0].Text, statements[0].Params); err != nil && strings.Contains(err.Error(), "this build") {
				t.Skip(err)
			} else if err != nil {
				t.Fatal(err)
			}
		} else {
			result = s.transact(t, statements, true)[0]
		}
		if want, known := wantRows[q.Name]; known && len(result.Rows) != want || !q.Writes && len(result.Rows) == 0 {
			t.Errorf("%d rows", len(result.Rows))
		}
		if condition := textSought(statements[0].Params); condition != "" && !q.Writes {
			scan := "MATCH (x:Node)"
			if strings.Contains(selection.Name, "edge") {
				scan = "MATCH ()-[x:Edge]->()"
			}
			holders := must(s.Run(t.Context(), scan+" WHERE "+condition+" RETURN x.id", statements[0].Params))
			if want := (answer{rows: rowsOf(holders)}); !want.allows(rowsOf(result)) {
				t.Errorf("the index finds %d and a scan %d", len(result.Rows), len(want.rows))
			}
		}
		rewritesSameValues := selection.Name == "high_write_set_property"
		if q.Writes && !strings.HasPrefix(q.Name, "merge_") && !rewritesSameValues && slices.Equal(before, s.contents(t)) {
			t.Error("it changed nothing")
		}
		rows := int64(len(result.Rows))
		for _, check := range must(q.Check(t.Context(), s.gate(), Outcome{Successes: 1, MinRows: rows, MaxRows: rows})) {
			if !check.Passed {
				t.Errorf("%+v", check)
			}
		}
	})
}

func (s server) contents(t *testing.T) []string {
	return rowsOf(must(s.Run(t.Context(), "MATCH (n) RETURN properties(n) AS p UNION ALL MATCH ()-[e]->() RETURN properties(e) AS p", nil)))
}

// textSought returns the condition that a text search stands for, or nothing.
func textSought(params map[string]any) string {
	switch {
	case params["word"] != nil:
		return "x.title + x.content CONTAINS $word"
	case params["category"] != nil:
		return "x.category = $category"
	}
	return ""
}

func (s server) testMistakes(t *testing.T) {
	wantInputError(t, s.bindError(t, oneQuery(t, "MTCH (n) RETURN n")), "w.yaml:1: query q: the server refuses it")
	wantInputError(t, s.bindError(t, oneQuery(t, "{cypher: RETURN 1, expect: {invariants: RETURN nothing}}")), "nothing")
	if err := s.bindError(t, oneQuery(t, "{cypher: RETURN 1 SKIP $n LIMIT $n, parameters: {n: 1}}")); err != nil {
		t.Error(err)
	}

	sampled := func(text string) (querygen.Query, error) {
		return oneQuery(t, `{cypher: "RETURN $a, $b", parameters: {"a, b": {pick: unique, sample: "`+text+`"}}}`).Bind(t.Context(), s.gate(), nil)
	}
	up, down := must(sampled("UNWIND [1, 2, 3] AS a RETURN a, [a] AS b")), must(sampled("UNWIND [3, 3, 2, 1] AS a RETURN [a] AS b, a"))
	if up.Identity != down.Identity || down.Limit() != 3 {
		t.Error("a sample depends on the order of the server's rows or columns, or repeats a unique value")
	}
	for text, want := range map[string]string{
		"MATCH (n) RETURN n.typo, n.other": "only nulls", "RETURN 1": "return one for each name", "MATCH (n) RETURN n, 1": "return properties",
	} {
		_, err := sampled(text)
		wantInputError(t, err, want)
	}

	q := oneQuery(t, `{cypher: RETURN 1, expect: {invariants: ["RETURN $runs = 3", "RETURN $runs = 4, $runs AS runs", "UNWIND [] AS x RETURN x"]}}`)
	checks := must(q.Check(t.Context(), s.gate(), Outcome{Successes: 3}))
	if !checks[0].Passed || checks[1].Passed || checks[1].Found != "false, runs = 3" || checks[2].Passed {
		t.Errorf("the checks are %+v", checks)
	}
}
