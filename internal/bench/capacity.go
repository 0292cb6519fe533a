package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/results"
)

const (
	// confirmingFactor is how much longer than the others a confirming step is.
	confirmingFactor = 3
	// longestStretch bounds how far a slow step is stretched to get the samples that its percentiles need.
	longestStretch = 12
)

// A capacitySearch is one repetition of a search for the highest rate that holds an objective.
type capacitySearch struct {
	stage *stage
	job   *job
	// warm says that the server can take the next step as it is.
	warm bool
	// last is the latest step.
	last    results.Repetition
	caveats []results.Caveat
	// clientLimited says that some step broke because the client could not keep up.
	clientLimited bool
}

// searchCapacity adds the confirming step as the job's repetition, and every step to its curve.
func (st *stage) searchCapacity(ctx context.Context, j *job) error {
	c := capacitySearch{stage: st, job: j}
	objective := make([]string, len(j.Method.Objective))
	for i, threshold := range j.Method.Objective {
		objective[i] = threshold.String()
	}
	if j.result.Capacity == nil {
		j.result.Capacity = &results.Capacity{Objective: objective}
	}
	guess, err := c.firstGuess(ctx)
	if err != nil {
		return err
	}
	rate, err := searchRate(guess, func(rate float64, confirming bool) (bool, error) { return c.try(ctx, rate, confirming) })
	if err != nil {
		return err
	}
	found := "it held at " + results.QPS.Format(rate)
	if rate == 0 {
		found = "it held at no rate"
	}
	j.expect(results.Check{Condition: strings.Join(objective, ", "), Passed: rate > 0, Found: found})
	c.last.MaxRate = &rate
	if len(j.result.Repetitions) == 0 || rate < j.result.Capacity.MaxRate {
		j.result.Capacity.MaxRate = rate
	}
	j.result.Repetitions = append(j.result.Repetitions, c.last)
	if c.clientLimited {
		c.caveats = append(c.caveats, results.NewCaveat("search-client-limited", "The client could not hold a higher rate, so the server may manage more."))
	}
	results.AddCaveats(&j.result.Caveats, c.caveats...)
	return st.inspect(ctx, j, c.last.Load)
}

// firstGuess is the rate that the user gave, or else a little under what a closed loop reaches.
func (c *capacitySearch) firstGuess(ctx context.Context) (float64, error) {
	const belowSaturation = 0.7
	m := c.job.Method
	if m.Load.Rate.QPS > 0 {
		return m.Load.Rate.QPS, nil
	}
	if err := c.run(ctx, results.Rate{}, min(m.StepDuration, 2*time.Second)); err != nil {
		return 0, err
	}
	return belowSaturation * c.last.Load.Throughput, nil
}

// run makes one step, on restored data if the step before it wrote.
func (c *capacitySearch) run(ctx context.Context, rate results.Rate, duration time.Duration) (err error) {
	st, j := c.stage, c.job
	if !c.warm {
		if c.last, err = st.ready(ctx, j); err != nil {
			return err
		}
	}
	options := j.Method.Load
	options.Rate, options.Duration = rate, duration
	if c.caveats, err = st.window(ctx, j, options, &c.last); err != nil {
		return err
	}
	if c.last.Load.Successes == 0 {
		return errors.New(describeFailures(c.last.Load))
	}
	c.warm = !j.result.Writes || !st.stale(j.Method.Restart)
	return nil
}

// try repeats a short step that broke although the server kept up on the whole: one
// pause of the machine would otherwise put every higher rate out of the search.
func (c *capacitySearch) try(ctx context.Context, rate float64, confirming bool) (bool, error) {
	const keptUp = 0.98
	held, err := c.step(ctx, rate, confirming)
	if err != nil || held || confirming || c.last.Load.Throughput < keptUp*rate {
		return held, err
	}
	return c.step(ctx, rate, false)
}

func (c *capacitySearch) step(ctx context.Context, rate float64, confirming bool) (bool, error) {
	m := c.job.Method
	duration := max(m.StepDuration, min(seconds(samplesNeeded(m.Objective)/rate), longestStretch*m.StepDuration))
	if confirming {
		duration = max(duration, confirmingFactor*m.StepDuration)
	}
	if err := c.run(ctx, results.Rate{QPS: rate, Poisson: m.Load.Rate.Poisson}, duration); err != nil {
		return false, err
	}
	step := results.CapacityStep{Rate: rate, Confirming: confirming, Metrics: results.Measure(c.last)}
	step.Reason = c.breach(step.Metrics)
	step.Passed = step.Reason == ""
	c.job.result.Capacity.Steps = append(c.job.result.Capacity.Steps, step)
	c.stage.session.options.Progress.Note("  at %s: %s", results.QPS.Format(rate), cmp.Or(step.Reason, "held"))
	return step.Passed, nil
}

// breach says how the latest step missed the objective, or nothing.
func (c *capacitySearch) breach(metrics map[results.Metric]float64) string {
	summary, objective := c.last.Load, c.job.Method.Objective
	if open := summary.OpenLoop; !open.Held {
		c.clientLimited = c.clientLimited || open.Limit == load.LimitClient
		return "the " + open.Limit + " could not keep up"
	}
	statesErrors := slices.ContainsFunc(objective, func(t results.Threshold) bool { return t.Metric == results.ErrorRate })
	if err := c.job.tolerate(summary); err != nil && !statesErrors {
		return err.Error()
	}
	for _, threshold := range objective {
		if check := threshold.Check(metrics); !check.Passed {
			return fmt.Sprintf("missed %s (%s)", check.Condition, check.Found)
		}
	}
	return ""
}

// samplesNeeded is twice the fewest samples that support the objective's percentiles.
func samplesNeeded(objective []results.Threshold) float64 {
	needed := 200.0
	for _, threshold := range objective {
		if threshold.Metric == results.P999 {
			needed = math.Max(needed, 2000)
		}
	}
	return needed
}
