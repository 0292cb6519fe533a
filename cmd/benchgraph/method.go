package main

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

// scheduledWorkers is the default on a schedule, where one connection would queue queries that the server has room for.
const scheduledWorkers = 32

// A flagReader parses flags and keeps the first mistake.
type flagReader struct {
	*cli.Context
	err error
}

func read[T any](r *flagReader, flag string, parse func(string) (T, error)) T {
	value, err := parse(r.String(flag))
	r.fail(flag, err)
	return value
}

func readEach[T any](r *flagReader, flag string, parse func(string) (T, error)) (values []T) {
	for _, text := range r.StringSlice(flag) {
		value, err := parse(text)
		r.fail(flag, err)
		values = append(values, value)
	}
	return values
}

func (r *flagReader) fail(flag string, err error) {
	if r.err == nil && err != nil {
		r.err = fault.Input("--%s: %w", flag, err)
	}
}

func (r *flagReader) require(holds bool, flag, otherwise string) {
	if !holds {
		r.fail(flag, errors.New(otherwise))
	}
}

func methodOf(c *cli.Context) (m bench.Method, err error) {
	r := &flagReader{Context: c}
	m = bench.Method{
		Count: c.Int64("query-count"), LowerBound: c.Int64("query-count-lower-bound"),
		SingleThreaded: read(r, "single-threaded-runtime-sec", loadflags.ParseDuration),
		WarmUp:         read(r, "warm-up", bench.ParseWarmUp), WarmUpLimit: c.Duration("warm-up-limit"),
		Restart: read(r, "restart", bench.ParseRestart), Repeat: c.Int("repeat"),
		Track: c.Bool("performance-tracking"), ParallelExecution: c.Bool("use-parallel-execution"),
		Authorization: !c.Bool("no-authorization"),
		Thresholds:    readEach(r, "require", results.ParseThreshold),
		Objective:     readEach(r, "slo", results.ParseThreshold), StepDuration: c.Duration("step-duration"),
	}
	if m.Load, err = loadflags.Options(c); err != nil {
		return m, err
	}
	m.Load.Seed, m.Load.Workers = c.Uint64("seed"), 1
	m.Load.Duration = read(r, "time-depended-execution", loadflags.ParseDuration)
	switch {
	case c.IsSet("num-workers-for-benchmark"):
		m.Load.Workers = c.Int("num-workers-for-benchmark")
	case m.Load.Rate.QPS > 0 || c.Bool("find-max-rate"):
		m.Load.Workers = scheduledWorkers
	}
	checkMethod(r, m)
	return m, r.err
}

func checkMethod(r *flagReader, m bench.Method) {
	const positive = "must be above 0"
	searching, mixing := r.Bool("find-max-rate"), r.IsSet("workload-mixed") || r.IsSet("workload-realistic")
	r.require(m.Load.Workers > 0, "num-workers-for-benchmark", positive)
	r.fail("num-workers-for-benchmark", m.Load.Validate())
	r.require(m.SingleThreaded > 0, "single-threaded-runtime-sec", positive)
	r.require(m.LowerBound > 0, "query-count-lower-bound", positive)
	r.require(m.Count > 0 || !r.IsSet("query-count"), "query-count", positive)
	r.require(m.Count == 0 || !mixing, "query-count", "a mix has its own count, the first of its numbers")
	r.require(m.Count == 0 || m.Load.Duration == 0, "query-count", "give a count or --time-depended-execution, not both")
	r.require(m.Repeat > 0, "repeat", positive)
	r.require(m.WarmUpLimit >= time.Second, "warm-up-limit", "must be at least 1s")
	r.require(m.StepDuration > 0, "step-duration", positive)
	r.require(searching || !r.IsSet("step-duration"), "step-duration", "it needs --find-max-rate")
	r.require(!searching || len(m.Objective) > 0, "find-max-rate", "it needs an objective, such as --slo 'p99<10ms'")
	r.require(searching || len(m.Objective) == 0, "slo", "it needs --find-max-rate; to hold a run to a limit, use --require")
	r.require(!searching || m.Load.Duration == 0 && m.Count == 0 && m.Load.Rate.RampTo == 0, "find-max-rate",
		"a search takes no count, duration or ramp; --step-duration sets the length of a step and --rate the first rate")
	for _, objective := range m.Objective {
		r.require(!objective.Metric.HigherIsBetter(), "slo", "the search varies throughput, so its objective is on latency, errors or RAM")
	}
	r.require(!r.IsSet("client-language") || r.String("client-language") == "cpp", "client-language",
		"there is only the built-in client; --client driver sends the queries through the official driver")
}

// mixParser reads the space-separated numbers of a mix.
func mixParser(numbers int, meaning string) func(string) ([]int, error) {
	return func(text string) ([]int, error) {
		var mix []int
		for _, word := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
			n, err := strconv.Atoi(word)
			if err != nil {
				return nil, fault.Input("%q is not a whole number", word)
			}
			mix = append(mix, n)
		}
		if len(mix) != numbers {
			return nil, fault.Input("want %d numbers, and got %d: %s", numbers, len(mix), meaning)
		}
		_, err := querygen.ParseMix(mix)
		return mix, err
	}
}

func mixesOf(c *cli.Context) (realistic, mixed [][]int, err error) {
	const shares = "a count and the percentages of write, read, update and analytical queries"
	r := &flagReader{Context: c}
	realistic = readEach(r, "workload-realistic", mixParser(5, shares))
	mixed = readEach(r, "workload-mixed", mixParser(6, shares+" and of the query under test"))
	return realistic, mixed, r.err
}
