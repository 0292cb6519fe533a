package simulate

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/results"
)

// WideApart makes queries anything from a quarter as noisy to eight times as noisy.
func WideApart(r *rand.Rand) float64 { return 0.25 * math.Pow(32, r.Float64()) }

// AFewNoisy makes one query in 25 three times as noisy, which is the hardest case for borrowing variance.
func AFewNoisy(r *rand.Rand) float64 {
	if r.IntN(25) == 0 {
		return 3
	}
	return 1
}

// A Scenario is an experiment to repeat.
type Scenario struct {
	Noise   Noise
	Queries int
	// Regression is planted in the first query's throughput. Zero makes the sides identical.
	Regression float64
}

// An Outcome is what one trial concluded.
type Outcome struct {
	// FalseAlarm is any verdict of slower or faster on a figure that did not change.
	FalseAlarm bool
	// Caught says that the planted regression was called slower, and Dismissed that it was called no change.
	Caught, Dismissed bool
	// Decided is the share of the figures that got a verdict of slower, faster or no change.
	Decided float64
	// Runs is the mean number of samples a side that a measurement took.
	Runs float64
}

// Compare runs one comparison of sides that each have some files of some repetitions.
func (s Scenario) Compare(seed uint64, baseFiles, headFiles, repetitions int) (Outcome, error) {
	suite := NewSuite(seed, s.Queries, s.Noise)
	var base, head []*results.Run
	for range baseFiles {
		base = append(base, suite.Run(repetitions, nil))
	}
	for range headFiles {
		head = append(head, suite.Run(repetitions, Regression(s.Regression)))
	}
	c, err := compare.Compare(base, head, compare.DefaultOptions())
	if err != nil {
		return Outcome{}, err
	}
	return s.outcome(c), nil
}

// Duel runs one duel, without a budget, on a machine that gets slower by the fraction drift with each round.
func (s Scenario) Duel(ctx context.Context, seed uint64, drift float64) (Outcome, error) {
	suite, rounds := NewSuite(seed, s.Queries, s.Noise), 0.0
	side := func(ids []string, regression float64) *results.Run {
		run := suite.Run(1, func(query int, metric results.Metric) float64 {
			worse := 1 - math.Pow(1-drift, rounds)
			return worse + (1-worse)*Regression(regression)(query, metric)
		})
		run.Measurements = slices.DeleteFunc(run.Measurements, func(m *results.Measurement) bool {
			return ids != nil && !slices.Contains(ids, m.ID())
		})
		return run
	}
	duel := compare.Duel{Options: compare.DefaultOptions(), Measure: func(_ context.Context, ids []string) (compare.Round, error) {
		rounds++
		round := compare.Round{Base: side(ids, 0), Head: side(ids, s.Regression), Costs: map[string]time.Duration{}}
		for _, m := range round.Base.Measurements {
			round.Costs[m.ID()] = time.Second
		}
		return round, nil
	}}
	c, err := duel.Run(ctx)
	if err != nil {
		return Outcome{}, err
	}
	return s.outcome(c), nil
}

func (s Scenario) outcome(c *compare.Comparison) (o Outcome) {
	for q, row := range c.Rows {
		o.Runs += float64(len(row.Deltas[0].Head.Values)) / float64(len(c.Rows))
		for _, d := range row.Deltas {
			changed := d.Verdict == compare.Slower || d.Verdict == compare.Faster
			if changed || d.Verdict == compare.NoChange {
				o.Decided += 1 / float64(len(c.Rows)*len(row.Deltas))
			}
			if Regression(s.Regression)(q, d.Metric) != 0 {
				o.Caught, o.Dismissed = d.Verdict == compare.Slower, d.Verdict == compare.NoChange
			} else if changed {
				o.FalseAlarm = true
			}
		}
	}
	return o
}

// History searches one run a night, of which the last so many have the regression.
// It counts as caught when it is placed within two nights of the truth.
func (s Scenario) History(seed uint64, nights, regressed int) (o Outcome, err error) {
	suite := NewSuite(seed, s.Queries, s.Noise)
	runs := make([]*results.Run, nights)
	for night := range runs {
		var effect Effect
		if night >= nights-regressed {
			effect = Regression(s.Regression)
		}
		runs[night] = suite.Run(1, effect)
	}
	h, err := compare.NewHistory(runs, compare.DefaultHistoryOptions())
	if err != nil {
		return o, err
	}
	for i, series := range h.Machines[0].Series {
		planted := i == 0 && s.Regression != 0
		if len(series.Changes) > 1 || len(series.Changes) > 0 && !planted {
			o.FalseAlarm = true
		}
		for _, c := range series.Changes {
			if off := c.Index - (nights - regressed); planted && c.Verdict == compare.Slower && -2 <= off && off <= 2 {
				o.Caught = true
			}
		}
	}
	return o, nil
}

// Rates are the means of the outcomes of many trials.
type Rates struct{ FalseAlarm, Caught, Dismissed, Decided, Runs float64 }

// Repeat runs a trial with the seeds first, first+1 and so on.
func Repeat(first uint64, trials int, trial func(seed uint64) (Outcome, error)) (r Rates, err error) {
	count := func(happened bool) float64 {
		if happened {
			return 1
		}
		return 0
	}
	for i := range trials {
		o, err := trial(first + uint64(i))
		if err != nil {
			return r, err
		}
		r = Rates{r.FalseAlarm + count(o.FalseAlarm), r.Caught + count(o.Caught), r.Dismissed + count(o.Dismissed), r.Decided + o.Decided, r.Runs + o.Runs}
	}
	n := float64(trials)
	return Rates{r.FalseAlarm / n, r.Caught / n, r.Dismissed / n, r.Decided / n, r.Runs / n}, nil
}
