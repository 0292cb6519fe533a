package dataset

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// awkward has every type, and the texts that a CSV reader could change.
func awkward(t *testing.T, idType string) *Dataset {
	d := open(t, specOf(t, `
data:
  nodes:
    - labels: [A, B]
      label_column: kind
      files: a.csv
      columns: {id: `+idType+`, f: float, ok: bool, d: date, l: localdatetime, z: datetime, ss: "string[]", ns: "int[]", ds: "date[]", never: int}
    - {labels: C, count: 2, properties: {id: {sequence: 1}, v: {vector: 2}}}
    - {count: 2}
  edges: {type_column: t, from: A, to: C, files: e.csv, columns: {w: float}}`, files{
		"a.csv": "id,kind,s,f,ok,d,l,z,ss,ns,ds,never\n" +
			"1,K;L,\" é,\"\"q\"\"\n\t2 \",1e-7,no,1990-01-02,2010-01-02T03:04:05.006,2010-01-02T03:04:05+02:00,\"a,b;\"\"c\",9007199254740993;-1,2020-01-01,\n" +
			"9007199254740993,,null,3,,,,0,,,,\n",
		"e.csv": "from,to,t,w\n1,1,T,0.1\n9007199254740993,2,U,\n",
	}))
	d.survey.Rows = bulkRows
	return d
}

func TestTablesForTheBulkImporter(t *testing.T) {
	d, dir := awkward(t, "int"), t.TempDir()
	tables, err := d.Tables(t.Context(), dir)
	must(t, err)
	if !strings.Contains(d.notes(), "e.csv: header on line 1") {
		t.Errorf("the notes do not say how the tables were read: %s", d.notes())
	}
	var lines []string
	for _, name := range append(tables.Nodes[1:2:2], tables.Edges[0]) {
		text, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		lines = append(lines, strings.Fields(string(text))...)
	}
	wantSame(t, lines, []string{
		":ID(A),id:long,s:string,f:double,ok,d,l,z:datetime,ss,ns,ds,never,:LABEL",
		"9007199254740993,9007199254740993,\"null\",3,,,,1970-01-01T00:00:00Z,,,,,A\x1fB",
		":START_ID(A),:END_ID(C),w:double,:TYPE", "1,1,0.1,T",
	})
	if len(tables.Nodes) != 4 || len(tables.Edges) != 2 || !tables.IntegerIDs {
		t.Errorf("got %+v", tables)
	}
}

func TestOnlyLargeAndFaithfulTablesGoInBulk(t *testing.T) {
	for text, want := range map[string]bool{
		"data: {social: {users: 100000, friendships: 1768515}}":                   true,
		"data: {social: {users: 10000, friendships: 121716}}":                     false,
		"data: {social: {users: 100000, friendships: 1768515}, cypher: s.cypher}": false,
	} {
		if got := open(t, specOf(t, text, files{"s.cypher": "CREATE ()"})).Large(); got != want {
			t.Errorf("%s: Large is %v", text, got)
		}
	}
	for _, properties := range []string{"{a: {choice: [1, x]}}", "{a: ''}", "{'a:b': 1}", "{a: {value: []}}"} {
		if open(t, specOf(t, "data: {nodes: {count: 20, properties: "+properties+"}}", nil)).survey.Bulk != nil {
			t.Errorf("%s would go through the importer", properties)
		}
	}
	if openFolder(t, files{"n.csv": ":ID,x:double\n1,Infinity\n"}.write(t)).survey.Bulk != nil {
		t.Error("an infinity would go through the importer")
	}
}

func TestBulkImportGivesTheSameGraph(t *testing.T) {
	for _, idType := range []string{"int", "string"} {
		t.Run(idType, func(t *testing.T) {
			d := awkward(t, idType)
			client := inBulk(t, d)
			got := graph(t, client)
			must(t, tryLoad(t, client, d))
			wantSame(t, got, graph(t, client))
		})
	}
	t.Run("ID spaces", func(t *testing.T) {
		folder, want := spacesFolder(t)
		d := openFolder(t, folder)
		d.survey.Rows = bulkRows
		client := inBulk(t, d)
		wantSame(t, graph(t, client), want)
		must(t, tryLoad(t, client, d))
		wantSame(t, graph(t, client), want)
	})
}
