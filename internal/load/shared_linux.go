package load

import (
	"iter"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// sharedBatch is how many sockets a loop serves before the other loops of its thread get their turn.
const sharedBatch = 4

// A sharedThread runs event loops of several streams in turns of some microseconds. With a thread for
// each, the kernel would let a busy loop keep a processor for milliseconds while another's query is due.
type sharedThread struct {
	// arrivals has room for every loop, and closes when no more are to come. The bell announces both.
	arrivals chan *sharedLoop
	bell     int
	// began is the zero of spin, which is the time spent polling with nothing to do.
	began time.Time
	spin  stopwatch
}

// A sharedLoop is a loop that works on a sharedThread, as a coroutine.
type sharedLoop struct {
	*loop
	thread *sharedThread
	done   chan struct{}
	// resume runs the loop until it waits again, and spins says that it then wants its next turn at once.
	resume func() (spins, working bool)
	spins  bool
	// cpu and idle are those of the whole thread while the loop worked.
	cpu, idle time.Duration
}

// shareThreads puts the loops of the runs on as many threads as one run could have. Release is due even after an error.
func shareThreads(runs []*run, cpus []int) (release func(), err error) {
	var loops int
	for _, r := range runs {
		loops += len(r.lanes)
	}
	var threads []*sharedThread
	var serving sync.WaitGroup
	release = func() {
		for _, t := range threads {
			close(t.arrivals)
			ring(t.bell)
		}
		serving.Wait()
		for _, t := range threads {
			_ = unix.Close(t.bell)
		}
	}
	for range min(loops, mostLoops(cpus)) {
		bell, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
		if err != nil {
			return release, os.NewSyscallError("eventfd", err)
		}
		t := &sharedThread{arrivals: make(chan *sharedLoop, loops), bell: bell, began: time.Now()}
		threads = append(threads, t)
		held := make(chan error)
		serving.Go(func() {
			free, err := holdThread(cpus)
			defer free()
			held <- err
			t.serve()
		})
		if err := <-held; err != nil {
			return release, err
		}
	}
	next := 0
	for _, r := range runs {
		for i, l := range r.lanes {
			r.lanes[i] = &sharedLoop{loop: l.(*loop), thread: threads[next%len(threads)], done: make(chan struct{})}
			next++
		}
	}
	return release, nil
}

func (s *sharedLoop) work() {
	s.thread.arrivals <- s
	ring(s.thread.bell)
	<-s.done
}

func (s *sharedLoop) spun() time.Duration { return s.idle }

func (s *sharedLoop) sharedCPU() time.Duration { return s.cpu }

func (t *sharedThread) spun() time.Duration {
	t.spin.stop(time.Since(t.began))
	return t.spin.total
}

// serve gives a turn to each loop that has an event or spins, and sleeps while none does.
func (t *sharedThread) serve() {
	var loops []*sharedLoop
	// The bell is first, and the loops' own descriptors follow in their order.
	polled := []unix.PollFd{{Fd: int32(t.bell), Events: unix.POLLIN}}
	for {
		t.wait(polled, slices.ContainsFunc(loops, func(s *sharedLoop) bool { return s.spins }))
		for i := len(loops) - 1; i >= 0; i-- {
			if s := loops[i]; (s.spins || polled[i+1].Revents != 0) && !s.turn() {
				loops = slices.Delete(loops, i, i+1)
				polled = slices.Delete(polled, i+1, i+2)
			}
		}
		if polled[0].Revents == 0 {
			continue
		}
		_, _ = unix.Read(t.bell, make([]byte, 8))
		for waiting := true; waiting; {
			select {
			case s, open := <-t.arrivals:
				if !open {
					return
				}
				loops = append(loops, s)
				polled = append(polled, unix.PollFd{Fd: int32(s.begin().fd), Events: unix.POLLIN})
			default:
				waiting = false
			}
		}
	}
}

func (t *sharedThread) wait(polled []unix.PollFd, spins bool) {
	timeout := -1
	if spins {
		timeout = 0
	} else {
		t.spun()
	}
	// Only a signal makes it fail, and a turn without an event does no harm.
	if n, _ := unix.Poll(polled, timeout); n == 0 {
		t.spin.start(time.Since(t.began))
	} else if t.spin.running {
		t.spun()
	}
}

// begin makes the loop a coroutine of the calling thread.
func (s *sharedLoop) begin() *epoll {
	e := s.transport.(*epoll)
	e.events = e.events[:sharedBatch]
	s.cpu, s.idle, s.spins = threadCPU(), s.thread.spun(), true
	// The coroutine always runs to its end, so it needs no stop.
	s.resume, _ = iter.Pull(func(yield func(bool) bool) {
		e.yield = yield
		s.loop.work()
	})
	return e
}

// turn reports whether the loop has more to do.
func (s *sharedLoop) turn() (working bool) {
	if s.spins, working = s.resume(); !working {
		s.cpu, s.idle = threadCPU()-s.cpu, s.thread.spun()-s.idle
		close(s.done)
	}
	return working
}
