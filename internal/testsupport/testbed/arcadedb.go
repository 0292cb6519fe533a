package testbed

import (
	"context"
	"net"
	"path/filepath"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/runners/anybolt"
)

// ArcadeDB returns an empty ArcadeDB that is started for the test, as a Bolt server that benchgraph does not know.
// ARCADEDB_HOME names a folder with its jars in jars/ and a Java in jre/.
func ArcadeDB(t testing.TB) database.Endpoint {
	t.Helper()
	home, root := fromEnvironment(t, "ARCADEDB_HOME", "ArcadeDB"), t.TempDir()
	port := freePort(t)
	endpoint := database.Endpoint{URI: "bolt://" + net.JoinHostPort(runners.Loopback, port), User: "root", Password: "for-tests-only"}
	args := []string{filepath.Join(home, "jre", "bin", "java"), "-Xmx1g", "-XX:TieredStopAtLevel=1", "-cp", filepath.Join(home, "jars", "*")}
	for _, setting := range []string{
		"server.rootPath=" + root, "server.rootPassword=" + endpoint.Password, "server.defaultDatabases=graph[]",
		"server.httpIncomingHost=" + runners.Loopback, "server.httpIncomingPort=" + freePort(t),
		"server.plugins=Bolt:com.arcadedb.bolt.BoltProtocolPlugin", "bolt.host=" + runners.Loopback, "bolt.port=" + port, "bolt.defaultDatabase=graph",
	} {
		args = append(args, "-Darcadedb."+setting)
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		ended <- runners.RunTool(ctx, runners.Command{Args: append(args, "com.arcadedb.server.ArcadeDBServer"), Home: root})
	}()
	t.Cleanup(func() {
		stop()
		<-ended
	})
	// Its port opens before its database exists.
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		conn, err := anybolt.Vendor{}.Connect(ctx, endpoint)
		if err == nil {
			_, err = conn.Counts(ctx)
			conn.Close()
		}
		if err == nil {
			return endpoint
		} else if len(ended) > 0 || time.Now().After(deadline) {
			t.Fatalf("ArcadeDB did not start: %v", err)
		}
	}
}

func freePort(t testing.TB) string {
	t.Helper()
	_, port, _ := net.SplitHostPort(FreeAddress(t))
	return port
}
