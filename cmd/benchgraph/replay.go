package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/replay"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/workloads"
)

func (s *settings) replaying() []cliargs.Setting {
	return cliargs.Group("Workload", []cliargs.Setting{
		{Name: "replay", Value: cliargs.Path(&s.log), Usage: "send the queries of this log `FILE` again: boltclient's JSON lines, or Neo4j's JSON query log"},
		{Name: "speed", Default: "1", Value: cliargs.Parsed(&s.Method.Speed, parseSpeed).Swept(), Usage: "replay at this `MULTIPLE` of the log's pace, or with max without any pause"},
	})
}

func parseSpeed(text string) (float64, error) {
	if strings.EqualFold(text, "max") {
		return 0, nil
	}
	const slowest, fastest = 1e-3, 1e6
	if speed, err := strconv.ParseFloat(strings.TrimSuffix(text, "x"), 64); err == nil && speed >= slowest && speed <= fastest {
		return speed, nil
	}
	return 0, errors.New("want a number from 0.001 to 1000000, such as 2 for twice the pace, or max")
}

// checkReplay refuses the settings that a log decides for itself.
func (s *settings) checkReplay() error {
	if s.log == "" {
		return firstBroken([]rule{s.needs(named(new(settings).replaying(), true, "speed"), false, "--replay")})
	}
	const why = ": a log is sent once and as it is, at the pace that --speed gives"
	m := s.Method
	return firstBroken([]rule{
		{len(s.Selectors)+len(s.workloads)+len(s.queries) > 0, "--replay takes no selector, --queries or --customer-workloads: name the graph with --dataset, as in --dataset social/small"},
		{len(s.Mixed)+len(s.Realistic)+len(s.Scenarios) > 0 || m.Count > 0 || m.Load.Duration > 0, "--replay takes no mix, scenario, count or duration" + why},
		{m.Load.Rate != (results.Rate{}) || s.searches, "--replay takes no --rate, --arrivals or --find-max-rate" + why},
		{m.ParallelExecution || len(s.Target.Config.Databases) > 1, "--replay takes no --use-parallel-execution and only one database" + why},
		{m.LoadOn.Remote(), "--replay reads its log on this machine, so the load cannot come from elsewhere"},
	})
}

// takeLog surveys each log once, however many combinations replay it, and completes the benchmark with it.
func (r *request) takeLog(s *settings) (err error) {
	if s.Graph, err = workloads.Graph(s.datasets, s.Variables); err != nil {
		return err
	}
	if r.logs[s.log] == nil {
		if r.logs[s.log], err = replay.Survey(r.Context.Context, s.log); err != nil {
			return err
		}
	}
	log, options := r.logs[s.log], &s.Method.Load
	if log.Span == 0 && s.Method.Speed != 0 && s.Method.Speed != 1 {
		return fault.Input("--speed: %s has no pace to scale, since its lines have no times, or all the same", s.log)
	}
	options.Log = log
	options.Rate.QPS = log.Rate(s.Method.Speed)
	if err := load.ValidateRate(options.Rate); err != nil {
		return fault.Input("--speed: the log would be sent at %v, and %w", options.Rate, err)
	}
	// Lines that say nothing of their order may depend on it, and one connection keeps it.
	if s.given["num-workers-for-benchmark"].Texts == nil && (log.Span > 0 || log.HasSessions) {
		options.Workers = bench.ScheduledWorkers
	}
	return nil
}
