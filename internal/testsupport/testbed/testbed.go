// Package testbed gives tests real servers: Neo4j, Memgraph, FalkorDB, PostgreSQL, ArcadeDB and a Docker engine.
// All of its functions that need one skip the test under go test -short.
package testbed

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

func needsServer(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a real server")
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func neo4jVersion() string {
	return cmp.Or(os.Getenv("BENCHGRAPH_TEST_NEO4J_VERSION"), neo4j.Version)
}

// Neo4jHome returns the folder of the Neo4j under test, which it installs into the user's cache if need be.
func Neo4jHome(t testing.TB) string {
	t.Helper()
	needsServer(t)
	home, err := InstallNeo4j(t.Context())
	must(t, err)
	return home
}

// InstallNeo4j is Neo4jHome for programs.
func InstallNeo4j(ctx context.Context) (home string, err error) {
	root, err := cache.Open("")
	if err != nil {
		return "", err
	}
	return neo4j.InstallRelease(ctx, root, neo4jVersion(), progress.Discard{})
}

// CacheDir returns a cache for this test alone, in which that Neo4j stands for the pinned one, and nothing else.
func CacheDir(t testing.TB) string {
	t.Helper()
	installed := Neo4jHome(t)
	root, err := cache.Open(t.TempDir())
	must(t, err)
	// Only lib is a link, so that clearing this cache leaves the user's alone.
	home := root.Path(neo4j.Name, neo4j.Version)
	must(t, os.MkdirAll(home, 0o755))
	must(t, os.Symlink(filepath.Join(installed, "lib"), filepath.Join(home, "lib")))
	return string(root)
}

// Neo4jSettings make Neo4j start in half the time. They also make it slower, so they are not for timing.
func Neo4jSettings() map[string]string {
	return map[string]string{
		"server.jvm.additional":           "-XX:TieredStopAtLevel=1 -XX:-AlwaysPreTouch -XX:-UseG1GC -XX:+UseSerialGC -XX:-BytecodeVerificationRemote",
		"server.memory.heap.initial_size": "512m",
		"server.memory.heap.max_size":     "1g",
		"server.memory.pagecache.size":    "256m",
		"db.tx_log.preallocate":           "false",
	}
}

// MemgraphBinary returns the binary that MEMGRAPH_BINARY names, and skips the test without one.
func MemgraphBinary(t testing.TB) string {
	t.Helper()
	return fromEnvironment(t, "MEMGRAPH_BINARY", "Memgraph")
}

// FalkorDBModule returns the module that FALKORDB_MODULE names, and skips the test without one.
func FalkorDBModule(t testing.TB) string {
	t.Helper()
	return fromEnvironment(t, "FALKORDB_MODULE", "FalkorDB")
}

func fromEnvironment(t testing.TB, variable, server string) string {
	t.Helper()
	needsServer(t)
	path := os.Getenv(variable)
	if path == "" {
		t.Skipf("set %s to test on a real %s", variable, server)
	}
	return path
}

func checkout() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// SharedData returns the path of a dataset in ../shared/data beside the checkout, and skips the test
// when it is absent. BENCHGRAPH_SHARED_DATA names another folder.
func SharedData(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("BENCHGRAPH_SHARED_DATA")
	if root == "" {
		root = filepath.Join(checkout(), "..", "shared", "data")
	}
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("optional data is absent: %v", err)
	}
	return path
}
