package main

import (
	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/report"
	"github.com/benchgraph/benchgraph/internal/saving"
	"github.com/benchgraph/benchgraph/internal/shards"
	"github.com/benchgraph/benchgraph/results"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "show saved results as text, HTML, Markdown, JUnit XML, CSV, Go benchmarks or metrics",
		ArgsUsage: "RESULT...",
		Description: "Each RESULT is a file or a directory of them. A report never fails a gate:\n" +
			"compare and history write the same reports, take more options and set the exit code.",
		Flags: append(outputFlags(),
			&cli.StringFlag{Name: "base", Usage: "report a comparison of the results against `BASE`"},
			&cli.BoolFlag{Name: "different-vendors", Usage: "report the servers of the results side by side"},
			&cli.BoolFlag{Name: "history", Usage: "report the trends and change points of the results"},
			&cli.BoolFlag{Name: "merge", Usage: "merge the outputs of boltclient --shard, given in place of results, and report that"},
			&cli.StringFlag{Name: "save", TakesFile: true, Usage: "with --merge, also save the merged result as `FILE`"},
		),
		Action: func(c *cli.Context) error {
			outputs, err := outputsOf(c, append(c.Args().Slice(), c.String("base")), saving.ResultOutput(c.String("save")))
			if err != nil {
				return err
			}
			subject, err := reportSubject(c, c.Args().Slice())
			if err != nil {
				return err
			}
			return subject.Write(c.App.Writer, outputs)
		},
	}
}

// reportSubject has a case for each thing that the results can be read as.
func reportSubject(c *cli.Context, paths []string) (report.Subject, error) {
	base, vendors, history := c.IsSet("base"), c.Bool("different-vendors"), c.Bool("history")
	switch {
	case len(paths) == 0:
		return report.Subject{}, fault.Input("name a result file, or a directory of them")
	case base && vendors || base && history || vendors && history || c.Bool("merge") && (base || vendors || history):
		return report.Subject{}, fault.Input("choose one of --base, --different-vendors, --history and --merge")
	case c.Bool("merge"):
		return mergedSubject(paths, c.String("save"))
	case c.IsSet("save"):
		return report.Subject{}, fault.Input("--save needs --merge")
	case base && len(paths) > 1:
		return report.Subject{}, fault.Input("--base takes one file or directory to compare with it, but got %d", len(paths))
	case base:
		return comparisonSubject(c.String("base"), paths[0], compare.DefaultOptions())
	case vendors:
		return vendorSubject(paths, compare.DefaultOptions())
	case history:
		found, err := compare.ReadHistory(paths, compare.DefaultHistoryOptions())
		return report.History(found), err
	}
	runs, err := results.ReadAll(paths...)
	return report.Runs(runs...), err
}

func mergedSubject(paths []string, save string) (report.Subject, error) {
	if err := saving.CheckFinished(save); err != nil {
		return report.Subject{}, err
	}
	run, err := shards.Merge(paths...)
	if err == nil && save != "" {
		err = results.Write(save, run)
	}
	if err != nil {
		return report.Subject{}, err
	}
	return report.Runs(run), nil
}

func comparisonSubject(base, head string, options compare.Options) (report.Subject, error) {
	comparison, err := compareFiles(base, head, options)
	return report.Comparison(comparison), err
}

func vendorSubject(paths []string, options compare.Options) (report.Subject, error) {
	sides, err := results.ReadSides(paths...)
	if err != nil {
		return report.Subject{}, err
	}
	view, err := compare.Vendors(sides, options)
	return report.Vendors(view), err
}

// outputFlags are those of every command that writes a report. outputsOf reads them.
func outputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "format", Usage: "write this `FORMAT`: text, details, markdown, html, junit, csv, gobench or prometheus"},
		&cli.StringSliceFlag{Name: "output", Aliases: []string{"o"}, KeepSpace: true, Usage: "write to `FILE`, in the format of its extension; repeatable; - is standard output"},
	}
}

// outputsOf also checks that the reports, and any other outputs, replace no input and nothing of the user's.
func outputsOf(c *cli.Context, inputs []string, others ...atomicfile.Output) ([]report.Output, error) {
	outputs, err := report.Outputs(c.String("format"), c.StringSlice("output"))
	if err != nil {
		return nil, err
	}
	return outputs, report.CheckOutputs(inputs, outputs, others...)
}
