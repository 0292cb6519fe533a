package main

import (
	"os"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/cache"
	"github.com/benchgraph/benchgraph/internal/docker"
)

// cleanupCommand removes folders and containers after a SIGKILL.
func cleanupCommand() *cli.Command {
	var dir string
	var containers bool
	return &cli.Command{
		Name:   "cleanup",
		Hidden: true,
		Flags:  []cli.Flag{&cli.StringFlag{Name: "cache-dir", Destination: &dir}, &cli.BoolFlag{Name: "containers", Destination: &containers}},
		Action: func(c *cli.Context) error {
			root, err := cache.Find(dir)
			if err != nil {
				return err
			}
			defer root.RemoveAbandoned()
			if containers {
				return docker.RemoveAbandoned(c.Context, root)
			}
			return nil
		},
	}
}

// cleanupArgs gives the command line of cleanupCommand. Without one, the next run cleans up.
func cleanupArgs(cacheDir string) func(containers bool) []string {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	return func(containers bool) []string {
		return []string{self, "cleanup", "--cache-dir=" + cacheDir, "--containers=" + strconv.FormatBool(containers)}
	}
}
