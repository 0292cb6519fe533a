package dataset

import (
	"context"
	"slices"

	"github.com/benchgraph/benchgraph/internal/cypher"
	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/progress"
)

// A loader sends rows and statements so that the graph is the one that running them one by
// one would give. There is one difference: an edge whose nodes do not exist yet waits for them.
type loader struct {
	sender
	ctx    context.Context
	cancel context.CancelFunc

	workers int
	// inOrder keeps even the order in which things are created.
	inOrder bool

	// At most one of wave and run holds rows. The wave before them is under way until sent gives its outcome.
	wave wave
	run  *batch
	sent chan error
	last *cypher.Template
	// runKeys has the keys of the rows in run.
	runKeys map[uint64]bool

	waiting spool
	// changed says that nodes may have appeared since the waiting edges were last tried.
	changed bool
	// parameters has the values that the server computed for a script.
	parameters map[string]any
}

func newLoader(ctx context.Context, client *database.Client, options Options, task progress.Task) (*loader, error) {
	mode, err := storageMode(ctx, client)
	if err != nil {
		return nil, err
	}
	l := &loader{workers: options.Workers, runKeys: map[uint64]bool{}, parameters: map[string]any{}}
	l.ctx, l.cancel = context.WithCancel(ctx)
	l.sender = sender{client: client, task: task, rollsBack: mode != "IN_MEMORY_ANALYTICAL", exact: true, unmatched: missingNodes}
	if l.onDisk = mode == "ON_DISK_TRANSACTIONAL"; l.onDisk {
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
func (l *loader) beginScripts(inOrder bool) {
	l.exact, l.unmatched = false, l.waiting.add
	if l.inOrder = inOrder; inOrder {
		l.workers = 1
	}
}

func (l *loader) add(row cypher.Row, at place) error {
	t := row.Template
	l.changed = l.changed || t.Effect != cypher.CreatesEdges
	if t.Effect == cypher.Ordered {
		return l.addOrdered(row, at)
	}
	if err := l.sendRun(); err != nil {
		return err
	}
	// A node may go ahead of the edges before it only if they cannot find it.
	if l.wave.bytes >= waveBytes || l.inOrder && t != l.last || t.Effect == cypher.CreatesNodes && l.wave.seeks(row.Keys) {
		if err := l.sendWave(); err != nil {
			return err
		}
	}
	partitions := 1
	if l.workers > 1 {
		partitions = 2 * l.workers
	}
	l.wave.add(row, at, partitions)
	l.last = t
	return nil
}

func (l *loader) addOrdered(row cypher.Row, at place) error {
	t := row.Template
	if l.run == nil || l.run.template != t || t.Alone || l.run.full() || slices.ContainsFunc(row.Keys, func(key uint64) bool { return l.runKeys[key] }) {
		if err := l.drain(); err != nil {
			return err
		}
		l.run = &batch{template: t}
	}
	for _, key := range row.Keys {
		l.runKeys[key] = true
	}
	l.run.add(row, at)
	return nil
}

func (l *loader) sendRun() error {
	if l.run == nil {
		return nil
	}
	run := l.run
	l.run = nil
	if len(l.runKeys) > 0 {
		l.runKeys = map[uint64]bool{}
	}
	return runAll(l.ctx, []*batch{run}, 1, l.send)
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
	if err := l.wait(); err != nil {
		return err
	}
	return l.sendRun()
}

// verbatim runs a statement as it is, after all that stands before it and every edge that can be made by now.
func (l *loader) verbatim(text string, at place) (rows [][]any, err error) {
	if err = l.drain(); err == nil && l.changed {
		err = l.retry()
	}
	if err != nil {
		return nil, err
	}
	l.changed = cypher.Uses(text, "CREATE", "INSERT", "MERGE", "SET", "CALL")
	result, err := l.client.Run(l.ctx, text, l.parameters)
	if err != nil {
		return nil, located(at.String(), err)
	}
	l.task.Add(1)
	return result.Rows, nil
}

// evaluate gives the statements that follow a parameter.
func (l *loader) evaluate(name, expression string, at place) error {
	rows, err := l.verbatim("RETURN ("+expression+")", at)
	for _, row := range rows {
		l.parameters[name] = row[0]
	}
	return err
}

// retry sends the waiting edges again. Those that still lack a node go to l.unmatched.
func (l *loader) retry() error {
	if err := l.waiting.replay(l.add); err != nil {
		return err
	}
	err := l.drain()
	l.changed = false
	return err
}

// finish completes the scripts, and fails at the first edge whose nodes never came.
func (l *loader) finish() error {
	if err := l.drain(); err != nil {
		return err
	}
	// An edge that creates a node of its own can be what another one waits for.
	for before := -1; l.waiting.count > 0 && l.waiting.count != before; {
		before = l.waiting.count
		if err := l.retry(); err != nil {
			return err
		}
	}
	return l.waiting.firstError()
}
