package load

import (
	"net"
	"syscall"
)

// A socket is a TCP connection that an event loop can take over. From then on Read and Write
// only move bytes in memory, so that TLS on top of the socket never blocks.
type socket struct {
	net.Conn
	taken bool
	fd    int
	// received is what the loop has read and TLS has not.
	received []byte
	// unsent is what the kernel has not taken yet.
	unsent []byte
	// sentPart is how much of unsent the kernel has taken since.
	sentPart int
	// blocked says that the loop waits for room to write.
	blocked bool
}

// errDrained is temporary, which crypto/tls takes as a reason to keep its state and be asked again.
var errDrained error = syscall.EAGAIN

func (s *socket) Read(p []byte) (int, error) {
	if !s.taken {
		return s.Conn.Read(p)
	}
	if len(s.received) == 0 {
		return 0, errDrained
	}
	n := copy(p, s.received)
	s.received = s.received[n:]
	return n, nil
}

func (s *socket) Write(p []byte) (int, error) {
	if !s.taken {
		return s.Conn.Write(p)
	}
	s.unsent = append(s.unsent, p...)
	return len(p), nil
}
