package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/atomicfile"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/workloads"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "write a commented workload file that runs as it is, and its JSON Schema",
		ArgsUsage: "[FILE]",
		Action:    writeExample,
	}
}

func writeExample(c *cli.Context) error {
	if c.NArg() > 1 {
		return fault.Input("init takes one file name")
	}
	path := cmp.Or(c.Args().First(), "workload.yaml")
	if filepath.Ext(path) == "" {
		path = filepath.Clean(path) + ".yaml"
	}
	// WriteExample replaces no workload, so any content is left for it to refuse.
	if err := atomicfile.CheckOutputs([]atomicfile.Output{{Path: path}, {
		Path: filepath.Join(filepath.Dir(path), workloads.SchemaFile),
		Kind: atomicfile.Kind{Name: "benchgraph's JSON Schema", Pattern: `"title":\s*"benchgraph workload"`},
	}}, nil); err != nil {
		return err
	}
	if err := workloads.WriteExample(path); err != nil {
		return err
	}
	_, err := fmt.Fprintf(c.App.Writer, "Wrote %s and %s. To run it:\n  benchgraph run %[1]s\n", path, workloads.SchemaFile)
	return err
}
