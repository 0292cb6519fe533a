package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/report"
	"github.com/benchgraph/benchgraph/internal/terminal"
	"github.com/benchgraph/benchgraph/results"
)

func runCommand() *cli.Command {
	const category = "Plan"
	return &cli.Command{
		Name:      "run",
		Usage:     "start a database, import a graph and measure queries on it",
		ArgsUsage: "[WORKLOAD/VARIANT/GROUP/QUERY...]",
		Description: `Without a selector, a small showcase runs. Numbers can be lists, as in --num-workers-for-benchmark 1,8,32.

benchgraph run --vendor-binary build/memgraph --repeat 5 'social/small/match/*'
benchgraph run social/small/basic --workload-realistic 5000 30 40 10 20
benchgraph run --dataset dump.cypherl --queries queries.cypher
benchgraph run --uri bolt://localhost:7687 --no-import --queries reads.cypher --find-max-rate --slo 'p99<10ms'`,
		Flags: append(schema().Flags(),
			planFlag(),
			&cli.BoolFlag{Category: category, Name: "dump-plan", Usage: "write the whole plan for these flags, with comments, and run nothing"},
			&cli.BoolFlag{Category: category, Name: "dry-run", Usage: "check everything and list the measurements with a time estimate"},
			&cli.StringFlag{Category: category, Name: "resume", TakesFile: true, Usage: "go on with the interrupted run in this result `FILE`; give the same flags again"},
		),
		Action: run,
	}
}

func run(c *cli.Context) error {
	p, err := planOf(c)
	if err != nil {
		return err
	}
	steps, err := stepsOf(p)
	if err != nil {
		return err
	}
	settings, err := p.Run(schema())
	if err != nil {
		return err
	}
	out, err := report.NewRecorder(destinationsOf(settings, c.String("resume")), bench.Keys(steps))
	if err != nil {
		return err
	}
	options, err := sessionOptions(c, settings)
	switch {
	case err != nil:
		return err
	case c.Bool("dump-plan"):
		return p.Dump(c.App.Writer, schema())
	case c.Bool("dry-run"):
		if err := out.Check(); err != nil {
			return err
		}
		if err := bench.CheckData(c.Context, steps, options); err != nil {
			return err
		}
		return errors.Join(report.Plan(c.App.Writer, steps), writeManifests(c.App.Writer, steps))
	case c.IsSet("resume"):
		if options.Resume, err = results.Read(c.String("resume")); err != nil {
			return err
		}
	}
	return measure(c, steps, options, out)
}

func measure(c *cli.Context, steps []*bench.Step, options bench.Options, out *report.Recorder) error {
	outliveReaders()
	display := terminal.New(c.App.ErrWriter)
	options.Progress, options.Save, options.Interval = display, out.Save, out.Observe
	result, err := func() (*results.Run, error) {
		defer display.Close()
		if err := out.Open(display); err != nil {
			return nil, err
		}
		return bench.Run(c.Context, steps, options)
	}()
	defer out.Close()
	if result == nil || len(result.Measurements) == 0 {
		if errors.Is(err, bench.ErrInterrupted) && !c.IsSet("resume") {
			return fmt.Errorf("%w before the first measurement had ended, so there is nothing to save", err)
		}
		return err
	}
	// Ctrl-C ends the measuring, not the reporting.
	failure := errors.Join(report.OfRun(result).Text(c.App.Writer), out.Finish(context.WithoutCancel(c.Context), result))
	if errors.Is(err, bench.ErrInterrupted) || errors.Is(err, report.ErrFullDisk) {
		err = fmt.Errorf("%w; to go on, add --resume %s", err, out.Path())
	} else if err == nil {
		fmt.Fprintln(c.App.ErrWriter, "Saved", out.Path())
	}
	if err = errors.Join(err, failure); err != nil {
		return err
	}
	return bench.Outcome(result)
}

func destinationsOf(c *cli.Context, resumed string) report.Destinations {
	return report.Destinations{
		Result: c.String("output"), Resumed: resumed, Reports: c.StringSlice("report"),
		Mgbench: map[results.StorageMode]string{
			results.Transactional: c.String("export-results"),
			results.Analytical:    c.String("export-results-in-memory-analytical"),
			results.OnDisk:        c.String("export-results-on-disk-txn"),
		},
		MetricsAddress: c.String("metrics-addr"), MetricsFile: c.String("metrics-file"), Pushgateway: c.String("pushgateway"),
	}
}
