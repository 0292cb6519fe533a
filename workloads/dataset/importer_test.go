package dataset

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/vendors"
)

// untouched hands the importer a folder's own files, in place of those that Tables writes.
type untouched struct {
	*Dataset
	folder string
}

func (untouched) Large() bool { return true }

func (u untouched) Tables(_ context.Context, dir string) (*database.Tables, error) {
	// The runner puts the folder's name before each argument, but not before its further files.
	list := func(names ...string) string { return strings.Join(names, ","+filepath.Base(dir)+"/") }
	return &database.Tables{
		Nodes: []string{
			list("people_header.csv", "people-part1.csv", "people-part2.csv.gz"),
			"parts/films.csv", "parts/seats.csv", "notes.csv", "values.csv", "times.csv", "places.csv",
		},
		Edges: []string{list("acts-header.csv", "acts.csv"), "sits.csv", "links.csv"},
	}, os.CopyFS(dir, os.DirFS(u.folder))
}

func openFolder(t *testing.T, folder string) *Dataset {
	spec, _, err := SpecOf(folder)
	must(t, err)
	return open(t, spec)
}

// inBulk returns a Neo4j whose graph its importer has built.
func inBulk(t *testing.T, d runners.Dataset) database.Conn {
	config := testbed.Neo4jConfig()
	config.CacheDir = testbed.CacheDir(t)
	r, err := vendors.All().Open(t.Context(), config)
	must(t, err)
	t.Cleanup(func() { must(t, r.Close()) })
	snapshot, err := r.Prepare(t.Context(), d)
	must(t, err)
	if snapshot.Import.Route != runners.RouteBulk {
		t.Fatalf("the route was %s", snapshot.Import.Route)
	}
	server, err := r.Start(t.Context(), snapshot)
	must(t, err)
	return server.Conn()
}

// exactGraph adds the server's own type and text of each value, which tell a zone from an offset.
func exactGraph(t *testing.T, client database.Conn) []string {
	lines := graph(t, client)
	for _, row := range run(t, client, "MATCH (n) UNWIND keys(n) AS key RETURN n.id, key, valueType(n[key]), toStringOrNull(n[key])") {
		lines = append(lines, fmt.Sprint(row))
	}
	slices.Sort(lines)
	return lines
}

func TestFolderGivesTheGraphOfNeo4jsImporter(t *testing.T) {
	const folder = "testdata/importer"
	d := openFolder(t, folder)
	client := inBulk(t, untouched{d, folder})
	want := exactGraph(t, client)
	must(t, tryLoad(t, client, d))
	wantSame(t, exactGraph(t, client), want)
	wantSame(t, schemaOf(t, client), nil)
}

// spacesFolder has more rows than a batch, and ids that only their spaces tell apart.
func spacesFolder(t *testing.T) (folder string, want []string) {
	const count = 12_000
	a, b, edges := ":ID(A),n:int,:LABEL\n", "k:ID(B-1)\n", ":START_ID(A),:END_ID(B-1),:TYPE\n"
	var rows [3]strings.Builder
	for i := range count {
		fmt.Fprintf(&rows[0], "%d,%[1]d,A\n", i)
		fmt.Fprintf(&rows[1], "%d\n", i)
		fmt.Fprintf(&rows[2], "%d,%d,E\n", i, i/2)
		from := fmt.Sprintf("(:A n=%d)", i)
		want = append(want, from, fmt.Sprintf(`( k="%d")`, i), fmt.Sprintf(`%s-[E]->( k="%d")`, from, i/2))
	}
	slices.Sort(want)
	return files{"a.csv": a + rows[0].String(), "b.csv": b + rows[1].String(), "e.csv": edges + rows[2].String()}.write(t), want
}

func TestIDSpacesLeaveNothingOnMemgraph(t *testing.T) {
	client := testbed.Connect(t, testbed.Memgraph(t))
	folder, want := spacesFolder(t)
	must(t, tryLoad(t, client, openFolder(t, folder)))
	wantSame(t, graph(t, client), want)
	wantSame(t, schemaOf(t, client), nil)
}

func TestIDSpacesStayOutOfTheFilesForTheImporter(t *testing.T) {
	folder, _ := spacesFolder(t)
	d, dir := openFolder(t, folder), t.TempDir()
	d.survey.Rows = bulkRows
	tables, err := d.Tables(t.Context(), dir)
	must(t, err)
	var starts []string
	for _, name := range slices.Concat(tables.Nodes, tables.Edges) {
		text, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		starts = append(starts, strings.Fields(string(text))[:2]...)
	}
	wantSame(t, starts, []string{
		":ID(benchgraph_space_A),n:long,:LABEL", `"0",0,A`, ":ID(benchgraph_space_B-1),k:string,:LABEL", `"0","0",""`,
		":START_ID(benchgraph_space_A),:END_ID(benchgraph_space_B-1),:TYPE", `"0","0",E`,
	})
}
