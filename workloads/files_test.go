package workloads

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/workloads/dataset"
)

const queriesFile = `// Some queries; nothing special.
MATCH (n)
RETURN '${n};';

// by_id
// Weight: 3
// parameters: {id: 7}
MATCH (n {id: $id}) RETURN n; // not a name

/* name: move money */
:begin
MATCH (a) SET a.n = 1;
MATCH (b) SET b.n = 2;
:commit
`

func TestFromFiles(t *testing.T) {
	for name, text := range map[string]string{"clean": queriesFile, "Windows": "\ufeff" + strings.ReplaceAll(queriesFile, "\n", "\r\n")} {
		s := must(must(fromFiles([]string{"dir/my dump.cypherl.gz", "more.cypher"}, write(t, "q.cypher", text))).Select(nil, nil))[0]
		want := []string{"my_dump/default/queries/query_1", "my_dump/default/queries/by_id", "my_dump/default/queries/move_money"}
		if got := selected(s); !slices.Equal(got, want) {
			t.Fatalf("%s: got %v", name, got)
		}
		first, byID, move := s.query("queries/query_1"), bind(t, s.query("queries/by_id"), neo4j.Name), s.query("queries/move_money")
		for what, ok := range map[string]bool{
			"data":        len(s.Data.Data.Cypher) == 2 && s.Data.Data.Cypher[0].Path == "dir/my dump.cypherl.gz" && s.Data.Dir == ".",
			"text":        first.Text.For(neo4j.Name)[0] == "MATCH (n)\nRETURN '${n};'" && !first.Writes,
			"settings":    byID.Weight == 3 && firstParams(byID)["id"] == int64(7),
			"transaction": len(move.Text.For(memgraph.Name)) == 2 && move.Writes && move.Class == querygen.Write,
		} {
			if !ok {
				t.Errorf("%s: wrong %s", name, what)
			}
		}
	}
}

func TestFromOneFile(t *testing.T) {
	_, err := FromQueryFiles([]string{"dump.cypher"}, nil)
	wantInputError(t, err, "add --queries")
	if s := must(must(fromFiles([]string{"social.cypher"}, write(t, "q.cypher", "RETURN 1"))).Select(nil, nil))[0]; s.Name != "social_custom" {
		t.Errorf("a file named like a built-in workload gave %s", s.Name)
	}
	queries := write(t, "mine.cypher", "MATCH (n) RETURN n\nMATCH (n {id: $id}) RETURN n\n")
	s := must(must(fromFiles([]string{"social/tiny"}, queries)).Select(nil, nil))[0]
	if got := selected(s); s.Data.Name != "social/tiny" || !slices.Equal(got, []string{"mine/tiny/queries/query_1", "mine/tiny/queries/query_2"}) {
		t.Errorf("a built-in dataset gave %v on %s", got, s.Data.Name)
	}
}

func TestFromAWorkloadFile(t *testing.T) {
	graph := write(t, "shop.yaml", "data: {nodes: [{labels: Buyer, files: buyers.csv}]}\nparameters: {id: 7}\n")
	queries := write(t, "mine.cypher", "MATCH (n {id: $id}) RETURN n;")
	selections := must(must(fromFiles([]string{graph}, queries)).Select(nil, nil))
	s := selections[0]
	if len(selections) != 1 || !slices.Equal(selected(s), []string{"mine/default/queries/query_1"}) {
		t.Fatalf("got %d selections, the first with %v", len(selections), selected(s))
	}
	if globbed, err := must(fromFiles([]string{graph}, queries)).Select([]string{"*/*/*/*"}, nil); err != nil || len(globbed) != 1 {
		t.Errorf("a glob gave %d selections, and %v", len(globbed), err)
	}
	if len(s.Data.Data.Nodes) != 1 || s.Data.Dir != filepath.Dir(graph) {
		t.Errorf("got the data %+v, want the nodes of %s", s.Data, graph)
	}
	for want, paths := range map[string][]string{
		"a table does not say":      {"buyers.CSV"},
		"describes the whole graph": {"more.cypher", graph},
		"one workload, not 2":       {write(t, "two.yml", "name: a\n---\nname: b\n")},
		"bad.yaml:1":                {write(t, "bad.yaml", "data: {nodez: []}\n")},
	} {
		_, err := fromFiles(paths, queries)
		wantInputError(t, err, want)
	}
}

func TestSampleQueriesFiles(t *testing.T) {
	first := func(name string) *Selection {
		return must(must(fromFiles(nil, "testdata/queries/"+name+".cypher")).Select(nil, nil))[0]
	}
	if got := selected(first("prose-comment")); len(got) != 1 {
		t.Errorf("prose in a comment gave %v", got)
	}
	if got := firstParams(bind(t, first("param").query("queries/query_1"), neo4j.Name)); got["id"] != int64(1) {
		t.Errorf(":param gave %v", got)
	}
	_, err := fromFiles(nil, "testdata/queries/no-semicolons.cypher")
	wantInputError(t, err, "no-semicolons.cypher:6: a semicolon is missing")
}

func TestProseIsNoSetting(t *testing.T) {
	const text = "// answer: 42\n// Expect: 3 rows\n// Weight: 3 kg\n// Class: first\n// Writes: nothing\n// Parameters: none\n// Name: what is it?\nRETURN 1;"
	if q := must(must(fromFiles(nil, write(t, "q.cypher", text))).Select(nil, nil))[0].query("queries/query_1"); q.Weight != 1 {
		t.Errorf("got %+v", q)
	}
}

func TestParamInAQueriesFile(t *testing.T) {
	const text = "// all\n:param {a: 1.0, b: '${x}', c: [1, {d: true}], e: '7', f: 1}\n// parameters: {f: 2}\nRETURN $a, $b, $c, $e, $f;\n:param a => 3\nRETURN $a;"
	s := must(must(fromFiles(nil, write(t, "q.cypher", text))).Select(nil, nil))[0]
	want := map[string]any{"a": 1.0, "b": "${x}", "c": []any{int64(1), map[string]any{"d": true}}, "e": "7", "f": int64(2)}
	if got := firstParams(bind(t, s.query("queries/all"), neo4j.Name)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
	if got := firstParams(bind(t, s.query("queries/query_2"), neo4j.Name)); got["a"] != int64(3) {
		t.Errorf("after the second :param, got %v", got)
	}
}

func TestSeveralQueriesFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"q/a.cypher", "q/b.cql", "q/data.cypher", "q/.a.cypher", "q/notes.txt", "other/a.cypher"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("RETURN 1;"), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	for paths, want := range map[string]string{
		"q/a.cypher":         "queries/query_1",
		"q/b.cql q/a.cypher": "b/query_1 a/query_1",
		"q":                  "a/query_1 b/query_1",
		"q/*.cypher":         "a/query_1",
		"./q/a.cypher q":     "a/query_1 b/query_1",
	} {
		s := must(must(FromQueryFiles([]string{"q/data.cypher"}, strings.Fields(paths))).Select(nil, nil))[0]
		if got := strings.ReplaceAll(strings.Join(selected(s), " "), "data/default/", ""); got != want {
			t.Errorf("%s: got %s", paths, got)
		}
	}
	for path, want := range map[string]string{"**/a.cypher": "would both be the group a", "q/*.sql": "matches no file", ".": "matches no file"} {
		_, err := FromQueryFiles(nil, []string{path})
		wantInputError(t, err, want)
	}
}

func TestGraphsThatNeedNoWorkloadFile(t *testing.T) {
	queries, edges := write(t, "q.cypher", "RETURN 1"), write(t, "${e}.tsv", "# from to weight\n1\t2\t0.5\n")
	folder := filepath.Dir(write(t, "pets.csv", "id:ID,:LABEL,tags:string[]\n1,Pet,a;b\n"))
	for _, paths := range [][]string{{edges}, {folder, "$after.cypher"}} {
		got := must(must(fromFiles(paths, queries)).Select(nil, nil))[0].Data
		want, recognised, err := dataset.SpecOf(paths[0])
		want.Name, want.Dir = got.Name, "."
		for _, script := range paths[1:] {
			want.Data.Cypher = append(want.Data.Cypher, dataset.File{Path: script})
		}
		if !recognised || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v, %v", got, want, err)
		}
	}
	_, err := fromFiles([]string{folder, folder}, queries)
	wantInputError(t, err, "each a whole graph")
	_, err = fromFiles([]string{"more.cypher", edges}, queries)
	wantInputError(t, err, "give it alone")
	_, err = fromFiles([]string{write(t, "g.xml", "<?xml version='1.0'?>\n<graphml>")}, queries)
	wantInputError(t, err, "is GraphML")
}

func TestAliasesInCommentsAreBounded(t *testing.T) {
	list := func(item string) string { return "[" + strings.Repeat(item+",", 15) + "]" }
	query := fmt.Sprintf("// parameters: {x: [&a %s, &b %s, &c %s, %s]}\nRETURN $x;\n", list("1"), list("*a"), list("*b"), list("*c"))
	_, err := fromFiles(nil, write(t, "q.cypher", strings.Repeat(query, 50)))
	wantInputError(t, err, "counting those that aliases repeat")
}

func TestMistakesInQueriesFiles(t *testing.T) {
	for text, want := range map[string]string{
		"// nothing\n":                                    "holds no query",
		"RETURN 1;\nRETURN $x;":                           "q.cypher:2: query query_2: nothing gives $x a value",
		"RETURN 1;\n// class: raed\nRETURN 2;":            "q.cypher:3: unknown class",
		"// name: a\nRETURN 1;\n// name: a\nRETURN 2;":    "q.cypher:4: there is already a query called a",
		"// name: a/b\nRETURN 1;":                         "cannot be a name",
		"// weight: 1\n// weight: 2\nRETURN 1;":           "give weight one value",
		":use x\nRETURN 1;":                               "q.cypher:1: :use x cannot stand here",
		":param x => rand()\nRETURN $x;":                  "q.cypher:1: in a queries file, :param takes",
		"CREATE (:A {\nx: 1})\n// name: b\nCREATE (:B)":   "q.cypher:3: a semicolon is missing",
		"RETURN 1;\n:begin\nRETURN 2;":                    "q.cypher:2: :begin needs statements and then :commit",
		"RETURN 1;\nRETURN 'open;":                        "q.cypher:2",
		"RETURN 1;\n// parameters: {x: [\nRETURN $x + 1;": "q.cypher:3",
	} {
		_, err := fromFiles(nil, write(t, "q.cypher", text))
		wantInputError(t, err, want)
	}
}

func fromFiles(datasetPaths []string, queriesPath string) (*Catalog, error) {
	return FromQueryFiles(datasetPaths, []string{queriesPath})
}
