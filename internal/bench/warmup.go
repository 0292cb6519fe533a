package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

const (
	warmUpTick = 125 * time.Millisecond
	// A JVM's warm-up reconnects after this long at first, and less often later.
	soonestReconnect, latestReconnect = time.Second, 3 * time.Second
)

// warmUp prepares the running server for a measurement that is not cold. It never changes the graph.
func (st *stage) warmUp(ctx context.Context, m *measurement) error {
	switch m.Method.WarmUp {
	case Hot:
		return st.warmUpHot(ctx)
	case Steady:
		settled, err := st.settle(ctx, m)
		if err == nil && !settled {
			m.warn("not-settled", "The server was still getting faster after %s of warm-up. Raise --warm-up-limit.", m.Method.WarmUpLimit)
		}
		return err
	}
	return st.warmUpFor(ctx, m, m.Method.WarmUp.fixed())
}

// warmUpFor rehearses the pool for a time, or for its count if that is zero.
func (st *stage) warmUpFor(ctx context.Context, m *measurement, duration time.Duration) error {
	options := st.untimedOptions(m)
	options.Duration = duration
	if m.Method.WarmUp == Vulcanic {
		options.Workers = 1
	}
	return st.rehearse(ctx, m, options, func(results.Interval) bool { return true })
}

// warmUpHot is mgbench's: two small writes and a scan, which barely touch the data.
func (st *stage) warmUpHot(ctx context.Context) error {
	if st.live.runner.Traits().Language != database.Cypher {
		// No other language can write without knowing the tables.
		_, err := st.live.server.Conn().Counts(ctx)
		return err
	}
	statements := []database.Statement{{Text: "MATCH (n) RETURN count(n.prop)"}}
	if st.live.runner.Traits().Rollback && st.live.snapshot.Imported {
		statements = append(statements, database.Statement{Text: "CREATE ()"}, database.Statement{Text: "CREATE ()-[:TempEdge]->()"})
	}
	_, err := st.live.server.Conn().Transact(database.WithTimeout(ctx, database.ScanTimeout), statements, false)
	return err
}

// settle rehearses the pool until the server's speed stops rising, and reports whether it did so in time.
func (st *stage) settle(ctx context.Context, m *measurement) (bool, error) {
	var watch settling
	server := st.live.server
	compiled, watched := server.CompilerCPU()
	switch {
	case watched:
		watch.compiler = watchedCompiler
	case st.live.runner.Traits().JIT:
		watch.compiler = hiddenCompiler
	}
	options := st.untimedOptions(m)
	options.Duration = m.Method.WarmUpLimit
	options.Tick = warmUpTick
	settled := false
	err := st.rehearse(ctx, m, options, func(i results.Interval) bool {
		before := compiled
		compiled, _ = server.CompilerCPU()
		settled = settled || watch.add(tick{i.Seconds, i.Successes, i.Latency.Mean * float64(i.Successes), max(0, compiled-before).Seconds()})
		return !settled
	})
	cutShort := watch.elapsed < options.Duration.Seconds()-warmUpTick.Seconds()
	return settled || cutShort, err
}

// untimedOptions are the measurement's own, with writes rolled back. The loop is closed,
// except on somebody's running server, which gets no more than the rate that they asked for.
func (st *stage) untimedOptions(m *measurement) load.Options {
	options := m.Method.Load
	options.Rehearse = true
	options.Streams = m.Method.untimedStreams(!st.live.runner.Traits().Restartable)
	st.live.goOn(m.pool, &options)
	options.Rate = results.Rate{}
	if !st.live.runner.Traits().Restartable {
		options.Rate.QPS = m.Method.Load.Rate.QPS
	}
	return options
}

// rehearse runs what it can of the pool without a trace, for as long as goOn says.
func (st *stage) rehearse(ctx context.Context, m *measurement, options load.Options, goOn func(results.Interval) bool) error {
	pool, whole, some := st.live.rehearsal(m.pool)
	if !whole {
		m.warn("writes-not-warmed", "The warm-up left out the writes, which this server or query cannot roll back.")
	}
	if !some {
		return nil
	}
	task := st.session.options.Progress.Begin("warming up "+m.Key.Name(), 0, progress.Queries)
	defer task.End()
	summary, err := st.runReconnecting(ctx, m, pool, options, func(i results.Interval) bool {
		task.Add(i.Successes)
		st.session.options.Interval(m.Key, true, i)
		return goOn(i)
	})
	if allFailed(summary) && ctx.Err() == nil && st.live.server.Err() == nil {
		// The query may fail only for being in a transaction. If not, the measurement will say so.
		m.warn("not-warmed", "The warm-up did not work: %s", describeFailures(summary))
		return nil
	}
	if err != nil {
		return fmt.Errorf("warm-up: %w", err)
	}
	return nil
}

// allFailed says that a load, or one of its streams, had nothing but failures.
func allFailed(s *results.Load) bool {
	return s != nil && (s.Successes == 0 && s.Failures > 0 || slices.ContainsFunc(s.Streams, allFailed))
}

// runReconnecting reconnects every few seconds of a timed warm-up, and returns the last load's summary. A JVM that has
// seen no connection come and go discards its compiled code when the measurement's do, and is slow again for seconds.
func (st *stage) runReconnecting(ctx context.Context, m *measurement, pool querygen.Spec, options load.Options, goOn func(results.Interval) bool) (*results.Load, error) {
	going := true
	hooks := load.Hooks{Interval: func(i results.Interval) bool {
		going = goOn(i)
		return going
	}}
	if options.Duration == 0 || !st.live.runner.Traits().JIT {
		return st.run(ctx, m, pool, options, hooks)
	}
	for total, elapsed := options.Duration, time.Duration(0); ; pool.Seed++ {
		options.Duration = min(max(soonestReconnect, elapsed/8), latestReconnect, total-elapsed)
		summary, err := st.run(ctx, m, pool, options, hooks)
		if err != nil || !going || allFailed(summary) {
			return summary, err
		}
		elapsed += max(seconds(summary.Seconds), options.Duration)
		if elapsed >= total {
			return summary, nil
		}
	}
}
