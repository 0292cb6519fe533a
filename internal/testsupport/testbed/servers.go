package testbed

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/neo4j"
	"github.com/benchgraph/benchgraph/runners/vendors"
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
	conn := Connect(t, database.Endpoint{URI: uri})
	Wipe(t, conn)
	return conn.Endpoint()
}

// Neo4jConfig is that of a native Neo4j with Neo4jSettings, in the user's cache.
func Neo4jConfig() runners.Config {
	return runners.Config{Vendor: neo4j.Name, Version: neo4jVersion(), Settings: Neo4jSettings()}
}

// Memgraph returns an empty Memgraph that is started for the test.
func Memgraph(t testing.TB) database.Endpoint {
	t.Helper()
	// Tests that block a worker need another one.
	return start(t, runners.Config{Binary: MemgraphBinary(t), CacheDir: t.TempDir(), DatabaseWorkers: 8})
}

// FalkorDB returns an empty FalkorDB that is started for the test. A setting is KEY=VALUE.
func FalkorDB(t testing.TB, settings ...string) database.Endpoint {
	t.Helper()
	config := runners.Config{Binary: FalkorDBModule(t), CacheDir: t.TempDir(), Settings: map[string]string{}}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		config.Settings[key] = value
	}
	return start(t, config)
}

// Connect returns a connection of the server's own vendor, which is closed when the test ends.
func Connect(t testing.TB, endpoint database.Endpoint) database.Conn {
	t.Helper()
	conn, err := Dial(t.Context(), endpoint)
	must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// Dial is Connect for programs.
func Dial(ctx context.Context, endpoint database.Endpoint) (database.Conn, error) {
	runner, err := vendors.All().Open(ctx, runners.Config{Endpoint: endpoint})
	if err != nil {
		return nil, err
	}
	defer runner.Close()
	return vendors.All().Named(runner.Info().Vendor).Connect(ctx, endpoint)
}

// Wipe deletes the graph and its schema.
func Wipe(t testing.TB, conn database.Conn) {
	t.Helper()
	schema, err := conn.Schema(t.Context())
	must(t, err)
	must(t, database.Wipe(t.Context(), conn, schema))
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
	runner, err := vendors.All().Open(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	if server, err = runner.StartEmpty(ctx); err != nil {
		_ = runner.Close()
		return nil, nil, err
	}
	return server, runner.Close, nil
}
