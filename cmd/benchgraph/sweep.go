package main

import (
	"os"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/runners"
)

// sweepCommand is what a run leaves word to do if it is killed outright.
func sweepCommand() *cli.Command {
	return &cli.Command{
		Name:   "sweep",
		Hidden: true,
		Flags:  []cli.Flag{cacheDirFlag(""), &cli.BoolFlag{Name: "containers"}},
		Action: func(c *cli.Context) error {
			if c.Bool("containers") {
				return runners.RemoveLeftoverContainers(c.Context, c.String("cache-dir"))
			}
			return runners.RemoveLeftovers(c.String("cache-dir"))
		},
	}
}

// sweeper gives the command line of sweepCommand. Without one, the next run cleans up.
func sweeper(cacheDir string) func(containers bool) []string {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	return func(containers bool) []string {
		return []string{self, "sweep", "--cache-dir=" + cacheDir, "--containers=" + strconv.FormatBool(containers)}
	}
}
