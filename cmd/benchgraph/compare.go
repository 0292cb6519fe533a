package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/profile"
	"github.com/benchgraph/benchgraph/internal/report"
	"github.com/benchgraph/benchgraph/results"
)

func compareCommand() *cli.Command {
	return &cli.Command{
		Name:      "compare",
		Usage:     "say whether HEAD is slower than BASE, and exit with 1 if it is, or with 4 if that is undecided",
		ArgsUsage: "BASE HEAD",
		Description: "Each side is a result file or a directory of them, benchgraph's or mgbench's.\n" +
			"Repetitions and repeated files are the samples; take 10 a side.",
		Flags: slices.Concat(verdictFlags(), []cli.Flag{
			&cli.StringSliceFlag{Name: "exclude", Usage: "leave out the query of this `NAME`; repeatable"},
			&cli.BoolFlag{Name: "different-vendors", Usage: "set two or more servers side by side, without a gate"},
		}, outputFlags()),
		Action: runCompare,
	}
}

func runCompare(c *cli.Context) error {
	options, err := verdictOptions(c)
	if err != nil {
		return err
	}
	options.Exclude = c.StringSlice("exclude")
	outputs, err := outputsOf(c, c.Args().Slice())
	if err != nil {
		return err
	}
	vendors := c.Bool("different-vendors")
	if c.NArg() != 2 && !vendors {
		return fault.Input("compare takes BASE and HEAD, each a result file or a directory of them, but got %d; for more sides use --different-vendors", c.NArg())
	}
	if vendors {
		subject, err := vendorSubject(c.Args().Slice(), options)
		if err != nil {
			return err
		}
		return subject.Write(c.App.Writer, outputs)
	}
	comparison, err := compareFiles(c.Args().Get(0), c.Args().Get(1), options)
	if err != nil {
		return err
	}
	if err := report.Comparison(comparison).Write(c.App.Writer, outputs); err != nil {
		return err
	}
	return comparison.Err()
}

func compareFiles(base, head string, options compare.Options) (*compare.Comparison, error) {
	sides, err := results.ReadSides(base, head)
	if err != nil {
		return nil, err
	}
	profile.Load(slices.Concat(sides...)...)
	return compare.Compare(sides[0], sides[1], options)
}

// verdictFlags are those of every command that judges a head against a base. verdictOptions reads them.
func verdictFlags() []cli.Flag {
	return []cli.Flag{
		thresholdFlag(),
		&cli.StringFlag{Name: "margin", Usage: "say \"no change\" when a change of this `SIZE` is ruled out", DefaultText: "by metric: 5% for throughput"},
		&cli.StringFlag{Name: "rule-out", Usage: "exit with 4 unless a slowdown of this `SIZE` in throughput or CPU is ruled out; 0 lets that pass", Value: results.Fraction.Format(compare.DefaultOptions().RuleOut)},
		&cli.StringSliceFlag{Name: "gate", Usage: "fail on a regression of these `METRICS`, separated by commas", DefaultText: "qps,p99,ram,cpu"},
	}
}

func verdictOptions(c *cli.Context) (options compare.Options, err error) {
	if options.Threshold, err = sizeOf(c, "threshold"); err != nil {
		return options, err
	}
	if options.RuleOut, err = sizeOf(c, "rule-out"); err != nil {
		return options, err
	}
	if c.IsSet("margin") {
		if options.Margin, err = sizeOf(c, "margin"); err != nil {
			return options, err
		}
	}
	if options.Gate, err = results.ParseMetrics(c.StringSlice("gate")...); err != nil {
		return options, fault.Input("--gate: %w", err)
	}
	return options, options.Validate()
}

func thresholdFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "threshold", Usage: "ignore changes up to this `SIZE`",
		Value: results.Fraction.Format(compare.DefaultOptions().Threshold),
	}
}

func sizeOf(c *cli.Context, flag string) (float64, error) {
	size, err := compare.ParseSize(c.String(flag))
	if err != nil {
		return 0, fault.Input("--%s: %w", flag, err)
	}
	return size, nil
}
