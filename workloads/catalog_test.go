package workloads

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// write makes a file in a new directory, with other files beside it as name and text.
func write(t testing.TB, name, text string, beside ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(append(beside, name, text), 2) {
		if err := os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, name)
}

// define returns the default variant of the workload w.
func define(t testing.TB, text string, beside ...string) *Selection {
	t.Helper()
	c, err := Load(write(t, "w.yaml", text, beside...))
	if err != nil {
		t.Fatal(err)
	}
	return must(c.Select([]string{"w"}, nil))[0]
}

func selected(selections ...*Selection) (all []string) {
	for _, s := range selections {
		for _, l := range s.listings(nil) {
			all = append(all, l.Selector)
		}
	}
	return all
}

func (s *Selection) query(path string) *Query {
	for _, g := range s.Groups {
		for _, q := range g.All {
			if g.Name+"/"+q.Name == path {
				return q
			}
		}
	}
	panic("no query " + path)
}

// bind needs no server for a query that samples nothing.
func bind(t testing.TB, q *Query, dialect string) querygen.Query {
	t.Helper()
	return must(q.Bind(t.Context(), offline(dialect), nil))
}

// offlineConn stands in for a server that plans anything, says nothing of it, and holds no data.
type offlineConn struct {
	database.Conn
	dialect database.Dialect
}

func offline(vendor string) Gate {
	return Gate{Conn: offlineConn{dialect: vendors.All().Named(vendor)}, Writable: true}
}

func (c offlineConn) Dialect() database.Dialect { return c.dialect }

func (offlineConn) Explain(context.Context, string) (database.Plan, error) {
	return database.Plan{}, nil
}

func (offlineConn) Read(context.Context, string, map[string]any) (*database.Result, error) {
	return &database.Result{}, nil
}

func firstParams(q querygen.Query) map[string]any {
	_, statements := must(querygen.New(querygen.Isolated(1, q, 1))).Statements(0)
	return statements[0].Params
}

func wantInputError(t *testing.T, err error, want string) {
	t.Helper()
	if fault.ExitCode(err) != fault.ExitInput || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v\nwant an input error with %q", err, want)
	}
}

func TestBuiltInsHaveMgbenchsQueries(t *testing.T) {
	want := map[string]map[string]int{
		"social":                       {"arango": 22, "create": 4, "aggregation": 2, "match": 6, "update": 1, "basic": 25},
		"social_disk":                  {"arango": 7, "create": 4, "aggregation": 2, "match": 4, "update": 1, "basic": 11},
		"social_parallel_runtime":      {"arango": 19, "aggregation": 2, "match": 6},
		"social_planner_optimizations": {"planner_optimizations": 5},
		"social_traversals":            {"traversals": 20},
		"demo":                         {"test": 2},
		"supernode":                    {"test": 3},
		"cartesian":                    {"test": 3},
		"high_write_set_property":      {"test": 2},
		"load_parquet":                 {"test": 1},
		"vector_search_index":          {"vector": 4},
		"vector_search_edge_index":     {"vector": 4},
		"text_search_index":            {"text": 6},
		"text_search_edge_index":       {"text": 6},
	}
	for _, s := range must(must(Load()).Select([]string{"[!l]*/*", "load_parquet"}, nil)) {
		got := map[string]int{}
		for _, g := range s.Groups {
			got[g.Name] = len(g.Selected)
			for _, q := range g.Selected {
				if q.Writes != (q.Class == querygen.Write || q.Class == querygen.Update) || q.Class == querygen.None {
					t.Errorf("%s/%s is of class %s, and writes is %v", s.Name, q.Name, q.Class, q.Writes)
				}
			}
		}
		if diff := cmp.Diff(want[strings.Replace(s.Name, "pokec", "social", 1)], got); diff != "" {
			t.Errorf("%s/%s: %s", s.Name, s.Variant, diff)
		}
		if isPokec := strings.HasPrefix(s.Name, "pokec"); isPokec && (s.Data.Data.Social != nil || s.Data.Counts == nil) {
			t.Errorf("%s/%s does not insist on the real data", s.Name, s.Variant)
		}
		if social := s.Data.Data.Social; social != nil && s.Variant != "tiny" && !slices.Contains([]int64{121_716, 1_768_515, 30_622_564}, social.Friendships) {
			t.Errorf("%s/%s does not have Pokec's size: %+v", s.Name, s.Variant, social)
		}
		if s.OnDisk != strings.HasSuffix(s.Name, "_disk") {
			t.Errorf("%s: on disk is %v", s.Name, s.OnDisk)
		}
	}
}

func TestSelectors(t *testing.T) {
	c := must(Load())
	for selectors, want := range map[string]string{
		"demo":                                       "demo/default/test/get_nodes demo/default/test/get_node_by_id",
		"benchmarks social//update":                  "social/small/update/vertex_on_property",
		"pokec/[!s]*/update/*/*":                     "pokec/medium/update/vertex_on_property pokec/large/update/vertex_on_property",
		"social/tiny/*/expansion_1_a*":               "social/tiny/basic/expansion_1_analytical",
		"social/tiny/create/???? */tiny/create/edge": "social/tiny/create/edge social_disk/tiny/create/edge",
	} {
		if got := strings.Join(selected(must(c.Select(strings.Fields(selectors), nil))...), " "); got != want {
			t.Errorf("%s: got %s", selectors, got)
		}
	}
	for selectors, want := range map[string]string{
		"benchmarks":                "name a workload",
		"demo pokek":                `no workload "pokek": did you mean pokec?`,
		"social/arango":             "social//GROUP takes the default variant",
		"social/*/Basic":            `no group "Basic": did you mean basic?`,
		"social//create/vertex_bug": "did you mean vertex_big?",
		"social/small/a/b/c":        "too many parts",
		"social/[":                  "malformed",
	} {
		_, err := c.Select(strings.Fields(selectors), nil)
		wantInputError(t, err, want)
	}
}

func TestSelectionsDoNotAffectEachOther(t *testing.T) {
	c := must(Load())
	one := must(c.Select([]string{"social/tiny/create/edge"}, nil))
	other := must(c.Select([]string{"social/tiny/update"}, map[string]string{"users": "700"}))
	all := must(c.Select([]string{"social/tiny"}, nil))
	if len(selected(one...)) != 1 || len(selected(all...)) != 60 || other[0].Values["users"] != "700" || all[0].Values["users"] != "1000" {
		t.Errorf("got %v, then %v, then %v with %v", selected(one...), other[0].Values, selected(all...), all[0].Values)
	}
}

func TestCandidates(t *testing.T) {
	s := must(must(Load()).Select([]string{"social//basic/single_vertex_write_write", "social//basic/expansion_1_*"}, nil))[0]
	names := func(queries []*Query) (all []string) {
		for _, q := range queries {
			all = append(all, q.Name)
		}
		return all
	}
	g := s.Groups[0]
	want := []string{"single_vertex_write_write", "single_vertex_read_read", "expansion_1_analytical", "expansion_1_with_filter_analytical"}
	if got := names(g.Candidates(querygen.Mix{Write: 30, Read: 40, Analytical: 30}, nil)); !slices.Equal(got, want) {
		t.Errorf("realistic: %v", got)
	}
	got := names(g.Candidates(querygen.Mix{Write: 30, Query: 70}, s.query("basic/single_vertex_write_write")))
	if !slices.Equal(got, []string{"single_edge_write_write"}) {
		t.Errorf("mixed: %v", got)
	}
}

func TestVariables(t *testing.T) {
	c := must(Load(write(t, "w.yaml", `
dataset: social/tiny
variables: {users: 2_000, hops: 2, range: [7, 7], third: "${users / 3}"}
queries:
  g:
    q:
      cypher: RETURN ${hops}, ${ users }, ${third}, ${-(users + 10) * 0.1}, '${variant} $${x}', $hops, $id
      parameters: {hops: {uniform: $range}}`)))
	text := func(variables map[string]string) string {
		return must(c.Select([]string{"w"}, variables))[0].query("g/q").Text.For(neo4j.Name)[0]
	}
	if got := text(nil); got != "RETURN 2, 2000, 666, -201, 'tiny ${x}', $hops, $id" {
		t.Error(got)
	}
	if got := text(map[string]string{"hops": "4", "users": "9_000"}); got != "RETURN 4, 9000, 3000, -901, 'tiny ${x}', $hops, $id" {
		t.Error(got)
	}
	selections := must(c.Select([]string{"w", "demo"}, map[string]string{"users": "5000"}))
	demo, w := selections[0], selections[1]
	if demo.Variables != nil || w.Variables["users"] != "5000" || w.Data.Data.Social.Users != 5000 || w.Data.Name != "social/tiny" {
		t.Errorf("demo has %v, w has %v and %+v", demo.Variables, w.Variables, w.Data)
	}
	if q := bind(t, w.query("g/q"), neo4j.Name); firstParams(q)["hops"] != int64(7) || q.Params["id"].Uniform[1] != 5000 {
		t.Errorf("parameters are %+v", q.Params)
	}
	_, err := c.Select([]string{"w"}, map[string]string{"hop": "1"})
	wantInputError(t, err, "did you mean hops?")
	_, err = c.Select([]string{"demo"}, map[string]string{"edges": "many"})
	wantInputError(t, err, `with edges=many: builtin/demo.yaml:`)
}

func TestReuse(t *testing.T) {
	s := define(t, `
dataset: social
schema: {label: User, properties: age}
include: {from: [social/match, social/update], except: [match/pattern_*, match/vertex_on_property], group: g}
parameters: {id: 7}
defaults: {weight: 2, neo4j: {prefix: CYPHER runtime=slotted}}
queries:
  g:
    vertex_on_label_property: RETURN $from
    write: {like: social/arango/single_vertex_write, weight: 5}
    path: {like: social/arango/shortest_path, cypher: RETURN 1}
    again: {like: write, class: none}`)
	want := "vertex_on_label_property vertex_on_label_property_index vertex_on_property write path again"
	if got := strings.ReplaceAll(strings.Join(selected(s), " "), "w/small/g/", ""); got != want {
		t.Errorf("queries are %s", got)
	}
	update, again := bind(t, s.query("g/vertex_on_property"), neo4j.Name), bind(t, s.query("g/again"), memgraph.Name)
	for name, ok := range map[string]bool{
		"schema is added to":             len(s.Data.Schema) == 3,
		"shared parameters override":     firstParams(update)["id"] == int64(7),
		"defaults reach included":        update.Weight == 2 && strings.HasPrefix(update.Statements[0], "CYPHER runtime=slotted MATCH"),
		"a query's own parameters stay":  again.Params["id"].Uniform[1] == 100_000,
		"like chains":                    again.Weight == 5 && again.Class == querygen.None && again.Writes,
		"new text replaces vendor texts": s.query("g/path").Text.For(memgraph.Name)[0] == "RETURN 1",
		"the dataset lends parameters":   firstParams(bind(t, s.query("g/vertex_on_label_property"), neo4j.Name))["from"] != nil,
	} {
		if !ok {
			t.Error(name)
		}
	}
}

func TestLoadTakesDirectories(t *testing.T) {
	const body = "queries: {g: {q: RETURN 1}}\n"
	file := write(t, "a b.YML", body, "b.yaml", body+"---\nname: c\n"+body, "notes.txt", "", ".#b.yaml", "[")
	got := selected(must(must(Load(filepath.Dir(file), file)).Select(nil, nil))...)
	if want := []string{"a_b/default/g/q", "b/default/g/q", "c/default/g/q"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	for path, want := range map[string]string{t.TempDir(): "holds no .yaml", "workload.py": "not Python", "absent.yaml": "absent.yaml"} {
		_, err := Load(path)
		wantInputError(t, err, want)
	}
}

func BenchmarkLoadAndSelect(b *testing.B) {
	for _, selector := range []string{"social", "*"} {
		b.Run(selector, func(b *testing.B) {
			for b.Loop() {
				must(must(Load()).Select([]string{selector}, nil))
			}
		})
	}
}
