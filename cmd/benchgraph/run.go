package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/plan"
	"github.com/benchgraph/benchgraph/internal/report"
	"github.com/benchgraph/benchgraph/internal/saving"
	"github.com/benchgraph/benchgraph/results"
)

// runFlags are those of run that are no settings of a plan.
type runFlags struct {
	plan, resume     string
	dumpPlan, dryRun bool
}

func runCommand() *cli.Command {
	const category = "Plan"
	var f runFlags
	declared := schema().All()
	return &cli.Command{
		Name:      "run",
		Usage:     "start a database, import a graph and measure queries on it",
		ArgsUsage: "[FILE.yaml] [WORKLOAD/VARIANT/GROUP/QUERY...]",
		Description: `With nothing selected, a small showcase runs. Several vendors, with commas between them, are compared;
a flag of a server then holds for one if it ends in its name, as in --vendor-binary-memgraph.

benchgraph run social/small/match --vendor-binary build/memgraph --repeat 5
benchgraph run shop.yaml --workers 1,8,32 --report page.html
benchgraph run --dataset dump.cypherl --queries queries.cypher
benchgraph run social/small/match --vendor-name memgraph,neo4j`,
		Flags: append(cliargs.Flags(slices.Concat(declared, vendorSettings())),
			&cli.StringFlag{Category: category, Name: "plan", Destination: &f.plan, TakesFile: true, Usage: "take targets, benchmarks and defaults from this YAML `FILE`"},
			&cli.BoolFlag{Category: category, Name: "dump-plan", Destination: &f.dumpPlan, Usage: "write the whole plan for these flags, with comments, and run nothing"},
			&cli.BoolFlag{Category: category, Name: "dry-run", Destination: &f.dryRun, Usage: "check everything and list the measurements with a time estimate"},
			&cli.StringFlag{Category: category, Name: "resume", Destination: &f.resume, TakesFile: true, Usage: "go on with the interrupted run in this result `FILE`, or measure what was mended in one of several vendors; give the same flags again"},
		),
		Action: withRequest(declared, f.run),
	}
}

func (f *runFlags) run(r *request) error {
	if err := f.readPlan(r); err != nil {
		return err
	}
	if err := r.addVendorTargets(); err != nil {
		return err
	}
	cases, err := r.cases()
	if err != nil {
		return cmp.Or(planAmong(r.StringSlice("customer-workloads")), err)
	}
	to, exports := r.settings.outputs, r.settings.exports
	to.Resumed = f.resume
	to.Inputs = r.inputs
	to.Mgbench = map[results.StorageMode]string{results.Transactional: exports.transactional, results.Analytical: exports.analytical, results.OnDisk: exports.onDisk}
	out, err := saving.New(to, bench.Keys(cases))
	switch {
	case err != nil:
		return err
	case f.dumpPlan:
		return r.plan.Dump(r.App.Writer, schema())
	case !f.dryRun:
		defer out.Close()
		return f.record(r, cases, out)
	}
	if err := out.Check(); err != nil {
		return err
	}
	if err := r.measure(func(ctx context.Context, options bench.Options) error { return bench.CheckData(ctx, cases, options) }); err != nil {
		return err
	}
	// A list may end quietly at a `| head`.
	signal.Reset(syscall.SIGPIPE)
	return errors.Join(writeCases(r.App.Writer, bench.WithAuthorization(cases)), writeManifests(r.App.Writer, cases))
}

// planAmong explains a plan that was named in the place of a workload file, since both are YAML.
func planAmong(files []string) error {
	for _, file := range files {
		if _, err := plan.Read(file, schema()); err == nil {
			return fault.Input("%s is a plan and no workload: run it with --plan %[1]s", file)
		}
	}
	return nil
}

func (f *runFlags) readPlan(r *request) error {
	switch {
	case !r.IsSet("plan"):
		r.selectOrShowcase()
		return nil
	case r.Args().Present():
		return fault.Input("a plan lists its own selectors: leave out %s", r.Args().First())
	}
	p, err := plan.Read(f.plan, schema())
	if err == nil {
		p.CommandLine = r.plan.CommandLine
		r.plan = *p
		r.inputs = []string{f.plan}
	}
	return err
}

func (f *runFlags) record(r *request, cases []*bench.Case, out *saving.Saver) (err error) {
	var resumed, result *results.Run
	if f.resume != "" {
		if resumed, err = results.Read(f.resume); err != nil {
			return err
		}
	}
	err = r.measure(func(ctx context.Context, options bench.Options) (err error) {
		options.Resume = resumed
		options.Save = out.Save
		options.Interval = out.Observe
		if err = out.Open(options.Progress); err == nil {
			result, err = bench.Run(ctx, cases, options)
		}
		return err
	})
	if result == nil || len(result.Measurements) == 0 {
		if errors.Is(err, bench.ErrInterrupted) && resumed == nil {
			return fmt.Errorf("%w before the first measurement had ended, so there is nothing to save", err)
		}
		return err
	}
	// The Ctrl-C that ended the measuring does not end the reporting.
	ctx, stop := interruptible(r.Context.Context)
	defer stop()
	failure := errors.Join(report.Finished(result).Write(r.App.Writer, []report.Output{{Format: report.AsText}}), out.Finish(ctx, result))
	if errors.Is(err, bench.ErrInterrupted) || errors.Is(err, saving.ErrFullDisk) {
		err = fmt.Errorf("%w; to go on, add --resume %s", err, out.Path())
	} else if err == nil {
		fmt.Fprintln(r.App.ErrWriter, "Saved", out.Path())
	}
	if err = errors.Join(err, failure); err != nil {
		return err
	}
	return bench.Outcome(result)
}
