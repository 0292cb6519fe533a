package runners

import (
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"
)

// An eventCounter counts an event of the processor in user code. The kernel needs a descriptor for each thread.
type eventCounter struct{ descriptors []int }

// countEvent returns nil if the machine does not count the event for every thread.
func countEvent(pids []int, kind uint32, event uint64) *eventCounter {
	attributes := unix.PerfEventAttr{
		Type: kind, Config: event, Size: unix.PERF_ATTR_SIZE_VER0,
		Bits:        unix.PerfBitInherit | unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv,
		Read_format: unix.PERF_FORMAT_TOTAL_TIME_ENABLED | unix.PERF_FORMAT_TOTAL_TIME_RUNNING,
	}
	c := &eventCounter{}
	for _, pid := range pids {
		for _, thread := range threadsOf(pid) {
			descriptor, err := unix.PerfEventOpen(&attributes, thread, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
			if errors.Is(err, unix.ESRCH) {
				continue
			} else if err != nil {
				c.stop()
				return nil
			}
			c.descriptors = append(c.descriptors, descriptor)
		}
	}
	return c
}

// stop makes up for the time in which other users had the processor's counters.
func (c *eventCounter) stop() (total int64) {
	if c == nil {
		return 0
	}
	for _, descriptor := range c.descriptors {
		var reading [24]byte
		_, _ = unix.Read(descriptor, reading[:])
		_ = unix.Close(descriptor)
		field := func(i int) float64 { return float64(binary.NativeEndian.Uint64(reading[8*i:])) }
		if count, enabled, running := field(0), field(1), field(2); running > 0 {
			total += int64(count * enabled / running)
		}
	}
	return total
}
