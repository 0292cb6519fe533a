package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// The time that one statement may take, by what it is for.
const (
	// ControlTimeout is for a question about the server, or an order to it. It is the default.
	ControlTimeout = time.Minute
	// ScanTimeout is for a statement of benchgraph's that reads the whole graph.
	ScanTimeout = 30 * time.Minute
	// ImportTimeout is for a statement of an import, which may be the whole of it.
	ImportTimeout = 24 * time.Hour
	// noTimeout stands in for none, because the Bolt driver notices a cancellation only under a deadline.
	noTimeout = 365 * 24 * time.Hour
)

// ErrTimeout says that a server did not answer a statement in time.
var ErrTimeout = errors.New("no answer")

type timeoutKey struct{}

// WithTimeout gives each statement that runs under the context this much time. Zero means no limit.
func WithTimeout(ctx context.Context, timeout time.Duration) context.Context {
	return context.WithValue(ctx, timeoutKey{}, cmp.Or(timeout, noTimeout))
}

// Timeout returns the time that a statement has, and false where there is no limit.
func Timeout(ctx context.Context) (timeout time.Duration, limited bool) {
	timeout, _ = ctx.Value(timeoutKey{}).(time.Duration)
	return cmp.Or(timeout, ControlTimeout), timeout != noTimeout
}

// Bounded is how a Client runs a statement: under its time-out, and with the reason in place of a broken read.
func Bounded[T any](ctx context.Context, run func(context.Context) (T, error)) (T, error) {
	timeout, _ := Timeout(ctx)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w within %s", ErrTimeout, timeout))
	defer cancel()
	value, err := run(ctx)
	// A socket's deadline can pass just before the context's.
	if deadline, _ := ctx.Deadline(); err != nil && (ctx.Err() != nil || !time.Now().Before(deadline)) {
		<-ctx.Done()
		err = context.Cause(ctx)
	}
	return value, err
}
