package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
)

func sample(name string) Spec {
	return Spec{Dir: "testdata/scripts", Data: Data{Cypher: []File{{Path: name}}}}
}

func TestWhichScriptsAreBatched(t *testing.T) {
	const (
		node    = "CREATE (:A {id: 1});"
		marked  = "CREATE (:`UNIQUE IMPORT LABEL`), (:`UNIQUE IMPORT LABEL`);"
		share   = "MATCH (n:`UNIQUE IMPORT LABEL`)  WITH n LIMIT 1 REMOVE n:`UNIQUE IMPORT LABEL` REMOVE n.`UNIQUE IMPORT ID`;"
		end     = "MATCH (u) REMOVE u:__mg_vertex__, u.__mg_id__;"
		trigger = "CREATE TRIGGER t ON CREATE BEFORE COMMIT EXECUTE CREATE (:Log);"
	)
	for text, want := range map[string]bool{
		"MATCH (n) DETACH DELETE n;" + node + "MATCH (n) RETURN n LIMIT 3;":               true,
		"CREATE ENUM S VALUES {A}; CREATE ({s: S::A});" + end + "ENABLE TTL;" + trigger:   true,
		":param {rows: [1, 2]}\nUNWIND $rows AS i CREATE ({i: i});":                       true,
		"UNWIND range(1, 3) AS i CREATE (:Set {match: i, at: timestamp()});":              true,
		node + "CREATE (a) SET a.n = id(a);":                                              false,
		node + "CREATE ({n: COUNT { (:A) }});":                                            false,
		node + "CREATE ({n: [(a:A)-->() | a.id]});":                                       false,
		node + "UNWIND [1] AS as MATCH (a) CREATE ();":                                    false,
		"CREATE ({n: 1 + 1}); MATCH (n) DETACH DELETE n;":                                 false,
		marked + share + share + node:                                                     true,
		marked + share:                                                                    false,
		marked + share + node + share:                                                     false,
		marked + strings.Replace(share, "REMOVE", "SET n.first = true REMOVE", 1) + share: false,
		node + "MATCH (n) DETACH DELETE n;":                                               false,
		trigger + node:                                                                    false,
		node + trigger + end:                                                              false,
		node + "MERGE (:A {id: 1});":                                                      false,
		node + "MATCH (a:A {id: 1}) CREATE (a)-[:E]->(:A);":                               false,
		node + "MATCH (a) CALL db.setSomething(a) RETURN a;":                              false,
		":param k => rand()\nCREATE ({k: $k});":                                           false,
	} {
		if got := open(t, script(t, text)).survey.AsWritten; (got == "") != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestAdviceNamesTheMissingIndex(t *testing.T) {
	const advice = "CREATE INDEX FOR (n:`A`) ON (n.`id`)"
	many := strings.Repeat("MATCH (a:A) WHERE a.id = 1 SET a.x = 1;", slowScans)
	for text, want := range map[string]string{
		many: advice,
		"UNWIND range(1, 9) AS i MERGE (:A {id: i, x: 0});":          advice,
		many + "CREATE INDEX ON :A(id);":                             advice,
		"CREATE CONSTRAINT ON (a:A) ASSERT a.id IS UNIQUE;" + many:   advice,
		"UNWIND [1] AS i MATCH (a {id: i}) DELETE a;":                "give a label",
		"CREATE INDEX ON :A(id);" + many:                             "[]",
		"CREATE CONSTRAINT FOR (a:A) REQUIRE a.id IS UNIQUE;" + many: "[]",
		"MERGE (:A {id: 1});":                                        "[]",
	} {
		if got := fmt.Sprint(open(t, script(t, text)).survey.Advice); !strings.Contains(got, want) {
			t.Errorf("%.80s: got %s", text, got)
		}
	}
	if got := open(t, specOf(t, "schema: {label: A, properties: id}\ndata: {cypher: s.cypher}", files{"s.cypher": many})).survey.Advice; got != nil {
		t.Errorf("with an index in the workload file: got %s", got)
	}
}

func TestLoadedFilesArePartOfTheFingerprint(t *testing.T) {
	options := Options{CacheDir: t.TempDir()}
	openWith := func(text, pets string) (*Dataset, string) {
		spec := specOf(t, "data: {cypher: in/s.cypher}", files{"in/s.cypher": text, "in/my pets/p.csv": pets, "outside.csv": ""})
		d, err := Open(t.Context(), spec, options)
		must(t, err)
		return d, filepath.Join(spec.Dir, "in/my pets/p.csv")
	}
	for _, text := range []string{
		"LOAD CSV WITH HEADERS FROM 'file:///my%20pets/p.csv' AS r CREATE ();",
		"LOAD CSV FROM './my pets/p.csv' WITH HEADER AS r CREATE ();",
		":param {\n root: 'file:///', // where\n name: 'my pets/p.csv'\n};\nLOAD CSV FROM ($root + $name) AS r CREATE ();",
	} {
		first, _ := openWith(text, "Rex")
		moved, path := openWith(text, "Rex")
		changed, _ := openWith(text, "Tom")
		if got := moved.ImportFiles(); len(got) != 1 || got["my pets/p.csv"] != path || !moved.Cacheable() {
			t.Errorf("%s: got %v, and %q", text, got, moved.unknownSource)
		}
		if first.Fingerprint() != moved.Fingerprint() || first.Fingerprint() == changed.Fingerprint() {
			t.Errorf("%s: the fingerprint does not follow the file", text)
		}
	}
	for _, text := range []string{
		"LOAD CSV FROM 'https://example.com/p.csv' AS r CREATE ();",
		"LOAD CSV FROM 'file:///absent.csv' AS r CREATE ();",
		"LOAD CSV FROM 'file:///../outside.csv' AS r CREATE ();",
		"UNWIND ['p.csv'] AS name LOAD CSV FROM 'file:///my pets/' + name AS r CREATE ();",
		"CALL apoc.load.json('p.json') YIELD value CREATE ();",
	} {
		if d, _ := openWith(text, "Rex"); d.Cacheable() || len(d.ImportFiles()) > 0 {
			t.Errorf("%s: it is cacheable, or has the files %v", text, d.ImportFiles())
		}
	}
}

// Results of earlier releases compare with new ones only while these hold.
func TestReleasedFingerprints(t *testing.T) {
	for name, want := range map[string]string{"../apoc.cypher": "aa06914b3a3ce1843b8ddd06aeba38d1", "two-merges.cypher": "7c162c0f60301761f7ebad68c8fb7f4c"} {
		if got := open(t, sample(name)).Fingerprint(); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func importsTheSamples(t *testing.T, client database.Conn) {
	items := []string{"(:Item id=1)", "(:Item id=2)", "(:Item id=3)"}
	for name, want := range map[string][]string{
		"late-edge.cypher":        {"(:A id=1)", `(:A id=1)-[R v="new"]->(:A id=2)`, "(:A id=2)"},
		"carriage-returns.cypher": {`(:A s="a\r\nb" t="a\rb")`},
		"param-map.cypher":        items,
		"auto.cypher":             items,
		"ttl.cypherl":             {"(:Pet)"},
	} {
		load(t, client, sample(name))
		wantSame(t, graph(t, client), want)
	}
	for _, end := range []string{"", "MERGE (:A);"} {
		load(t, client, script(t, "CREATE (:A {s: 'a\x00b'});"+end))
		wantSame(t, graph(t, client), []string{`(:A s="a\x00b")`})
	}
}

func runsSamplesAsWritten(t *testing.T, client database.Conn, names ...string) {
	for _, name := range names {
		text, err := os.ReadFile("testdata/scripts/" + name)
		must(t, err)
		statements, err := cypher.Split(string(text), name)
		must(t, err)
		testbed.Wipe(t, client)
		for _, s := range statements {
			run(t, client, s.Text)
		}
		want := graph(t, client)
		load(t, client, sample(name))
		wantSame(t, graph(t, client), want)
	}
}

func TestOneLongStatementIsNotCutIntoLines(t *testing.T) {
	var text strings.Builder
	for i := range 40 {
		fmt.Fprintf(&text, "CREATE (n%d:A {v: [0.5%s]})\n", i, strings.Repeat(", 0.25", 5000))
	}
	for i := range 39 {
		fmt.Fprintf(&text, "CREATE (n%d)-[:E]->(n%d)\n", i, i+1)
	}
	for _, end := range []string{"", ";"} {
		if got := open(t, script(t, text.String()+end)).survey; got.Uncertain || got.Counts != (database.Counts{Nodes: 40, Edges: 39}) {
			t.Errorf("got %+v", got)
		}
	}
}

func schemaKeepsItsPlace(t *testing.T, client database.Conn) {
	const unique = "CREATE INDEX ON :A(id); CREATE CONSTRAINT one FOR (a:A) REQUIRE a.id IS UNIQUE;\nMERGE (:A {id: 1});\n"
	wantError(t, tryLoad(t, client, open(t, script(t, unique+"CREATE (:A {id: 1});\nDROP CONSTRAINT one;"))), "s.cypher:3:")

	d := load(t, client, specOf(t, "schema: {kind: unique, label: B, properties: id}\ndata: {cypher: s.cypher}", files{"s.cypher": unique +
		"DROP CONSTRAINT one; CREATE (:A {id: 1}); CREATE INDEX ON :C(id); DROP INDEX ON :C(id);\n" +
		"CREATE (:B {id: 1}), (:B {id: 1, old: true}); MATCH (b:B {old: true}) DELETE b;\n" +
		"MATCH (a:A), (c:C) CREATE (a)-[:E]->(c);"}))
	wantSame(t, graph(t, client), []string{"(:A id=1)", "(:A id=1)", "(:B id=1)"})
	wantSame(t, schemaOf(t, client), []string{"constraint B(id)", "index A(id)", "index B(id)"})
	if !strings.Contains(d.notes(), "s.cypher:5: this statement created nothing") {
		t.Errorf("the notes are %q", d.notes())
	}
}

func triggerIsThereAfterTheImport(t *testing.T, client database.Conn) {
	load(t, client, sample("trigger.cypher"))
	run(t, client, "CREATE (:A {id: 2})")
	run(t, client, "DROP TRIGGER audit")
	wantSame(t, graph(t, client), []string{"(:A audited=true id=2)", "(:A id=1)"})
}

// Memgraph reads an absolute path wherever it runs from.
func loadsAnAbsolutePath(t *testing.T, client database.Conn) {
	path, err := filepath.Abs("testdata/scripts/pets.csv")
	must(t, err)
	d := load(t, client, script(t, fmt.Sprintf("LOAD CSV FROM %q WITH HEADER AS row CREATE (:Pet {name: row.name});", path)))
	if wantSame(t, graph(t, client), []string{`(:Pet name="Rex")`, `(:Pet name="Tom")`}); !d.Cacheable() {
		t.Error(d.unknownSource)
	}
}

func loadsFromTheImportFolder(t *testing.T, client database.Conn) {
	folder, err := database.Value[string](t.Context(), client, "SHOW SETTINGS YIELD name, value WHERE name = 'server.directories.import' RETURN value")
	must(t, err)
	d := open(t, sample("load-csv.cypher"))
	must(t, os.MkdirAll(folder, 0o755))
	for name, path := range d.ImportFiles() {
		content, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(folder, name), content, 0o644))
		t.Cleanup(func() { must(t, os.Remove(filepath.Join(folder, name))) })
	}
	must(t, tryLoad(t, client, d))
	wantSame(t, graph(t, client), []string{`(:Pet name="Rex")`, `(:Pet name="Tom")`})
}

func TestAWriteIsNotLostInTheStatementBeforeIt(t *testing.T) {
	for _, before := range []string{
		"CALL db.awaitIndexes(300)", "STORAGE MODE IN_MEMORY_ANALYTICAL",
		"CREATE LOOKUP INDEX l FOR (n) ON EACH labels(n)", "CREATE INDEX FOR (n:A) ON (n.id) OPTIONS {}",
	} {
		d := open(t, script(t, "CREATE (:A);\n"+before+"\nCREATE (:B);"))
		if !strings.Contains(d.survey.AsWritten, "line 2") {
			t.Errorf("%s: the statement is not sent to the server", before)
		}
	}
}
