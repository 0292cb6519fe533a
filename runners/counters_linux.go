package runners

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/benchgraph/benchgraph/results"
)

// A counter is one of the numbers that the kernel keeps for a process or a thread.
type counter int

const (
	userTicks counter = iota
	systemTicks
	faults
	majorFaults
	writtenBytes
	queuedNanoseconds
	voluntarySwitches
	preemptions
	counterCount
)

// A counterWatch reads the kernel's counters at the two ends of a window, and never within it.
type counterWatch struct {
	before               map[string][counterCount]int64
	instructions, cycles *eventCounter
}

func watchCounters(pids []int) *counterWatch {
	if len(pids) == 0 {
		return nil
	}
	return &counterWatch{
		instructions: countEvent(pids, unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_INSTRUCTIONS),
		cycles:       countEvent(pids, unix.PERF_TYPE_HARDWARE, unix.PERF_COUNT_HW_CPU_CYCLES),
		before:       readCounters(pids),
	}
}

// stop misses the waits and switches of a thread that has ended, because the kernel keeps them only for each thread.
func (w *counterWatch) stop(pids []int) *results.Counters {
	if w == nil {
		return nil
	}
	tick := clockTick.Seconds()
	var sum [counterCount]int64
	for owner, after := range readCounters(pids) {
		for c := range sum {
			sum[c] += max(0, after[c]-w.before[owner][c])
		}
	}
	return &results.Counters{
		UserSeconds: tick * float64(sum[userTicks]), SystemSeconds: tick * float64(sum[systemTicks]), QueuedSeconds: float64(sum[queuedNanoseconds]) / 1e9,
		Switches: sum[voluntarySwitches] + sum[preemptions], Preemptions: sum[preemptions],
		Faults: sum[faults] + sum[majorFaults], MajorFaults: sum[majorFaults], WrittenBytes: sum[writtenBytes],
		Instructions: w.instructions.stop(), Cycles: w.cycles.stop(),
	}
}

var (
	switchLines  = regexp.MustCompile(`\nvoluntary_ctxt_switches:\s*(\d+)\nnonvoluntary_ctxt_switches:\s*(\d+)`)
	writtenLines = regexp.MustCompile(`\nwrite_bytes: (\d+)`)
)

// readCounters returns the counters of each thread, by its folder in /proc, and under no name those of all processes.
// A process that ends, such as a parallel worker, passes its counters on to its parent.
func readCounters(pids []int) map[string][counterCount]int64 {
	owners := map[string][counterCount]int64{}
	var all [counterCount]int64
	for _, pid := range pids {
		process := fmt.Sprintf("/proc/%d/", pid)
		_, fields := parseStat(readText(process + "stat"))
		var io string
		asOwnerOf(pid, func() { io = readText(process + "io") })
		withChildren := func(own, children int) int64 { return numberAt(fields, own) + numberAt(fields, children) }
		all[faults] += withChildren(faultsField, childFaultsField)
		all[majorFaults] += withChildren(majorFaultsField, childMajorFaultsField)
		all[userTicks] += withChildren(userField, childUserField)
		all[systemTicks] += withChildren(systemField, childSystemField)
		all[writtenBytes] += numberAt(writtenLines.FindStringSubmatch(io), 1)
		for _, id := range threadsOf(pid) {
			thread := fmt.Sprintf("%stask/%d/", process, id)
			switches := switchLines.FindStringSubmatch(readText(thread + "status"))
			owners[thread] = [counterCount]int64{
				queuedNanoseconds: numberAt(strings.Fields(readText(thread+"schedstat")), 1),
				voluntarySwitches: numberAt(switches, 1), preemptions: numberAt(switches, 2),
			}
		}
	}
	owners[""] = all
	return owners
}
