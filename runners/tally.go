package runners

import (
	"context"
	"sync"

	"github.com/benchgraph/benchgraph/internal/database"
)

// A tally is a Conn that adds up what it committed, by the server's counters.
type tally struct {
	database.Conn
	mu     sync.Mutex
	growth database.Counts
}

func (t *tally) Run(ctx context.Context, text string, params map[string]any) (*database.Result, error) {
	result, err := t.Conn.Run(ctx, text, params)
	if err == nil {
		t.add(result)
	}
	return result, err
}

func (t *tally) Transact(ctx context.Context, statements []database.Statement, commit bool) ([]*database.Result, error) {
	results, err := t.Conn.Transact(ctx, statements, commit)
	if err == nil && commit {
		t.add(results...)
	}
	return results, err
}

func (t *tally) add(results ...*database.Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, result := range results {
		t.growth = t.growth.Plus(result.Growth)
	}
}
