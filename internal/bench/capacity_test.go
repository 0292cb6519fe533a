package bench

import (
	"strings"
	"testing"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

func searchStandIn(t *testing.T, objective string) *results.Run {
	threshold, err := results.ParseThreshold(objective)
	if err != nil {
		t.Fatal(err)
	}
	run, _ := onStandIn(t, Method{WarmUp: Cold, Objective: []results.Threshold{threshold}, StepDuration: 60 * time.Millisecond})
	return run
}

func TestCapacityIsConfirmedAndWithinWhatTheServerCanDo(t *testing.T) {
	t.Parallel()
	run := searchStandIn(t, "mean<10s")
	if err := Outcome(run); err != nil {
		t.Fatal(err)
	}
	m := run.Measurements[0]
	last := m.Capacity.Steps[len(m.Capacity.Steps)-1]
	// A short step can queue a little beyond the true limit before the schedule counts as missed.
	if rate := m.Capacity.MaxRate; rate <= 0 || rate > 300 || !last.Confirming || !last.Passed || last.Rate != rate {
		t.Errorf("found %v, and the last step is %+v", rate, last)
	}
	if m.Repetitions[0].Load.OpenLoop.Rate.QPS != m.Metrics[results.MaxRate].Mean {
		t.Errorf("the figures are not those of the confirming step: %+v", m.Metrics)
	}
}

func TestAnObjectiveThatNoRateHoldsFailsTheGate(t *testing.T) {
	t.Parallel()
	run := searchStandIn(t, "mean<1ms")
	if err := Outcome(run); err == nil || !strings.Contains(err.Error(), "it held at no rate") {
		t.Errorf("got %v", err)
	}
}
