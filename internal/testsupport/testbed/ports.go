package testbed

import (
	"net"
	"testing"

	"github.com/benchgraph/benchgraph/runners"
)

// FreeAddress returns a loopback host:port for a server that the test is about to start. A connection to that port
// stays open until the test ends. The kernel then gives the port to no other test, yet the server may listen on it.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", runners.Loopback+":0")
	must(t, err)
	defer listener.Close()
	near, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	t.Cleanup(func() { _ = near.Close() })
	far, err := listener.Accept()
	must(t, err)
	t.Cleanup(func() { _ = far.Close() })
	return listener.Addr().String()
}
