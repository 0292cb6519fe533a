package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/compare"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/report"
	"github.com/benchgraph/benchgraph/internal/textfile"
)

func compareResultsCommand() *cli.Command {
	return &cli.Command{
		Name:        "compare-results",
		Usage:       "write an HTML comparison, with the flags of mgbench's compare_results.py",
		UsageText:   "benchgraph compare-results --compare FROM TO [--compare FROM TO]... [options]",
		Description: "Like that script, it exits with 0 whatever the comparison shows. To fail a build, use compare.",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "compare", KeepSpace: true, Usage: "compare `FROM TO`, each a result file or a directory of them; repeatable"},
			&cli.StringFlag{Name: "output", Value: "-", Usage: "write the page to `FILE`; - is standard output"},
			&cli.StringFlag{Name: "exclude_tests_file", Usage: "leave out the queries that `FILE` names, one a line"},
			&cli.BoolFlag{Name: "different-vendors", Usage: "set the two servers side by side"},
			&cli.Float64Flag{Name: "difference-threshold", Value: compare.DefaultOptions().Threshold, Usage: "the least change that counts, as a `FRACTION`"},
		},
		Action: compareResults,
	}
}

func compareResults(c *cli.Context) error {
	paths := c.StringSlice("compare")
	if len(paths) == 0 || len(paths)%2 != 0 || c.Args().Present() {
		return fault.Input("give --compare FROM TO, with two results each time")
	}
	outputs, err := report.Outputs(string(report.AsHTML), []string{c.String("output")})
	if err == nil {
		err = report.CheckOutputs(append([]string{c.String("exclude_tests_file")}, paths...), outputs)
	}
	if err != nil {
		return err
	}
	options := compare.Options{Threshold: c.Float64("difference-threshold")}
	if path := c.String("exclude_tests_file"); path != "" {
		if options.Exclude, err = queryNames(path); err != nil {
			return err
		}
	}
	var names []string
	var pairs []report.Subject
	for pair := range slices.Chunk(paths, 2) {
		name := pair[0] + " → " + pair[1]
		var subject report.Subject
		if c.Bool("different-vendors") {
			subject, err = vendorSubject(pair, options)
		} else {
			subject, err = comparisonSubject(pair[0], pair[1], options)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		names, pairs = append(names, name), append(pairs, subject)
	}
	return report.Several(names, pairs).Write(c.App.Writer, outputs)
}

func queryNames(path string) ([]string, error) {
	const longest = 1 << 20
	text, err := textfile.ReadAll(path, longest)
	if err != nil {
		return nil, fault.Input("%w", err)
	}
	var names []string
	for _, line := range strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if name := strings.TrimSpace(line); name != "" {
			names = append(names, name)
		}
	}
	return names, nil
}
