package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/runners/vendors"
	"github.com/benchgraph/benchgraph/workloads"
)

func listCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "show the workloads, or the queries that selectors match",
		ArgsUsage: "[FILE.yaml] [WORKLOAD/VARIANT/GROUP/QUERY...]",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "customer-workloads", Usage: "also check and show the workloads in this YAML `FILE` or directory"},
			&cli.StringSliceFlag{Name: "queries", KeepSpace: true, Usage: "show the queries of this Cypher `FILE`, glob or directory instead"},
			&cli.BoolFlag{Name: "cypher", Usage: "show the text of each query"},
			&cli.BoolFlag{Name: "json", Usage: "write the queries as JSON"},
		},
		Action: list,
	}
}

func list(c *cli.Context) error {
	catalog, err := catalogOf(c.StringSlice("customer-workloads"), nil, c.StringSlice("queries"))
	if err != nil {
		return err
	}
	write, selectors := workloads.WriteQueries, c.Args().Slice()
	switch {
	case c.Bool("json"):
		write = workloads.WriteJSON
	case c.Bool("cypher"):
		write = workloads.WriteCypher
	case len(selectors) == 0 && !c.IsSet("queries"):
		defer fmt.Fprintln(c.App.ErrWriter, "\nTo see a workload's queries: benchgraph list WORKLOAD")
		return catalog.WriteOverview(c.App.Writer)
	}
	if len(selectors) == 0 && !c.IsSet("queries") {
		selectors = []string{"*"}
	}
	selections, err := catalog.Select(selectors, nil)
	if err != nil {
		return err
	}
	return write(c.App.Writer, selections, vendors.All().Installers())
}
