package dataset

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/benchgraph/benchgraph/internal/database"
)

func TestMistakesInASpecNameTheirField(t *testing.T) {
	const nodes = "nodes: {labels: User, files: n.csv}, "
	for data, want := range map[string]string{
		"social: {users: 10, friendships: 90}":                         "social: friendships: 90 are too many",
		"cypher: [a, {path: b, sha256: abc}]":                          "cypher: sha256: a SHA-256 checksum",
		"archives: 'ftp://localhost/a.zip'":                            "archives: ftp://localhost/a.zip is not an http",
		"nodes: {}":                                                    "nodes: give files to read",
		"nodes: {files: n.csv, columns: {age: itn}}":                   `age: unknown type "itn"`,
		"nodes: {files: n.csv, lists: {a: {files: [{}]}}}":             "files: give either a path or a url",
		nodes + "edges: {type: E, from: User, to: user, files: e.csv}": "data.edges[0].to: no entry of nodes",
		nodes + "edges: {type: E, from: User, count: 1}":               "edges: from: a generated edge needs",
		"parquet: {name: ../x}":                                        "parquet: name: give a file name",
	} {
		_, err := decode("data: {" + data + "}")
		wantInputError(t, err, want)
	}
}

func TestOpenFindsMistakesInFiles(t *testing.T) {
	const tables = "data: {nodes: {labels: N, files: n.csv, columns: {id: int}}, edges: {type: E, from: N, to: N, files: e.csv}}"
	const scripts = "data: {cypher: s.cypher}"
	for _, c := range []struct {
		spec  string
		files files
		want  string
	}{
		{tables, files{"n.csv": "id\n1\n", "f.csv": ""}, "no file matches e.csv"},
		{tables, files{"n.csv": "id\n1\nx\n"}, `n.csv:3: column id: "x" is not an int`},
		{tables, files{"n.csv": "id\n1\n\n1\n"}, "n.csv:4: another N node has the id 1"},
		{tables, files{"n.csv": "id,a\n,1\n"}, "n.csv:2: the node has no id"},
		{tables, files{"n.csv": "id,a,a\n1,2,3\n"}, "n.csv:1: column 3 has no name or that of another"},
		{tables, files{"n.csv": "id\n1\n", "e.csv": "a,b\n1,1\n1,2\n"}, "e.csv:3: the edge has no end: no N node has the id 2"},
		{tables, files{"n.csv": "id\n1\n", "e.csv": "1,1\n"}, "e.csv:1: this row holds data"},
		{strings.Replace(tables, "int", "string", 1), files{"n.csv": "id\nann\nbo\n", "e.csv": "ann,bo\nbo,ann\n"}, "e.csv:1: this row holds the ids of two nodes"},
		{tables, files{"n.csv": ""}, "n.csv: the file is empty"},
		{tables + "\ncounts: {nodes: 1, edges: 2}", files{"n.csv": "id\n1\n", "e.csv": "a,b\n1,1\n"}, "but its sources hold 1 node and 1 edge"},
		{"data: {nodes: {labels: N, count: 2, properties: {id: {sequence: 0}}}, edges: {type: E, count: 3, from: {label: N, id: 0}, to: {label: N, id: {sequence: 0}}}}",
			nil, "data.edges[0], row 3: the edge has no end"},
		{scripts, files{"s.cypher": "// nothing"}, "no statement"},
		{scripts, files{"s.cypher": "CREATE ();\nCREATE (:A {id: 1"}, "s.cypher:2: the statement ends where a } is missing"},
		{scripts, files{"s.cypher": "CREATE ();\nCREATE ({id: $id});"}, "s.cypher:2: the parameter $id has no value"},
		{scripts, files{"s.cypher": ":begin\nCREATE ();\n:rollback"}, "s.cypher:3: the command :rollback"},
		{scripts, files{"s.cypher": "id,name\n1,a\n"}, "s.cypher:1: a Cypher statement cannot begin"},
		{scripts, files{"s.cypher/a": ""}, "is a directory"},
		{"data: {cypher: [s.cypher, t.cypher]}", files{"s.cypher": "CREATE ()"}, "no file matches t.cypher"},
		{"data: {cypher: {path: s.cypher, sha256: " + strings.Repeat("a", 64) + "}}", files{"s.cypher": "CREATE ()"}, "wrong SHA-256"},
	} {
		_, err := Open(t.Context(), specOf(t, c.spec, c.files), Options{CacheDir: t.TempDir()})
		wantInputError(t, err, c.want)
	}
}

func TestNodesMayBeCalledLikeColumns(t *testing.T) {
	d := open(t, specOf(t, "data: {nodes: {labels: W, files: n.csv}, edges: {type: E, from: W, to: W, files: e.csv}}",
		files{"n.csv": "id\nfrom\nto\n", "e.csv": "from,to\nto,from\n"}))
	wantSame(t, records(t, d)[2:], []string{`W "to" -E-> W "from"`})
}

func TestVerifyKnowsWhatScriptsCanCreate(t *testing.T) {
	const two = "CREATE (:A {id: 1}), (:A {id: 2}); MATCH (a:A {id: 1}), (b:A {id: 2}) CREATE (a)-[:E]->(b);"
	for text, want := range map[string]string{
		two:                                "- + + -",
		two + "MATCH ()-[e]->() DELETE e;": "+ + + +",
	} {
		d, got := open(t, script(t, text)), []string{}
		for _, counts := range []database.Counts{{Nodes: 2}, {Nodes: 2, Edges: 1}, {Nodes: 2, Edges: 2}, {Nodes: 3, Edges: 1}} {
			got = append(got, map[bool]string{true: "+", false: "-"}[d.Verify(counts) == nil])
		}
		wantSame(t, got, strings.Fields(want))
	}
	wantError(t, open(t, Spec{Counts: &Counts{}}).Verify(database.Counts{Nodes: 1}), "must have 0 nodes")
}

func TestFingerprintCoversContentAndSchemaOnly(t *testing.T) {
	one := open(t, script(t, "CREATE ()")).Fingerprint()
	renamed := specOf(t, "data: {cypher: other/name.txt}", files{"other/name.txt": "CREATE ()"})
	if renamed.Name = "another"; open(t, renamed).Fingerprint() != one {
		t.Error("the names of the dataset and its file change the fingerprint")
	}
	seen := []string{one}
	for _, spec := range []Spec{
		script(t, "CREATE (:A)"),
		specOf(t, "schema: {label: A}\ndata: {cypher: s.cypher}", files{"s.cypher": "CREATE ()"}),
		specOf(t, "data: {social: {users: 100, friendships: 9}}", nil),
		specOf(t, "data: {social: {users: 100, friendships: 9}, seed: 1}", nil),
		specOf(t, "data: {nodes: {count: 1, properties: {a: 1}}}", nil),
		specOf(t, "data: {nodes: {count: 1, properties: {a: '1'}}}", nil),
		specOf(t, "data: {nodes: {files: n.csv}}", files{"n.csv": "a\n1"}),
		specOf(t, "data: {nodes: {files: n.csv, columns: {a: int}}}", files{"n.csv": "a\n1"}),
	} {
		if got := open(t, spec).Fingerprint(); slices.Contains(seen, got) {
			t.Errorf("%+v has the fingerprint of another dataset", spec)
		} else {
			seen = append(seen, got)
		}
	}
}

func TestDigestIsRememberedUntilTheFileChanges(t *testing.T) {
	path, s := filepath.Join(files{"f": "one"}.write(t), "f"), &store{dir: t.TempDir()}
	stamp, _, err := stampOf(path)
	must(t, errors.Join(err, s.remember(stamp, "remembered")))
	if digest, err := s.digest(t.Context(), path); digest != "remembered" {
		t.Errorf("the file was read again: %s, %v", digest, err)
	}
	must(t, os.WriteFile(path, []byte("other"), 0o644))
	wantInputError(t, s.checkUnchanged(), "changed while it was in use")
	if digest, err := s.digest(t.Context(), path); digest != fmt.Sprintf("%x", sha256.Sum256([]byte("other"))) {
		t.Errorf("got %s, %v", digest, err)
	}
}

// serve answers for the files, as they are at the time, and counts the requests.
func serve(t *testing.T, content files) (url string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if text, ok := content[r.URL.Path[1:]]; ok {
			_, _ = io.WriteString(w, text)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/", requests
}

func TestDownloadsHappenOnce(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, "CREATE (:User {id: 1, gender: \"man\"});\n;\nMATCH (n:User {id: 1}), (m:User {id: 1}) CREATE (n)-[e: Friend]->(m);\n")
	must(t, errors.Join(err, w.Close()))
	content := files{"p.cypher.gz": packed.String()}
	url, requests := serve(t, content)
	options := Options{CacheDir: t.TempDir()}
	from := func(address string) (*Dataset, error) {
		return Open(t.Context(), Spec{Data: Data{Cypher: []File{ParseFile(url + address)}}, Counts: &Counts{1, 1}}, options)
	}
	first, err := from("p.cypher.gz")
	must(t, err)
	must(t, os.RemoveAll(filepath.Join(options.CacheDir, CacheFolder, "downloads")))
	for _, address := range []string{"p.cypher.gz", fmt.Sprintf("mirror#sha256=%x", sha256.Sum256(packed.Bytes()))} {
		if again, err := from(address); err != nil || again.Fingerprint() != first.Fingerprint() || requests.Load() != 1 {
			t.Errorf("%s: %v after %d requests", address, err, requests.Load())
		}
	}
	_, err = from("absent")
	wantError(t, err, "404")
	_, err = from("p.cypher.gz#sha256=" + strings.Repeat("0", 64))
	wantInputError(t, err, "wrong SHA-256")
	content["p.cypher.gz"] = "CREATE ()"
	wantError(t, first.readScripts(t.Context(), nil), "has changed since")
}

func zipped(t *testing.T, content files) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	must(t, errors.Join(w.AddFS(os.DirFS(content.write(t))), w.Close()))
	return b.String()
}

func TestLDBCLayouts(t *testing.T) {
	data := files{
		"sf/dynamic/person_0_0.csv":       "id|firstName|birthday\n1|A \"b\"|558921600000\n",
		"sf/dynamic/person_1_0.csv":       "id|firstName|birthday\n2|C|1990-01-01\n",
		"sf/dynamic/person_2_0.csv":       "",
		"sf/dynamic/person_email_0_0.csv": "Person.id|email\n1|a@x\n1|a@y\n",
		"sf/dynamic/knows.csv":            "Person.id|Person.id|creationDate\n2|1|2010-10-10T11:08:01.000+0000\n",
		"sf/dynamic/in/part-0.csv":        "2010-01-01|1|1\n",
		"sf/dynamic/in/part-1.csv":        "creationDate|PersonId|CityId\n2010-01-02|2|1\n",
		"sf/dynamic/in/.part-0.csv.crc":   "\x00",
		"sf/static/place.csv":             "id:ID(Place)|name:STRING|url|type\n1|X|u|city\n",
	}
	archives := files{"data.zip": zipped(t, data), "parameters.zip": zipped(t, files{"p/bi-1.csv": "a\n1\n"})}
	url, requests := serve(t, archives)
	spec := specOf(t, `
counts: {nodes: 3, edges: 3}
data:
  archives: [`+url+`data.zip, `+url+`parameters.zip]
  nodes:
    - labels: Person
      files: [dynamic/Person.csv, "**/dynamic/person_[0-9]*.csv"]
      columns: {id: int, birthday: date, language: {type: "string[]", optional: true}}
      lists: {email: {files: person_email_*}, speaks: {files: person_speaks_*, optional: true}}
    - {labels: Place, files: place.csv, label_column: type, capitalise_labels: true, columns: {id: int, url: skip}}
  edges:
    - {type: KNOWS, from: Person, to: Person, files: knows.csv, columns: {creationDate: {type: localdatetime, property: since}}}
    - {type: IN, from: Person, to: Place, files: "in{.csv,/*}", header: [at, from, to], columns: {at: date}}`, nil)
	want := []string{
		`:Person id=1 firstName="A \"b\"" birthday=1987-09-18 email=[a@x a@y]`, `:Person id=2 firstName="C" birthday=1990-01-01`,
		`:Place:City id=1 name="X"`, "Person 2 -KNOWS-> Person 1 since=2010-10-10T11:08:01",
		"Person 1 -IN-> Place 1 at=2010-01-01", "Person 2 -IN-> Place 1 at=2010-01-02",
	}
	d := open(t, spec)
	wantSame(t, records(t, d), want)
	if found, err := d.Find(t.Context(), "absent", "bi-*.csv", "place.csv"); err != nil || len(found) != 1 || filepath.Base(found[0]) != "bi-1.csv" {
		t.Errorf("found %v, %v", found, err)
	}

	spec.Counts.Nodes = 1000 // of the published data
	renamed := files{"mine.zip": archives["data.zip"]}.write(t)
	for _, dir := range []string{data.write(t), archives.write(t), renamed, filepath.Join(renamed, "mine.zip")} {
		d, err := Open(t.Context(), spec, Options{CacheDir: t.TempDir(), DatasetDir: dir, Progress: &notes{}})
		must(t, err)
		wantSame(t, records(t, d), want)
		if must(t, d.Verify(database.Counts{Nodes: 3, Edges: 3})); !strings.Contains(d.notes(), "not the 1,000 nodes") {
			t.Errorf("the notes are %q", d.notes())
		}
	}
	data["sf2/dynamic/person_0_0.csv"] = "id|firstName|birthday\n"
	_, err := Open(t.Context(), spec, Options{CacheDir: t.TempDir(), DatasetDir: data.write(t)})
	if wantInputError(t, err, "matches files in both"); requests.Load() != 2 {
		t.Errorf("%d downloads", requests.Load())
	}
}

func TestParquetFile(t *testing.T) {
	d := open(t, specOf(t, "data: {parquet: {name: n.parquet, count: 3, columns: {id: {sequence: 5}, name: {concat: [p, {sequence: 0}]}}}}", nil))
	found, err := d.Find(t.Context(), "n.parquet")
	must(t, err)
	rows, err := parquet.ReadFile[struct {
		ID   int64  `parquet:"id"`
		Name string `parquet:"name"`
	}](found[0])
	if fmt.Sprint(rows) != "[{5 p0} {6 p1} {7 p2}]" || err != nil {
		t.Errorf("got %v, %v", rows, err)
	}
	must(t, d.Verify(database.Counts{}))
}

func TestIDSetGrows(t *testing.T) {
	var s idSet
	for i := uint64(1); i <= 5000; i++ {
		s.add(i * 0x9e3779b97f4a7c15)
	}
	for i := uint64(1); i <= 6000; i++ {
		if s.has(i*0x9e3779b97f4a7c15) != (i <= 5000) {
			t.Fatalf("wrong about key %d", i)
		}
	}
}

func TestDataThatIsNotImported(t *testing.T) {
	url, requests := serve(t, files{})
	options := Options{CacheDir: t.TempDir(), NoImport: true}
	remote, err := Open(t.Context(), Spec{Data: Data{Cypher: []File{ParseFile(url + "p.cypher")}}, Counts: &Counts{2, 1}}, options)
	if err != nil || requests.Load() > 0 {
		t.Fatalf("%v after %d requests", err, requests.Load())
	}
	must(t, remote.Verify(database.Counts{Nodes: 2, Edges: 1}))
	wantError(t, remote.Verify(database.Counts{Nodes: 3, Edges: 1}), "must have")

	none, err := Open(t.Context(), Spec{}, options)
	must(t, err)
	must(t, none.Verify(database.Counts{Nodes: 7}))
}
