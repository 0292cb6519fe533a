package runners

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
)

// A Command is a program for a place to run.
type Command struct {
	// Args begin with the program, natively. In a container they go to the image's entry point.
	Args []string
	// Env is added to the environment, after the variables that begin with one of Scrub have left it.
	Env, Scrub []string
	// Home is the program's own directory, and Mounts say where its folders appear in a container.
	Home   string
	Mounts map[string]string
	// Dir, if set, is the working directory in place of Home, as the program sees it.
	Dir string
	// ImageUser, if it is the image's user, names one whose group may read files that the program needs.
	ImageUser string
	// Forks says that the program works in child processes, which leave its process group.
	// On SIGQUIT it must end them, and free the memory that they share.
	Forks bool

	// port is the server's on this machine. A container that serves with none gets any.
	serves bool
	port   int
	// asNobody is set by Site.Unprivileged.
	asNobody bool
}

// gaugeOf returns the gauge for the process that listens.
func gaugeOf(pid int, forks bool) gauge {
	if forks {
		return newTreeGauge(pid)
	}
	return newProcessGauge(pid)
}

func (c Command) scrubs(variable string) bool {
	return slices.ContainsFunc(c.Scrub, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}

// A place runs commands.
type place interface {
	start(context.Context, Command) (process, error)
	close() error
}

// errKilled is the outcome of a process that SIGKILL ended.
var errKilled = errors.New("signal: killed")

// A process is a command under way.
type process interface {
	// address is the host and port at which a server is to be reached.
	address() string
	// gauge reads the server's consumption. It is nil while connections to the address are not known to reach this very process.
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

// awaitEnd says whether p has ended by the time that ctx does.
func awaitEnd(ctx context.Context, p process) bool {
	select {
	case <-p.ended():
		return true
	case <-ctx.Done():
		return false
	}
}

func endOf(p process) error { return cmp.Or(p.outcome(), errors.New("exit status 0")) }

// runToEnd runs a tool and returns what it printed, also when it failed.
func runToEnd(ctx context.Context, p place, c Command) (output string, err error) {
	proc, err := p.start(ctx, c)
	if err != nil {
		return "", err
	}
	if awaitEnd(ctx, proc) {
		err = proc.outcome()
	} else {
		err = context.Cause(ctx)
	}
	err = cmp.Or(err, proc.kill())
	return proc.output(), err
}

// RunTool runs a program of this machine to its end. Its error quotes what the program printed.
func RunTool(ctx context.Context, c Command) error { return runTool(ctx, nativePlace{}, c) }

func runTool(ctx context.Context, p place, c Command) error {
	output, err := runToEnd(ctx, p, c)
	if err != nil {
		return WithLog(err, output)
	}
	return nil
}
