package dataset

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// outcome returns the records of a graph in one line, or why it is refused.
func outcome(t *testing.T, spec Spec) string {
	t.Helper()
	d, err := Open(t.Context(), spec, Options{CacheDir: t.TempDir()})
	if err != nil {
		wantInputError(t, err)
		return "refused: " + strings.ReplaceAll(err.Error(), spec.Dir+"/", "")
	}
	return strings.Join(records(t, d), " | ")
}

// wantOutcome takes all the records, or the start of a refusal and parts of the rest, with ... between them.
func wantOutcome(t *testing.T, spec Spec, want string) {
	t.Helper()
	got, parts := outcome(t, spec), strings.Split(want, " ... ")
	refused := strings.HasPrefix(want, "refused: ") && strings.HasPrefix(got, parts[0])
	if got != want && (!refused || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got, part) })) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTablesAsPeopleHaveThem(t *testing.T) {
	const three = `:V id="1" | :V id="2" | :V id="3" | `
	for _, c := range []struct {
		name, want string
		// edits change the workload file as the refusal says, and then it gives settled.
		edits   []string
		settled string
	}{
		{name: "admin-headers", want: `:Pet petId="p1" name="Rex" | :Pet petId="p2" name="Tom" | Pet "p1" -CHASES-> Pet "p2"`},
		{name: "colon-labels", want: `:Any:Pet _id="0" name="Rex" | :Any:Pet:Cat _id="1" name="Tom"`},
		{name: "early-epoch", want: `:T id="1" born=1971-08-02T16:53:20`},
		{name: "edge-ends", want: three + `V "2" -E-> V "3" id="1" | V "3" -E-> V "1" id="2"`},
		{name: "edge-list", want: ":V id=1 | :V id=2 | :V id=3 | V 1 -E-> V 2 | V 2 -E-> V 3 | V 3 -E-> V 1"},
		{name: "header-file", want: `:Pet id="p1" name="Rex" | :Pet id="p2" name="Tom" | :Pet id="p3" name="Kit"`},
		{name: "header-types", want: ":Pet id=1 home=Point{SpatialRefId=4326, X=10.700000, Y=59.900000} nap=P0M1DT0S fed=08:30:00 " +
			`seen=2021-03-04 05:06:07 +0000 UTC size="L"`},
		{name: "ids-as-parameters", want: three + `V "1" -E-> V "2" | V "2" -E-> V "3" | V "3" -E-> V "1"`},
		{name: "one-column", want: `:T tags="a;b" | :T tags="c;d" | :T tags="e;f"`},
		{name: "ragged", want: "refused: n.csv:3: the row has 3 cells"},
		{"replaced-header", "refused: n.csv:1: is this line a header or data? ... header_line: 1", []string{"files:", "header_line: 1, files:"}, `:Pet id="p1" name="Rex"`},
		{"backslash-quotes", "refused: n.csv:2: ... quote_escape: backslash", []string{"files:", "quote_escape: backslash, files:"},
			`:Pet id="1" name="Rex \"the dog\" Smith"`},
		{"null-markers", "refused: n.csv:3: ... null_markers: ['NULL']", []string{"files:", `null_markers: ['NULL', '\N'], files:`},
			`:Sale id="1" shipped=2020-01-02 | :Sale id="2" | :Sale id="3"`},
		{"optional-key", "refused: n.csv:2: ... optional: true ... keep:", []string{"column: boss}", "column: boss, optional: true}, keep: []"},
			`:Staff id="1" name="Ann" | :Staff id="2" name="Bo" boss="1" | Staff "2" -REPORTS_TO-> Staff "1"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir, err := filepath.Abs(filepath.Join("testdata", "tables", c.name))
			must(t, err)
			text, err := os.ReadFile(filepath.Join(dir, "d.yaml"))
			must(t, err)
			check := func(text, want string) {
				spec, err := decode(text)
				must(t, err)
				spec.Dir = dir
				wantOutcome(t, spec, want)
			}
			check(string(text), c.want)
			if c.edits != nil {
				check(strings.NewReplacer(c.edits...).Replace(string(text)), c.settled)
			}
		})
	}
}

func TestEndsAreNeverGuessed(t *testing.T) {
	const ask = "refused: e.csv: ... from: {label: A, column: NAME}"
	for _, c := range [][3]string{
		{"x,y\n1,2\n", "", "A 1 -E-> B 2"},
		{"B.id,A.id\n1,2\n", "", "A 2 -E-> B 1"},
		{"TargetPerson,SourcePerson\n1,2\n", "", "A 2 -E-> B 1"},
		{"n,ToNodeId,FromNodeId\n3,1,2\n", "", `A 2 -E-> B 1 n="3"`},
		{"x,y,weight\n1,2,3\n", "", `A 1 -E-> B 2 weight="3"`},
		{"x,y,z\n1,2,3\n", "columns: {z: int},", "A 1 -E-> B 2 z=3"},
		{"x,y,z\n1,2,2020\n", "", `A 1 -E-> B 2 z="2020"`},
		{"a,b,z\n1,2,3\n", "", `A 1 -E-> B 2 z="3"`},
		{"A.id,B.id,workFrom\n1,2,3\n", "columns: {workFrom: int},", "A 1 -E-> B 2 workFrom=3"},
		{"flight,origin\n1,2\n", "", "A 1 -E-> B 2"},
		{"x,y,start,end\n1,2,2001,2002\n", "", `A 1 -E-> B 2 start="2001" end="2002"`},
		{"id,friend,since\n1,2,3\n", "", `A 1 -E-> B 2 since="3"`},
		{"x,y,z,w\n1,2,3,4\n", "keep: [z],", `A 1 -E-> B 2 z="3"`},
		{"x,y,z\n1,2,3\n", "", ask},
		{"id,owner,pet\n1,2,3\n2,3,99\n", "columns: {owner: int, pet: int},", ask},
		{"weight,x,y\n1,2,3\n", "columns: {weight: int},", ask},
		{"id,a_id,b_id\n1,2,3\n", "", ask},
		{"id,start,end\n1,2,3\n", "", ask},
		{"to,x\n1,2\n", "", ask},
		{"src,dst,from,to\n1,2,2,3\n", "", ask},
		{"when,x,y\n2020,2,3\n", "", ask},
	} {
		spec := specOf(t, "data: {nodes: {labels: [A, B], files: n.csv, columns: {id: int}}, edges: {"+c[1]+" type: E, from: A, to: B, files: e.csv}}",
			files{"n.csv": "id\n1\n2\n3\n", "e.csv": c[0]})
		if c[2] != ask {
			c[2] = ":A:B id=1 | :A:B id=2 | :A:B id=3 | " + c[2]
		}
		t.Run(c[0], func(t *testing.T) { wantOutcome(t, spec, c[2]) })
	}
}

func TestPartsAndCells(t *testing.T) {
	for _, c := range [][4]string{
		{"", "k,v\n", "v,k\nb,a\n", `:T v="b" k="a"`},
		{"", "k,v\na,b\n", "1,c\n", `:T k="a" v="b" | :T k="1" v="c"`},
		{"", "k,v\na,b\n", "x\ny\n", `:T k="a" v="b" | :T x="y"`},
		{"", "k,v\na,b\n", "c,d\ne,f\n", "refused: b.csv:1: ... header_line: 1"},
		{"header_line: 1,", "k,v\na,b\n", "c,d\ne,f\n", `:T k="a" v="b" | :T c="e" d="f"`},
		{"header: [k, v],", "k,v\na,b\n", "c,d\n", `:T k="a" v="b" | :T k="c" v="d"`},
		{"", "k,v\n", "c,d,e\nf,g,h\n", "refused: b.csv:1: the row has 3 cells"},
		{"label_column: k,", "k\n\"[\"\"A\"\", \"\"B\"\"]\"\nrdf:C\n", "", ":T:A:B | :T:rdf:C"},
		{"columns: {k: date},", "k\n1700000000\n", "", "refused: a.csv:2: ... unit: seconds"},
		{"columns: {k: {type: date, unit: seconds}},", "k\n1700000000\n", "", ":T k=2023-11-14"},
		{"", "k:datetime{timezone:Mars}\n2020-01-01\n", "", "refused: a.csv:1: ... not a time zone"},
	} {
		t.Run(c[1]+c[2], func(t *testing.T) {
			wantOutcome(t, specOf(t, "data: {nodes: {"+c[0]+" labels: T, files: [a.csv, b.csv]}}", files{"a.csv": c[1], "b.csv": c[2]}), c[3])
		})
	}
}

func TestTotalsAndSpacesAreNotTakenOnAGuess(t *testing.T) {
	const headerless = "header: [k, v],"
	for _, c := range [][3]string{
		{"", "k,v\na,1\nb,2\nTotal,3\n,\n", "refused: a.csv:4: this last row could be a total"},
		{"", "k,v\na,x\nGrand Total:,\n", "refused: a.csv:3: this last row could be a total"},
		{"", "k,v\na,1\nTotal,3\nb,2\n", `:T k="a" v="1" | :T k="Total" v="3" | :T k="b" v="2"`},
		{"", "k,v\nShell,UK\nTotal,FR\n", `:T k="Shell" v="UK" | :T k="Total" v="FR"`},
		{headerless, "p1, Ann\np2, Bo\n", "refused: a.csv:1: column v: a space follows every separator"},
		{headerless, "p1,\" Ann\"\np2,\" Bo\"\n", `:T k="p1" v=" Ann" | :T k="p2" v=" Bo"`},
		{headerless, "p1, Ann\np2,Bo\n", `:T k="p1" v=" Ann" | :T k="p2" v="Bo"`},
		{"header: [k],", " p1\n p2\n", `:T k=" p1" | :T k=" p2"`},
		{headerless + "columns: {v: int},", "p1, 1\np2, 2\n", `:T k="p1" v=1 | :T k="p2" v=2`},
		{headerless + "columns: {v: skip},", "p1, Ann\np2, Bo\n", `:T k="p1" | :T k="p2"`},
	} {
		wantOutcome(t, specOf(t, "data: {nodes: {"+c[0]+" labels: T, files: a.csv}}", files{"a.csv": c[1]}), c[2])
	}
}

func TestEdgesMakeTheirNodes(t *testing.T) {
	const text = "data: {edges: {type: E, from: A, to: B, files: e.csv, columns: {from: string}}}"
	wantOutcome(t, specOf(t, text, files{"e.csv": "from,to\nx,1\nx,2\n"}), `:A id="x" | :B id=1 | :B id=2 | A "x" -E-> B 1 | A "x" -E-> B 2`)
	wantOutcome(t, specOf(t, strings.Replace(text, "to: B", "to: A", 1), files{"e.csv": "from,to\nx,y\n"}), `:A id="x" | :A id="y" | A "x" -E-> A "y"`)
	wantOutcome(t, specOf(t, text, files{"e.csv": "from,to\nx,\n"}), "refused: e.csv:2: the edge has no id for its end")
}

func TestOnlyTheFirstFileForTheImporterHasAHeader(t *testing.T) {
	const text = "data: {format: neo4j-admin, nodes: {files: '*.csv'}}"
	wantOutcome(t, specOf(t, text, files{"a.csv": "k:ID\nx\n", "b.csv": "k:ID\ny\n"}), `: k="x" | : k="y"`)
	wantOutcome(t, specOf(t, text, files{"a.csv": "x,y\n", "a_header.csv": "k:ID,v\n"}), "refused: a_header.csv:1: this is another header")
}

// Saved results know a graph by its fingerprint, so keys that are not set must stay out of it.
func TestReleasedTablesKeepTheirFingerprint(t *testing.T) {
	const text = `
data:
  nodes: {labels: V, files: n.csv, separator: ",", header: [id, born], columns: {id: int, born: {type: date, optional: true}}}
  edges: {type: E, from: V, to: {label: V, column: to}, files: e.csv}`
	beside := files{"n.csv": "1,2020-01-02\n", "e.csv": "from,to,w\n1,1,1\n"}
	seen := []string{open(t, specOf(t, text, beside)).Fingerprint()}
	if seen[0] != "b028cc15d171eab8112705e4672b33b9" {
		t.Errorf("got %s", seen[0])
	}
	for _, edit := range [][2]string{
		{"type: E", "keep: [], type: E"}, {"column: to", "column: to, optional: true"}, {"labels: V", "header_line: 0, labels: V"},
		{"labels: V", "null_markers: x, labels: V"}, {"labels: V", "quote_escape: backslash, labels: V"}, {"type: date", "type: date, unit: seconds"},
	} {
		got := open(t, specOf(t, strings.Replace(text, edit[0], edit[1], 1), beside)).Fingerprint()
		if slices.Contains(seen, got) {
			t.Errorf("%s does not change the fingerprint", edit[1])
		}
		seen = append(seen, got)
	}
}

func TestReadingsLastAsLongAsTheSurvey(t *testing.T) {
	spec := specOf(t, "data: {nodes: {labels: V, files: 'n*.csv', columns: {id: int}}, edges: {type: E, from: V, to: V, files: e.csv}}",
		files{"n1.csv": "All\n\nid;name\n1;a\n", "n2.csv": "All\n\nid;name\n2;b\n", "e.csv": "w:float\tto\tfrom\n1\t1\t2\n"})
	options := Options{CacheDir: t.TempDir()}
	for range 2 {
		d, err := Open(t.Context(), spec, options)
		must(t, err)
		wantSame(t, d.Readings(), []string{
			`n1.csv and 1 more: header on line 3, separated by ";"; nodes with the labels V, found by id; properties id (int), name (string)`,
			`e.csv: header on line 1, separated by tabs; E edges from V by column 3 "from" (int) to V by column 2 "to" (int); properties w (float)`,
		})
	}
}

func TestDatasetsWithoutAWorkloadFile(t *testing.T) {
	const pair = ":Node id=1 | :Node id=2 | Node 2 -EDGE-> Node 1"
	for text, want := range map[string]string{
		"# Graph\n# FromNodeId\tToNodeId\n2\t1\n":                   pair,
		"\ufeff% konect\r\n 2   1 \r\n\r\n% end\r\n":                pair,
		strings.Repeat("# a, b; c\n", 99) + "2 1":                   pair,
		"# FromNodeId ToNodeId Sign\n2 1 -1\n":                      pair + " Sign=-1",
		"# from to w\n2 1 1\n2 1 2.5\n":                             pair + " w=1 | Node 2 -EDGE-> Node 1 w=2.5",
		"# from to w:string\n2 1 1\n":                               pair + ` w="1"`,
		"# ToNodeId FromNodeId\n1 2\n":                              pair,
		"source,target,w,note\n2,1,0.5,x\n":                         pair + ` w=0.5 note="x"`,
		"from\tto\n2\t1\n":                                          pair,
		"id,age\n2,1\n":                                             "",
		"2,1\n":                                                     "",
		"# Graph\na b\n":                                            "refused: ... begins like an edge list",
		"2 1 7\n":                                                   "refused: ... has 3 columns",
		"2 1\n3\n":                                                  "refused: ... f:2: the row has 1 cells",
		"2 1\n3 x\n":                                                "refused: ... f:2: column to",
		"%%MatrixMarket matrix coordinate\n2 2 1\n":                 "refused: ... Matrix Market",
		"<?xml version=\"1.0\"?>\n<graphml xmlns=\"x\">":            "refused: ... is GraphML ... apoc.export.cypher",
		`{"type":"node","id":"0","labels":["A"]}`:                   "refused: ... JSON as APOC ... apoc.export.cypher",
		"+-------+\n| QUERY |\n+-------+\n| \"CREATE ();\" |\n":     "refused: ... saved from a console ... cypherl",
		"memgraph> DUMP DATABASE;\n+---+\n| QUERY |\n":              "refused: ... saved from a console",
		"╒═══╕\n│\"n\"│\n":                                          "refused: ... saved from a console",
		"// 1 2\nCREATE (:A {text: '<graphml> \"type\":\"node\"'})": "",
		"": "",
	} {
		wantRecognised(t, filepath.Join(files{"f": text}.write(t), "f"), want)
	}
	const node, edge = ":A:benchgraph_space_ benchgraph_id=\"1\"", `benchgraph_space_ "1" -E-> benchgraph_space_ "1"`
	for want, folder := range map[string]files{
		node + " | " + edge: {"n/header.csv": ":ID|:LABEL\n", "n/part-0-c000.csv": "1|A\n", "e.tsv": ":START_ID\t:END_ID\t:TYPE\n1\t1\tE\n", "README": "x"},
		`: k="1" | : k="2"`: {"n_1.csv": "k:ID\n1\n", "n_2.csv": "2\n"},
		"":                  {"n.csv": "id,name\n1,a\n"},
		"refused: ... e_header.csv has no rows ... e.csv.bz2":  {"n.csv": ":ID\n1\n", "e_header.csv": ":START_ID,:END_ID,:TYPE\n", "e.csv.bz2": "x"},
		"refused: ... header.csv has no rows ... part-00000":   {"n/header.csv": ":ID\n", "n/part-00000": "1\n"},
		"refused: ... other.csv has no header":                 {"n_header.csv": ":ID\n", "other.csv": "1\n"},
		"refused: ... e.csv:1: the header has no :TYPE":        {"n.csv": ":ID\n1\n", "e.csv": ":START_ID,:END_ID\n1,1\n"},
		`refused: ... e.csv:2: ... no node has the :ID(B) "1"`: {"n.csv": ":ID(A)\n1\n", "e.csv": ":START_ID(A),:END_ID(B),:TYPE\n1,1,E\n"},
		`refused: ... n.csv:3: another node has the :ID "1"`:   {"n.csv": ":ID\n1\n1\n", "e.csv": ":START_ID,:END_ID,:TYPE\n"},
		"refused: ... n.csv:1: ... did you mean int?":          {"n.csv": ":ID,a:itn\n1,2\n"},
		"refused: ... n.csv:1: ... list_separator":             {"n.csv": ":ID;a:string[]\n1;x|y\n"},
		"refused: ... n.csv:2: ... list_separator":             {"n.csv": ":ID,:LABEL\n1,A|B\n"},
	} {
		wantRecognised(t, folder.write(t), want)
	}
}

// wantRecognised takes an outcome, or nothing if the path is none of SpecOf's.
func wantRecognised(t *testing.T, path, want string) {
	t.Helper()
	spec, recognised, err := SpecOf(path)
	if rest, refused := strings.CutPrefix(want, "refused: ... "); refused {
		if recognised {
			_, err = Open(t.Context(), spec, Options{CacheDir: t.TempDir()})
		}
		wantInputError(t, err, strings.Split(rest, " ... ")...)
		return
	}
	if err != nil || recognised != (want != "") {
		t.Errorf("recognised is %v with %v, want %s", recognised, err, want)
	} else if recognised {
		wantOutcome(t, spec, want)
	}
}

func TestDistinctIDsAreTheSameOnDisk(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, limit := range []int{maxDistinctBytes, 100 * blockBytes} {
		ids, want := &distinctIDs{dir: t.TempDir(), limit: limit}, map[string]bool{}
		for range 5000 {
			label, id := random.IntN(2), []any{random.Int64N(900) - 450, random.Int64(), fmt.Sprint(random.IntN(300))}[random.IntN(3)]
			must(t, ids.add(label, id))
			want[fmt.Sprint(label, show(id))] = true
		}
		var got []string
		must(t, ids.each(func(label int, id any) error {
			got = append(got, fmt.Sprint(label, show(id)))
			return nil
		}))
		ids.close()
		slices.Sort(got)
		wantSame(t, got, sortedKeys(want))
		if left, _ := os.ReadDir(ids.dir); len(left) > 0 || (ids.files != nil) != (limit < maxDistinctBytes) {
			t.Errorf("with the limit %d: %d files, of which %d are left", limit, len(ids.files), len(left))
		}
	}
}

func TestArchiveUnderAnotherNameStandsBesideANamedOne(t *testing.T) {
	spec := specOf(t, "data: {archives: ['http://localhost/new.zip', 'http://localhost/p.zip'], nodes: {files: n.csv}}", nil)
	dir := files{"old.zip": zipped(t, files{"n.csv": "id\n1\n"}), "p.zip": zipped(t, files{"p.txt": ""})}.write(t)
	d, err := Open(t.Context(), spec, Options{CacheDir: t.TempDir(), DatasetDir: dir})
	must(t, err)
	wantSame(t, records(t, d), []string{`: id="1"`})
}

func TestAGlobMatchesInEveryArchive(t *testing.T) {
	beside := files{
		"1.zip": zipped(t, files{"n_a.csv": "id\n1\n", "n_b.csv": "id\nreplaced\n"}),
		"2.zip": zipped(t, files{"n_b.csv": "id\n2\n"}),
	}
	wantOutcome(t, specOf(t, "data: {archives: [1.zip, 2.zip], nodes: {files: 'n_*.csv'}}", beside), `: id="1" | : id="2"`)
}

func TestNullMarkersMakeNoHeader(t *testing.T) {
	wantOutcome(t, specOf(t, "data: {nodes: {files: n.csv, header: [name, age, size], columns: {age: int, size: int}, null_markers: ['NULL']}}",
		files{"n.csv": "Ann,NULL,NULL\nBo,1,2\n"}), "refused: n.csv:1: is this line a header or data?")
}

func TestALinkedFolderIsListedOnce(t *testing.T) {
	root, other := files{"b/n.csv": ""}.write(t), files{"e.csv": ""}.write(t)
	for link, target := range map[string]string{"a": filepath.Join(root, "b"), "edges": other, "loop": root} {
		must(t, os.Symlink(target, filepath.Join(root, link)))
	}
	paths, err := filesUnder(root)
	must(t, err)
	wantSame(t, paths, []string{filepath.Join(root, "b/n.csv"), filepath.Join(root, "edges/e.csv")})
}

func TestATextIndexStandsBesideAPlainOne(t *testing.T) {
	d := open(t, script(t, "CREATE INDEX a FOR (n:P) ON (n.name); CREATE TEXT INDEX b FOR (n:P) ON (n.name); CREATE (:P {name: 'x'});"))
	if got := fmt.Sprint(d.survey.Schema); got != "[index on :P(name) substring index on :P(name)]" {
		t.Error(got)
	}
}
