// Package pause waits in a way that can be cancelled.
package pause

import (
	"context"
	"time"
)

// For waits for d. If the context ends first, it returns the cause.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
