package testbed

import (
	"io"
	"net"
	"os"
	"strings"
	"testing"
)

// A Cluster is the one that scripts/with-kubernetes started. Tests use no other.
type Cluster struct {
	Kubeconfig string
	// Gateway is the address at which pods reach the test, and Image one of boltclient that the node has.
	Gateway, Image string
}

// Kubernetes skips the test outside scripts/with-kubernetes. Inside, a cluster that does not work is a failure.
func Kubernetes(t testing.TB) Cluster {
	t.Helper()
	needsServer(t)
	c := Cluster{os.Getenv("BENCHGRAPH_TEST_KUBECONFIG"), os.Getenv("BENCHGRAPH_TEST_POD_GATEWAY"), os.Getenv("BENCHGRAPH_TEST_CLIENT_IMAGE")}
	if c.Kubeconfig == "" {
		t.Skip("needs a Kubernetes cluster: run under scripts/with-kubernetes")
	}
	return c
}

// Relay makes a server on loopback reachable at the address of a private bridge, and returns its URI there.
func Relay(t testing.TB, host, uri string) string {
	t.Helper()
	if host == "" {
		t.Fatal("no address to listen on")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	pour := func(to, from net.Conn) { _, _ = io.Copy(to, from); _ = to.Close() }
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", strings.TrimPrefix(uri, "bolt://"))
			if err != nil {
				_ = near.Close()
				continue
			}
			go pour(near, far)
			go pour(far, near)
		}
	}()
	return "bolt://" + listener.Addr().String()
}
