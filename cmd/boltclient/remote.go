package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
)

func remoteFlag(category string) cli.Flag {
	return &cli.BoolFlag{Category: category, Name: wire.Flag, Usage: "take jobs from benchgraph over standard input and output, as its pods do"}
}

func serveRemote(c *cli.Context) error {
	if c.NumFlags() > 1 || c.Args().Present() {
		return fault.Input("--%s takes nothing else: benchgraph sends the jobs", wire.Flag)
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	return wire.Serve(ctx, c.App.Reader, c.App.Writer, os.Getenv(loadflags.PasswordVariable))
}
