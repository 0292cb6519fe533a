package load

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hasEventLoop = true

// spinBefore is how long before a scheduled start the loop stops sleeping and polls,
// because the kernel wakes a thread tens of microseconds late.
const spinBefore = 120 * time.Microsecond

// epoll is the transport of a loop with many workers. A query costs it one write and one read.
type epoll struct {
	loop *loop
	fd   int
	// direct is set when the loop spins for a single worker. Its sockets are then asked directly and not
	// watched, which saves a system call for each reply and the kernel's work of announcing it.
	direct bool
	// timer ends a wait on time: epoll's own time-out counts whole milliseconds.
	timer int
	// alarm is when timer goes off.
	alarm instant
	// bell ends a wait from another goroutine.
	bell   int
	links  map[int32]*link
	events []unix.EpollEvent
	// wire takes what is read, and plain what TLS makes of it.
	wire, plain []byte
	// yield is set on a shared thread, which waits for all its loops. It takes whether this one spins.
	yield func(bool) bool
}

func newEventLoop(l *loop) (transport, error) {
	e := &epoll{loop: l, alarm: never, links: map[int32]*link{}, events: make([]unix.EpollEvent, 256), wire: make([]byte, 256<<10), plain: make([]byte, 16<<10)}
	e.direct = l.run.options.BusyPoll && len(l.workers) == 1
	var errs [5]error
	e.fd, errs[0] = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	e.timer, errs[1] = unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC|unix.TFD_NONBLOCK)
	e.bell, errs[2] = unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	// Edge-triggered, so neither has to be read.
	errs[3] = e.watch(unix.EPOLL_CTL_ADD, e.timer, unix.EPOLLIN|unix.EPOLLET)
	errs[4] = e.watch(unix.EPOLL_CTL_ADD, e.bell, unix.EPOLLIN|unix.EPOLLET)
	if err := errors.Join(errs[:]...); err != nil {
		e.close()
		return nil, os.NewSyscallError("epoll", err)
	}
	return e, nil
}

func (e *epoll) watch(op, fd int, events uint32) error {
	if e.direct {
		return nil
	}
	return unix.EpollCtl(e.fd, op, fd, &unix.EpollEvent{Events: events, Fd: int32(fd)})
}

// attach takes the socket away from Go's own poller, which would be woken by every reply.
func (e *epoll) attach(k *link) error {
	s := k.socket
	s.fd = -1
	defer s.Close()
	raw, err := s.Conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return err
	}
	var dupErr error
	err = raw.Control(func(fd uintptr) { s.fd, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err = errors.Join(err, dupErr); err != nil {
		return err
	}
	s.taken, e.links[int32(s.fd)] = true, k
	return e.watch(unix.EPOLL_CTL_ADD, s.fd, unix.EPOLLIN)
}

// forget comes before closing, which alone would leave the socket watched while a child process, being started, shares it.
func (e *epoll) forget(s *socket) {
	_ = e.watch(unix.EPOLL_CTL_DEL, s.fd, 0)
	delete(e.links, int32(s.fd))
}

func (e *epoll) detach(k *link) {
	e.forget(k.socket)
	_ = unix.Close(k.socket.fd)
}

func (e *epoll) release(k *link) (err error) {
	s := k.socket
	e.forget(s)
	file := os.NewFile(uintptr(s.fd), k.address)
	defer file.Close()
	*s = socket{}
	s.Conn, err = net.FileConn(file)
	return err
}

func (e *epoll) send(k *link, data []byte, _ instant) error {
	s := k.socket
	if !k.encrypted() && len(s.unsent) == 0 {
		n, err := transfer(unix.SYS_SENDTO, s.fd, data)
		if data = data[n:]; err != nil || len(data) == 0 {
			return err
		}
	}
	if _, err := k.conn.Write(data); err != nil {
		return err
	}
	return e.drain(s)
}

// drain writes what the socket has queued, and watches for room if some is left.
func (e *epoll) drain(s *socket) error {
	n, err := transfer(unix.SYS_SENDTO, s.fd, s.unsent[s.sentPart:])
	if err != nil {
		return err
	}
	if s.sentPart += n; s.sentPart == len(s.unsent) {
		s.unsent, s.sentPart = s.unsent[:0], 0
	}
	if blocked := len(s.unsent) > 0; blocked != s.blocked {
		if s.blocked = blocked; blocked {
			return e.watch(unix.EPOLL_CTL_MOD, s.fd, unix.EPOLLIN|unix.EPOLLOUT)
		}
		return e.watch(unix.EPOLL_CTL_MOD, s.fd, unix.EPOLLIN)
	}
	return nil
}

func (e *epoll) wait(until instant) {
	if e.yield != nil {
		e.yield(!e.setAlarm(until, e.loop.run.now()))
		until = 0
	}
	if e.direct {
		e.askSockets()
		return
	}
	for _, event := range e.events[:e.poll(until)] {
		if k := e.links[event.Fd]; k != nil {
			e.serve(k, event.Events&unix.EPOLLOUT != 0, event.Events&^unix.EPOLLOUT != 0)
		} else if int(event.Fd) == e.timer {
			// It goes off early where the run's clock has stood still between slices.
			e.alarm = never
		}
	}
}

func (e *epoll) askSockets() {
	now := e.loop.run.now()
	e.loop.spin.start(now)
	for _, k := range e.links {
		if e.serve(k, k.socket.blocked, true) {
			e.loop.spin.stop(now)
		}
	}
}

// serve moves a link's bytes, and reports whether any arrived.
func (e *epoll) serve(k *link, writable, readable bool) bool {
	if writable {
		if err := e.drain(k.socket); err != nil {
			e.loop.lost(k, err)
		}
	}
	return readable && !k.closed && e.read(k)
}

// poll returns the number of events. It may return none before until.
func (e *epoll) poll(until instant) int {
	now := e.loop.run.now()
	if !e.setAlarm(until, now) {
		n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(e.fd), uintptr(unsafe.Pointer(&e.events[0])), uintptr(len(e.events)), 0, 0, 0)
		if errno == 0 && n > 0 {
			e.loop.spin.stop(now)
			return int(n)
		}
		e.loop.spin.start(now)
		return 0
	}
	e.loop.spin.stop(now)
	n, _ := unix.EpollWait(e.fd, e.events, -1) // only a signal makes it fail
	return max(n, 0)
}

// setAlarm has a sleep end in time for until. It returns false if the loop is to spin instead.
func (e *epoll) setAlarm(until, now instant) (sleeps bool) {
	run := e.loop.run
	if run.source.schedule != nil && until != never {
		until -= spinBefore
	}
	if until <= now || run.options.BusyPoll {
		return false
	}
	if until < e.alarm || e.alarm <= now {
		e.alarm = until
		_ = unix.TimerfdSettime(e.timer, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(until - now))}, nil)
	}
	return true
}

func (e *epoll) read(k *link) bool {
	n, err := transfer(unix.SYS_RECVFROM, k.socket.fd, e.wire)
	switch {
	case err != nil:
		e.loop.lost(k, err)
	case n == 0:
	case k.encrypted():
		e.decrypt(k, e.wire[:n])
	default:
		e.loop.received(k, e.wire[:n])
	}
	return n > 0
}

func (e *epoll) decrypt(k *link, data []byte) {
	k.socket.received = data
	for !k.closed {
		n, err := k.conn.Read(e.plain)
		if n > 0 {
			e.loop.received(k, e.plain[:n])
			continue
		}
		if !errors.Is(err, errDrained) {
			e.loop.lost(k, err)
		}
		return
	}
}

// transfer sends or receives without blocking, and so without telling Go's scheduler.
// It returns 0 if the socket is not ready.
func transfer(call uintptr, fd int, p []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), unix.MSG_NOSIGNAL, 0, 0)
	switch {
	case errno == unix.EAGAIN || errno == unix.EINTR:
		return 0, nil
	case errno != 0:
		return 0, errno
	case n == 0 && len(p) > 0:
		return 0, io.EOF
	}
	return int(n), nil
}

func (e *epoll) wake() { ring(e.bell) }

func ring(bell int) {
	one := [8]byte{1}
	_, _ = unix.Write(bell, one[:])
}

func (e *epoll) close() {
	for _, fd := range []int{e.fd, e.timer, e.bell} {
		_ = unix.Close(fd)
	}
}
