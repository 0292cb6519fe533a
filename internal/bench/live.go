package bench

import (
	"cmp"
	"context"
	"slices"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/internal/remote"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
	"github.com/benchgraph/benchgraph/runners"
)

// A liveServer keeps one graph on one target, and knows what has been done to it since it was restored.
// A server of ours is restored by every start, and an external one that benchgraph filled by another import.
// It knows nothing of other liveServers, so any number can be up at once.
type liveServer struct {
	name     string
	runner   runner
	data     runners.Dataset
	progress progress.Reporter
	snapshot *runners.Snapshot

	// server is nil while none is up.
	server     server
	authorized bool
	clients    *remote.Launcher

	// used says that the server is no longer as it started, and written that its graph is not either.
	// replaced says that another graph has been imported over this one.
	used, written, replaced bool
	// next has, for each pool that has written, its first entry that has not been sent.
	next map[string]int64
	// runs has the successes of each query of those pools.
	runs map[queryID]int64
}

type queryID struct{ name, identity string }

// prepare imports the graph, or finds its snapshot.
func (l *liveServer) prepare(ctx context.Context) error {
	snapshot, err := l.runner.Prepare(ctx, l.data)
	if err == nil {
		l.snapshot = snapshot
		l.markRestored()
	}
	return err
}

func (l *liveServer) markRestored() {
	l.used = false
	l.written = false
	l.replaced = false
	l.next = map[string]int64{}
	l.runs = map[queryID]int64{}
}

// restores says that under a policy, a write is undone before the next load.
func (l *liveServer) restores(policy Restart) bool { return policy != Never && l.snapshot.Imported }

// stale says that a policy allows no further load on the server as it is.
func (l *liveServer) stale(policy Restart) bool {
	return l.replaced || l.written && l.restores(policy) || l.used && policy == Each && l.runner.Traits().Restartable
}

// fit says that a server is up which a policy allows to be used.
func (l *liveServer) fit(policy Restart) bool { return l.server != nil && !l.stale(policy) }

// acquire provides a server that is fit for a policy.
func (l *liveServer) acquire(ctx context.Context, policy Restart) (err error) {
	if l.fit(policy) {
		return nil
	}
	if err := l.stop(); err != nil {
		return err
	}
	if l.runner.Traits().Restartable {
		l.markRestored()
	} else if l.stale(policy) {
		if err := l.prepare(ctx); err != nil {
			return err
		}
	}
	task := l.progress.Begin("starting "+l.name, 0, "")
	defer task.End()
	l.server, err = l.runner.start(ctx, l.snapshot)
	return err
}

// connect has later loads sent by a launcher's clients, or by this process for nil, as the authorized user or not.
func (l *liveServer) connect(ctx context.Context, clients *remote.Launcher, authorized bool) (err error) {
	switch {
	case authorized && !l.authorized:
		err = l.server.Authorize(ctx)
	case !authorized && l.authorized:
		err = l.server.Deauthorize(ctx)
	case clients == l.clients:
		return nil
	}
	if err != nil {
		return err
	}
	l.authorized = authorized
	l.clients = clients
	return l.server.useClients(ctx, clients)
}

// release stops a server that a policy will not use again, and else only its remote clients.
func (l *liveServer) release(ctx context.Context, policy Restart) error {
	if !l.fit(policy) {
		return l.stop()
	}
	return l.connect(ctx, nil, l.authorized)
}

func (l *liveServer) stop() error {
	server := l.server
	if server == nil {
		return nil
	}
	l.server = nil
	l.authorized = false
	l.clients = nil
	return server.Stop()
}

// run sends a pool. One that writes goes on from where it last stopped on this graph, so that no write is made twice.
func (l *liveServer) run(ctx context.Context, pool querygen.Spec, options load.Options, hooks load.Hooks) (*results.Load, error) {
	commits := l.begin(pool, &options)
	summary, err := l.server.load(ctx, pool, options, hooks)
	return summary, l.account(ctx, pool, summary, commits, err)
}

// slice is run for a load in slices, whose summary is owed to account.
func (l *liveServer) slice(ctx context.Context, pool querygen.Spec, options load.Options) (slicedLoad, error) {
	l.begin(pool, &options)
	return l.server.slice(ctx, pool, options)
}

// begin notes that a load is coming, and reports whether it commits writes.
func (l *liveServer) begin(pool querygen.Spec, options *load.Options) (commits bool) {
	commits = !options.Rehearse && writes(pool)
	if commits {
		l.goOn(pool, options)
		l.written = true
	}
	l.used = true
	return commits
}

// account notes what a load did to the graph, and returns its error or the cause of that.
func (l *liveServer) account(ctx context.Context, pool querygen.Spec, summary *results.Load, commits bool, err error) error {
	if commits && summary != nil {
		l.server.Grew(summary.Growth)
		l.next[pool.Fingerprint()] += summary.Entries
		for _, stream := range summary.Streams {
			if own, _ := pool.Stream(stream.Stream); writes(own) {
				l.next[own.Fingerprint()] += stream.Entries
			}
		}
		for name, q := range queriesOf(pool) {
			l.runs[queryID{name, q.Identity}] += load.TallyOf(name, summary).Successes
		}
	}
	if ctx.Err() == nil && (err != nil || summary.Failures > 0) {
		// A broken connection is only the sign; the server's log has the cause.
		return cmp.Or(l.server.Err(), err)
	}
	return err
}

// place is the first entry of a pool that has not been written to this graph.
func (l *liveServer) place(pool querygen.Spec) int64 { return l.next[pool.Fingerprint()] }

// goOn has a load start at its pool's place, and each stream of a scenario at its own.
func (l *liveServer) goOn(pool querygen.Spec, options *load.Options) {
	options.First = l.place(pool)
	options.Streams = slices.Clone(options.Streams)
	for i, stream := range options.Streams {
		own, _ := pool.Stream(stream.Name)
		options.Streams[i].First = l.place(own)
	}
}

// runsOf is how often a pool's query has succeeded in the loads that wrote to this graph.
func (l *liveServer) runsOf(pool querygen.Spec, name string) int64 {
	return l.runs[queryID{name, queriesOf(pool)[name].Identity}]
}

// rehearsal returns as much of a pool as can run without changing the graph, with other parameters.
func (l *liveServer) rehearsal(pool querygen.Spec) (spec querygen.Spec, whole, some bool) {
	if l.runner.Traits().Rollback {
		spec, some = pool.Rehearsable()
	} else {
		spec, some = pool.ReadsOnly()
	}
	return spec.Rehearsal(), len(queriesOf(spec)) == len(queriesOf(pool)), some
}

func queriesOf(pool querygen.Spec) map[string]querygen.Query {
	queries := map[string]querygen.Query{}
	for _, part := range pool.Parts {
		for _, q := range part.Queries {
			queries[q.Name] = q
		}
	}
	return queries
}

func writes(pool querygen.Spec) bool {
	reads, _ := pool.ReadsOnly()
	return len(queriesOf(reads)) < len(queriesOf(pool))
}
