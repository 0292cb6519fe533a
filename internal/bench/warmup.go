package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/benchgraph/benchgraph/internal/database"
	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/internal/progress"
	"github.com/benchgraph/benchgraph/querygen"
	"github.com/benchgraph/benchgraph/results"
)

const (
	warmUpTick                = 125 * time.Millisecond
	shortestBout, longestBout = time.Second, 3 * time.Second
)

// warmUp prepares the running server for a job. It never changes the graph.
func (st *stage) warmUp(ctx context.Context, j *job) error {
	var err error
	switch options := j.untimedOptions(); j.Method.WarmUp {
	case Cold:
		return nil
	case Hot:
		err = st.warmUpHot(ctx)
	case Vulcanic:
		options.Workers = 1
		err = st.rehearse(ctx, j, st.paced(j, options), func(results.Interval) bool { return true })
	case Steady:
		var settled bool
		if settled, err = st.settle(ctx, j); err == nil && !settled {
			results.AddCaveats(&j.result.Caveats, results.NewCaveat("not-settled",
				"The server was still getting faster after %s of warm-up. Raise --warm-up-limit.", j.Method.WarmUpLimit))
		}
	default:
		options.Duration = j.Method.WarmUp.fixed()
		err = st.rehearse(ctx, j, st.paced(j, options), func(results.Interval) bool { return true })
	}
	if err == nil && !st.sizeWithoutServer(j) {
		err = st.calibrate(ctx, j)
	}
	if err == nil && (j.result.Writes || j.Method.WarmUp == Hot) {
		err = st.server.Tidy(ctx)
	}
	return err
}

// warmUpHot is mgbench's: two small writes and a scan, which barely touch the data.
func (st *stage) warmUpHot(ctx context.Context) error {
	statements := []database.Statement{{Text: "MATCH (n) RETURN count(n.prop)"}}
	if st.runner.Traits().Rollback && st.snapshot.Imported {
		statements = append(statements, database.Statement{Text: "CREATE ()"}, database.Statement{Text: "CREATE ()-[:TempEdge]->()"})
	}
	_, err := st.server.Client().Transact(ctx, statements, false)
	return err
}

// settle rehearses the job until the server's speed stops rising, and reports whether it did so in time.
func (st *stage) settle(ctx context.Context, j *job) (bool, error) {
	var watch settling
	compiled, watched := st.server.CompilerCPU()
	switch {
	case watched:
		watch.compiler = watchedCompiler
	case st.runner.Traits().JIT:
		watch.compiler = hiddenCompiler
	}
	options := st.paced(j, j.untimedOptions())
	options.Duration, options.Tick = j.Method.WarmUpLimit, warmUpTick
	settled := false
	err := st.rehearse(ctx, j, options, func(i results.Interval) bool {
		before := compiled
		compiled, _ = st.server.CompilerCPU()
		settled = settled || watch.add(tick{i.Seconds, i.Successes, i.Latency.Mean * float64(i.Successes), max(0, compiled-before).Seconds()})
		return !settled
	})
	cutShort := watch.elapsed < options.Duration.Seconds()-warmUpTick.Seconds()
	return settled || cutShort, err
}

// paced keeps a warm-up of somebody's running server to the rate that they asked for.
func (st *stage) paced(j *job, options load.Options) load.Options {
	if !st.runner.Traits().Restartable {
		options.Rate = results.Rate{QPS: j.Method.Load.Rate.QPS}
	}
	return options
}

// untimedOptions are the job's own, in a closed loop and with writes rolled back.
func (j *job) untimedOptions() load.Options {
	options := j.Method.Load
	options.Rate, options.Duration, options.Rehearse = results.Rate{}, 0, true
	return options
}

// rehearse runs what it can of the job's pool without a trace, for as long as goOn says.
func (st *stage) rehearse(ctx context.Context, j *job, options load.Options, goOn func(results.Interval) bool) error {
	spec, whole, some := st.rehearsal(j.pool)
	if !whole {
		results.AddCaveats(&j.result.Caveats, results.NewCaveat("writes-not-warmed", "The warm-up left out the writes, which this server or query cannot roll back."))
	}
	if !some {
		return nil
	}
	task := st.session.options.Progress.Begin("warming up "+j.Key.Name(), 0, progress.Queries)
	defer task.End()
	summary, err := st.driveInBouts(ctx, spec, options, func(i results.Interval) bool {
		task.Add(i.Successes)
		st.session.observe(j, true, i)
		return goOn(i)
	})
	if summary != nil && summary.Successes == 0 && summary.Failures > 0 && ctx.Err() == nil && st.server.Err() == nil {
		// The query may fail only for being in a transaction. If not, the measurement will say so.
		results.AddCaveats(&j.result.Caveats, results.NewCaveat("not-warmed", "The warm-up did not work: %s", describeFailures(summary)))
		return nil
	}
	if err != nil {
		return fmt.Errorf("warm-up: %w", err)
	}
	return nil
}

// driveInBouts reconnects every few seconds of a timed warm-up, and returns the last bout's summary. A JVM that has
// seen no connection come and go discards its compiled code when the measurement's do, and is slow again for seconds.
func (st *stage) driveInBouts(ctx context.Context, spec querygen.Spec, options load.Options, goOn func(results.Interval) bool) (*results.Load, error) {
	going := true
	hooks := load.Hooks{Interval: func(i results.Interval) bool { going = goOn(i); return going }}
	if options.Duration == 0 || !st.runner.Traits().JIT {
		return st.drive(ctx, spec, options, hooks)
	}
	for total, elapsed := options.Duration, time.Duration(0); ; spec.Seed++ {
		options.Duration = min(max(shortestBout, elapsed/8), longestBout, total-elapsed)
		summary, err := st.drive(ctx, spec, options, hooks)
		if err != nil || !going || summary.Successes == 0 && summary.Failures > 0 {
			return summary, err
		}
		if elapsed += max(seconds(summary.Seconds), options.Duration); elapsed >= total {
			return summary, nil
		}
	}
}

// drive runs a pool on the running server.
func (st *stage) drive(ctx context.Context, spec querygen.Spec, options load.Options, hooks load.Hooks) (*results.Load, error) {
	if len(st.server.Databases) > 1 {
		options.Databases = st.server.Databases
	}
	if !st.runner.Traits().Restartable && st.server.Endpoint.Password != "" {
		// Hashing a password for every worker of every step would stall the server for its other users.
		hooks.Spares = &st.session.spares
	}
	summary, err := st.session.send(ctx, load.Job{Endpoint: st.server.Endpoint, Pool: spec, Options: options}, hooks)
	if ctx.Err() == nil && (err != nil || summary.Failures > 0) {
		// A broken connection is only the sign; the server's log has the cause.
		if death := st.server.Err(); death != nil {
			return summary, death
		}
	}
	return summary, err
}

func (s *Session) observe(j *job, warmingUp bool, interval results.Interval) {
	if s.options.Interval != nil {
		s.options.Interval(j.Key, warmingUp, interval)
	}
}
