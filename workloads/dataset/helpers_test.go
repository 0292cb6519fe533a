package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/internal/yamlfile"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

type files map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f files) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func decode(text string) (spec Spec, err error) {
	documents, err := yamlfile.Parse(yamlfile.Position{File: "spec.yaml", Line: 1}, text)
	if err == nil {
		err = documents[0].Decode(&spec)
	}
	spec.Name = "test"
	return spec, err
}

// specOf reads a Spec in YAML that stands beside the files.
func specOf(t testing.TB, text string, beside files) Spec {
	t.Helper()
	spec, err := decode(text)
	must(t, err)
	spec.Dir = beside.write(t)
	return spec
}

func script(t testing.TB, text string) Spec {
	return specOf(t, "data: {cypher: s.cypher}", files{"s.cypher": text})
}

func open(t testing.TB, spec Spec) *Dataset {
	t.Helper()
	d, err := Open(t.Context(), spec, Options{CacheDir: t.TempDir(), Workers: 3, Progress: &notes{}})
	must(t, err)
	return d
}

type notes struct {
	progress.Discard
	mutex sync.Mutex
	text  string
}

func (n *notes) Note(format string, args ...any) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.text += fmt.Sprintf(format, args...) + "\n"
}

func (d *Dataset) notes() string { return d.options.Progress.(*notes).text }

// records lists what the tables and generators hold.
func records(t testing.TB, d *Dataset) (lines []string) {
	t.Helper()
	must(t, d.readTables(t.Context(), func(r record) error {
		line, values := ":"+strings.Join(r.labels, ":"), r.values
		if r.isEdge() {
			line, values = fmt.Sprintf("%s %s -%s-> %s %s", r.ends[0].label, show(values[0]), r.edgeType, r.ends[1].label, show(values[1])), values[2:]
		}
		for i, value := range values {
			if value != nil {
				line += " " + r.properties[i] + "=" + show(value)
			}
		}
		lines = append(lines, line)
		return nil
	}))
	return lines
}

func wantInputError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if fault.ExitCode(err) != fault.ExitInput {
		t.Fatalf("got %v, want an input error with %q", err, parts)
	}
	wantError(t, err, parts...)
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %q, want %q in it", err, part)
		}
	}
}

func wantSame(t testing.TB, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("-want +got:\n%.3000s", cmp.Diff(want, got))
	}
}

func run(t testing.TB, client database.Conn, text string) [][]any {
	t.Helper()
	result, err := client.Run(t.Context(), text, nil)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return result.Rows
}

// tryLoad takes a dataset into an emptied database as a runner does.
func tryLoad(t testing.TB, client database.Conn, d *Dataset) error {
	t.Helper()
	testbed.Wipe(t, client)
	must(t, d.Prepare(t.Context(), client))
	if err := d.Import(t.Context(), client); err != nil {
		return err
	}
	must(t, d.Finish(t.Context(), client))
	counts, err := client.Counts(t.Context())
	must(t, err)
	return d.Verify(counts)
}

func load(t testing.TB, client database.Conn, spec Spec) *Dataset {
	t.Helper()
	d := open(t, spec)
	must(t, tryLoad(t, client, d))
	return d
}

// graph lists every node and edge with its typed properties, without internal ids, sorted.
func graph(t testing.TB, client database.Conn) (lines []string) {
	t.Helper()
	nodes := map[any]string{}
	for _, row := range run(t, client, "MATCH (n) RETURN id(n), labels(n), properties(n)") {
		var labels []string
		for _, label := range row[1].([]any) {
			labels = append(labels, ":"+label.(string))
		}
		slices.Sort(labels)
		nodes[row[0]] = "(" + strings.Join(labels, "") + properties(row[2]) + ")"
		lines = append(lines, nodes[row[0]])
	}
	for _, row := range run(t, client, "MATCH (a)-[e]->(b) RETURN id(a), type(e), properties(e), id(b)") {
		lines = append(lines, fmt.Sprintf("%s-[%s%s]->%s", nodes[row[0]], row[1], properties(row[2]), nodes[row[3]]))
	}
	slices.Sort(lines)
	return lines
}

func properties(value any) (text string) {
	entries := value.(map[string]any)
	for _, key := range sortedKeys(entries) {
		text += " " + key + "=" + typed(entries[key])
	}
	return text
}

func typed(value any) string {
	switch v := value.(type) {
	case string:
		return fmt.Sprintf("%q", v)
	case float64:
		return fmt.Sprintf("%vf", v)
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = typed(item)
		}
		return fmt.Sprint(items)
	}
	return fmt.Sprint(value)
}

// schemaOf lists the indexes and constraints of a database that have properties.
func schemaOf(t testing.TB, client database.Conn) (lines []string) {
	t.Helper()
	listings := map[string]string{"index": "SHOW INDEX INFO", "constraint": "SHOW CONSTRAINT INFO"}
	if client.Dialect().Name() == neo4j.Name {
		listings = map[string]string{
			"index":      "SHOW INDEXES YIELD type, labelsOrTypes, properties",
			"constraint": "SHOW CONSTRAINTS YIELD type, labelsOrTypes, properties",
		}
	}
	for kind, text := range listings {
		for _, row := range run(t, client, text) {
			if row[2] != nil {
				lines = append(lines, strings.NewReplacer("[", "", "]", "").Replace(fmt.Sprintf("%s %v(%v)", kind, row[1], row[2])))
			}
		}
	}
	slices.Sort(lines)
	return lines
}
