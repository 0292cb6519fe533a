package runners

import (
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// No machine of the tests has hardware counters, so the kernel's clock of a task stands in for them.
func TestAnEventIsCountedOnEveryThread(t *testing.T) {
	counter := countEvent([]int{os.Getpid()}, unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_TASK_CLOCK)
	if counter == nil {
		t.Skip("the kernel does not let this user count events")
	}
	g := newProcessGauge(os.Getpid())
	before, _ := g.read()
	for now := before; now.cpu-before.cpu < 50*time.Millisecond; {
		now, _ = g.read()
	}
	if counted := time.Duration(counter.stop()); counted < 25*time.Millisecond {
		t.Errorf("counted %v", counted)
	}
	if unknown := countEvent([]int{os.Getpid()}, unix.PERF_TYPE_SOFTWARE, 1<<20); unknown.stop() != 0 {
		t.Error("an event that does not exist was counted")
	}
}
