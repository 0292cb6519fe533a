package main

import (
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/bench"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
	"github.com/benchgraph/benchgraph/querygen"
)

// writeManifests shows each different Job that the cases would create.
func writeManifests(w io.Writer, cases []*bench.Case) error {
	shown := map[string]bool{}
	for _, c := range cases {
		config, withPassword := c.Method.LoadOn, c.Target.Config.Endpoint.Password != ""
		if id := querygen.Digest(config, withPassword); config.On == remote.Kubernetes && !shown[id] {
			shown[id] = true
			if err := config.WriteManifests(w, withPassword); err != nil {
				return err
			}
		}
	}
	return nil
}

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
