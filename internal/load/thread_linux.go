package load

import (
	"errors"
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/internal/affinity"
	"github.com/benchgraph/benchgraph/internal/fault"
)

// holdThread ties the calling goroutine to its thread, and that to cpus if there are any. Release is due even after an error.
// Go never makes a new thread from a locked one, so nothing inherits the pinning.
func holdThread(cpus []int) (release func(), err error) {
	runtime.LockOSThread()
	if len(cpus) == 0 {
		return runtime.UnlockOSThread, nil
	}
	var before unix.CPUSet
	err = errors.Join(unix.SchedGetaffinity(0, &before), unix.SchedSetaffinity(0, affinity.Set(cpus)))
	// The thread must live on: a server that it once started may be set to die with it.
	return func() {
		_ = unix.SchedSetaffinity(0, &before)
		runtime.UnlockOSThread()
	}, pinError(cpus, err)
}

// Pin moves every thread of this process to cpus, if there are any. Release is due even after an error.
func Pin(cpus []int) (release func(), err error) {
	if len(cpus) == 0 {
		return func() {}, nil
	}
	unpin, err := affinity.Confine(os.Getpid(), cpus)
	before := runtime.GOMAXPROCS(len(cpus))
	return func() {
		runtime.GOMAXPROCS(before)
		unpin()
	}, pinError(cpus, err)
}

func pinError(cpus []int, err error) error {
	if err == nil {
		return nil
	}
	return fault.Input("pin the client to CPUs %v: %w", cpus, err)
}

func threadCPU() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}
