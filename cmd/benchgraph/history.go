package main

import (
	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/report"
	"github.com/benchgraph/benchgraph/results"
)

func historyCommand() *cli.Command {
	return &cli.Command{
		Name:      "history",
		Usage:     "find the commits at which results changed for good",
		ArgsUsage: "DIR...",
		Flags: append([]cli.Flag{
			thresholdFlag(),
			&cli.StringSliceFlag{Name: "metrics", Usage: "follow these `METRICS`, separated by commas, or all", DefaultText: "qps,max-rate,p50,p99,ram,cpu,startup,import"},
			&cli.UintFlag{Name: "fail-recent", Usage: "exit with 1 if a regression that still holds began within the last `N` runs", DefaultText: "never"},
		}, outputFlags()...),
		Action: runHistory,
	}
}

func runHistory(c *cli.Context) error {
	options, err := historyOptions(c)
	if err != nil {
		return err
	}
	outputs, err := outputsOf(c, c.Args().Slice())
	if err != nil {
		return err
	}
	if !c.Args().Present() {
		return fault.Input("name a directory of result files")
	}
	history, err := compare.ReadHistory(c.Args().Slice(), options)
	if err != nil {
		return err
	}
	if err := report.History(history).Write(c.App.Writer, outputs); err != nil {
		return err
	}
	return history.RecentErr(int(c.Uint("fail-recent")))
}

func historyOptions(c *cli.Context) (options compare.HistoryOptions, err error) {
	if options.Threshold, err = sizeOf(c, "threshold"); err != nil {
		return options, err
	}
	if options.Metrics, err = results.ParseMetrics(c.StringSlice("metrics")...); err != nil {
		return options, fault.Input("--metrics: %w", err)
	}
	return options, nil
}
