package runners

import (
	"context"
	"errors"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/results"
)

// A vendor knows one database product, wherever it runs.
type vendor interface {
	// info returns what is known before any server has started.
	info() results.Info
	// command lays out a server's home and says how to run it.
	command(launch) (command, error)
	// probe is a query that only a ready server answers.
	probe() string
	// check refuses a ready server that is not the one that was asked for.
	check(ctx context.Context, client *database.Client, importing bool) error
	// blame marks a failed start as the user's mistake when the log says that it is.
	blame(failure error) error
	// load gets the graph into the empty server by the fastest route that suits it.
	load(context.Context, *importer) error
	// seal stops a server so that its data directory holds the graph and nothing needless.
	seal(context.Context, *Server) error
	// unchanging says that a server only reads this file of a snapshot, so that a link can stand for a copy.
	unchanging(file string) bool
}

// A launch is one start of a server.
type launch struct {
	// home is a new directory with the folders below.
	home string
	// port is where a native server is to listen.
	port int
	// importing says that the server builds a snapshot, and is not measured.
	importing bool
	// restored describes the snapshot in the data folder, if there is one.
	restored manifest
}

// The folders of a server's home.
const (
	dataFolder   = "data"
	logsFolder   = "logs"
	importFolder = "import"
	tempFolder   = "tmp"
)

// A command is a program for a place to run.
type command struct {
	// args begin with the program, natively. In a container they go to the image's entry point.
	args []string
	// env is added to the environment, after the variables that begin with one of scrub have left it.
	env   []string
	scrub []string
	// home is the working directory, and mounts say where its folders appear in a container.
	home   string
	mounts map[string]string
	// port is the Bolt port on this machine. A container that serves with none gets any.
	serves bool
	port   int
}

// A place runs commands.
type place interface {
	start(context.Context, command) (process, error)
	close() error
}

// errKilled is the outcome of a process that SIGKILL ended.
var errKilled = errors.New("signal: killed")

// A process is a command under way.
type process interface {
	// listening returns the server's address once connections to it are known to reach this very process.
	listening(context.Context) (address string, ok bool, err error)
	// gauge reads the server's consumption, once it is listening.
	gauge(context.Context) gauge
	// ended is closed when the process is gone. After that, outcome is nil if it ended well.
	ended() <-chan struct{}
	outcome() error
	// output is the end of what the process printed.
	output() string
	// interrupt asks for an orderly end.
	interrupt(context.Context) error
	// kill ends the process at once, waits for that and releases all that it held.
	kill() error
}

// runToEnd runs a tool and returns what it printed, also when it failed.
func runToEnd(ctx context.Context, p place, c command) (output string, err error) {
	proc, err := p.start(ctx, c)
	if err != nil {
		return "", err
	}
	select {
	case <-proc.ended():
		err = proc.outcome()
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if killErr := proc.kill(); err == nil {
		err = killErr
	}
	return proc.output(), err
}
