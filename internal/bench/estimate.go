package bench

import (
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

// Estimate guesses how long all repetitions of the steps take, without downloads and imports.
func Estimate(steps ...*Step) time.Duration {
	var total time.Duration
	for _, step := range steps {
		if step.Skip == "" {
			total += time.Duration(step.Method.Repeat) * step.estimate()
		}
	}
	return total
}

// estimate guesses the time of one repetition.
func (s *Step) estimate() time.Duration {
	const typicalSearchSteps, typicalMixQPS = 12, 1000
	start, settle := time.Second/2, 3*time.Second/2
	switch config := s.Target.Config; {
	case config.Place == results.External || s.Method.Restart == Never:
		start = 0
	case config.Vendor == database.Neo4j:
		start, settle = 6*time.Second, 30*time.Second
	}
	m := s.Method
	measure := m.SingleThreaded
	switch {
	case len(m.Objective) > 0:
		measure = typicalSearchSteps * m.StepDuration
	case m.Load.Duration > 0:
		measure = m.Load.Duration
	case s.Key.Mode != results.Isolated || m.Count > 0:
		qps := meanRate(m.Load.Rate)
		if qps == 0 {
			qps = typicalMixQPS
		}
		measure = seconds(float64(max(s.mix.Count, m.Count)) / qps)
	}
	switch m.WarmUp {
	case Steady:
		return start + min(settle, m.WarmUpLimit) + measure
	case Vulcanic:
		return start + 2*measure
	}
	return start + m.WarmUp.fixed() + measure
}

// A forecast corrects the estimate of what is left by how long the steps so far really took.
type forecast struct {
	done, total                     int
	estimatedDone, estimated, spent time.Duration
}

func (f *forecast) expect(step *Step, repetitions int) {
	f.total += repetitions
	f.estimated += time.Duration(repetitions) * step.estimate()
}

func (f *forecast) finish(step *Step, took time.Duration) {
	f.done++
	f.estimatedDone += step.estimate()
	f.spent += took
}

func (f *forecast) left() time.Duration {
	left := f.estimated - f.estimatedDone
	if f.estimatedDone > 0 {
		left = seconds(left.Seconds() * f.spent.Seconds() / f.estimatedDone.Seconds())
	}
	return left.Round(time.Second)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
