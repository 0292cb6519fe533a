package bench

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// probeTable is larger than a core's own caches, as a graph is.
var probeTable = sync.OnceValue(func() []uint32 {
	table := make([]uint32, 1<<20)
	for i := range table {
		table[i] = uint32(i) * 2654435761
	}
	return table
})

// machineSpeed does a fixed kind of work on each processor, for a fiftieth of a window that has just closed.
// It returns the steps a second. Stored results depend on the work staying as it is.
func machineSpeed(window time.Duration) float64 {
	const mostProcessors, stepsInARow = 8, 1000
	length := min(max(window/50, 2*time.Millisecond), 100*time.Millisecond)
	table, processors := probeTable(), min(runtime.GOMAXPROCS(0), mostProcessors)
	var steps, sink atomic.Uint64
	var probes sync.WaitGroup
	began := time.Now()
	for i := range processors {
		probes.Go(func() {
			state := uint64(i + 1)
			for going := true; going; going = time.Since(began) < length {
				for range stepsInARow {
					state = (state+uint64(table[state>>44]))*6364136223846793005 + 1
				}
				steps.Add(stepsInARow)
			}
			// The compiler could drop work whose result is not used.
			sink.Add(state)
		})
	}
	probes.Wait()
	return float64(steps.Load()) / float64(processors) / time.Since(began).Seconds()
}

// shareLeft is the part of the processors' time that neither other programs nor the hypervisor took.
func (u machineUse) shareLeft(r results.Repetition) float64 {
	// The kernel counts in hundredths of a second.
	const countingError, least = 0.02, 0.05
	taken := u.stolen
	if r.Usage != nil {
		taken += u.busy - r.Usage.CPUSeconds - r.Load.ClientCPUSeconds
	}
	if taken <= countingError {
		return 1
	}
	return max(1-(taken-countingError)/u.total, least)
}
