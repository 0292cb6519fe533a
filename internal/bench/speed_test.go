package bench

import (
	"testing"

	"github.com/benchgraph/benchgraph/results"
)

func TestAServerThatSleepsDoesNotMakeABusyMachineLookSlower(t *testing.T) {
	saturated := machineUse{busy: 20, total: 20}
	shareWith := func(cpu, queued float64) float64 {
		usage := &results.Usage{CPUSeconds: cpu, Counters: &results.Counters{QueuedSeconds: queued}}
		return saturated.shareLeft(results.Repetition{Usage: usage, Load: &results.Load{Seconds: 10, Workers: 1}})
	}
	if working, sleeping := shareWith(4, 4), shareWith(0.1, 0.5); working > 0.25 || sleeping < 0.85 {
		t.Errorf("%.2f is left to a server that works, and %.2f to one that sleeps", working, sleeping)
	}
}
