package runners

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"syscall"

	psnet "github.com/shirou/gopsutil/v4/net"
	psprocess "github.com/shirou/gopsutil/v4/process"
)

func loopbackAddress(port int) string { return net.JoinHostPort(Loopback, strconv.Itoa(port)) }

func listensOn(sockets []psnet.ConnectionStat, port int) bool {
	return slices.ContainsFunc(sockets, func(s psnet.ConnectionStat) bool { return s.Status == "LISTEN" && int(s.Laddr.Port) == port })
}

// hasListener says that any program listens on a port, without connecting to it.
func hasListener(ctx context.Context, port int) bool {
	sockets, _ := psnet.ConnectionsWithoutUidsWithContext(ctx, "tcp")
	return listensOn(sockets, port)
}

// findListener returns pid or the descendant of it that listens on port, or zero.
func findListener(ctx context.Context, pid, port int) int {
	var sockets []psnet.ConnectionStat
	asOwnerOf(pid, func() { sockets, _ = psnet.ConnectionsPidWithoutUidsWithContext(ctx, "tcp", int32(pid)) })
	if listensOn(sockets, port) {
		return pid
	}
	children, _ := (&psprocess.Process{Pid: int32(pid)}).ChildrenWithContext(ctx)
	for _, child := range children {
		if found := findListener(ctx, int(child.Pid), port); found != 0 {
			return found
		}
	}
	return 0
}

// checkPort fails if something listens on a loopback port.
func checkPort(port int) error {
	listener, err := net.Listen("tcp", loopbackAddress(port))
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("port %d %w", port, errPortTaken)
	} else if err != nil {
		return err
	}
	return listener.Close()
}

// freePort stays below the ports that the kernel gives to outgoing connections,
// one of which could take the port while the server is still starting.
func freePort() (port int, err error) {
	const first, count, attempts = 20000, 12000, 100
	for range attempts {
		port = first + rand.IntN(count)
		if err = checkPort(port); !errors.Is(err, errPortTaken) {
			break
		}
	}
	return port, err
}

// Loopback is the only address on which servers listen.
const Loopback = "127.0.0.1"

var errPortTaken = errors.New("is taken by another program")
