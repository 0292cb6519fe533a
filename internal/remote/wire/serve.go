package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchgraph/benchgraph/internal/fault"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/pause"
	"github.com/benchgraph/benchgraph/internal/version"
	"github.com/benchgraph/benchgraph/results"
)

// Serve runs the jobs that come from in, and answers on out. It returns when in ends, which also ends
// the job under way: that is how a client learns that benchgraph was killed.
func Serve(ctx context.Context, in io.Reader, out io.Writer, password string) error {
	ctx, end := context.WithCancelCause(ctx)
	s := &server{out: json.NewEncoder(out), password: password, end: end}
	messages := make(chan Message)
	go func() { end(read(ctx, in, messages)) }()
	for ctx.Err() == nil {
		select {
		case message := <-messages:
			if err := s.handle(ctx, message); err != nil {
				end(err)
			}
		case <-ctx.Done():
		}
	}
	s.tasks.Wait()
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func read(ctx context.Context, in io.Reader, messages chan<- Message) error {
	decoder := json.NewDecoder(in)
	// An option that this release does not know must not be dropped in silence.
	decoder.DisallowUnknownFields()
	for {
		var message Message
		if err := decoder.Decode(&message); err != nil {
			return fault.Input("read a message from benchgraph (is it of the same release?): %w", err)
		}
		select {
		case messages <- message:
		case <-ctx.Done():
			return nil
		}
	}
}

type server struct {
	password string
	end      context.CancelCauseFunc
	tasks    sync.WaitGroup
	// current is the latest job, which may be over.
	current *job

	sending sync.Mutex
	out     *json.Encoder
}

// A job is the controls of one run.
type job struct {
	start   chan time.Time
	stopped atomic.Bool
	abort   context.CancelFunc
}

func (s *server) send(m Message) {
	s.sending.Lock()
	defer s.sending.Unlock()
	if err := s.out.Encode(m); err != nil {
		s.end(fmt.Errorf("answer benchgraph: %w", err))
	}
}

func (s *server) handle(ctx context.Context, message Message) error {
	switch {
	case message.Kind == Hello:
		s.password = cmp.Or(message.Password, s.password)
		s.send(Message{Kind: Hello, Protocol: Protocol, Version: version.String()})
		s.tasks.Go(func() { s.pulse(ctx) })
	case message.Kind == Clock:
		s.send(Message{Kind: Clock, Time: time.Now()})
	case message.Kind == Run && message.Job != nil:
		s.begin(ctx, message)
	case message.Kind == Start && s.current != nil && len(s.current.start) == 0:
		s.current.start <- message.Time
	case message.Kind == Stop && s.current != nil:
		s.current.stopped.Store(true)
	case message.Kind == Abort && s.current != nil:
		s.current.abort()
	default:
		return fault.Input("benchgraph sent an unexpected %q message", message.Kind)
	}
	return nil
}

func (s *server) pulse(ctx context.Context) {
	for pause.For(ctx, Pulse) == nil {
		s.send(Message{Kind: Alive})
	}
}

func (s *server) begin(ctx context.Context, message Message) {
	jobCtx, abort := context.WithCancel(ctx)
	j := &job{start: make(chan time.Time, 1), abort: abort}
	s.current, message.Job.Endpoint.Password = j, s.password
	s.tasks.Go(func() {
		defer abort()
		summary, err := s.run(jobCtx, j, message)
		// A client that was told to terminate just goes, so that benchgraph asks its launcher why.
		if ctx.Err() == nil {
			s.send(Message{Kind: Result, Summary: summary, Failure: failureOf(err)})
		}
	})
}

func (s *server) run(ctx context.Context, j *job, message Message) (*results.Load, error) {
	if message.Job.Pool.Fingerprint() != message.Fingerprint {
		return nil, fault.Input("boltclient %s makes other queries from this job than benchgraph does: use an image of the same release", version.String())
	}
	return message.Job.Run(ctx, load.Hooks{
		Connected: func(ctx context.Context) error {
			s.send(Message{Kind: Connected})
			select {
			case at := <-j.start:
				return pause.For(ctx, time.Until(at))
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		},
		Interval: func(interval results.Interval) bool {
			s.send(Message{Kind: Interval, Interval: &interval})
			return !j.stopped.Load()
		},
		Finished: func() { s.send(Message{Kind: Finished}) },
	})
}
