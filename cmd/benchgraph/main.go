// Benchgraph measures how fast a graph database is, and whether a change made it slower.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benchgraph/benchgraph/internal/cliargs"
	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/suggest"
	"github.com/benchgraph/benchgraph/internal/version"
)

func main() {
	// The driver reads local date-times in time.Local, and so moves those that a change of clocks skips.
	time.Local = time.UTC
	os.Exit(execute(os.Args))
}

func commands() []*cli.Command {
	return []*cli.Command{
		runCommand(),
		listCommand(),
		initCommand(),
		validateCommand(),
		compareCommand(),
		duelCommand(),
		historyCommand(),
		reportCommand(),
		compareResultsCommand(),
		cacheCommand(),
		completionCommand(),
		clientCommand(),
		sweepCommand(),
	}
}

func execute(args []string) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Subscribing would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	app := newApp()
	args, err := normalise(app, args)
	if err == nil {
		err = app.RunContext(ctx, args)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchgraph:", err)
	}
	return fault.ExitCode(err)
}

// outliveReaders makes a write to a closed pipe an error. It would otherwise end a run
// before its reports are written, as when Ctrl-C also ends a `| tee`.
func outliveReaders() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

func newApp() *cli.App {
	app := &cli.App{
		Name:                      "benchgraph",
		Usage:                     "measure how fast a graph database is, and whether a change made it slower",
		Version:                   version.String(),
		Commands:                  commands(),
		Action:                    unknownCommand,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {},
		EnableBashCompletion:      true,
		DisableSliceFlagSeparator: true,
	}
	for _, command := range app.Commands {
		command.Flags, command.OnUsageError = cliargs.Plain(command.Flags), usageError
		// Otherwise a file or selector called "help" or "h" would be taken for a command.
		command.HideHelpCommand = true
	}
	return app
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fault.Input("%w (see %s --help)", err, c.Command.HelpName)
}

func unknownCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowAppHelp(c)
	}
	var names []string
	for _, command := range c.App.VisibleCommands() {
		names = append(names, command.Name)
	}
	return fault.Input("unknown command %q: %s", c.Args().First(), suggest.Hint(c.Args().First(), names))
}
