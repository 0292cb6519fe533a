// Boltclient runs a pool of Cypher queries on many connections, and prints what it measured as JSON.
// It takes the flags and the input of mgbench's client.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/loadflags"
	"github.com/benchgraph/benchgraph/internal/remote/wire"
	"github.com/benchgraph/benchgraph/internal/version"
)

func main() {
	// The driver reads local date-times in time.Local, and so moves those that a change of clocks skips.
	time.Local = time.UTC
	// With one processor, Go's scheduler would take it from the event loop at every wait.
	runtime.GOMAXPROCS(max(2, runtime.GOMAXPROCS(0)))
	err := execute(os.Args)
	if err != nil {
		fmt.Fprintln(os.Stderr, "boltclient:", err)
	}
	os.Exit(fault.ExitCode(err))
}

const description = `Each batch of queries gives one line of JSON. The exit code is 2 for bad flags or input, and 3 for a run that failed.

# One query, once
echo 'RETURN 1' | boltclient --uri bolt://localhost:7687

# A file of statements, repeated for 30 s on 16 connections
boltclient --input queries.txt --num-workers 16 --duration 30s --progress

# Statements with parameters at a fixed rate, with a log of the latencies
echo '["RETURN $id", {"id": 7}]' | boltclient --queries-json --num-workers 8 --rate 500 --duration 30s --hdr-log latency.hlog`

// commonFlags are those that --help shows.
var commonFlags = []string{"uri", "user", "password-file", "input", "queries-json", "workers", "duration", "rate", "query-timeout", "output", "progress"}

func execute(args []string) error {
	app := &cli.App{
		Name:            "boltclient",
		Usage:           "run a pool of queries on many connections to a Bolt server, FalkorDB or PostgreSQL, and time them",
		UsageText:       "boltclient [flags] < QUERIES\nboltclient --job FILE [--shard I/N] [--start-at TIME]",
		Version:         version.String(),
		Flags:           cliargs.Plain(flags()),
		Action:          action,
		HideHelpCommand: true,
		OnUsageError:    func(_ *cli.Context, err error, _ bool) error { return fault.Input("%w (see boltclient --help)", err) },
		ExitErrHandler:  func(*cli.Context, error) {},
	}
	normal, err := cliargs.Normalise(args[1:], append(flags(), cli.VersionFlag), cliargs.Syntax{})
	if err != nil {
		return err
	}
	if asked, all := cliargs.AsksForHelp(normal); asked {
		help := cliargs.Help{Name: app.Name, Summary: app.Usage, Usage: app.UsageText, Description: description, Flags: app.Flags, Common: commonFlags}
		return help.Write(os.Stdout, all)
	}
	return app.Run(append([]string{app.Name}, normal...))
}

func action(c *cli.Context) error {
	if c.Bool(wire.Flag) {
		return serveRemote(c)
	}
	config, err := configure(c)
	if err != nil {
		return err
	}
	return config.run(c.Context, c.App.Reader, c.App.Writer, c.App.ErrWriter)
}

func serveRemote(c *cli.Context) error {
	if c.NumFlags() > 1 || c.Args().Present() {
		return fault.Input("--%s takes nothing else: benchgraph sends the jobs", wire.Flag)
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	return wire.Serve(ctx, c.App.Reader, c.App.Writer, os.Getenv(loadflags.PasswordVariable))
}
