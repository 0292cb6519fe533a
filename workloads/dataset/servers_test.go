package dataset

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

var _ runners.Dataset = (*Dataset)(nil)

func TestOnNeo4j(t *testing.T) {
	client := testbed.Connect(t, testbed.Neo4j(t))
	onServer(t, client)
	t.Run("LOAD CSV", func(t *testing.T) { loadsFromTheImportFolder(t, client) })
	// Neo4j uses the ids of deleted nodes again, so a scan has no order that a second run repeats.
	t.Run("random", func(t *testing.T) { matchesOneAtATime(t, client, 4, false) })
}

func TestOnFalkorDB(t *testing.T) {
	client := testbed.Connect(t, testbed.FalkorDB(t))
	must(t, database.Execute(t.Context(), client, "RETURN 1")) // which creates the graph
	t.Run("edges first", func(t *testing.T) { edgesWaitForTheirNodes(t, client) })
	t.Run("random", func(t *testing.T) { matchesOneAtATime(t, client, 30, false) })
}

func TestOnMemgraph(t *testing.T) {
	client := testbed.Connect(t, testbed.Memgraph(t))
	onServer(t, client)
	t.Run("LOAD CSV", func(t *testing.T) { loadsAnAbsolutePath(t, client) })
	t.Run("random", func(t *testing.T) { matchesOneAtATime(t, client, 60, true) })
	t.Run("last trigger", func(t *testing.T) { triggerIsThereAfterTheImport(t, client) })
	t.Run("own dump", func(t *testing.T) { reloadsOwnDump(t, client) })
	t.Run("order", func(t *testing.T) {
		runsSamplesAsWritten(t, client, "creation-order.cypher", "undirected-merge.cypher")
	})
	t.Run("triggers", func(t *testing.T) { triggersSeeEachStatement(t, client) })
	t.Run("analytical mode", func(t *testing.T) { importsAnalytically(t, client) })
}

func onServer(t *testing.T, client database.Conn) {
	t.Run("social", func(t *testing.T) { importsSocial(t, client) })
	t.Run("tables", func(t *testing.T) { importsTables(t, client) })
	t.Run("dumps", func(t *testing.T) { importsDumpsOfBothVendors(t, client) })
	t.Run("edges first", func(t *testing.T) { edgesWaitForTheirNodes(t, client) })
	t.Run("parameters", func(t *testing.T) { evaluatesParametersOnce(t, client) })
	t.Run("no labels", func(t *testing.T) { indexesLookupsWithoutLabels(t, client) })
	t.Run("the user's index", func(t *testing.T) { keepsTheUsersIndex(t, client) })
	t.Run("failures", func(t *testing.T) { namesTheFailingLine(t, client) })
	t.Run("search indexes", func(t *testing.T) { createsSearchIndexes(t, client) })
	t.Run("energy", func(t *testing.T) { importsEnergy(t, client) })
	t.Run("samples", func(t *testing.T) { importsTheSamples(t, client) })
	t.Run("merges", func(t *testing.T) { runsSamplesAsWritten(t, client, "two-merges.cypher", "set-before-merge.cypher") })
	t.Run("schema", func(t *testing.T) { schemaKeepsItsPlace(t, client) })
}

func importsSocial(t *testing.T, client database.Conn) {
	d := load(t, client, specOf(t, "data: {social: {users: 300, friendships: 3000}}", nil))
	g := d.spec.Data.Social.Graph(0)
	node := func(id int64) string {
		u := g.User(id)
		return fmt.Sprintf("(:User age=%d completion_percentage=%d gender=%q id=%d)", u.Age, u.CompletionPercentage, u.Gender, id)
	}
	var want []string
	for id := int64(1); id <= g.Users; id++ {
		want = append(want, node(id))
		for _, friend := range g.Friends(id) {
			want = append(want, node(id)+"-[Friend]->"+node(friend))
		}
	}
	slices.Sort(want)
	wantSame(t, graph(t, client), want)
	wantSame(t, schemaOf(t, client), nil)
}

func importsTables(t *testing.T, client database.Conn) {
	d := load(t, client, specOf(t, `
schema: [{kind: unique, label: "Odd`+"`"+`) Label", properties: id}, {label: City, properties: name}]
data:
  nodes:
    - {labels: "Odd`+"`"+`) Label", files: people.csv, columns: {id: int, born: date, seen: localdatetime, tags: "string[]"}}
    - {labels: City, id: name, files: cities.csv}
  edges: [{type_column: how, from: "Odd`+"`"+`) Label", to: City, files: lives.csv, columns: {share: float}}]
  cypher: after.cypher`, files{
		"people.csv":   "id,born,seen,tags,a}b\n1,1990-01-02,1284620040602,x;y,'); DELETE\n2,,,,\n",
		"cities.csv":   "name\n1\n",
		"lives.csv":    "who,where,how,share\n1,1,LIVES IN,1\n2,1,VISITS,\n",
		"after.cypher": "MATCH (c:City)<--(p) WITH c, count(p) AS n SET c.size = n;",
	}))
	one := "(:Odd`) Label a}b=\"'); DELETE\" born=1990-01-02 id=1 seen=2010-09-16T06:54:00.602 tags=[\"x\" \"y\"])"
	two, city := "(:Odd`) Label id=2)", `(:City name="1" size=2)`
	wantSame(t, graph(t, client), []string{city, one, one + "-[LIVES IN share=1f]->" + city, two, two + "-[VISITS]->" + city})
	want := []string{"constraint Odd`) Label(id)", "index City(name)", "index Odd`) Label(id)"}
	wantSame(t, schemaOf(t, client), want)
	must(t, d.Finish(t.Context(), client))
	wantSame(t, schemaOf(t, client), want)
}

func dumpedGraph() []string {
	ann := `(:Person born=1990-01-02 name="Ann \"A;\" O'Neil\n" score=-1.5e-05f tags=["a" "b"])`
	bo := `(:Odd Label:Person active=true born=1991-03-04 name="Bö")`
	return []string{"()", "()-[SELF]->()", bo, ann, ann + "-[KNOWS since=2020-05-06T07:08:09]->" + bo}
}

func importsDumpsOfBothVendors(t *testing.T, client database.Conn) {
	for _, name := range []string{"memgraph.cypherl", "apoc.cypher"} {
		load(t, client, Spec{Dir: "testdata", Data: Data{Cypher: []File{{Path: name}}}})
		wantSame(t, graph(t, client), dumpedGraph())
		wantSame(t, schemaOf(t, client), []string{"constraint Person(name)", "index Person(born)", "index Person(name)"})
	}
}

func reloadsOwnDump(t *testing.T, client database.Conn) {
	load(t, client, Spec{Dir: "testdata", Data: Data{Cypher: []File{{Path: "apoc.cypher"}}}})
	run(t, client, `CREATE (:Values {big: 1e300, least: -9223372036854775807, text: "\\ \t é", span: duration("P1DT2H"), at: localTime("01:02:03"), none: []})`)
	run(t, client, "CREATE CONSTRAINT ON (n:Person) ASSERT EXISTS (n.born)")
	want, schema := graph(t, client), schemaOf(t, client)
	var dump strings.Builder
	for _, row := range run(t, client, "DUMP DATABASE") {
		fmt.Fprintln(&dump, row[0])
	}
	if d := load(t, client, script(t, dump.String())); d.survey.Uncertain {
		t.Errorf("some statement of the dump was not understood:\n%s", &dump)
	}
	wantSame(t, graph(t, client), want)
	wantSame(t, schemaOf(t, client), schema)
}

func edgesWaitForTheirNodes(t *testing.T, client database.Conn) {
	load(t, client, specOf(t, "data: {cypher: [edges.cypher, nodes.cypher]}", files{
		"edges.cypher": "MATCH (a:N {id: 1}), (b:N {id: 2}) CREATE (a)-[:E]->(b)\n;\nMATCH (a:N {id: 2}), (b:N {id: 3}) CREATE (a)-[:F]->(b)\n" +
			"MATCH (a:N {id: 3}), (b:N {id: 1}) CREATE (a)-[:G]->(b)\n",
		"nodes.cypher": "CREATE (:N {id: 1});\nCREATE (:N {id: 2});\nMATCH (n) RETURN count(n);\nCREATE (:N {id: 3});",
	}))
	var edges []string
	for _, line := range graph(t, client) {
		if strings.Contains(line, "->") {
			edges = append(edges, strings.ReplaceAll(line, ":N id=", ""))
		}
	}
	wantSame(t, edges, []string{"(1)-[E]->(2)", "(2)-[F]->(3)", "(3)-[G]->(1)"})
}

func evaluatesParametersOnce(t *testing.T, client database.Conn) {
	load(t, client, script(t, `:param one => 1
:param two => $one + 1
:param key => randomUUID()
CREATE (:A {key: $key, n: $two});
MATCH (a:A {key: $key}) SET a.key = null, a.found = $one;
:exit
CREATE (:Never);`))
	wantSame(t, graph(t, client), []string{"(:A found=1 n=2)"})
}

func triggersSeeEachStatement(t *testing.T, client database.Conn) {
	load(t, client, script(t, "CREATE TRIGGER log ON () CREATE BEFORE COMMIT EXECUTE CREATE (:Log {size: size(createdVertices)});"+
		"CREATE (:A {n: 1}); CREATE (:A {n: 2, x: 0}); CREATE (:A {n: 3}); UNWIND [4, 5] AS n CREATE (:A {n: n}); DROP TRIGGER log;"))
	if got := fmt.Sprint(run(t, client, "MATCH (l:Log) RETURN l.size ORDER BY l.size")); got != "[[1] [1] [1] [2]]" {
		t.Errorf("the trigger saw transactions of %s nodes", got)
	}
}

func indexesLookupsWithoutLabels(t *testing.T, client database.Conn) {
	d := open(t, script(t, "CREATE (:A {id: 1}); CREATE ({id: 2}); MATCH (a {id: 1}), (b {id: 2}) CREATE (a)-[:E]->(b);"))
	testbed.Wipe(t, client)
	must(t, d.Prepare(t.Context(), client))
	wantSame(t, schemaOf(t, client), []string{"index benchgraph_import(id)"})
	must(t, tryLoad(t, client, d))
	wantSame(t, graph(t, client), []string{"( id=2)", "(:A id=1)", "(:A id=1)-[E]->( id=2)"})
	wantSame(t, schemaOf(t, client), nil)
}

func namesTheFailingLine(t *testing.T, client database.Conn) {
	const edge = "MATCH (a:N {id: %s}), (b:N {id: 1}) CREATE (a)-[:E]->(b);\n"
	for text, want := range map[string][]string{
		// The two edges of line 4 must not make up for the missing one.
		"CREATE (:N {id: 1});\nCREATE (:N {id: 2});\nCREATE (:N {id: 2});\n" + fmt.Sprintf(edge+edge, "2", "'1'"): {"s.cypher:5:", `MATCH (:N {id: "1"})`},
		"CREATE ({d: date('2020-01-01')});\nCREATE ({d: date('never')});\nCREATE ({d: date('2020-01-03')});":      {"s.cypher:2:"},
		"CREATE ();\n\nMATCH (n) CRAETE (m);": {"s.cypher:3:"},
	} {
		wantError(t, tryLoad(t, client, open(t, script(t, text))), want...)
	}

	// Open cannot see such edges among millions of nodes. Here the database gets the fault instead.
	d := open(t, specOf(t, "data: {nodes: {labels: N, files: n.csv}, edges: {type: E, from: N, to: N, files: e.csv}}",
		files{"n.csv": "id\na\nb\n", "e.csv": "from,to\na,a\na,b\n"}))
	testbed.Wipe(t, client)
	run(t, client, "CREATE (:N {id: 'b'})")
	wantInputError(t, d.Import(t.Context(), client), "e.csv:3:", "fit 2 pairs")
}

func createsSearchIndexes(t *testing.T, client database.Conn) {
	d := load(t, client, specOf(t, `
schema:
  - {kind: vector, name: index, label: N, properties: v, dimensions: 4, capacity: 10}
  - {kind: vector, name: on edges, type: E, properties: v, dimensions: 4, similarity: cosine}
  - {kind: text, name: words, label: N, properties: title}
  - {kind: text, name: edge_words, type: E, properties: title}
  - {type: E, properties: title}
  - {label: N, properties: [id, title]}
  - {kind: exists, label: N, properties: id}
data:
  nodes: {labels: N, count: 5, properties: {id: {sequence: 0}, v: {vector: 4}, title: {string: 5}}}
  edges: {type: E, count: 5, from: {label: N, id: 0}, to: {label: N, id: {sequence: 0}}, properties: {v: {vector: 4}, title: x}}`, nil))
	must(t, d.Finish(t.Context(), client))
	facts, err := client.Dialect().(runners.Vendor).Describe(t.Context(), client)
	must(t, err)
	if reason := d.spec.Unsupported(client.Dialect(), facts.Version); reason != "" {
		if !strings.Contains(d.notes(), reason) {
			t.Errorf("the notes %q lack %q", d.notes(), reason)
		}
		return
	}
	indexes := slices.DeleteFunc(schemaOf(t, client), func(line string) bool { return !strings.HasPrefix(line, "index") })
	if len(indexes) != 6 || strings.Contains(d.notes(), "existence") != (client.Dialect().Name() == neo4j.Name) {
		t.Errorf("got the indexes %q and the notes %q", indexes, d.notes())
	}
}

func importsEnergy(t *testing.T, client database.Conn) {
	path := filepath.Join(testbed.SharedData(t, "energy"), "energy-management-system.cypherl")
	load(t, client, Spec{Data: Data{Cypher: []File{{Path: path}}}, Counts: &Counts{Nodes: 8422, Edges: 11437}})
	wantSame(t, schemaOf(t, client), []string{"index Generator(id)", "index Grid(id)", "index Grid(isDead)"})
	if left := run(t, client, "MATCH (n) WHERE n:__mg_vertex__ OR n.__mg_id__ IS NOT NULL RETURN count(n)")[0][0]; left != int64(0) {
		t.Errorf("%v nodes keep the scaffolding", left)
	}
}

func importsAnalytically(t *testing.T, client database.Conn) {
	testbed.Wipe(t, client)
	run(t, client, "STORAGE MODE IN_MEMORY_ANALYTICAL")
	importsSocial(t, client)
	d := open(t, script(t, "CREATE ({d: date('2020-01-01')});\nCREATE ({d: date('never')});"))
	wantError(t, tryLoad(t, client, d), "one of 2 rows from ")
	if made := run(t, client, "MATCH (n) WHERE n.d IS NOT NULL RETURN count(n)")[0][0]; made != int64(1) {
		t.Errorf("the first row was applied %v times", made)
	}
}

func TestMemgraphTextIndexHasEveryProperty(t *testing.T) {
	r, err := vendors.All().Open(t.Context(), runners.Config{Binary: testbed.MemgraphBinary(t), CacheDir: t.TempDir()})
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	spec := specOf(t, "schema: {kind: text, name: words, label: N, properties: [a, z, m]}\ndata: {nodes: {labels: N, files: n.csv}}",
		files{"n.csv": "m,z,a\nword,word,word\n"})
	snapshot, err := r.Prepare(t.Context(), open(t, spec))
	must(t, err)
	if reason := spec.Unsupported(r.Dialect(), r.Info().Version); reason != "" {
		t.Skip(reason)
	}
	server, err := r.Start(t.Context(), snapshot)
	must(t, err)
	for _, property := range spec.Schema[0].Properties {
		if rows := run(t, server.Conn(), "CALL text_search.search('words', 'data."+property+":word') YIELD node RETURN node"); len(rows) != 1 {
			t.Errorf("a search in %s finds %d nodes", property, len(rows))
		}
	}
}

func TestMemgraphOnDisk(t *testing.T) {
	server, stop, err := testbed.StartEmpty(t.Context(), runners.Config{Binary: testbed.MemgraphBinary(t), CacheDir: t.TempDir(), StorageMode: results.OnDisk})
	must(t, err)
	t.Cleanup(func() { must(t, stop()) })
	client := server.Conn()
	if mode, err := client.StorageMode(t.Context()); mode != "ON_DISK_TRANSACTIONAL" {
		t.Fatalf("the mode is %q, %v", mode, err)
	}
	d := open(t, specOf(t, "schema: {label: User, properties: id}\ndata: {social: {users: 130, friendships: 400}}", nil))
	if len(d.spec.Data.Social.Graph(0).Friends(124)) == 0 {
		t.Fatal("no edge starts at the node that the index misses")
	}
	must(t, tryLoad(t, client, d))
}

func keepsTheUsersIndex(t *testing.T, client database.Conn) {
	testbed.Wipe(t, client)
	must(t, client.Create(t.Context(), cypher.Schema{Label: "A", Properties: []string{"id"}}))
	d := open(t, script(t, "CREATE (:A {id: 1}); MATCH (a:A {id: 1}) CREATE (a)-[:E]->(a);"))
	must(t, errors.Join(d.Prepare(t.Context(), client), d.Import(t.Context(), client), d.Finish(t.Context(), client)))
	wantSame(t, schemaOf(t, client), []string{"index A(id)"})
}
