// Package wire is the protocol between benchgraph and a boltclient somewhere else, and the client's end of it.
//
// Both send one JSON message a line, over the client's standard input and output. The client says nothing
// before Hello, runs any number of jobs one after another, and ends when its input does.
//
//	benchgraph   client
//	Hello        Hello
//	Clock        Clock        several times before each job
//	Run          Connected
//	Start        Interval...  Stop or Abort may come at any time
//	             Finished
//	             Result       also in place of Connected, when the job cannot start
package wire

import (
	"errors"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/results"
)

// Protocol changes whenever an older peer would misread a message.
const Protocol = 1

// Flag is the flag of boltclient that makes it call Serve.
const Flag = "remote"

// Pulse is how often a client sends Alive.
const Pulse = 5 * time.Second

// A Kind says what a message means, and which of its fields are set.
type Kind string

// The kinds of message.
const (
	Hello     Kind = "hello"
	Alive     Kind = "alive"
	Clock     Kind = "clock"
	Run       Kind = "run"
	Connected Kind = "connected"
	Start     Kind = "start"
	Interval  Kind = "interval"
	// Stop ends a job in good order at its next tick, and Abort ends it at once.
	Stop     Kind = "stop"
	Abort    Kind = "abort"
	Finished Kind = "finished"
	Result   Kind = "result"
)

// A Message goes in either direction.
type Message struct {
	Kind Kind `json:"kind"`
	// Protocol and Version are the sender's, in Hello.
	Protocol int    `json:"protocol,omitempty"`
	Version  string `json:"version,omitempty"`
	// Password is in the Hello to a client that does not have it from its environment.
	Password string `json:"password,omitempty"`
	// Time is by the client's clock: the present in its Clock, and when to start in Start.
	Time time.Time `json:"time,omitzero"`
	// Job comes in Run, with the fingerprint that its pool must have.
	Job         *load.Job         `json:"job,omitempty"`
	Fingerprint string            `json:"fingerprint,omitempty"`
	Interval    *results.Interval `json:"interval,omitempty"`
	// Summary and Failure are what the run returned, in Result.
	Summary *results.Load `json:"summary,omitempty"`
	Failure *Failure      `json:"failure,omitempty"`
}

// A Failure is an error with what callers ask of it.
type Failure struct {
	Message       string `json:"message"`
	Input         bool   `json:"input,omitempty"`
	AllFailed     bool   `json:"all_failed,omitempty"`
	PoolExhausted bool   `json:"pool_exhausted,omitempty"`
}

func failureOf(err error) *Failure {
	if err == nil {
		return nil
	}
	return &Failure{
		Message: err.Error(), Input: fault.ExitCode(err) == fault.ExitInput,
		AllFailed: errors.Is(err, load.ErrAllFailed), PoolExhausted: errors.Is(err, load.ErrPoolExhausted),
	}
}

func (f *Failure) Error() string { return f.Message }

// Unwrap gives errors.Is and fault.ExitCode what they would have found in the original.
func (f *Failure) Unwrap() error {
	switch {
	case f.AllFailed:
		return load.ErrAllFailed
	case f.PoolExhausted:
		return fault.Input("%w", load.ErrPoolExhausted)
	case f.Input:
		return fault.Input("%s", f.Message)
	}
	return nil
}
