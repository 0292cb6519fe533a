package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/answers"
	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/plan"
	"github.com/benchgraph/benchgraph/internal/report"
	"github.com/benchgraph/benchgraph/internal/terminal"
)

// The suffixes that keep a server's flag to one of two targets.
const firstTarget, secondTarget = "-1", "-2"

type validateFlags struct {
	save, expect string
	samples      int
}

func validateCommand() *cli.Command {
	const category = "Validation"
	var f validateFlags
	var s settings
	declared := slices.Concat(cliargs.Group(category, named(s.cache(), true, "cache-dir")), s.schema().Target, s.workload(),
		named(s.schema().Benchmark, true, "query-timeout", "client-binary"))
	return &cli.Command{
		Name:      "validate",
		Usage:     "check that two databases, or one and saved answers, answer the same queries alike",
		ArgsUsage: "[FILE.yaml] [WORKLOAD/VARIANT/GROUP/QUERY...]",
		Description: `A flag of a server holds for both targets, or with -1 or -2 after its name for one of them.

benchgraph validate social/small --vendor-name-1 neo4j --vendor-binary-2 build/memgraph
benchgraph validate social/small --vendor-name neo4j --save answers.json
benchgraph validate --vendor-binary build/memgraph --expect answers.json`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Category: category, Name: "save", Destination: &f.save, TakesFile: true, Usage: "write the first target's answers to `FILE`, unless a query differs or fails"},
			&cli.StringFlag{Category: category, Name: "expect", Destination: &f.expect, TakesFile: true, Usage: "compare one target with the answers saved in `FILE`"},
			&cli.IntFlag{Category: category, Name: "samples", Destination: &f.samples, Value: 10, Usage: "run each query that has parameters `N` times"},
			&cli.StringFlag{Category: category, Name: "temporary-directory", Usage: "accepted for mgbench's sake; the `DIR` is not used, see --cache-dir"},
		}, cliargs.Flags(slices.Concat(declared, suffixed(firstTarget), suffixed(secondTarget)))),
		Action: withRequest(declared, f.validate),
	}
}

// suffixed returns a hidden copy of each setting of a server, with a suffix after its name.
func suffixed(suffix string) (copies []cliargs.Setting) {
	for _, s := range schema().Target {
		copies = append(copies, cliargs.Setting{Name: s.Name + suffix, Hidden: true, Value: cliargs.Value{Kind: s.Kind}})
	}
	return copies
}

func (f *validateFlags) validate(r *request) error {
	v, err := f.validation(r)
	if err == nil {
		err = report.CheckOutputs(r.inputs, nil, atomicfile.Output{Path: f.save, Kind: answers.FileKind()})
	}
	if err != nil {
		return err
	}
	var record *answers.Record
	var verdicts *answers.Report
	err = r.measure(func(ctx context.Context, options bench.Options) (err error) {
		record, verdicts, err = bench.Validate(ctx, v, options)
		return err
	})
	if verdicts != nil {
		err = errors.Join(verdicts.Err(), err, terminal.WriteTable(r.App.Writer, r.plan.Secrets.Hide(verdicts.Table())))
	}
	if err != nil || f.save == "" {
		return err
	}
	// Answers with a value hidden would not be the answers any more.
	if text, _ := json.Marshal(record.Queries); r.plan.Secrets.AreIn(text) {
		return fault.Input("%s was not saved, because a secret is among the queries' parameters or answers", f.save)
	}
	if err := record.Save(f.save); err != nil {
		return err
	}
	fmt.Fprintln(r.App.ErrWriter, "Saved", f.save)
	return nil
}

func (f *validateFlags) validation(r *request) (v bench.Validation, err error) {
	sides, err := sidesOf(r.Context)
	if err != nil {
		return v, err
	}
	if err := firstBroken([]rule{
		{len(sides) == 2 && f.expect != "", "--expect takes the place of a second target: give one or the other"},
		{len(sides) == 1 && f.expect == "" && f.save == "", "there is nothing to compare with: name a second target, as with --vendor-name-2, or give --expect or --save"},
		{f.expect != "" && (r.gives("seed") || r.IsSet("samples")), "--expect takes the seed and the number of samples from its file: leave out --seed and --samples"},
		{f.samples < 1 || f.samples > answers.MaxSamples, "--samples must be from 1 to " + strconv.Itoa(answers.MaxSamples)},
		{f.expect == "" && !r.selects(), "select the queries to check, such as social/small; `benchgraph list` shows them"},
	}); err != nil {
		return v, err
	}
	r.plan.Defaults = plan.Settings{"no-authorization": plan.One("true")}
	if f.expect != "" {
		// The queries are asked as they were for the saved answers.
		if v.Expected, err = answers.Load(f.expect); err != nil {
			return v, err
		}
		r.inputs = []string{f.expect}
		r.plan.Defaults["seed"] = plan.One(strconv.FormatUint(v.Expected.Seed, 10))
		f.samples = v.Expected.Samples
		if !r.Args().Present() {
			r.plan.Benchmarks[0].Selectors = v.Expected.Names()
		}
	}
	r.plan.Defaults["query-count"] = plan.One(strconv.Itoa(f.samples))
	for i, side := range sides {
		r.plan.Targets = []plan.Target{{Settings: side}}
		cases, err := r.cases()
		if err != nil && i > 0 {
			err = fmt.Errorf("the second target: %w", err)
		}
		if err != nil {
			return v, err
		}
		v.Targets = append(v.Targets, cases)
	}
	return v, nil
}

// sidesOf returns what each target has to itself. There are two if any flag is the second's.
func sidesOf(c *cli.Context) (sides []plan.Settings, err error) {
	for _, suffix := range []string{firstTarget, secondTarget} {
		side, err := settingsEndingIn(c, suffix)
		if err != nil {
			return nil, err
		}
		if suffix == firstTarget || len(side) > 0 {
			sides = append(sides, side)
		}
	}
	return sides, nil
}

// settingsEndingIn returns the flags of a server that were given with a suffix, under their names without it.
func settingsEndingIn(c *cli.Context, suffix string) (plan.Settings, error) {
	given, err := plan.CommandLine(c, suffixed(suffix))
	own := plan.Settings{}
	for name, value := range given {
		flag, _, _ := strings.Cut(name, ".")
		own[strings.TrimSuffix(flag, suffix)+name[len(flag):]] = value
	}
	return own, err
}
