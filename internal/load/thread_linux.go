package load

import (
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/internal/fault"
)

// holdThread ties the calling goroutine to its thread, and that to cpus if there are any, until release.
// Go never makes a new thread from a locked one, so nothing inherits the pinning.
func holdThread(cpus []int) (release func(), err error) {
	runtime.LockOSThread()
	if len(cpus) == 0 {
		return runtime.UnlockOSThread, nil
	}
	var before, pinned unix.CPUSet
	for _, cpu := range cpus {
		if cpu >= 0 {
			pinned.Set(cpu)
		}
	}
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		runtime.UnlockOSThread()
		return nil, fmt.Errorf("read the client's CPUs: %w", err)
	}
	if err := unix.SchedSetaffinity(0, &pinned); err != nil {
		runtime.UnlockOSThread()
		return nil, fault.Input("pin the client to CPUs %v: %w", cpus, err)
	}
	// The thread must live on: a server that it once started may be set to die with it.
	return func() {
		_ = unix.SchedSetaffinity(0, &before)
		runtime.UnlockOSThread()
	}, nil
}

func threadCPU() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}
