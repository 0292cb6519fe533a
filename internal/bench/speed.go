package bench

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// machineSpeed does a fixed kind of work on each processor, for a fiftieth of a window that has just closed.
// It returns the steps a second of the median one.
func machineSpeed(window time.Duration) float64 {
	const mostProcessors = 8
	length := min(max(window/50, 2*time.Millisecond), 100*time.Millisecond)
	rates := make([]float64, min(runtime.GOMAXPROCS(0), mostProcessors))
	var probes sync.WaitGroup
	for i := range rates {
		probes.Go(func() { rates[i] = timeWork(length) })
	}
	probes.Wait()
	slices.Sort(rates)
	return rates[len(rates)/2]
}

// timeWork counts random keys in a table that fits a core's own cache: a larger one would show what the server had evicted.
// Stored results depend on this work staying as it is.
func timeWork(length time.Duration) float64 {
	const stepsInARow = 10_000
	table := make([]uint32, 1<<12)
	var state, steps uint64
	began := time.Now()
	for ; time.Since(began) < length; steps += stepsInARow {
		for range stepsInARow {
			state = state*6364136223846793005 + 1
			if slot := &table[state>>52]; *slot&1 == 0 {
				*slot += uint32(state >> 32)
			} else {
				*slot = *slot/3 + 1
			}
		}
	}
	runtime.KeepAlive(table)
	return float64(steps) / time.Since(began).Seconds()
}

// shareLeft is the part of the processors' time that neither other programs nor the hypervisor took.
func (u machineUse) shareLeft(r results.Repetition) float64 {
	// The kernel counts in hundredths of a second.
	const countingError, least = 0.02, 0.05
	taken := u.stolen
	if r.Usage != nil {
		taken += min(u.busy-r.Usage.CPUSeconds-r.Load.ClientCPUSeconds, u.total*waitedShare(r))
	}
	if taken <= countingError {
		return 1
	}
	return max(1-(taken-countingError)/u.total, least)
}

// waitedShare bounds what other programs cost a load: they also fill the time that a sleeping server leaves, at no cost to it.
// The client is taken to have waited for a processor as long as the server.
func waitedShare(r results.Repetition) float64 {
	if r.Usage.Counters == nil || r.Load.Seconds <= 0 {
		return 1
	}
	return 2 * r.Usage.Counters.QueuedSeconds / r.Load.Seconds / float64(max(1, min(r.Load.Workers, runtime.NumCPU())))
}
