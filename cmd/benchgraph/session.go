package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// sessionOptions reads what holds for a whole run, duel or validation.
func sessionOptions(c, settings *cli.Context) (o bench.Options, err error) {
	command := withoutSecrets(slices.Concat([]string{c.App.Name}, c.Lineage()[1].Args().Slice()))
	o = bench.Options{
		CacheDir: settings.String("cache-dir"), Commit: settings.String("commit"), Command: command,
		LoadCounts: !settings.Bool("no-load-query-counts"), SaveCounts: !settings.Bool("no-save-query-counts"),
		Progress: progress.Discard{},
	}
	if o.CacheDir == "" {
		if o.CacheDir, err = runners.DefaultCacheDir(); err != nil {
			return o, err
		}
	}
	o.CleanupCommand = sweeper(o.CacheDir)
	if path := settings.String("counts-from"); path != "" {
		o.CountsFrom, err = results.ReadAllMetrics(path)
	}
	return o, err
}
