package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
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
	m     *measurement
	// last is the latest step. shown is the one that the result keeps: the latest to confirm a rate, or else the last.
	last, shown step
	confirmed   bool
	// clientLimited says that some step broke because the client could not keep up.
	clientLimited bool
}

// A step is one load of a search.
type step struct {
	results.Repetition
	caveats []results.Caveat
}

// searchCapacity adds the confirming step as the measurement's repetition, and every step to its curve.
func (st *stage) searchCapacity(ctx context.Context, m *measurement) error {
	c := capacitySearch{stage: st, m: m}
	m.result.Capacity = cmp.Or(m.result.Capacity, &results.Capacity{Objective: m.Method.objective(), Stream: m.Method.RaisedStream})
	capacity := m.result.Capacity
	guess, err := c.firstGuess(ctx)
	if err != nil {
		return err
	}
	rate, upTo, err := searchRate(guess, func(rate float64, confirming bool) (bool, error) { return c.try(ctx, rate, confirming) })
	if err != nil {
		return err
	}
	found := "it held at " + results.QPS.Format(rate)
	if rate == 0 {
		found = "it held at no rate"
		if slices.ContainsFunc(capacity.Steps, func(s results.CapacityStep) bool { return s.Passed }) {
			found += " for long"
		}
	}
	m.expect(results.Check{Condition: strings.Join(capacity.Objective, ", "), Passed: rate > 0, Found: found})
	if len(m.result.Repetitions) == 0 || rate < capacity.MaxRate {
		capacity.MaxRate = rate
	}
	capacity.UpTo = max(capacity.UpTo, upTo)
	c.shown.MaxRate = &rate
	st.addLiveMemory(ctx, m, &c.shown.Repetition)
	m.result.Repetitions = append(m.result.Repetitions, c.shown.Repetition)
	results.AddCaveats(&m.result.Caveats, c.shown.caveats...)
	if c.clientLimited {
		m.warn("search-client-limited", "The client could not hold a higher rate, so the server may manage more.")
	}
	return nil
}

// describeRepetition gives the rate that a search found, since its load is only one step, and perhaps one that missed.
func describeRepetition(r results.Repetition) string {
	switch {
	case r.MaxRate == nil:
		return describeSpeed(r.Load)
	case *r.MaxRate == 0:
		return "no rate held"
	}
	return "highest rate " + results.MaxRate.Format(*r.MaxRate)
}

// firstGuess is the rate that the user gave, or else a little under what a closed loop reaches.
func (c *capacitySearch) firstGuess(ctx context.Context) (float64, error) {
	const belowSaturation = 0.7
	method := c.m.Method
	if method.Load.Rate.QPS > 0 {
		return method.Load.Rate.QPS, nil
	}
	if err := c.run(ctx, results.Rate{}, min(method.StepDuration, 2*time.Second)); err != nil {
		return 0, err
	}
	return belowSaturation * c.raised().Throughput, nil
}

// raised is the load of the latest step whose rate the search sets.
func (c *capacitySearch) raised() *results.Load {
	return cmp.Or(c.last.Load.OfStream(c.m.Method.RaisedStream), c.last.Load)
}

// run makes one step. It keeps the warm server of the step before, unless that wrote and can be undone.
func (c *capacitySearch) run(ctx context.Context, rate results.Rate, duration time.Duration) (err error) {
	st, m := c.stage, c.m
	if c.last.Load == nil || m.result.Writes && st.live.restores(m.Method.Restart) {
		if c.last.Repetition, err = st.ready(ctx, m); err != nil {
			return err
		}
	}
	options := m.Method.atRate(rate)
	options.Duration = duration
	if c.last.caveats, err = st.window(ctx, m, options, &c.last.Repetition); err == nil && c.raised().Successes == 0 {
		err = errors.New(describeFailures(c.raised()))
	}
	return err
}

// try makes a step at a rate, and reports whether the objective held.
func (c *capacitySearch) try(ctx context.Context, rate float64, confirming bool) (bool, error) {
	method := c.m.Method
	duration := max(method.StepDuration, min(seconds(samplesNeeded(method.Objective)/rate), longestStretch*method.StepDuration))
	if confirming {
		duration = max(duration, confirmingFactor*method.StepDuration)
	}
	if err := c.run(ctx, results.Rate{QPS: rate, Poisson: method.Load.Rate.Poisson}, duration); err != nil {
		return false, err
	}
	if ranDry(c.last.caveats) {
		// A short burst says nothing about a rate, either way.
		return false, fmt.Errorf("the query ran out of new parameter values during the step at %s: widen their range, or lower --step-duration", results.QPS.Format(rate))
	}
	metrics := results.Measure(c.last.Repetition)
	// In a scenario, the objective is the raised stream's.
	maps.Copy(metrics, results.Measure(results.Repetition{Load: c.raised()}))
	reason := c.breach(metrics)
	capacity := c.m.result.Capacity
	capacity.Steps = append(capacity.Steps, results.CapacityStep{Rate: rate, Confirming: confirming, Metrics: metrics, Passed: reason == "", Reason: reason})
	c.stage.session.options.Progress.Note("  at %s: %s", results.QPS.Format(rate), cmp.Or(reason, "held"))
	if confirming && reason == "" {
		c.confirmed = true
		c.shown = c.last
		return true, c.stage.inspect(ctx, c.m, c.last.Load)
	}
	if !c.confirmed {
		c.shown = c.last
	}
	return reason == "", nil
}

// breach says how the latest step missed the objective, or nothing.
func (c *capacitySearch) breach(metrics map[results.Metric]float64) string {
	summary, objective := c.raised(), c.m.Method.Objective
	for _, l := range append([]*results.Load{summary}, c.last.Load.Streams...) {
		c.clientLimited = c.clientLimited || l.OpenLoop != nil && l.OpenLoop.Limit == load.LimitClient
	}
	if open := summary.OpenLoop; !open.Held {
		return "the " + open.Limit + " could not keep up"
	}
	if err := c.m.tolerate(summary); err != nil && !limits(objective, results.ErrorRate) {
		return err.Error()
	}
	for _, threshold := range objective {
		if check := threshold.Check(metrics); !check.Passed {
			return fmt.Sprintf("missed %s (%s)", check.Condition, check.Found)
		}
	}
	return c.m.breachOfOthers(c.last.Repetition)
}

// samplesNeeded is twice the fewest samples that support the objective's percentiles.
func samplesNeeded(objective []results.Threshold) float64 {
	if limits(objective, results.P999) {
		return 2000
	}
	return 200
}

func limits(objective []results.Threshold, metric results.Metric) bool {
	return slices.ContainsFunc(objective, func(t results.Threshold) bool { return t.Metric == metric })
}
