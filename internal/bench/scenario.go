package bench

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/workloads"
)

// ScheduledWorkers is the default on a schedule, where one connection would queue queries that the server has room for.
const ScheduledWorkers = 32

// scenarioCases plans each scenario that was asked for, on every selected workload that has it.
func (b Benchmark) scenarioCases(selections []*workloads.Selection) (cases []*Case, err error) {
	for _, name := range b.Scenarios {
		having, err := workloads.WithScenario(selections, name)
		if err != nil {
			return nil, err
		}
		for _, selection := range having {
			scenario := selection.Scenario(name)
			for _, mode := range b.storageModes(selection) {
				for _, streams := range b.streamSets(scenario) {
					c := b.template(selection, mode)
					if err = c.takeStreams(scenario, streams); err == nil {
						err = c.check(workloads.Group{})
					}
					if err != nil {
						return nil, fmt.Errorf("%s/%s, scenario %s: %w", selection.Name, selection.Variant, name, err)
					}
					cases = append(cases, &c)
				}
			}
		}
	}
	return cases, nil
}

// streamSets returns all the streams and, to tell what one costs another, each alone and each two together.
func (b Benchmark) streamSets(scenario *workloads.Scenario) [][]*workloads.Stream {
	all := scenario.Streams
	sets := [][]*workloads.Stream{all}
	if !b.Alone || len(all) == 1 {
		return sets
	}
	for i := range all {
		sets = append(sets, all[i:i+1])
	}
	for i, first := range all {
		for _, second := range all[i+1:] {
			if len(all) > 2 {
				sets = append(sets, []*workloads.Stream{first, second})
			}
		}
	}
	return sets
}

// takeStreams makes the case one of some of a scenario's streams.
func (c *Case) takeStreams(scenario *workloads.Scenario, streams []*workloads.Stream) error {
	c.streams = streams
	c.Key.Mode, c.Key.Group, c.Key.Query = results.Scenario, results.ScenarioGroup, scenario.Name
	c.Key.Workers, c.Key.Rate = 0, results.Rate{}
	if len(streams) < len(scenario.Streams) {
		c.Key.Only = streamNames(streams)
	}
	options := &c.Method.Load
	if !c.Method.searches() {
		options.Duration = cmp.Or(options.Duration, scenario.Duration)
	} else if err := c.chooseRaisedStream(); err != nil {
		return err
	}
	options.Workers = 0
	for _, definition := range streams {
		stream, err := c.streamOf(definition)
		if err != nil {
			return definition.At.Errorf("stream %s: %w", definition.Name, err)
		}
		options.Streams = append(options.Streams, stream)
		options.Workers += stream.Workers
		for _, share := range definition.Shares {
			if !slices.Contains(c.fillers, share.Query) {
				c.fillers = append(c.fillers, share.Query)
			}
		}
	}
	// Without the streams that come first, there is nothing to wait for.
	idle := slices.MinFunc(options.Streams, func(a, b load.Stream) int { return cmp.Compare(a.Start, b.Start) }).Start
	options.Duration -= idle
	for i := range options.Streams {
		options.Streams[i].Start -= idle
	}
	return nil
}

func streamNames(streams []*workloads.Stream) (names []string) {
	for _, stream := range streams {
		names = append(names, stream.Name)
	}
	return names
}

// chooseRaisedStream has a search begin at the rate of the stream that it raises.
func (c *Case) chooseRaisedStream() error {
	names := streamNames(c.streams)
	if len(names) == 1 {
		c.Method.RaisedStream = cmp.Or(c.Method.RaisedStream, names[0])
	}
	i := slices.Index(names, c.Method.RaisedStream)
	switch {
	case c.Method.RaisedStream == "":
		return fault.Input("--find-max-rate: name the stream to raise with --search-stream: %s", strings.Join(names, ", "))
	case i < 0:
		return fault.Input("--search-stream: unknown stream %q: %s", c.Method.RaisedStream, suggest.Hint(c.Method.RaisedStream, names))
	}
	c.Method.Load.Rate.QPS = c.streams[i].Rate.QPS
	return nil
}

// streamOf completes a stream's definition from the method.
func (c *Case) streamOf(definition *workloads.Stream) (load.Stream, error) {
	method := c.Method
	s := load.Stream{Name: definition.Name, Workers: definition.Workers, Rate: definition.Rate, Think: definition.Think, Start: definition.Start}
	raised := s.Name == method.RaisedStream
	if raised {
		s.Rate, s.Think = results.Rate{}, 0
	}
	if method.searches() {
		// The others hold through the whole of each step.
		s.Start = 0
		if s.Rate.RampTo > 0 {
			return s, errors.New("a ramp cannot hold while a search raises another stream")
		}
	}
	if s.Rate.QPS > 0 || raised {
		s.Rate.Poisson = method.Load.Rate.Poisson
		s.Workers = cmp.Or(s.Workers, method.LoadOn.RoundWorkers(ScheduledWorkers))
	}
	s.Workers = cmp.Or(s.Workers, 1)
	// With fewer workers than clients, some clients do without the stream.
	if clients := method.LoadOn.Clients(); s.Workers > clients && s.Workers%clients != 0 {
		return s, fmt.Errorf("%d workers cannot be divided equally among %d replicas: use a multiple, such as %d", s.Workers, clients, method.LoadOn.RoundWorkers(s.Workers))
	}
	return s, method.Load.ValidateStream(s)
}

// scenarioSpec has a part for each stream, and refuses one whose values would run out on its schedule.
func (c *Case) scenarioSpec(bind func(*workloads.Query) querygen.Query) (querygen.Spec, error) {
	spec := querygen.Spec{Seed: c.Method.Load.Seed}
	for i, stream := range c.streams {
		part := querygen.Part{Stream: stream.Name}
		for _, share := range stream.Shares {
			q := bind(share.Query)
			q.Weight, q.Stride = share.Weight, share.Stride
			part.Queries = append(part.Queries, q)
		}
		spec.Parts = append(spec.Parts, part)
		pool, _ := spec.Stream(stream.Name)
		if _, err := querygen.New(pool); err != nil {
			return spec, stream.At.Errorf("stream %s: %w", stream.Name, err)
		}
		options := c.Method.Load.OfStream(c.Method.Load.Streams[i])
		if due := meanRate(options.Rate) * options.Duration.Seconds(); due > float64(pool.Limit()) {
			return spec, stream.At.Errorf("stream %s would send %.0f queries, but runs out of new parameter values after %d: widen their range", stream.Name, due, pool.Limit())
		}
	}
	return spec, nil
}

// storedStreams are the method's streams as a result has them.
func (m Method) storedStreams() (streams []results.Stream) {
	for _, s := range m.Load.Streams {
		streams = append(streams, results.Stream{Name: s.Name, Workers: s.Workers, Rate: s.Rate, Think: s.Think.Seconds(), Start: s.Start.Seconds()})
	}
	return streams
}

// fingerprint identifies what a measurement sends. The pace of a scenario's streams decides its mix, so it is part of that.
func (m *measurement) fingerprint(pool querygen.Spec) string {
	if m.streams == nil {
		return pool.Fingerprint()
	}
	return querygen.Digest(pool.Fingerprint(), m.Method.storedStreams(), m.Method.RaisedStream)
}

// atRate returns the options with the rate that a search sets, which in a scenario is that of the raised stream.
func (m Method) atRate(rate results.Rate) load.Options {
	options := m.Load
	options.Rate = rate
	options.Streams = slices.Clone(options.Streams)
	for i, stream := range options.Streams {
		if stream.Name == m.RaisedStream {
			options.Streams[i].Rate = rate
		}
	}
	return options
}

func startingAtOnce(streams []load.Stream) []load.Stream {
	streams = slices.Clone(streams)
	for i := range streams {
		streams[i].Start = 0
	}
	return streams
}

// slowestMean is the mean latency of a load, or the highest of its streams'.
func slowestMean(l *results.Load) float64 {
	mean := l.Latency.Mean
	for _, stream := range l.Streams {
		mean = max(mean, stream.Latency.Mean)
	}
	return mean
}

// untimedStreams all start at once. They keep their pace only on somebody's running server.
func (m Method) untimedStreams(keepPace bool) []load.Stream {
	streams := startingAtOnce(m.atRate(m.Load.Rate).Streams)
	for i, s := range streams {
		streams[i].Rate = results.Rate{QPS: s.Rate.QPS}
		if keepPace {
			continue
		}
		streams[i].Rate, streams[i].Think = results.Rate{}, 0
		if s.Rate.QPS > 0 {
			// A rare query is usually a heavy one, which must not suddenly run on all the spare connections.
			streams[i].Workers = min(s.Workers, m.LoadOn.RoundWorkers(int(math.Ceil(s.Rate.QPS))))
		}
	}
	return streams
}

// checks holds a result's means to the thresholds. In a scenario, those on the client's figures hold for each stream.
func (c *Case) checks(result *results.Measurement) (checks []results.Check) {
	if c.Key.Only != nil {
		// These runs are only there to be compared with.
		return nil
	}
	var ofStreams []results.Threshold
	for _, threshold := range c.Method.Thresholds {
		if c.streams != nil && !threshold.Metric.OfServer() {
			ofStreams = append(ofStreams, threshold)
		} else {
			checks = append(checks, threshold.Check(result.Means()))
		}
	}
	for i, stream := range result.ByStream() {
		checks = append(checks, streamChecks(c.streams[i], stream, ofStreams)...)
	}
	return checks
}

// streamChecks holds a stream and its queries to what its definition requires, and the stream to some more thresholds.
func streamChecks(definition *workloads.Stream, stream *results.Measurement, more []results.Threshold) (checks []results.Check) {
	hold := func(subject string, thresholds []results.Threshold, means map[results.Metric]float64) {
		for _, threshold := range thresholds {
			check := threshold.Check(means)
			check.Condition = subject + ": " + check.Condition
			checks = append(checks, check)
		}
	}
	hold(definition.Name, slices.Concat(definition.Require, more), stream.Means())
	means := map[string]map[results.Metric]float64{}
	for _, part := range stream.Parts() {
		means[part.Part] = part.Means()
	}
	if len(definition.Shares) == 1 {
		means[definition.Shares[0].Query.Name] = stream.Means()
	}
	for _, share := range definition.Shares {
		hold(definition.Name+"/"+share.Query.Name, share.Require, means[share.Query.Name])
	}
	return checks
}

// breachOfOthers says how a stream that was to hold in a step of a search did not, or nothing.
func (m *measurement) breachOfOthers(step results.Repetition) string {
	result := results.Measurement{Streams: m.result.Streams, Repetitions: []results.Repetition{step}}
	for i, stream := range result.ByStream() {
		if stream.Stream == m.Method.RaisedStream {
			continue
		}
		l := step.Load.OfStream(stream.Stream)
		if open := l.OpenLoop; open != nil && !open.Held {
			return fmt.Sprintf("the %s could not keep up with %s", open.Limit, stream.Stream)
		}
		if err := m.tolerate(l); err != nil {
			return fmt.Sprintf("stream %s: %v", stream.Stream, err)
		}
		for _, check := range streamChecks(m.streams[i], stream, nil) {
			if !check.Passed {
				return fmt.Sprintf("missed %s (%s)", check.Condition, check.Found)
			}
		}
	}
	return ""
}

// tolerateStreams holds each stream to the error rate, so that a busy one does not hide the failures of a slow one.
func (m *measurement) tolerateStreams(s *results.Load) error {
	for _, stream := range s.Streams {
		if err := m.tolerate(stream); err != nil {
			return fmt.Errorf("stream %s: %w", stream.Stream, err)
		}
		if len(s.Streams) > 1 && ranDry(stream.Caveats) {
			return fmt.Errorf("stream %s ran out of new parameter values, and the others went on without it: widen their range", stream.Stream)
		}
	}
	return nil
}

func ranDry(caveats []results.Caveat) bool {
	return slices.ContainsFunc(caveats, func(c results.Caveat) bool { return c.Code == load.CaveatPoolExhausted })
}

// describeSpeed says in a few words how fast a load or each of its streams ran.
func describeSpeed(l *results.Load) string {
	if l.Streams == nil {
		return results.QPS.Format(l.Throughput) + ", mean " + results.Mean.Format(l.Latency.Mean)
	}
	var speeds []string
	for _, stream := range l.Streams {
		speeds = append(speeds, stream.Stream+" "+describeSpeed(stream))
	}
	return strings.Join(speeds, "; ")
}
