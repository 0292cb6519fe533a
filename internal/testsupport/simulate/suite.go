// Package simulate makes results from seeded noise, with changes planted at will.
// It is how the verdicts of package compare are calibrated, and it feeds tests.
package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/benchgraph/benchgraph/results"
)

// A Shape draws noise of mean 0 and deviation 1, apart from any outliers.
type Shape func(*rand.Rand) float64

// Normal is the bell curve.
func Normal(r *rand.Rand) float64 { return r.NormFloat64() }

// Skewed is exponential: most runs are close to the best, and some are much worse.
func Skewed(r *rand.Rand) float64 { return r.ExpFloat64() - 1 }

// Outliers is normal, but one value in twenty is 5 to 15 deviations worse.
func Outliers(r *rand.Rand) float64 {
	if r.IntN(20) == 0 {
		return 5 + 10*r.Float64()
	}
	return r.NormFloat64()
}

// TwoModes is a server that settles at one of two speeds, the slower in three runs of ten.
func TwoModes(r *rand.Rand) float64 {
	mode := -0.62
	if r.IntN(10) < 3 {
		mode = 1.45
	}
	return mode + 0.3*r.NormFloat64()
}

// TwoValues is as coarse as a figure can be: one of two values by the toss of a coin.
func TwoValues(r *rand.Rand) float64 { return float64(2*r.IntN(2) - 1) }

// A Noise describes how the figures of a suite vary. Each figure varies by itself.
type Noise struct {
	Shape Shape
	// Size is the deviation as a fraction of the value.
	Size float64
	// Unlike multiplies Size for each query. The first query, where changes are planted, keeps Size.
	Unlike func(*rand.Rand) float64
	// PerFile is the deviation of a further noise that all the repetitions in one file share.
	PerFile float64
}

// A Suite is a set of queries on a simulated machine.
type Suite struct {
	// Metrics are those that each run has: throughput, p99 and peak RAM unless changed.
	Metrics []results.Metric
	noise   Noise
	sizes   []float64
	random  *rand.Rand
	runs    int
}

// NewSuite returns a suite whose runs depend only on the arguments and the order of calls.
func NewSuite(seed uint64, queries int, noise Noise) *Suite {
	s := &Suite{
		Metrics: []results.Metric{results.QPS, results.P99, results.PeakRAM},
		noise:   noise, sizes: make([]float64, queries), random: rand.New(rand.NewPCG(seed, 0)),
	}
	for q := range s.sizes {
		s.sizes[q] = noise.Size
		if q > 0 && noise.Unlike != nil {
			s.sizes[q] *= noise.Unlike(s.random)
		}
	}
	return s
}

// An Effect returns by what fraction a figure is worse than usual.
type Effect func(query int, metric results.Metric) float64

// Regression makes the first query's throughput lower by a fraction, and changes nothing else.
func Regression(size float64) Effect {
	return func(query int, metric results.Metric) float64 {
		if query == 0 && metric == results.QPS {
			return size
		}
		return 0
	}
}

// Run returns the next result, a day and a commit after the last. It has metrics but no repetitions. The effect may be nil.
func (s *Suite) Run(repetitions int, effect Effect) *results.Run {
	s.runs++
	day := time.Date(2026, 1, s.runs, 2, 0, 0, 0, time.UTC)
	run := &results.Run{
		ID: fmt.Sprintf("simulated-%016x", s.random.Uint64()), Started: day, Finished: day.Add(time.Hour), Tool: "simulation",
		Git:     results.Git{Commit: fmt.Sprintf("%010d", s.runs), Time: day.Add(-time.Hour), Depth: s.runs},
		Host:    results.Host{OS: "linux", Arch: "amd64", CPU: "simulated CPU", Cores: 8, RAM: 32 << 30},
		Targets: []results.Target{{Name: "memgraph", Info: results.Info{Vendor: "memgraph", Version: "simulated"}}},
	}
	for q := range s.sizes {
		m := &results.Measurement{
			Key: results.Key{
				Target: "memgraph", Dataset: "simulated", Variant: "default", Group: "suite", Query: fmt.Sprintf("q%02d", q),
				Mode: results.Isolated, Workers: 4, WarmUp: "steady",
			},
			Status: results.Done, Data: "data", Pool: "pool", Count: 10000,
			Metrics: make(map[results.Metric]results.Spread, len(s.Metrics)),
		}
		for _, metric := range s.Metrics {
			m.Metrics[metric] = results.NewSpread(s.values(q, metric, repetitions, effect))
		}
		run.Measurements = append(run.Measurements, m)
	}
	return run
}

func (s *Suite) values(query int, metric results.Metric, repetitions int, effect Effect) []float64 {
	level, worse := 0.001*float64(query+1), 1.0
	switch metric.Unit() {
	case results.PerSecond:
		level, worse = 50000/float64(query+1), -1
	case results.Bytes:
		level = 512 << 20
	}
	if effect != nil {
		level *= 1 + worse*effect(query, metric)
	}
	shared := s.noise.PerFile * s.random.NormFloat64()
	values := make([]float64, repetitions)
	for i := range values {
		values[i] = level * math.Exp(worse*(shared+s.sizes[query]*s.noise.Shape(s.random)))
	}
	return values
}
