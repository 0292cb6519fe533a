package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/answers"
	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/plan"
	"github.com/benchgraph/benchgraph/internal/terminal"
)

// The suffixes that keep a server's flag to one of two targets.
const firstTarget, secondTarget = "-1", "-2"

func validateCommand() *cli.Command {
	const category = "Validation"
	settings := schema()
	settings.Run = []cli.Flag{cacheDirFlag(category)}
	settings.Benchmark = append(workloadFlags(), slices.DeleteFunc(settings.Benchmark, func(flag cli.Flag) bool {
		return !slices.Contains([]string{"query-timeout", "client-binary"}, flag.Names()[0])
	})...)
	return &cli.Command{
		Name:      "validate",
		Usage:     "check that two databases, or one and saved answers, answer the same queries alike",
		ArgsUsage: "WORKLOAD/VARIANT/GROUP/QUERY...",
		Description: `Every Server and Connection flag holds for both targets, or with -1 or -2 after its name for one of them.

benchgraph validate --vendor-name-1 neo4j --vendor-binary-2 build/memgraph social/small
benchgraph validate --vendor-name neo4j --save answers.json social/small
benchgraph validate --vendor-binary build/memgraph --expect answers.json`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Category: category, Name: "save", TakesFile: true, Usage: "write the first target's answers to `FILE`, unless a query differs or fails"},
			&cli.StringFlag{Category: category, Name: "expect", TakesFile: true, Usage: "compare one target with the answers saved in `FILE`"},
			&cli.IntFlag{Category: category, Name: "samples", Value: 10, Usage: "run each query that has parameters `N` times"},
			&cli.StringFlag{Category: category, Name: "temporary-directory", Usage: "accepted for mgbench's sake; the `DIR` is not used, see --cache-dir"},
		}, settings.Flags(), sideSchema(firstTarget).Target, sideSchema(secondTarget).Target),
		Action: validate,
	}
}

// sideSchema has a hidden copy of each server flag, with the suffix after its name.
func sideSchema(suffix string) plan.Schema {
	side := plan.Schema{Pairs: []string{"vendor-specific" + suffix}}
	for _, flag := range schema().Target {
		name := flag.Names()[0] + suffix
		switch flag.(type) {
		case *cli.BoolFlag:
			side.Target = append(side.Target, &cli.BoolFlag{Name: name, Hidden: true})
		case *cli.StringSliceFlag:
			side.Target = append(side.Target, &cli.StringSliceFlag{Name: name, Hidden: true, KeepSpace: true})
		default:
			side.Target = append(side.Target, &cli.StringFlag{Name: name, Hidden: true})
		}
	}
	return side
}

func validate(c *cli.Context) error {
	v, err := validationOf(c)
	if err != nil {
		return err
	}
	options, err := sessionOptions(c, c)
	if err != nil {
		return err
	}
	display := terminal.New(c.App.ErrWriter)
	options.Progress, options.LoadCounts, options.SaveCounts = display, false, false
	record, verdicts, err := bench.Validate(c.Context, v, options)
	display.Close()
	if verdicts != nil {
		err = errors.Join(verdicts.Write(c.App.Writer), verdicts.Err(), err)
	}
	if err != nil || !c.IsSet("save") {
		return err
	}
	if err := record.Save(c.String("save")); err != nil {
		return err
	}
	fmt.Fprintln(c.App.ErrWriter, "Saved", c.String("save"))
	return nil
}

func validationOf(c *cli.Context) (v bench.Validation, err error) {
	sides, err := sidesOf(c)
	if err != nil {
		return v, err
	}
	if c.IsSet("expect") {
		if v.Expected, err = answers.Load(c.String("expect")); err != nil {
			return v, err
		}
	}
	p, err := validationPlan(c, v.Expected)
	if err != nil {
		return v, err
	}
	for i, side := range sides {
		p.Targets = []plan.Target{{Settings: side}}
		steps, err := stepsOf(p)
		if err != nil && i > 0 {
			err = fmt.Errorf("the second target: %w", err)
		}
		if err != nil {
			return v, err
		}
		v.Targets = append(v.Targets, steps)
	}
	if c.IsSet("save") {
		err = atomicfile.Check(c.String("save"))
	}
	return v, err
}

// sidesOf returns what each target has to itself. There are two if any flag is the second's.
func sidesOf(c *cli.Context) (sides []plan.Settings, err error) {
	for _, suffix := range []string{firstTarget, secondTarget} {
		given, err := sideSchema(suffix).CommandLine(c)
		if err != nil {
			return nil, err
		}
		side := plan.Settings{}
		for name, value := range given {
			side[strings.Replace(name, suffix, "", 1)] = value
		}
		if suffix == firstTarget || len(side) > 0 {
			sides = append(sides, side)
		}
	}
	switch {
	case len(sides) == 2 && c.IsSet("expect"):
		return nil, fault.Input("--expect takes the place of a second target: give one or the other")
	case len(sides) == 1 && !c.IsSet("expect") && !c.IsSet("save"):
		return nil, fault.Input("there is nothing to compare with: name a second target, as with --vendor-name-2, or give --expect or --save")
	}
	return sides, nil
}

// validationPlan asks what the saved answers were asked, where there are any.
func validationPlan(c *cli.Context, expected *answers.Record) (p *plan.Plan, err error) {
	selectors, samples := c.Args().Slice(), c.Int("samples")
	p = &plan.Plan{Defaults: plan.Settings{"no-authorization": {Texts: []string{"true"}}}}
	if p.CommandLine, err = schema().CommandLine(c); err != nil {
		return nil, err
	}
	switch {
	case expected != nil && (c.IsSet("seed") || c.IsSet("samples")):
		return nil, fault.Input("--expect takes the seed and the number of samples from its file: leave out --seed and --samples")
	case expected != nil:
		p.Defaults["seed"], samples = plan.Value{Texts: []string{strconv.FormatUint(expected.Seed, 10)}}, expected.Samples
		if len(selectors) == 0 {
			selectors = expected.Names()
		}
	case samples < 1 || samples > answers.MaxSamples:
		return nil, fault.Input("--samples must be from 1 to %d", answers.MaxSamples)
	case len(selectors) == 0 && !c.IsSet("dataset") && !c.IsSet("queries") && !c.IsSet("customer-workloads"):
		return nil, fault.Input("select the queries to check, such as social/small; `benchgraph list` shows them")
	}
	p.Defaults["query-count"] = plan.Value{Texts: []string{strconv.Itoa(samples)}}
	p.Benchmarks = []plan.Benchmark{{Selectors: selectors}}
	return p, nil
}
