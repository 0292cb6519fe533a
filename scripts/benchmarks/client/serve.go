//go:build linux

package main

import (
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/internal/testsupport/standin"
)

// serve is a server of Bolt and RESP that does no work. It prints its address, and runs until its standard input closes.
func serve(args []string) error {
	flags := flag.NewFlagSet("serve", flag.ExitOnError)
	nodes, encrypted := flags.Int("nodes", 0, ""), flags.Bool("tls", false, "")
	_ = flags.Parse(args)
	runtime.GOMAXPROCS(2)
	fresh := conversation{modern: newReplies(5, *nodes), old: newReplies(4, *nodes), compact: newCompactReply(*nodes)}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	ended := make(chan error, 2)
	go func() {
		_, err := io.Copy(io.Discard, os.Stdin)
		ended <- err
	}()
	go func() { ended <- serveEvents(listener, fresh, *encrypted) }()
	return <-ended
}

// An eventServer uses one thread and epoll, so that it keeps up with the fastest client.
type eventServer struct {
	epoll int
	// tls is nil for plain connections.
	tls    *tls.Config
	peers  map[int32]*peer
	buffer []byte
	// files holds the large replies by their last byte. The kernel sends them without a copy,
	// which would otherwise make the server slower than the client.
	files map[*byte]replyFile
}

type replyFile struct {
	fd   int
	size int
}

func (s *eventServer) keep(reply []byte) error {
	const large = 2 << 10
	if len(reply) < large {
		return nil
	}
	fd, err := unix.MemfdCreate("reply", 0)
	if err == nil {
		s.files[&reply[len(reply)-1]] = replyFile{fd, len(reply)}
		_, err = unix.Write(fd, reply)
	}
	return err
}

func (s *eventServer) send(fd int32, rest []byte) (int, error) {
	file, ok := s.files[&rest[len(rest)-1]]
	if !ok {
		return transfer(unix.SYS_SENDTO, fd, rest)
	}
	n, err := unix.Sendfile(int(fd), file.fd, new(int64(file.size-len(rest))), len(rest))
	if errors.Is(err, unix.EAGAIN) {
		err = nil
	}
	return max(n, 0), err
}

type peer struct {
	conversation
	unsent    []byte
	encrypted *tls.Conn
}

func serveEvents(listener *net.TCPListener, fresh conversation, encrypted bool) error {
	file, err := listener.File()
	if err != nil {
		return err
	}
	defer file.Close()
	s := eventServer{peers: map[int32]*peer{}, buffer: make([]byte, 256<<10), files: map[*byte]replyFile{}}
	if encrypted {
		certificate, err := standin.NewCertificate()
		if err != nil {
			return err
		}
		s.tls = certificate.Config
	}
	s.epoll, err = unix.EpollCreate1(0)
	if err := errors.Join(err, s.keep(fresh.modern.query), s.keep(fresh.old.query), s.keep(fresh.compact)); err != nil {
		return err
	}
	listening := int32(file.Fd())
	s.watch(unix.EPOLL_CTL_ADD, listening, unix.EPOLLIN)
	for events := make([]unix.EpollEvent, 256); ; {
		n, _ := unix.EpollWait(s.epoll, events, -1)
		for _, event := range events[:max(n, 0)] {
			if event.Fd != listening {
				s.handle(event.Fd)
			} else if fd, _, err := unix.Accept4(int(listening), unix.SOCK_NONBLOCK); err == nil {
				_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
				s.peers[int32(fd)] = &peer{conversation: fresh}
				s.watch(unix.EPOLL_CTL_ADD, int32(fd), unix.EPOLLIN)
				if encrypted {
					s.encrypt(int32(fd))
				}
			}
		}
	}
}

func (s *eventServer) watch(op int, fd int32, events uint32) {
	_ = unix.EpollCtl(s.epoll, op, int(fd), &unix.EpollEvent{Events: events, Fd: fd})
}

func (s *eventServer) handle(fd int32) {
	p := s.peers[fd]
	wasBlocked := len(p.unsent) > 0
	var n int
	var err error
	if p.encrypted != nil {
		err = s.answerEncrypted(p)
	} else if !wasBlocked {
		if n, err = transfer(unix.SYS_RECVFROM, fd, s.buffer); err == nil {
			p.unsent, err = p.answer(s.buffer[:n])
		}
	}
	if err == nil && len(p.unsent) > 0 {
		n, err = s.send(fd, p.unsent)
		p.unsent = p.unsent[n:]
	}
	switch blocked := len(p.unsent) > 0; {
	case err != nil:
		delete(s.peers, fd)
		_ = unix.Close(int(fd))
	case blocked && !wasBlocked:
		s.watch(unix.EPOLL_CTL_MOD, fd, unix.EPOLLOUT)
	case wasBlocked && !blocked:
		s.watch(unix.EPOLL_CTL_MOD, fd, unix.EPOLLIN)
	}
}

func transfer(call uintptr, fd int32, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), unix.MSG_NOSIGNAL, 0, 0)
	if errno == unix.EAGAIN {
		return 0, nil
	} else if errno != 0 || n == 0 {
		return 0, io.EOF
	}
	return int(n), nil
}
