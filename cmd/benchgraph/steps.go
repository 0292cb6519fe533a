package main

import (
	"fmt"
	"maps"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/plan"
	"github.com/benchgraph/benchgraph/runners"
	"github.com/benchgraph/benchgraph/workloads"
)

func planFlag() cli.Flag {
	return &cli.StringFlag{Category: "Plan", Name: "plan", TakesFile: true, Usage: "take targets, benchmarks and defaults from this YAML `FILE`"}
}

// planOf returns the plan file, or the plan of one benchmark that the command line is.
func planOf(c *cli.Context) (p *plan.Plan, err error) {
	p = &plan.Plan{Benchmarks: []plan.Benchmark{{Selectors: c.Args().Slice()}}}
	switch {
	case c.IsSet("plan") && c.Args().Present():
		return nil, fault.Input("a plan lists its own selectors: leave out %s", c.Args().First())
	case c.IsSet("plan"):
		if p, err = plan.Read(c.String("plan"), schema()); err != nil {
			return nil, err
		}
	case !c.Args().Present() && !c.IsSet("dataset") && !c.IsSet("queries") && !c.IsSet("customer-workloads"):
		p = showcase(c)
	}
	p.CommandLine, err = schema().CommandLine(c)
	return p, err
}

// showcase is what runs when nothing is selected: a realistic mix of a few queries, in about a minute.
func showcase(c *cli.Context) *plan.Plan {
	settings := map[string]string{"warm-up-limit": "60s", "no-authorization": "true"}
	if !c.IsSet("workload-mixed") && !c.IsSet("query-count") {
		settings["workload-realistic"] = "20000 10 60 10 20"
	}
	if !c.IsSet("rate") && !c.IsSet("find-max-rate") {
		settings["num-workers-for-benchmark"] = "2"
	}
	p := &plan.Plan{Defaults: plan.Settings{}, Benchmarks: make([]plan.Benchmark, 1)}
	for name, text := range settings {
		p.Defaults[name] = plan.Value{Texts: []string{text}}
	}
	for _, query := range []string{"single_*", "expansion_[12]_analytical", "pattern_short_analytical"} {
		p.Benchmarks[0].Selectors = append(p.Benchmarks[0].Selectors, "social/small/basic/"+query)
	}
	return p
}

// stepsOf expands a plan into its measurements. Every mistake that needs no server to see is found here.
func stepsOf(p *plan.Plan) ([]*bench.Step, error) {
	combinations, err := p.Combinations(schema())
	if err != nil {
		return nil, err
	}
	catalogs := catalogs{}
	var agenda bench.Agenda
	for _, combination := range combinations {
		b, err := benchmarkOf(combination, catalogs)
		if err == nil {
			err = agenda.Add(b)
		}
		if err != nil {
			return nil, combination.Blame(err)
		}
	}
	return agenda.Cases, nil
}

func benchmarkOf(combination plan.Combination, catalogs catalogs) (b bench.Benchmark, err error) {
	c := combination.Flags
	b = bench.Benchmark{
		Selectors: combination.Selectors, Variables: pairs(c, "var"), DatasetDir: c.String("dataset-dir"),
		Swept: runners.HideSecrets(combination.Swept), AlsoAnalytical: c.IsSet("export-results-in-memory-analytical"),
	}
	// These have places of their own in a measurement's key.
	maps.DeleteFunc(b.Swept, func(name, _ string) bool {
		return strings.HasPrefix(name, "var.") ||
			name == "num-workers-for-benchmark" || name == "rate" || name == "warm-up" || name == "storage-mode"
	})
	if b.Method, err = methodOf(c); err != nil {
		return b, err
	}
	if b.Realistic, b.Mixed, err = mixesOf(c); err != nil {
		return b, err
	}
	if b.Target, b.Method.Load.CPUs, err = targetOf(combination); err != nil {
		return b, err
	}
	if err := placeLoad(c, &b); err != nil {
		return b, err
	}
	b.Catalog, err = catalogs.of(c)
	return b, err
}

// catalogs reads each set of workload files once, however many combinations use it.
type catalogs map[string]*workloads.Catalog

func (known catalogs) of(c *cli.Context) (catalog *workloads.Catalog, err error) {
	files, datasets, queries := c.StringSlice("customer-workloads"), c.StringSlice("dataset"), c.String("queries")
	key := fmt.Sprintf("%q %q %q", files, datasets, queries)
	switch adHoc := len(datasets) > 0 || queries != ""; {
	case known[key] != nil:
	case adHoc && len(files) > 0:
		err = fault.Input("give --customer-workloads, or --dataset and --queries, not both")
	case adHoc:
		known[key], err = workloads.FromFiles(datasets, queries)
	default:
		known[key], err = workloads.Load(files...)
	}
	return known[key], err
}
