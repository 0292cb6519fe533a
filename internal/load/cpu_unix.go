//go:build unix

package load

import (
	"syscall"
	"time"
)

// processCPU returns the processor time of this process, without its children.
func processCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
