package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
)

// The documented command runs with a few queries on the smallest graph, and without Memgraph where there is none.
func TestDocumentedComparisonOfVendorsRuns(t *testing.T) {
	t.Parallel()
	blocks := codeBlock.FindAllStringSubmatch(readFile(t, "../../docs/side-by-side.md"), -1)
	edits := []string{
		"falkordb.so", testbed.FalkorDBModule(t),
		"social/small/match", "social/tiny/basic/single_* social/tiny/basic/expansion_2_analytical " +
			"--workload-realistic 200 20 40 20 20 --warm-up cold --repeat 2 --vendor-binary-postgresql " + testbed.PostgreSQLBinary(t) +
			" --wipe-neo4j --uri-neo4j " + testbed.Neo4j(t).URI,
	}
	vendors := 3
	if memgraph := os.Getenv("MEMGRAPH_BINARY"); memgraph != "" {
		edits = append(edits, "build/memgraph", memgraph)
		vendors++
	} else {
		edits = append(edits, "memgraph,", "", "--vendor-binary-memgraph build/memgraph", "")
	}
	again, _, _ := strings.Cut(blocks[1][2], "\n")
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "sh", "-fec", strings.NewReplacer(edits...).Replace(blocks[0][2])+"mv page.html first.html\n"+again)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "BENCHGRAPH_CACHE_DIR="+filepath.Join(dir, "cache"))
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	run, err := results.Read(filepath.Join(dir, "vendors.json"))
	if err != nil || len(run.Targets) != vendors || len(run.Measurements) != vendors {
		t.Fatalf("%v: %+v", err, run)
	}
	for i, m := range run.Measurements {
		if target := run.Targets[i]; target.Durability != results.Durable || len(m.Repetitions) != 2 || len(m.Answers) != 5 {
			t.Errorf("%+v ran %d times, with the answers %+v", target, len(m.Repetitions), m.Answers)
		}
	}
	page := readFile(t, filepath.Join(dir, "page.html"))
	if page != readFile(t, filepath.Join(dir, "first.html")) {
		t.Error("the saved result gives another page")
	}
	for _, want := range []string{"Answers: checked before measuring: the same for 5 queries.", "Durability: on, so", "expansion_2_analytical", "times slower", "PostgreSQL"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
