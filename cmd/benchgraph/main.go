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
	"github.com/benchgraph/benchgraph/internal/terminal"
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
		cleanupCommand(),
	}
}

func execute(args []string) int {
	err := dispatch(newApp(), args)
	if err != nil {
		fmt.Fprintln(os.Stderr, terminal.Fitted(os.Stderr, "benchgraph: "+err.Error()))
	}
	return fault.ExitCode(err)
}

func dispatch(app *cli.App, args []string) error {
	ctx := context.WithValue(context.Background(), typedArgs{}, args)
	args, err := normalise(app, args)
	if err != nil {
		return err
	}
	if asked, err := writeHelp(app, args); asked {
		return err
	}
	return app.RunContext(ctx, args)
}

// typedArgs is the key under which a command's context has its arguments as the user gave them.
type typedArgs struct{}

// interruptible turns the first Ctrl-C into the end of a context, for work that has something to stop or save.
// At any other time, and the second time, it ends the process at once, whatever that is waiting for.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Subscribing would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func newApp() *cli.App {
	app := &cli.App{
		Name:                      "benchgraph",
		Usage:                     "measure how fast a graph database is, and whether a change made it slower",
		Version:                   version.String(),
		Commands:                  commands(),
		Action:                    func(c *cli.Context) error { return unknownCommand(c.App, c.Args().First()) },
		Writer:                    os.Stdout,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {},
		EnableBashCompletion:      true,
		DisableSliceFlagSeparator: true,
	}
	for _, command := range app.Commands {
		command.Flags = cliargs.Plain(command.Flags)
		command.OnUsageError = usageError
		// Otherwise a file or selector called "help" or "h" would be taken for a command.
		command.HideHelpCommand = true
	}
	return app
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fault.Input("%w (see %s --help)", err, c.Command.HelpName)
}

func unknownCommand(app *cli.App, name string) error {
	var names []string
	for _, command := range app.VisibleCommands() {
		names = append(names, command.Name)
	}
	return fault.Input("unknown command %q: %s", name, suggest.Hint(name, names))
}
