package load

import (
	"errors"
	"os"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// holdThread ties the calling goroutine to its thread, and that to cpus if there are any. Release is due even after an error.
// Go never makes a new thread from a locked one, so nothing inherits the pinning.
func holdThread(cpus []int) (release func(), err error) {
	runtime.LockOSThread()
	unpin, err := pin(cpus, func(set *unix.CPUSet) error { return unix.SchedSetaffinity(0, set) })
	// The thread must live on: a server that it once started may be set to die with it.
	return func() {
		unpin()
		runtime.UnlockOSThread()
	}, err
}

// pinProcess moves every thread to cpus, if there are any. Release is due even after an error.
func pinProcess(cpus []int) (release func(), err error) {
	unpin, err := pin(cpus, setAllThreads)
	if len(cpus) == 0 {
		return unpin, err
	}
	before := runtime.GOMAXPROCS(len(cpus))
	return func() {
		runtime.GOMAXPROCS(before)
		unpin()
	}, err
}

func pin(cpus []int, apply func(*unix.CPUSet) error) (unpin func(), err error) {
	var before, pinned unix.CPUSet
	if len(cpus) == 0 {
		return func() {}, nil
	}
	for _, cpu := range cpus {
		if cpu >= 0 {
			pinned.Set(cpu)
		}
	}
	if err = errors.Join(unix.SchedGetaffinity(0, &before), apply(&pinned)); err != nil {
		err = fault.Input("pin the client to CPUs %v: %w", cpus, err)
	}
	return func() { _ = apply(&before) }, err
}

// setAllThreads looks again until it finds no new thread, since one may start from another that is not yet set.
func setAllThreads(set *unix.CPUSet) error {
	done := map[int]bool{}
	for before := -1; before < len(done); {
		before = len(done)
		threads, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		for _, thread := range threads {
			id, _ := strconv.Atoi(thread.Name())
			if err := unix.SchedSetaffinity(id, set); err != nil && !errors.Is(err, unix.ESRCH) {
				return err
			}
			done[id] = true
		}
	}
	return nil
}

func threadCPU() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}
