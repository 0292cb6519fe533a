// Package fault sorts errors by whose fault they are, which decides the exit code.
package fault

import (
	"errors"
	"fmt"
)

// The exit codes of both commands.
const (
	ExitOK    = 0
	ExitGate  = 1
	ExitInput = 2
	ExitRun   = 3
	// ExitNoVerdict is that of a gate that lacks the evidence to pass or fail.
	ExitNoVerdict = 4
)

type coded struct {
	error
	code int
}

func (c coded) Unwrap() error { return c.error }

// Input returns an error in what the user typed or supplied. It formats like fmt.Errorf.
func Input(format string, args ...any) error {
	return coded{fmt.Errorf(format, args...), ExitInput}
}

// Gate returns an error for a regression, a missed threshold or a wrong answer.
func Gate(format string, args ...any) error {
	return coded{fmt.Errorf(format, args...), ExitGate}
}

// WithCode gives err an exit code that another program defines.
func WithCode(code int, err error) error { return coded{err, code} }

// ExitCode returns the exit code for err. An unmarked error is a failed run.
func ExitCode(err error) int {
	if err == nil {
		return ExitOK
	}
	if c, ok := errors.AsType[coded](err); ok {
		return c.code
	}
	return ExitRun
}
