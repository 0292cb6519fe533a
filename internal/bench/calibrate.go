package bench

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/benchgraph/benchgraph/internal/load"
	"github.com/benchgraph/benchgraph/results"
)

// calibrationTime is how long one worker is timed on a server that has settled.
const calibrationTime = 400 * time.Millisecond

// sizePools gives every pool its count, except those that are cheaper to calibrate after their own warm-up.
func (st *stage) sizePools(ctx context.Context) error {
	for _, j := range st.jobs {
		if !j.pending() || st.sizeWithoutServer(j) {
			continue
		}
		if _, whole, _ := st.rehearsal(j.pool); whole && st.runner.Traits().JIT && j.Method.WarmUp.settles() {
			continue
		}
		if err := st.calibrateApart(ctx, j); err != nil {
			if ctx.Err() != nil {
				return err
			}
			j.end(results.Failed, "calibrating the count: "+err.Error())
			if err := st.session.stopLive(); err != nil {
				return err
			}
		}
	}
	return nil
}

// sizeWithoutServer sets a job's count if it is given, not needed or already known.
func (st *stage) sizeWithoutServer(j *job) bool {
	m := j.Method
	switch earlier := st.earlierCount(j); {
	case j.sized:
	case j.Key.Mode != results.Isolated || m.Count > 0:
		j.size(j.pool.Count)
	case earlier > 0:
		j.size(earlier)
	case m.Load.Duration > 0 || len(m.Objective) > 0:
		// Such a run goes on past the end of its pool.
		j.size(min(m.LowerBound, j.pool.Limit()))
	case m.Load.Rate.QPS > 0:
		j.sizeFor(meanRate(m.Load.Rate))
	default:
		if len(st.session.options.CountsFrom) > 0 {
			results.AddCaveats(&j.result.Caveats, results.NewCaveat("no-earlier-count", "The count was calibrated, because --counts-from has none for this pool and data."))
		}
		if qps, known := st.session.speeds.get(st.speedKey(j)); known {
			j.sizeFor(qps)
		}
	}
	return j.sized
}

func (st *stage) earlierCount(j *job) int64 {
	if j.result.Count > 0 {
		return j.result.Count
	}
	var count int64
	for _, run := range st.session.options.CountsFrom {
		for _, m := range run.Measurements {
			if m.Data != j.result.Data || m.Pool != j.result.Pool || m.Count == 0 || m.Rate != j.Key.Rate {
				continue
			}
			// A sweep can hold one pool with several counts.
			if m.ID() == j.result.ID() {
				return m.Count
			}
			count = cmp.Or(count, m.Count)
		}
	}
	return count
}

func meanRate(rate results.Rate) float64 {
	if rate.RampTo > 0 {
		return (rate.QPS + rate.RampTo) / 2
	}
	return rate.QPS
}

func (j *job) size(count int64) {
	j.pool.Count, j.sized = count, true
	if j.Method.Load.Duration == 0 && len(j.Method.Objective) == 0 {
		j.result.Count = count
	}
}

func (j *job) sizeFor(qps float64) {
	count := max(j.Method.LowerBound, int64(qps*j.Method.SingleThreaded.Seconds()))
	if limit := j.pool.Limit(); count > limit {
		count = limit
		results.AddCaveats(&j.result.Caveats, results.NewCaveat("count-capped", "The count was cut to %d, where the query runs out of new parameter values.", limit))
	}
	j.size(count)
}

func (st *stage) speedKey(j *job) speedKey {
	info, run := st.runner.Info(), st.session.run
	// Where the server is kept does not change its speed; its build does.
	info.Source, info.Caveats = "", nil
	return speedKey{
		Stream: stream{j.result.Data, j.result.Pool}, Server: info, Host: run.Host, Tool: run.Tool,
		Driver: j.Method.Load.Driver, BusyPoll: j.Method.Load.BusyPoll, ParallelExecution: j.Method.ParallelExecution, LoadOn: j.result.Settings.LoadOn,
	}
}

// calibrateApart calibrates on a server that the measurement will not use, so that a cold one stays cold.
func (st *stage) calibrateApart(ctx context.Context, j *job) error {
	traits := st.runner.Traits()
	_, whole, _ := st.rehearsal(j.pool)
	if !whole && (!traits.Restartable || j.Method.Restart == Never) {
		results.AddCaveats(&j.result.Caveats, results.NewCaveat("not-calibrated",
			"The count is the lower bound, because calibrating would have changed the graph. Set it with --query-count."))
		j.sizeFor(0)
		return nil
	}
	if st.server == nil || st.written {
		if err := st.start(ctx); err != nil {
			return err
		}
	}
	if err := st.hire(ctx, j); err != nil {
		return err
	}
	st.used = true
	if traits.JIT {
		if _, err := st.settle(ctx, j); err != nil {
			return err
		}
	}
	return st.calibrate(ctx, j)
}

// calibrate times one worker on the running server. Writes that cannot be rolled back are really made.
func (st *stage) calibrate(ctx context.Context, j *job) error {
	_, whole, _ := st.rehearsal(j.pool)
	st.written = st.written || !whole
	options := j.untimedOptions()
	options.Workers, options.Duration, options.Rehearse = 1, calibrationTime, whole
	summary, err := st.drive(ctx, j.pool.Rehearsal(), options, load.Hooks{})
	if summary != nil && summary.Successes == 0 && summary.Failures > 0 {
		err = errors.New(describeFailures(summary))
	}
	if err != nil {
		return err
	}
	j.sizeFor(summary.Throughput)
	return st.session.speeds.put(st.speedKey(j), summary.Throughput)
}
