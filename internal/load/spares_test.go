package load

import (
	"testing"

	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
)

func TestSparesSaveLoggingInAgain(t *testing.T) {
	eachTransport(t, func(t *testing.T, o Options) {
		for _, encrypted := range []bool{false, true} {
			server := standin.Start(t, standin.Config{User: "me", Password: "secret", TLS: encrypted})
			var spares Spares
			run := func(workers, wantConnections int) {
				t.Helper()
				o.Workers = workers
				s, err := Run(t.Context(), server.Endpoint, poolOf(50, write("CREATE ()")), o, Hooks{Spares: &spares})
				if err != nil || s.Successes != 50 || s.Retries != 0 || server.Counts().Connections != wantConnections {
					t.Fatalf("%+v and %v after %d connections, want %d", s, err, server.Counts().Connections, wantConnections)
				}
			}
			run(2, 2)
			run(3, 3)
			// A connection that was lost between runs must not fail a write.
			_ = spares.links[server.Address][0].socket.Close()
			run(3, 4)
			spares.Close()
			run(1, 5)
			spares.Close()
		}
	})
}
