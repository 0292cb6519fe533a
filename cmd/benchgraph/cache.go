package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/internal/terminal"
	"github.com/benchgraph/benchgraph/results"
)

func cacheCommand() *cli.Command {
	return &cli.Command{
		Name:      "cache",
		Usage:     "list or clear the cached snapshots, servers, downloads and counts",
		ArgsUsage: "[list|clear] [KIND|DATASET...]",
		Description: `A kind is snapshot, server, download or counts.

benchgraph cache
benchgraph cache clear snapshot
benchgraph cache clear social/large`,
		Flags: []cli.Flag{cacheDirFlag("")},
		Action: func(c *cli.Context) error {
			action := cmp.Or(c.Args().First(), "list")
			if actions := []string{"list", "clear"}; !slices.Contains(actions, action) {
				return fault.Input("unknown action %q: %s", action, suggest.Hint(action, actions))
			}
			root, err := cache.Find(c.String("cache-dir"))
			if err != nil {
				return err
			}
			entries, err := choose(root.List(), c.Args().Tail())
			switch {
			case err != nil:
				return err
			case action == "clear":
				root.RemoveAbandoned()
				return clearCache(c, entries)
			}
			return listCache(c, entries)
		},
	}
}

// choose returns the entries of the named kinds and datasets, or all of them.
func choose(entries []cache.Entry, names []string) ([]cache.Entry, error) {
	if len(names) == 0 {
		return entries, nil
	}
	known := []string{string(cache.SnapshotKind), string(cache.ServerKind), string(cache.DownloadKind), string(cache.CountsKind)}
	for _, entry := range entries {
		if entry.Dataset != "" && !slices.Contains(known, entry.Dataset) {
			known = append(known, entry.Dataset)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fault.Input("the cache has no %q: %s", name, suggest.Hint(name, known))
		}
	}
	return slices.DeleteFunc(entries, func(e cache.Entry) bool {
		return !slices.Contains(names, string(e.Kind)) && !slices.Contains(names, e.Dataset)
	}), nil
}

func listCache(c *cli.Context, entries []cache.Entry) error {
	if len(entries) == 0 {
		_, err := fmt.Fprintln(c.App.Writer, "Nothing is cached.")
		return err
	}
	table := new(strings.Builder)
	fmt.Fprintln(table, "KIND\tDATASET\tSERVER\tSIZE\tUSED\tPATH")
	for _, e := range entries {
		fmt.Fprintln(table, strings.Join([]string{string(e.Kind), e.Dataset, e.Server, size(e.Bytes), e.Used.Format(time.DateOnly), e.Path}, "\t"))
	}
	return terminal.WriteTable(c.App.Writer, table.String())
}

func clearCache(c *cli.Context, entries []cache.Entry) error {
	var errs []error
	var freed int64
	for _, e := range entries {
		switch err := e.Remove(); {
		case errors.Is(err, cache.ErrInUse):
			fmt.Fprintf(c.App.ErrWriter, "Kept %s, which is %v.\n", e.Path, err)
		case err != nil:
			errs = append(errs, err)
		default:
			freed += e.Bytes
		}
	}
	fmt.Fprintf(c.App.Writer, "Freed %s.\n", size(freed))
	return errors.Join(errs...)
}

func size(bytes int64) string { return results.PeakRAM.Format(float64(bytes)) }
