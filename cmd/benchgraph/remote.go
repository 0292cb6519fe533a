package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
)

// clientCommand lets this program be the client in the image that it builds of itself.
func clientCommand() *cli.Command {
	return &cli.Command{
		Name:   remote.ClientCommand,
		Hidden: true,
		Flags:  []cli.Flag{&cli.BoolFlag{Name: wire.Flag, Required: true}},
		Action: func(c *cli.Context) error {
			ctx, stop := interruptible(c.Context)
			defer stop()
			return wire.Serve(ctx, c.App.Reader, c.App.Writer, os.Getenv(loadflags.PasswordVariable))
		},
	}
}
