package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
	"github.com/benchgraph/benchgraph/internal/testsupport/testbed"
	"github.com/benchgraph/benchgraph/results"
)

// commandIn is a program in dir, which is also its home, so that it finds nobody's kubeconfig or cache.
func commandIn(t *testing.T, dir string, words ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir, "KUBECONFIG=", "BENCHGRAPH_CACHE_DIR="+filepath.Join(dir, "cache"))
	return cmd
}

func runIn(t *testing.T, dir string, words ...string) string {
	t.Helper()
	output, err := commandIn(t, dir, words...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", words, err, output)
	}
	return string(output)
}

// withQueries returns a new folder that holds one query as queries.cypher.
func withQueries(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "queries.cypher"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func onlyMeasurement(t *testing.T, dir, file string) *results.Measurement {
	t.Helper()
	run, err := results.Read(filepath.Join(dir, file))
	if err != nil {
		t.Fatal(err)
	}
	return run.Measurements[0]
}

// benchgraph prepares on the real server, and only the pods know the stand-in, which counts what they send.
func TestLoadOnKubernetes(t *testing.T) {
	cluster, pods := testbed.Kubernetes(t), standin.Start(t, standin.Config{})
	dir := withQueries(t, "RETURN 1;")
	output := runIn(t, dir, "benchgraph", "run", "--uri", testbed.Neo4j(t).URI, "--no-import", "--queries", "queries.cypher",
		"--query-count", "100", "--warm-up", "vulcanic", "--output", "run.json", "--load-on", "kubernetes", "--kubeconfig", cluster.Kubeconfig,
		"--load-image", cluster.Image, "--load-replicas", "2", "--load-requests", "cpu=10m", "--load-uri", testbed.Relay(t, cluster.Gateway, pods.Endpoint.URI))
	m := onlyMeasurement(t, dir, "run.json")
	got := fmt.Sprintf("%s %d %d %d %d", m.Settings.LoadOn, m.Settings.Replicas, m.Workers, m.Repetitions[0].Load.Successes, pods.Counts().Queries)
	if want := "kubernetes 2 2 100 200"; got != want || !strings.Contains(output, "start skew") {
		t.Errorf("got %s, want %s, after\n%s", got, want, output)
	}
}

func TestClientInDockerIsMetered(t *testing.T) {
	image, dir := testbed.MemgraphImage(t), withQueries(t, "UNWIND range(1, 20000) AS n RETURN count(n);")
	runIn(t, dir, "benchgraph", "run", "--vendor-name", "memgraph", "--vendor-image", image, "--client-in-docker",
		"--dataset", "demo", "--queries", "queries.cypher", "--query-count", "300", "--warm-up", "2s", "--output", "run.json")
	m := onlyMeasurement(t, dir, "run.json")
	// One worker keeps one of the server's threads busy, so a meter that took in the warm-up would show more than that.
	r := m.Repetitions[0]
	if m.Settings.LoadOn != "docker" || r.Load.Successes != 300 || r.Usage.CPUSeconds == 0 || r.Usage.CPUSeconds > 1.2*r.Load.Seconds+0.05 {
		t.Errorf("on %s, %d queries took %g s and %g s of the server's CPU", m.Settings.LoadOn, r.Load.Successes, r.Load.Seconds, r.Usage.CPUSeconds)
	}
}

func TestDistributedManual(t *testing.T) {
	if testing.Short() {
		t.Skip("builds boltclient")
	}
	manual, err := os.ReadFile("../../docs/distributed.md")
	if err != nil {
		t.Fatal(err)
	}
	server, dir := standin.Start(t, standin.Config{}), withQueries(t, strings.Repeat("RETURN 1\n", 20))
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-o", dir, "../boltclient")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for i := 1; i <= 3; i++ {
		runIn(t, dir, "./boltclient", "--uri", server.Endpoint.URI, "--input", "queries.cypher", "--shard", fmt.Sprint(i, "/3"), "--output", fmt.Sprintf("shard-%d.json", i))
	}
	for _, block := range regexp.MustCompile("(?s)```sh\n(benchgraph .*?)```").FindAllSubmatch(manual, -1) {
		runIn(t, dir, strings.Fields(strings.ReplaceAll(string(block[1]), "\\\n", " "))...)
	}
	if m := onlyMeasurement(t, dir, "merged.json"); m.Count != 20 || m.Workers != 3 {
		t.Errorf("the merge has %d queries on %d workers", m.Count, m.Workers)
	}
	runIn(t, dir, "benchgraph", "report", "merged.json", "--output", "merged.html")
	slip := exec.CommandContext(t.Context(), "benchgraph", "report", "--merge", "--save", "shard-1.json", "shard-1.json", "shard-2.json", "shard-3.json")
	slip.Dir = dir
	if output, _ := slip.CombinedOutput(); !strings.Contains(string(output), "will not write over") {
		t.Errorf("saving over a shard gave %s", output)
	}
}
