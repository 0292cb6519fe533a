package testbed

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/runners"
)

// The variables by which the serve command tells tests of the Neo4j that they share.
const (
	URIVariable  = "BENCHGRAPH_TEST_NEO4J"
	LockVariable = "BENCHGRAPH_TEST_NEO4J_LOCK"
)

// Neo4j returns an empty Neo4j that is this test's alone until it ends. Under the serve
// command that is the shared one, so a test must not ask again in a subtest; otherwise it is started for the test.
func Neo4j(t testing.TB) database.Endpoint {
	t.Helper()
	needsServer(t)
	uri := os.Getenv(URIVariable)
	if uri == "" {
		return start(t, Neo4jConfig())
	}
	lock := flock.New(os.Getenv(LockVariable))
	_, err := lock.TryLockContext(t.Context(), 50*time.Millisecond)
	must(t, err)
	t.Cleanup(func() { _ = lock.Close() })
	client := Connect(t, database.Endpoint{URI: uri})
	must(t, client.Wipe(t.Context(), nil))
	return client.Endpoint
}

// Neo4jConfig is that of a native Neo4j with Neo4jSettings, in the user's cache.
func Neo4jConfig() runners.Config {
	return runners.Config{Vendor: database.Neo4j, Version: neo4jVersion(), Settings: Neo4jSettings()}
}

// Memgraph returns an empty Memgraph that is started for the test.
func Memgraph(t testing.TB) database.Endpoint {
	t.Helper()
	// Tests that block a worker need another one.
	return start(t, runners.Config{Binary: MemgraphBinary(t), CacheDir: t.TempDir(), DatabaseWorkers: 8})
}

// Connect returns a client that is closed when the test ends.
func Connect(t testing.TB, endpoint database.Endpoint) *database.Client {
	t.Helper()
	client, err := database.Connect(t.Context(), endpoint)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

func start(t testing.TB, config runners.Config) database.Endpoint {
	t.Helper()
	server, stop, err := StartEmpty(t.Context(), config)
	must(t, err)
	t.Cleanup(func() { must(t, stop()) })
	return server.Endpoint
}

// StartEmpty starts a server without data, which runs until stop is called.
func StartEmpty(ctx context.Context, config runners.Config) (server *runners.Server, stop func() error, err error) {
	runner, err := runners.New(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	if server, err = runner.StartEmpty(ctx); err != nil {
		_ = runner.Close()
		return nil, nil, err
	}
	return server, runner.Close, nil
}
