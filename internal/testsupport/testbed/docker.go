package testbed

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/docker"
	"github.com/benchgraph/benchgraph/runners/falkordb"
	"github.com/benchgraph/benchgraph/runners/memgraph"
	"github.com/benchgraph/benchgraph/runners/neo4j"
)

// Docker returns the engine that scripts/with-docker started, or any that BENCHGRAPH_TEST_DOCKER=1
// allows tests to use. Without that variable the test is skipped; with it, a missing engine is a failure.
func Docker(t testing.TB) *docker.Engine {
	t.Helper()
	needsServer(t)
	if os.Getenv("BENCHGRAPH_TEST_DOCKER") != "1" {
		t.Skip("needs a Docker engine: run under scripts/with-docker, or set BENCHGRAPH_TEST_DOCKER=1 to use your own")
	}
	engine, err := docker.Open(t.Context(), cache.Root(t.TempDir()))
	must(t, err)
	t.Cleanup(func() { must(t, engine.Close()) })
	return engine
}

// Neo4jImage returns the image that BENCHGRAPH_TEST_NEO4J_IMAGE names, or else one built around Neo4jHome.
func Neo4jImage(t testing.TB) string {
	t.Helper()
	return image(t, neo4j.Name, Neo4jHome)
}

// MemgraphImage returns the image that BENCHGRAPH_TEST_MEMGRAPH_IMAGE names, or else one built around MEMGRAPH_BINARY.
func MemgraphImage(t testing.TB) string {
	t.Helper()
	return image(t, memgraph.Name, MemgraphBinary)
}

// FalkorDBImage returns the image that BENCHGRAPH_TEST_FALKORDB_IMAGE names, or else one built around FALKORDB_MODULE.
func FalkorDBImage(t testing.TB) string {
	t.Helper()
	return image(t, falkordb.Name, FalkorDBModule)
}

func image(t testing.TB, vendor string, server func(testing.TB) string) string {
	t.Helper()
	engine := Docker(t)
	if named := os.Getenv("BENCHGRAPH_TEST_" + strings.ToUpper(vendor) + "_IMAGE"); named != "" {
		return named
	}
	tag, err := BuildImage(t.Context(), engine, vendor, server(t))
	must(t, err)
	return tag
}

// BuildImage runs docker/local/build on a server of this machine, unless the engine has that image.
func BuildImage(ctx context.Context, engine *docker.Engine, vendor, server string) (tag string, err error) {
	info, err := os.Stat(server)
	if err != nil {
		return "", err
	}
	tag = fmt.Sprintf("benchgraph-test/%s:%.6x", vendor, sha256.Sum256(fmt.Append(nil, server, info.ModTime())))
	// Test packages run side by side. The script serves as the lock, so that no file is left behind.
	script := filepath.Join(checkout(), "docker", "local", "build")
	lock := flock.New(script, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return "", err
	}
	if _, err := engine.ImageInspect(ctx, tag); err == nil {
		return tag, nil
	}
	if output, err := exec.CommandContext(ctx, script, vendor, server, tag).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", script, err, output)
	}
	return tag, nil
}
