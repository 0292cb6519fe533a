package bench

import (
	"cmp"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// Estimate guesses how long all repetitions of the cases take, without downloads and imports.
func Estimate(cases ...*Case) (total time.Duration) {
	for _, c := range cases {
		if c.Skip == "" {
			total += time.Duration(c.Method.Repeat) * c.estimate()
		}
	}
	return total
}

// estimate guesses the time of one repetition.
func (c *Case) estimate() time.Duration {
	const typicalMixQPS = 1000
	m := c.Method
	start, settle := time.Second/2, 3*time.Second/2
	switch config := c.Target.Config; {
	case config.Place == results.External || m.Restart == Never:
		start = 0
	case c.Target.startedTraits().JIT:
		start, settle = 6*time.Second, 30*time.Second
	}
	measure := m.SingleThreaded
	switch {
	case m.searches():
		measure = typicalSearchSteps * m.StepDuration
	case m.Load.Duration > 0:
		measure = m.Load.Duration
	case c.Key.Mode != results.Isolated || m.Count > 0:
		measure = seconds(float64(max(c.mix.Count, m.Count)) / cmp.Or(meanRate(m.Load.Rate), typicalMixQPS))
	}
	switch m.WarmUp {
	case Steady:
		return start + min(settle, m.WarmUpLimit) + measure
	case Vulcanic:
		return start + 2*measure
	}
	return start + m.WarmUp.fixed() + measure
}

// A forecast corrects the estimate of what is left by how long the repetitions so far really took.
type forecast struct {
	done, left                          int
	estimatedDone, estimatedLeft, spent time.Duration
}

// update takes note of how many repetitions a measurement has left.
func (f *forecast) update(m *measurement) {
	change := m.left() - m.forecast
	m.forecast += change
	f.left += change
	f.estimatedLeft += time.Duration(change) * m.estimate()
}

func (f *forecast) finish(m *measurement, took time.Duration) {
	f.done++
	f.estimatedDone += m.estimate()
	f.spent += took
}

func (f *forecast) timeLeft() time.Duration {
	return seconds(f.estimatedLeft.Seconds() * f.spent.Seconds() / max(f.estimatedDone, 1).Seconds()).Round(time.Second)
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
