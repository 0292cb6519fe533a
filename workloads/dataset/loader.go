package dataset

import (
	"context"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// A loader sends rows so that the graph is the one that running them one by
// one would give. There is one difference: an edge whose nodes do not exist yet waits for them.
type loader struct {
	sender
	ctx    context.Context
	cancel context.CancelFunc

	workers int

	// wave collects rows. The wave before it is under way until sent gives its outcome.
	wave wave
	sent chan error

	waiting spool
	// changed says that nodes have appeared since the waiting edges were last tried.
	changed bool
}

func newLoader(ctx context.Context, conn database.Conn, options Options, task progress.Task) (*loader, error) {
	mode, err := conn.StorageMode(ctx)
	if err != nil {
		return nil, err
	}
	l := &loader{workers: options.Workers}
	l.ctx, l.cancel = context.WithCancel(ctx)
	l.sender = sender{conn: conn, task: task, traits: conn.Dialect().Traits(mode), exact: true, unmatched: missingNodes}
	if !l.traits.ParallelImport {
		l.workers = 1
	}
	l.waiting.dir = options.CacheDir
	return l, nil
}

// close stops what is under way.
func (l *loader) close() {
	l.cancel()
	_ = l.wait()
	l.waiting.close()
}

// beginScripts changes to the rules of scripts, where a lookup may find several nodes, or none yet.
func (l *loader) beginScripts() { l.exact, l.unmatched = false, l.waiting.add }

func (l *loader) add(row cypher.Row, at place) error {
	createsNodes := !row.Template.Links()
	l.changed = l.changed || createsNodes
	// A node may go ahead of the edges before it only if they cannot find it.
	if l.wave.bytes >= waveBytes || createsNodes && l.wave.seeks(row.Keys) {
		if err := l.sendWave(); err != nil {
			return err
		}
	}
	partitions := 1
	if l.workers > 1 {
		partitions = 2 * l.workers
	}
	l.wave.add(row, at, partitions)
	return nil
}

// sendWave starts on the collected rows, once those before them are in.
func (l *loader) sendWave() error {
	if err := l.wait(); err != nil || l.wave.bytes == 0 {
		return err
	}
	nodes, edges, sent := l.wave.nodes, l.wave.edges, make(chan error, 1)
	l.wave, l.sent = wave{}, sent
	go func() {
		err := runAll(l.ctx, nodes, l.workers, l.send)
		if err == nil {
			err = runAll(l.ctx, edges, l.workers, l.send)
		}
		sent <- err
	}()
	return nil
}

func (l *loader) wait() error {
	if l.sent == nil {
		return nil
	}
	err := <-l.sent
	l.sent = nil
	return err
}

// drain returns when all that was added is in the database, or waiting for its nodes.
func (l *loader) drain() error {
	if err := l.sendWave(); err != nil {
		return err
	}
	return l.wait()
}

// retry drains, and sends the waiting edges again. Those that still lack a node go on waiting.
func (l *loader) retry() error {
	if err := l.drain(); err != nil || !l.changed {
		return err
	}
	l.changed = false
	if err := l.waiting.replay(l.add); err != nil {
		return err
	}
	return l.drain()
}

// finish completes the scripts, and fails at the first edge whose nodes never came.
func (l *loader) finish() error {
	if err := l.retry(); err != nil {
		return err
	}
	return l.waiting.firstError()
}
